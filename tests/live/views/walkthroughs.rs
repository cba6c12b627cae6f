//! What the docs tell users and admins to do.

use std::fs;

use serde_json::json;

use crate::{cluster::Cluster, reading::assert_has};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The `sh` block of a page that holds `words`.
fn recipe(page: &str, words: &str) -> String {
    let text = fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
    let mut blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.find(|block| block.contains(words)).expect("the recipe is there").to_owned()
}

#[test]
#[ignore = "needs a cluster"]
fn the_recipes_work_as_written() {
    let cluster = Cluster::to_change();
    let node = "c10";
    cluster.admin(&format!(r#"scontrol update NodeName={node} 'Extra={{"rack":7}}'"#));
    cluster.admin(&format!("node={node}\n{}", recipe("usage.md", "cinfo probe")));
    let probed = cluster.user("cinfo probe").json();
    let record = &cluster.view(&format!("node {node}"))["nodes"][0];
    assert_has(record, probed);
    assert_has(
        &serde_json::from_str(record["extra"].as_str().unwrap()).unwrap(),
        json!({"rack": 7}),
    );

    cluster.user(r"printf '#!/bin/sh\n#SBATCH -H -J recipe\n' >job.sh").text();
    cluster.user(&recipe("scripting.md", "--exclude")).text();
    let excluded = cluster.user("scontrol show hostnames $(squeue -hn recipe -o %x) | sort").text();
    let with_feature = "sinfo -hN -o '%N %f' | awk '$2 ~ /amd/ { print $1 }' | sort -u";
    assert_eq!(excluded, cluster.user(with_feature).text());

    // This cluster has no accounting.
    let saved = recipe("saved.md", "cluster.txt").replace("ssh login ", "");
    let saved = Vec::from_iter(saved.lines().filter(|line| !line.contains("sacctmgr"))).join("\n");
    assert!(cluster.user(&saved).text().contains("STRANDED"));
}
