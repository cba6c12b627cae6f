//! `cinfo gpus` and `-strudel`.

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, rows},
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
        assert_eq!(cluster.user(&format!("cinfo gpus --backend {backend}")).text(), expected);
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
