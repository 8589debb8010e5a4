//! The output flags that every command that writes configs shares, and what they do.

use std::path::PathBuf;

use butane_rs::{Config, Error, Options, Output};

use crate::args::{any_path, given, pair};
use crate::output;
use crate::reporter::Reporter;

/// What is written, and where.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE", value_parser = any_path())]
    output: Option<PathBuf>,

    /// Check the config and write nothing
    #[arg(short, long)]
    check: bool,

    /// Indent JSON
    #[arg(short, long)]
    pretty: bool,

    /// Write Ignition JSON, even for OpenShift
    #[arg(short, long)]
    raw: bool,

    /// Never gzip embedded contents
    #[arg(long)]
    no_compress: bool,

    /// Write a MachineConfig for this pool; repeat for one each
    #[arg(long = "role", value_name = "ROLE")]
    pub(crate) roles: Vec<String>,

    /// Name the MachineConfig
    #[arg(long)]
    name: Option<String>,

    /// Add a label to the MachineConfig
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = pair)]
    labels: Vec<(String, String)>,

    /// Add an annotation to the MachineConfig
    #[arg(long = "annotation", value_name = "KEY=VALUE", value_parser = pair)]
    annotations: Vec<(String, String)>,

    /// Set the image that the pool's nodes boot
    #[arg(long, value_name = "IMAGE")]
    os_image_url: Option<String>,
}

impl OutputArgs {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::new().raw(self.raw).compress(!self.no_compress);
        options = self.roles.iter().fold(options, Options::role);
        options = self.name.iter().fold(options, Options::name);
        options = self.labels.iter().fold(options, |options, (key, value)| options.label(key, value));
        options = self.annotations.iter().fold(options, |options, (key, value)| options.annotation(key, value));
        self.os_image_url.iter().fold(options, Options::os_image_url)
    }

    pub(crate) fn deliver(&self, output: &Output) -> Result<(), Error> {
        self.write(&if self.pretty { format!("{output:#}") } else { output.to_string() })
    }

    pub(crate) fn write(&self, text: &str) -> Result<(), Error> {
        if self.check { Ok(()) } else { output::write(given(&self.output), text.as_bytes()) }
    }
}

/// The output flags of a command that builds its config.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct BuiltOutputArgs {
    #[command(flatten)]
    pub(crate) output: OutputArgs,

    /// Write the Butane source, not its translation
    #[arg(long, conflicts_with_all = ["raw", "annotations", "os_image_url"])]
    butane: bool,
}

impl BuiltOutputArgs {
    pub(crate) fn deliver(&self, config: &Config, reporter: &mut Reporter<'_>) -> Option<()> {
        let options = self.output.options();
        let translated = reporter.accept(config.translate(&options))?;
        if !self.butane {
            return reporter.ok(self.output.deliver(&translated));
        }
        let documents: Vec<String> = config.for_each_role(&options).iter().map(Config::to_yaml).collect();
        reporter.ok(self.output.write(&documents.join("---\n")))
    }
}
