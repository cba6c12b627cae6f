//! `cinfo reservations`.

use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, assert_has, column, number, row, rows, sorted},
};

#[test]
#[ignore = "needs a cluster"]
fn each_agrees_with_scontrol() {
    let cluster = Cluster::loaded();
    let listed = &cluster.view("reservations")["reservations"];
    let records = cluster.records("show reservation");
    assert_eq!(rows(listed).len(), records.len());
    for record in records {
        let time = |key: &str| format!("{}Z", record[key]);
        let expected = json!({
            "start_time": time("StartTime"), "end_time": time("EndTime"),
            "state": if record["State"] == "ACTIVE" { "active" } else { "coming" },
            "nodes": record["Nodes"], "node_count": number(&record["NodeCnt"]),
            "users": [record["Users"]], "tres": record["TRES"],
        });
        assert_has(row(listed, "name", &record["ReservationName"]), expected);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_jobs_that_will_overlap_one_are_those_that_squeue_lists() {
    let cluster = Cluster::to_change();
    cluster.admin("scontrol update reservation=upgrade nodes='c[1-3],g1' starttime=now+10minutes");
    let listed = cluster.cells::<1>(
        r#"eval "$(scontrol -o show reservation upgrade | grep -oE '(StartTime|Nodes)=[^ ]+')"
           squeue -a -h -t running,suspended -w "$Nodes" -o '%i %e' |
               awk -v start="$StartTime" '$2 > start { print $1 }'"#,
    );
    assert!(!listed.is_empty());
    for view in ["reservations", "problems"] {
        let view = cluster.view(view);
        assert_eq!(
            sorted(column(&view["overlaps"], "job")),
            sorted(listed.iter().map(|[id]| &**id))
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn one_is_usable_if_sbatch_takes_a_job_for_it() {
    let cluster = Cluster::loaded();
    let mut usable = Vec::new();
    for user in ["user1", "user2"] {
        let run = |script: &str| cluster.run("login", user, script);
        let views =
            BACKENDS.map(|name| run(&format!("cinfo reservations --json --backend {name}")).json());
        for name in column(&views[0]["reservations"], "name") {
            let is_taken =
                run(&format!("sbatch --test-only --reservation {name} -t 5 --wrap true")).code
                    == Some(0);
            for view in &views {
                let said = &row(&view["reservations"], "name", name)["usable"];
                assert_eq!(said, &Value::Bool(is_taken), "{name} for {user}");
            }
            usable.extend(is_taken.then(|| format!("{user} {name}")));
        }
    }
    assert_eq!(usable, ["user2 course"]);
}
