//! The overview: each group of nodes with its figures and its map.

use maud::{Markup, html};

use super::words::{counted, doubt, number};
use crate::{
    model::NodeState,
    process::printable::printable,
    report::{
        page::MapNode,
        views::status::{MappedGroup, StatusPage},
    },
    totals::nodes::NodeTotals,
};

/// A Running node that is under a third full, under two thirds, and fuller.
const RUNNING: [&str; 3] = ["running low", "running", "running high"];

pub fn section(page: &StatusPage) -> Markup {
    let density = match page.groups.iter().map(|group| group.map.len()).sum::<usize>() {
        ..400 => "sparse",
        400..3000 => "dense",
        _ => "packed",
    };
    html! {
        section #nodes {
            h2 { "Nodes" }
            ul.legend {
                @for (state, count) in states(&page.totals) {
                    li {
                        i class={ "mark " (word(state)) } {}
                        b { (number(count)) } " " (meaning(state))
                    }
                }
            }
            div class={ "card groups " (density) } {
                @for each in &page.groups { (group(each)) }
                @if page.groups.is_empty() { p.quiet { "None is shown." } }
            }
        }
    }
}

fn group(MappedGroup { name, group, takes_jobs, map }: &MappedGroup) -> Markup {
    let (totals, gpus) = (&group.totals, &group.totals.gpus);
    let cpus_free = if *takes_jobs { totals.cpus_free } else { 0 };
    let states = states(totals).map(|(state, count)| format!("{count} {}", meaning(state)));
    html! {
        article {
            div {
                h3 { (printable(name)) }
                p.quiet {
                    (counted(map.len() as u64, "node")) " · "
                    span { (number(cpus_free)) " of " (number(totals.cpus)) " CPUs free" }
                    @if gpus.total() > 0 {
                        " · "
                        span { (number(gpus.free)) " of " (number(gpus.total())) " GPUs free" }
                        (doubt(gpus.unknown))
                    }
                }
            }
            div.map role="img" aria-label=(states.collect::<Vec<_>>().join(", ")) {
                @for node in map { (mark(node)) }
            }
        }
    }
}

fn mark(&MapNode { name, state, percent_full }: &MapNode) -> Markup {
    let name = printable(name);
    html! {
        @if state == NodeState::Running {
            i class=(RUNNING[(percent_full as usize * 3 / 100).min(2)])
                title={ (name) ": " (percent_full) "% full" } {}
        } @else {
            i class=(word(state)) title={ (name) ": " (meaning(state)) } {}
        }
    }
}

/// The states that occur, each with its number of nodes.
fn states(totals: &NodeTotals) -> impl Iterator<Item = (NodeState, u64)> {
    NodeState::ALL.into_iter().zip(totals.states).filter(|&(_, count)| count > 0)
}

fn word(state: NodeState) -> String {
    state.label().to_lowercase()
}

fn meaning(state: NodeState) -> String {
    match state {
        NodeState::Running => "partly in use".to_owned(),
        NodeState::Maintenance => "in maintenance".to_owned(),
        state => word(state),
    }
}
