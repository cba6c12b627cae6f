//! How the user's accounts and limits are read: what they are, what that costs, and what is private.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    patience::eventually,
    reading::{BACKENDS, assert_has, column, number, row, rows},
};

/// The limits of a table of sacctmgr's, each as its owner, name, resource and amount.
fn limits_in(
    cluster: &Cluster,
    table: &str,
    names: [&str; 6],
) -> BTreeSet<(String, String, String, u64)> {
    let mut limits = BTreeSet::new();
    let command = format!("sacctmgr -Pn show {table},{}", names.join(","));
    for [owner, cells @ ..] in cluster.cells::<7>(&command) {
        for (name, cell) in names.iter().zip(cells) {
            for entry in cell.split(',').filter(|entry| !entry.is_empty()) {
                let (resource, amount) = match (entry.split_once('='), *name) {
                    (Some((tres, amount)), _) => (tres, number(amount)),
                    (None, "MaxWall") => ("minutes", minutes(entry)),
                    (None, "MaxSubmitJobsPerUser") => ("submitted-jobs", number(entry)),
                    (None, _) => ("running-jobs", number(entry)),
                };
                limits.insert((owner.clone(), name.to_string(), resource.to_owned(), amount));
            }
        }
    }
    limits
}

/// Reads `[DAYS-]HH:MM:SS`.
fn minutes(time: &str) -> u64 {
    let parts = time.rsplit(['-', ':']).skip(1).map(number);
    parts.zip([1, 60, 24 * 60]).map(|(count, each)| count * each).sum()
}

fn limit<'a>(view: &'a Value, subject: &str, resource: &str) -> Option<&'a Value> {
    rows(&view["limits"])
        .iter()
        .find(|row| row["subject"] == subject && row["resource"] == resource)
}

#[test]
#[ignore = "needs a test cluster"]
fn limits_are_those_of_sacctmgr() {
    let mut cluster = Cluster::university();
    let of_another = cluster.view("limits -u user3");
    cluster.viewer = "user3".into();
    let view = cluster.view("limits");
    let text = |value: &Value| value.as_str().expect("text").to_owned();

    let access = rows(&view["access"]).iter().map(|row| [text(&row["account"]), text(&row["qos"])]);
    let [[account, qos, default]] =
        &cluster.cells("sacctmgr -Pn show assoc user=user3 format=Account,QOS,DefaultQOS")[..]
    else {
        panic!("user3 has one account")
    };
    let granted = qos.split(',').map(|qos| [account.clone(), qos.to_owned()]);
    assert_eq!(BTreeSet::from_iter(access), granted.collect());
    assert_has(
        row(&view["access"], "qos", default),
        json!({"default_qos": true, "default_account": true}),
    );

    let of_qos = [
        "MaxWall",
        "MaxTRESPerUser",
        "MaxTRESPerJob",
        "MinTRESPerJob",
        "MaxJobsPerUser",
        "MaxSubmitJobsPerUser",
    ];
    let of_accounts =
        ["MaxWall", "GrpTRES", "MaxTRESPerJob", "MaxTRESPerNode", "MaxJobs", "GrpJobs"];
    let mut expected = limits_in(&cluster, &format!("qos {qos},p_gpu,p_debug format=Name"), of_qos);
    expected.extend(limits_in(&cluster, "assoc accounts=cs,mllab format=Account", of_accounts));
    let shown = rows(&view["limits"]).iter().map(|row| {
        (
            text(&row["subject"]),
            text(&row["name"]),
            text(&row["resource"]),
            row["limit"].as_u64().unwrap(),
        )
    });
    assert_eq!(BTreeSet::from_iter(shown), expected);

    // user3 runs jobs with two A100s and one V100, and nobody else of mllab runs any.
    assert_has(limit(&view, "normal", "gres/gpu:a100").unwrap(), json!({"used": 2, "left": 0}));
    assert_has(limit(&view, "mllab", "gres/gpu").unwrap(), json!({"used": 3, "left": 5}));
    assert_eq!(of_another["limits"], view["limits"]);
}

#[test]
#[ignore = "needs a test cluster"]
fn fit_sends_at_most_seven_rpcs_and_none_to_slurmdbd() {
    let cluster = Cluster::university();
    let fit = "cinfo fit -p gpu -G 1 -L matlab >/dev/null || (($? == 3))";
    let connections =
        cluster.user(&format!("strace -f -qq -o calls -e trace=connect {fit}; cat calls")).text();
    assert!(
        connections.contains("htons(6817)") && !connections.contains("htons(6819)"),
        "{connections}"
    );

    // The controller counts a call only after it has answered, so a count may come late.
    eventually(|| {
        let sent = cluster.admin(&format!(
            r"sdiag --reset >/dev/null; runuser -u user1 -- {fit}; sdiag | sed -nE 's/^\s*user1 .*count:([0-9]+) .*/\1/p'"
        ));
        let expected = connections.matches("htons(6817)").count();
        assert!(expected <= 7, "{connections}");
        (sent.trim() == expected.to_string())
            .then_some(())
            .ok_or(format!("{sent} RPCs on {expected} connections"))
    });
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_private_usage_is_unknown_and_not_unlimited() {
    let cluster = Cluster::university().changed();
    cluster.configure("PrivateData=usage");
    cluster.wait_until("! sinfo -h -t unknown -o %N | grep .");

    let view = cluster.view("limits");
    assert_has(limit(&view, "mllab", "gres/gpu").unwrap(), json!({"limit": 8, "used": null}));
    assert_has(limit(&view, "normal", "gres/gpu:a100").unwrap(), json!({"limit": 2}));
    for backend in BACKENDS {
        let row = |gpus: &str| {
            let fit = format!("cinfo fit -p gpu -G {gpus} --json --backend {backend}");
            cluster.user(&format!("{fit} || (($? == 3))")).json()["fit"][0].take()
        };
        // slurmdbd tells the accounts above the user's, and the queue how many GPUs they hold.
        assert_eq!(row("1")["verdict"], "now");
        // The user's own limits still show.
        let row = row("a100:4");
        assert_eq!(row["verdict"], "never");
        assert!(column(&row["obstacles"], "kind").contains(&"qos_limit"), "{row}");
    }
    cluster.user("timeout 60 srun -p gpu -G 1 true").text();
    assert!(cluster.user("cinfo limits").text().contains("\nuser1 in teaching "));
}
