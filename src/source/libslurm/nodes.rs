//! `node_info_msg_t` to [`Node`]s.

use std::sync::Arc;

use slurm_sys::{self as sys, Record, Reply, Slurm, node_info_msg_t, node_info_t};

use super::{
    request::{free_later, send, show_flags},
    values::{ByCode, Strings, finite, text, time},
};
use crate::{
    error::Result,
    model::{Flags, NameList, Needs, Node, Reason, Status, gpu},
    process::diagnostics::timed,
    source::node_partitions::NodePartitions,
};

/// The RPC for a single node is of no use: it leaves out the sums of what is allocated, and so
/// gives those of the last time that anyone read all nodes (`_slurm_rpc_dump_node_single`).
pub fn request(slurm: Slurm, needs: &Needs) -> Result<Reply<node_info_msg_t>> {
    // SHOW_DETAIL brings GresUsed, and SHOW_MIXED the MIXED state.
    let details = slurm.constants().SHOW_DETAIL | slurm.constants().SHOW_MIXED;
    send("nodes", || slurm.load_nodes(show_flags(slurm, needs.all) | details))
}

pub fn has(reply: &Reply<node_info_msg_t>, name: &str) -> bool {
    let mut names = reply.record().node_array().filter_map(|raw| raw.name());
    names.any(|other| other.to_bytes() == name.as_bytes())
}

pub fn copy(
    slurm: Slurm,
    reply: Reply<node_info_msg_t>,
    partitions: NodePartitions,
    only: Option<&str>,
) -> Result<Vec<Node>> {
    let mut copier = Copier {
        slurm,
        partitions,
        strings: Strings::default(),
        statuses: ByCode::new(),
        gpus: gpu::Counter::default(),
    };
    let slots = reply.record().node_array();
    let mut nodes = Vec::with_capacity(slots.len());
    timed("copy the nodes", || -> Result<()> {
        for raw in slots {
            // Hidden, future and deleted nodes leave their slots without a name.
            if let Some(name) = text(raw.name()).filter(|name| only.is_none_or(|it| it == name)) {
                nodes.push(copier.node(&name, raw)?);
            }
        }
        Ok(())
    })?;
    free_later(reply);
    Ok(nodes)
}

struct Copier {
    slurm: Slurm,
    partitions: NodePartitions,
    strings: Strings,
    statuses: ByCode<Status>,
    gpus: gpu::Counter,
}

impl Copier {
    fn node(&mut self, name: &str, raw: Record<node_info_t>) -> Result<Node, sys::Error> {
        let (name, partitions) = self
            .partitions
            .remove_entry(name)
            .unwrap_or_else(|| (name.into(), NameList::default()));
        let allocated = raw.allocated()?;
        let strings = &mut self.strings;
        let (gres, gres_used) = (strings.share(raw.gres()), strings.share(raw.gres_used()));
        // GresUsed is always sent, and tells more than TRES can.
        let allocation = gpu::Allocation {
            is_empty: allocated.cpus == 0 && allocated.memory_mib == 0,
            configured_tres: None,
            allocated_tres: None,
        };
        let reason = strings.share(raw.reason()).map(|text| {
            let time = time(raw.reason_time());
            let user = time.map(|_| strings.user(raw.reason_uid()));
            Arc::new(Reason { text, user, time })
        });
        // Having libslurm name the state avoids a table of state bits for each release. Its text
        // always starts with the base state, so the CPU counts are not needed.
        let status = self.statuses.get(raw.node_state(), || {
            self.slurm.node_state(raw.node_state()).map(|words| Status::parse(words.into(), 0, 0))
        })?;
        let is_rebooting = status.flags.intersects(Flags::REBOOT_REQUESTED | Flags::REBOOT_ISSUED);
        let next_state = finite(raw.next_state()).filter(|_| is_rebooting);
        let next_state = next_state.map(|state| self.slurm.node_state(state)).transpose()?;
        Ok(Node {
            name,
            status,
            partitions,
            cpus_total: raw.cpus().into(),
            cpus_effective: raw.cpus_efctv().into(),
            cpus_alloc: allocated.cpus.into(),
            sockets: Some(raw.sockets().into()),
            cores_per_socket: Some(raw.cores().into()),
            threads_per_core: Some(raw.threads().into()),
            mem_total_mib: raw.real_memory(),
            mem_system_mib: raw.mem_spec_limit(),
            mem_alloc_mib: allocated.memory_mib,
            os_free_mib: Some(raw.free_mem()).filter(|&mib| mib < sys::NO_VAL64),
            load_percent: finite(raw.cpu_load()),
            gpus: self.gpus.count(gres.as_ref(), gres_used.as_ref(), &allocation),
            gres,
            gres_used,
            features: strings.share(raw.features_act()).into(),
            available_features: strings.share(raw.features()).into(),
            arch: strings.share(raw.arch()),
            boot_time: time(raw.boot_time()),
            reason,
            resumes_after_reboot: next_state.map(|words| !words.starts_with("DOWN")),
            resume_time: raw.resume_after().and_then(time),
            reservation: strings.share(raw.resv_name()),
            owner: finite(raw.owner()),
            mcs_label: strings.share(raw.mcs_label()),
            tmp_disk_mib: Some(raw.tmp_disk().into()),
            weight: raw.weight(),
            restricted_cores_per_gpu: raw.res_cores_per_gpu().unwrap_or(0).into(),
            comment: strings.share(raw.comment()),
            extra: strings.share(raw.extra()),
        })
    }
}
