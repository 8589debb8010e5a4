//! The configs in `mistakes/`, each of which reproduces a public report.

use butane_rs::Options;
use butane_rs::files::Directory;
use butane_rs::lint::Linter;

use crate::support::diagnostics;

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lint/mistakes");

#[test]
fn each_gets_one_diagnostic_at_its_line() {
    let options = Options::new().files(Directory::new(format!("{DIRECTORY}/files")));
    for (names, expected, advice) in [
        ("gzipped-registries-conf", "error gzipped-registries 13", "--no-compress"),
        ("merge-child-is-butane", "error wrong-document 7", "not Ignition JSON"),
        ("ignition-version-too-new", "warning not-in-release 3", "no OpenShift release"),
        ("shipped-file-no-overwrite", "warning shipped-path 6", "overwrite: true"),
        (
            "home-parents-owned-by-root",
            "warning root-owned-parent 9",
            "`/home/runner/.config`, `/home/runner/.config/containers`",
        ),
        ("filesystem-over-partitioned-disk", "warning filesystem-on-disk 12", "/dev/disk/by-partlabel/logs"),
        ("luks-without-unlock-method", "error unlock-method 10", "unencrypted"),
        ("user-in-image-only-group", "warning image-only-group 8", "useradd"),
        ("day2-filesystem", "warning install-only 10", "install time"),
        ("override-inherits-gzip files/earlier", "error inherited-field 11", "50-worker-motd"),
    ] {
        let read = |name| std::fs::read_to_string(format!("{DIRECTORY}/{name}.bu")).unwrap();
        let texts: Vec<String> = names.split(' ').map(read).collect();
        let found = diagnostics(&Linter::new(), &options, &texts.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(found.len(), 1, "{names}: {found:#?}");
        let (found, line) = (&found[0], found[0].position.as_ref().unwrap().line);
        assert_eq!(format!("{} {} {line}", found.severity, found.code), expected, "{names}");
        assert!(found.to_string().contains(advice), "{found}");
    }
}
