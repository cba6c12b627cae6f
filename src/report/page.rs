//! The parts of a page for people.

use super::fields::{
    table::Table,
    value::{Tone, Value},
};
use crate::{model::NodeState, totals::nodes::StateCounts};

/// A blank line stands between two blocks, except after a heading or a legend.
pub enum Block<'a> {
    /// The title of the next block.
    Heading(String),
    Table(Table<'a>),
    /// One table where it fits, and the same figures in narrower tables where it does not.
    WideOrNarrow {
        wide: Table<'a>,
        narrow: Vec<Table<'a>>,
    },
    /// Titled tables with the same columns, whose pairs of figures line up through all of them.
    Stack(Vec<(String, Table<'a>)>),
    /// One row of a table, with a line for each field. A terminal gets the groups, if there are any.
    Card {
        table: Table<'a>,
        row: usize,
        groups: Vec<CardGroup<'a>>,
    },
    /// Labelled lines, in groups with a blank line between them.
    Facts(Vec<Vec<CardLine<'a>>>),
    Prose(Vec<Paragraph>),
    /// A mark for each node.
    Map(Vec<MapNode<'a>>),
    /// What the marks mean, with the number of nodes in each state.
    Legend {
        counts: StateCounts,
        of_map: bool,
    },
}

pub struct CardGroup<'a> {
    pub title: &'a str,
    pub lines: Vec<CardLine<'a>>,
}

pub struct CardLine<'a> {
    pub label: &'static str,
    pub values: Vec<Value<'a>>,
}

impl<'a> CardLine<'a> {
    /// Leaves out the values that tell nothing; `None` if none is left.
    pub fn new(label: &'static str, values: impl IntoIterator<Item = Value<'a>>) -> Option<Self> {
        let tells = |value: &Value| {
            !matches!(value, Value::Empty | Value::Unknown) && !value.is_empty_list()
        };
        let values: Vec<Value> = values.into_iter().filter(tells).collect();
        (!values.is_empty()).then_some(Self { label, values })
    }
}

pub struct MapNode<'a> {
    pub name: &'a str,
    pub state: NodeState,
    pub percent_full: u64,
}

/// Each starts on a new line. All but a command are wrapped to the terminal.
pub enum Paragraph {
    Text(String),
    /// The first line of an answer, in the tone of its verdict.
    Title(String, Tone),
    /// One point of a list.
    Item(String),
    /// A line to paste, which is indented and never broken.
    Command(String),
    /// Text that bears on the rows, and so is given as a warning where there is no page.
    Caveat(String),
}
