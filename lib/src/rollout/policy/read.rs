//! Reading a node disruption policy, and refusing one that the API server would.

use std::borrow::Cow;

use super::{Policy, Step};
use crate::diagnostic::{At, Code, Path, Report, Severity, one_of, quoted};
use crate::yaml::{Dialect, Node, Reader, Source, UnknownKey};
use crate::{Checked, Error, Input, Limits, load};

impl Policy {
    /// Reads a `MachineConfiguration` as `oc get machineconfiguration cluster -o yaml` prints it, or the policy alone.
    ///
    /// # Errors
    /// Every fault that can be found in it.
    pub fn parse(input: &Input) -> Result<Checked<Self>, Error> {
        let mut report = Report::default();
        let source = Source::yaml_or_json(input.name.as_deref(), &input.bytes, &Limits::default(), &mut report);
        let policy = source.and_then(|source| {
            let mut found = Report::default();
            let located = source.documents.iter().find_map(|document| Some((document, locate(document)?)));
            let Some((document, (root, node))) = located else {
                let message = "there is no MachineConfiguration named `cluster` here, nor a node disruption policy";
                let diagnostic = report.error(Code::WrongDocument, Path::default(), message);
                source.place(None, diagnostic.help("give the output of `oc get machineconfiguration cluster -o yaml`"));
                return None;
            };
            let policy = node.map_or_else(Self::default, |node| read(node, &mut found));
            report.absorb(found, |diagnostic| {
                diagnostic.path = root.clone().join(&diagnostic.path.0);
                source.place(Some(document), diagnostic);
            });
            Some(policy)
        });
        report.finish(policy)
    }
}

/// The place of the policy in `document`, and the policy unless the cluster has none.
fn locate(document: &Node) -> Option<(Path, Option<&Node>)> {
    const KEY: &str = "nodeDisruptionPolicy";
    load::items(document).into_iter().find_map(|(root, node)| {
        let text = |keys: &[&str]| keys.iter().try_fold(node, |node, key| node.get(key)).and_then(Node::text);
        let in_spec = node.get("spec").and_then(|spec| spec.get(KEY));
        match (text(&["kind"]), text(&["metadata", "name"])) {
            (Some("MachineConfiguration"), Some("cluster") | None) => Some((root.key("spec").key(KEY), in_spec)),
            (Some(_), _) => None,
            (None, _) if in_spec.is_some() => Some((root.key("spec").key(KEY), in_spec)),
            (None, _) if let Some(policy) = node.get(KEY) => Some((root.key(KEY), Some(policy))),
            (None, _) => ["files", "units", "sshkey"].iter().find_map(|key| node.get(key)).map(|_| (root, Some(node))),
        }
    })
}

/// The policy as the API has it.
mod written {
    use serde::Deserialize;

    #[derive(Default, Deserialize)]
    #[serde(default)]
    pub(super) struct Policy {
        pub(super) files: Vec<File>,
        pub(super) units: Vec<Unit>,
        pub(super) sshkey: SshKey,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    pub(super) struct File {
        pub(super) path: String,
        pub(super) actions: Vec<Action>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    pub(super) struct Unit {
        pub(super) name: String,
        pub(super) actions: Vec<Action>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    pub(super) struct SshKey {
        pub(super) actions: Vec<Action>,
    }

    #[derive(Default, Deserialize)]
    #[serde(default)]
    pub(super) struct Action {
        pub(super) r#type: String,
        pub(super) reload: Service,
        pub(super) restart: Service,
    }

    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    pub(super) struct Service {
        pub(super) service_name: String,
    }
}

/// An unknown key is an error, since a rule that is misread can hide a reboot.
fn read(node: &Node, report: &mut Report) -> Policy {
    let mut on_unknown = |key: UnknownKey, report: &mut Report| _ = key.report(Severity::Error, report);
    let policy: Option<written::Policy> =
        Reader::new(Dialect::Kubernetes, &mut on_unknown, report).read(node, At::Root);
    let written::Policy { files, units, sshkey } = policy.unwrap_or_default();
    let keys = steps(&sshkey.actions, At::Root.key("sshkey"), report);
    Policy {
        files: rules(files.into_iter().map(|file| (file.path, file.actions)), ["files", "path"], report),
        units: rules(units.into_iter().map(|unit| (unit.name, unit.actions)), ["units", "name"], report),
        ssh_key: Some(keys).filter(|_| !sshkey.actions.is_empty()),
    }
}

fn rules(
    written: impl Iterator<Item = (String, Vec<written::Action>)>,
    [list, key]: [&str; 2],
    report: &mut Report,
) -> Vec<(String, Vec<Step>)> {
    let (list, mut seen) = (At::Root.key(list), std::collections::HashSet::new());
    let rule = |(at, (name, actions)): (At<'_>, (String, Vec<_>))| {
        if name.is_empty() || actions.is_empty() {
            report.error(Code::Missing, at, format!("a rule needs `{key}` and `actions`"));
        } else if !seen.insert(name.clone()) {
            report.error(Code::Duplicate, at.key(key), format!("{} is listed twice", quoted(&name)));
        }
        (name, steps(&actions, at, report))
    };
    list.each(written).map(rule).collect()
}

fn steps(actions: &[written::Action], at: At<'_>, report: &mut Report) -> Vec<Step> {
    let mut steps = Vec::new();
    for (at, action) in at.key("actions").each(actions) {
        let mut service = |key: &str, service: &written::Service| {
            if service.service_name.is_empty() {
                report.error(Code::Missing, at, format!("this action needs `{key}.serviceName`"));
            }
            Cow::Owned(service.service_name.clone())
        };
        match action.r#type.as_str() {
            alone @ ("None" | "Reboot") if actions.len() > 1 => {
                report.error(Code::Conflict, at, format!("the API server takes `{alone}` only as a rule's one action"));
            }
            "None" => {}
            "DaemonReload" => steps.push(Step::DaemonReload),
            "Reload" => steps.push(Step::Reload { service: service("reload", &action.reload) }),
            "Restart" => steps.push(Step::Restart { service: service("restart", &action.restart) }),
            "Drain" => steps.push(Step::Drain),
            "Reboot" => steps.push(Step::Reboot),
            other => {
                let known = one_of(["None", "DaemonReload", "Reload", "Restart", "Drain", "Reboot"]);
                let message = format!("there is no action {}", quoted(other));
                report.error(Code::InvalidValue, at.key("type"), message).help(format!("use {known}"));
            }
        }
    }
    steps
}
