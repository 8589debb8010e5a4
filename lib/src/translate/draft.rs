//! One whole config on its way to its output.

use super::Places;
use crate::config::{Metadata, OpenShift, check};
use crate::diagnostic::{At, Code, Path, Report};
use crate::lower::{self, Origins};
use crate::model::Model;
use crate::spec::Feature;
use crate::{Config, MachineConfig, Options, Output, Spec, SpecError, ignition};

/// A config whose spec is known and whose fragments are merged.
pub(crate) struct Draft {
    pub(crate) spec: Spec,
    pub(crate) config: Config,
    pub(crate) places: Places,
}

/// The output counts only if no error was reported.
pub(crate) struct Translated {
    pub(crate) output: Output,
    #[cfg_attr(not(feature = "rollout"), expect(dead_code))]
    pub(crate) origins: Origins,
    pub(crate) places: Places,
}

impl Draft {
    pub(super) fn of_values(config: Config, report: &mut Report) -> Option<Self> {
        let spec = config.spec().map_err(|SpecError { message, help }| {
            let key = if config.variant.is_some() { "version" } else { "variant" };
            report.error(Code::UnknownSpec, Path::of(key), message).help(help);
        });
        let spec = spec.ok()?;
        check::fields_exist(&config, spec, report);
        Some(Self { spec, config, places: Places::default() })
    }

    pub(crate) fn translate(self, options: &Options, report: &mut Report) -> Translated {
        let Self { spec, mut config, places } = self;
        options.overrides.check(spec, options.raw, report);
        let each_role = options.overrides.apply(&config.metadata);
        config.metadata = each_role.first().cloned().unwrap_or_default();

        let mut found = Report::default();
        check::config(&config, spec, &mut found);
        let openshift = config.openshift.clone();
        let (ignition, origins) = lower::lower(config, spec, options, &mut found);
        let at = At::Root.key("openshift");
        let output = if options.raw || !spec.has(Feature::MachineConfig) {
            openshift.walk(at, &mut |at| {
                found.warning(
                    Code::DroppedField,
                    at,
                    "only a MachineConfig has this field, so raw output leaves it out",
                );
                false
            });
            Output::Ignition(Box::new(ignition))
        } else {
            let extensions = &openshift.extensions;
            ignition::validate::unique_among(&mut Default::default(), extensions, at.key("extensions"), &mut found);
            let parts = std::iter::repeat_n((ignition, openshift), each_role.len()).zip(each_role);
            Output::MachineConfigs(
                parts.map(|((ignition, openshift), metadata)| wrap(ignition, openshift, metadata, options)).collect(),
            )
        };
        #[cfg(feature = "rollout")]
        let output = match &options.previous {
            Some(previous) => previous.keep_encodings(output, options),
            None => output,
        };
        places.absorb(found, report);
        Translated { output, origins, places }
    }
}

fn wrap(ignition: ignition::Config, openshift: OpenShift, metadata: Metadata, options: &Options) -> MachineConfig {
    let mut wrapper = MachineConfig::default();
    wrapper.metadata.name = metadata.name.unwrap_or_default();
    wrapper.metadata.labels = metadata.labels;
    wrapper.metadata.annotations = options.overrides.annotations.clone();
    wrapper.spec.config = Some(ignition);
    wrapper.spec.kernel_arguments = openshift.kernel_arguments;
    wrapper.spec.extensions = openshift.extensions;
    wrapper.spec.fips = openshift.fips;
    wrapper.spec.kernel_type = openshift.kernel_type;
    wrapper.spec.os_image_url = options.overrides.os_image_url.clone();
    wrapper
}
