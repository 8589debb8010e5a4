//! Choosing a workload, and what is left out of it.

use butane_rs::pod::{Conversion, StaticPod};
use butane_rs::{Code, Input};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{accepted, assert_part, convert, deployment, diagnostics, object, summary};

const SPEC: &str = "spec: {containers: [{name: c, image: i}]}";

#[test]
fn a_pod_is_rewritten_only_if_it_has_to_be() {
    let text = format!("# Kept.\n{}status: {{}}\n", object("Pod", "p", SPEC));
    for text in [text.clone(), text.replace('\n', "\r\n"), text.replace("]}", "], tolerations: []}")] {
        assert_eq!(accepted(&text, &Conversion::new()).manifest(), text);
    }
    let rewritten =
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\nspec:\n  containers:\n    - image: i\n      name: c\n";
    let flow = format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, {SPEC}}}");
    for text in [
        format!("---\n{text}"),
        format!("{text}{}", object("Service", "s", "")),
        format!("kind: List\nitems: [{flow}]"),
        text.replace("]}", "], nodeSelector: {a: b}}"),
        text.replace("name: p}", "name: p, uid: '1', resourceVersion: '2'}"),
        flow,
    ] {
        assert_eq!(accepted(&text, &Conversion::new()).manifest(), rewritten, "{text}");
    }
}

#[test]
fn a_template_gets_the_workloads_name_and_loses_its_scheduling() {
    let spec = "priorityClassName: system-node-critical, nodeName: a, tolerations: [{operator: Exists}]";
    let text = deployment("", spec).replace("  template:\n", "  template:\n    metadata: {name: x, labels: {a: b}}\n");
    let text = text + &object("Service", "s", "") + &object("ConfigMap", "unused", "");
    for kind in ["Deployment", "DaemonSet", "StatefulSet"] {
        let pod = accepted(&text.replace("Deployment", kind), &Conversion::new());
        assert_part(&pod, "metadata", "{name: w, namespace: n1, labels: {a: b}}");
        let spec = "{automountServiceAccountToken: false, containers: [{name: c, image: i}], \
            priority: 2000001000, priorityClassName: system-node-critical}";
        assert_part(&pod, "spec", spec);
    }
    let notes = ["$.kind", "nodeName", "tolerations", "$.kind", "$.kind"].map(|path| format!("note skipped {path}"));
    assert_eq!(summary(convert(&text, &Conversion::new())), notes);
    assert_part(&accepted(&text, &Conversion::new().namespace("n2")), "metadata.namespace", "n2");
    assert_eq!(summary(convert(&text, &Conversion::new().namespace("N"))), ["error invalid-name $"]);
}

#[test]
fn one_of_several_workloads_is_chosen_by_name() {
    let text = deployment("", "") + &object("Pod", "w", SPEC) + &object("Pod", "p", SPEC);
    let error = convert(&text, &Conversion::new()).unwrap_err().to_string();
    assert!(error.ends_with("has 3 workloads; choose `deployment/w`, `pod/w` or `pod/p` with `--workload`"), "{error}");
    let choose = |name| Conversion::new().workload(name);
    assert_eq!(accepted(&text, &choose("p")).name(), "p");
    assert_part(&accepted(&text, &choose("Deployment/w")), "metadata.namespace", "n1");
    assert_eq!(summary(convert(&text, &choose("w"))), ["error several-documents $"]);
    assert_eq!(summary(convert(&text, &choose("x"))), ["error unknown-reference $"]);
    assert_eq!(summary(convert(&text.repeat(2), &choose("p"))), ["error duplicate $"]);
    assert_eq!(summary(convert(&object("Job", "j", ""), &Conversion::new())), ["error wrong-document $"]);
}

#[test]
fn every_refusal_comes_at_once_and_its_flag_resolves_it() {
    let spec = "serviceAccountName: a, imagePullSecrets: [{name: pull}], volumes: [{name: s, secret: {secretName: s}}, \
        {name: m, configMap: {name: absent}}, {name: t, projected: {sources: [{serviceAccountToken: {path: t}}]}}]";
    let text = deployment("volumeMounts: [{name: data, mountPath: /d}, {name: m, mountPath: /m}]", spec);
    let text = text.replace("Deployment", "StatefulSet") + "  volumeClaimTemplates: [{metadata: {name: data}}]\n";
    let text = text + &object("Secret", "s", "");
    let flags = [
        "`--drop-service-account`",
        "`--drop-pull-secrets`",
        "`--embed-secrets`",
        "`--volume m=/host/path`",
        "`--drop-service-account`",
        "`--volume data=/host/path`",
    ];
    let found = diagnostics(convert(&text, &Conversion::new()));
    assert_eq!(found.len(), flags.len(), "{found:#?}");
    for (found, flag) in found.iter().zip(flags) {
        assert!(found.code == Code::ApiReference && found.help.as_ref().unwrap().contains(flag), "{found}");
    }

    let all = Conversion::new().drop_service_account(true).drop_pull_secrets(true).embed_secrets(true);
    let pod = accepted(&text, &all.volume("m", "/etc/m").volume("data", "/var/data"));
    let volumes = "[{name: s, emptyDir: {}}, {name: m, hostPath: {path: /etc/m, type: Directory}}, \
        {name: t, emptyDir: {}}, {name: data, hostPath: {path: /var/data, type: Directory}}]";
    assert_part(&pod, "spec.volumes", volumes);
    assert_part(
        &pod,
        "spec.containers.0.volumeMounts",
        "[{name: data, mountPath: /d}, {name: m, mountPath: /m, readOnly: true}]",
    );
}

#[test]
fn dropping_the_account_names_its_roles_and_removes_its_volume() {
    let volume =
        "{name: kube-api-access-x, projected: {sources: [{serviceAccountToken: {path: t}}, {configMap: {name: ca}}]}}";
    let text = deployment(
        "volumeMounts: [{name: kube-api-access-x, mountPath: /t}]",
        &format!("serviceAccount: a, volumes: [{volume}]"),
    );
    let text =
        text + &object("RoleBinding", "b", "subjects: [{kind: ServiceAccount, name: a}]\nroleRef: {name: reader}");
    let (pod, notes) = convert(&text, &Conversion::new().drop_service_account(true)).unwrap().into_parts();
    assert!(notes.iter().any(|note| note.message.ends_with("the roles `reader`")), "{notes:#?}");
    assert!(!pod.manifest().contains("kube-api-access") && !pod.manifest().contains("serviceAccount:"));
}

#[test]
fn a_volume_flag_needs_a_volume_and_an_absolute_path() {
    let text = deployment("", "volumes: [{name: v, hostPath: {path: /a, type: File}}]");
    assert_part(
        &accepted(&text, &Conversion::new().volume("v", "/b")),
        "spec.volumes.0.hostPath",
        "{path: /b, type: File}",
    );
    for (name, path, code) in
        [("x", "/b", "unknown-reference"), ("v", "b", "invalid-path"), ("v", "/a/..", "invalid-path")]
    {
        assert_eq!(summary(convert(&text, &Conversion::new().volume(name, path))), [format!("error {code} $")]);
    }
}

#[test]
fn a_template_is_refused_as_one() {
    let text = deployment("", "");
    for text in [
        format!("{{{{- if .Values.on }}}}\n{text}"),
        format!("{text}  replicas: {{{{ .Values.replicas }}}}\n"),
        text.replace("image: i", "image: '{{ .Values.image }}'"),
    ] {
        let found = diagnostics(convert(&text, &Conversion::new()));
        assert!(
            matches!(&found[..], [only] if only.code == Code::Template && only.message.contains("template")),
            "{found:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Whatever is cut out or put in, there is a reason or a manifest that passes the checks by itself.
    #[test]
    fn a_damaged_workload_is_refused_or_sound(
        start in any::<prop::sample::Index>(),
        length in 0..12_usize,
        filler in prop::sample::select(&["", "null", "[]", "{}", "../", "0", "é", "\n", "- "][..]),
    ) {
        let mut text = include_bytes!("../../../examples/node-agent.yaml").to_vec();
        let start = start.index(text.len() - length);
        text.splice(start..start + length, filler.bytes());
        let conversion = Conversion::new().drop_service_account(true).volume("tls", "/etc/tls");
        match StaticPod::from_workload(&[Input::new("in.yaml", text)], &conversion) {
            Ok(pod) => {
                let pod = pod.ignore_warnings();
                prop_assert!(StaticPod::parse(pod.manifest()).is_ok());
                prop_assert!(pod.files().iter().all(|file| !file.path.contains("/../")));
            }
            Err(error) => prop_assert!(!error.diagnostics().is_empty()),
        }
    }
}
