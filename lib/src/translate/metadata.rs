//! Names, roles, labels and annotations that come from options, not from the config.

use std::collections::BTreeMap;

use crate::config::{Metadata, ROLE_LABEL};
use crate::diagnostic::{Code, Path, Report};
use crate::spec::Feature;
use crate::{Config, Options, Spec, kubernetes};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overrides {
    pub(crate) roles: Vec<String>,
    pub(crate) name: Option<String>,
    pub(crate) labels: BTreeMap<String, String>,
    pub(crate) annotations: BTreeMap<String, String>,
    pub(crate) os_image_url: Option<String>,
}

impl Overrides {
    /// The metadata of each MachineConfig: one for each role, or just one.
    pub(super) fn apply(&self, written: &Metadata) -> Vec<Metadata> {
        let mut metadata = written.clone();
        metadata.name = self.name.clone().or(metadata.name);
        metadata.labels.extend(self.labels.clone());
        let name_is_final = self.name.is_some() && self.roles.len() == 1;
        let for_role = |role: &String| {
            let mut metadata = metadata.clone();
            let own_role = metadata.labels.insert(ROLE_LABEL.to_owned(), role.clone());
            if let Some(name) = metadata.name.as_mut().filter(|name| !name.is_empty() && !name_is_final) {
                *name = name_for_role(name, own_role.as_deref(), role);
            }
            metadata
        };
        if self.roles.is_empty() { vec![metadata] } else { self.roles.iter().map(for_role).collect() }
    }

    pub(super) fn check(&self, spec: Spec, raw: bool, report: &mut Report) {
        if *self != Self::default() && !spec.has(Feature::MachineConfig) {
            let message =
                format!("only a MachineConfig has a name, role, labels, annotations or OS image, and this is {spec}");
            report.error(Code::Conflict, Path::default(), message);
        } else if raw && (!self.annotations.is_empty() || self.os_image_url.is_some()) {
            report.warning(Code::DroppedField, Path::default(), "raw output has no annotations or OS image");
        }
        let mut check = |what, text: &String, rule| kubernetes::check(text, what, rule, report);
        self.name.iter().for_each(|name| check("a name", name, kubernetes::object_name));
        self.roles.iter().for_each(|role| {
            check("a role", role, |role| kubernetes::object_name(role).and(kubernetes::label_value(role)))
        });
        self.labels.keys().for_each(|key| check("the key of a label", key, kubernetes::label_key));
        self.labels.values().for_each(|value| check("the value of a label", value, kubernetes::label_value));
        self.annotations.keys().for_each(|key| check("the key of an annotation", key, kubernetes::annotation_key));
        self.os_image_url.iter().for_each(|image| check("an OS image", image, kubernetes::image_reference));
    }
}

/// A role's name does not depend on the other roles, so that adding a pool renames nothing.
fn name_for_role(name: &str, own_role: Option<&str>, role: &str) -> String {
    let (padded, word) = (format!("-{name}-"), format!("-{}-", own_role.unwrap_or(role)));
    match padded.split_once(&word) {
        Some((before, after)) => format!("{before}-{role}-{after}").trim_matches('-').to_owned(),
        None => format!("{name}-{role}"),
    }
}

impl Config {
    /// This config once for each [role](Options::role) of `options`, or else just once, with their name and labels.
    pub fn for_each_role(&self, options: &Options) -> Vec<Self> {
        options.overrides.apply(&self.metadata).into_iter().map(|metadata| Self { metadata, ..self.clone() }).collect()
    }
}
