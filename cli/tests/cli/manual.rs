//! Completions and the man page.

use std::process::Command;

use crate::support::Scratch;

#[test]
fn bash_completes_a_flag() {
    let scratch = Scratch::new();
    scratch.write("completions", scratch.run("completions bash").ok());
    let script = "source completions; COMP_WORDS=(butane-rs diff --fai); COMP_CWORD=2
        $(complete -p butane-rs | grep -o '_butane[^ ]*') butane-rs --fai diff; echo ${COMPREPLY[@]}";
    let output = Command::new("bash").args(["-c", script]).current_dir(scratch.path("")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "--fail-on\n");
}

#[test]
fn the_man_page_has_every_command() {
    let page = Scratch::new().run("man").ok();
    for part in
        [".TH butane-rs 1", ".SH \"butane\\-rs static-pod\"", "\\-\\-fail\\-on", "\\-\\-node\\-disruption\\-policy"]
    {
        assert!(page.contains(part), "{part}");
    }
}
