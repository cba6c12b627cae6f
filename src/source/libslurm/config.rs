//! `slurm_conf_t` to [`Config`].

use slurm_sys as sys;

use super::{
    Library,
    message::Message,
    values::{memory_limit, text},
};
use crate::error::SlurmError;
use crate::model::{AllocationUnit, Config, MemoryLimit, Selection};

/// The settings that the controller is running with.
pub fn load(library: &Library) -> Result<Config, SlurmError> {
    #[cfg(slurm_since = "26.05")]
    let free = library.slurm_free_conf;
    #[cfg(not(slurm_since = "26.05"))]
    let free = library.slurm_free_ctl_conf;
    // SAFETY: the call and its partner; the reply is a whole configuration.
    unsafe {
        let call = |reply| library.slurm_load_ctl_conf(0, reply);
        let message = Message::load(library, "configuration", call, free)?;
        Ok(config(library, &message))
    }
}

/// The settings in this host's slurm.conf, which cost no RPC.
pub fn local(library: &Library) -> Config {
    // SAFETY: `slurm_init` has filled the global, and no load is running that could change it.
    unsafe { config(library, &*library.slurm_conf) }
}

/// # Safety
/// libslurm must have filled `raw`.
unsafe fn config(library: &Library, raw: &sys::slurm_conf_t) -> Config {
    // SAFETY: each of its pointers is null or valid.
    let (version, plugin, has_gpu_defaults) = unsafe {
        let defaults = raw.job_defaults_list;
        let has_gpu_defaults = !defaults.is_null() && library.slurm_list_count(defaults) > 0;
        (text(raw.version), text(raw.select_type), has_gpu_defaults)
    };
    let selection = match plugin {
        Some(plugin) if plugin.ends_with("linear") => {
            Some(with_unit(AllocationUnit::Node, raw.select_type_param))
        }
        _ => selection(raw.select_type_param),
    };
    Config {
        release: version.and_then(|version| Config::parse_release(&version)),
        selection: selection.unwrap_or(Config::default().selection),
        default_memory: match raw.def_mem_per_cpu {
            sys::MEM_PER_CPU => Some(MemoryLimit::PerCpu(0)),
            other => memory_limit(other),
        },
        max_memory: memory_limit(raw.max_mem_per_cpu),
        has_gpu_defaults,
        enforces_accounts: raw.accounting_storage_enforce & sys::ACCOUNTING_ENFORCE_ASSOCS != 0,
        private_jobs: raw.private_data & sys::PRIVATE_DATA_JOBS != 0,
        private_reservations: raw.private_data & sys::PRIVATE_DATA_RESERVATIONS != 0,
        slurm_user: Some(raw.slurm_user_id),
        ..Config::default()
    }
}

/// Decodes `SelectTypeParameters`; `None` if it names no unit.
pub fn selection(bits: u16) -> Option<Selection> {
    let units = [
        (sys::SELECT_CPU, AllocationUnit::Cpu),
        (sys::SELECT_CORE, AllocationUnit::Core),
        (sys::SELECT_SOCKET, AllocationUnit::Socket),
    ];
    let (_, unit) = units.into_iter().find(|(bit, _)| bits & bit != 0)?;
    Some(with_unit(unit, bits))
}

fn with_unit(unit: AllocationUnit, bits: u16) -> Selection {
    Selection {
        unit,
        tracks_memory: bits & sys::SELECT_MEMORY != 0,
        one_task_per_core: bits & sys::SELECT_ONE_TASK_PER_CORE != 0,
    }
}
