//! Users and groups that will not exist, and directories in a home that root will own.

use std::collections::{HashMap, HashSet};

use super::Subject;
use super::contents::{Kind, Text};
use super::findings::Findings;
use super::os::through_links;
use super::paths::entries;
use super::placeholders::looks_templated;
use crate::diagnostic::{At, Code, Path, Report, quoted};
use crate::ignition::Config;
use crate::load::Root;

/// The parents that are looked at, which bounds the message and the work for an endless path.
const DEEPEST: usize = 16;

/// What any of the inputs creates. Nothing says which of them a node merges, so each may rely on all.
#[derive(Default)]
pub(super) struct Declared {
    users: HashSet<String>,
    groups: HashSet<String>,
    directories: HashSet<String>,
}

impl Declared {
    pub(super) fn add(&mut self, config: &Config) {
        for user in config.passwd.users.iter().filter(|user| user.should_exist != Some(false)) {
            self.users.insert(user.name.clone());
            if user.no_user_group != Some(true) && user.primary_group.is_none() {
                self.groups.insert(user.name.clone());
            }
        }
        let groups = config.passwd.groups.iter().filter(|group| group.should_exist != Some(false));
        self.groups.extend(groups.map(|group| group.name.clone()));
        self.directories.extend(config.storage.directories.iter().map(|directory| through_links(&directory.path)));
    }

    pub(super) fn add_text(&mut self, text: &Text<'_>) {
        match text.kind {
            Kind::Child => Config::parse(&text.bytes).into_iter().for_each(|child| self.add(&child.ignore_warnings())),
            Kind::File(file) | Kind::Part(file) => {
                let names = match file.path.as_str() {
                    "/etc/passwd" => &mut self.users,
                    "/etc/group" => &mut self.groups,
                    _ => return,
                };
                let lines = String::from_utf8_lossy(&text.bytes);
                names.extend(lines.lines().filter_map(|line| Some(line.split_once(':')?.0.to_owned())));
            }
            _ => {}
        }
    }
}

pub(super) fn check(subject: &Subject<'_>, declared: &Declared, findings: &mut Findings<'_>) {
    let children = &subject.config.ignition.config;
    let mut sources = children.merge.iter().chain([&children.replace]).filter_map(|child| child.source.as_ref());
    // A child that the node fetches may create anything.
    let is_complete = sources.all(|source| source.starts_with("data:"));
    let mut found = Report::unbounded();
    let mut rules = Rules { subject, declared, is_complete, reported: HashSet::new(), report: &mut found };
    rules.memberships();
    rules.owners();
    if is_complete {
        rules.home_parents();
    }
    findings.add(subject.loaded, Root::Ignition, found);
}

struct Rules<'a, 'r> {
    subject: &'a Subject<'a>,
    declared: &'a Declared,
    is_complete: bool,
    /// A user and its group are missing together, for every file that they own.
    reported: HashSet<&'a str>,
    report: &'r mut Report,
}

impl<'a> Rules<'a, '_> {
    fn exists(&mut self, what: &str, name: &'a str, at: Path) {
        let declared = if what == "user" { &self.declared.users } else { &self.declared.groups };
        let exists = name.is_empty() || declared.contains(name) || self.subject.os.has_account(name);
        if exists || !self.is_complete || looks_templated(name) || !self.reported.insert(name) {
            return;
        }
        let os = self.subject.os.label();
        let message = format!("no config creates the {what} {}, and {os} is not known to have it", quoted(name));
        self.report.warning(Code::UnknownOwner, at, message).help(match self.subject.release {
            Some(_) => "give its numeric `id` in place of the name".to_owned(),
            None => format!("add it to `passwd.{what}s`"),
        });
    }

    fn owners(&mut self) {
        for entry in entries(self.subject.config) {
            for (what, owner) in [("user", entry.user), ("group", entry.group)] {
                owner.name.iter().for_each(|name| self.exists(what, name, entry.at(what).key("name")));
            }
        }
    }

    fn memberships(&mut self) {
        // The operator refuses these fields whatever they hold.
        if self.subject.release.is_some() {
            return;
        }
        let os = self.subject.os;
        for (at, user) in At::Root.key("passwd").key("users").each(&self.subject.config.passwd.users) {
            let (list, primary) =
                (at.key("groups"), user.primary_group.iter().map(|name| (at.key("primary_group"), name)));
            for (at, name) in list.each(&user.groups).chain(primary).filter(|(_, name)| name.parse::<u32>().is_err()) {
                if os.has_account(name) && os.joinable_groups.is_some_and(|groups| !groups.contains(name)) {
                    let message =
                        format!("`useradd` cannot see the group {}, which is only in /usr/lib/group", quoted(name));
                    let diagnostic = self.report.warning(Code::ImageOnlyGroup, at, message);
                    diagnostic.help("have a unit copy its line to /etc/group and then run `usermod`");
                } else {
                    self.exists("group", name, at.into());
                }
            }
        }
    }

    fn home_parents(&mut self) {
        let config = self.subject.config;
        let users: HashMap<&str, _> = config.passwd.users.iter().map(|user| (user.name.as_str(), user)).collect();
        let mut reported = HashSet::new();
        for entry in entries(config) {
            let path = through_links(entry.path);
            let in_home = || path.strip_prefix("/var/home/")?.split('/').next();
            let by_id = || in_home().filter(|_| entry.user.id.is_some_and(|id| id != 0));
            let Some(name) = entry.user.name.as_deref().or_else(by_id).filter(|name| *name != "root") else { continue };
            let user = users.get(name);
            let home = user.and_then(|user| user.home_dir.as_deref());
            let home =
                home.map_or_else(|| format!("/var/home/{name}"), |home| through_links(home.trim_end_matches('/')));
            let Some(inside) = path.strip_prefix(&home).filter(|inside| inside.starts_with('/')) else { continue };
            // Ignition makes these for the user's keys.
            let has_keys = user.is_some_and(|user| !user.ssh_authorized_keys.is_empty());
            let is_made = |parent: &str| has_keys && matches!(parent, "/.ssh" | "/.ssh/authorized_keys.d");
            let written_home = entry.path.strip_suffix(inside).unwrap_or(&home);
            let parents = inside.match_indices('/').skip(1).take(DEEPEST).map(|(end, _)| &inside[..end]);
            let lacking = parents.filter(|parent| {
                let resolved = format!("{home}{parent}");
                !is_made(parent) && !self.declared.directories.contains(&resolved) && reported.insert(resolved)
            });
            let lacking: Vec<String> = lacking.map(|parent| quoted(&format!("{written_home}{parent}"))).collect();
            if !lacking.is_empty() {
                let message = format!("root will own {}, so {} cannot write there", lacking.join(", "), quoted(name));
                self.report.warning(Code::RootOwnedParent, entry.at("path"), message).help(
                    match self.subject.release {
                        Some(_) => "give each its owner with a `d` line in /etc/tmpfiles.d",
                        None => "add each to `storage.directories`, with its `user` and `group`",
                    },
                );
            }
        }
    }
}
