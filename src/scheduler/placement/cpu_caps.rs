//! What a partition's `MaxCPUsPerNode` and `MaxCPUsPerSocket` leave to a job on one node
//! (`_allocate_sc`).

use super::node_load::NodeLoad;
use crate::{
    model::{Job, Partition},
    scheduler::release_rules::Behaviour,
};

pub struct CpuCaps<'a> {
    pub load: &'a NodeLoad<'a>,
    pub partition: &'a Partition,
    /// The CPUs that the job could have if there were no cap.
    pub free: u64,
}

impl CpuCaps<'_> {
    /// The most CPUs that the job surely may have. A job that needs the whole node gets none if
    /// `MaxCPUsPerNode` is the cap that binds.
    pub fn left(&self, is_whole_node: bool) -> u64 {
        if !self.apply() {
            return u64::MAX;
        }
        let counted = self.cpus_of_partition();
        let (on_node, on_sockets) = (self.left_on_node(counted), self.left_on_sockets(counted));
        let is_refused = is_whole_node && on_node < on_sockets.min(self.free);
        if is_refused { 0 } else { on_node.min(on_sockets) }
    }

    /// Whether a cap may keep `cpus` from the job all the same. Until a partition has had its first
    /// job, on any node, some releases count every CPU that is not free against it.
    pub fn may_count_others(&self, cpus: u64) -> bool {
        let NodeLoad { cluster, node, .. } = self.load;
        let counted = u64::from(node.cpus_total).saturating_sub(self.free);
        if !self.apply()
            || counted == 0
            || self.has(Behaviour::CapsCountOnlyTheirPartition)
            || cluster.has_running_job(&self.partition.name)
        {
            return false;
        }
        cpus > self.left_on_sockets(counted)
            || (self.has(Behaviour::NodeCapCountsOthers) && cpus > self.left_on_node(counted))
    }

    /// `select/linear` does not cap a node.
    fn apply(&self) -> bool {
        self.partition.caps_cpus() && !self.load.cluster.settings().selection.is_linear()
    }

    fn has(&self, behaviour: Behaviour) -> bool {
        behaviour.holds(self.load.cluster.settings())
    }

    /// The most that the partition's jobs may hold of the node.
    fn cpus_of_partition(&self) -> u64 {
        let Self { load, partition, .. } = self;
        let (in_use, threads) = (load.cpus(), load.node.cpus_on_core());
        if load.cluster.all_jobs().is_none() {
            return in_use;
        }
        // A job's record gives only its total, of which each of its other nodes has at least one.
        // Slurm counts whole cores here, even where it hands out single CPUs.
        let at_most = |job: &Job| {
            let total = job.allocated.as_ref().and_then(|held| held.cpus);
            let here = total.map_or(in_use, |total| total.saturating_sub(job.nodes.len() - 1));
            here.div_ceil(threads).saturating_mul(threads)
        };
        let of_partition = load.staying().filter(|job| job.partitions.contains(&partition.name));
        of_partition.map(at_most).fold(0, u64::saturating_add).min(in_use)
    }

    fn left_on_node(&self, counted: u64) -> u64 {
        let cap = self.partition.max_cpus_per_node.filter(|&cap| cap < self.load.node.cpus_total);
        cap.map_or(u64::MAX, |cap| u64::from(cap).saturating_sub(counted))
    }

    /// Slurm closes a socket once the `counted` CPUs on it reach the cap. libslurm hides which
    /// cores are in use, so they are taken to lie where they leave the least.
    fn left_on_sockets(&self, counted: u64) -> u64 {
        let node = self.load.node;
        let sockets = node.socket_count();
        let (socket, threads) = (u64::from(node.cpus_total) / sockets, node.cpus_on_core());
        let cap = self.partition.max_cpus_per_socket.map(u64::from);
        let Some(cap) = cap.filter(|&cap| cap < socket) else { return u64::MAX };
        let closed = counted.checked_div(cap).unwrap_or(sockets).min(sockets);
        let free = self.free.saturating_sub(closed * (socket - cap));
        let is_each_job_held = self.has(Behaviour::SocketCapHoldsEachJob);
        let most = if is_each_job_held { cap / threads * threads } else { socket };
        on_fewest_sockets(free, socket, most).min((sockets - closed) * most)
    }
}

/// How many of `cpus` a job can use with at `most` so many on a `socket`, if they fill the fewest.
pub fn on_fewest_sockets(cpus: u64, socket: u64, most: u64) -> u64 {
    cpus / socket * most.min(socket) + most.min(cpus % socket)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{placement::node_load::Departed, testing::site};

    /// On a node of two sockets of eight CPUs, of which one job in `holder` has `used`.
    fn ask<T>(release: &str, caps: &str, holder: &str, used: u64, it: fn(&CpuCaps) -> T) -> T {
        let cluster = site(&format!(
            "SLURM_VERSION = {release}; partition main {caps};
             node a CPUTot=16 Sockets=2 CoresPerSocket=8 CPUAlloc={used} State=MIXED;
             running 1 Partition={holder} AllocTRES=cpu={used}"
        ));
        let load = &NodeLoad::new(&cluster, crate::model::NodeIndex(0), Departed::None);
        it(&CpuCaps { load, partition: cluster.partition("main").unwrap(), free: 16 - used })
    }

    #[test]
    fn a_cap_on_sockets_leaves_what_the_worst_layout_would() {
        let left = |release, holder, used| {
            ask(release, "MaxCPUsPerSocket=2", holder, used, |caps| caps.left(false))
        };
        assert_eq!([1, 7, 8, 15].map(|used| left("24.11.5", "other", used)), [4, 3, 2, 1]);
        assert_eq!([1, 2, 4].map(|used| left("24.11.5", "main", used)), [4, 2, 0]);
        assert_eq!([1, 2, 4].map(|used| left("23.11.4", "main", used)), [15, 8, 0]);
    }

    #[test]
    fn only_the_cap_on_the_node_refuses_all_of_it() {
        let refuses = |caps| ask("24.11.5", caps, "other", 0, |caps| caps.left(true) == 0);
        let caps = ["MaxCPUsPerNode=15", "MaxCPUsPerNode=16", "MaxCPUsPerSocket=2"];
        assert_eq!(caps.map(refuses), [true, false, false]);
    }

    #[test]
    fn some_releases_count_others_until_the_partition_has_had_a_job() {
        let by_release = |caps| {
            ["23.11.4", "24.11.5", "26.05.3"]
                .map(|release| ask(release, caps, "other", 4, |caps| caps.may_count_others(1)))
        };
        assert_eq!(by_release("MaxCPUsPerNode=4"), [false, true, false]);
        assert_eq!(by_release("MaxCPUsPerSocket=2"), [true, true, false]);
        assert_eq!(by_release("MaxCPUsPerNode=5 MaxCPUsPerSocket=3"), [false; 3]);
    }
}
