//! Nodes drawn as marks: in a bar of states, on a map, and in their legend.
//! Each state has a shape of its own, so colour is never needed to tell them apart.

use std::io::{self, Write};

use super::text::{painted, width};
use crate::{
    model::NodeState,
    process::{printable::printable, stdout::Style},
    report::{fields::value::Value, page::MapNode},
    totals::nodes::StateCounts,
};

const BAR_WIDTH: u64 = 14;

/// A Running node that is under a third full, under two thirds, and fuller.
const RUNNING: [char; 3] = ['▂', '▄', '▆'];

/// A space follows this many marks of a map, to make them easy to count.
const RUN_LENGTH: usize = 10;

/// The width of a map in a pipe.
const USUAL_WIDTH: usize = 80;

fn mark(state: NodeState) -> char {
    match state {
        NodeState::Idle => '·',
        NodeState::Running => RUNNING[1],
        NodeState::Busy => '█',
        NodeState::Reserved => 'r',
        NodeState::Maintenance => 'm',
        NodeState::Offline => 'o',
        NodeState::Down => 'x',
    }
}

/// Every state that occurs gets a mark, so that one node that is down shows among thousands.
pub fn bar(counts: &StateCounts) -> String {
    let mut lengths = counts.map(|count| count.min(1));
    let (total, mut length) = (counts.iter().sum::<u64>(), lengths.iter().sum::<u64>());
    while (1..BAR_WIDTH).contains(&length) {
        let shortfall = |&index: &usize| {
            i128::from(counts[index] * BAR_WIDTH) - i128::from(lengths[index] * total)
        };
        lengths[(0..counts.len()).max_by_key(shortfall).unwrap_or(0)] += 1;
        length += 1;
    }
    let runs = NodeState::ALL.into_iter().zip(lengths);
    runs.flat_map(|(state, length)| (0..length).map(move |_| mark(state))).collect()
}

/// Gives each run of marks the colour of its state.
pub fn painted_marks(marks: &str, style: Style) -> String {
    let tone = |shape: char| {
        let shape = if RUNNING.contains(&shape) { RUNNING[1] } else { shape };
        let state = NodeState::ALL.into_iter().find(|&state| mark(state) == shape);
        Value::from(state).tone()
    };
    let marks: Vec<char> = marks.chars().collect();
    let runs = marks.chunk_by(|&a, &b| tone(a) == tone(b));
    runs.map(|run| painted(&String::from_iter(run), tone(run[0]), style)).collect()
}

/// Each line starts with the name of its first node.
pub fn write_map(out: &mut impl Write, nodes: &[MapNode], style: Style) -> io::Result<()> {
    let label_width = nodes.iter().map(|node| width(&printable(node.name))).max().unwrap_or(0);
    let room = style.width.unwrap_or(USUAL_WIDTH).saturating_sub(label_width + 1);
    let node_mark = |node: &MapNode| match node.state {
        NodeState::Running => RUNNING[(node.percent_full as usize * 3 / 100).min(2)],
        state => mark(state),
    };
    for line in nodes.chunks((room / (RUN_LENGTH + 1)).max(1) * RUN_LENGTH) {
        let label = printable(line[0].name);
        write!(out, "{label}{} ", " ".repeat(label_width - width(&label)))?;
        for run in line.chunks(RUN_LENGTH) {
            write!(
                out,
                " {}",
                painted_marks(&String::from_iter(run.iter().map(node_mark)), style)
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The mark of each state that occurs, with its number of nodes.
pub fn write_legend(
    out: &mut impl Write,
    counts: &StateCounts,
    of_map: bool,
    style: Style,
) -> io::Result<()> {
    let mut used = 0;
    for (state, count) in NodeState::ALL.into_iter().zip(counts).filter(|(_, count)| **count > 0) {
        let (marks, remark) = match state {
            NodeState::Running if of_map => (String::from_iter(RUNNING), " (by how full)"),
            _ => (mark(state).to_string(), ""),
        };
        let words = format!(" {count} {}{remark}", state.label().to_lowercase());
        let entry_width = width(&marks) + words.len();
        let (separator, start) = match used {
            0 => ("", 0),
            _ if used + 2 + entry_width > style.width.unwrap_or(USUAL_WIDTH) => ("\n", 0),
            _ => ("  ", used + 2),
        };
        write!(out, "{separator}{}{words}", painted_marks(&marks, style))?;
        used = start + entry_width;
    }
    writeln!(out, "{}", if used == 0 { "No nodes." } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_is_in_proportion_and_hides_no_state() {
        assert_eq!(bar(&[2, 4, 8, 0, 0, 0, 0]), "··▄▄▄▄████████");
        assert_eq!(bar(&[0, 0, 9998, 0, 0, 1, 1]), "████████████ox");
        assert_eq!(bar(&[0; 7]), "");
    }
}
