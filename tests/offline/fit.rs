//! `cinfo fit`: the verdicts. The live tests hold the same rules against Slurm.

use serde_json::{Value, json};

use crate::harness::{column, demo, from, job, node, partition};

const CONFIG: &str = "DefMemPerCPU = 1024\nSLURM_VERSION = 24.11.5\n";
const BUSY: &str = "CPUAlloc=6 AllocMem=8192 State=MIXED";

/// The JSON at 09:00 on 10 March, checked against the exit code.
#[track_caller]
fn fit(cluster: &[String], options: &str) -> Value {
    let arguments = format!("fit --json --now 2026-03-10T09:00:00 {options}");
    let ran = from([CONFIG, &cluster.concat()].concat(), &arguments);
    let json: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:#?}"));
    assert_eq!(ran.code, Some(if json["fit"][0]["verdict"] == "now" { 0 } else { 3 }));
    json
}

/// Each case is options, then how the best row's verdict and reason begin.
#[track_caller]
fn check(cluster: &[String], cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(options, expected)| {
        let best = &fit(cluster, options)["fit"][0];
        let [verdict, reason] = ["verdict", "reason"].map(|key| best[key].as_str().unwrap_or(""));
        let said = format!("{verdict}: {reason}");
        (!said.starts_with(expected)).then(|| format!("{options}: {said}"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0], "on {cluster:#?}");
}

fn running(id: &str, nodes: &str, tres: &str, ends: &str) -> String {
    let times = format!("StartTime=2026-03-10T08:00:00 EndTime=2026-03-10T{ends}:00");
    job(id, &format!("JobState=RUNNING NodeList={nodes} {times} AllocTRES={tres}"))
}

fn reservation(name: &str, from: &str, to: &str, rest: &str) -> String {
    format!(
        "ReservationName={name} StartTime=2026-03-10T{from}:00 EndTime=2026-03-10T{to}:00 {rest}\n"
    )
}

#[test]
fn tasks_spread_over_as_many_nodes_as_they_may() {
    check(
        &[node("a", ""), node("b", BUSY), partition("main", "")],
        &[
            ("-n 10", "now"),
            ("-n 11", "later: only 10 of 11 tasks fit"),
            ("-n 17", "never: even empty, only 16 of 17 tasks"),
            ("-N 1 -n 9", "never: no node has 9 CPUs"),
            ("-n 3 -c 3", "later: 1 node short of CPUs; only 2 of 3 tasks fit"),
            ("-N 2 --ntasks-per-node 2", "now"),
            ("-N 2 --ntasks-per-node 3", "later: 1 node short of CPUs"),
            ("-N 3 -n 2", "now"),
            ("-N 1,2", "maybe: not understood: --nodes=1,2"),
            ("-N 3-15:4", "never"),
            ("-N 1-3 --exclusive", "maybe"),
            ("-N 2 --exclusive", "later: 1 node in use; only 1 of 2 nodes fit"),
            ("-w b -c 3", "later: b is short of CPUs"),
            ("-x a -c 3", "later"),
            ("-w a -x a", "never: a is also excluded"),
            ("-w a,b -N 1 -c 3", "now"),
            ("-C ib", "never: no node has the features"),
        ],
    );
}

#[test]
fn memory_follows_the_defaults_and_limits() {
    let with = |limits| [node("a", BUSY), partition("main", limits)];
    check(
        &with(""),
        &[
            ("--mem 24G", "now"),
            ("--mem 24577", "later: 1 node short of memory"),
            ("--mem 0", "later"),
            ("--mem 33G", "never: no node has 33G of memory"),
            ("-n 2 --mem-per-cpu 13G", "later"),
            ("--exclusive --mem-per-cpu 5G", "never"),
        ],
    );
    for (setting, verdict) in
        [("DefMemPerNode = UNLIMITED", "never"), ("DefMemPerCPU = 0", "later")]
    {
        check(&[with("MaxMemPerNode=4096").concat(), format!("{setting}\n")], &[("", verdict)]);
    }
    check(&with("DefMemPerCPU=16384"), &[("", "now"), ("-c 2", "later"), ("-c 2 --mem 1G", "now")]);
    check(
        &with("MaxMemPerNode=4096"),
        &[("--mem 5G", "never: the memory limit is 4G"), ("-c 5", "never")],
    );
    check(
        &with("MaxMemPerCPU=2048"),
        &[
            ("--mem 4G", "now"),
            ("--mem 5G", "later: 1 node short of CPUs"),
            ("--mem-per-cpu 5G", "later: 1 node short of CPUs"),
            ("--mem 17G", "never: no node has 9 CPUs"),
        ],
    );
}

#[test]
fn memory_is_charged_for_every_thread_of_a_core() {
    let threaded = node("a", "Sockets=1 CoresPerSocket=4 ThreadsPerCore=2");
    let mut cluster = vec![threaded, partition("main", "")];
    check(&cluster, &[("--mem-per-cpu 16G", "now"), ("--mem-per-cpu 17G", "never")]);
    cluster.push("SelectTypeParameters = CR_CPU_MEMORY\n".to_owned());
    check(&cluster, &[("--mem-per-cpu 17G", "now")]);
}

#[test]
fn gpus_are_counted_by_type_and_unknown_use_is_not_free() {
    let mixed =
        format!("{BUSY} Gres=gpu:a40:2,gpu:t4:2,disk:1K GresUsed=gpu:a40:1,gpu:t4:0,disk:1000");
    let unknown = format!("{BUSY} Gres=gpu:h100:4,shard:8");
    check(
        &[
            node("a", &mixed),
            node("b", "Gres=gpu:a40:2"),
            node("c", &unknown),
            partition("main", ""),
        ],
        &[
            ("--gres gpu:3", "now"),
            ("--gres gpu:a40:1,gpu:t4:2", "now"),
            ("--gpus-per-node a40:2 -N 2", "later: 1 node short of GPUs; only 1 of 2 nodes fit"),
            ("-G a40:3", "maybe"),
            ("-G a40:3 -n 1", "maybe: even empty, only 2 of 3 GPUs"),
            ("-G a40:1 -n 10", "maybe"),
            ("-G a40:1 -n 10 -N 1-2", "maybe"),
            ("-G a40:4", "later: only 3 of 4 GPUs fit"),
            ("-G h100:1", "later"),
            ("--gres gpu:v100", "never: no node has gpu:v100:1"),
            ("--gres disk:24", "now"),
            ("--gres disk:25", "later"),
            ("--gpus-per-task v100:1 -n 1", "never"),
            ("--gpus-per-task t4:1 -n 1", "maybe"),
            ("--gpus-per-task t4:1 -N 1", "maybe"),
        ],
    );
}

#[test]
fn a_partition_can_rule_a_job_out() {
    for (limits, options, expected) in [
        ("State=DOWN", "", "never: the partition is down"),
        ("State=DRAIN", "", "never: the partition is draining"),
        ("", "-t 1-0", "now"),
        ("", "-t 1-0:0:1", "never: the time limit is 1d"),
        ("", "-t 0", "never"),
        ("MaxNodes=1", "-N 1-2", "never: the node limit is 1"),
        ("MinNodes=2", "-N 1", "never: a job must have at least 2 nodes"),
        ("MaxCPUsPerNode=4", "-c 5", "never"),
        ("ReqResv=YES", "", "never"),
        ("AllowGroups=staff", "", "maybe: only for groups staff"),
        ("AllowQos=high", "", "maybe: only for QOS high"),
        ("AllowQos=high", "-q high", "now"),
        ("DenyQos=low", "-q low", "never"),
        (
            "TotalNodes=3",
            "-N 3",
            "never: even empty, only 2 of 3 nodes (2 of its 3 nodes are visible)",
        ),
    ] {
        check(&[node("a", ""), node("b", ""), partition("main", limits)], &[(options, expected)]);
    }
}

#[test]
fn counts_of_nodes_and_tasks_combine_as_the_release_does() {
    for (limits, options, expected) in [
        ("", "-N 1-2 -w a,b -c 3", ["later", "maybe", "maybe"]),
        ("MinNodes=2", "-n 1", ["maybe", "maybe", "never"]),
        ("MinNodes=2", "--ntasks-per-node 1", ["maybe", "maybe", "never"]),
        ("MinNodes=2", "--ntasks-per-node 2", ["maybe", "maybe", "maybe"]),
        ("MaxMemPerCPU=2048", "-n 4 -c 3 --mem 16G", ["later", "maybe", "maybe"]),
        ("MaxMemPerCPU=2048", "-n 6 -c 3 --mem 12G", ["never", "never", "never"]),
        ("", "-n 5 -c 3 --mem 1G --exclusive", ["maybe", "maybe", "maybe"]),
        ("", "-n 6 -c 3 --mem 1G --exclusive", ["never", "never", "never"]),
    ] {
        for (release, verdict) in ["22.05.8", "24.11.5", "26.05.3"].into_iter().zip(expected) {
            let setting = format!("SLURM_VERSION = {release}\n");
            let cluster = [node("a", ""), node("b", BUSY), partition("main", limits), setting];
            check(&cluster, &[(options, verdict)]);
        }
    }
}

#[test]
fn account_lists_apply_as_the_release_and_its_settings_say() {
    let with = |setting: &str| {
        [node("a", ""), partition("main", "AllowAccounts=physics"), format!("{setting}\n")]
    };
    check(&with(""), &[("-A biology", "now")]);
    check(
        &with("SLURM_VERSION = 22.05.8"),
        &[("-A physics", "now"), ("-A biology", "never"), ("", "maybe")],
    );
    check(
        &with("AccountingStorageEnforce = associations"),
        &[("-A physics", "maybe: the user's accounts"), ("-A biology", "maybe")],
    );
}

#[test]
fn only_nodes_that_take_a_job_count() {
    for state in [
        "State=IDLE+COMPLETING",
        "State=IDLE+BLOCKED",
        "State=IDLE+DRAIN",
        "State=DOWN",
        "State=IDLE+RESERVED",
        &format!("{BUSY} MCS_label=lab"),
        &format!("{BUSY} Owner=user2(2002)"),
    ] {
        check(&[node("a", state), partition("main", "")], &[("", "later")]);
    }
    let cluster = [node("a", ""), node("b", "State=IDLE+POWERED_DOWN"), partition("main", "")];
    assert_eq!(
        ["-N 1", "-N 2"].map(|nodes| fit(&cluster, nodes)["fit"][0]["needs_boot"].clone()),
        [false, true]
    );
}

#[test]
fn private_jobs_leave_it_in_doubt() {
    let cluster =
        [node("a", ""), partition("main", ""), job("1", ""), "PrivateData = jobs\n".to_owned()];
    check(&cluster, &[("", "maybe: jobs are private"), ("-c 9", "never")]);
    assert_eq!(fit(&cluster, "")["fit"][0]["queued"], Value::Null);
}

#[test]
fn the_walltime_ends_where_too_few_nodes_are_left() {
    let cluster = [
        node("a", ""),
        node("b", ""),
        node("c", ""),
        partition("main", ""),
        job("7", "StartTime=2026-03-10T11:00:00 SchedNodeList=b"),
        reservation("upgrade", "14:00", "16:00", "Nodes=c Flags=MAINT"),
    ];
    for (options, expected) in [
        ("-N 1 -t 60", json!(["a,b,c", 86_400, null])),
        ("-N 2 -t 60", json!(["a,b,c", 18_000, "maintenance upgrade"])),
        ("-N 2 -t 5:00:00", json!(["a,c", 18_000, "maintenance upgrade"])),
        ("-N 3 -t 60", json!(["a,b,c", 7199, "job 7"])),
    ] {
        let best = &fit(&cluster, options)["fit"][0];
        assert_eq!(
            json!([best["nodelist"], best["max_time"], best["limited_by"]]),
            expected,
            "{options}"
        );
    }
    // At noon b is free again, but three hours from then would run into the upgrade of c.
    assert_eq!(
        fit(&cluster, "-N 3 -t 3:00:00")["fit"][0]["estimated_start"],
        "2026-03-10T16:00:00Z"
    );
}

#[test]
fn a_reservation_leaves_its_other_cores_and_admits_its_own_jobs() {
    let cluster = [
        node("a", "State=IDLE+RESERVED"),
        node("b", "Partitions=other"),
        partition("main", ""),
        reservation("some", "08:00", "12:00", "Nodes=a NodeName=a CoreIDs=0-4 Accounts=physics"),
    ];
    check(
        &cluster,
        &[
            ("-c 3", "now"),
            ("-c 4", "later"),
            ("--exclusive", "later: 1 node reserved"),
            ("-c 5 --reservation some -A physics", "now"),
            ("-c 6 --reservation some -A physics", "never"),
            ("--reservation some -A biology", "never: only for the reservation's accounts physics"),
            ("--reservation some", "maybe"),
        ],
    );
}

#[test]
fn the_estimate_is_when_enough_jobs_have_ended() {
    let cluster = [
        node("a", "CPUAlloc=8 AllocMem=3072 State=ALLOCATED"),
        node("b", "State=DOWN"),
        partition("main", ""),
        running("1", "a", "cpu=2,mem=1G", "10:00"),
        running("2", "a", "cpu=3,mem=1G", "11:00"),
        running("3", "a", "cpu=3,mem=1G", "12:00"),
    ];
    let starts = ["-c 2", "-c 3", "-c 6", "-N 2"]
        .map(|options| fit(&cluster, options)["fit"][0]["estimated_start"].clone());
    let at = |hour| json!(format!("2026-03-10T{hour}:00:00Z"));
    assert_eq!(starts, [at(10), at(11), at(12), Value::Null]);
}

#[test]
fn every_suggestion_starts_now() {
    for (options, changes) in [
        ("-N 2 --gres gpu:a100:2 -t 8:00:00", json!(["for 4h55m", "with a40 GPUs"])),
        (
            "-p batch --mem 300G -C 'amd|intel' -x 'c[01-02]'",
            json!(["with 256G of memory a node", "as it is"]),
        ),
        (
            "-p short -c 32 --mem-per-cpu 9G -t 3:00:00",
            json!(["with 8G of memory a CPU", "as it is"]),
        ),
        ("-N 2 -n 4 --gpus-per-task a100:1 -t 4:00:00", json!(["with the same share of 2 nodes"])),
        ("-N 2 --gres gpu:a100:2 -t 8:00:00 --time-min 6:00:00", json!(["with a40 GPUs"])),
        ("-p gpu -G h100:1 -t 20-0", json!([])),
        ("-p gpu -N 13 -G 13 -t 1:00:00", json!([])),
        ("-p desktop -G a40:1 -t 10:00:00 -c 32", json!(["for 8h"])),
        // Job 4147 is ahead, and will take these nodes in nine hours.
        ("-p gpu -G a100:1 -t 3-0", json!(["for 8h50m"])),
    ] {
        let ran = demo(&format!("fit --json {options}"));
        let suggestions = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["suggestions"];
        assert_eq!((ran.code, column(suggestions, "change")), (Some(3), changes), "{options}");
        for command in column(suggestions, "command").as_array().unwrap() {
            demo(&command.as_str().unwrap().replace("sbatch", "fit")).text();
        }
    }
}

#[test]
fn names_and_hostlist_give_only_what_starts_now() {
    assert_eq!(demo("fit -G a100:2 --names").text(), "gpu\n");
    assert_eq!(demo("fit -G a100:2 -N 1 -t 8:00:00 --hostlist").text(), "g03\n");
    assert_eq!(demo("fit -w c06 --hostlist").text(), "c06\n");
    demo("fit -G a100:2 --hold --hostlist").fails(3, &["no node"]);
    assert_eq!(demo("fit -p staging --names").text(), "staging\n");
}

#[test]
fn what_saved_text_lacks_is_named() {
    let cluster = node("a", BUSY) + &partition("main", "");
    let page = from(&cluster, "fit --mem 1G").text();
    for missing in ["show config", "show reservation", "show job"] {
        assert!(page.contains(missing), "{page}");
    }
    assert!(from(&cluster, "fit --mem 1G --json").stderr.contains("Slurm's defaults"));
    from(node("a", ""), "fit").fails(1, &["partition records"]);
    from(&cluster, "fit --reservation course").fails(1, &["scontrol show reservation"]);
}

#[test]
fn a_flag_that_no_record_explains_is_not_passed_over() {
    let ended = reservation("past", "06:00", "08:00", "Nodes=a Flags=MAINT");
    check(&[node("a", "State=IDLE+MAINTENANCE"), partition("main", ""), ended], &[("", "later")]);
    let planned = [node("a", "State=IDLE+PLANNED"), node("b", ""), partition("main", "")];
    check(&planned, &[("-N 1", "now"), ("-N 2", "maybe: its nodes are planned")]);
}
