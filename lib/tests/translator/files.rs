//! Local files, on disk and in memory.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use butane_rs::files::{Directory, Memory};
use butane_rs::{Options, translate};

use crate::support::{fcos, ignition, summary, text_of, translated};

fn embedding(name: &str) -> String {
    fcos(&format!("storage: {{files: [{{path: /a, contents: {{local: {name}}}}}]}}"))
}

#[test]
fn only_a_confined_directory_refuses_links_that_lead_out() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().join("files");
    fs::create_dir(&root).unwrap();
    fs::write(scratch.path().join("secret"), "secret").unwrap();
    fs::write(root.join("own"), "own").unwrap();
    for (target, link) in [("../secret", "out"), ("..", "up"), ("own", "in")] {
        symlink(target, root.join(link)).unwrap();
    }
    let (open, confined) =
        (Options::new().files(Directory::new(&root)), Options::new().files(Directory::confined(&root)));
    let embedded = |name, options| text_of(&ignition(translated(embedding(name), options)).storage.files[0]);
    let refused = ["error local-file 3:48 $.storage.files.0.contents.local"];

    assert_eq!(
        [embedded("out", &open), embedded("up/secret", &open), embedded("in", &confined)],
        ["secret", "secret", "own"]
    );
    assert_eq!(summary(translate(embedding("../secret"), &open)), refused);
    for name in ["../secret", "out", "up/secret", "../files/own"] {
        assert_eq!(summary(translate(embedding(name), &confined)), refused, "{name}");
    }
    let tree = translate(fcos("storage: {trees: [{local: up/.}]}"), &confined);
    assert_eq!(summary(tree), ["error local-file 3:19 $.storage.trees.0"]);
}

#[test]
fn a_tree_in_memory_equals_one_on_disk() {
    let scratch = tempfile::tempdir().unwrap();
    let tree = scratch.path().join("tree");
    fs::create_dir_all(tree.join("a")).unwrap();
    let mut memory = Memory::new().executable("tree/run", "run").link("tree/link", "a/b");
    for name in ["a/b", "a-b", "a.b", "B"] {
        fs::write(tree.join(name), name).unwrap();
        memory = memory.file(&format!("tree/{name}"), name);
    }
    fs::write(tree.join("run"), "run").unwrap();
    fs::set_permissions(tree.join("run"), fs::Permissions::from_mode(0o700)).unwrap();
    symlink("a/b", tree.join("link")).unwrap();

    let yaml = fcos("storage: {trees: [{local: tree, path: /opt}]}");
    let from_memory = translated(&yaml, &Options::new().files(memory));
    assert_eq!(from_memory, translated(&yaml, &Options::new().files(Directory::new(scratch.path()))));
    let paths: Vec<String> = ignition(from_memory).storage.files.into_iter().map(|file| file.path).collect();
    assert_eq!(paths, ["/opt/B", "/opt/a/b", "/opt/a-b", "/opt/a.b", "/opt/run"]);
}
