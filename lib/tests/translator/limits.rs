//! Past a limit, the refusal names it. Real use stays inside all of them.

use butane_rs::files::Directory;
use butane_rs::{Code, Limits, Options, Variables, translate};

use crate::support::{diagnostics, fcos, ignition, translated};

#[track_caller]
fn refused_for(limit: &str, yaml: &str, options: &Options) {
    let error = translate(yaml, options).unwrap_err();
    let [found] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(found.code, Code::Limit, "{found}");
    assert!(found.message.contains(&format!("`{limit}`")), "{found}");
}

fn with(change: impl FnOnce(&mut Limits)) -> Options {
    let mut limits = Limits::default();
    change(&mut limits);
    Options::new().limits(limits)
}

#[test]
fn size_and_nodes() {
    refused_for("input_bytes", &fcos(""), &with(|limits| limits.input_bytes = 10));
    refused_for("nodes", &fcos("x-a: [1, 2, 3, 4, 5]"), &with(|limits| limits.nodes = 10));
}

#[test]
fn nesting() {
    refused_for("depth", &fcos(&format!("x-a: {}", "[".repeat(100_000))), &Options::new());
    refused_for("depth", &"- ".repeat(100_000), &Options::new());
    let chain: String = (0..200).map(|level| format!("x-{}: &a{} {{<<: *a{level}}}\n", level + 1, level + 1)).collect();
    refused_for("depth", &fcos(&format!("x-0: &a0 {{}}\n{chain}")), &Options::new());
}

#[test]
fn alias_bombs() {
    let levels: String =
        (0..30).map(|level| format!("x-{0}: &a{0} [*a{level}, *a{level}, *a{level}]\n", level + 1)).collect();
    refused_for("alias_nodes", &fcos(&format!("x-0: &a0 a\n{levels}")), &Options::new());
    refused_for("embedded_bytes", &fcos(&format!("x-0: &a0 {}\n{levels}", "a".repeat(100_000))), &Options::new());
}

#[test]
fn embedded_bytes() {
    let small = with(|limits| limits.embedded_bytes = 1000);
    let endless = fcos("storage: {files: [{path: /a, contents: {local: zero}}]}");
    refused_for("embedded_bytes", &endless, &small.clone().files(Directory::new("/dev")));
    let repeated = fcos(&format!("x-a: {}", "${{A}}".repeat(20)));
    refused_for("embedded_bytes", &repeated, &small.variables(Variables::new().with("A", "a".repeat(100))));
}

#[test]
fn an_input_of_faults_lists_only_the_first() {
    let found =
        diagnostics(translate(fcos(&format!("storage: {{files: [{}]}}", "7,".repeat(50_000))), &Options::new()));
    assert_eq!(found.len(), 1001);
    assert_eq!(found.iter().filter(|found| found.code == Code::Limit).count(), 1);
}

#[test]
fn a_hundred_thousand_files_translate() {
    let files: String =
        (0..100_000).map(|n| format!("    - {{path: /f/{n}, mode: 0644, contents: {{inline: '{n}'}}}}\n")).collect();
    let output = translated(fcos(&format!("storage:\n  files:\n{files}")), &Options::new());
    assert_eq!(ignition(output).storage.files.len(), 100_000);
}
