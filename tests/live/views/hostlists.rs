//! Hostlists in both directions, against `scontrol show hostnames`.

use crate::{cluster::Cluster, reading::sorted};

fn names(cluster: &Cluster, script: &str) -> Vec<String> {
    sorted(cluster.cells(script).into_iter().map(|[name]| name))
}

#[test]
#[ignore = "needs a cluster"]
fn slurm_expands_what_cinfo_compresses() {
    let cluster = Cluster::loaded();
    for filter in ["", "--usable", "-p short", "--state offline,down", "--gpu-type a100"] {
        let expanded = format!("scontrol show hostnames \"$(cinfo {filter} --hostlist)\"");
        assert_eq!(names(&cluster, &expanded), names(&cluster, &format!("cinfo {filter} --names")));
    }
    cluster.user("cinfo -p gpu --state down --hostlist").fails(3, &["no "]);
}

/// The nodes are saved text, as no cluster has such a variety of names.
#[test]
#[ignore = "needs a cluster"]
fn awkward_names_go_both_ways() {
    let cluster = Cluster::loaded();
    for list in [
        "n[8-12],n[098-101],n0,n00",
        "n[1-3,03,005-007],n",
        "r[1-2]n[09-11],r10n1",
        "a-[1-2],a.b[7,9],10,11,12",
        "rack[1-2]-u[1-2]-[5-6],gpu1a,gpu2a",
    ] {
        let expected = names(&cluster, &format!("scontrol show hostnames '{list}'"));
        let cinfo = format!(
            "scontrol show hostnames '{list},other[1-3]' |
             sed 's/.*/NodeName=& CPUAlloc=0 CPUTot=1 RealMemory=1 AllocMem=0 State=IDLE/' |
             cinfo --from - -w '{list}'"
        );
        assert_eq!(names(&cluster, &format!("{cinfo} --names")), expected, "{list}");
        let round_trip = format!("scontrol show hostnames \"$({cinfo} --hostlist)\"");
        assert_eq!(names(&cluster, &round_trip), expected, "{list}");
    }
}
