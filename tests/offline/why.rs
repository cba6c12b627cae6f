//! `cinfo why`. The live tests run its fixes.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{ROOT, column, demo, from, job, node, partition, printed_json, university};

fn why(records: &[String], ids: &str) -> Value {
    let text = format!("DefMemPerCPU = 1024\n{}", records.concat());
    from(text, &format!("why {ids} --json --now 2026-03-10T09:00:00")).json()["why"][0].clone()
}

#[test]
fn each_job_of_the_university_has_its_outlook_and_cause() {
    for (id, outlook, kinds) in [
        ("9", "not_pending", json!([])),
        ("10", "waiting", json!(["qos_limit"])),
        ("11", "stuck", json!(["qos_limit"])),
        ("12", "waiting", json!(["dependency"])),
        ("13", "waiting", json!(["license"])),
        ("18", "waiting", json!(["association_limit"])),
    ] {
        let row = &university(&format!("why {id} --json")).json()["why"][0];
        assert_eq!(
            (row["outlook"].as_str(), column(&row["obstacles"], "kind")),
            (Some(outlook), kinds),
            "{id}"
        );
    }
}

#[test]
fn a_fix_says_whether_it_resets_the_jobs_age() {
    let fixes = &university("why 11 --json").json()["why"][0]["fixes"];
    let commands =
        ["scontrol update JobId=11 TimeLimit=2-00:00:00", "scontrol update JobId=11 QOS=long"];
    assert_eq!(column(fixes, "command"), json!(commands));
    assert_eq!(column(fixes, "resets_age"), json!([false, true]));
}

#[test]
fn one_fix_clears_every_obstacle() {
    let site = [
        node("a", ""),
        partition("main", ""),
        job("1", "Reason=JobHeldUser Priority=0 TimeLimit=2-00:00:00"),
    ];
    let row = why(&site, "1");
    assert_eq!(column(&row["obstacles"], "kind"), json!(["hold", "time_limit"]));
    let command = "scontrol update JobId=1 TimeLimit=1-00:00:00 && scontrol release 1";
    assert_eq!(column(&row["fixes"], "command"), json!([command]));
}

#[test]
fn a_stuck_job_names_who_must_act() {
    let held = job("2", "Reason=JobHeldAdmin Priority=0");
    for (state, changes, actor) in [
        ("", "Reason=JobHeldAdmin Priority=0", "admin"),
        ("State=DOWN", "Reason=ReqNodeNotAvail", "admin"),
        ("", "Reason=DependencyNeverSatisfied Dependency=afterok:7(failed)", "owner"),
        ("", "Reason=Dependency Dependency=afterok:2(unfulfilled)", "admin"),
    ] {
        let row =
            why(&[node("a", state), partition("main", ""), job("1", changes), held.clone()], "1");
        assert_eq!(json!([row["outlook"], row["actor"]]), json!(["stuck", actor]), "{changes}");
        assert_eq!(row["fixes"] == json!([]), actor == "admin", "{changes}");
    }
}

#[test]
fn a_reason_that_nothing_bears_out_is_shown_as_it_is() {
    for (reason, disagrees) in [("Licenses", true), ("SomethingNew", false)] {
        let row = why(
            &[node("a", ""), partition("main", ""), job("1", &format!("Reason={reason}"))],
            "1",
        );
        assert_eq!(
            json!([row["outlook"], row["slurm_reason"], row["disagrees"]]),
            json!(["unknown", reason, disagrees])
        );
    }
}

#[test]
fn ids_name_jobs_arrays_and_tasks() {
    let ids = |arguments: &str| {
        column(&printed_json(&demo(&format!("why --json {arguments}")))["why"], "ids")
    };
    assert_eq!(ids(""), json!([["4148"]]));
    assert_eq!(ids("4130"), json!([["4130_1", "4130_2"], ["4130_[3-40%2]"]]));
    assert_eq!(ids("4130_7"), json!([["4130_[3-40%2]"]]));
    assert_eq!(demo("why 4147 --json").json()["why"][0]["position"], 3);
    demo("why 99").fails(3, &["no job 99"]);
    assert_eq!(demo("why 99 4147").code, Some(3));
}

/// The text of a file in `tests/saved/why`.
fn sample(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/saved/why/{name}.txt")).unwrap()
}

/// The rows, and the page.
fn explain(text: &str, arguments: &str) -> (Value, String) {
    let arguments = format!("why {arguments} --now 2026-03-10T09:00:00");
    (from(text, &format!("{arguments} --json")).json()["why"].take(), from(text, &arguments).text())
}

#[track_caller]
fn assert_says(text: &str, id: &str, outlook: Value, commands: &[&str], phrases: &[&str]) {
    let (rows, page) = explain(text, id);
    assert_eq!(json!([rows[0]["outlook"], rows[0]["actor"]]), outlook, "{page}");
    assert_eq!(column(&rows[0]["fixes"], "command"), json!(commands), "{page}");
    assert_eq!(rows[0]["disagrees"], false, "{page}");
    phrases.iter().for_each(|phrase| assert!(page.contains(phrase), "{phrase} in {page}"));
}

fn waiting() -> Value {
    json!(["waiting", null])
}

fn stuck(actor: &str) -> Value {
    json!(["stuck", actor])
}

#[test]
fn a_jobs_record_alone_is_explained() {
    let text = sample("job-record-alone");
    let phrases = [
        "in about 2d11h",
        "maintenance",
        "by ana 1h ago",
        "nodes, limits and the queue are unknown",
    ];
    assert_says(&text, "80", waiting(), &[], &phrases);
    let held = text
        .replace("Priority=100", "Priority=0")
        .replace("ReqNodeNotAvail,_Reserved_for_maintenance", "JobHeldUser");
    assert_says(&held, "80", stuck("owner"), &["scontrol release 80"], &[]);
}

#[test]
fn an_owner_is_told_to_release_only_what_slurm_lets_them() {
    let text = sample("release-refused");
    assert_says(&text, "11", stuck("owner"), &["scontrol update JobId=11 TimeLimit=01:00:00"], &[]);
    assert_says(
        &text.replace("BadConstraints", "JobHoldMaxRequeue"),
        "11",
        stuck("admin"),
        &[],
        &[],
    );
    for reason in ["ReservationDeleted", "launch_failed_requeued_held"] {
        assert_says(
            &text.replace("BadConstraints", reason),
            "11",
            stuck("owner"),
            &["scontrol release 11"],
            &[],
        );
    }
}

#[test]
fn nodes_that_return_unaided_need_no_admin() {
    let text = sample("nodes-return-unaided");
    assert_says(&text, "6", waiting(), &[], &["v1: powering down"]);
    for (state, outlook) in [
        ("DOWN+DRAIN+REBOOT_ISSUED NextState=RESUME", waiting()),
        ("DOWN+REBOOT_ISSUED", waiting()),
        ("IDLE+DRAIN ResumeAfterTime=2026-03-10T10:00:00", waiting()),
        ("DOWN+REBOOT_ISSUED NextState=DOWN", stuck("admin")),
        ("DOWN+DRAIN+REBOOT_ISSUED", stuck("admin")),
        ("IDLE+DRAIN+POWERING_DOWN", stuck("admin")),
    ] {
        assert_says(&text.replace("IDLE+CLOUD+POWERING_DOWN", state), "6", outlook, &[], &[]);
    }
}

#[test]
fn a_reservation_that_leaves_no_gap_never_clears() {
    let text = sample("reservation-never-clears");
    let fix = ["scontrol update JobId=2 TimeLimit=22:00:00"];
    assert_says(
        &text,
        "2",
        stuck("owner"),
        &fix,
        &["class never leaves its nodes free for over 22h"],
    );
    assert_says(&text.replace("DAILY", "TIME_FLOAT"), "2", stuck("owner"), &[], &["over 1h"]);
    assert_says(&text.replace("DAILY", "WEEKLY"), "2", waiting(), &[], &["in about 3h"]);
}

#[test]
fn components_share_the_worst_outlook() {
    let text = sample("het-component");
    assert_says(&text, "4+0", waiting(), &[], &["in about 3h", "together with job 4+1"]);
    let drained = text.replace("State=ALLOCATED", "State=ALLOCATED+DRAIN");
    assert_eq!(column(&explain(&drained, "4").0, "outlook"), json!(["stuck", "stuck"]));
}

#[test]
fn a_job_whose_nodes_are_not_ready_is_not_called_running() {
    let text = sample("configuring-called-running");
    let not_pending = || json!(["not_pending", null]);
    assert_says(&text, "5", not_pending(), &[], &["25m ago", "v1 is still booting"]);
    let in_prolog = text.replace("CONFIGURING Reason=None", "RUNNING Reason=Prolog");
    assert_says(&in_prolog, "5", not_pending(), &[], &["still in the prolog"]);
}

#[test]
fn a_budget_that_decays_clears_by_itself() {
    let text = sample("budget-decays");
    let fix = ["scontrol update JobId=9 TimeLimit=01:02:00"];
    assert_says(&text, "9", waiting(), &fix, &["decays"]);
    let lasting = text.replace("= 7-00:00:00", "= 00:00:00");
    assert_says(&lasting, "9", stuck("owner"), &fix, &[]);
    assert_says(&lasting.replace("Period = NONE", "Period = MONTHLY"), "9", waiting(), &fix, &[]);
}

#[test]
fn an_owner_can_untie_a_job_from_a_drained_node() {
    let text = sample("pinned-to-drained-node");
    let fix = ["scontrol update JobId=60 ReqNodeList="];
    assert_says(&text, "60", stuck("owner"), &fix, &["n2: fan failed"]);
    let excluding =
        text.replace("ReqNodeList=n2 ExcNodeList=(null)", "ReqNodeList=(null) ExcNodeList=n1");
    assert_says(&excluding, "60", stuck("owner"), &["scontrol update JobId=60 ExcNodeList="], &[]);
    assert_says(&text.replace("State=IDLE ", "State=DOWN "), "60", stuck("admin"), &[], &[]);
}

#[test]
fn without_the_limits_slurm_is_believed() {
    assert_says(&sample("no-such-obstacle"), "44", stuck("owner"), &[], &["walltime"]);
}

#[test]
fn a_node_that_is_out_of_service_is_named_with_its_reason() {
    let reason = ["v1: provider refused: core quota is used up"];
    assert_says(&sample("node-reason-untold"), "3", stuck("admin"), &[], &reason);
}

#[test]
fn a_job_that_takes_all_of_a_nodes_memory_is_told_so() {
    assert_says(&sample("default-memory-untold"), "71", waiting(), &[], &["no --mem takes all"]);
}

#[test]
fn a_planned_job_has_been_looked_at() {
    assert_says(&sample("planned-but-unseen"), "2", waiting(), &[], &["planned its start on n1"]);
}

fn site(records: &[String]) -> String {
    format!("DefMemPerCPU = 1024\n{}{}", partition("main", ""), records.concat())
}

fn depending(id: u32, conditions: &str) -> String {
    job(&id.to_string(), &format!("Reason=Dependency Dependency={conditions}"))
}

#[test]
fn a_dependency_counts_an_arrays_tasks() {
    let task = |id: &str| job(id, "JobState=RUNNING NodeList=a");
    let text = site(&[
        node("a", ""),
        job("7 ArrayJobId=7 ArrayTaskId=4-51", ""),
        job("8 ArrayJobId=7 ArrayTaskId=1", "JobState=COMPLETED"),
        task("9 ArrayJobId=7 ArrayTaskId=2"),
        task("10 ArrayJobId=7 ArrayTaskId=3"),
        depending(11, "afterok:7_*(unfulfilled)"),
    ]);
    assert_says(&text, "11", waiting(), &[], &["waits for 50 jobs"]);
}

#[test]
fn a_failed_dependency_names_the_job_and_offers_scancel_first() {
    let failed = job("8", "Reason=DependencyNeverSatisfied Dependency=afterok:7(failed)");
    let text = site(&[node("a", ""), failed, job("7", "JobState=TIMEOUT")]);
    let fixes = ["scancel 8", "scontrol update JobId=8 Dependency="];
    assert_says(&text, "8", stuck("owner"), &fixes, &["job 7 ended as TIMEOUT"]);
}

#[test]
fn only_jobs_whose_end_would_help_are_listed() {
    let running = |id, node, end, gres| {
        job(
            id,
            &format!(
                "JobState=RUNNING NodeList={node} EndTime=2026-03-10T{end}:00:00 AllocTRES=cpu=1,mem=1G JOB_GRES={gres}"
            ),
        )
    };
    let full = "Gres=gpu:1 GresUsed=gpu:1 CPUAlloc=2 AllocMem=2048 State=MIXED";
    let text = site(&[
        node("a", full),
        node("b", full),
        running("1", "a", "10", "(null)"),
        running("2", "a", "12", "gpu:1"),
        running("3", "b", "11", "(null)"),
        running("4", "b", "13", "gpu:1"),
        job("5", "Reason=Resources TresPerNode=gres/gpu:1"),
    ]);
    assert_eq!(explain(&text, "5").0[0]["obstacles"][0]["jobs"], json!(["2"]));
}

#[test]
fn the_users_own_idle_reservation_is_offered() {
    let reservation = "ReservationName=lab StartTime=2026-03-10T08:00:00 EndTime=2026-03-11T08:00:00 Nodes=a Users=user1\n";
    let text =
        site(&[node("a", "State=IDLE+RESERVED"), reservation.into(), job("1", "Reason=Resources")]);
    assert_says(&text, "1", waiting(), &["scontrol update JobId=1 ReservationName=lab"], &[]);
    assert_says(&text.replace("Users=user1", "Users=user2"), "1", waiting(), &[], &[]);
    let ran = from(&text, "fit --uid user1 -t 10 --json --now 2026-03-10T09:00:00");
    assert!(
        printed_json(&ran)["suggestions"].to_string().contains("--reservation=lab"),
        "{ran:#?}"
    );
}

/// One busy node, and 300 jobs of user1 that differ in memory, each with `changes`.
fn sweep(changes: impl Fn(u32) -> String) -> String {
    let jobs = (100..400)
        .map(|id| job(&id.to_string(), &format!("ReqTRES=cpu=1,mem={id}M {}", changes(id))));
    let running =
        job("1", "JobState=RUNNING NodeList=a EndTime=2026-03-10T10:00:00 AllocTRES=cpu=8");
    site(&Vec::from_iter(
        [node("a", "CPUAlloc=8 State=ALLOCATED"), running].into_iter().chain(jobs),
    ))
}

fn count_ids(rows: &Value) -> Vec<usize> {
    rows.as_array().unwrap().iter().map(|row| row["ids"].as_array().unwrap().len()).collect()
}

#[test]
fn jobs_are_grouped_by_what_holds_them() {
    let held = |id| if id % 100 == 0 { "Reason=JobHeldUser Priority=0" } else { "" }.to_owned();
    let (rows, page) = explain(&sweep(held), "-u user1");
    assert_eq!(
        (column(&rows, "outlook"), count_ids(&rows)),
        (json!(["stuck", "waiting"]), vec![3, 297])
    );
    assert_eq!(column(&rows[0]["fixes"], "command"), json!(["scontrol release '100,200,300'"]));
    assert_eq!(
        json!([rows[1]["user"], rows[1]["request"]]),
        json!(["user1", "1 CPU, 101M and 1h in main"])
    );
    assert!(page.lines().count() < 20, "{page}");
    assert_eq!(explain(&sweep(held), "-u user2").1, "user2 has no pending jobs.\n");
}

#[test]
fn a_job_that_can_never_start_is_not_lost_among_those_that_wait() {
    let (rows, _) = explain(
        &sweep(|id| if id == 250 { "TimeLimit=9-00:00:00" } else { "" }.into()),
        "-u user1",
    );
    assert_eq!(json!([rows[0]["outlook"], rows[0]["ids"]]), json!(["stuck", ["250"]]));
    assert_eq!(count_ids(&rows).iter().sum::<usize>(), 300);
}

#[test]
fn groups_past_a_few_are_counted_and_json_has_every_id() {
    let (rows, page) = explain(&sweep(|id| format!("Account=a{id}")), "-u user1");
    assert_eq!(count_ids(&rows).iter().sum::<usize>(), 300);
    assert_eq!(json!([rows[0]["examined"], rows[299]["examined"]]), json!([true, false]));
    assert!(page.lines().count() < 60 && page.contains("Not shown: 295 more jobs"), "{page}");
}

#[test]
fn a_long_chain_is_stuck_behind_its_held_head() {
    let chained = |id| match id {
        100 => "Reason=JobHeldAdmin Priority=0".to_owned(),
        _ => format!("Reason=Dependency Dependency=afterok:{}(unfulfilled)", id - 1),
    };
    let (rows, _) = explain(&sweep(chained), "-u user1");
    assert_eq!(
        (column(&rows, "actor"), count_ids(&rows)),
        (json!(["admin", "admin"]), vec![1, 299])
    );
}

#[test]
fn many_parents_share_a_line() {
    let conditions = Vec::from_iter((100..400).map(|id| format!("afterok:{id}(unfulfilled)")));
    let (rows, page) =
        explain(&(sweep(|_| String::new()) + &depending(400, &conditions.join(","))), "400");
    assert!(rows[0]["obstacles"].as_array().unwrap().len() >= 300);
    assert!(page.lines().count() < 12 && page.contains("300 dependencies"), "{page}");
}

#[test]
fn a_suggestion_that_can_be_preempted_says_so() {
    let text = "PreemptType = preempt/partition_prio\n".to_owned()
        + &site(&[
            node("a", "CPUAlloc=8 State=ALLOCATED"),
            node("b", "Partitions=spare,owners"),
            partition("spare", "PreemptMode=CANCEL"),
            partition("owners", "PriorityTier=2 RootOnly=YES"),
            job("1", "Reason=Resources"),
        ]);
    assert_says(
        &text,
        "1",
        waiting(),
        &["scontrol update JobId=1 Partition=spare"],
        &["can be preempted"],
    );
    let ran = from(&text, "fit --uid user1 -p main -t 10");
    assert!(ran.stdout.contains("in spare as it is (can be preempted)"), "{ran:#?}");
    let (_, safe) = explain(&text.replace("CANCEL", "OFF"), "1");
    assert!(safe.contains("Partition=spare") && !safe.contains("preempted"), "{safe}");
}

#[test]
fn a_sites_plugin_may_refuse_an_update_but_not_a_release() {
    let starts = |changes| {
        let text = site(&[node("a", ""), job("1", changes)]) + "JobSubmitPlugins = lua\n";
        column(&explain(&text, "1").0[0]["fixes"], "starts")
    };
    assert_eq!(starts("Reason=PartitionTimeLimit TimeLimit=2-00:00:00"), json!(["maybe"]));
    assert_eq!(starts("Reason=JobHeldUser Priority=0"), json!(["now"]));
}

#[test]
fn a_fix_is_not_promised_where_only_slurms_test_knows_the_layout() {
    let held = job("1", "Reason=JobHeldUser Priority=0 NumNodes=2-2 ReqTRES=cpu=2,mem=2G,node=2");
    let text = site(&[node("a", ""), node("b", ""), held]);
    let tree = text.clone() + "TopologyPlugin = topology/tree\n";
    assert_says(&text, "1", stuck("owner"), &["scontrol release 1"], &["can start now"]);
    assert_says(&tree, "1", stuck("owner"), &["scontrol release 1"], &["may start now"]);
}

#[test]
fn an_array_past_a_submit_limit_is_told_the_size_that_fits() {
    let limited = sample("budget-decays").replace("MaxSubmitJobs= ", "MaxSubmitJobs=100(30) ");
    for tasks in [80, 500] {
        let ran = from(&limited, &format!("fit --uid ana -t 10 --array=1-{tasks} --json"));
        assert!(ran.stdout.contains(&format!("has {tasks} tasks, and 70 would fit")), "{ran:#?}");
    }
}

#[test]
fn each_part_of_a_priority_stands_beside_that_of_the_head_of_the_queue() {
    let page = demo("why 4147").text();
    assert!(
        page.contains("Its priority is 3210, against 4120 for job 4145 at the head: "),
        "{page}"
    );
    assert!(page.contains("fair share 200 against 710 (of 1000)"), "{page}");
    let row = demo("why 4147 --json").json()["why"][0].take();
    assert_eq!(row["head_job"], "4145");
    assert_eq!(column(&row["priority_parts"], "scale"), json!([1000, 4000, 1000]));
}
