//! Everything but files: units, users, the kernel, and what only a new node takes up.

use super::Kind;
use super::compare::{Comparison, Verdict, paired, shared_order, status};
use super::details::Details;
use crate::diagnostic::quoted;
use crate::ignition::{Dropin, Unit, User};
use crate::rollout::configs::name;
use crate::rollout::facts::Behaviour;

impl Comparison<'_> {
    pub(super) fn units(&mut self) {
        let lists = self.sides.map(|side| &side.ignition.systemd.units[..]);
        for (key, units) in paired(lists).into_iter().filter(|(_, [old, new])| old != new) {
            let mut details = self.details();
            describe_unit(&mut details, units);
            let verdict = Verdict::by_rule(self.options.policy.for_unit(&key, self.release), "unit");
            let entry = self.sides.iter().rev().find_map(|side| side.units.get(&*key)?.last());
            let change = self.add(Kind::Unit, Some(&key), status(units.map(|unit| unit.is_some())), details, verdict);
            change.encoding_only = matches!(units, [Some(old), Some(new)] if as_written(old) == as_written(new));
            change.config = entry.map(|entry| name(entry.config).to_owned());
        }
        if !self.release.has(Behaviour::DisruptionPolicy) {
            let since = Behaviour::DisruptionPolicy.since();
            let verdict = Verdict::reboot(&format!("before {since}, the operator compares the units as one list"));
            let order = shared_order(lists);
            self.part(Kind::UnitOrder, verdict, |details| details.list("order", [&order[0], &order[1]]));
            self.changes.iter_mut().filter(|it| it.kind == Kind::UnitOrder).for_each(|it| it.encoding_only = true);
        }
    }

    pub(super) fn users(&mut self) {
        let lists = self.sides.map(|side| &side.ignition.passwd.users[..]);
        let verdict = match self.refuse_users(lists[1]) {
            Some(reason) => Verdict::Refused(reason),
            None => Verdict::by_rule(Some(self.options.policy.for_ssh_key(self.release)), "user's keys and password"),
        };
        self.part(Kind::Users, verdict, |details| {
            let names = lists.map(|list| list.iter().map(|user| user.name.as_str()).collect::<Vec<_>>());
            details.list("names", [&names[0], &names[1]]);
            for (name, users) in paired(lists) {
                let keys = users.map(|user| user.map_or(&[][..], |user| &user.ssh_authorized_keys));
                details.list(&format!("{name}/sshAuthorizedKeys"), keys);
                details.secret(&format!("{name}/passwordHash"), users.map(|user| user?.password_hash.as_ref()));
                let others = users.map(|user| user.map(other_fields).unwrap_or_default());
                details.section(&format!("{name}/account"), others.each_ref());
            }
        });
    }

    /// Once any user differs, the operator holds all the new ones to its rules.
    fn refuse_users(&self, users: &[User]) -> Option<String> {
        if let Some(other) = users.iter().find(|user| user.name != "core") {
            return Some(format!("the operator manages only the user `core`, not {}", quoted(&other.name)));
        }
        let (release, has) = (self.release, |behaviour| self.release.has(behaviour));
        match users.last() {
            None => (!has(Behaviour::UserRemoval)).then(|| format!("OpenShift {release} cannot do without `core`")),
            Some(core) if other_fields(core) != User::default() => {
                Some("the operator manages only the SSH keys and password hash of `core`".to_owned())
            }
            Some(core) if core.password_hash.is_some() => {
                (!has(Behaviour::PasswordHash)).then(|| format!("OpenShift {release} cannot set a password hash"))
            }
            Some(core) => {
                core.ssh_authorized_keys.is_empty().then(|| "`core` needs a key or a password hash".to_owned())
            }
        }
    }

    pub(super) fn system(&mut self) {
        let specs = self.sides.map(|side| &side.spec);
        let verdict = Verdict::reboot("any change to the kernel arguments, even to their order, needs a reboot");
        self.part(Kind::KernelArguments, verdict, |it| {
            it.list("kernelArguments", specs.map(|it| &it.kernel_arguments[..]))
        });
        let verdict = Verdict::reboot("any change to the extensions, even to their order, needs a reboot");
        self.part(Kind::Extensions, verdict, |it| it.list("extensions", specs.map(|it| &it.extensions[..])));
        let verdict = Verdict::reboot("another kernel needs a reboot");
        self.part(Kind::KernelType, verdict, |it| it.value("kernelType", specs.map(|it| it.kernel_type.as_ref())));
        let verdict = Verdict::refused("FIPS mode is chosen when the cluster is installed");
        self.part(Kind::Fips, verdict, |it| it.value("fips", specs.map(|it| it.fips)));
        let verdict = Verdict::reboot("another OS image needs a reboot");
        self.part(Kind::OsImage, verdict, |it| it.value("osImageURL", specs.map(|it| it.os_image_url.as_ref())));
        let verdict = Verdict::nothing("it is not used until the OS or the extensions change");
        let images = specs.map(|it| it.base_os_extensions_container_image.as_ref());
        self.part(Kind::ExtensionsImage, verdict, |it| it.value("baseOSExtensionsContainerImage", images));
    }

    /// What Ignition applies on a node's first boot, and the operator never does.
    pub(super) fn first_boot(&mut self) {
        let configs = self.sides.map(|side| &side.ignition);
        let storage = configs.map(|config| &config.storage);
        let fixed = || Verdict::refused("the operator cannot change this on a running node");
        let ignored = || Verdict::nothing("only new nodes take this up");
        self.part(Kind::Groups, fixed(), |it| it.section("groups", configs.map(|it| &it.passwd.groups)));
        self.part(Kind::Directories, fixed(), |it| it.section("directories", storage.map(|it| &it.directories)));
        let verdict = if storage[1].links.is_empty() { ignored() } else { fixed() };
        self.part(Kind::Links, verdict, |it| it.section("links", storage.map(|it| &it.links)));
        self.part(Kind::Disks, fixed(), |it| it.section("disks", storage.map(|it| &it.disks)));
        self.part(Kind::Raid, fixed(), |it| it.section("raid", storage.map(|it| &it.raid)));
        self.part(Kind::Luks, ignored(), |it| it.section("luks", storage.map(|it| &it.luks)));
        self.part(Kind::Filesystems, fixed(), |it| it.section("filesystems", storage.map(|it| &it.filesystems)));
        let arguments = configs.map(|config| &config.kernel_arguments);
        self.part(Kind::IgnitionKernelArguments, fixed(), |it| it.section("kernelArguments", arguments));
        self.part(Kind::IgnitionSettings, ignored(), |details| {
            let sides = configs.map(|config| &config.ignition);
            details.section("config", sides.map(|it| &it.config));
            details.section("proxy", sides.map(|it| &it.proxy));
            details.section("security", sides.map(|it| &it.security));
            details.section("timeouts", sides.map(|it| &it.timeouts));
        });
    }
}

fn describe_unit(details: &mut Details, units: [Option<&Unit>; 2]) {
    details.value("enabled", units.map(|unit| unit?.enabled));
    details.value("mask", units.map(|unit| unit?.mask));
    details.contents("contents", units.map(|unit| unit?.contents.as_ref().map(String::as_bytes)), false);
    let lists = units.map(|unit| unit.map_or(&[][..], |unit| &unit.dropins));
    for (name, dropins) in paired(lists).into_iter().filter(|(_, [old, new])| old != new) {
        let field = format!("dropins/{name}");
        match dropins.map(|dropin| dropin?.contents.as_ref().map(String::as_bytes)) {
            [None, None] => details.value(&field, dropins.map(|dropin| dropin.map(|_| "no contents"))),
            texts => details.contents(&field, texts, false),
        }
    }
    let order = shared_order(lists);
    details.list("dropins", [&order[0], &order[1]]);
}

/// The unit without the differences that a node cannot show.
fn as_written(unit: &Unit) -> Unit {
    let text = |contents: &Option<String>| contents.clone().filter(|text| !text.is_empty());
    let mut dropins: Vec<Dropin> =
        unit.dropins.iter().map(|it| Dropin { contents: text(&it.contents), name: it.name.clone() }).collect();
    dropins.sort_by(|a, b| a.name.cmp(&b.name));
    // Without contents, `mask: false` removes the unit's file.
    let mask = unit.mask.filter(|mask| *mask || text(&unit.contents).is_none());
    Unit { contents: text(&unit.contents), dropins, mask, enabled: unit.enabled, name: unit.name.clone() }
}

fn other_fields(user: &User) -> User {
    User { name: String::new(), ssh_authorized_keys: Vec::new(), password_hash: None, ..user.clone() }
}
