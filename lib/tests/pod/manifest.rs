//! `StaticPod::parse` and `StaticPod::new`.

use butane_rs::config::{File, Resource};
use butane_rs::pod::StaticPod;
use butane_rs::{Config, Mode};
use k8s_openapi::api::core::v1::Pod;

use crate::support::{diagnostics, summary};

const POD: &str =
    "# Kept.\napiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - {name: c, image: i}\n";

#[test]
fn every_case_gets_its_verdict_and_no_other() {
    let (mut template, mut wrong) = ("", Vec::new());
    for line in include_str!("verdicts.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(next) = line.strip_prefix("= ") {
            template = next;
            continue;
        }
        let [verdict, code, case] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let text = format!("apiVersion: v1;kind: Pod;{template};").replace(';', "\n").replace('@', case);
        let found = diagnostics(StaticPod::parse(text));
        let expected = match verdict {
            "ok" => vec![],
            "warn" => vec![format!("warning {code}")],
            _ => vec![format!("error {code}")],
        };
        let summary: Vec<String> = found.iter().map(|found| format!("{} {}", found.severity, found.code)).collect();
        if summary != expected || found.iter().any(|found| found.position.is_none()) {
            wrong.push(format!("{line}\n  {summary:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn all_faults_come_in_one_run_with_their_positions() {
    let text =
        POD.replace("image: i}", "image: i, tty: 1, port: [], resources: {limits: {cpu: x}}}\n  serviceAccountName: a");
    let found = diagnostics(StaticPod::parse(text));
    let places: Vec<_> =
        found.iter().map(|found| found.position.as_ref().map(|at| (at.line, at.column)).unwrap()).collect();
    assert_eq!(places, [(7, 30), (7, 33), (7, 69), (8, 23)]);
}

#[test]
fn a_file_that_the_kubelet_cannot_read_is_refused() {
    let flow = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: i}]}}";
    for (text, expected) in [
        (flow.to_owned(), "error syntax $"),
        (format!("---\n# Nothing.\n---\n{POD}"), "error several-documents $"),
        (format!("{POD}---\n{POD}"), "error several-documents $"),
        (format!("{POD}#{}", "-".repeat(10 << 20)), "error limit $"),
        (POD.replace("kind: Pod", "kind: Deployment"), "error wrong-document $.kind"),
        (POD.replace("apiVersion: v1\n", ""), "error missing $.apiVersion"),
        (String::new(), "error missing $"),
    ] {
        assert_eq!(summary(StaticPod::parse(text)), [expected]);
    }
    assert!(StaticPod::parse(format!("# A comment.\n---\n{POD}---\n")).is_ok());
}

#[test]
fn a_config_gets_the_files_and_the_text_as_it_is() {
    let file = File::new("/etc/p/key", Resource::inline("k")).with_mode(Mode::new(0o600));
    let pod = StaticPod::parse(POD).unwrap().strict().unwrap().with_file(file.clone());
    let manifest = File::new("/etc/kubernetes/manifests/p.yaml", Resource::inline(POD));
    let expected = [file, manifest.with_mode(Mode::new(0o644)).with_overwrite(true)];
    assert_eq!(Config::default().with_static_pod(pod).storage.files, expected);
}

/// A change to these bytes reboots every node that has such a pod.
#[test]
fn a_typed_pod_is_written_with_frozen_bytes() {
    let pod: Pod = serde_json::from_value(serde_json::json!({
        "status": {"phase": "Running"},
        "spec": {"hostNetwork": true, "containers": [{
            "name": "c", "image": "i", "args": ["on", "1e3", "a: b", "two\nlines\n"],
            "livenessProbe": {"tcpSocket": {"port": 80}}, "resources": {"limits": {"cpu": "1", "memory": "1Gi"}},
        }]},
        "metadata": {"name": "p", "managedFields": [{"manager": "m"}]},
    }))
    .unwrap();
    let expected = r#"apiVersion: v1
kind: Pod
metadata:
  name: p
spec:
  containers:
    - args:
        - "on"
        - "1e3"
        - 'a: b'
        - |
          two
          lines
      image: i
      livenessProbe:
        tcpSocket:
          port: 80
      name: c
      resources:
        limits:
          cpu: "1"
          memory: 1Gi
  hostNetwork: true
"#;
    assert_eq!(StaticPod::new(pod).unwrap().strict().unwrap().manifest(), expected);
}

#[test]
fn a_typed_pod_is_checked_with_paths_alone() {
    let error = StaticPod::new(Pod::default()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "error at $.metadata.name: `name` is missing\nerror at $.spec.containers: `containers` is missing"
    );
}
