//! `cinfo why`. The live tests run its fixes.

use serde_json::{Value, json};

use crate::harness::{column, demo, from, job, node, partition, printed_json, university};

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
    for (reason, disagrees) in [("QOSMaxGRESPerUser", true), ("SomethingNew", false)] {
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
