//! The results recorded from Butane. `tests/conformance/README.md` describes them.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use butane_rs::files::Directory;
use butane_rs::{Diagnostic, Options, Severity};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(untagged)]
enum Row {
    Fixture { fixture: String, files: BTreeMap<String, Entry> },
    Case(Case),
}

#[derive(Deserialize)]
struct Entry {
    data: Option<String>,
    mode: Option<u32>,
    link: Option<String>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    input: Option<String>,
    input_base64: Option<String>,
    args: Vec<String>,
    files: Option<String>,
    exit: u8,
    stdout: String,
    diagnostics: Vec<Place>,
}

#[derive(Debug, Deserialize)]
struct Place(String, String, usize);

impl Place {
    /// The place that the one-line form names, as with `--raw-errors`.
    fn of(found: &Diagnostic) -> Self {
        let line = found.to_string();
        let path = line.split_once(" at ").unwrap().1.split(", line ").next().unwrap();
        Self(found.severity.to_string(), path.to_owned(), found.position.as_ref().unwrap().line)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let mut paths = [&self.1, &other.1].map(|path| path.split('.').collect::<Vec<_>>());
        paths.sort_by_key(Vec::len);
        let [short, long] = paths;
        let nested = long.starts_with(&short) && (short.len() > 1 || long.len() == 1) && long.len() - short.len() <= 2;
        self.0 == other.0 && (self.1 == "*" || other.1 == "*" || self.2 == other.2 || nested)
    }
}

fn unmatched<'a>(severity: &str, these: &'a [Place], others: &[Place]) -> Option<&'a Place> {
    these.iter().find(|place| place.0 == severity && !others.iter().any(|other| place.agrees_with(other)))
}

fn write_fixture(root: &Path, files: BTreeMap<String, Entry>) {
    for (name, entry) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match entry {
            Entry { link: Some(target), .. } => symlink(target, path).unwrap(),
            Entry { data: Some(data), mode, .. } => {
                fs::write(&path, BASE64_STANDARD.decode(data).unwrap()).unwrap();
                fs::set_permissions(path, fs::Permissions::from_mode(mode.unwrap())).unwrap();
            }
            _ => fs::create_dir_all(path).unwrap(),
        }
    }
}

fn failure(case: &Case, fixtures: &Path) -> Option<String> {
    let has = |flag: &str| case.args.iter().any(|arg| arg == flag);
    let options = Options::new().raw(has("--raw"));
    let options = case.files.iter().fold(options, |options, name| options.files(Directory::new(fixtures.join(name))));
    let input = match &case.input_base64 {
        Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
        None => case.input.clone().unwrap().into_bytes(),
    };
    let (output, found) = match butane_rs::translate(input, &options).map(|checked| checked.into_parts()) {
        Ok((output, found)) => (Some(output), found),
        Err(error) => (None, error.diagnostics().to_vec()),
    };
    let output = output.filter(|_| !has("--strict") || found.iter().all(|found| found.severity < Severity::Warning));
    let (ours, theirs) = (&found.iter().map(Place::of).collect::<Vec<_>>(), &case.diagnostics);
    let fault = match (output, case.exit) {
        (None, 0) => format!("refused: {found:?}"),
        (None, _) => format!("no error at {:?}", unmatched("error", theirs, ours)?),
        (Some(output), 0) => {
            let text = if has("--pretty") { format!("{output:#}") } else { output.to_string() };
            if text != case.stdout && !has("--check") {
                format!("other bytes:\n{text}")
            } else {
                format!(
                    "a warning differs: {:?}",
                    unmatched("warning", theirs, ours).or(unmatched("warning", ours, theirs))?
                )
            }
        }
        (Some(_), _) => "accepted".to_owned(),
    };
    Some(format!("{}: {fault}", case.id))
}

fn run_suite(name: &str, expected_cases: usize) {
    let packed = fs::read(format!("{}/../tests/conformance/{name}.jsonl.xz", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut rows = Vec::new();
    lzma_rs::xz_decompress(&mut packed.as_slice(), &mut rows).unwrap();
    let fixtures = tempfile::tempdir().unwrap();
    fs::write(fixtures.path().join("outside.txt"), "outside\n").unwrap();

    let mut cases = Vec::new();
    for row in serde_json::Deserializer::from_slice(&rows).into_iter() {
        match row.unwrap() {
            Row::Fixture { fixture, files } => write_fixture(&fixtures.path().join(fixture), files),
            Row::Case(case) => cases.push(case),
        }
    }
    let failures: Vec<String> = cases.iter().filter_map(|case| failure(case, fixtures.path())).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures[..failures.len().min(10)].join("\n"));
    assert_eq!(cases.len(), expected_cases);
}

#[test]
fn rules() {
    run_suite("rules", 9657);
}

#[test]
fn mixed() {
    run_suite("mixed", 1489);
}

#[test]
fn gzip() {
    run_suite("gzip", 156);
}

#[test]
fn yaml() {
    run_suite("yaml", 132);
}
