//! The manual page and the completions, both made from the definitions of the options.

use std::io::{self, Write};

use clap::builder::Resettable;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli;

pub fn completions(shell: Shell) -> Vec<u8> {
    // The generator panics if it cannot write, so it is given memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut cli::command(), "cinfo", &mut script);
    script
}

/// One page, with a section for each command that lists the options that the default view lacks.
pub fn write_page(out: &mut impl Write) -> io::Result<()> {
    let mut root = cli::command()
        .version(env!("CARGO_PKG_VERSION"))
        .long_about(cli::NOTES.replace('\n', "\n\n"));
    root.build();
    let page = Man::new(root.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    writeln!(out, ".SH SYNOPSIS\n\\fBcinfo\\fR [\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]")?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;

    for command in root.get_subcommands() {
        let is_shared = |option: &clap::Arg| {
            root.get_arguments().any(|other| other.get_help() == option.get_help())
        };
        let special = command.get_arguments().filter(|option| !is_shared(option));
        let special = special.map(|option| option.clone().help_heading(None));
        let part =
            clap::Command::new("cinfo").disable_help_flag(true).args(special.map(standalone));
        writeln!(out, ".SH \"CINFO {}\"", command.get_name().to_uppercase())?;
        writeln!(
            out,
            "{}.",
            command.get_about().unwrap_or_default().to_string().replace('-', "\\-")
        )?;
        let mut options = Vec::new();
        Man::new(part).render_options_section(&mut options)?;
        // Leave out its own section heading.
        let options = String::from_utf8_lossy(&options);
        options
            .lines()
            .filter(|line| !line.starts_with(".SH"))
            .try_for_each(|line| writeln!(out, "{line}"))?;
    }

    writeln!(out, ".SH EXAMPLES\n.nf")?;
    cli::help::EXAMPLES
        .lines()
        .skip(1)
        .try_for_each(|line| writeln!(out, "{}", line.trim_start().replace('-', "\\-")))?;
    writeln!(out, ".fi\n.SH \"SEE ALSO\"\n\\fBsinfo\\fR(1), \\fBsqueue\\fR(1), \\fBscontrol\\fR(1)")
}

/// An option without its ties to options that are described elsewhere.
fn standalone(option: clap::Arg) -> clap::Arg {
    let none = || Resettable::<clap::Id>::Reset;
    option.conflicts_with(none()).requires(none()).group(none())
}
