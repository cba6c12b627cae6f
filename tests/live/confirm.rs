//! `fit` asks `sbatch --test-only` where the model cannot know, and only there.

use serde_json::{Value, json};

use crate::{cluster::Cluster, reading::BACKENDS};

fn centre() -> Cluster {
    Cluster::shared("centre", &["--centre"], |_| ())
}

/// The answer, and how many job ids it used up.
fn fit(cluster: &Cluster, options: &str) -> (Value, u64) {
    let next_id = "scontrol show config | awk '$1 == \"NEXT_JOB_ID\" { print $3 }'";
    let text = cluster
        .user(&format!("{next_id}; cinfo fit --json {options} || [ $? = 3 ]; {next_id}"))
        .text();
    let values = serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap);
    let [before, answer, after]: [Value; 3] = Vec::from_iter(values).try_into().unwrap();
    (answer, after.as_u64().unwrap() - before.as_u64().unwrap())
}

fn summary(row: &Value) -> Value {
    json!([row["partition"], row["verdict"], row["confirmed"]])
}

#[test]
#[ignore = "needs a test cluster"]
fn a_job_is_judged_where_the_plugin_sends_it() {
    let cluster = centre();
    for backend in BACKENDS {
        let (answer, tests) = fit(&cluster, &format!("--backend {backend} -p long -t 60"));
        let rows = Vec::from_iter(answer["fit"].as_array().unwrap().iter().map(summary));
        assert_eq!(rows, [json!(["short", "now", true]), json!(["long", "never", false])]);
        assert_eq!(tests, 1);
    }
    let really = cluster.user(
        "id=$(sbatch --parsable -H -p long -t 60 --wrap true); squeue -hj $id -o %P; scancel $id",
    );
    assert_eq!(really.text().trim(), "short");

    let (answer, tests) = fit(&cluster, "-q regular -t 10:00:00");
    assert_eq!(summary(&answer["fit"][0]), json!(["medium", "now", true]));
    assert_eq!(answer["fit"][0]["default"], true);
    assert!((1..=4).contains(&tests), "{tests}");
}

#[test]
#[ignore = "needs a test cluster"]
fn a_refusal_is_given_in_the_sites_words() {
    let cluster = centre();
    cluster.user("sbatch -p short --wrap true").fails(1, &["Every job needs a time limit"]);
    let row = &fit(&cluster, "-p short").0["fit"][0];
    assert_eq!(summary(row), json!(["short", "never", false]));
    assert_eq!(row["reason"], "Every job needs a time limit: add --time");
}

/// Each of the two islands has two idle nodes.
#[test]
#[ignore = "needs a test cluster"]
fn idle_nodes_on_two_islands_do_not_add_up() {
    let cluster = centre();
    let verdict = |nodes| {
        fit(&cluster, &format!("-p short -t 60 --exclusive -N {nodes}")).0["fit"][0]["verdict"]
            .take()
    };
    assert_eq!([2, 3, 7].map(verdict), ["now", "later", "never"]);
    cluster.user("salloc --immediate=2 -p short -t 60 --exclusive -N 3 true").fails(1, &[]);
}

#[test]
#[ignore = "needs a test cluster"]
fn what_is_not_confirmed_is_in_doubt() {
    let cluster = centre();
    cluster.user("cinfo snapshot >~/now.json").text();
    for options in ["--no-confirm", "--from ~/now.json", "--uid user2"] {
        let (answer, tests) = fit(&cluster, &format!("-p short -t 60 {options}"));
        assert_eq!(
            (summary(&answer["fit"][0]), tests),
            (json!(["short", "maybe", null]), 0),
            "{options}"
        );
    }
    let without_sbatch = cluster.user("PATH=/nowhere $(command -v cinfo) fit -p short -t 60");
    assert_eq!(without_sbatch.code, Some(3));
    assert!(without_sbatch.stdout.contains("cannot run sbatch"), "{without_sbatch:#?}");
}

#[test]
#[ignore = "needs a test cluster"]
fn without_a_plugin_only_a_job_that_is_not_plain_is_tested() {
    let cluster = Cluster::university();
    for (options, confirmed, tests) in
        [("-c 2", Value::Null, 0), ("-c 2 --confirm", json!(true), 1), ("-N 1-2", json!(true), 1)]
    {
        let (answer, used) = fit(&cluster, &format!("-p cpu -t 10 {options}"));
        assert_eq!(
            (summary(&answer["fit"][0]), used),
            (json!(["cpu", "now", confirmed]), tests),
            "{options}"
        );
    }
}
