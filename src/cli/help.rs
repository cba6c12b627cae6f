//! What `cinfo -h` prints: one screen, for someone who has not used cinfo before.

use std::fmt::Write;

pub const EXAMPLES: &str = "\
Examples:
  cinfo gpus --me                      which GPUs can I get now?
  cinfo fit srun -G1 -t 2h --pty bash  where would this job start?
  cinfo why                            why do my jobs wait?
  cinfo job                            how is my last job, and what did it use?
  cinfo --demo                         what does it look like, with no cluster?";

const GROUPS: [(&str, &[&str]); 3] = [
    (
        "The cluster",
        &["overview", "gpus", "partitions", "partition-stats", "node", "who", "reservations"],
    ),
    ("My jobs", &["fit", "jobs", "why", "job", "limits"]),
    ("For admins", &["problems", "metrics", "check", "html", "snapshot"]),
];

const CLOSING: &str = "\
Without a command: every node. Most commands take --json, --csv and --watch.
`cinfo --help` has every option, and `cinfo fit --help` those of one command.
`cinfo help numbers` explains every state and column.";

pub fn short(root: &clap::Command) -> String {
    let about = |command: &clap::Command| command.get_about().map(ToString::to_string);
    let mut text = format!("{}\n\n{EXAMPLES}\n", about(root).unwrap_or_default());
    for (heading, names) in GROUPS {
        _ = writeln!(text, "\n{heading}:");
        for name in names {
            let summary = root.find_subcommand(name).and_then(about).unwrap_or_default();
            _ = writeln!(text, "  {name:17}{summary}");
        }
    }
    format!("{text}\n{CLOSING}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_that_is_not_hidden_is_in_one_group() {
        let root = crate::cli::command();
        let shown = root.get_subcommands().filter(|command| !command.is_hide_set());
        let mut shown = Vec::from_iter(shown.map(clap::Command::get_name));
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        shown.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(shown, grouped);
    }
}
