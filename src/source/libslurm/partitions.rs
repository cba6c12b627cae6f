//! `partition_info_msg_t` to [`Partition`]s.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use slurm_sys as sys;

use super::{
    Library, config,
    message::{Message, show_flags},
    values::{Strings, array, finite, memory_limit, minutes},
};
use crate::error::SlurmError;
use crate::model::{AccessList, NameList, Node, Partition, PartitionState, time::Limit};

pub struct Listed {
    pub partition: Partition,
    /// Its nodes, as slots of the controller's table.
    slots: Vec<RangeInclusive<usize>>,
}

pub fn load(library: &Library, all: bool) -> Result<Vec<Listed>, SlurmError> {
    // SAFETY: the call and its partner; the reply holds `record_count` partitions and their parts.
    unsafe {
        let call = |reply| library.slurm_load_partitions(0, reply, show_flags(all));
        let message =
            Message::load(library, "partitions", call, library.slurm_free_partition_info_msg)?;
        let mut strings = Strings::default();
        let records = array(message.partition_array, message.record_count).iter();
        Ok(records.filter_map(|raw| listed(library, raw, &mut strings)).collect())
    }
}

/// Tells each node its partitions. The table may have changed between the two replies.
pub fn place_nodes(partitions: &[Listed], slots: &mut [Option<Node>]) {
    for Listed { partition, slots: ranges } in partitions {
        let mut extended: HashMap<NameList, NameList> = HashMap::default();
        for range in ranges {
            let within = slots.iter_mut().take(range.end() + 1).skip(*range.start());
            for node in within.flatten() {
                let longer = extended
                    .entry(std::mem::take(&mut node.partitions))
                    .or_insert_with_key(|names| names.iter().chain([&*partition.name]).collect());
                node.partitions = longer.clone();
            }
        }
    }
}

/// # Safety
/// `raw` must be part of a reply.
unsafe fn listed(
    library: &Library,
    raw: &sys::partition_info_t,
    strings: &mut Strings,
) -> Option<Listed> {
    #[cfg_attr(slurm_since = "24.05", expect(clippy::useless_conversion))]
    let has = |flag: u32| u32::from(raw.flags) & flag != 0;
    let jobs_per_cpu = raw.max_share & !sys::SHARED_FORCE;
    // SAFETY: each pointer in a reply is null or valid.
    unsafe {
        let partition = Partition {
            name: strings.share(raw.name)?,
            state: match raw.state_up {
                sys::PARTITION_UP => PartitionState::Up,
                sys::PARTITION_DOWN => PartitionState::Down,
                sys::PARTITION_DRAIN => PartitionState::Drain,
                _ => PartitionState::Inactive,
            },
            is_default: has(sys::PART_FLAG_DEFAULT),
            is_hidden: has(sys::PART_FLAG_HIDDEN),
            max_time: minutes(raw.max_time).unwrap_or(Limit::Unlimited),
            default_time: minutes(raw.default_time),
            min_nodes: raw.min_nodes,
            max_nodes: finite(raw.max_nodes),
            max_cpus_per_node: finite(raw.max_cpus_per_node),
            #[cfg(slurm_since = "23.02")]
            max_cpus_per_socket: finite(raw.max_cpus_per_socket),
            #[cfg(not(slurm_since = "23.02"))]
            max_cpus_per_socket: None,
            default_memory: memory_limit(raw.def_mem_per_cpu),
            max_memory: memory_limit(raw.max_mem_per_cpu),
            selection: config::selection(raw.cr_type),
            has_gpu_defaults: !raw.job_defaults_list.is_null()
                && library.slurm_list_count(raw.job_defaults_list) > 0,
            whole_nodes: jobs_per_cpu == 0 || has(sys::PART_FLAG_EXCLUSIVE_TOPO),
            exclusive_user: has(sys::PART_FLAG_EXCLUSIVE_USER),
            oversubscribed: jobs_per_cpu > 1 && jobs_per_cpu != raw.max_share,
            root_only: has(sys::PART_FLAG_ROOT_ONLY),
            needs_reservation: has(sys::PART_FLAG_REQ_RESV),
            submit_hosts: strings.share(raw.allow_alloc_nodes),
            groups: AccessList::new(strings.share(raw.allow_groups), None),
            accounts: AccessList::new(
                strings.share(raw.allow_accounts),
                strings.share(raw.deny_accounts),
            ),
            qos: AccessList::new(strings.share(raw.allow_qos), strings.share(raw.deny_qos)),
            total_nodes: Some(raw.total_nodes),
            total_cpus: Some(raw.total_cpus),
        };
        let slots = index_ranges(raw.node_inx);
        Some(Listed { partition, slots })
    }
}

/// # Safety
/// `next` must be null, or point to pairs of first and last index that a single -1 ends.
unsafe fn index_ranges(mut next: *const i32) -> Vec<RangeInclusive<usize>> {
    let mut ranges = Vec::new();
    // SAFETY: a first index that is not the end has a last one, and something, after it.
    unsafe {
        while !next.is_null()
            && let Ok(first) = usize::try_from(*next)
            && let Ok(last) = usize::try_from(*next.add(1))
        {
            ranges.push(first..=last);
            next = next.add(2);
        }
    }
    ranges
}
