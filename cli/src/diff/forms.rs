//! A diff as text, Markdown or JSON. In each, what the user wrote stays text.

use std::collections::HashMap;
use std::fmt::Write;

use butane_rs::rollout::{Action, Change, Detail, Diff, Kind, Withheld};

use crate::reporter::{inert, inert_json};

/// A change, and every pool that has it: a custom pool repeats those of `worker`.
fn grouped(diff: &Diff) -> Vec<(&Change, Vec<&str>)> {
    let (mut groups, mut parts) = (Vec::<(&Change, Vec<&str>)>::new(), HashMap::<_, Vec<usize>>::new());
    for change in &diff.changes {
        let facts = |it: &'_ Change| (it.pool.is_some(), it.status, it.action, it.reason.clone(), it.config.clone());
        let is_same = |other: &Change| facts(other) == facts(change) && other.details == change.details;
        let candidates = parts.entry((change.kind, &change.name)).or_default();
        match candidates.iter().find(|index| is_same(groups[**index].0)) {
            Some(index) => groups[*index].1.extend(change.pool.as_deref()),
            None => {
                candidates.push(groups.len());
                groups.push((change, change.pool.as_deref().into_iter().collect()));
            }
        }
    }
    groups
}

/// Turns a user's text into a piece of the form.
type Quote = fn(&str) -> String;

fn subject(change: &Change, quote: Quote) -> String {
    let name = change.name.as_deref().map(|name| format!(" {}", quote(name))).unwrap_or_default();
    let encoding = if change.encoding_only && change.kind != Kind::UnitOrder { " (encoding only)" } else { "" };
    format!("{}{name} {}{encoding}", change.kind, change.status)
}

fn place(change: &Change, pools: &[&str], quote: Quote) -> String {
    let pools: Vec<String> = pools.iter().map(|pool| quote(pool)).collect();
    let pools = if pools.is_empty() { String::new() } else { format!(" in {}", pools.join(", ")) };
    pools + &change.config.as_deref().map(|config| format!(", from {}", quote(config))).unwrap_or_default()
}

/// The steps, where they say more than the action, and the reason.
fn consequence(change: &Change) -> String {
    let steps = change.steps.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    format!("{}: {}", if steps.is_empty() { change.action.to_string() } else { steps }, change.reason)
}

/// The lines of a unified diff.
fn body(change: &Change) -> Vec<String> {
    let mut lines = Vec::new();
    for Detail { field, old, new, diff, withheld, .. } in &change.details {
        let [old, new] = [old, new].map(|value| value.as_deref().unwrap_or("unset"));
        let why = match withheld {
            None => "",
            Some(Withheld::Secret) => " (secret; --show-secrets prints it)",
            Some(Withheld::Binary) => " (binary)",
            Some(Withheld::Large) => " (too large to show)",
            Some(_) => " (not shown)",
        };
        lines.push(format!("# {field}: {old} -> {new}{why}"));
        lines.extend(diff.iter().flat_map(|diff| diff.split_terminator('\n')).map(str::to_owned));
    }
    // A tab only moves the cursor on.
    lines.iter().map(|line| line.split('\t').map(inert).collect::<Vec<_>>().join("\t")).collect()
}

fn verdict(diff: &Diff, quote: Quote) -> String {
    let cause = diff.cause.and_then(|index| diff.changes.get(index));
    match cause {
        None => "no difference".to_owned(),
        Some(_) if diff.action == Action::None => "no change disrupts a node".to_owned(),
        Some(cause) => {
            subject(cause, quote)
                + &cause.pool.as_deref().map(|pool| format!(" in {}", quote(pool))).unwrap_or_default()
        }
    }
}

fn pools(diff: &Diff, quote: Quote) -> Option<String> {
    let each = diff
        .pools
        .iter()
        .map(|pool| format!("{} {}", pool.name.as_deref().map_or("(no role)".to_owned(), quote), pool.action));
    (diff.pools.len() > 1).then(|| each.collect::<Vec<_>>().join(", "))
}

pub(super) fn text(diff: &Diff, color: bool) -> String {
    let paint = |style: &str, line: &str| match color && !style.is_empty() {
        true => format!("\x1b[{style}m{line}\x1b[0m\n"),
        false => format!("{line}\n"),
    };
    let mut out = String::new();
    for (change, pools) in grouped(diff) {
        out += &paint("1", &format!("=== {}{}", subject(change, inert), place(change, &pools, inert)));
        for line in body(change) {
            let style = match line.as_bytes().first() {
                Some(b'-') => "31",
                Some(b'+') => "32",
                Some(b'@' | b'#') => "36",
                _ => "",
            };
            out += &paint(style, &line);
        }
        _ = writeln!(out, "=> {}\n", inert(&consequence(change)));
    }
    diff.notes.iter().for_each(|note| _ = writeln!(out, "{note}"));
    _ = writeln!(out, "release: {}", diff.release);
    pools(diff, inert).iter().for_each(|pools| _ = writeln!(out, "pools: {pools}"));
    out + &paint("1", &format!("verdict: {} ({})", diff.action, verdict(diff, inert)))
}

/// More backticks than any run in `text`, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

/// Code is the one place where GitHub makes no links, mentions or emoji.
fn code(text: &str) -> String {
    let text = inert(text);
    let fence = fence(&text, 1);
    let pad = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

pub(super) fn markdown(diff: &Diff) -> String {
    let mut out = String::new();
    for (change, pools) in grouped(diff) {
        // The reason may quote the user, so it goes inside the block.
        let lines: Vec<String> =
            body(change).into_iter().chain([format!("=> {}", inert(&consequence(change)))]).collect();
        let block = lines.join("\n");
        let fence = fence(&block, 3);
        let (subject, place) = (subject(change, code), place(change, &pools, code));
        _ = writeln!(out, "**{}**: {subject}{place}\n\n{fence}diff\n{block}\n{fence}\n", change.action);
    }
    _ = writeln!(out, "### Verdict: {}\n\nOn OpenShift {}: {}.\n", diff.action, diff.release, verdict(diff, code));
    pools(diff, code).iter().for_each(|pools| _ = writeln!(out, "Pools: {pools}.\n"));
    out + &diff.notes.join(" ") + "\n"
}

pub(super) fn json(diff: &Diff) -> String {
    inert_json(&serde_json::to_string_pretty(diff).unwrap_or_default()) + "\n"
}
