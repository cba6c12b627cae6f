//! `cinfo gpus` and `-strudel`.

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, row, rows},
};

#[test]
#[ignore = "needs a cluster"]
fn the_table_accounts_for_every_gpu() {
    let cluster = Cluster::loaded();
    let expected = "\
TYPE  TOTAL  FREE  IN USE  STRANDED  UNAVAILABLE  UNKNOWN  MAX ON A NODE  QUEUED  USAGE
a40       2     2       0         0            0        0              2       0  ░░░░░░░░░░   0%
a100      8     2       2         4            0        0              2       4  ██░░░░░░░░  25%
gpu       4     3       1         0            0        0              3       0  ██░░░░░░░░  25%
l40s      2     1       1         0            0        0              1       0  █████░░░░░  50%
t4        2     1       1         0            0        0              1       0  █████░░░░░  50%

Also queued, for any type of GPU: 4
";
    for backend in BACKENDS {
        let steady = "type,total,free,in_use,stranded,unavailable,unknown,most_free,queued,usage";
        let page = cluster.user(&format!("cinfo gpus -o {steady} --backend {backend}")).text();
        assert_eq!(page.split("\nStranded GPUs").next(), Some(expected));
    }
}

#[test]
#[ignore = "needs a cluster"]
fn totals_agree_with_sinfo_and_squeue() {
    let cluster = Cluster::loaded();
    let view = cluster.view("gpus");
    let sum = |key| rows(&view["gpus"]).iter().filter_map(|row| row[key].as_u64()).sum::<u64>();
    let gpus_in = |command| {
        cluster.count(&format!(
            r"{command} | grep -oP 'gpu(:\w+)?[:=]\K\d+\b' | awk '{{ n += $1 }} END {{ print n }}'"
        ))
    };
    assert_eq!(sum("total"), gpus_in("sinfo -h -N -p gpu -o %G"));
    assert_eq!(sum("in_use"), gpus_in("squeue -h -t running -o %b") + 1, "one carries shards");
    assert_eq!(view["queued_untyped"], gpus_in("squeue -h -t pending -o %b") - sum("queued"));
}

#[test]
#[ignore = "needs a cluster"]
fn strudel_counts_the_desktop_partition_or_the_one_named() {
    let cluster = Cluster::loaded();
    let counts = |available, in_use| json!({"available": available, "in_use": in_use});
    assert_eq!(
        cluster.view("-strudel"),
        json!({"a40": counts(2, 0), "l40s": counts(1, 1), "t4": counts(1, 1)})
    );
    assert_eq!(cluster.view("-strudel -partition gpu")["a100"], counts(2, 2));
}

#[test]
#[ignore = "needs a cluster"]
fn the_jobs_in_the_way_are_those_that_squeue_shows() {
    let cluster = Cluster::loaded();
    let view = cluster.view("gpus");
    let job = |name| {
        let squeue = format!("TZ=UTC SLURM_TIME_FORMAT=%FT%TZ squeue -h -n {name} -o '%i|%e'");
        cluster.cells::<2>(&squeue).remove(0)
    };
    let [id, end] = job("memory");
    let stranded = json!([{
        "node": "g2", "type": "a100", "gpus": 4, "out_of": ["memory"], "jobs": [id],
        "users": ["user2"], "end_time": end, "cluster": "cinfo",
    }]);
    assert_eq!(view["stranded"], stranded);
    let next_free = |kind| &row(&view["gpus"], "type", kind)["next_free_time"];
    for (kind, name) in
        [("a100", "memory"), ("gpu", "untyped"), ("l40s", "shards"), ("t4", "second-type")]
    {
        assert_eq!(next_free(kind), &job(name)[1], "{kind}");
    }
    assert!(next_free("a40").is_null());
}
