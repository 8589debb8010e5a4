//! The output flags that every command that writes configs shares, and what they do.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use butane_rs::{Config, ConfigMap, Options, Output};

use crate::args::{any_path, given};
use crate::output;
use crate::output_dir::{self, Document};
use crate::reporter::Reporter;
use crate::translation::TranslationArgs;

/// What is written, and where.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE", value_parser = any_path())]
    output: Option<PathBuf>,

    /// Write each output to a file of its own in this directory
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    pub(crate) output_dir: Option<PathBuf>,

    /// Write nothing; with --output-dir, fail if what is there is out of date
    #[arg(short, long)]
    check: bool,

    /// Indent JSON
    #[arg(short, long)]
    pretty: bool,

    /// Write Ignition JSON, even for OpenShift
    #[arg(short, long)]
    raw: bool,

    /// Wrap the output for a HyperShift NodePool [default name: the MachineConfig's]
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, conflicts_with = "raw")]
    config_map: Option<Option<String>>,

    /// The ConfigMap's namespace, which must be the NodePool's
    #[arg(long, value_name = "NAMESPACE", requires = "config_map")]
    config_map_namespace: Option<String>,

    #[command(flatten)]
    translation: TranslationArgs,
}

impl OutputArgs {
    pub(crate) fn options(&self) -> Options {
        self.translation.options().raw(self.raw)
    }

    /// Writes `outputs`, each of which comes from the file beside it.
    pub(crate) fn deliver(&self, outputs: &[(&Path, Output)], reporter: &mut Reporter<'_>) -> Option<()> {
        let documents: Vec<_> =
            outputs.iter().map(|(source, output)| self.documents(source, output, reporter)).collect();
        let documents: Vec<_> = documents.into_iter().collect::<Option<_>>()?;
        self.write(&documents.into_iter().flatten().collect::<Vec<_>>(), reporter)
    }

    fn documents<'a>(
        &self,
        source: &'a Path,
        output: &Output,
        reporter: &mut Reporter<'_>,
    ) -> Option<Vec<Document<'a>>> {
        let document =
            |name: &str, extension, text| Document { source, file_name: format!("{name}.{extension}"), text };
        Some(match (output, &self.config_map) {
            (_, Some(name)) => {
                let wrapped = ConfigMap::new(output, name.as_deref(), self.config_map_namespace.as_deref());
                let wrapped = reporter.accept(wrapped)?;
                vec![document(wrapped.name(), "yaml", wrapped.to_string())]
            }
            (Output::MachineConfigs(all), _) => {
                all.iter().map(|one| document(&one.metadata.name, "yaml", one.to_string())).collect()
            }
            _ => {
                let text = if self.pretty { format!("{output:#}") } else { output.to_string() };
                let stem =
                    source.file_stem().filter(|stem| *stem != "-").map_or("config".into(), OsStr::to_string_lossy);
                vec![document(&stem, "ign", text)]
            }
        })
    }

    fn write(&self, documents: &[Document<'_>], reporter: &mut Reporter<'_>) -> Option<()> {
        match &self.output_dir {
            Some(directory) => output_dir::update(directory, documents, self.check, reporter),
            None if self.check => Some(()),
            None => {
                let texts: Vec<&str> = documents.iter().map(|document| document.text.as_str()).collect();
                reporter.ok(output::write(given(&self.output), texts.join("---\n").as_bytes()))
            }
        }
    }
}

/// The output flags of a command that builds its config.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct BuiltOutputArgs {
    #[command(flatten)]
    pub(crate) output: OutputArgs,

    /// Write the Butane source, not its translation
    #[arg(long, help_heading = "Output", conflicts_with_all = ["raw", "annotations", "os_image_url", "config_map"])]
    butane: bool,
}

impl BuiltOutputArgs {
    pub(crate) fn deliver(&self, config: &Config, reporter: &mut Reporter<'_>) -> Option<()> {
        self.deliver_with(config, Vec::new(), reporter)
    }

    /// Also writes other Kubernetes objects, each with its file name.
    pub(crate) fn deliver_with(
        &self,
        config: &Config,
        others: Vec<(&str, String)>,
        reporter: &mut Reporter<'_>,
    ) -> Option<()> {
        let options = self.output.options();
        let translated = reporter.accept(config.translate(&options))?;
        let source = Path::new("-");
        let as_butane = |config: &Config| {
            let file_name = format!("{}.bu", config.metadata.name.as_deref().unwrap_or("config"));
            Document { source, file_name, text: config.to_yaml() }
        };
        let mut documents = match self.butane {
            true => config.for_each_role(&options).iter().map(as_butane).collect(),
            false => self.output.documents(source, &translated, reporter)?,
        };
        documents.extend(others.into_iter().map(|(name, text)| Document { source, file_name: name.into(), text }));
        self.output.write(&documents, reporter)
    }
}
