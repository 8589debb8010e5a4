//! One pool's configs, merged.

use std::collections::BTreeMap;
use std::fmt;

use super::configs::{Configs, name, refuse_nothing, remark};
use super::pool::{Entry, Pool, role, roles};
use super::{Kind, Release, refusals};
use crate::diagnostic::{Code, Path, Report, Severity, one_of, quoted};
use crate::yaml::{Style, emit, to_node};
use crate::{Checked, Error, Input, MachineConfig, Options, ignition};

/// What the nodes of one pool get from the configs that were given.
///
/// It displays as a MachineConfig, or as Ignition JSON if no input gave a MachineConfig.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rendered {
    /// The release whose rules were followed.
    pub release: Release,
    /// The merged config, named `rendered-` and the pool's role.
    pub machine_config: MachineConfig,
    /// Each file by path, then each unit by name, with where it comes from.
    pub origins: Vec<Origin>,
    is_bare: bool,
    pub(super) embedded_bytes: usize,
}

/// The configs that set one file or unit. A MachineConfig goes by its name, and an Ignition config by its input's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// [`Kind::File`] or [`Kind::Unit`].
    pub kind: Kind,
    /// The file's path, or the unit's name.
    pub name: String,
    /// The last config to set it.
    pub winner: String,
    /// The earlier ones, in order. A field that no later one sets is still theirs.
    pub overridden: Vec<String>,
}

/// Merges the configs that `pool` selects, as the operator of `release` does.
///
/// `pool` may be `None` if the configs have just one role, or none. `release` defaults to the newest that a Butane
/// input's spec names, else to [`Release::newest`]. `options` apply to Butane inputs.
///
/// ```
/// use butane_rs::{Input, Options, rollout};
///
/// let config = |name, mode| Input::new(name, format!("
/// variant: openshift
/// version: 4.18.0
/// metadata: {{name: {name}, labels: {{machineconfiguration.openshift.io/role: worker}}}}
/// storage: {{files: [{{path: /etc/a, mode: {mode}, contents: {{inline: a}}}}]}}"));
/// let inputs = [config("99-early", "0600"), config("100-late", "0644")];
/// let rendered = rollout::render(&inputs, Some("worker"), None, &Options::new())?.strict()?;
/// assert_eq!(rendered.origins[0].winner, "99-early");
/// # Ok::<(), butane_rs::Error>(())
/// ```
///
/// # Errors
/// Every fault in the inputs, and whatever keeps that release's operator from merging them.
pub fn render(
    inputs: &[Input],
    pool: Option<&str>,
    release: Option<Release>,
    options: &Options,
) -> Result<Checked<Rendered>, Error> {
    let mut report = Report::default();
    let configs = Configs::read(inputs, options, Severity::Error, &mut report).without_extras(&mut report);
    let release = Release::choose(release, &configs.0);
    configs.warn_of_namesakes(&mut report);
    let chosen = choose_role(&configs, pool, &mut report);
    let members = configs.pool(chosen, release, &mut report);
    if report.has_errors() {
        return report.finish(None);
    }
    let merged = members.merge();
    refusals::find(&members, &merged).into_iter().for_each(|refusal| _ = report.push(refusal.into_diagnostic()));

    let origins = origins(Kind::File, &merged.files).chain(origins(Kind::Unit, &merged.units)).collect();
    let mut machine_config = MachineConfig::default();
    machine_config.metadata.name = chosen.or(pool).map_or("rendered".to_owned(), |role| format!("rendered-{role}"));
    machine_config.spec = merged.spec;
    machine_config.spec.config = Some(merged.ignition);
    let (is_bare, embedded_bytes) = (!members.has_machine_configs(), options.limits.embedded_bytes);
    report.finish(Some(Rendered { release, machine_config, origins, is_bare, embedded_bytes }))
}

/// `None` stands for the configs that have no role.
fn choose_role<'a>(configs: &'a Configs, pool: Option<&'a str>, report: &mut Report) -> Option<&'a str> {
    let roles = roles(&configs.0);
    let Some(first) = roles.first() else {
        if configs.0.is_empty() {
            refuse_nothing(report);
        }
        return None;
    };
    for config in configs.0.iter().filter(|config| role(config).is_none()) {
        let message = format!("{} has no role, so no pool is known to select it", quoted(name(config)));
        remark(config, Severity::Warning, Code::Skipped, "metadata", message, report);
    }
    let help = format!("the configs are for {}", one_of(&roles));
    match pool {
        None if roles.len() > 1 => _ = report.error(Code::Missing, Path::default(), "choose a pool").help(help),
        Some(pool) if !roles.contains(pool) => {
            let inherits = !Pool::select(&configs.0, pool, Release::newest()).members.is_empty();
            let (severity, result) = match inherits {
                true => (Severity::Warning, ", so this is a custom pool with those for `worker` alone"),
                false => (Severity::Error, ""),
            };
            let message = format!("no config has the role {}{result}", quoted(pool));
            report.add(severity, Code::Missing, Path::default(), message).help(help);
        }
        _ => {}
    }
    pool.or(Some(first))
}

fn origins<'a>(kind: Kind, entries: &'a BTreeMap<&str, Vec<Entry<'_>>>) -> impl Iterator<Item = Origin> + 'a {
    entries.iter().filter_map(move |(key, entries)| {
        let mut overridden: Vec<String> = entries.iter().map(|entry| name(entry.config).to_owned()).collect();
        Some(Origin { kind, name: (*key).to_owned(), winner: overridden.pop()?, overridden })
    })
}

impl Rendered {
    pub(super) fn ignition(&self) -> Option<&ignition::Config> {
        self.machine_config.spec.config.as_ref()
    }
}

impl fmt::Display for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ignition().filter(|_| self.is_bare) {
            Some(config) => writeln!(f, "{config:#}"),
            // Through JSON, modes are decimal, which every YAML reader takes alike.
            None => {
                let json = serde_json::to_value(&self.machine_config).map_err(|_| fmt::Error)?;
                f.write_str(&emit(&to_node(&json), Style::Lossless))
            }
        }
    }
}
