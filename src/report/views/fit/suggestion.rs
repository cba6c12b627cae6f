//! A command that starts the job now, as a row.

use super::command_line::CommandLine;
use crate::{
    model::Text,
    report::{
        fields::{Field, Row, Unit},
        wording::changes,
    },
    scheduler::{Request, advice::alternatives::Alternative},
};

pub struct Suggestion {
    pub partition: Text,
    pub change: String,
    pub command: String,
    pub is_preemptible: bool,
}

type F = Field<Suggestion>;

impl Row for Suggestion {
    const KEY: &'static str = "suggestions";

    const COLUMNS: &'static [&'static str] = &["partition", "change", "command"];

    const FIELDS: &'static [F] = &[
        F::new("partition", Unit::Name, |row, _| (&row.partition).into())
            .means("Where the changed job can start now"),
        F::new("change", Unit::Text, |row, _| row.change.as_str().into())
            .means("What is different about it"),
        F::new("command", Unit::Name, |row, _| row.command.as_str().into())
            .means("The command, quoted for a shell"),
        F::new("preemptible", Unit::Flag, |row, _| row.is_preemptible.into())
            .means("Whether another job could preempt it"),
    ];
}

impl Suggestion {
    pub fn new(
        Alternative { partition, changes }: &Alternative,
        request: &Request,
        typed: &CommandLine,
        is_preemptible: bool,
    ) -> Self {
        let words: Vec<String> = changes.iter().map(changes::describe).collect();
        Self {
            partition: partition.name.clone(),
            change: if words.is_empty() { "as it is".to_owned() } else { words.join(" and ") },
            command: typed.changed(request, changes, Some(partition)).to_string(),
            is_preemptible,
        }
    }
}
