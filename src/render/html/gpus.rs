//! A card for each type of GPU.

use maud::{Markup, html};

use super::words::{counted, number};
use crate::{
    process::printable::printable, report::views::status::StatusPage, totals::gpus::GpuTotals,
};

pub fn section(page: &StatusPage) -> Markup {
    html! {
        section #gpus {
            h2 { "GPUs" }
            div.types { @for totals in &page.gpus { (card(totals)) } }
            p.quiet {
                "A free GPU is one that a job could have now."
                @if page.totals.gpus.stranded > 0 {
                    " A stranded one is unused, but its node is out of CPUs or memory."
                }
                @if let Some(count @ 1..) = page.gpus_queued_untyped {
                    " Queued jobs also ask for " (counted(count, "GPU")) " of any type."
                }
            }
        }
    }
}

fn card(GpuTotals { kind, counts, most_free, queued, .. }: &GpuTotals) -> Markup {
    let parts = [
        ("free", "Free", counts.free),
        ("in-use", "In use", counts.in_use),
        ("stranded", "Stranded", counts.stranded),
        ("unavailable", "Unavailable", counts.unavailable),
        ("unknown", "Use unknown", counts.unknown),
    ];
    let parts = || parts.into_iter().filter(|&(_, _, count)| count > 0);
    html! {
        article.card {
            h3 { (printable(kind)) }
            p.figure { b { (number(counts.free)) } " free of " (number(counts.total())) }
            div.bar aria-hidden="true" {
                @for (class, _, count) in parts() { i class=(class) style={ "flex:" (count) } {} }
            }
            dl.pairs {
                @for (class, name, count) in parts() {
                    dt { i class={ "swatch " (class) } {} (name) }
                    dd { (number(count)) }
                }
            }
            dl.pairs.demand {
                dt { "Most free on a node" }
                dd { (number(*most_free)) }
                @if let Some(queued) = queued {
                    dt { "Queued for" }
                    dd { (number(*queued)) }
                }
            }
        }
    }
}
