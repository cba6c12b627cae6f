//! `cinfo fit` and `cinfo gpus` on sites with accounts, preemption and a queue.

use serde_json::{Value, json};

use crate::harness::{cinfo, column, from, job, node, partition, printed_json, university};

fn fault(name: &str, arguments: &str) -> Value {
    printed_json(&cinfo(&format!(
        "{arguments} --json --from tests/saved/{name}.txt --now 2026-03-10T09:00:00"
    )))
}

fn fit(records: &[String], options: &str) -> Value {
    let text = format!("DefMemPerCPU = 1024\n{}", records.concat());
    printed_json(&from(text, &format!("fit --json --now 2026-03-10T09:00:00 {options}")))["fit"][0]
        .clone()
}

fn running(id: &str, changes: &str) -> String {
    job(id, &format!("JobState=RUNNING NodeList=a EndTime=2026-03-10T10:00:00 {changes}"))
}

#[test]
fn a_limit_that_use_fills_names_its_holders() {
    let answer = printed_json(&university("fit --uid user1 -p gpu -G a100:1 -t 60 --json"));
    let row = &answer["fit"][0];
    assert_eq!(
        json!([row["verdict"], row["account"], row["qos"]]),
        json!(["later", "mllab", "normal"])
    );
    let obstacle = &row["obstacles"][0];
    let keys =
        ["kind", "subject", "resource", "asked", "used", "limit", "permanent", "jobs", "nodes"];
    assert_eq!(
        json!(keys.map(|key| &obstacle[key])),
        json!(["qos_limit", "normal", "gres/gpu:a100", 1, 2, 2, false, ["9"], null])
    );
    assert_eq!(row["estimated_start"], obstacle["clears"]);
}

#[test]
fn the_rules_of_the_site_decide_the_verdict() {
    for (options, verdict, reason) in [
        ("-p cpu -A nosuch", "never", "no account nosuch; user1 has mllab, teaching"),
        ("-p cpu -q multi", "never", "no QOS multi; user1 has long, normal, scavenger"),
        ("-p cpu -A teaching", "never", "only for accounts other than teaching"),
        ("-p gpu -c 2", "never", "the partition's QOS p_gpu wants at least 1 GPU in a job"),
        ("-p gpu -G a100:4", "never", "QOS normal allows user1 2 a100, not 4"),
        ("-p gpu -G v100:1 -t 3-0", "never", "QOS normal allows a job 2d, not 3d"),
        ("-p cpu -L matlab", "later", "there are 2 matlab licences, and job 8 has 2"),
        ("-p gpu -G v100:1 -t 5-0 -q long", "now", ""),
    ] {
        let row =
            &printed_json(&university(&format!("fit --uid user1 --json {options}")))["fit"][0];
        assert_eq!(
            (row["verdict"].as_str(), row["reason"].as_str().unwrap_or("")),
            (Some(verdict), reason)
        );
    }
}

#[test]
fn the_longest_walltime_and_suggestions_keep_within_limits() {
    let row = &printed_json(&university("fit --uid user1 --json -p gpu -G v100:1 -t 60"))["fit"][0];
    assert_eq!(json!([row["max_time"], row["limited_by"]]), json!([172_800, "QOS normal"]));
    let answer = printed_json(&university("fit --uid user1 --json -p gpu -G v100:1 -t 5-0"));
    assert_eq!(column(&answer["suggestions"], "change"), json!(["for 2d", "under QOS long"]));
}

#[test]
fn preempting_is_now_and_stays_apart_from_free() {
    let site = [
        "PreemptType = preempt/partition_prio\n".to_owned(),
        node(
            "a",
            "CPUAlloc=2 AllocMem=2048 State=MIXED Gres=gpu:t4:2 GresUsed=gpu:t4:2 Partitions=main,low",
        ),
        partition("main", "PriorityTier=2"),
        partition("low", "PriorityTier=1 PreemptMode=REQUEUE"),
        running("1", "Partition=low AllocTRES=cpu=1,mem=1G JOB_GRES=gpu:t4:1"),
        running("2", "Partition=low AllocTRES=cpu=1,mem=1G JOB_GRES=gpu:t4:1"),
    ];
    for (options, expected) in [
        ("-p main", json!(["now", 0, false])),
        ("-p main -G 1", json!(["now", 1, false])),
        ("-p main -G 2", json!(["now", 2, false])),
        ("-p low -G 1", json!(["later", 0, true])),
    ] {
        let row = fit(&site, options);
        assert_eq!(
            json!([row["verdict"], row["preempts"], row["preemptable"]]),
            expected,
            "{options}"
        );
    }
    let gpus = &from(site.concat(), "gpus --json").json()["gpus"][0];
    assert_eq!(json!([gpus["free"], gpus["in_use"], gpus["preemptable"]]), json!([0, 2, 2]));
    let partitions = &from(site.concat(), "partitions --json").json()["partitions"];
    assert_eq!(column(partitions, "preemptable"), json!([0, 2]));
}

#[test]
fn every_task_of_an_array_is_ahead() {
    let site = [
        node("a", "CPUAlloc=2 AllocMem=2048 State=MIXED Gres=gpu:2 GresUsed=gpu:2"),
        partition("main", ""),
        running("1", "AllocTRES=cpu=2,mem=2G JOB_GRES=gpu:2"),
        job("2 ArrayJobId=2 ArrayTaskId=1-10", "TresPerNode=gres/gpu:1"),
    ];
    // From ten o'clock the ten tasks of an hour each run two at a time.
    let row = fit(&site, "-G 1 -t 60");
    assert_eq!(json!([row["queued"], row["estimated_start"]]), json!([10, "2026-03-10T15:00:00Z"]));
}

#[test]
fn reservations_and_alternates_can_let_a_job_in() {
    let reservation = |rest: &str| {
        format!(
            "ReservationName=r StartTime=2026-03-10T08:00:00 EndTime=2026-03-10T12:00:00 Nodes=a {rest}\n"
        )
    };
    let reserved =
        |rest| [node("a", "State=IDLE+RESERVED"), partition("main", ""), reservation(rest)];
    assert_eq!(fit(&reserved("Accounts=lab Flags=MAGNETIC"), "-A lab -t 60")["verdict"], "now");
    assert_eq!(fit(&reserved("Accounts=lab Flags=MAGNETIC"), "-A other -t 60")["verdict"], "later");
    assert_eq!(fit(&reserved("Accounts=lab"), "-A lab -t 60")["verdict"], "later");
    // The gap between two days' reservations is twenty hours.
    assert_eq!(
        fit(&reserved("Flags=DAILY"), "-t 20:00:00")["estimated_start"],
        "2026-03-10T12:00:00Z"
    );
    assert_eq!(fit(&reserved("Flags=DAILY"), "-t 21:00:00")["estimated_start"], Value::Null);

    let redirected =
        [node("a", ""), partition("main", ""), partition("old", "State=INACTIVE Alternate=main")];
    assert_eq!(fit(&redirected, "-p old")["verdict"], "now");
}

#[test]
fn gpus_are_free_only_where_fit_could_start_a_job() {
    let gpus = "CPUAlloc=1 AllocMem=1024 Gres=gpu:4 GresUsed=gpu:0";
    let one_gpu = "ReservationName=r StartTime=2026-03-10T08:00:00 EndTime=2026-03-10T12:00:00 Nodes=a \
                   NodeName=a CoreIDs=0 TRES=cpu=1,gres/gpu=1\n";
    for (state, limits, more, free, unknown) in [
        ("State=MIXED", "", "", 4, 0),
        ("State=MIXED MCS_label=lab", "", "", 0, 0),
        ("State=MIXED+BLOCKED", "", "", 0, 0),
        ("State=MIXED+COMPLETING", "", "", 0, 0),
        ("State=MIXED+EXTERNAL", "", "", 0, 0),
        ("State=MIXED+NEW_FLAG", "", "", 0, 4),
        ("State=MIXED", "OverSubscribe=EXCLUSIVE", "", 0, 0),
        ("State=MIXED", "ExclusiveUser=YES", "", 0, 0),
        ("State=MIXED+RESERVED", "", one_gpu, 3, 0),
    ] {
        let site =
            [node("a", &format!("{gpus} {state}")), partition("main", limits), more.to_owned()];
        let row = &from(site.concat(), "gpus --json --now 2026-03-10T09:00:00").json()["gpus"][0];
        assert_eq!(
            json!([row["free"], row["unknown"]]),
            json!([free, unknown]),
            "{state} {limits}"
        );
        assert_ne!(fit(&site, &format!("-G {}", free + 1))["verdict"], "now", "{state} {limits}");
        if free > 0 {
            assert_eq!(fit(&site, &format!("-G {free}"))["verdict"], "now", "{state} {limits}");
        }
    }
}

#[test]
fn faults_that_were_found_keep_their_right_values() {
    let name = "powered-down-not-responding";
    assert_eq!(fault(name, "fit -t 10")["fit"][0]["verdict"], "later");
    assert_eq!(fault(name, "gpus")["gpus"][0]["free"], 0);
    assert_eq!(fault(name, "problems")["problems"][0]["state"], "down");

    let row = &fault("queue-in-overlapping-partition", "fit -p guests -t 1-0")["fit"][0];
    assert_eq!(json!([row["verdict"], row["queued"]]), json!(["later", 1]));
    assert_eq!(fault("shard-count-disagrees", "gpus")["gpus"][0]["free"], 0);
    assert_eq!(fault("pending-ntasks-per-gpu", "jobs")["jobs"][0]["gpus_requested"], 4);
}

#[test]
fn a_job_ends_with_its_reservation() {
    let text = [
        "DefMemPerCPU = 1024\n".to_owned(),
        node("a", "CPUAlloc=1 AllocMem=1024 State=MIXED+RESERVED"),
        partition("main", ""),
        "ReservationName=r StartTime=2026-03-10T08:00:00 EndTime=2026-03-10T09:02:00 Nodes=a\n"
            .to_owned(),
        running("1", "Reservation=r AllocTRES=cpu=1,mem=1G"),
        job("2", "Reservation=r Reason=Resources ReqTRES=cpu=8,mem=1G,node=1"),
    ];
    let run = |records: &[String], arguments| {
        from(records.concat(), &format!("{arguments} --now 2026-03-10T09:00:00"))
    };
    let ran = run(&text[..5], "fit --json --reservation r -t 60");
    let answer = printed_json(&ran);
    assert_eq!((ran.code, &answer["fit"][0]["verdict"]), (Some(3), &json!("maybe")));
    assert_eq!(
        answer["suggestions"][0]["command"],
        "sbatch --reservation=r --time=00:02:00 --partition=main"
    );
    let snapshot = [run(&text, "snapshot").stdout];
    assert_eq!(from(&snapshot[0], "jobs 1 --json").json()["jobs"][0]["time_left"], 120);
    assert!(run(&text, "why 2").text().contains("Ending: 1 in 2m."));
}

#[test]
fn gpus_that_would_be_out_of_reach_anyway_are_not_stranded() {
    for (changes, stranded) in [
        ("State=ALLOCATED", 2),
        ("State=ALLOCATED+DRAIN", 0),
        ("State=ALLOCATED+RESERVED", 0),
        ("State=ALLOCATED+NOT_RESPONDING", 0),
        ("State=ALLOCATED Partitions=closed", 0),
    ] {
        let text = [
            node("a", &format!("Gres=gpu:2 GresUsed=gpu:0 CPUAlloc=8 {changes}")),
            partition("main", ""),
            partition("closed", "State=DOWN"),
            running("1", "AllocTRES=cpu=8,mem=1G"),
        ];
        let output = from(text.concat(), "gpus --json").json();
        let counts = ["stranded", "unavailable"].map(|key| &output["gpus"][0][key]);
        assert_eq!(counts, [stranded, 2 - stranded], "{changes}");
        assert_eq!(output["stranded"].as_array().unwrap().is_empty(), stranded == 0, "{changes}");
    }
}
