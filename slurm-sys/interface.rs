// Everything of Slurm's that cinfo uses. The build turns this list into accessors, and into C
// that measures and checks it. After a change, regenerate layouts.txt with examples/layouts.rs.
//
// `since` and `until` name the first and last release that have an item; each release between
// them must. A member's kind is one of those in src/record.rs, and a number may be narrower in C.

records! {
    node_info_msg_t {
        record_count: u32;
        node_array: Array<node_info_t> [record_count];
    }

    node_info_t {
        alloc_cpus: Option<u16>, since "25.05";
        alloc_memory: Option<u64>, since "25.05";
        arch: Text;
        boot_time: time_t;
        comment: Text;
        cores: u16;
        cpu_load: u32;
        cpus: u16;
        cpus_efctv: u16;
        extra: Text;
        features: Text;
        features_act: Text;
        free_mem: u64;
        gres: Text;
        gres_used: Text;
        mcs_label: Text;
        mem_spec_limit: u64;
        name: Text;
        next_state: u32;
        node_state: u32;
        owner: u32;
        real_memory: u64;
        reason: Text;
        reason_time: time_t;
        reason_uid: u32;
        res_cores_per_gpu: Option<u16>, since "24.05";
        resume_after: Option<time_t>, since "23.02";
        resv_name: Text, since "23.02";
        select_nodeinfo: Pointer<dynamic_plugin_data_t>, until "24.11";
        sockets: u16;
        threads: u16;
        tmp_disk: u32;
        weight: u32;
    }

    partition_info_msg_t {
        record_count: u32;
        partition_array: Array<partition_info_t> [record_count];
    }

    reserve_info_msg_t {
        record_count: u32;
        reservation_array: Array<reserve_info_t> [record_count];
    }

    reserve_info_t {
        end_time: time_t;
        start_time: time_t;
    }

    job_info_msg_t {
        last_update: time_t;
        record_count: u32;
        job_array: Array<slurm_job_info_t> [record_count];
    }

    slurm_job_info_t {
        account: Text;
        array_bitmap: Bitmap;
        array_job_id: u32;
        array_max_tasks: u32;
        array_task_id: u32;
        array_task_str: Text;
        batch_flag: u16;
        contiguous: u16;
        cpus_per_task: u16;
        cpus_per_tres: Text;
        deadline: time_t;
        dependency: Text;
        eligible_time: time_t;
        end_time: time_t;
        exc_nodes: Text;
        exit_code: u32;
        features: Text;
        gres_total: Text;
        het_job_id: u32;
        het_job_offset: u32;
        job_id: u32;
        job_state: u32;
        licenses: Text;
        max_nodes: u32;
        mcs_label: Text;
        mem_per_tres: Text;
        name: Text;
        nodes: Text;
        ntasks_per_core: u16;
        ntasks_per_node: u16;
        ntasks_per_socket: u16;
        ntasks_per_tres: u16;
        num_nodes: u32;
        num_tasks: u32;
        partition: Text;
        pn_min_cpus: u16;
        pn_min_memory: u64;
        pn_min_tmp_disk: u32;
        preemptable_time: time_t;
        priority: u32;
        qos: Text;
        req_nodes: Text;
        resv_name: Text;
        sched_nodes: Text;
        shared: u16;
        sockets_per_node: u16;
        start_time: time_t;
        state_desc: Text;
        state_reason: u32;
        std_err: Text;
        std_out: Text;
        submit_time: time_t;
        threads_per_core: u16;
        time_limit: u32;
        time_min: u32;
        tres_alloc_str: Text;
        tres_per_job: Text;
        tres_per_node: Text;
        tres_per_socket: Text;
        tres_per_task: Text;
        tres_req_str: Text;
        user_id: u32;
        work_dir: Text;
    }

    license_info_msg_t {
        num_lic: u32;
        lic_array: Array<slurm_license_info_t> [num_lic];
    }

    slurm_license_info_t {
        available: u32;
        in_use: u32;
        name: Text;
        reserved: u32;
        total: u32;
    }

    priority_factors_response_msg_t {
        priority_factors_list: List<priority_factors_object_t>;
    }

    priority_factors_object_t {
        direct_prio: f64;
        job_id: Option<u32>, until "25.11";
        step_job_id: Option<u32> = "step_id.job_id", since "26.05";
        partition: Text;
        prio_factors: Pointer<priority_factors_t>, since "23.02";
    }

    priority_factors_t {
        nice: u32;
        priority_age: f64;
        priority_assoc: f64;
        priority_fs: f64;
        priority_js: f64;
        priority_part: f64;
        priority_qos: f64;
        priority_site: u32;
        priority_tres: Slice<f64>;
    }

    assoc_mgr_info_request_msg_t {
        flags: u32;
        user_list: Pointer<list_t>;
    }

    assoc_mgr_info_msg_t {
        assoc_list: List<slurmdb_assoc_rec_t>;
        qos_list: List<slurmdb_qos_rec_t>;
        tres_cnt: u32;
        tres_names: Array<Text> [tres_cnt];
        user_list: List<slurmdb_user_rec_t>;
    }

    slurmdb_user_rec_t {
        admin_level: u16;
        default_acct: Text;
        name: Text;
        uid: u32;
    }

    slurmdb_assoc_rec_t {
        acct: Text;
        cluster: Text;
        def_qos_id: u32;
        grp_jobs: u32;
        grp_submit_jobs: u32;
        grp_tres: Text;
        grp_tres_ctld: Slice<u64>;
        grp_tres_mins: Text;
        grp_tres_mins_ctld: Slice<u64>;
        grp_tres_run_mins: Text;
        grp_tres_run_mins_ctld: Slice<u64>;
        grp_wall: u32;
        id: u32;
        max_jobs: u32;
        max_submit_jobs: u32;
        max_tres_ctld: Slice<u64>;
        max_tres_mins_ctld: Slice<u64>;
        max_tres_pn_ctld: Slice<u64>;
        max_tres_run_mins_ctld: Slice<u64>;
        max_wall_pj: u32;
        parent_acct: Text;
        parent_id: u32;
        partition: Text;
        priority: u32;
        shares_raw: u32;
        usage: Pointer<slurmdb_assoc_usage_t>;
        user: Text;
    }

    slurmdb_assoc_usage_t {
        fs_factor: f64;
        grp_used_tres: Slice<u64>;
        grp_used_tres_run_secs: Slice<u64>;
        grp_used_wall: f64;
        level_shares: u32;
        shares_norm: f64;
        usage_efctv: LongDouble;
        usage_raw: LongDouble;
        usage_tres_raw: Slice<LongDouble>;
        used_jobs: u32;
        used_submit_jobs: u32;
        valid_qos: Bitmap;
    }

    slurmdb_qos_rec_t {
        flags: u64;
        grp_jobs: u32;
        grp_submit_jobs: u32;
        grp_tres_ctld: Slice<u64>;
        grp_tres_mins_ctld: Slice<u64>;
        grp_tres_run_mins_ctld: Slice<u64>;
        grp_wall: u32;
        id: u32;
        limit_factor: f64;
        max_jobs_pa: u32;
        max_jobs_pu: u32;
        max_submit_jobs_pa: u32;
        max_submit_jobs_pu: u32;
        max_tres_mins_pj_ctld: Slice<u64>;
        max_tres_pa_ctld: Slice<u64>;
        max_tres_pj_ctld: Slice<u64>;
        max_tres_pn_ctld: Slice<u64>;
        max_tres_pu_ctld: Slice<u64>;
        max_tres_run_mins_pa_ctld: Slice<u64>;
        max_tres_run_mins_pu_ctld: Slice<u64>;
        max_wall_pj: u32;
        min_prio_thresh: u32;
        min_tres_pj_ctld: Slice<u64>;
        name: Text;
        preempt_bitstr: Bitmap;
        preempt_mode: u16;
        priority: u32;
        usage: Pointer<slurmdb_qos_usage_t>;
        usage_factor: f64;
    }

    slurmdb_qos_usage_t {
        acct_limit_list: List<slurmdb_used_limits_t>;
        grp_used_jobs: u32;
        grp_used_submit_jobs: u32;
        grp_used_tres: Slice<u64>;
        grp_used_tres_run_secs: Slice<u64>;
        grp_used_wall: f64;
        usage_tres_raw: Slice<LongDouble>;
        user_limit_list: List<slurmdb_used_limits_t>;
    }

    slurmdb_used_limits_t {
        acct: Text;
        jobs: u32;
        submit_jobs: u32;
        tres: Slice<u64>;
        tres_run_secs: Slice<u64>, since "24.05";
        uid: u32;
    }

    slurmdb_assoc_cond_t {
        cluster_list: Pointer<list_t>;
        user_list: Pointer<list_t>;
    }

    slurmdb_job_cond_t {
        acct_list: Pointer<list_t>;
        cluster_list: Pointer<list_t>;
        db_flags: u32;
        flags: u32;
        step_list: Pointer<list_t>;
        usage_start: time_t;
        userid_list: Pointer<list_t>;
    }

    slurmdb_qos_cond_t {
        flags: Option<u16>, since "24.11";
        with_deleted: Option<u16>, until "24.05";
    }

    slurmdb_job_rec_t {
        account: Text;
        array_job_id: u32;
        array_max_tasks: u32;
        array_task_id: u32;
        array_task_str: Text;
        constraints: Text;
        elapsed: u32;
        eligible: time_t;
        end: time_t;
        exitcode: u32;
        failed_node: Text, since "23.02";
        het_job_id: u32;
        het_job_offset: u32;
        jobid: u32;
        jobname: Text;
        nodes: Text;
        partition: Text;
        priority: u32;
        qosid: u32;
        requid: u32;
        resv_name: Text;
        start: time_t;
        state: u32;
        std_err: Text, since "24.05";
        std_out: Text, since "24.05";
        steps: List<slurmdb_step_rec_t>;
        submit: time_t;
        timelimit: u32;
        tres_alloc_str: Text;
        tres_req_str: Text;
        uid: u32;
        user: Text;
        work_dir: Text;
    }

    slurmdb_step_rec_t {
        end: time_t;
        exitcode: i32;
        nnodes: u32;
        ntasks: u32;
        start: time_t;
        state: u32;
        step_id: u32 = "step_id.step_id";
        stepname: Text;
        tot_cpu_sec: u64;
        tot_cpu_usec: u64;
        tres_usage_in_max: Text = "stats.tres_usage_in_max";
        tres_usage_in_tot: Text = "stats.tres_usage_in_tot";
    }

    slurmdb_tres_rec_t {
        id: u32;
        kind: Text = "type";
        name: Text;
    }

    // Only libslurm looks inside these.
    bitstr_t {}
    dynamic_plugin_data_t {}
    list_itr_t {}
    list_t {}
    partition_info_t {}
    slurm_conf_t {}
    slurmdb_tres_cond_t {}
}

// These are part of the protocol, so a release in which one differs is refused.
sentinels! {
    NO_VAL16: u16 = 0xfffe;
    NO_VAL: u32 = 0xffff_fffe;
    INFINITE: u32 = 0xffff_ffff;
    NO_VAL64: u64 = 0xffff_ffff_ffff_fffe;
    SLURM_BATCH_SCRIPT: u32 = 0xffff_fffb;
    SLURM_EXTERN_CONT: u32 = 0xffff_fffc;
    SLURM_INTERACTIVE_STEP: u32 = 0xffff_fffa;
    MEM_PER_CPU: u64 = 0x8000_0000_0000_0000;
}

// A release that lacks one has 0 for it.
constants! {
    ASSOC_CONDITION_SIZE: usize;
    ASSOC_MGR_INFO_FLAG_ASSOC: u32;
    ASSOC_MGR_INFO_FLAG_QOS: u32;
    ASSOC_MGR_INFO_FLAG_USERS: u32;
    ASSOC_MGR_REQUEST_SIZE: usize;
    ESLURM_INVALID_JOB_ID: c_int;
    ESLURM_PROTOCOL_INCOMPLETE_PACKET: c_int;
    ESLURM_USER_ID_MISSING: c_int;
    JOBCOND_FLAG_DUP: u32;
    JOBCOND_FLAG_NO_STEP: u32;
    JOBCOND_FLAG_NO_TRUNC: u32;
    JOB_CONDITION_SIZE: usize;
    JOB_SHARED_MCS: u16;
    JOB_SHARED_NONE: u16;
    JOB_SHARED_OK: u16;
    JOB_SHARED_TOPO: u16, since "24.05";
    JOB_SHARED_USER: u16;
    NICE_OFFSET: u32;
    NODE_STATE_ALLOCATED: c_uint;
    QOS_CONDITION_SIZE: usize;
    QOS_COND_FLAG_WITH_DELETED: u16, since "24.11";
    QOS_FLAG_DENY_LIMIT: u64;
    QOS_FLAG_ENFORCE_USAGE_THRES: u64;
    QOS_FLAG_NO_DECAY: u64;
    QOS_FLAG_NO_RESERVE: u64;
    QOS_FLAG_OVER_PART_QOS: u64;
    QOS_FLAG_PART_MAX_NODE: u64;
    QOS_FLAG_PART_MIN_NODE: u64;
    QOS_FLAG_PART_TIME_LIMIT: u64;
    QOS_FLAG_RELATIVE: u64, since "23.11";
    QOS_FLAG_REQ_RESV: u64;
    QOS_FLAG_USAGE_FACTOR_SAFE: u64;
    SELECT_NODEDATA_MEM_ALLOC: c_uint, until "24.11";
    SELECT_NODEDATA_SUBCNT: c_uint, until "24.11";
    SHOW_ALL: u16;
    SHOW_DETAIL: u16;
    SHOW_LOCAL: u16;
    SHOW_MIXED: u16;
    SLURMDB_ADMIN_OPERATOR: u16;
    SLURMDB_JOB_FLAG_NOTSET: u32;
    SLURM_NO_CHANGE_IN_DATA: c_int;
}

functions! {
    fn slurm_init(*const c_char);
    fn slurm_strerror(c_int) -> *mut c_char;

    fn slurm_load_node(time_t, *mut *mut node_info_msg_t, u16) -> c_int;
    fn slurm_free_node_info_msg(*mut node_info_msg_t);
    fn slurm_get_select_nodeinfo(*mut dynamic_plugin_data_t, c_uint, c_uint, *mut c_void) -> c_int,
        until "24.11";

    fn slurm_load_partitions(time_t, *mut *mut partition_info_msg_t, u16) -> c_int;
    fn slurm_free_partition_info_msg(*mut partition_info_msg_t);
    fn slurm_sprint_partition_info(*mut partition_info_t, c_int) -> *mut c_char;

    fn slurm_load_reservations(time_t, *mut *mut reserve_info_msg_t) -> c_int;
    fn slurm_free_reservation_info_msg(*mut reserve_info_msg_t);
    fn slurm_sprint_reservation_info(*mut reserve_info_t, c_int) -> *mut c_char;

    fn slurm_load_jobs(time_t, *mut *mut job_info_msg_t, u16) -> c_int;
    fn slurm_load_job(*mut *mut job_info_msg_t, slurm_step_id_t, u16) -> c_int, since "26.05";
    fn load_job_by_number = "slurm_load_job"(*mut *mut job_info_msg_t, u32, u16) -> c_int,
        until "25.11";
    fn slurm_load_job_user(*mut *mut job_info_msg_t, u32, u16) -> c_int;
    fn slurm_free_job_info_msg(*mut job_info_msg_t);

    fn slurm_load_ctl_conf(time_t, *mut *mut slurm_conf_t) -> c_int;
    fn slurm_free_conf(*mut slurm_conf_t), since "26.05";
    fn slurm_free_ctl_conf(*mut slurm_conf_t), until "25.11";
    fn slurm_print_ctl_conf(*mut FILE, *mut slurm_conf_t);

    fn slurm_load_licenses(time_t, *mut *mut license_info_msg_t, u16) -> c_int;
    fn slurm_free_license_info_msg(*mut license_info_msg_t);

    fn slurm_load_job_prio(*mut *mut priority_factors_response_msg_t, u16) -> c_int, since "23.02";
    fn load_filtered_job_prio = "slurm_load_job_prio"(
        *mut *mut priority_factors_response_msg_t, *mut list_t, *mut c_char, *mut list_t, u16
    ) -> c_int, until "22.05";
    fn slurm_free_priority_factors_response_msg(*mut priority_factors_response_msg_t);

    fn slurm_load_assoc_mgr_info(
        *mut assoc_mgr_info_request_msg_t, *mut *mut assoc_mgr_info_msg_t
    ) -> c_int;
    fn slurm_free_assoc_mgr_info_msg(*mut assoc_mgr_info_msg_t);

    fn slurmdb_get_info_cluster(*mut c_char) -> *mut list_t;
    fn slurmdb_connection_get(*mut u16) -> *mut c_void;
    fn slurmdb_connection_close(*mut *mut c_void) -> c_int;
    fn slurmdb_associations_get(*mut c_void, *mut slurmdb_assoc_cond_t) -> *mut list_t;
    fn slurmdb_jobs_get(*mut c_void, *mut slurmdb_job_cond_t) -> *mut list_t;
    fn slurmdb_qos_get(*mut c_void, *mut slurmdb_qos_cond_t) -> *mut list_t;
    fn slurmdb_tres_get(*mut c_void, *mut slurmdb_tres_cond_t) -> *mut list_t;

    fn slurm_list_create(ListDelF) -> *mut list_t;
    fn slurm_list_destroy(*mut list_t);
    fn slurm_list_append(*mut list_t, *mut c_void), since "23.02";
    fn list_append_returning = "slurm_list_append"(*mut list_t, *mut c_void) -> *mut c_void,
        until "22.05";
    fn slurm_list_iterator_create(*mut list_t) -> *mut list_itr_t;
    fn slurm_list_iterator_destroy(*mut list_itr_t);
    fn slurm_list_next(*mut list_itr_t) -> *mut c_void;

    // Exported for Slurm's plugins, but declared only in its private headers.
    fn slurm_addto_step_list(*mut list_t, *mut c_char) -> c_int;
    fn slurm_destroy_selected_step(*mut c_void);
    fn slurm_bit_fmt_full(*mut bitstr_t) -> *mut c_char;
    fn slurm_get_extra_conf_path(*const c_char) -> *mut c_char;
    fn slurm_job_reason_string(c_uint) -> *const c_char, until "23.11";
    fn slurm_job_state_reason_string(c_uint) -> *const c_char, since "24.05";
    fn slurm_job_state_string(u32) -> *const c_char;
    fn slurm_node_state_string_complete(u32) -> *mut c_char;
    fn slurm_list_peek(*mut list_t) -> *mut c_void;
    fn slurm_preempt_mode_string(u16) -> *const c_char;
    fn slurm_xfree(*mut *mut c_void);
    fn slurm_xsize(*mut c_void) -> usize;
}
