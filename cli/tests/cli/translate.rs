//! `translate`: Butane's flags, the forms of diagnostics, and output that loses nothing.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use crate::support::Scratch;

const EMPTY: &str = "variant: fcos\nversion: 1.6.0\n";
const EMPTY_JSON: &str = "{\"ignition\":{\"version\":\"3.5.0\"}}\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("good.bu", EMPTY).write("warns.bu", format!("{EMPTY}storge: {{}}\n"));
    scratch.write("bad.bu", format!("{EMPTY}storage:\n  files:\n    - path: a\n"));
    scratch
}

#[test]
fn every_way_to_name_the_input() {
    let scratch = scratch();
    for line in ["good.bu", "translate good.bu", "--input good.bu", "-s -D -d= -o= good.bu", "--strict=true -- good.bu"]
    {
        assert_eq!(scratch.run(&line.replace("-d= -o=", "--files-dir= --output=")).ok(), EMPTY_JSON, "{line}");
    }
    for args in [&[][..], &["translate"], &["-"]] {
        assert_eq!(scratch.pipe(args, EMPTY).ok(), EMPTY_JSON);
    }
    assert_eq!(scratch.run("-sp good.bu").ok(), "{\n  \"ignition\": {\n    \"version\": \"3.5.0\"\n  }\n}\n");
}

#[test]
fn exit_statuses() {
    let scratch = scratch();
    assert_eq!(scratch.run("warns.bu").ok(), EMPTY_JSON);
    assert_eq!(scratch.run("--strict --strict=false warns.bu").ok(), EMPTY_JSON);
    assert_eq!(scratch.run("--check good.bu").ok(), "");
    assert!(scratch.run("--strict warns.bu").refused(1).contains("--strict does not allow warnings"));
    assert!(scratch.run("--check bad.bu").refused(1).contains("not an absolute path"));
    assert!(scratch.run("absent.bu").refused(1).contains("cannot read absent.bu"));
    assert!(scratch.run("--sticky good.bu").refused(2).contains("--sticky"));
    assert_eq!(scratch.run("-V").ok(), format!("butane-rs {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn local_files_and_compression() {
    let scratch = scratch();
    scratch.write("files/a", "a".repeat(100));
    scratch.write("local.bu", format!("{EMPTY}storage: {{files: [{{path: /a, contents: {{local: a}}}}]}}"));
    assert!(scratch.run("local.bu").refused(1).contains("--files-dir"));
    assert!(scratch.run("-d files local.bu").ok().contains(r#""compression":"gzip""#));
    assert!(scratch.run("-d files --no-compress local.bu").ok().contains(&format!("data:,{}\"", "a".repeat(100))));
}

#[test]
fn forms_of_diagnostics() {
    let scratch = scratch();
    let message = "`a` is not an absolute path";
    let excerpt = " --> bad.bu:5:13\n  |\n5 |     - path: a\n  |             ^ $.storage.files.0.path\n  |\n";
    let text = format!("error[invalid-path]: {message}\n{excerpt}  = help: start it with `/`\n\n");
    assert_eq!(scratch.run("bad.bu").refused(1), text);
    for width in [500, 50_000] {
        let long = scratch.pipe(
            &[],
            format!("{EMPTY}storage: {{x-{}: 1, files: 7}}", "é".repeat(500))
                .replace("1, ", &format!("1,{}", " ".repeat(width))),
        );
        assert!(long.stderr.contains(&format!("<stdin>:3:{}\n", width + 524)) && long.stderr.len() < 1000, "{long:?}");
    }
    assert_eq!(
        scratch.run("--raw-errors bad.bu").refused(1),
        format!("error at $.storage.files.0.path, line 5 col 13: {message}; start it with `/`\n")
    );
    assert_eq!(
        scratch.run("--diagnostics github bad.bu").refused(1),
        format!("::error file=bad.bu,line=5,col=13,title=invalid-path::{message}%0Ahelp: start it with `/`\n")
    );
    let json: serde_json::Value = serde_json::from_str(&scratch.run("--diagnostics json bad.bu").refused(1)).unwrap();
    let expected = serde_json::json!([{
        "severity": "error", "code": "invalid-path", "message": message, "help": "start it with `/`",
        "file": "bad.bu", "line": 5, "column": 13, "path": "$.storage.files.0.path",
    }]);
    assert_eq!(json, expected);
    assert_eq!(scratch.run("--diagnostics json good.bu").stderr, "[]\n");
}

#[test]
fn colour_comes_only_from_us() {
    let scratch = scratch();
    scratch.write("escape.bu", format!("{EMPTY}\"\\e[2J\\n::error::\\u009b\\u202e\": 1\n"));
    for form in ["--color=never", "--raw-errors", "--diagnostics github", "--diagnostics json"] {
        let text = scratch.run(&format!("{form} -s escape.bu")).refused(1);
        assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !text.contains("\n::error::"), "{form}: {text:?}");
    }
    for flag in ["--color", "--colour=always", "--color=yes"] {
        assert!(scratch.run(&format!("{flag} bad.bu")).refused(1).contains("\u{1b}["), "{flag}");
    }
}

#[test]
fn an_output_file_is_replaced_whole_or_not_at_all() {
    let scratch = scratch();
    scratch.write("out", "old");
    fs::set_permissions(scratch.path("out"), fs::Permissions::from_mode(0o640)).unwrap();
    let before = fs::metadata(scratch.path("out")).unwrap();
    for line in ["-o out bad.bu", "-s -o out warns.bu"] {
        scratch.run(line).refused(1);
    }
    scratch.run("-c -o out good.bu").ok();
    assert_eq!(scratch.read("out"), "old");

    assert_eq!(scratch.run("-o out good.bu").ok(), "");
    let after = fs::metadata(scratch.path("out")).unwrap();
    assert_eq!((scratch.read("out").as_str(), after.mode()), (EMPTY_JSON, before.mode()));
    assert_ne!(after.ino(), before.ino());
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 4);
}

#[test]
fn links_and_devices_are_written_through() {
    let scratch = scratch();
    symlink("target", scratch.path("link")).unwrap();
    scratch.run("-o link good.bu").ok();
    assert!(scratch.path("link").is_symlink());
    assert_eq!(scratch.read("target"), EMPTY_JSON);
    assert_eq!(scratch.run("-o /dev/stdout good.bu").ok(), EMPTY_JSON);
}

#[test]
fn write_errors_fail_the_run() {
    let scratch = scratch();
    assert!(scratch.run("-o /dev/full good.bu").refused(1).contains("cannot write /dev/full"));
    assert!(scratch.run("-o absent/out good.bu").refused(1).contains("cannot write absent/out"));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = scratch.command(&["good.bu"]).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write <stdout>"));
}

#[test]
fn an_endless_input_is_refused() {
    assert!(scratch().run("/dev/zero").refused(1).contains("`input_bytes`"));
}
