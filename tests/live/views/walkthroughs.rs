//! What the docs tell users and admins to do.

use std::{fs, process::Command};

use serde_json::json;

use crate::{cluster::Cluster, common::Ran, reading::assert_has};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The `sh` block of a page that holds `words`.
fn recipe(page: &str, words: &str) -> String {
    let text = fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
    let mut blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.find(|block| block.contains(words)).expect("the recipe is there").to_owned()
}

#[test]
#[ignore = "needs a cluster"]
fn the_deb_installs_and_runs() {
    let cluster = Cluster::loaded();
    let folder = format!("{ROOT}/target/ci/bin/{}", cluster.release);
    let _ = fs::remove_dir_all(format!("{folder}/packages"));
    let options = ["--binary", &format!("{folder}/cinfo"), "--into", &format!("{folder}/packages")];
    Ran::of(Command::new(format!("{ROOT}/ci/package")).args(options).arg("deb")).text();

    let install = format!("dpkg -i /opt/cinfo/{}/packages/*.deb; dpkg -L cinfo", cluster.release);
    let files = cluster.admin(&install);
    for file in ["man1/cinfo.1.gz", "completions/cinfo", "/_cinfo", "/cinfo.fish"] {
        assert!(files.contains(file), "{file} in {files}");
    }
    let ours = cluster.user("/usr/bin/cinfo --backend libslurm -p batch --names | sort").text();
    assert_eq!(ours, cluster.user("sinfo -hN -p batch -o %N | sort").text());
    cluster.admin("dpkg --purge cinfo");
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

    let saved = recipe("usage.md", "cluster.txt").replace("ssh login ", "");
    assert!(cluster.user(&saved).text().contains("STRANDED"));
}
