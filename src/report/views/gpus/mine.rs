//! `gpus --me`: how many GPUs of each type the viewer could start a job on now, and how.

use crate::{
    error::Result,
    model::{Cluster, Partition},
    report::{
        fields::layout::Layout,
        page::{Block, Paragraph},
        views::fit::{command_line::CommandLine, tester::Tester},
        wording::{assumptions, changes::sbatch_option, missing::require_nodes_and_partitions},
    },
    scheduler::{
        Request, Scheduler, Submitter,
        advice::{
            alternatives::Change,
            most_gpus::{GpuSearch, Most},
        },
    },
    totals::{gpus::GpuTotals, subset::Subset},
};

pub struct Mine {
    /// What sbatch's variables make of every job.
    pub usual: Request,
    /// `None` where Slurm cannot be asked.
    pub tester: Option<Tester>,
}

impl Mine {
    pub fn layout() -> Layout<GpuTotals> {
        #[rustfmt::skip]
        let names = [
            "type", "mine", "total", "free", "in_use", "stranded", "unavailable", "unknown",
            "most_free", "queued", "blocked", "next_free",
        ];
        Layout::of_fields(&names).dispensing(&["total", "most_free", "unknown"])
    }

    /// Returns the commands, for the page.
    pub fn fill_in(&self, types: &mut [GpuTotals], subset: &Subset) -> Result<Block<'static>> {
        let cluster = subset.cluster;
        require_nodes_and_partitions(cluster)?;
        let (scheduler, submitter) = (Scheduler::new(cluster), Submitter::viewer(cluster));
        let ask = |job: &Request| self.tester.as_ref()?.ask(&command(cluster, job))?.ok();
        let partitions: Vec<&Partition> =
            cluster.partitions.iter().filter(|it| subset.has_partition(&it.name)).collect();
        let search = GpuSearch {
            scheduler: &scheduler,
            submitter: &submitter,
            usual: &self.usual,
            partitions: &partitions,
            ask: self.tester.is_some().then_some(&ask),
        };

        let mut lines = Vec::new();
        for row in types.iter_mut() {
            row.mine = match search.most(&row.kind) {
                Most::Found { count, job, preempts } => {
                    let (command, how) = (
                        command(cluster, &job).to_string(),
                        if preempts { ", by preempting" } else { "" },
                    );
                    lines.push(Paragraph::Text(format!(
                        "You can start on {count} {} now{how}:",
                        row.kind
                    )));
                    lines.push(Paragraph::Command(command.clone()));
                    row.mine_command = Some(command);
                    Some(count)
                }
                Most::None => Some(0),
                Most::InDoubt => None,
            };
        }
        let lacking =
            types.iter().find(|row| row.mine.is_none_or(|it| it == 0 && row.counts.free > 0));
        lines.push(Paragraph::Text(match lacking {
            Some(row) => format!(
                "`cinfo fit --gres={} -t 1h` tells more of {}.",
                GpuSearch::gres(&row.kind, 1),
                row.kind
            ),
            None if lines.is_empty() => "You can start on no GPU now.".to_owned(),
            None => "Add your script. `cinfo fit` tries a longer or larger job.".to_owned(),
        }));
        lines.extend(
            assumptions::gaps(cluster, &submitter, &self.usual).into_iter().map(Paragraph::Caveat),
        );
        Ok(Block::Prose(lines))
    }
}

fn command(cluster: &Cluster, job: &Request) -> CommandLine {
    let nodes = job.nodes.as_ref().map(|nodes| *nodes.start()).filter(|&nodes| nodes > 1);
    let spelt = [job.time.map(Change::Time), job.memory.map(Change::Memory)];
    let options = [
        cluster.remote_name().map(|name| ("clusters", name.to_owned())),
        job.partitions.first().map(|name| ("partition", name.clone())),
        job.account.clone().map(|name| ("account", name)),
        job.qos.first().map(|name| ("qos", name.clone())),
        nodes.map(|nodes| ("nodes", nodes.to_string())),
        job.gres.first().map(|gres| ("gres", gres.to_string())),
    ];
    let options = options.into_iter().chain(spelt.map(|change| sbatch_option(&change?, job)));
    CommandLine::sbatch(options.flatten().map(|(name, value)| (name, Some(value))).collect())
}
