//! Replacing every reference to a local file by its contents.

use super::Lowering;
use crate::config::{Bytes, Config, Dropin, Resource, check};
use crate::diagnostic::{At, Path};
use crate::go::Repairs;
use crate::{Limits, ignition};

/// Every resource of `config`, each with its place.
pub(crate) fn for_each_resource<'c>(config: &'c mut Config, mut visit: impl FnMut(At<'_>, &'c mut Resource)) {
    let (settings, storage) = (At::Root.key("ignition"), At::Root.key("storage"));
    let children = &mut config.ignition.config;
    settings.key("config").key("merge").each(&mut children.merge).for_each(|(at, child)| visit(at, child));
    visit(settings.key("config").key("replace"), &mut children.replace);
    let authorities = &mut config.ignition.security.tls.certificate_authorities;
    settings
        .key("security")
        .key("tls")
        .key("certificate_authorities")
        .each(authorities)
        .for_each(|(at, ca)| visit(at, ca));
    for (at, file) in storage.key("files").each(&mut config.storage.files) {
        visit(at.key("contents"), &mut file.contents);
        at.key("append").each(&mut file.append).for_each(|(at, resource)| visit(at, resource));
    }
    for (at, luks) in storage.key("luks").each(&mut config.storage.luks) {
        visit(at.key("key_file"), &mut luks.key_file);
    }
}

impl Lowering<'_> {
    pub(super) fn read_local_contents(&mut self, config: &mut Config, limits: &Limits) {
        for_each_resource(config, |at, resource| self.read_resource(resource, limits, at));

        for (at, user) in At::Root.key("passwd").key("users").each(&mut config.passwd.users) {
            for (file_at, name) in at.key("ssh_authorized_keys_local").each(&user.ssh_authorized_keys_local) {
                let contents = self.local.read(name, file_at, self.report).unwrap_or_default();
                let keys = &mut user.ssh_authorized_keys;
                let first = keys.len();
                let lines = contents.split_inclusive(|b| *b == b'\n');
                let lines = lines.map(|line| line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line));
                keys.extend(lines.filter(|line| !line.is_empty()).map(|line| config.repairs.text(line.to_vec())));
                self.origins.added(at.key("ssh_authorized_keys").into(), first..keys.len(), file_at.into());
            }
        }

        for (at, unit) in At::Root.key("systemd").key("units").each(&mut config.systemd.units) {
            self.read_unit_text(&mut unit.contents, unit.contents_local.take(), &mut config.repairs, at);
            for (at, Dropin { contents, contents_local, .. }) in at.key("dropins").each(&mut unit.dropins) {
                self.read_unit_text(contents, contents_local.take(), &mut config.repairs, at);
            }
        }
    }

    fn read_resource(&mut self, resource: &mut Resource, limits: &Limits, at: At<'_>) {
        check::one_source(resource, at, self.report);
        if let Some(Bytes(inline)) = &resource.inline {
            self.local.count_bytes(inline.len(), at.key("inline"), self.report);
            // Butane checks a child config only when it is inline.
            if at.keys_upward().any(|key| key == "config") {
                ignition::read::check_child(inline, self.spec.ignition_version(), limits, at, self.report);
            }
        }
        if let Some(name) = resource.local.take() {
            // Distinct stand-in contents keep one unreadable file from causing further errors.
            let stand_in = || Path::from(at).to_string().into_bytes();
            resource.inline =
                Some(Bytes(self.local.read(&name, at.key("local"), self.report).unwrap_or_else(stand_in)));
        }
    }

    fn read_unit_text(
        &mut self,
        contents: &mut Option<String>,
        local: Option<String>,
        repairs: &mut Repairs,
        at: At<'_>,
    ) {
        if let Some(name) = local.filter(|name| !name.is_empty()) {
            *contents = self.local.read(&name, at.key("contents_local"), self.report).map(|bytes| repairs.text(bytes));
            self.origins.moved(at.key("contents").into(), at.key("contents_local").into());
        }
    }
}
