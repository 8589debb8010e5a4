//! `butane-rs completions` and `butane-rs man`, both made from the parser's own table of flags.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::{Cli, DiagnosticArgs};
use crate::output;
use crate::reporter::{Outcome, Reporter, io_error};

pub(crate) fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "butane-rs", &mut script);
    // For bash, clap_complete 4.6 spells a hyphen in the program's name in two ways, and then completes no subcommand.
    let script = String::from_utf8_lossy(&script).replace("butane__subcmd__rs", "butane__rs");
    print(|text| text.write_all(script.as_bytes()))
}

/// One page for the program, with a section for each subcommand.
pub(crate) fn man() -> Outcome {
    print(|page| {
        let mut program = Cli::command().disable_help_subcommand(true);
        program.build();
        let top = Man::new(program.clone());
        [Man::render_title, Man::render_name_section, Man::render_description_section]
            .iter()
            .try_for_each(|render| render(&top, page))?;
        for command in program.get_subcommands() {
            let (man, mut section) = (Man::new(command.clone()), Vec::new());
            for render in [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section] {
                render(&man, &mut section)?;
            }
            let section = String::from_utf8_lossy(&section).replace("\n.SH ", "\n.SS ");
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples = examples.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\*(Aq");
            writeln!(page, ".SH \"butane\\-rs {}\"\n{section}.PP\n.nf\n{examples}\n.fi", command.get_name())?;
        }
        Ok(())
    })
}

fn print(make: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Outcome {
    Reporter::run(&DiagnosticArgs::default(), |reporter| {
        let mut text = Vec::new();
        reporter.ok(make(&mut text).map_err(|error| io_error("write", "<stdout>", &error)))?;
        reporter.ok(output::write(None, &text))
    })
}
