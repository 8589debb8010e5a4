//! What a change does to each pool.

mod compare;
mod details;
mod files;
mod parts;
mod registries;
mod result;

use std::collections::BTreeSet;
use std::sync::Arc;

use compare::compare_pool;
pub use result::{Action, Change, Detail, Diff, Kind, PoolVerdict, Status, UnknownAction, Withheld};

use super::configs::{Configs, refuse_nothing, remark};
use super::facts::{BUILT_IN_ROLES, Behaviour};
use super::pool::{role, roles};
use super::{Policy, Release, secrets};
use crate::diagnostic::{At, Code, Diagnostic, Path, Report, Severity, one_of, quoted};
use crate::files::Files;
use crate::model::Model;
use crate::{Checked, Error, Input, Options};

/// Choices for a [`diff`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DiffOptions {
    release: Option<Release>,
    policy: Policy,
    pools: Vec<String>,
    old_files: Option<Arc<dyn Files>>,
    show_secrets: bool,
}

impl DiffOptions {
    /// Every pool, no node disruption policy, and secrets hidden.
    pub fn new() -> Self {
        Self::default()
    }

    /// The cluster's release. It defaults to the newest that a Butane input's spec names, else to [`Release::newest`].
    pub fn release(self, release: Release) -> Self {
        Self { release: Some(release), ..self }
    }

    /// The cluster's node disruption policy.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Adds a pool to compare, in place of all that the configs name.
    pub fn pool(mut self, role: impl Into<String>) -> Self {
        self.pools.push(role.into());
        self
    }

    /// Where the old side's `local` contents come from. Without this, both sides read the same files.
    pub fn old_files(self, files: impl Files + 'static) -> Self {
        Self { old_files: Some(Arc::new(files)), ..self }
    }

    /// Whether password hashes, private keys and pull secrets are shown, and source lines in diagnostics.
    pub fn show_secrets(self, show_secrets: bool) -> Self {
        Self { show_secrets, ..self }
    }
}

/// Merges each side's configs for each pool, compares the results as the operator does, and says what nodes will do.
///
/// `options` apply to Butane inputs. A side may be empty.
///
/// ```
/// use butane_rs::rollout::{Action, DiffOptions, diff};
/// use butane_rs::{Input, Options};
///
/// let config = |path| [Input::new("99-worker-a.bu", format!("
/// variant: openshift
/// version: 4.18.0
/// metadata: {{name: 99-worker-a, labels: {{machineconfiguration.openshift.io/role: worker}}}}
/// storage: {{files: [{{path: {path}, contents: {{inline: '{{}}'}}}}]}}"))];
/// let adding = |path| diff(&[], &config(path), &Options::new(), &DiffOptions::new())?.strict();
/// assert_eq!(adding("/etc/containers/policy.json")?.action, Action::Reload);
/// assert_eq!(adding("/etc/other.json")?.action, Action::Reboot);
/// # Ok::<(), butane_rs::Error>(())
/// ```
///
/// # Errors
/// Every fault in the new side, and those that leave the old side unreadable. Its others are warnings, so that the
/// change that mends them can be compared.
pub fn diff(old: &[Input], new: &[Input], options: &Options, choices: &DiffOptions) -> Result<Checked<Diff>, Error> {
    let mut found = Report::default();
    let old = read_old(old, options, choices, &mut found);
    let new = Configs::read(new, options, Severity::Error, &mut found).without_extras(&mut found);
    new.warn_of_namesakes(&mut found);
    let diff = compare([&old, &new], options, choices, &mut found);
    let mut report = Report::default();
    report.absorb(found, if choices.show_secrets { |_: &mut Diagnostic| () } else { secrets::hide_in });
    report.finish(diff)
}

fn read_old(inputs: &[Input], options: &Options, choices: &DiffOptions, report: &mut Report) -> Configs {
    let options = Options { files: choices.old_files.clone().or(options.files.clone()), ..options.clone() };
    let mut found = Report::default();
    let configs = Configs::read(inputs, &options, Severity::Warning, &mut found).without_extras(&mut found);
    // Advice on the old side comes too late.
    found.retain(|it| {
        !matches!(it.code, Code::UnusedValue | Code::UnknownKey | Code::KeyNotInSpec | Code::NoInstallSection)
    });
    report.absorb(found, |_| ());
    let mut has_local = false;
    for written in configs.0.iter().filter_map(|config| config.written()) {
        written.config.walk(At::Root, &mut |at| {
            has_local |= at.keys_upward().next().is_some_and(|key| key == "trees" || key.ends_with("local"));
            true
        });
    }
    if has_local && choices.old_files.is_none() && !report.has_errors() {
        let message = "both sides embed local files from one directory, so a change to those files does not show";
        report.warning(Code::LocalFile, Path::default(), message).help("give the old side its own (`--old-files-dir`)");
    }
    configs
}

/// `None` stands for the configs that have no role.
fn pool_names<'a>(sides: [&'a Configs; 2], choices: &'a DiffOptions, report: &mut Report) -> BTreeSet<Option<&'a str>> {
    let all = || sides.into_iter().flat_map(|side| &side.0);
    let roles = roles(all());
    let known = || format!("the configs are for {}", one_of(&roles));
    let is_custom = |name: &&String| !roles.contains(name.as_str()) && !BUILT_IN_ROLES.contains(&name.as_str());
    for name in choices.pools.iter().filter(is_custom).filter(|_| roles.contains("worker")) {
        let message =
            format!("no config has the role {}, so this is a custom pool with those for `worker` alone", quoted(name));
        report.warning(Code::Missing, Path::default(), message).help(known());
    }
    // A rendered config names no role, and stands for the one pool that the other side is compared in.
    let has_unnamed_side = !roles.is_empty() && sides.iter().any(|side| side.names_no_pool());
    let names: BTreeSet<_> = match &choices.pools[..] {
        [] => all().map(role).filter(|role| role.is_some() || !has_unnamed_side).collect(),
        chosen => chosen.iter().map(|name| Some(name.as_str())).collect(),
    };
    if has_unnamed_side && names.len() > 1 {
        report
            .error(Code::Missing, Path::default(), "one side names no role, so choose the one pool that it is")
            .help(known());
    }
    names
}

fn compare(sides: [&Configs; 2], options: &Options, choices: &DiffOptions, report: &mut Report) -> Option<Diff> {
    let all = || sides.iter().flat_map(|side| &side.0);
    let release = Release::choose(choices.release, all());
    if all().next().is_none() {
        refuse_nothing(report);
    }
    if choices.policy != Policy::default() && !release.has(Behaviour::DisruptionPolicy) {
        let since = Behaviour::DisruptionPolicy.since();
        let message = format!("OpenShift {release} has no node disruption policy, which came with {since}");
        report.warning(Code::Skipped, Path::default(), message).help("if the cluster is newer, name its release");
    }
    if let Some(config) = all().find(|config| config.is_hosted) {
        let message =
            "a NodePool may replace its machines for any change to its ConfigMap, whatever the verdict".to_owned();
        remark(config, Severity::Warning, Code::Unsupported, "metadata.name", message, report);
    }
    let names = pool_names(sides, choices, report);
    let pools: Vec<_> =
        names.into_iter().map(|name| (name, sides.map(|side| side.pool(name, release, report)))).collect();
    for (name, _) in pools.iter().filter(|(_, sides)| sides.iter().all(|pool| pool.members.is_empty())) {
        let message = format!("neither side has a config for the pool {}", quoted(name.unwrap_or_default()));
        let roles = roles(all());
        report.error(Code::Missing, Path::default(), message).help =
            roles.first().map(|_| format!("use {}", one_of(&roles)));
    }
    if report.has_errors() {
        return None;
    }

    let notes = vec!["The cluster's own configs count only if they are given on both sides.".to_owned()];
    let mut diff = Diff { action: Action::None, cause: None, release, pools: Vec::new(), changes: Vec::new(), notes };
    for (name, _) in ["old", "new"].into_iter().zip(sides).filter(|(_, side)| side.0.is_empty()) {
        diff.notes.push(format!("The {name} side holds no config."));
    }
    if choices.release.is_none() {
        diff.notes.push(format!("No release was given, so {release} is assumed."));
    }
    for (name, sides) in &pools {
        let changes = compare_pool(*name, sides, options, choices, report);
        let action = changes.iter().map(|change| change.action).max().unwrap_or(Action::None);
        diff.action = diff.action.max(action);
        diff.pools.push(PoolVerdict { name: name.map(str::to_owned), action });
        diff.changes.extend(changes);
        if name.is_none() {
            diff.notes.push("Configs with no role are judged as if one OpenShift pool selected them.".to_owned());
        }
    }
    diff.cause = diff.changes.iter().position(|change| change.action == diff.action);
    Some(diff)
}
