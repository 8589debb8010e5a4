//! What `--help` and the man page show after the flags. A test parses every command here.

pub(crate) const TRANSLATE: &str = "\
Examples:
  butane-rs translate --strict --files-dir files node.bu --output node.ign
  butane-rs translate base.bu site.bu --set SITE=north --role worker --role master
  butane-rs translate --output-dir manifests --check configs/";

pub(crate) const LINT: &str = "\
Examples:
  butane-rs lint --release 4.18 configs/
  butane-rs lint --strict --allow placeholder --diagnostics github node.bu";

pub(crate) const RENDER: &str = "\
Examples:
  oc get machineconfigs -o yaml | butane-rs render --pool worker --list
  butane-rs render --pool worker --extract rootfs configs/";

pub(crate) const DIFF: &str = "\
Exit status: 0 for no difference, 1 for some, 2 for trouble.

Examples:
  butane-rs diff deployed.yaml chrony.bu
  butane-rs diff --format markdown --fail-on reboot old/ new/";

pub(crate) const DECOMPILE: &str = "\
Examples:
  butane-rs decompile deployed.yaml --output chrony.bu
  butane-rs translate chrony.bu --previous deployed.yaml";

pub(crate) const STATIC_POD: &str = "\
Examples:
  butane-rs static-pod pod.yaml --role worker --release 4.18
  helm template web ./chart | butane-rs static-pod --release 4.18 --drop-service-account";

pub(crate) const APISERVER_PROXY: &str = "\
Examples:
  butane-rs apiserver-proxy --release 4.18 --upstream api.example.com:6443 \\
    --image registry.example.com/kube-apiserver-proxy:0.1.0
  butane-rs apiserver-proxy --release 4.18 --upstream api.example.com:6443 \\
    --engine haproxy --image \"$(oc adm release info --image-for=haproxy-router)\"";

pub(crate) const SCHEMA: &str = "\
Examples:
  butane-rs schema openshift 4.18.0 > openshift-4.18.0.json";

pub(crate) const COMPLETIONS: &str = "\
Examples:
  butane-rs completions bash > ~/.local/share/bash-completion/completions/butane-rs";

pub(crate) const MAN: &str = "\
Examples:
  butane-rs man | man -l -";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::args::Cli;

    #[test]
    fn every_command_has_examples_that_parse() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().unwrap().to_string().replace("\\\n", "");
            let lines: Vec<&str> = help.lines().filter_map(|line| Some(&line[line.find("butane-rs ")?..])).collect();
            assert!(!lines.is_empty(), "{}", command.get_name());
            for line in lines {
                // What the shell would take for itself ends the command, and a substitution is one word.
                let line = line.split(['|', '>']).next().unwrap();
                let line = line.split_once("\"$(").map_or(line.to_owned(), |(before, _)| format!("{before} word"));
                Cli::try_parse_from(line.split_whitespace()).unwrap_or_else(|error| panic!("{line}: {error}"));
            }
        }
    }
}
