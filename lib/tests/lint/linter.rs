use butane_rs::lint::Linter;
use butane_rs::{Code, Input, Options, Severity};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

#[test]
fn several_roles_give_one_diagnostic() {
    let text = openshift("4.18", "a", "worker", &file("/usr/a.json", "oops"));
    let found = found_with(&Linter::new(), &Options::new().role("master").role("worker").role("infra"), &[&text]);
    assert_eq!(found, ["error read-only-path /usr/a.json", "error file-syntax oops"]);
}

#[test]
fn a_fault_in_a_fragment_names_the_fragment() {
    let input = Input::new("base", fcos(&file("/etc/a", "a")))
        .with_fragment(Input::new("site", file("/etc/b.json", "[\noops")));
    let error = Linter::new().check(&[input], &Options::new()).unwrap_err();
    assert!(
        error.to_string().starts_with("site: error at $.storage.files.0.contents.inline, line 8 col 11"),
        "{error}"
    );
}

#[test]
fn an_empty_input_is_not_clean() {
    for (other, severity) in [("# nothing", Severity::Error), (&fcos(""), Severity::Warning)] {
        let found = diagnostics(&Linter::new(), &Options::new(), &["\n", other]);
        assert_eq!(Vec::from_iter(found.iter().map(|it| (it.severity, it.file.as_deref()))), [(severity, Some("0"))]);
    }
}

#[test]
fn allowed_diagnostics_do_not_crowd_out_the_others() {
    let files: String = (0..1500).map(|index| format!("    - path: /usr/{index}\n")).collect();
    let text = fcos(&format!("storage:\n  files:\n{files}    - path: /usr/0/a"));
    assert_eq!(
        found_with(&Linter::new().allow(Code::ReadOnlyPath), &Options::new(), &[&text]),
        ["error path-conflict /usr/0/a"]
    );
    assert_eq!(diagnostics(&Linter::new(), &Options::new(), &[&text]).last().unwrap().code, Code::Limit);
}

#[test]
fn no_output_comes_from_a_config_that_does_not_translate() {
    let translate = |linter: Linter, text: &str| linter.translate_each(&[Input::new("a", text)], &Options::new());
    let codes = |linter, text: &str| {
        Vec::from_iter(translate(linter, text).unwrap_err().diagnostics().iter().map(|it| it.code))
    };
    let broken = fcos("storage: {files: [{path: a}]}");
    assert_eq!(found_with(&Linter::new().allow(Code::InvalidPath), &Options::new(), &[&broken]), CLEAN);
    assert_eq!(codes(Linter::new().allow(Code::InvalidPath), &broken), [Code::InvalidPath]);
    assert_eq!(codes(Linter::new(), &broken), [Code::InvalidPath]);
    assert_eq!(codes(Linter::new(), &machine_config("a", "worker", "")), [Code::WrongDocument]);

    let unwise = fcos(&file("/usr/a", "a"));
    assert_eq!(codes(Linter::new(), &unwise), [Code::ReadOnlyPath]);
    let allowed = translate(Linter::new().allow(Code::ReadOnlyPath), &unwise).unwrap().strict().unwrap();
    assert_eq!(allowed, [butane_rs::translate(&unwise, &Options::new()).unwrap().strict().unwrap()]);
}

const PATHS: [&str; 5] =
    ["/etc/a.json", "/etc/a.toml", "/etc/a.yaml", "/etc/systemd/system/a.service", "/etc/kubernetes/manifests/a"];
const PIECES: [&str; 24] = [
    "\n",
    "\r",
    "\r\n",
    " ",
    "\t",
    "é",
    "\u{feff}",
    "\u{85}",
    "\u{a0}",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "\\",
    "/*",
    "#",
    ",",
    "a",
    "=",
    ": ",
    "{{",
    "REPLACE_WITH_A",
    "[Servce]",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_contents_give_places_that_exist(
        path in prop::sample::select(&PATHS[..]),
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12),
    ) {
        let contents = pieces.concat();
        let quoted = serde_json::to_string(&contents).unwrap();
        let in_quotes = format!("storage: {{files: [{{path: {path}, contents: {{inline: {quoted}}}}}]}}");
        for text in [fcos(&file(path, &contents)), fcos(&in_quotes)] {
            for found in diagnostics(&Linter::new(), &Options::new(), &[&text]) {
                let position = found.position.unwrap();
                prop_assert!(position.line > 2 && position.excerpt.get(position.highlight).is_some());
            }
        }
    }
}
