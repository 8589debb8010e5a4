//! What OpenShift adds to a lowered config, and the values that it refuses.

use crate::Spec;
use crate::config::Config;
use crate::diagnostic::{At, Code, Report, quoted};
use crate::go::url::Url;
use crate::spec::Feature;

pub(super) fn adapt(config: &mut Config, spec: Spec, raw: bool, report: &mut Report) {
    if config.openshift.fips == Some(true) && spec.has(Feature::FipsCipher) {
        let names_cipher = |option: &String| option == "-c" || option == "--cipher" || option.starts_with("--cipher=");
        for luks in config.storage.luks.iter_mut().filter(|luks| !luks.options.iter().any(names_cipher)) {
            luks.options.extend(["--cipher", "aes-cbc-essiv:sha256"].map(str::to_owned));
        }
    }

    let storage = At::Root.key("storage");
    for (at, filesystem) in storage.key("filesystems").each(&config.storage.filesystems) {
        if let Some(format @ ("btrfs" | "none")) = filesystem.format.as_deref() {
            report.error(
                Code::Unsupported,
                at.key("format"),
                format!("OpenShift does not support the format `{format}`"),
            );
        }
    }
    for (at, file) in storage.key("files").each(&config.storage.files) {
        let contents = at.key("contents");
        let fetched =
            |source: &String| !source.starts_with("data:") && Url::parse(source).is_ok_and(|url| url.scheme != "data");
        if file.contents.source.as_ref().is_some_and(fetched) {
            let diagnostic = report.error(
                Code::Unsupported,
                contents.key("source"),
                "the Machine Config Operator does not fetch files",
            );
            diagnostic.help("embed the contents with `inline` or `local`");
        }
        if !raw
            && !spec.has(Feature::Compression)
            && file.contents.compression.as_ref().is_some_and(|name| !name.is_empty())
        {
            let message = format!("{spec} does not support compressed files");
            report.error(Code::Unsupported, contents.key("compression"), message).help =
                spec.upgrade_for(Feature::Compression);
        }
        if spec.has(Feature::PlainModesOnly) && file.mode.is_some_and(|mode| mode.bits() > 0o777) {
            report.error(Code::Unsupported, at.key("mode"), "the Machine Config Operator refuses modes above 0777");
        }
    }
    for (at, user) in At::Root.key("passwd").key("users").each(&config.passwd.users) {
        if user.name != "core" {
            report.error(
                Code::Unsupported,
                at.key("name"),
                format!("OpenShift has only the user `core`, not {}", quoted(&user.name)),
            );
        }
    }
}
