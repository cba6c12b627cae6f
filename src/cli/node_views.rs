//! The arguments of the views of nodes.

use super::{
    filters::{NodeFilterArgs, hostlist},
    fit,
    options::{CommonArgs, since},
    show::Show,
};
use crate::{
    error::Result,
    model::{Since, hostlist::Hostlist},
    render::Format,
    report::{
        View,
        fields::{Row, layout::Layout},
        filters::{HostSet, NodeFilter},
        views::{
            fit::tester::Tester,
            gpus::{Gpus, Strudel, mine::Mine},
            node_detail::NodeDetail,
            nodes::Nodes,
            overview::Overview,
            partitions::Partitions,
            reservations::Reservations,
        },
    },
    scheduler::Request,
    source::sbatch_test,
    totals::groups::Grouping,
};

const STRUDEL_PARTITION: &str = "desktop";

#[derive(clap::Args)]
pub struct NodesArgs {
    /// Leave out the node table
    #[arg(long, help_heading = "Output", conflicts_with_all = ["names", "hostlist"])]
    no_nodes: bool,

    /// Leave out the summary
    #[arg(long, help_heading = "Output")]
    no_summary: bool,

    /// Print available and used GPUs as JSON, for the partition desktop or -p
    #[arg(long, help_heading = "Output", conflicts_with_all = ["csv", "names", "hostlist", "fields"])]
    strudel: bool,

    #[command(flatten)]
    filter: NodeFilterArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl NodesArgs {
    pub fn resolve(self) -> Result<Show> {
        let (mut filter, layout) = (self.filter.resolve(), self.common.layout()?);
        if self.strudel {
            if !filter.partitions.is_set() {
                filter.partitions.0.push(STRUDEL_PARTITION.to_owned());
            }
            return Ok(Show { format: Format::Json, ..self.common.show(Strudel { filter })? });
        }
        self.common.show(Nodes {
            filter,
            layout,
            shows_nodes: !self.no_nodes,
            shows_summary: !self.no_summary,
        })
    }
}

#[derive(clap::Args)]
pub struct OverviewArgs {
    /// Group the nodes by
    #[arg(long, value_name = "WHAT", default_value = "kind")]
    by: Grouping,

    /// Draw a mark for each node, by its state and how full it is
    #[arg(long)]
    map: bool,

    #[command(flatten)]
    filter: NodeFilterArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl OverviewArgs {
    pub fn resolve(self) -> Result<Show> {
        let (filter, layout) = (self.filter.resolve(), self.common.layout()?);
        let has_page = self.common.format() == Format::Table;
        self.common.show(Overview {
            filter,
            layout,
            grouping: self.by,
            draws_map: self.map,
            has_page,
        })
    }
}

#[derive(clap::Args)]
pub struct NodeArgs {
    /// The nodes, such as g01 or g[01-04]
    #[arg(value_name = "HOSTLIST", required = true, value_parser = hostlist)]
    hosts: Vec<Hostlist>,

    #[command(flatten)]
    common: CommonArgs,
}

impl NodeArgs {
    pub fn resolve(self) -> Result<Show> {
        let layout = self.common.customise(match self.common.format() {
            Format::Json | Format::Csv { .. } => Layout::complete(),
            _ => Layout::complete().without_cluster(),
        })?;
        let lists_jobs = !self.common.prints_one_table();
        self.common.show(NodeDetail { hosts: HostSet::new(&self.hosts), layout, lists_jobs })
    }
}

// The arguments of any view that adds up the chosen nodes.
#[derive(clap::Args)]
pub struct FilteredArgs {
    #[command(flatten)]
    filter: NodeFilterArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl FilteredArgs {
    pub fn resolve<R: Row, V: View + 'static>(
        self,
        view: fn(NodeFilter, Layout<R>) -> V,
    ) -> Result<Show> {
        let view = view(self.filter.resolve(), self.common.layout()?);
        self.common.show(view)
    }
}

#[derive(clap::Args)]
pub struct GpusArgs {
    /// Add how many you could start a job on now, and the command for it
    #[arg(long, conflicts_with_all = ["nodelist", "state", "constraint", "usable"])]
    me: bool,

    /// Never ask `sbatch --test-only`, which uses up a job id
    #[arg(long, requires = "me")]
    no_confirm: bool,

    #[command(flatten)]
    rest: FilteredArgs,
}

impl GpusArgs {
    pub fn resolve(self) -> Result<Show> {
        let Self { me, no_confirm, rest: FilteredArgs { filter, mut common } } = self;
        let (timeout, can_test) =
            (common.timeout(), common.is_live() && !common.is_watching() && !no_confirm);
        let test = move |options| sbatch_test::run("sbatch", options, None, timeout);
        let mine = me.then(|| -> Result<Mine> {
            let usual = if common.is_live() {
                fit::usual_request(&mut common)?
            } else {
                Request::default()
            };
            Ok(Mine { usual, tester: can_test.then(|| Tester::new(Box::new(test), false)) })
        });
        let (mine, layout) = (mine.transpose()?, common.layout_or(me.then(Mine::layout))?);
        common.show(Gpus { filter: filter.resolve(), layout, mine })
    }
}

#[derive(clap::Args)]
pub struct PartitionsArgs {
    /// Add the real waits of this time: 7d, 2h, today or a date
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Since>,

    #[command(flatten)]
    rest: FilteredArgs,
}

impl PartitionsArgs {
    pub fn resolve(self) -> Result<Show> {
        let Self { since, rest: FilteredArgs { filter, common } } = self;
        let layout = common.layout_or(since.map(|_| Partitions::past_layout()))?;
        common.show(Partitions { filter: filter.resolve(), layout, since })
    }
}

#[derive(clap::Args)]
pub struct ReservationsArgs {
    /// Only those that take some of these nodes, as a hostlist such as g[01-04]
    #[arg(short = 'w', long, value_name = "HOSTLIST", value_parser = hostlist, help_heading = "Filters")]
    nodelist: Vec<Hostlist>,

    #[command(flatten)]
    common: CommonArgs,
}

impl ReservationsArgs {
    pub fn resolve(self) -> Result<Show> {
        let hosts = (!self.nodelist.is_empty()).then(|| HostSet::new(&self.nodelist));
        let lists_overlaps = !self.common.prints_one_table();
        let view = Reservations { hosts, layout: self.common.layout()?, lists_overlaps };
        self.common.show(view)
    }
}
