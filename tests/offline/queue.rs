//! Jobs behind others: how far backfill gets, where a new job ranks, and when a deep queue clears.

use std::fs;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::{ROOT, from, job, node, partition, printed_json};

const NOW: &str = "2026-03-10T09:00:00";

fn saved(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/saved/{name}.txt")).unwrap()
}

/// The answer for one CPU in the partition `cpu`, at the time when the text was saved.
fn one_cpu(text: &str, minutes: u32) -> Value {
    let now = text.lines().find_map(|line| line.strip_prefix("Configuration data as of ")).unwrap();
    let ran = from(text, &format!("fit --uid user1 -p cpu -c1 -t {minutes} --now {now} --json"));
    printed_json(&ran)["fit"][0].take()
}

fn hours_until(row: &Value) -> i64 {
    let start: Timestamp = row["estimated_start"].as_str().expect("a time").parse().unwrap();
    start.duration_since(format!("{NOW}Z").parse().unwrap()).as_hours()
}

#[test]
fn a_users_own_jobs_use_up_what_backfill_looks_at() {
    let text = saved("own-jobs-fill-backfill");
    let answer = one_cpu(&text, 30);
    assert_eq!(answer["verdict"], "later");
    assert_eq!(
        answer["reason"],
        "Slurm looks at only 10 of user1's jobs, and 12 are ahead of this one"
    );
    let obstacle = &answer["obstacles"][0];
    assert_eq!(
        json!([obstacle["kind"], obstacle["subject"], obstacle["used"], obstacle["limit"]]),
        json!(["backfill", "bf_max_job_user", 12, 10])
    );
    assert_eq!(
        one_cpu(&text.replace("bf_max_job_user=10", "bf_max_job_user=13"), 30)["verdict"],
        "now"
    );
}

/// It is 09:59:54, and the plan for 12:50:49 is kept from 12:00.
#[test]
fn a_plan_begins_at_the_step_of_the_resolution_before_it() {
    let text = saved("coarse-resolution");
    assert_eq!(one_cpu(&text, 120)["verdict"], "now");
    let answer = one_cpu(&text, 151);
    assert_eq!([&answer["verdict"], &answer["estimated_start"]], ["later", "2027-01-01T23:00:00Z"]);
}

#[test]
fn a_snapshot_without_backfills_settings_leaves_a_job_that_needs_backfill_in_doubt() {
    let taken = from(saved("own-jobs-fill-backfill"), "snapshot --now 2027-01-01T09:58:10");
    let mut snapshot = taken.json();
    let verdict = |snapshot: &Value| {
        let ran = from(snapshot.to_string(), "fit --uid user1 -p cpu -c1 -t 30 --json");
        printed_json(&ran)["fit"][0]["verdict"].take()
    };
    assert_eq!(verdict(&snapshot), "later");
    snapshot["config"]["backfill"].as_object_mut().unwrap().remove("tuning").unwrap();
    assert_eq!(verdict(&snapshot), "maybe");
    snapshot["jobs"].as_array_mut().unwrap().retain(|job| job["state"] == "running");
    assert_eq!(verdict(&snapshot), "now");
}

#[test]
fn a_word_of_the_scheduler_that_is_not_known_is_named() {
    let site = node("a", "") + &partition("main", "");
    let reason = |words: &str| {
        let ran = from(format!("{site}SchedulerParameters = {words}\n"), "fit -t 5 --json");
        printed_json(&ran)["fit"][0]["reason"].take()
    };
    assert_eq!(reason("bf_continue,max_rpc_cnt=150,bf_max_job_user=5"), Value::Null);
    assert_eq!(reason("bf_continue,bf_max_job_qos=5"), "not modelled: bf_max_job_qos");
}

/// 200 nodes of 8 CPUs are busy for an hour, and half of them have a GPU. Behind that wait 3,000
/// jobs of 4 CPUs and 10 hours, which fill the nodes without one for 150 hours.
fn deep_queue() -> String {
    let mut text = partition("main", "");
    for number in 0..200 {
        let kind = match number % 2 {
            0 => "AvailableFeatures=plain",
            _ => "Gres=gpu:1 GresUsed=gpu:0",
        };
        text += &node(
            &format!("n{number}"),
            &format!("CPUAlloc=8 AllocMem=1024 State=ALLOCATED {kind}"),
        );
        let running = format!("JobState=RUNNING EndTime=2026-03-10T10:00:00 NodeList=n{number}");
        text += &job(&(number + 1).to_string(), &format!("{running} AllocTRES=cpu=8,mem=1G"));
    }
    for id in 1000..=4000 {
        text += &job(&id.to_string(), "TimeLimit=10:00:00 ReqTRES=cpu=4,mem=1G Features=plain");
    }
    text
}

#[test]
fn an_estimate_allows_for_all_the_work_ahead_and_is_said_as_a_bound() {
    let text = deep_queue();
    let answer = |arguments: &str| from(&text, &format!("{arguments} --now {NOW}"));
    let rows = answer("why 1000 4000 --json").json()["why"].take();
    let (first, why) = (&rows[0], &rows[1]);
    assert_eq!((hours_until(first), &first["start_is_bound"]), (1, &json!(false)));
    assert_eq!((hours_until(why), &why["start_is_bound"]), (150, &json!(true)));
    assert!(answer("why 4000").text().contains("not before about 6d6h, by time limits"));

    let fit = |options: &str| {
        printed_json(&answer(&format!("fit -t 600 {options} --json")))["fit"][0].take()
    };
    assert!(answer("fit -t 600 -C plain").stdout.contains("in >6d6h"));
    // Nothing ahead wants the other nodes, so the job waits only until backfill comes to it.
    assert!(hours_until(&fit("-G 1")) < 125);
}

/// Job 82 has a plan for the idle node, and a priority of 1. user1's factor is about 0.98.
#[test]
fn classic_fair_share_puts_a_new_job_ahead() {
    let text = saved("classic-fair-share");
    let against = |text: &str, priority: u32| {
        one_cpu(&text.replace("Priority=1 ", &format!("Priority={priority} ")), 600)["verdict"]
            .take()
    };
    assert_eq!(
        [1, 97_000, 97_900, 98_500].map(|it| against(&text, it)),
        ["now", "now", "maybe", "later"]
    );
    // Slurm has yet to work out the user's own usage, as it has none of their jobs.
    let unused = text
        .replace("10.00/0.03/0.03\n    ParentAccount= ", "10.00/1.00/1.00\n    ParentAccount= ");
    assert_ne!(unused, text);
    assert_eq!([97_000, 98_500].map(|it| against(&unused, it)), ["now", "later"]);
}

/// A job of 2 CPUs, 4 GB and a GPU, where two nodes have 16 CPUs, 64 GB and 4 GPUs between them.
#[test]
fn size_and_resources_count_towards_a_new_jobs_priority() {
    let gpus = "Gres=gpu:a100:2 GresUsed=gpu:a100:0";
    let verdict = |settings: &str, priority: u32, owner: &str| {
        let planned = "NumNodes=2 StartTime=2026-03-10T10:00:00 SchedNodeList=a,b";
        let text = [node("a", gpus), node("b", gpus), partition("main", "")].concat()
            + &job("7", &format!("{planned} Priority={priority}")).replace("user1(2001)", owner)
            + &format!("PriorityType = priority/multifactor\n{}\n", settings.replace("; ", "\n"));
        let ran = from(
            text,
            &format!("fit --uid user1 -c2 --mem 4G --gres gpu:1 -t 100 --now {NOW} --json"),
        );
        printed_json(&ran)["fit"][0]["verdict"].take()
    };
    for (settings, priority) in [
        ("PriorityWeightJobSize = 1600", 500),
        ("PriorityWeightJobSize = 1600; PriorityFavorSmall = yes", 1100),
        ("PriorityWeightJobSize = 1600; PriorityFlags = SMALL_RELATIVE_TO_TIME", 8),
        ("PriorityWeightTRES = CPU=800,Mem=1600,GRES/gpu=400,GRES/gpu:a100=9000", 300),
        ("PriorityWeightTRES = CPU=10,Mem=1G; PriorityFlags = NO_NORMAL_TRES", 24),
    ] {
        let verdicts = [priority - 1, priority].map(|it| verdict(settings, it, "user2(2002)"));
        assert_eq!(verdicts, ["now", "later"], "{settings}");
    }
    for unknown in ["PriorityWeightFairShare = 1000", "PrioritySiteFactorPlugin = site_factor/own"]
    {
        assert_eq!(verdict(unknown, 500, "user2(2002)"), "maybe", "{unknown}");
        assert_eq!(verdict(unknown, 500, "user1(2001)"), "later", "{unknown}");
    }
}

/// Job 1 ends in an hour. It has 56 of g1's 64 CPUs, and 8 of g2's.
#[test]
fn a_job_gives_back_its_real_share_of_each_node() {
    let detailed = saved("uneven-job");
    let plain: String =
        detailed.split_inclusive('\n').filter(|line| !line.contains("CPU_IDs")).collect();
    for text in [detailed, plain] {
        let hours = |options: &str| {
            let ran = from(&text, &format!("fit {options} --now {NOW} --json"));
            hours_until(&printed_json(&ran)["fit"][0])
        };
        assert_eq!(["-w g1 -c 48", "-w g2 -c 8", "-w g2 -c 16"].map(hours), [1, 1, 11]);
    }
}

/// With jobs 2 and 3 made one, two jobs span both nodes, and only the details tell their shares.
#[test]
fn details_tell_the_shares_of_two_jobs_on_the_same_nodes() {
    let text = saved("uneven-job");
    let third = text.find("JobId=3").unwrap()..text.find("PartitionName").unwrap();
    let text = (text.replace(&text[third], "").replace("NodeList=g1\n", "NodeList=g[1-2]\n"))
        .replace("TRES=cpu=8,mem=16000M,node=1", "TRES=cpu=64,mem=32000M,node=2")
        .replace(
            "56-63 Mem=16000 GRES=",
            "56-63 Mem=16000 GRES=\n     Nodes=g2 CPU_IDs=8-63 Mem=16000 GRES=",
        );
    let snapshot = from(&text, &format!("snapshot --now {NOW}")).text();
    for input in [text, snapshot] {
        let hours = |options: &str| {
            hours_until(
                &printed_json(&from(&input, &format!("fit {options} --now {NOW} --json")))["fit"]
                    [0],
            )
        };
        assert_eq!(["-w g1 -c 48", "-w g2 -c 16"].map(hours), [1, 11]);
    }
}

/// Backfill has planned job 2 and the last job. The jobs between them are passed over for now.
#[test]
fn slurms_own_estimate_stands_unless_jobs_that_it_ignores_could_take_the_place() {
    let hours = |time_limit: &str| {
        let planned = |hour| format!("StartTime=2026-03-10T{hour}:00:00 SchedNodeList=a");
        let whole = "TimeLimit=05:00:00 ReqTRES=cpu=8,mem=1G";
        let running =
            "JobState=RUNNING EndTime=2026-03-10T10:00:00 NodeList=a AllocTRES=cpu=8,mem=1G";
        let mut text =
            node("a", "CPUAlloc=8 AllocMem=1024 State=ALLOCATED") + &partition("main", "");
        text += &(job("1", running) + &job("2", &format!("{whole} {}", planned(10))));
        text.extend((3..=6).map(|id| job(&id.to_string(), whole)));
        text += &job("7", &format!("TimeLimit={time_limit} {}", planned(15)))
            .replace("1(2001)", "2(2002)");
        text += "SchedulerParameters = bf_max_job_user=1\n";
        hours_until(&from(text, &format!("why 7 --now {NOW} --json")).json()["why"][0])
    };
    assert_eq!(["04:00:00", "05:00:00"].map(hours), [6, 26]);
}
