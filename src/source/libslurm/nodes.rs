//! `node_info_msg_t` to [`Node`]s.

use std::sync::Arc;

use foldhash::HashMap;
use slurm_sys as sys;

use super::{
    Library,
    message::{Message, show_flags},
    values::{OwnedString, Strings, array, finite, text, time},
};
use crate::error::SlurmError;
use crate::{
    model::{NameList, Node, Reason, Status, gpu},
    process::diagnostics::timed,
};

/// One entry for each slot of the controller's table, which partitions refer to by index.
/// Hidden, future and deleted nodes leave theirs empty.
pub fn load(library: &Library, all: bool) -> Result<Vec<Option<Node>>, SlurmError> {
    // Without the detail there is no GresUsed; without the other, no MIXED.
    let flags = show_flags(all) | sys::SHOW_DETAIL | sys::SHOW_MIXED;
    // SAFETY: the call and its partner; the reply holds `record_count` nodes and their strings.
    unsafe {
        let call = |reply| library.slurm_load_node(0, reply, flags);
        let message = Message::load(library, "nodes", call, library.slurm_free_node_info_msg)?;
        let mut copier = Copier::new(library);
        let slots = array(message.node_array, message.record_count).iter();
        let nodes = timed("copy the nodes", || slots.map(|slot| copier.node(slot)).collect());
        message.free_in_background();
        Ok(nodes)
    }
}

struct Copier<'l> {
    library: &'l Library,
    strings: Strings,
    statuses: HashMap<u32, Status>,
    gpus: gpu::Counter,
}

impl<'l> Copier<'l> {
    fn new(library: &'l Library) -> Self {
        Self {
            library,
            strings: Strings::default(),
            statuses: HashMap::default(),
            gpus: gpu::Counter::default(),
        }
    }

    /// # Safety
    /// `raw` must be part of a reply.
    unsafe fn node(&mut self, raw: &sys::node_info_t) -> Option<Node> {
        // SAFETY: each pointer in a reply is null or valid. A named node has all its parts.
        unsafe {
            let name = text(raw.name)?;
            let (cpus_alloc, mem_alloc_mib) = allocated(self.library, raw);
            let (gres, gres_used) =
                (self.strings.share(raw.gres), self.strings.share(raw.gres_used));
            // GresUsed is always sent, and tells more than TRES can.
            let allocation = gpu::Allocation {
                is_empty: cpus_alloc == 0 && mem_alloc_mib == 0,
                configured_tres: None,
                allocated_tres: None,
            };
            let reason = self.strings.share(raw.reason).map(|text| {
                let time = time(raw.reason_time);
                let user = time.map(|_| self.strings.user(raw.reason_uid));
                Arc::new(Reason { text, user, time })
            });
            Some(Node {
                name: name.into(),
                status: self.status(raw.node_state),
                partitions: NameList::default(),
                cpus_total: raw.cpus.into(),
                cpus_effective: raw.cpus_efctv.into(),
                cpus_alloc: cpus_alloc.into(),
                sockets: Some(raw.sockets.into()),
                cores_per_socket: Some(raw.cores.into()),
                threads_per_core: Some(raw.threads.into()),
                mem_total_mib: raw.real_memory,
                mem_system_mib: raw.mem_spec_limit,
                mem_alloc_mib,
                os_free_mib: (raw.free_mem < sys::NO_VAL64).then_some(raw.free_mem),
                load_percent: finite(raw.cpu_load),
                gpus: self.gpus.count(gres.as_ref(), gres_used.as_ref(), &allocation),
                gres,
                gres_used,
                features: self.strings.share(raw.features_act).into(),
                available_features: self.strings.share(raw.features).into(),
                arch: self.strings.share(raw.arch),
                boot_time: time(raw.boot_time),
                reason,
                #[cfg(slurm_since = "23.02")]
                reservation: self.strings.share(raw.resv_name),
                #[cfg(not(slurm_since = "23.02"))]
                reservation: None,
                owner: finite(raw.owner),
                mcs_label: self.strings.share(raw.mcs_label),
                tmp_disk_mib: Some(raw.tmp_disk.into()),
                weight: raw.weight,
                restricted_cores_per_gpu: 0,
                comment: self.strings.share(raw.comment),
                extra: self.strings.share(raw.extra),
            })
        }
    }

    /// Goes through Slurm's own words, so that the bits need no table for each release.
    fn status(&mut self, state: u32) -> Status {
        let library = self.library;
        let status = self.statuses.entry(state).or_insert_with(|| {
            // SAFETY: it takes any state, and returns a new string.
            let words = unsafe {
                OwnedString::new(library, library.slurm_node_state_string_complete(state))
            };
            // These words always start with the base, so the CPU counts are not needed.
            Status::parse(words.text().into(), 0, 0)
        });
        status.clone()
    }
}

/// Allocated CPUs and MiB.
///
/// # Safety
/// `raw` must be a named node of a reply.
#[cfg(slurm_since = "25.05")]
unsafe fn allocated(_: &Library, raw: &sys::node_info_t) -> (u16, u64) {
    (raw.alloc_cpus, raw.alloc_memory)
}

/// Allocated CPUs and MiB, which these releases keep in the select plugin's data.
///
/// # Safety
/// `raw` must be a named node of a reply.
#[cfg(not(slurm_since = "25.05"))]
unsafe fn allocated(library: &Library, raw: &sys::node_info_t) -> (u16, u64) {
    let (mut cpus, mut mib) = (0_u16, 0_u64);
    let targets = [
        (sys::SELECT_NODEDATA_SUBCNT, (&raw mut cpus).cast()),
        (sys::SELECT_NODEDATA_MEM_ALLOC, (&raw mut mib).cast()),
    ];
    for (kind, target) in targets {
        // SAFETY: the plugins write 16 bits of CPUs and, whatever slurm.h says, 64 of memory.
        unsafe {
            library.slurm_get_select_nodeinfo(
                raw.select_nodeinfo,
                kind,
                sys::NODE_STATE_ALLOCATED,
                target,
            )
        };
    }
    (cpus, mib)
}
