//! What Ignition refuses or warns of, per version. Paths are in the model's field names.

mod disks;
mod luks;
mod nodes;
mod resource;
mod systemd;

use std::collections::HashSet;

use super::Config;
use crate::IgnitionVersion;
use crate::diagnostic::{At, Code, Report, one_of, quoted};
use crate::go;
use crate::model::Keyed;

pub(crate) fn config(config: &Config, report: &mut Report) {
    let mut validator = Validator { version: config.ignition.version, report };
    let storage = At::Root.key("storage");
    validator.settings(&config.ignition, At::Root.key("ignition"));
    validator.kernel_arguments(config);
    validator.passwd(config);
    validator.nodes(config, storage);
    validator.block_devices(&config.storage, storage);
    validator.units(&config.systemd.units, At::Root.key("systemd").key("units"));
}

/// Reports each item of the list at `at` whose key is in `seen`, or that came before.
pub(crate) fn unique_among<'a, T: Keyed>(
    seen: &mut HashSet<std::borrow::Cow<'a, str>>,
    items: &'a [T],
    at: At<'_>,
    report: &mut Report,
) {
    for (at, item) in at.each(items) {
        if let Some(key) = seen.replace(item.key()) {
            report.error(Code::Duplicate, at, format!("{} is listed twice", quoted(&key)));
        }
    }
}

struct Validator<'r> {
    version: IgnitionVersion,
    report: &'r mut Report,
}

/// Ignition treats an absent text and an empty one alike, nearly everywhere.
fn text(value: &Option<String>) -> &str {
    value.as_deref().unwrap_or_default()
}

impl Validator<'_> {
    fn unique<T: Keyed>(&mut self, items: &[T], at: At<'_>) {
        unique_among(&mut HashSet::new(), items, at, self.report);
    }

    fn path(&mut self, path: &str, at: At<'_>) {
        if path.is_empty() {
            self.report.error(
                Code::Missing,
                at,
                format!("`{}` is missing", at.keys_upward().next().unwrap_or_default()),
            );
        } else if !path.starts_with('/') {
            self.report
                .error(Code::InvalidPath, at, format!("{} is not an absolute path", quoted(path)))
                .help("start it with `/`");
        } else if let clean = go::path::clean(path)
            && clean != path
        {
            let diagnostic =
                self.report.error(Code::InvalidPath, at, format!("{} is not in its shortest form", quoted(path)));
            diagnostic.help(format!("write {}", quoted(&clean)));
        }
    }

    fn choice(&mut self, what: &str, value: &str, choices: &[&str], at: At<'_>) {
        if !choices.contains(&value) {
            let diagnostic = match value {
                "" => self.report.error(Code::Missing, at, format!("the {what} is missing")),
                _ => self.report.error(
                    Code::InvalidValue,
                    at,
                    format!("Ignition {} knows no {what} {}", self.version, quoted(value)),
                ),
            };
            diagnostic.help(format!("use {}", one_of(choices)));
        }
    }

    fn label(&mut self, label: &Option<String>, longest: usize, what: &str, at: At<'_>) {
        if let length = text(label).len()
            && length > longest
        {
            let message = format!("this label has {length} bytes, and {what} allows {longest}");
            self.report.error(Code::InvalidValue, at.key("label"), message);
        }
    }

    fn kernel_arguments(&mut self, config: &Config) {
        let (at, mut seen) = (At::Root.key("kernel_arguments"), HashSet::new());
        unique_among(&mut seen, &config.kernel_arguments.should_exist, at.key("should_exist"), self.report);
        unique_among(&mut seen, &config.kernel_arguments.should_not_exist, at.key("should_not_exist"), self.report);
    }

    fn passwd(&mut self, config: &Config) {
        let at = At::Root.key("passwd");
        self.unique(&config.passwd.groups, at.key("groups"));
        self.unique(&config.passwd.users, at.key("users"));
        for (at, user) in at.key("users").each(&config.passwd.users) {
            self.unique(&user.groups, at.key("groups"));
            self.unique(&user.ssh_authorized_keys, at.key("ssh_authorized_keys"));
        }
    }
}
