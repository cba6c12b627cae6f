//! One node, and what is left of it.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Flags, NameList, NodeState, Status, Text, gpu::Gpu};

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub name: Text,
    pub status: Status,
    pub partitions: NameList,
    pub cpus_total: u32,
    /// What is left for jobs after core specialisation.
    pub cpus_effective: u32,
    pub cpus_alloc: u32,
    pub sockets: Option<u32>,
    pub cores_per_socket: Option<u32>,
    pub threads_per_core: Option<u32>,
    pub mem_total_mib: u64,
    /// Kept for the system (`MemSpecLimit`), and part of the total.
    pub mem_system_mib: u64,
    pub mem_alloc_mib: u64,
    pub os_free_mib: Option<u64>,
    pub load_percent: Option<u32>,
    pub gpus: Arc<[Gpu]>,
    pub gres: Option<Text>,
    pub gres_used: Option<Text>,
    pub features: NameList,
    pub available_features: NameList,
    pub arch: Option<Text>,
    pub boot_time: Option<Timestamp>,
    pub reason: Option<Arc<Reason>>,
    /// What `NextState` says of a reboot, if it has one.
    pub resumes_after_reboot: Option<bool>,
    /// `ResumeAfterTime`: when Slurm puts it back in service.
    pub resume_time: Option<Timestamp>,
    pub reservation: Option<Text>,
    /// The user id that has the node to itself.
    pub owner: Option<u32>,
    /// Only jobs with this security label may join those on the node.
    pub mcs_label: Option<Text>,
    pub tmp_disk_mib: Option<u64>,
    /// Slurm fills the lightest nodes first.
    pub weight: u32,
    /// The cores that each GPU keeps for jobs that use a GPU.
    pub restricted_cores_per_gpu: u32,
    pub comment: Option<Text>,
    pub extra: Option<Text>,
}

/// Why a node was taken out of service.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub text: Text,
    pub user: Option<Text>,
    pub time: Option<Timestamp>,
}

impl Node {
    /// Whether a node that is out of service will come back without an admin.
    pub fn returns_unaided(&self) -> bool {
        let flags = self.status.flags;
        let is_rebooting = flags.intersects(Flags::REBOOT_REQUESTED | Flags::REBOOT_ISSUED);
        let is_withdrawn = flags.intersects(Flags::DRAIN | Flags::FAIL | Flags::INVALID_REG);
        let powers_down = flags.intersects(Flags::POWER_DOWN | Flags::POWERING_DOWN);
        self.resume_time.is_some()
            || (is_rebooting && self.resumes_after_reboot.unwrap_or(!is_withdrawn))
            || (powers_down && !is_withdrawn && self.state() != NodeState::Down)
    }

    pub fn state(&self) -> NodeState {
        self.status.state
    }

    pub fn is_usable(&self) -> bool {
        self.state().is_usable()
    }

    pub fn cpus_free(&self) -> u32 {
        self.cpus_effective.saturating_sub(self.cpus_alloc)
    }

    /// The most that jobs can hold.
    pub fn mem_effective_mib(&self) -> u64 {
        self.mem_total_mib.saturating_sub(self.mem_system_mib)
    }

    /// What a job can still ask for, whatever the operating system has free.
    pub fn mem_free_mib(&self) -> u64 {
        self.mem_effective_mib().saturating_sub(self.mem_alloc_mib)
    }

    pub fn socket_count(&self) -> u64 {
        self.sockets.unwrap_or(1).max(1).into()
    }

    pub fn cores_on_socket(&self) -> u64 {
        self.cores_per_socket.unwrap_or(1).max(1).into()
    }

    /// Usually its threads, but some sites count a whole core as one CPU.
    pub fn cpus_on_core(&self) -> u64 {
        let cores = self.sockets.zip(self.cores_per_socket).map(|(a, b)| a.saturating_mul(b));
        let counted = cores.and_then(|cores| self.cpus_total.checked_div(cores));
        let stated = self.threads_per_core.unwrap_or(1);
        counted.map_or(stated, |counted| counted.min(stated)).max(1).into()
    }

    /// Whether no job can start for want of a CPU or of memory.
    pub fn is_exhausted(&self) -> bool {
        self.cpus_free() == 0 || self.mem_free_mib() == 0
    }

    /// Whether the two would offer a job the same if both were empty and in service.
    pub fn is_built_like(&self, other: &Self) -> bool {
        let is_external = |node: &Self| node.status.flags.contains(Flags::EXTERNAL);
        let cpus = |it: &Self| {
            (it.cpus_total, it.cpus_effective, it.sockets, it.cores_per_socket, it.threads_per_core)
        };
        let space = |it: &Self| (it.mem_total_mib, it.mem_system_mib, it.tmp_disk_mib);
        fn gpus(node: &Node) -> impl Iterator<Item = (&Text, u32)> {
            node.gpus.iter().map(|gpu| (&gpu.kind, gpu.total))
        }
        cpus(self) == cpus(other)
            && space(self) == space(other)
            && gpus(self).eq(gpus(other))
            && self.gres == other.gres
            && self.restricted_cores_per_gpu == other.restricted_cores_per_gpu
            && self.available_features == other.available_features
            && is_external(self) == is_external(other)
    }

    pub fn gpus_total(&self) -> u64 {
        self.gpus.iter().map(|gpu| u64::from(gpu.total)).sum()
    }

    pub fn ties_gpus_to_sockets(&self) -> bool {
        self.gres.as_deref().is_some_and(|gres| gres.contains("(S:"))
    }

    pub fn gpus_used(&self) -> Option<u64> {
        self.gpus.iter().map(|gpu| gpu.used.map(u64::from)).sum()
    }

    pub fn mem_per_cpu_mib(&self) -> Option<u64> {
        self.mem_effective_mib().checked_div(self.cpus_effective.into())
    }

    pub fn cpu_model(&self) -> Option<String> {
        Some(self.extra_value("cpu_model")?.as_str()?.to_owned())
    }

    pub fn cpu_mhz(&self) -> Option<u64> {
        let mhz = self.extra_value("cpu_mhz")?;
        let mhz = mhz.as_f64().or_else(|| mhz.as_str()?.parse().ok())?;
        (mhz >= 1.0).then_some(mhz.round() as u64)
    }

    /// A key of the JSON object that an admin may keep in the node's Extra field.
    fn extra_value(&self, key: &str) -> Option<serde_json::Value> {
        // Read one value, so that text after it, as a one-line record may leave, does no harm.
        let mut values = serde_json::Deserializer::from_str(self.extra.as_deref()?).into_iter();
        let mut object: serde_json::Map<_, _> = values.next()?.ok()?;
        object.remove(key)
    }
}
