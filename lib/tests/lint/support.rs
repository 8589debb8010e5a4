use butane_rs::lint::Linter;
use butane_rs::{Diagnostic, Input, Options};

pub(crate) const CLEAN: [&str; 0] = [];
pub(crate) const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

pub(crate) fn fcos(body: &str) -> String {
    format!("variant: fcos\nversion: 1.6.0\n{body}\n")
}

pub(crate) fn flatcar(body: &str) -> String {
    format!("variant: flatcar\nversion: 1.1.0\n{body}\n")
}

fn metadata(name: &str, role: &str) -> String {
    format!("metadata:\n  name: {name}\n  labels:\n    machineconfiguration.openshift.io/role: {role}")
}

pub(crate) fn openshift(release: &str, name: &str, role: &str, body: &str) -> String {
    format!("variant: openshift\nversion: {release}.0\n{}\n{body}\n", metadata(name, role))
}

/// `spec` is the inside of a flow mapping.
pub(crate) fn machine_config(name: &str, role: &str, spec: &str) -> String {
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n{}\nspec: {{{spec}}}\n",
        metadata(name, role)
    )
}

/// A MachineConfig's `config`, with these sections.
pub(crate) fn config(sections: &str) -> String {
    format!("config: {{ignition: {{version: 3.2.0}}, {sections}}}")
}

pub(crate) fn indented(text: &str) -> String {
    text.lines().map(|line| format!("          {line}\n")).collect()
}

/// A `storage` section with one file.
pub(crate) fn file(path: &str, contents: &str) -> String {
    format!(
        "storage:\n  files:\n    - path: {path}\n      overwrite: true\n      contents:\n        inline: |\n{}",
        indented(contents)
    )
}

/// The inputs are named by their index.
pub(crate) fn diagnostics(linter: &Linter, options: &Options, texts: &[&str]) -> Vec<Diagnostic> {
    let inputs: Vec<_> = texts.iter().enumerate().map(|(index, text)| Input::new(index.to_string(), *text)).collect();
    linter.check(&inputs, options).map_or_else(|error| error.diagnostics().to_vec(), |checked| checked.into_parts().1)
}

/// Each diagnostic as its severity, its code, and the word that it points at.
pub(crate) fn found_with(linter: &Linter, options: &Options, texts: &[&str]) -> Vec<String> {
    let describe = |found: Diagnostic| {
        let (text, position) = (texts[found.file.unwrap().parse::<usize>().unwrap()], found.position.unwrap());
        let rest: String = text.lines().nth(position.line - 1).unwrap().chars().skip(position.column - 1).collect();
        let word = rest.split([' ', ',']).next().unwrap();
        format!(
            "{} {} {}",
            found.severity,
            found.code,
            Some(word.trim_end_matches([']', '}', ':'])).filter(|it| !it.is_empty()).unwrap_or(word)
        )
    };
    diagnostics(linter, options, texts).into_iter().map(describe).collect()
}

pub(crate) fn found_in(release: &str, texts: &[&str]) -> Vec<String> {
    found_with(&Linter::new().release(release.parse().unwrap()), &Options::new(), texts)
}

pub(crate) fn found_among(texts: &[&str]) -> Vec<String> {
    found_with(&Linter::new(), &Options::new(), texts)
}

pub(crate) fn found(text: &str) -> Vec<String> {
    found_among(&[text])
}

/// The message and help of the one diagnostic.
#[track_caller]
pub(crate) fn said(texts: &[&str]) -> String {
    let found = diagnostics(&Linter::new(), &Options::new(), texts);
    assert_eq!(found.len(), 1, "{found:#?}");
    format!("{}; {}", found[0].message, found[0].help.as_deref().unwrap_or_default())
}
