//! `systemd.quadlets`: files and links where Podman's generator looks for them.

use std::collections::HashSet;

use super::{Lowering, tree};
use crate::config::{Bytes, Config, Dropin, File, Link, Resource};
use crate::diagnostic::{At, Code, quoted};
use crate::{Mode, go};

impl Lowering<'_> {
    pub(super) fn add_quadlets(&mut self, config: &mut Config) {
        let quadlets = std::mem::take(&mut config.systemd.quadlets);
        if quadlets.is_empty() {
            return;
        }
        let mut taken: HashSet<String> = tree::occupants(&config.storage).into_keys().collect();
        for (at, quadlet) in At::Root.key("systemd").key("quadlets").each(quadlets) {
            let directory = if quadlet.rootful { "/etc/containers/systemd" } else { "/etc/containers/systemd/users" };
            let path = go::path::join(directory, &quadlet.name);
            if self.claim(&mut taken, &path, at) {
                match quadlet.template() {
                    Some(template) => self.noting_additions(config, at, |_, config| {
                        config.storage.links.push(Link {
                            path: path.clone(),
                            target: Some(template),
                            ..Link::default()
                        });
                    }),
                    None => self.add_quadlet_file(config, path.clone(), quadlet.contents, quadlet.contents_local, at),
                }
            }
            for (at, Dropin { name, contents, contents_local }) in at.key("dropins").each(quadlet.dropins) {
                let path = format!("{path}.d/{name}");
                if self.claim(&mut taken, &path, at) {
                    self.add_quadlet_file(config, path, contents, contents_local, at);
                }
            }
        }
    }

    fn claim(&mut self, taken: &mut HashSet<String>, path: &str, at: At<'_>) -> bool {
        let is_free = taken.insert(path.to_owned());
        if !is_free {
            self.report.error(
                Code::PathConflict,
                at,
                format!("this is written to {}, and so is another entry", quoted(path)),
            );
        }
        is_free
    }

    fn add_quadlet_file(
        &mut self,
        config: &mut Config,
        path: String,
        text: Option<String>,
        local: Option<String>,
        at: At<'_>,
    ) {
        let local = local
            .filter(|name| !name.is_empty())
            .and_then(|name| self.local.read(&name, at.key("contents_local"), self.report));
        let contents = Resource {
            inline: Some(Bytes(local.or(text.map(String::into_bytes)).unwrap_or_default())),
            ..Resource::default()
        };
        let file = File { path, mode: Some(Mode::new(0o644)), contents, ..File::default() };
        self.noting_additions(config, at, |_, config| config.storage.files.push(file));
    }
}
