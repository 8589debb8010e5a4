//! Which changes to `registries.conf` need a drain.

use crate::policy::under;
use crate::support::*;

const PATH: &str = "/etc/containers/registries.conf";

#[test]
fn only_changes_that_keep_the_meaning_of_names_are_safe() {
    let search = |list: &str| format!("unqualified-search-registries = [{list}]");
    let registry = |fields: &str| format!("registry = [{{location = 'r', {fields}}}]");
    let (plain, tags) = (registry("prefix = ''"), registry("mirror = [{location = 'm'}]"));
    let digests = registry("mirror = [{location = 'm', pull-from-mirror = 'digest-only'}]");
    let flag = registry("mirror-by-digest-only = true");
    let flagged = registry("mirror-by-digest-only = true, mirror = [{location = 'm'}]");
    let none = String::new();
    for (old, new, on_4_12, on_4_13) in [
        (&search("'a'"), &search("'a', 'b'"), "reload", "reload"),
        (&search("'a'"), &search("'b', 'a'"), "drain", "drain"),
        (&search("'a'"), &none, "drain", "drain"),
        (&tags, &format!("# A comment.\n{tags}"), "reload", "reload"),
        (&plain, &none, "drain", "drain"),
        (&none, &plain, "drain", "drain"),
        (&none, &flag, "reload", "reload"),
        (&none, &flagged, "reload", "drain"),
        (&none, &digests, "drain", "reload"),
        (&plain, &tags, "drain", "drain"),
        (&plain, &digests, "drain", "reload"),
        (&flag, &flagged, "reload", "reload"),
        (&flagged, &flag, "drain", "drain"),
        (&tags, &flagged, "drain", "reload"),
        (&tags, &digests, "reload", "reload"),
        (&digests, &tags, "reload", "drain"),
        (&plain, &registry("Blocked = true"), "drain", "drain"),
        (&plain, &registry("insecure = true"), "drain", "drain"),
        (&plain, &registry("prefix = 'r'"), "drain", "drain"),
        (&plain, &"not toml".to_owned(), "irreconcilable", "irreconcilable"),
    ] {
        let found = ["4.12", "4.13"].map(|release| verdict(&file(PATH, old), &file(PATH, new), &on(release)));
        assert_eq!(found, [on_4_12, on_4_13], "{old} to {new}");
    }
}

#[test]
fn a_side_without_the_file_has_the_platforms() {
    let longer = file(PATH, "unqualified-search-registries = ['registry.access.redhat.com', 'docker.io', 'quay.io']");
    assert_eq!(verdict("", &longer, &on("4.18")), "reload");
    assert_eq!(verdict(&longer, "", &on("4.18")), "drain");
    assert_eq!(verdict("", &file(PATH, "# Nothing to search."), &on("4.18")), "drain");
}

#[test]
fn a_gzipped_file_fails_only_when_the_operator_looks_into_it() {
    let (plain, zipped) = (file(PATH, ""), files(&zipped_entry(PATH, "")));
    assert_eq!(verdict(&plain, &zipped, &on("4.18")), "irreconcilable");
    assert_eq!(verdict(&zipped, &plain, &on("4.18")), "irreconcilable");
    assert_eq!(verdict(&plain, &format!("{zipped}, kernelArguments: [a]"), &on("4.18")), "reboot");
    let own_rule = under(&format!("files: [{{path: {PATH}, actions: [{{type: None}}]}}]"), "4.18");
    assert_eq!(verdict(&plain, &zipped, &own_rule), "none");
}
