//! The status page: one file, with no script.
//!
//! maud escapes every value. Text from Slurm also goes through [`printable`], as a character that
//! reorders a line in a terminal does so in a browser too.

mod gpus;
mod nodes;
mod table;
mod words;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::words::{counted, doubt, number, time};
use crate::{
    model::NodeState,
    process::printable::printable,
    report::views::status::{Section, StatusPage},
    totals::problems::Maintenance,
};

/// The browser runs and fetches nothing, whatever the page holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub fn write(out: &mut dyn Write, page: &StatusPage) -> io::Result<()> {
    let title = printable(&page.title);
    let titles = (!page.gpus.is_empty()).then_some("GPUs").into_iter().chain(["Nodes"]);
    let titles = titles.chain(page.sections.iter().map(|section| section.title));
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                // Without this, a browser asks the server for an icon.
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (title) }
                    @if page.is_from_saved_text {
                        p.quiet { "Made " (time(page.time)) " from saved records" }
                    } @else {
                        p.quiet { "As of " (time(page.time)) }
                    }
                    nav.quiet {
                        @for title in titles { a href={ "#" (anchor(title)) } { (title) } }
                    }
                }
                main {
                    (summary(page))
                    @if let Some(work) = &page.next_maintenance { (notice(work)) }
                    @if !page.gpus.is_empty() { (gpus::section(page)) }
                    (nodes::section(page))
                    @for each in &page.sections { (section(each)) }
                }
                footer.quiet { "Made by cinfo from Slurm's records. Reload for newer figures." }
            }
        }
    };
    writeln!(out, "{}", document.0)
}

fn summary(page: &StatusPage) -> Markup {
    let all = &page.totals;
    let in_service = NodeState::ALL.into_iter().filter(|state| !state.is_out_of_service());
    let in_service = in_service.map(|state| all.in_state(state)).sum();
    let figures = [
        ("Nodes in service", in_service, all.names.len() as u64, 0),
        ("Idle nodes", all.in_state(NodeState::Idle), all.names.len() as u64, 0),
        ("Free CPUs", all.cpus_free, all.cpus, 0),
        ("Free GPUs", all.gpus.free, all.gpus.total(), all.gpus.unknown),
    ];
    html! {
        dl.summary {
            @for (name, part, whole, unknown) in figures {
                @if whole > 0 {
                    div.card {
                        dt { (name) }
                        dd { b { (number(part)) } " " span { "of " (number(whole)) } (doubt(unknown)) }
                    }
                }
            }
        }
    }
}

fn notice(work: &Maintenance) -> Markup {
    html! {
        p.notice {
            i.mark.maintenance {}
            span {
                b { "Maintenance is planned" } " on " (counted(work.nodes.len(), "node"))
                " from " (time(work.start)) ". "
                a href="#coming-maintenance" { "Details" }
            }
        }
    }
}

fn anchor(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

fn section(section: &Section) -> Markup {
    html! {
        section id=(anchor(section.title)) {
            h2 { (section.title) }
            @if let Some(rows) = &section.table { (table::markup(rows)) }
            @if let Some(note) = &section.note { p.quiet { (note) } }
        }
    }
}
