//! Nodes, CPUs and GPUs in each state.

use foldhash::HashSet;

use super::{
    Section,
    field::{Field, Row, Scope, Unit},
    layout::{Format, Layout},
    node_fields::STATE,
    table::{Column, Table},
    value::{Tone, Value},
};
use crate::model::{Node, NodeState, Text, natural};

pub struct Tally {
    /// `None` is the total.
    state: Option<NodeState>,
    nodes: u64,
    cpus: u64,
    /// Every type that the chosen nodes have, in natural order.
    gpus: Vec<(Text, u64)>,
}

type F = Field<Tally>;

impl Row for Tally {
    const KEY: &'static str = "summary";

    const COLUMNS: &'static [&'static str] = &["state", "nodes", "cpus"];

    const FIELDS: &'static [F] = &[
        F::new("state", STATE, |tally, _| tally.label()).means("The state"),
        F::new("nodes", Unit::Count, |tally, _| tally.nodes.into()).means("Nodes in that state"),
        F::new("cpus", Unit::Count, |tally, _| tally.cpus.into()).means("Their configured CPUs"),
        F::new("gpus", Unit::CountByType, |tally, _| {
            let present = tally.gpus.iter().filter(|&&(_, count)| count > 0);
            Value::Object(
                present.map(|(kind, count)| (kind.clone(), Value::Count(*count))).collect(),
            )
        })
        .means("Their GPUs by type, used or not"),
    ];

    fn hosts(&self) -> Vec<String> {
        Vec::new()
    }
}

pub fn section<'a>(nodes: &[&Node], format: Format, scope: Scope<'a>) -> Section<'a> {
    let kinds: HashSet<&Text> =
        nodes.iter().flat_map(|node| node.gpus.iter().map(|gpu| &gpu.kind)).collect();
    let kinds = natural::distinct(kinds);
    let blank = |state| Tally {
        state,
        nodes: 0,
        cpus: 0,
        gpus: kinds.iter().map(|&kind| (kind.clone(), 0)).collect(),
    };
    let mut tallies = Vec::from(NodeState::ALL.map(Some).map(blank));
    let mut total = blank(None);
    for node in nodes {
        tallies[node.state() as usize].add(node);
        total.add(node);
    }
    tallies.retain(|tally| tally.nodes > 0);
    tallies.extend((format == Format::Table).then_some(total));

    let table = match format {
        Format::Json => Layout::<Tally>::new(format).table(tallies, scope),
        _ => with_a_column_per_type(&tallies, &kinds),
    };
    Section::Rows(Tally::KEY, table)
}

fn with_a_column_per_type<'a>(tallies: &[Tally], kinds: &[&Text]) -> Table<'a> {
    let fixed =
        Tally::FIELDS[..Tally::COLUMNS.len()].iter().map(|field| Column::from(&field.about));
    let by_type =
        kinds.iter().map(|kind| Column::new(&format!("gpus_{kind}"), Unit::Count).headed(kind));
    let row = |tally: &Tally| {
        let counts =
            [tally.nodes, tally.cpus].into_iter().chain(tally.gpus.iter().map(|&(_, count)| count));
        [tally.label()].into_iter().chain(counts.map(Value::Count)).collect()
    };
    Table::new(fixed.chain(by_type).collect(), tallies.iter().map(row).collect::<Vec<Vec<_>>>())
}

impl Tally {
    fn label(&self) -> Value<'static> {
        self.state.map_or(Value::Word("TOTAL", Tone::Strong), Value::from)
    }

    fn add(&mut self, node: &Node) {
        self.nodes += 1;
        self.cpus += u64::from(node.cpus_total);
        for gpu in node.gpus.iter() {
            if let Some((_, count)) = self.gpus.iter_mut().find(|(kind, _)| *kind == gpu.kind) {
                *count += u64::from(gpu.total);
            }
        }
    }
}
