//! The `butane-rs` command: arguments, files and terminal output around the library.

#![forbid(unsafe_code)]

mod apiserver_proxy;
mod args;
mod decompile;
mod deliver;
mod diff;
mod examples;
mod input;
mod lint;
mod manual;
mod output;
mod output_dir;
mod render;
mod reporter;
mod schema;
mod static_pod;
mod target;
mod translate;
mod translation;
mod tree;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::Parser;

fn main() -> ExitCode {
    let cli = Cli::parse_from(args::without_switch_values(std::env::args_os()));
    let outcome = match cli.command.unwrap_or(Command::Translate(cli.translate)) {
        Command::Lint(args) => lint::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Decompile(args) => decompile::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Translate(args) => translate::run(&args),
        Command::ApiserverProxy(args) => apiserver_proxy::run(&args),
        Command::StaticPod(args) => static_pod::run(&args),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man(),
    };
    outcome.into()
}
