//! The views that keys lead to. Each is one of the plain commands.

use crate::{
    model::hostlist::{self, Hostlist},
    render::Format,
    report::{
        View,
        fields::{Subject, layout::Layout},
        filters::{HostSet, NodeFilter, PartitionFilter, jobs::JobFilter},
        views::{
            gpus::Gpus,
            job::JobCard,
            jobs::Jobs,
            limits::{Limits, Whose},
            node_detail::NodeDetail,
            nodes::Nodes,
            overview::Overview,
            partitions::Partitions,
            problems::Problems,
            reservations::Reservations,
            who::Who,
        },
    },
    totals::{groups::Grouping, holders::HolderKind},
};

pub struct Destination {
    pub title: String,
    pub view: Box<dyn View>,
    pub format: Format,
    /// As `--all`.
    pub all: bool,
}

impl Destination {
    /// The command as it was typed.
    pub fn start(view: Box<dyn View>, format: Format, all: bool) -> Self {
        Self { title: "start".to_owned(), view, format, all }
    }

    fn new(title: &str, view: impl View + 'static, all: bool) -> Self {
        Self { title: title.to_owned(), view: Box::new(view), format: Format::Table, all }
    }

    /// Those of the digits from 1.
    pub fn tabs(all: bool) -> [Self; 9] {
        let (filter, jobs) = (NodeFilter::default, JobFilter::default);
        let overview = Overview {
            filter: filter(),
            layout: Layout::usual(),
            grouping: Grouping::Kind,
            draws_map: false,
            has_page: true,
        };
        let who = Who { filter: jobs(), layout: Layout::usual(), kind: HolderKind::User };
        [
            Self::new("overview", overview, all),
            Self::new("nodes", nodes(filter()), all),
            Self::new("gpus", Gpus::usual(), all),
            Self::new(
                "partitions",
                Partitions { filter: filter(), layout: Layout::usual(), since: None },
                all,
            ),
            Self::new("jobs", Jobs { filter: jobs(), layout: Layout::usual() }, all),
            Self::new("who", who, all),
            Self::new("problems", Problems { filter: filter(), layout: Layout::usual() }, all),
            Self::new("limits", Limits { whose: Whose::Viewer, layout: Layout::usual() }, all),
            Self::new(
                "reservations",
                Reservations { hosts: None, layout: Layout::usual(), lists_overlaps: true },
                all,
            ),
        ]
    }

    /// The view that tells more of a row, if there is one.
    pub fn about(subject: Subject, all: bool) -> Option<Self> {
        let any = NodeFilter::default();
        Some(match subject {
            Subject::Nodes(names) if names.is_empty() => return None,
            Subject::Nodes(names) => {
                let title = hostlist::compress(names.iter().map(String::as_str));
                let hosts = HostSet::new(&[title.parse::<Hostlist>().ok()?]);
                if names.len() == 1 {
                    let card = NodeDetail { hosts, layout: Layout::complete(), lists_jobs: true };
                    Self::new(&title, card, all)
                } else {
                    let title = format!("{} nodes", names.len());
                    Self::new(&title, nodes(NodeFilter { hosts: Some(hosts), ..any }), all)
                }
            }
            Subject::Partition(name) => {
                let (title, partitions) = (format!("{name} nodes"), PartitionFilter(vec![name]));
                Self::new(&title, nodes(NodeFilter { partitions, ..any }), all)
            }
            Subject::GpuType(name) => {
                let (title, gpu_types) = (format!("{name} nodes"), vec![name]);
                Self::new(&title, nodes(NodeFilter { gpu_types, ..any }), all)
            }
            Subject::Job(id) => {
                let title = format!("job {id}");
                Self::new(&title, JobCard { ids: vec![id], layout: Layout::usual() }, all)
            }
        })
    }
}

fn nodes(filter: NodeFilter) -> Nodes {
    Nodes { filter, layout: Layout::usual(), shows_nodes: true, shows_summary: true }
}
