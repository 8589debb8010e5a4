//! The command line: subcommands, and the groups of flags that they share.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::{examples, translate};

/// Translate Butane configs to Ignition configs and MachineConfigs, byte for byte as Butane does.
///
/// With no subcommand this is `translate`, so a link named `butane` serves existing scripts.
#[derive(Parser)]
#[command(name = "butane-rs", version, propagate_version = true, args_conflicts_with_subcommands = true)]
#[command(args_override_self = true, max_term_width = 100, after_help = examples::TRANSLATE)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) translate: translate::Args,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Translate a Butane config to Ignition JSON or a MachineConfig
    #[command(after_help = examples::TRANSLATE)]
    Translate(translate::Args),
    /// Report what will fail on a node or in a cluster
    #[command(after_help = examples::LINT)]
    Lint(crate::lint::Args),
    /// Show what a change does to each pool, and whether it reboots the nodes
    #[command(after_help = examples::DIFF)]
    Diff(crate::diff::Args),
    /// Merge the configs of one pool, as OpenShift does
    #[command(after_help = examples::RENDER)]
    Render(crate::render::Args),
    /// Turn MachineConfigs or an Ignition config into Butane
    #[command(after_help = examples::DECOMPILE)]
    Decompile(crate::decompile::Args),
    /// Turn a Pod or a workload into a config that runs it as a static pod
    #[command(after_help = examples::STATIC_POD)]
    StaticPod(crate::static_pod::Args),
    /// Write the MachineConfig that gives nodes a local address for a remote API server
    #[command(after_help = examples::APISERVER_PROXY)]
    ApiserverProxy(Box<crate::apiserver_proxy::Args>),
    /// Print a JSON Schema of Butane configs, for editors
    #[command(after_help = examples::SCHEMA)]
    Schema(crate::schema::Args),
    /// Print a script that completes these commands in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = examples::MAN)]
    Man,
}

/// Butane's switches also take a value, as in `--strict=false`. The last one counts.
pub(crate) fn without_switch_values(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    const SWITCHES: [[&str; 2]; 5] =
        [["--check", "-c"], ["--strict", "-s"], ["--pretty", "-p"], ["--raw", "-r"], ["--raw-errors", "--raw-errors"]];
    let mut kept: Vec<OsString> = Vec::new();
    let mut args = args.peekable();
    while let Some(arg) = args.next_if(|arg| arg != "--") {
        let (name, value) = arg.to_str().and_then(|arg| arg.split_once('=')).unwrap_or_default();
        match (SWITCHES.iter().find(|names| names.contains(&name)), value) {
            (Some(_), "1" | "t" | "T" | "true" | "True" | "TRUE") => kept.push(name.into()),
            (Some(names), "0" | "f" | "F" | "false" | "False" | "FALSE") => {
                kept.retain(|arg| !names.iter().any(|name| arg == name))
            }
            _ => kept.push(arg),
        }
    }
    kept.into_iter().chain(args).collect()
}

/// How diagnostics are shown, and which of them fail the run.
#[derive(Args, Default)]
#[command(next_help_heading = "Diagnostics")]
pub(crate) struct DiagnosticArgs {
    /// Fail on warnings too
    #[arg(short, long)]
    pub(crate) strict: bool,
    /// The form of errors and warnings
    #[arg(long, value_name = "FORM", default_value = "text")]
    pub(crate) diagnostics: Form,
    /// Show each error and warning on one line, in Butane's shape
    #[arg(long, conflicts_with = "diagnostics")]
    pub(crate) raw_errors: bool,
    /// When to use colour; `auto` heeds NO_COLOR
    #[arg(long, alias = "colour", value_name = "WHEN", default_value = "auto")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub(crate) color: Color,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Form {
    /// For people, with source excerpts
    #[default]
    Text,
    /// One JSON array
    Json,
    /// GitHub workflow annotations
    Github,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Color {
    #[default]
    Auto,
    #[value(alias = "yes", alias = "true")]
    Always,
    #[value(alias = "no", alias = "false")]
    Never,
}

impl Color {
    pub(crate) fn applies(self, is_terminal: bool) -> bool {
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Auto => is_terminal && std::env::var_os("NO_COLOR").is_none(),
        }
    }
}

/// Scripts pass `-d "$DIR"` with nothing in it, which Butane takes as no flag at all.
pub(crate) fn any_path() -> impl clap::builder::TypedValueParser<Value = PathBuf> {
    clap::builder::TypedValueParser::map(clap::builder::OsStringValueParser::new(), PathBuf::from)
}

pub(crate) fn given(path: &Option<PathBuf>) -> Option<&std::path::Path> {
    path.as_deref().filter(|path| !path.as_os_str().is_empty())
}

/// Parses `NAME=VALUE`.
pub(crate) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
