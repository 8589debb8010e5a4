//! ConfigMaps and Secrets as host files and values.

use butane_rs::pod::Conversion;
use butane_rs::{Config, Limits, Mode, Severity};

use crate::support::{accepted, assert_part, convert, deployment, diagnostics, files, object, summary};

/// A workload that mounts the volume `v`, with the ConfigMap `m` and the Secret `s`.
fn mounting(source: &str, security: &str) -> String {
    let spec = format!("securityContext: {{{security}}}, volumes: [{{name: v, {source}}}]");
    deployment("volumeMounts: [{name: v, mountPath: /v}]", &spec) + &objects()
}

fn objects() -> String {
    object("ConfigMap", "m", "data: {a: one, b: 'x$(A)$$', empty: null}\nbinaryData: {bin: /wA=}")
        + &object("Secret", "s", "data: {key: b2xk}\nstringData: {key: hunter2}")
}

fn secrets() -> Conversion {
    Conversion::new().embed_secrets(true)
}

/// The errors and warnings.
fn faults(text: &str) -> Vec<String> {
    summary(convert(text, &secrets())).into_iter().filter(|line| !line.starts_with("note")).collect()
}

#[test]
fn a_config_map_becomes_a_read_only_directory() {
    let pod = accepted(&mounting("configMap: {name: m}", ""), &Conversion::new());
    assert_eq!(
        files(&pod),
        ["v/a 0644 0:0 one", "v/b 0644 0:0 x$(A)$$", r"v/bin 0644 0:0 \xff\x00", "v/empty 0644 0:0 "]
    );
    assert_part(&pod, "spec.volumes", "[{name: v, hostPath: {path: /etc/static-pods/w/v, type: Directory}}]");
    assert_part(&pod, "spec.containers.0.volumeMounts", "[{name: v, mountPath: /v, readOnly: true}]");
}

#[test]
fn files_get_the_paths_modes_and_owners_that_the_pod_needs() {
    let items =
        "configMap: {name: m, defaultMode: 0500, items: [{key: a, path: ./d//x}, {key: a, path: z, mode: 256}]}";
    let projected = "projected: {defaultMode: 0400, sources: [{configMap: {name: m, items: [{key: a, path: key}, \
        {key: a, path: a}]}}, {secret: {name: s}}, {secret: {name: absent, optional: true}}]}";
    let cases: [(&str, &str, &[&str]); 7] = [
        (items, "", &["v/d/x 0500 0:0 one", "v/z 0400 0:0 one"]),
        (items, "runAsUser: 7, fsGroup: 8", &["v/d/x 0540 0:8 one", "v/z 0440 0:8 one"]),
        (projected, "", &["v/a 0400 0:0 one", "v/key 0400 0:0 hunter2"]),
        ("secret: {secretName: s}", "runAsUser: 7", &["v/key 0600 7:0 hunter2"]),
        ("secret: {secretName: s}", "fsGroup: 8", &["v/key 0640 0:8 hunter2"]),
        ("secret: {secretName: s, defaultMode: 0640}", "runAsUser: 7", &["v/key 0640 0:0 hunter2"]),
        ("configMap: {name: m, optional: true, items: [{key: absent, path: x}]}", "", &[]),
    ];
    for (source, security, expected) in cases {
        assert_eq!(files(&accepted(&mounting(source, security), &secrets())), expected, "{source}");
    }
}

#[test]
fn a_volume_that_cannot_work_is_reported() {
    let item = |path: &str| format!("configMap: {{name: m, items: [{{key: a, path: {path}}}, {{key: b, path: b}}]}}");
    let bad_path = "error invalid-path volumes.0.configMap.items.0.path";
    for (source, security, expected) in [
        (item("../../shadow"), "", bad_path),
        (item("/etc/shadow"), "", bad_path),
        (item("./"), "", bad_path),
        (item("b/c"), "", "error path-conflict volumes.0.name"),
        (item("a").replace("key: b", "key: c"), "", "error unknown-reference volumes.0.configMap.items.1.key"),
        ("secret: {secretName: s}".into(), "", "warning pod-behavior volumes.0.name"),
        ("secret: {secretName: s, defaultMode: 0400}".into(), "runAsUser: 7", "warning pod-behavior volumes.0.name"),
        (
            "projected: {sources: [{configMap: {name: m}}, {downwardAPI: {}}]}".into(),
            "",
            "error conflict volumes.0.projected.sources.1.downwardAPI",
        ),
    ] {
        assert_eq!(faults(&mounting(&source, security)), [expected], "{source}");
    }
    let text = mounting("configMap: {name: m}", "");
    for (from, to, expected) in [
        ("{a: one", "{../a: one", "error invalid-name $.data.../a"),
        ("{a: one", "{bin: one", "error duplicate $.binaryData.bin"),
        ("binaryData", "binarydata", "error unknown-key $.binarydata"),
        ("metadata: {name: m}", "metadata: {name: m, namespace: n2}", "error api-reference volumes.0.configMap.name"),
        ("mountPath: /v", "mountPath: /v, subPath: c", "warning unknown-reference containers.0.volumeMounts.0.subPath"),
    ] {
        assert_eq!(faults(&text.replace(from, to)), [expected]);
    }
    assert_eq!(faults(&(text + &objects())), ["error duplicate $.metadata.name"]);
}

#[test]
fn variables_keep_their_values_and_their_order() {
    let container = "envFrom: [{configMapRef: {name: m}}, {configMapRef: {name: absent, optional: true}}], env: [\
        {name: a, value: '$(a)!'}, {name: empty, value: mine}, {name: N1, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}, \
        {name: A, valueFrom: {configMapKeyRef: {name: m, key: a}}}, \
        {name: B, valueFrom: {configMapKeyRef: {name: m, key: bin, optional: true}}}]";
    let pod = accepted(&(deployment(container, "") + &objects()), &Conversion::new());
    let expected = "{name: c, image: i, env: [{name: a, value: one}, {name: b, value: 'x$$(A)$$$$'}, {name: a, value: '$(a)!'}, \
        {name: empty, value: mine}, {name: N1, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}, {name: A, value: one}]}";
    assert_part(&pod, "spec.containers.0", expected);
}

#[test]
fn a_secret_in_a_variable_closes_the_manifest_and_warns() {
    let text = deployment("envFrom: [{prefix: P_, secretRef: {name: s}}]", "") + &objects();
    assert_eq!(faults(&text), ["warning pod-behavior containers.0.envFrom.0.secretRef"]);
    let pod = convert(&text, &secrets()).unwrap().ignore_warnings();
    assert_part(&pod, "spec.containers.0.env", "[{name: P_key, value: hunter2}]");
    assert_eq!(Config::default().with_static_pod(pod).storage.files[0].mode, Some(Mode::new(0o600)));
    assert_eq!(faults(&text.replace("hunter2", r#""a\0""#)), ["error invalid-value containers.0.envFrom.0.secretRef"]);
    assert_eq!(faults(&text.replace("P_", "1P")), ["warning invalid-name containers.0.envFrom.0.secretRef"]);
}

#[test]
fn no_diagnostic_shows_a_secret() {
    let workload = deployment("", "volumes: [{name: v, secret: {secretName: s}}]");
    for body in [
        "data: {a: 4711!}",
        "stringData: {a: 4711}",
        "data: 4711",
        "dta: {a: '4711'}",
        "data: {a: '4711}",
        "data: {a: [4711]}",
    ] {
        let found = diagnostics(convert(&(workload.clone() + &object("Secret", "s", body)), &secrets()));
        assert!(found.iter().any(|found| found.severity == Severity::Error), "{body}");
        assert!(!format!("{found:?}").contains("4711"), "{found:?}");
    }
    let one_line = r#"{"kind":"List","items":[{"kind":"Secret","stringData":{"a":"4711"}},{"kind":"Pod","a":1}]}"#;
    assert!(!format!("{:?}", diagnostics(convert(one_line, &secrets()))).contains("4711"));
}

#[test]
fn copies_count_against_the_limit() {
    let mut limits = Limits::default();
    limits.embedded_bytes = 1000;
    let result = convert(&mounting("configMap: {name: m}", ""), &Conversion::new().limits(limits));
    assert_eq!(summary(result), ["error limit volumes.0.configMap"]);
}
