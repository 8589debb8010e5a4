//! Many pools and sites from one source: fragments, variables, roles, ConfigMaps, directories and schemas.

use std::fs;

use crate::support::Scratch;

const BASE: &str = "variant: openshift
version: 4.18.0
metadata:
  name: 99-worker-motd
  labels:
    machineconfiguration.openshift.io/role: worker
storage:
  files:
    - path: /etc/motd
      contents:
        inline: base
";
const SITE: &str = "storage:\n  files:\n    - path: /etc/motd\n      contents:\n        inline: ${{ SITE }}\n";
const FCOS: &str = "variant: fcos\nversion: 1.6.0\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("base.bu", BASE).write("site.bu", SITE).write("values.yaml", "SITE: north\n");
    scratch
}

fn names_in(scratch: &Scratch, directory: &str) -> Vec<String> {
    let entries = fs::read_dir(scratch.path(directory)).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn fragments_and_variables_give_what_the_flat_config_does() {
    let scratch = scratch();
    let flat = |site| scratch.pipe(&[], BASE.replace("base", site)).ok();
    assert_eq!(scratch.run("-s base.bu site.bu --values values.yaml").ok(), flat("north"));
    assert_eq!(scratch.run("-s base.bu site.bu --set SITE=a=b --values values.yaml").ok(), flat("a=b"));
    let unfilled = scratch.run("base.bu site.bu --set SIET=a").refused(1);
    assert!(unfilled.contains("site.bu:5:17") && unfilled.contains("did you mean `SIET`"), "{unfilled}");
    assert!(scratch.run("--raw-errors base.bu site.bu --set A=1").refused(1).contains("(in site.bu)\n"));
    assert!(scratch.run("site.bu").refused(1).contains("`--fragments`"));
    assert!(scratch.run("--config-map motd base.bu").refused(1).contains("only after `=`"));
    assert!(scratch.run("base.bu --set SITE").refused(2).contains("NAME=VALUE"));
}

#[test]
fn a_config_map_holds_the_plain_output() {
    let scratch = scratch();
    let plain = scratch.run("base.bu").ok();
    let indented: String = plain.lines().map(|line| format!("    {line}\n")).collect();
    let wrapped =
        |metadata| format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n{metadata}data:\n  config: |\n{indented}");
    assert_eq!(scratch.run("-s --config-map base.bu").ok(), wrapped("  name: 99-worker-motd\n"));
    let named = scratch.run("--config-map=motd --config-map-namespace clusters base.bu").ok();
    assert_eq!(named, wrapped("  name: motd\n  namespace: clusters\n"));

    assert!(scratch.run("-s --config-map --role master base.bu").refused(1).contains("applies it to its workers"));
    assert!(scratch.run("--config-map=Motd base.bu").refused(1).contains("invalid-name"));
    assert!(scratch.pipe(&["--config-map"], FCOS).refused(1).contains("takes MachineConfigs"));
    let large = BASE.replace("base", &"a".repeat(1 << 20));
    assert!(scratch.pipe(&["--config-map", "--no-compress"], large).refused(1).contains("a ConfigMap holds"));
}

#[test]
fn a_directory_is_translated_and_checked() {
    let scratch = scratch();
    scratch.write("src/motd.bu", BASE).write("src/edge/node.bu", FCOS).write("src/README.md", "# Nodes");
    scratch.write("src/files/embedded.bu", "not a config").write("out/installer.yaml", "kind: Other\n");
    let line = "-d src/files --output-dir out src";
    assert!(scratch.run(&format!("--check {line}")).refused(1).contains("out/node.ign is missing"));
    assert_eq!(names_in(&scratch, "out"), ["installer.yaml"]);

    assert_eq!(scratch.run(line).ok(), "");
    assert_eq!(names_in(&scratch, "out"), ["99-worker-motd.yaml", "installer.yaml", "node.ign"]);
    assert_eq!(scratch.read("out/99-worker-motd.yaml"), scratch.run("base.bu").ok());
    assert_eq!(scratch.run(&format!("--check --strict {line}")).stderr, "");

    scratch.write("src/motd.bu", BASE.replace("base", "new"));
    assert!(scratch.run(&format!("--check {line}")).refused(1).contains("out/99-worker-motd.yaml is out of date"));
    scratch.run(line).ok();
    fs::remove_file(scratch.path("src/motd.bu")).unwrap();
    scratch.write("src/other.bu", BASE.replace("-motd", "-other"));
    assert!(scratch.run(line).stderr.contains("out/99-worker-motd.yaml was generated, but not from these inputs"));
    scratch.run(&format!("--check --strict {line}")).refused(1);
}

#[test]
fn each_role_gets_a_file() {
    let scratch = scratch();
    scratch.run("--fragments base.bu site.bu --set SITE=a --role worker --role master --output-dir a/b").ok();
    assert_eq!(names_in(&scratch, "a/b"), ["99-master-motd.yaml", "99-worker-motd.yaml"]);
    assert_eq!(
        scratch.read("a/b/99-master-motd.yaml"),
        scratch.pipe(&[], BASE.replace("base", "a").replace("worker", "master")).ok()
    );
}

#[test]
fn nothing_is_written_unless_all_succeed() {
    let scratch = scratch();
    scratch.write("node.bu", FCOS).write("copy.bu", BASE).write("up.bu", BASE.replace("99-worker-motd", "../up"));
    scratch.write("out/99-worker-motd.yaml/kept", "").write("in/99-worker-motd.yaml", BASE);
    for (inputs, cause) in [
        ("site.bu", "`variant` is missing"),
        ("base.bu copy.bu", "copy.bu gives `99-worker-motd.yaml`, and so does base.bu"),
        ("up.bu", "which is no file name"),
        ("base.bu", "cannot write out/99-worker-motd.yaml"),
    ] {
        let stderr = scratch.run(&format!("--output-dir out node.bu {inputs}")).refused(1);
        assert!(stderr.contains(cause), "{stderr}");
        assert_eq!(names_in(&scratch, "out"), ["99-worker-motd.yaml"]);
    }
    assert!(scratch.run("--output-dir in in/99-worker-motd.yaml").refused(1).contains("which is an input"));
    assert!(scratch.run("--output-dir out in").refused(1).contains("no file there ends in .bu"));
}

#[test]
fn schemas_are_printed() {
    let committed =
        |name| fs::read_to_string(format!("{}/../schemas/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert_eq!(scratch().run("schema openshift 4.18.0").ok(), committed("openshift-4.18.0"));
    assert_eq!(scratch().run("schema").ok(), committed("butane"));
    assert_eq!(scratch().run("schema openshift 4.18").ok(), committed("openshift-4.18.0"));
    assert_eq!(scratch().run("schema fcos:1.6.0").ok(), committed("fcos-1.6.0"));
    assert!(scratch().run("schema fcos 1.6").refused(1).contains("use `1.6.0`"));
}

#[test]
fn lint_render_and_diff_take_fragments_and_variables() {
    let scratch = scratch();
    scratch.write("old/1.bu", BASE).write("old/2.bu", SITE);
    scratch.write("new/1.bu", BASE).write("new/2.bu", SITE.replace("}}", "}}!"));
    assert_eq!(scratch.run("lint --strict base.bu site.bu --set SITE=a").ok(), "");
    let unfilled = scratch.run("lint base.bu site.bu");
    assert!(unfilled.code == 1 && unfilled.stdout.contains("site.bu:5:17"), "{unfilled:?}");
    assert!(scratch.run("render base.bu site.bu --values values.yaml").ok().contains("source: data:,north\n"));
    assert!(scratch.run("render --fragments new --values values.yaml").ok().contains("source: data:,north!\n"));
    let changed = scratch.run("diff --fragments old new --set SITE=a");
    assert!(changed.code == 1 && changed.stdout.contains("+a!"), "{changed:?}");
}

#[test]
fn lint_render_and_diff_take_roles_and_config_maps() {
    let scratch = scratch();
    scratch.write("bare.bu", "variant: openshift\nversion: 4.18.0\nopenshift: {kernel_arguments: [quiet]}\n");
    let roles = "--name 99-a --role worker --role master";
    scratch.run(&format!("bare.bu {roles} -o bare.yaml")).ok();
    assert_eq!(scratch.run(&format!("lint --strict bare.bu {roles}")).ok(), "");
    assert!(scratch.run(&format!("render --pool master bare.bu {roles}")).ok().contains("- quiet"));
    assert!(scratch.run(&format!("diff bare.yaml bare.bu {roles}")).ok().contains("verdict: none"));

    scratch.write("usr.bu", BASE.replace("/etc/motd", "/usr/motd"));
    scratch.run("--config-map base.bu -o old.yaml").ok();
    scratch.run("--config-map usr.bu --role master -o new.yaml").ok();
    let line = scratch.read("new.yaml").lines().position(|line| line.contains("/usr/motd")).unwrap() + 1;
    let found = scratch.run("lint new.yaml").stdout;
    assert!(found.contains("read-only-path") && found.contains(&format!("new.yaml:{line}:")), "{found}");
    let changed = scratch.run("diff old.yaml new.yaml");
    assert!(changed.stdout.contains("/usr/motd added in worker") && changed.stderr.contains("NodePool"), "{changed:?}");
}
