//! Every flag and setting of Slurm 22.05 to 26.05, and whether the scheduler model follows it.
//!
//! One that is not modelled, or not in these tables, must never leave a `now` standing. sbatch's
//! options and variables are sorted in the same three ways, in their own table in `cli/fit`.

use super::Text;

/// A flag or setting that the model does not follow.
#[derive(Clone, Debug, PartialEq)]
pub struct Unmodelled {
    pub name: Text,
    pub touches: Touches,
}

/// The jobs whose start a setting could change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Touches {
    AnyJob,
    GpuJobs,
    MultiNodeJobs,
    /// Those that leave it to Slurm how many tasks or GPUs go on each node, or on which sockets.
    UnevenJobs,
    PreemptingJobs,
    /// Any new job, which the site may refuse or change as it is submitted.
    Submission,
    /// It bears on so few starts that it earns a note, and leaves the verdict alone.
    NoteOnly,
}

impl Touches {
    /// Whether it acts in Slurm's selector, which `sbatch --test-only` runs.
    pub fn is_layout(self) -> bool {
        matches!(self, Self::GpuJobs | Self::MultiNodeJobs | Self::UnevenJobs)
    }
}

/// The flags or settings of one kind of record.
pub struct Coverage {
    modelled: &'static [&'static str],
    /// They have no bearing on whether a job starts.
    irrelevant: &'static [&'static str],
    not_modelled: &'static [(&'static str, Touches)],
}

impl Coverage {
    /// `None` if the model follows `name`, or need not.
    pub fn gap(&self, name: &str) -> Option<Unmodelled> {
        if self.models(name) || self.irrelevant.iter().any(|known| known.eq_ignore_ascii_case(name))
        {
            return None;
        }
        let listed = self.not_modelled.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let touches = listed.map_or(Touches::AnyJob, |&(_, touches)| touches);
        Some(Unmodelled { name: name.into(), touches })
    }

    /// As [`Self::gap`], for a setting that does nothing while it is switched off.
    pub fn gap_in(&self, key: &str, value: &str) -> Option<Unmodelled> {
        let word = value.split(' ').next().and_then(|word| word.rsplit('/').next());
        let is_off = |word: &str| OFF.iter().any(|off| off.eq_ignore_ascii_case(word));
        if value == "N/A" || word.is_none_or(is_off) { None } else { self.gap(key) }
    }

    pub fn models(&self, name: &str) -> bool {
        self.modelled.iter().any(|known| known.eq_ignore_ascii_case(name))
    }
}

/// How Slurm writes a value, or names a plugin, that does nothing.
const OFF: [&str; 6] = ["", "(null)", "none", "no", "0", "default"];

#[rustfmt::skip]
pub const NODE_FLAGS: Coverage = Coverage {
    modelled: &[
        "BLOCKED", "COMPLETING", "DRAIN", "EXTERNAL", "FAIL", "INVALID_REG", "MAINTENANCE",
        "NOT_RESPONDING", "PLANNED", "POWERED_DOWN", "POWERING_DOWN", "POWERING_UP", "POWER_DOWN",
        "REBOOT_ISSUED", "REBOOT_REQUESTED", "RESERVED",
    ],
    irrelevant: &[
        "CLOUD", "DYNAMIC", "DYNAMIC_FUTURE", "DYNAMIC_NORM", "PERFCTRS", "POWER_UP", "RESUME",
    ],
    not_modelled: &[],
};

#[rustfmt::skip]
pub const PARTITION_SETTINGS: Coverage = Coverage {
    modelled: &[
        "AllocNodes", "AllowAccounts", "AllowGroups", "AllowQos", "Alternate", "Default",
        "DefaultTime", "DefMemPerCPU", "DefMemPerNode", "DenyAccounts", "DenyQos",
        "DisableRootJobs", "Exclusive", "ExclusiveTopo", "ExclusiveUser", "Hidden", "JobDefaults",
        "MaxCPUsPerNode", "MaxCPUsPerSocket", "MaxMemPerCPU", "MaxMemPerNode", "MaxNodes",
        "MaxTime", "MinNodes", "Nodes", "OverSubscribe", "PartitionName", "PreemptMode",
        "PriorityJobFactor", "PriorityTier", "QoS", "ReqResv", "RootOnly", "SelectTypeParameters",
        "State", "TotalCPUs", "TotalNodes", "TRESBillingWeights",
    ],
    irrelevant: &[
        "CpuBind", "GraceTime", "NodeSets", "OverTimeLimit", "PowerDownOnIdle", "ResumeTimeout",
        "SuspendTime", "SuspendTimeout", "TRES",
    ],
    not_modelled: &[("LLN", Touches::UnevenJobs), ("Topology", Touches::MultiNodeJobs)],
};

#[rustfmt::skip]
pub const RESERVATION_SETTINGS: Coverage = Coverage {
    modelled: &[
        "Accounts", "AllowedPartitions", "CoreIDs", "EndTime", "Flags", "Groups", "Licenses",
        "NodeName", "Nodes", "PartitionName", "QOS", "ReservationName", "StartTime", "TRES",
        "Users",
    ],
    // MaxStartDelay lets in only jobs with `--signal=R:`, which is not modelled.
    irrelevant: &[
        "BurstBuffer", "Comment", "CoreCnt", "Duration", "Features", "MaxStartDelay", "NodeCnt",
        "State", "Watts",
    ],
    not_modelled: &[],
};

#[rustfmt::skip]
pub const RESERVATION_FLAGS: Coverage = Coverage {
    modelled: &[
        "ALL_NODES", "ANY_NODES", "DAILY", "FLEX", "HOURLY", "MAGNETIC", "MAINT", "OVERLAP",
        "PART_NODES", "TIME_FLOAT", "WEEKDAY", "WEEKEND", "WEEKLY",
    ],
    irrelevant: &[
        "FIRST_CORES", "FORCE_START", "IGNORE_JOBS", "NO_ANY_NODES", "NO_DAILY",
        "NO_HOLD_JOBS_AFTER_END", "NO_HOURLY", "NO_MAGNETIC", "NO_MAINT", "NO_PART_NODES",
        "NO_STATIC", "NO_USER_DELETE", "NO_WEEKLY", "PURGE_COMP", "REPLACE", "REPLACE_DOWN",
        "SPEC_NODES", "STATIC", "USER_DELETE",
    ],
    not_modelled: &[],
};

/// The words of `SelectTypeParameters`.
#[rustfmt::skip]
pub const SELECT_PARAMETERS: Coverage = Coverage {
    modelled: &[
        "CR_CORE", "CR_CORE_MEMORY", "CR_CPU", "CR_CPU_MEMORY", "CR_MEMORY",
        "CR_ONE_TASK_PER_CORE", "CR_SOCKET", "CR_SOCKET_MEMORY",
    ],
    // Sharing several GPUs only lets more jobs start.
    irrelevant: &[
        "(null)", "CR_CORE_DEFAULT_DIST_BLOCK", "CR_NO_DIST_TOPO_BLOCK", "CR_PACK_NODES",
        "LL_SHARED_GRES", "MULTIPLE_SHARING_GRES_PJ", "NONE", "OTHER_CONS_RES", "OTHER_CONS_TRES",
    ],
    not_modelled: &[
        ("CR_LLN", Touches::UnevenJobs),
        ("ENFORCE_BINDING_GRES", Touches::GpuJobs),
        ("ONE_TASK_PER_SHARING_GRES", Touches::GpuJobs),
    ],
};

/// The words of `SchedulerParameters`, with those that older releases had and sites still keep.
#[rustfmt::skip]
pub const SCHEDULER_PARAMETERS: Coverage = Coverage {
    modelled: &[
        "assoc_limit_stop", "bf_interval", "bf_job_part_count_reserve", "bf_max_job_array_resv",
        "bf_max_job_assoc", "bf_max_job_part", "bf_max_job_test", "bf_max_job_user",
        "bf_max_job_user_part", "bf_min_age_reserve", "bf_min_prio_reserve", "bf_node_space_size",
        "bf_one_resv_per_job", "bf_resolution", "bf_running_job_reserve", "bf_window",
        "max_array_tasks", "partition_job_depth", "sched_interval",
    ],
    // Most say only when a scheduler runs and for how long, or which of several nodes it picks.
    irrelevant: &[
        "(null)", "allow_zero_lic", "batch_sched_delay", "bb_array_stage_cnt", "bf_busy_nodes",
        "bf_continue", "bf_hetjob_immediate", "bf_hetjob_prio", "bf_ignore_newly_avail_nodes",
        "bf_max_job_start", "bf_max_time", "bf_topopt_enable", "bf_topopt_iterations",
        "bf_window_linear", "bf_yield_interval", "bf_yield_rpc_cnt", "bf_yield_rpc_count",
        "bf_yield_sleep", "build_queue_timeout", "correspond_after_task_cnt", "default_gbytes",
        "default_queue_depth", "defer", "defer_batch", "delay_boot", "disable_hetero_steps",
        "disable_hetjob_steps", "disable_job_shrink", "disable_remote_singleton",
        "disable_user_top", "enable_hetero_steps", "enable_hetjob_steps", "enable_job_state_cache",
        "enable_user_top", "extra_constraints", "Ignore_NUMA", "ignore_prefer_validation",
        "inventory_interval", "kill_invalid_depend", "max_depend_depth", "max_rpc_cnt",
        "max_rpc_count", "max_sched_time", "max_script_size", "max_submit_line_size",
        "max_switch_wait", "no_backup_scheduling", "no_env_cache", "nohold_on_prolog_fail",
        "pack_serial_at_end", "permit_job_expansion", "preempt_reorder_count",
        "preempt_strict_order", "preempt_youngest_first", "reduce_completing_frag",
        "requeue_delay", "requeue_on_resume_failure", "requeue_setup_env_fail",
        "salloc_wait_nodes", "sbatch_wait_nodes", "sched_max_job_start", "sched_min_interval",
        "spec_cores_first", "step_retry_count", "step_retry_time", "time_min_as_soft_limit",
        "whole_hetjob", "whole_pack",
    ],
    not_modelled: &[
        ("bf_allow_magnetic_slot", Touches::NoteOnly),
        ("bf_licenses", Touches::NoteOnly),
        ("ignore_constraint_validation", Touches::NoteOnly),
    ],
};

/// The keys of `scontrol show config`, with those of 20.02 to 21.08 for saved text.
#[rustfmt::skip]
pub const CONFIGURATION: Coverage = Coverage {
    modelled: &[
        "AccountingStorageEnforce", "AccountingStorageType", "ClusterName", "DefMemPerCPU",
        "DefMemPerNode", "DisableRootJobs", "EnforcePartLimits", "JobDefaults", "MaxArraySize",
        "MaxJobCount", "MaxMemPerCPU", "MaxMemPerNode", "MCSParameters", "MCSPlugin",
        "PreemptExemptTime", "PreemptMode", "PreemptParameters", "PreemptType", "PriorityFlags",
        "PriorityType", "PriorityWeightFairShare", "PriorityWeightPartition", "PriorityWeightQOS",
        "PrivateData", "ResvOverRun", "SchedulerParameters", "SchedulerType", "SelectType",
        "SelectTypeParameters", "SLURM_VERSION", "SlurmUser", "TopologyPlugin",
        "FairShareDampeningFactor", "PriorityFavorSmall", "PrioritySiteFactorPlugin",
        "PriorityWeightAssoc", "PriorityWeightJobSize", "PriorityWeightTRES",
    ],
    irrelevant: &[
        "AccountingStorageBackupHost", "AccountingStorageExternalHost", "AccountingStorageHost",
        "AccountingStorageLoc", "AccountingStorageParameters", "AccountingStoragePort",
        "AccountingStorageTRES", "AccountingStorageUser", "AccountingStoreFlags",
        "AccountingStoreJobComment", "AcctGatherEnergyType", "AcctGatherFilesystemType",
        "AcctGatherInterconnectType", "AcctGatherNodeFreq", "AcctGatherProfileType",
        "AllowSpecResourcesUsage", "AuthAltParameters", "AuthAltTypes", "AuthInfo", "AuthType",
        "BatchStartTimeout", "BcastExclude", "BcastParameters", "BOOT_TIME", "BurstBufferType",
        "CertgenParameters", "CertgenType", "CertmgrParameters", "CertmgrType",
        "CliFilterParameters", "CommunicationParameters", "CompleteWait", "CoreSpecPlugin",
        "CpuFreqDef", "CpuFreqGovernors", "CredType", "DataParserParameters", "DebugFlags",
        "DependencyParameters", "EioTimeout", "Epilog", "EpilogMsgTime", "EpilogSlurmctld",
        "EpilogTimeout", "ExtSensorsFreq", "ExtSensorsType",
        "FederationParameters", "FirstJobId", "GetEnvTimeout", "GpuFreqDef", "GresTypes",
        "GroupUpdateForce", "GroupUpdateTime", "HASH_VAL", "HashPlugin", "HealthCheckInterval",
        "HealthCheckNodeState", "HealthCheckProgram", "HealthCheckTimeout", "HttpParserType",
        "InactiveLimit", "InteractiveStepOptions", "JobAcctGatherFrequency", "JobAcctGatherParams",
        "JobAcctGatherType", "JobCompHost", "JobCompLoc", "JobCompParams", "JobCompPass",
        "JobCompPort", "JobCompType", "JobCompUser", "JobContainerType", "JobCredentialPrivateKey",
        "JobCredentialPublicCertificate", "JobFileAppend", "JobRequeue", "KeepAliveTime",
        "KillOnBadExit", "KillWait", "LaunchParameters", "LaunchType", "Layouts",
        "LicenseParameters", "Licenses", "LicensesUsed", "LogTimeFormat", "MailDomain", "MailProg",
        "MaxBatchRequeue", "MaxDBDMsgs", "MaxJobId", "MaxNodeCount", "MaxStepCount",
        "MaxTasksPerNode", "MessageTimeout", "MetricsAuthUsers", "MetricsParameters",
        "MetricsType", "MinJobAge", "MpiDefault", "MpiParams", "MsgAggregationParams",
        "MULTIPLE_SLURMD", "NamespaceType", "NEXT_JOB_ID", "NodeFeaturesPlugins", "OverTimeLimit",
        "PluginDir", "PlugStackConfig", "PowerParameters", "PrEpParameters", "PrEpPlugins",
        "PriorityCalcPeriod", "PriorityDecayHalfLife", "PriorityMaxAge",
        "PriorityParameters", "PrioritySiteFactorParameters",
        "PriorityUsageResetPeriod", "PriorityWeightAge",
        "ProctrackType", "Prolog",
        "PrologEpilogTimeout", "PrologFlags", "PrologSlurmctld", "PrologTimeout",
        "PropagatePrioProcess", "PropagateResourceLimits", "PropagateResourceLimitsExcept",
        "RebootProgram", "ReconfigFlags", "RequeueExit", "RequeueExitHold", "ResumeFailProgram",
        "ResumeProgram", "ResumeRate", "ResumeTimeout", "ResvEpilog", "ResvProlog",
        "ReturnToService", "RoutePlugin", "SallocDefaultCommand", "SbcastParameters",
        "SchedulerTimeSlice", "ScronParameters", "SLURM_CONF", "SlurmctldAddr", "SlurmctldDebug",
        "SlurmctldHost", "SlurmctldHttpAuthParameters", "SlurmctldLogFile", "SlurmctldParameters",
        "SlurmctldPidFile", "SlurmctldPort", "SlurmctldPrimaryOffProg", "SlurmctldPrimaryOnProg",
        "SlurmctldSyslogDebug", "SlurmctldTimeout", "SlurmdDebug", "SlurmdHttpAuthParameters",
        "SlurmdLogFile", "SlurmdParameters", "SlurmdPidFile", "SlurmdPort", "SlurmdSpoolDir",
        "SlurmdSyslogDebug", "SlurmdTimeout", "SlurmdUser", "SlurmSchedLogFile",
        "SlurmSchedLogLevel", "SrunEpilog", "SrunPortRange", "SrunProlog", "StateSaveLocation",
        "SuspendExcNodes", "SuspendExcParts", "SuspendExcStates", "SuspendProgram", "SuspendRate",
        "SuspendTime", "SuspendTimeout", "SwitchParameters", "SwitchType", "TaskEpilog",
        "TaskPlugin", "TaskPluginParam", "TaskProlog", "TCPTimeout", "TLSParameters", "TLSType",
        "TmpFS", "TopologyParam", "TrackWCKey", "TreeWidth", "UnkillableStepProgram",
        "UnkillableStepTimeout", "UrlParserType", "UsePam", "VSizeFactor", "WaitTime",
        "X11Parameters",
    ],
    not_modelled: &[
        ("CliFilterPlugins", Touches::Submission),
        ("JobSubmitPlugins", Touches::Submission),
        ("PowerPlugin", Touches::AnyJob),
        ("SlurmctldPlugstack", Touches::AnyJob),
    ],
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_on_and_unfollowed_is_a_gap() {
        for (key, value, touches) in [
            ("SelectType", "select/cons_tres", None),
            ("MailProg", "/bin/mail", None),
            ("JobSubmitPlugins", "(null)", None),
            ("JobSubmitPlugins", "lua", Some(Touches::Submission)),
            ("PowerPlugin", "power/none", None),
            ("FutureLimit", "0 sec", None),
            ("FutureLimit", "10 sec", Some(Touches::AnyJob)),
        ] {
            let gap = CONFIGURATION.gap_in(key, value);
            assert_eq!(gap.map(|gap| gap.touches), touches, "{key}={value}");
        }
    }
}
