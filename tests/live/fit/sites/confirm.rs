//! `fit --confirm`, on a site whose job_submit plugin has a rule that cinfo cannot see.

use super::site::{NODES, Site};
use crate::{cluster::Cluster, reading::BACKENDS};

#[test]
#[ignore = "needs a test cluster"]
fn slurms_refusal_overrides_the_verdict() {
    let cluster = Cluster::for_sites();
    let settings = format!(
        "JobSubmitPlugins=require_timelimit\n{NODES}\nPartitionName=all Nodes=ALL Default=YES"
    );
    Site { settings, ..Site::default() }.set_up(&cluster, "");
    let refusal = cluster.user("sbatch --wrap true");
    refusal.fails(1, &["Time limit specification required"]);

    for backend in BACKENDS {
        let fit =
            |options| cluster.user(&format!("cinfo fit --json --backend {backend} {options}"));
        assert_eq!(fit("").json()["fit"][0]["verdict"], "now");
        assert_eq!(fit("--confirm -t 10").json()["fit"][0]["verdict"], "now");

        let refused = fit("--confirm");
        assert_eq!(refused.code, Some(3), "{refused:#?}");
        let row = &serde_json::from_str::<serde_json::Value>(&refused.stdout).unwrap()["fit"][0];
        assert_eq!(row["verdict"], "never");
        assert!(
            row["reason"].as_str().unwrap().contains("Time limit specification required"),
            "{row}"
        );
    }
    assert_eq!(cluster.user("squeue -h -t all").text(), "", "nothing was submitted");
}
