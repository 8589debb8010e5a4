//! A Butane config to Ignition. Each kind of sugar rewrites the config into plainer Butane, until only what
//! Ignition has is left; that is then converted field for field.

mod boot_device;
mod convert;
mod embed;
mod grub;
mod local;
mod mount_unit;
mod openshift;
mod origins;
mod partitions;
mod quadlet;
mod resource;
mod tree;

pub(crate) use convert::Convert;
use local::LocalFiles;
pub(crate) use origins::Origins;
pub(crate) use resource::for_each_resource;

use crate::config::Config;
use crate::diagnostic::{At, Code, Report};
use crate::model::Model;
use crate::spec::{Feature, FieldRules};
use crate::{Options, Spec, ignition};

/// What the passes share.
struct Lowering<'a> {
    spec: Spec,
    local: LocalFiles<'a>,
    origins: Origins,
    /// Takes places in the config as written.
    report: &'a mut Report,
}

/// Lowers and validates `config`. Diagnostics have places in the config as written.
pub(crate) fn lower(
    mut config: Config,
    spec: Spec,
    options: &Options,
    report: &mut Report,
) -> (ignition::Config, Origins) {
    let mut lowering = Lowering { spec, local: LocalFiles::new(options), origins: Origins::default(), report };
    settle_absent_values(&mut config, spec);
    lowering.read_local_contents(&mut config, &options.limits);
    lowering.add_mount_units(&mut config);
    lowering.add_trees(&mut config);
    lowering.add_quadlets(&mut config);
    lowering.add_boot_device(&mut config);
    lowering.add_grub_users(&mut config);
    let Lowering { origins, report, .. } = lowering;

    let mut lowered = Report::default();
    // Contents are about to be refused anyway, and compressing them is the slow part.
    let compress = options.compress && spec.has(Feature::Compression) && !report.has_errors();
    embed::encode_inline_contents(&mut config, spec, compress);
    partitions::check(&config, spec, &mut lowered);
    if spec.has(Feature::MachineConfig) {
        openshift::adapt(&mut config, spec, options.raw, &mut lowered);
    }
    // With raw output, Butane does not hold OpenShift configs to the operator's list of fields.
    if !(options.raw && spec.has(Feature::MachineConfig)) {
        refuse_forbidden_fields(&config, spec, &mut lowered);
    }
    let mut ignition: ignition::Config = config.convert();
    ignition.ignition.version = spec.ignition_version();
    ignition::validate::config(&ignition, &mut lowered);
    report.absorb(lowered, |diagnostic| {
        let written = origins.of(&diagnostic.path);
        // Butane counts sugar's entries when it names a field that an entry lacks. The list suits both counts.
        let only_index_differs = written != diagnostic.path && written.keys().eq(diagnostic.path.keys());
        diagnostic.names_list = diagnostic.code == Code::Missing && only_index_differs && written.0.len() == 4;
        diagnostic.path = written;
    });
    (ignition, origins)
}

/// Before Ignition 3.3 some values cannot be absent, and empty Clevis sections are written. From 3.3 they are not.
fn settle_absent_values(config: &mut Config, spec: Spec) {
    let storage = &mut config.storage;
    if spec.has(Feature::AbsentValues) {
        for luks in &mut storage.luks {
            luks.clevis.iter_mut().for_each(|clevis| _ = clevis.custom.take_if(|custom| custom.is_unset()));
            luks.clevis.take_if(|clevis| clevis.is_unset());
        }
        return;
    }
    let pins = storage.luks.iter_mut().filter_map(|luks| luks.clevis.as_mut()?.custom.as_mut());
    let values = (pins.flat_map(|custom| [&mut custom.pin, &mut custom.config]))
        .chain(storage.links.iter_mut().map(|link| &mut link.target))
        .chain(storage.raid.iter_mut().map(|raid| &mut raid.level));
    values.for_each(|value| _ = value.get_or_insert_default());
}

fn refuse_forbidden_fields(config: &Config, spec: Spec, report: &mut Report) {
    let forbidden = FieldRules::forbidden_in(spec);
    config.walk(At::Root, &mut |at| {
        let Some(why) = forbidden.find(|| at.keys_upward()) else { return true };
        let field = crate::diagnostic::Path::from(at).keys().collect::<Vec<_>>().join(".");
        report.error(Code::Unsupported, at, format!("{spec} does not support `{field}`")).help(why);
        false
    });
}
