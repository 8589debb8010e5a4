//! The flags that choose the spec of a config that a command builds.

use butane_rs::{Config, Spec, Variant};

/// The system that the config is for.
#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
#[group(required = true, multiple = false)]
pub(crate) struct TargetArgs {
    /// Write a MachineConfig for this OpenShift release, such as 4.18
    #[arg(long, value_parser = release)]
    release: Option<Spec>,

    /// Write for another system, such as fcos:1.6.0 or flatcar:1.1.0
    #[arg(long, value_name = "VARIANT:VERSION", value_parser = variant)]
    variant: Option<Spec>,
}

impl TargetArgs {
    /// The parser requires one of the two flags.
    pub(crate) fn spec(&self) -> Option<Spec> {
        self.release.or(self.variant)
    }

    /// An empty config. For OpenShift it is `99-worker-<name>` in the worker pool, which `--role` changes.
    pub(crate) fn config(&self, name: &str) -> Config {
        let config = self.spec().map(Config::new).unwrap_or_default();
        if config.variant != Some(Variant::OpenShift) {
            return config;
        }
        config.with_name(format!("99-worker-{name}")).with_role("worker")
    }
}

/// A cluster's full version, such as 4.18.7, names its release too.
pub(crate) fn release(text: &str) -> Result<Spec, String> {
    let mut numbers = text.trim_start_matches('v').split('.').map(str::parse);
    let spec = match (numbers.next(), numbers.next()) {
        (Some(Ok(major)), Some(Ok(minor))) if !text.ends_with("-experimental") => Spec::openshift(major, minor),
        _ => Spec::parse("openshift", text),
    };
    spec.map_err(|error| error.to_string())
}

/// The version is never implied: a newer default would change the bytes of an unchanged command.
pub(crate) fn variant(text: &str) -> Result<Spec, String> {
    if let Some((variant, version)) = text.split_once(':') {
        return Spec::parse(variant, version).map_err(|error| error.to_string());
    }
    let variant = text.parse::<Variant>().map_err(|error| error.to_string())?;
    let newest = Spec::all().rfind(|spec| spec.variant() == variant && !spec.version().is_experimental());
    Err(format!(
        "add a version{}",
        newest.map(|spec| format!(", as in {variant}:{}", spec.version())).unwrap_or_default()
    ))
}
