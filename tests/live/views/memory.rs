//! The wrapper frees what libslurm gives it, and touches nothing else.

use crate::{
    cluster::Cluster,
    reading::{FIT, VIEWS, number},
};

#[test]
#[ignore = "needs a cluster"]
fn slow_memory_is_flat_over_a_thousand_refreshes() {
    let cluster = Cluster::loaded();
    // strace skips the pause between refreshes. This view loads four kinds of record.
    let ran = cluster.cells(
        "after() { for _ in $(seq $1); do read -r; done; ps -o rss= -C cinfo-libslurm; }
         strace -f --seccomp-bpf -o /dev/null -e trace=clock_nanosleep \
             -e inject=clock_nanosleep:retval=0 cinfo-libslurm problems --json --watch |
         { after 100; after 1000; }",
    );
    let [[before], [after]] = ran.as_slice() else { panic!("not two sizes: {ran:?}") };
    // The smallest reply, if it were kept, would add more than this.
    assert!(number(after) < number(before) + 1024, "from {before} to {after} KiB");
}

#[test]
#[ignore = "needs a cluster"]
fn slow_valgrind_finds_no_invalid_access_and_no_leak() {
    let more = [FIT, "--all --full-config", "jobs 1", "node c1"];
    assert_valgrind_is_clean(&Cluster::loaded(), &[&VIEWS[..], &more].concat());
}

#[test]
#[ignore = "needs a cluster"]
fn slow_valgrind_finds_none_in_the_accounting_calls() {
    let cluster = Cluster::new(&["--accounting"]);
    cluster.manage("queue", &[]).text();
    assert_valgrind_is_clean(&cluster, &["limits", "why $(squeue -h -t pending -o %A | sort -u)"]);
}

fn assert_valgrind_is_clean(cluster: &Cluster, views: &[&str]) {
    // cinfo does not wait for its threads to end. If valgrind has glibc tidy up while one lives,
    // glibc loses its own resolver settings.
    let valgrind = "valgrind -q --error-exitcode=99 --leak-check=full --run-libc-freeres=no \
        --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect";
    for view in views {
        let ran = cluster.user(&format!("{valgrind} cinfo-libslurm {view} --json --timeout 120"));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{view}: {}", ran.stderr);
    }
}
