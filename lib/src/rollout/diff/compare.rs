//! One pool's two merged configs, part by part.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use super::details::Details;
use super::{Action, Change, DiffOptions, Kind, Status};
use crate::Options;
use crate::diagnostic::Report;
use crate::model::Keyed;
use crate::rollout::policy::Rule;
use crate::rollout::pool::{Merged, Pool};
use crate::rollout::{Release, Step, refusals};

/// What a change takes, and why.
pub(super) enum Verdict {
    Takes(Vec<Step>, String),
    Refused(String),
}

impl Verdict {
    pub(super) fn nothing(reason: &str) -> Self {
        Self::Takes(Vec::new(), reason.to_owned())
    }

    pub(super) fn reboot(reason: &str) -> Self {
        Self::Takes(vec![Step::Reboot], reason.to_owned())
    }

    pub(super) fn refused(reason: &str) -> Self {
        Self::Refused(reason.to_owned())
    }

    /// `what` is the kind of thing that `rule` is for.
    pub(super) fn by_rule(rule: Option<Rule<'_>>, what: &str) -> Self {
        match rule {
            None => Self::reboot(&format!("no rule lets this {what} change without a reboot")),
            Some(Rule { steps, is_own }) => {
                let whose = if is_own { "the node disruption policy" } else { "the operator" };
                Self::Takes(steps.to_vec(), format!("{whose} has a rule for this {what}"))
            }
        }
    }

    pub(super) fn apply(self, change: &mut Change) {
        (change.action, change.steps, change.reason) = match self {
            Self::Takes(steps, reason) => (Action::of(&steps), steps, reason),
            Self::Refused(reason) => (Action::Irreconcilable, Vec::new(), reason),
        };
    }
}

pub(super) struct Comparison<'a> {
    pub(super) pool: Option<&'a str>,
    /// Old, then new.
    pub(super) sides: [&'a Merged<'a>; 2],
    pub(super) release: Release,
    pub(super) options: &'a DiffOptions,
    pub(super) changes: Vec<Change>,
}

pub(super) fn compare_pool(
    name: Option<&str>,
    pools: &[Pool<'_>; 2],
    options: &Options,
    choices: &DiffOptions,
    report: &mut Report,
) -> Vec<Change> {
    let merged = pools.each_ref().map(Pool::merge);
    let release = pools[0].release;
    let mut comparison =
        Comparison { pool: name, sides: merged.each_ref(), release, options: choices, changes: Vec::new() };
    let unwritable = comparison.files(options.limits.embedded_bytes, report);
    comparison.units();
    comparison.users();
    comparison.system();
    comparison.first_boot();
    comparison.judge_registries();

    let [old, new] = [0, 1]
        .map(|side| refusals::find(&pools[side], &merged[side]).into_iter().map(|it| ((it.kind, it.name), it.reason)));
    let old: HashSet<_> = old.collect();
    // A fault that was there before still stops every other change.
    let is_updated = !comparison.changes.is_empty() && pools[1].has_machine_configs();
    let unwritable = unwritable.into_iter().map(|(path, reason)| (((Kind::File, Some(path)), reason), false));
    let faults = new.map(|fault| (fault.clone(), !old.contains(&fault))).chain(unwritable);
    let mut listed: BTreeMap<_, _> =
        comparison.changes.iter().enumerate().map(|(index, it)| ((it.kind, it.name.clone()), index)).collect();
    let mut refused = HashSet::new();
    for ((part, reason), is_new) in faults.filter(|((part, _), _)| refused.insert(part.clone())) {
        match listed.remove(&part) {
            Some(index) => Verdict::Refused(reason).apply(&mut comparison.changes[index]),
            None if is_new || is_updated => {
                let status = if is_new { Status::Modified } else { Status::Unchanged };
                comparison.add(part.0, part.1.as_deref(), status, comparison.details(), Verdict::Refused(reason));
            }
            None => {}
        }
    }
    comparison.changes.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    comparison.changes
}

impl Comparison<'_> {
    pub(super) fn details(&self) -> Details {
        Details::new(self.options.show_secrets)
    }

    pub(super) fn add(
        &mut self,
        kind: Kind,
        name: Option<&str>,
        status: Status,
        details: Details,
        verdict: Verdict,
    ) -> &mut Change {
        let change = self.changes.push_mut(Change {
            pool: self.pool.map(str::to_owned),
            kind,
            name: name.map(str::to_owned),
            status,
            encoding_only: false,
            action: Action::None,
            steps: Vec::new(),
            reason: String::new(),
            config: None,
            details: details.all,
        });
        verdict.apply(change);
        change
    }

    /// Adds a change to a part that has no name, if `describe` finds a difference.
    pub(super) fn part(&mut self, kind: Kind, verdict: Verdict, describe: impl FnOnce(&mut Details)) {
        let mut details = self.details();
        describe(&mut details);
        if !details.all.is_empty() {
            let status =
                status([details.all.iter().any(|it| it.old.is_some()), details.all.iter().any(|it| it.new.is_some())]);
            let is_whole = !matches!(kind, Kind::Users | Kind::UnitOrder);
            self.add(kind, None, if is_whole { status } else { Status::Modified }, details, verdict);
        }
    }
}

/// From whether each side has the part.
pub(super) fn status(present: [bool; 2]) -> Status {
    match present {
        [false, _] => Status::Added,
        [_, false] => Status::Removed,
        _ => Status::Modified,
    }
}

/// Each key of either list, in order, with the item that each has for it.
pub(super) fn paired<T: Keyed>(lists: [&[T]; 2]) -> BTreeMap<Cow<'_, str>, [Option<&T>; 2]> {
    let mut pairs: BTreeMap<_, [Option<&T>; 2]> = BTreeMap::new();
    for (side, list) in lists.into_iter().enumerate() {
        list.iter().for_each(|item| pairs.entry(item.key()).or_default()[side] = Some(item));
    }
    pairs
}

/// The keys that both lists have, in the order of each.
pub(super) fn shared_order<T: Keyed>(lists: [&[T]; 2]) -> [Vec<Cow<'_, str>>; 2] {
    let pairs = paired(lists);
    let is_shared = |key: &Cow<'_, str>| matches!(pairs.get(key), Some([Some(_), Some(_)]));
    lists.map(|list| list.iter().map(Keyed::key).filter(is_shared).collect())
}
