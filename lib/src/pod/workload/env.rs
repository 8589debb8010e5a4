//! Variables from ConfigMaps and Secrets, turned into values.

use std::collections::{BTreeMap, HashSet};

use k8s_openapi::api::core::v1::{EnvVar, PodSpec};

use super::convert::Converter;
use super::store::{Entry, Kind};
use super::volumes::containers;
use crate::diagnostic::{Code, quoted};
use crate::pod::check::portable_env_name;
use crate::pod::field::Field;

impl<'a> Converter<'a> {
    pub(super) fn environment(&mut self, spec: &mut PodSpec) {
        let mut containers = containers(spec);
        for written in self.spec.containers() {
            let container = containers.next();
            let own = written.select("env.*.valueFrom.configMapKeyRef|secretKeyRef");
            if own.is_empty() && written.get("envFrom").is_empty() {
                continue;
            }
            let variables = self.variables(&written);
            if let Some(container) = container {
                (container.env, container.env_from) = (Some(variables).filter(|all| !all.is_empty()), None);
            }
        }
    }

    /// The kubelet reads `envFrom` first, so its variables go before those that may expand or replace them.
    fn variables(&mut self, container: &Field<'a>) -> Vec<EnvVar> {
        let own: Vec<EnvVar> = container.select("env.*").iter().filter_map(|field| self.variable(field)).collect();
        let mut imported = BTreeMap::new();
        for source in container.select("envFrom.*") {
            self.import(&source, &mut imported);
        }
        let values = own.iter().filter_map(|variable| variable.value.as_deref());
        let expanded: HashSet<&str> =
            values.flat_map(|value| value.split("$(").filter_map(|rest| Some(rest.split_once(')')?.0))).collect();
        for variable in own.iter().filter(|variable| !expanded.contains(variable.name.as_str())) {
            imported.remove(&variable.name);
        }
        imported.into_iter().map(|(name, value)| plain(name, value)).chain(own).collect()
    }

    fn variable(&mut self, field: &Field<'a>) -> Option<EnvVar> {
        let Some(reference) = field.select("valueFrom.configMapKeyRef|secretKeyRef").pop() else {
            return field.value();
        };
        let (data, key) = (self.resolve(&reference, "")?, reference.get("key"));
        let Some(entry) = data.get(key.text()?).filter(|entry| entry.serves_env) else {
            self.missing_key(&reference, &key);
            return None;
        };
        let name = field.get("name").text()?;
        Some(plain(name.to_owned(), self.literal(name, entry, &reference)?))
    }

    fn import(&mut self, source: &Field<'a>, imported: &mut BTreeMap<String, String>) -> Option<()> {
        let reference = source.select("configMapRef|secretRef").pop()?;
        let prefix = source.get("prefix").text().unwrap_or_default();
        for (key, entry) in self.resolve(&reference, "")?.iter() {
            self.afford(prefix.len() + key.len(), source).then_some(())?;
            let name = format!("{prefix}{key}");
            if entry.serves_env && !portable_env_name(&name) {
                let message = format!("{} is left out: kubelets up to 1.34 refuse it as a name", quoted(&name));
                self.found.warning(Code::InvalidName, &reference, message);
            } else if entry.serves_env {
                imported.extend(self.literal(&name, entry, &reference).map(|value| (name, value)));
            }
        }
        Some(())
    }

    /// The `value` that gives the variable exactly these bytes.
    fn literal(&mut self, name: &str, entry: &Entry, reference: &Field<'_>) -> Option<String> {
        self.afford(entry.bytes.len(), reference).then_some(())?;
        let Some(text) = str::from_utf8(&entry.bytes).ok().filter(|text| !text.contains('\0')) else {
            let message = format!("the value for {} is binary, which no variable can hold", quoted(name));
            self.found.error(Code::InvalidValue, reference, message).help("mount it as a file");
            return None;
        };
        if Kind::of(reference) == Kind::Secret {
            self.is_private = true;
            let message = "the mirror pod shows this Secret's value to all who can read pods in the namespace";
            self.found.warning(Code::PodBehavior, reference, message).help("mount it as a file, if the program allows");
        }
        // The kubelet expands `$(NAME)` and shortens `$$` in a value, but not in what it takes from an object.
        let is_active = text.contains("$(") || text.contains("$$");
        Some(if is_active { text.replace('$', "$$") } else { text.to_owned() })
    }
}

fn plain(name: String, value: String) -> EnvVar {
    EnvVar { name, value: Some(value), value_from: None }
}
