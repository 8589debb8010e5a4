//! The committed files that come from tables in the code.
//!
//! `UPDATE_GENERATED=1 cargo test --workspace generated` rewrites them.

use std::fs;
use std::path::PathBuf;

use butane_rs::{Code, Spec, schema};

fn in_repository(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", path].iter().collect()
}

#[track_caller]
fn is_current(path: &str, expected: &str) {
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(in_repository(path), expected).unwrap();
    }
    let committed = fs::read_to_string(in_repository(path)).unwrap_or_default();
    assert!(committed == expected, "{path} is out of date: run `UPDATE_GENERATED=1 cargo test --workspace generated`");
}

#[test]
fn schemas() {
    for spec in Spec::all() {
        is_current(&format!("schemas/{}-{}.json", spec.variant(), spec.version()), &schema::of(spec));
    }
    is_current("schemas/butane.json", &schema::of_any_spec());
    assert_eq!(fs::read_dir(in_repository("schemas")).unwrap().count(), Spec::all().count() + 1);
}

#[test]
fn table_of_codes() {
    const HEAD: &str = "| code | reason |\n|---|---|\n";
    let page = fs::read_to_string(in_repository("docs/diagnostics.md")).unwrap();
    let mut rows: Vec<String> = Code::ALL.iter().map(|code| format!("| `{code}` | {} |\n", code.reason())).collect();
    rows.sort();
    is_current("docs/diagnostics.md", &format!("{}{HEAD}{}", page.split_once(HEAD).unwrap().0, rows.concat()));
}
