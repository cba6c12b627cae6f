//! `cinfo html`: what a public status page says, taken from the other views.

use std::{borrow::Borrow, cmp::Reverse};

use jiff::Timestamp;

use super::{gpus::Gpus, overview};
use crate::{
    error::Result,
    model::{Cluster, Job, JobState, NameList, Needs, Origin, PartitionState},
    report::{
        View,
        fields::{Row, Scope, layout::Layout, table::Table},
        filters::NodeFilter,
        page::MapNode,
        wording::missing::{jobs_warning, require, why_reservations_are_unknown},
    },
    totals::{
        gpus::{self, GpuTotals},
        groups::{self, Grouping, NodeGroup, Shared},
        holders::{HolderKind, by_holder},
        nodes::NodeTotals,
        problems::{Cause, Maintenance, Problem, coming_maintenance, out_of_service},
        subset::{Subset, is_among},
    },
};

/// More would make a page that is slow to load and that nobody reads.
const MAX_JOBS: usize = 500;

pub struct Status {
    pub filter: NodeFilter,
    pub title: Option<String>,
    pub grouping: Grouping,
    pub shown: Vec<Private>,
}

/// What a page leaves out unless it is asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Private {
    /// Admins' reasons, and the names of reservations.
    Reasons,
    Users,
    Jobs,
}

pub struct StatusPage<'a> {
    pub title: String,
    pub time: Timestamp,
    /// Saved text does not tell when it was saved, so the time is only that of the page.
    pub is_from_saved_text: bool,
    pub totals: NodeTotals,
    /// The earliest that is coming.
    pub next_maintenance: Option<Maintenance>,
    pub gpus: Vec<GpuTotals>,
    pub gpus_queued_untyped: Option<u64>,
    pub groups: Vec<MappedGroup<'a>>,
    pub sections: Vec<Section<'a>>,
    pub warnings: Vec<String>,
}

pub struct MappedGroup<'a> {
    pub name: String,
    pub group: NodeGroup,
    /// Whether a job could have its free CPUs, which it cannot through a partition that is not up.
    pub takes_jobs: bool,
    pub map: Vec<MapNode<'a>>,
}

/// A titled table, with a note below it or in its place.
pub struct Section<'a> {
    pub title: &'static str,
    pub table: Option<Table<'a>>,
    pub note: Option<String>,
}

impl<'a> Section<'a> {
    /// Without rows, it says `if_empty`.
    fn new(title: &'static str, table: Table<'a>, if_empty: &str) -> Self {
        match table.rows.count() {
            0 => Self::note(title, if_empty),
            _ => Self { title, table: Some(table), note: None },
        }
    }

    fn note(title: &'static str, note: &str) -> Self {
        Self { title, table: None, note: Some(note.to_owned()) }
    }
}

impl Status {
    pub fn needs(&self) -> Needs {
        let gpus = Gpus::usual();
        Needs { reservations: true, ..gpus.needs() }
    }

    pub fn page<'a>(&'a self, cluster: &'a Cluster) -> Result<StatusPage<'a>> {
        require(&cluster.nodes, "node")?;
        let subset = self.filter.select(cluster)?;
        let scope = self.filter.partitions.scope(cluster);
        let mut warnings = Vec::from_iter(jobs_warning(cluster, "the queues are"));
        let coming = coming_maintenance(&subset, self.filter.is_set());
        if coming.is_none() {
            let cause = why_reservations_are_unknown(cluster);
            warnings.push(format!("upcoming maintenance is unknown: {cause}"));
        }
        let next_maintenance = coming.iter().flatten().find(|work| work.has_maint_flag).cloned();

        let mut sections = vec![
            self.partitions(&subset, scope),
            self.outages(&subset, scope),
            self.maintenance(coming, scope),
        ];
        sections.extend(self.shows(Private::Users).then(|| users(&subset, scope)));
        sections.extend(self.shows(Private::Jobs).then(|| self.jobs(&subset, scope)));
        let named = || format!("{} status", cluster.name.as_deref().unwrap_or("Cluster"));
        Ok(StatusPage {
            title: self.title.clone().unwrap_or_else(named),
            time: cluster.now,
            is_from_saved_text: cluster.origin == Origin::File,
            totals: NodeTotals::of(&subset.nodes, &subset, subset.partitions),
            next_maintenance,
            gpus: gpus::by_type(&subset),
            gpus_queued_untyped: gpus::untyped_demand(&subset, JobState::Queued),
            groups: self.groups(&subset),
            sections,
            warnings,
        })
    }

    fn shows(&self, private: Private) -> bool {
        self.shown.contains(&private)
    }

    fn groups<'a>(&self, subset: &Subset<'a>) -> Vec<MappedGroup<'a>> {
        let mapped = |(shared, nodes): (Shared, Vec<_>)| {
            let group = NodeGroup::new(shared, &nodes, subset);
            MappedGroup {
                name: spelt_out(&group.shared),
                takes_jobs: overview::takes_jobs(&group, subset.cluster),
                map: nodes.into_iter().map(overview::map_node).collect(),
                group,
            }
        };
        groups::members(subset, self.grouping).into_iter().map(mapped).collect()
    }

    fn partitions<'a>(&self, subset: &Subset, scope: Scope<'a>) -> Section<'a> {
        let rows = self.filter.partition_totals(subset);
        let mut fields = vec![
            ("name", "Partition"),
            ("state", "State"),
            ("time_limit", "Time limit"),
            ("nodes", "Idle nodes"),
            ("cpus", "Free CPUs"),
        ];
        let has_gpus = subset.nodes.iter().any(|node| !node.gpus.is_empty());
        fields.extend(has_gpus.then_some(("gpus", "Free GPUs")));
        let mut notes = vec!["Partitions may share nodes."];
        if subset.cluster.all_jobs().is_some() {
            fields.extend([
                ("jobs_running", "Running"),
                ("jobs_queued", "Queued"),
                ("jobs_blocked", "Blocked"),
            ]);
            notes.push("Queued jobs wait for resources, and blocked jobs for something else.");
        } else {
            notes.push("The queues are not known.");
        }
        let mut records = rows.iter().filter_map(|row| row.record.as_ref());
        if records.any(|record| record.state != PartitionState::Up) {
            notes.push("What is in brackets cannot be had until its partition is up.");
        }
        let mut section = Section::new("Partitions", table(rows, &fields, scope), "None is shown.");
        section.note.get_or_insert(notes.join(" "));
        section
    }

    fn outages<'a>(&self, subset: &Subset, scope: Scope<'a>) -> Section<'a> {
        let mut problems = out_of_service(subset);
        let mut fields = vec![
            ("state", "State"),
            ("node_count", "Nodes"),
            ("cpus", "CPUs"),
            ("gpus", "GPUs"),
            ("since", "Since"),
            ("nodes", "Names"),
        ];
        if self.shows(Private::Reasons) {
            problems.sort_by_cached_key(|problem| (Reverse(problem.state), problem.reason()));
            fields.push(("reason", "Reason"));
            fields.extend(self.shows(Private::Users).then_some(("users", "Set by")));
        } else {
            problems = problems.chunk_by(|a, b| a.state == b.state).map(without_reasons).collect();
        }
        Section::new("Out of service", table(problems, &fields, scope), "Every node is in service.")
    }

    fn maintenance<'a>(&self, coming: Option<Vec<Maintenance>>, scope: Scope<'a>) -> Section<'a> {
        let title = "Coming maintenance";
        let Some(coming) = coming else {
            return Section::note(title, "Whether any is planned is not known.");
        };
        let mut fields = vec![
            ("start_time", "From"),
            ("end_time", "Until"),
            ("node_count", "Nodes"),
            ("nodes", "Names"),
        ];
        // Slurm names a reservation after its first user, unless the admin gives a name.
        fields.extend(self.shows(Private::Reasons).then_some(("name", "Reservation")));
        let has_others = coming.iter().any(|work| !work.has_maint_flag);
        fields.extend(has_others.then_some(("maint", "Maintenance")));
        let mut section = Section::new(title, table(coming, &fields, scope), "None is planned.");
        if has_others {
            let note = "Other reservations are listed if they take most of a partition.";
            section.note = Some(note.to_owned());
        }
        section
    }

    fn jobs<'a>(&self, subset: &Subset<'a>, scope: Scope<'a>) -> Section<'a> {
        let Some(mut jobs) = jobs_in(subset) else {
            return Section::note("Jobs", "They are not known.");
        };
        jobs.sort_by_cached_key(|job| (job.state, job.place_in_order()));
        let more = jobs.split_off(jobs.len().min(MAX_JOBS)).len();
        let mut fields = vec![("id", "Job"), ("name", "Name")];
        fields.extend(self.shows(Private::Users).then_some(("user", "User")));
        fields.extend([
            ("partitions", "Partition"),
            ("state", "State"),
            ("node_count", "Nodes"),
            ("time_limit", "Time limit"),
        ]);
        let mut section =
            Section::new("Jobs", table::<Job>(jobs, &fields, scope), "There are none.");
        if more > 0 {
            section.note =
                Some(format!("These are the first {MAX_JOBS}; {more} more are left out."));
        }
        section
    }
}

fn users<'a>(subset: &Subset, scope: Scope<'a>) -> Section<'a> {
    let Some(jobs) = jobs_in(subset) else {
        return Section::note("Users", "Their jobs are not known.");
    };
    let rows = by_holder(&jobs, HolderKind::User, None, |kind| is_among(kind, subset.gpu_types));
    let fields = [
        ("name", "User"),
        ("jobs_running", "Running"),
        ("cpus_running", "CPUs held"),
        ("gpus_running", "GPUs held"),
        ("jobs_queued", "Queued"),
        ("jobs_blocked", "Blocked"),
    ];
    Section::new("Users", table(rows, &fields, scope), "Nobody has a job.")
}

fn jobs_in<'a>(subset: &Subset<'a>) -> Option<Vec<&'a Job>> {
    let counts =
        |job: &&Job| job.state != JobState::Finished && subset.has_any_partition(&job.partitions);
    Some(subset.cluster.all_jobs()?.iter().filter(counts).collect())
}

/// Problems of one state as one, so that not even the grouping tells of the reasons.
fn without_reasons(alike: &[Problem]) -> Problem {
    Problem {
        state: alike[0].state,
        cause: Cause::Flags(Vec::new()),
        nodes: alike.iter().flat_map(|problem| problem.nodes.clone()).collect(),
        draining: Vec::new(),
        users: NameList::default(),
        since: alike.iter().filter_map(|problem| problem.since).min(),
        cpus: alike.iter().map(|problem| problem.cpus).sum(),
        gpus: alike.iter().map(|problem| problem.gpus).sum(),
        empty_by: None,
    }
}

/// A kind reads as `64 CPUs, 512 GB, 4 × a100`, for readers who do not know the short form.
fn spelt_out(shared: &Shared) -> String {
    let Shared::Kind(kind) = shared else {
        return overview::name(shared);
    };
    let (amount, unit) = overview::memory(kind.mem_mib);
    let gpus = kind.gpus.iter().map(|(kind, count)| format!(", {count} × {kind}"));
    format!("{} CPUs, {amount} {unit}B{}", kind.cpus, gpus.collect::<String>())
}

/// `fields` has the name of each field with its heading on the page.
fn table<'a, R: Row>(
    rows: Vec<impl Borrow<R> + 'a>,
    fields: &[(&str, &str)],
    scope: Scope<'a>,
) -> Table<'a> {
    let (names, headings): (Vec<&str>, Vec<&str>) = fields.iter().copied().unzip();
    let mut table = Layout::<R>::of_fields(&names).table(rows, scope);
    let columns = table.columns.iter().zip(headings);
    table.columns = columns.map(|(column, heading)| column.clone().headed(heading)).collect();
    table
}
