//! Fair share and budgets, against sshare.

use serde_json::Value;

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, row, rows},
};

/// Spends unlike amounts. Slurm counts a job's use as it ends.
const SPEND: &str = "
    sacctmgr -i modify account mllab set Fairshare=3 GrpTRESMins=cpu=90000
    sacctmgr -i modify account cs set Fairshare=5
    for each in user1:32 user3:24 user4:16 user2:8; do
        runuser -u ${each%:*} -- srun -p cpu -c ${each#*:} -t 5 sleep 3 &
    done
    wait";

#[test]
#[ignore = "needs a cluster"]
fn slow_fair_share_and_budgets_are_those_of_sshare() {
    let cluster = Cluster::new(&["--accounting", "--bare"]);
    cluster.admin(SPEND);
    // The controller works the figures out afresh as it starts.
    for flags in ["", "PriorityFlags=NO_FAIR_TREE"] {
        cluster.configure(flags);
        cluster.wait_until("sshare -nP -A mllab -o EffectvUsage | grep -v '^0.0*$'");
        for backend in BACKENDS {
            let json = |options| {
                cluster.user(&format!("cinfo limits {options} --json --backend {backend}")).json()
            };
            let (own, account) = (json(""), json("-A mllab"));
            assert_eq!((rows(&own["shares"]).len(), rows(&account["shares"]).len()), (5, 4));
            // scontrol prints two places, and the classic factor is worked out from those.
            let of_text = if flags.is_empty() { 0.02 } else { 0.05 };
            let margin = if backend == "libslurm" { 0.0002 } else { of_text };
            let listed = cluster.cells::<6>(
                "sshare -anP -o Account,User,NormShares,EffectvUsage,FairShare,GrpTRESRaw",
            );
            for said in rows(&own["shares"]).iter().chain(rows(&account["shares"])) {
                let user = said["user"].as_str().unwrap_or_default();
                let real = listed
                    .iter()
                    .find(|[account, name, ..]| said["account"] == **account && name == user)
                    .unwrap();
                let keys = [("share", 2), ("usage", 3), ("fair_share", 4)];
                for (key, column) in keys.into_iter().take(if user.is_empty() { 2 } else { 3 }) {
                    let is_near = |value: &Value| {
                        value.as_f64().is_some_and(|it| {
                            (it - real[column].parse::<f64>().unwrap()).abs() <= margin
                        })
                    };
                    assert!(is_near(&said[key]), "{flags} {backend} {key}: {said} and {real:?}");
                }
            }

            let [.., spent] = listed
                .iter()
                .find(|[account, user, ..]| account == "mllab" && user.is_empty())
                .unwrap();
            let minutes: f64 = spent.split(['=', ',']).nth(1).unwrap().parse().unwrap();
            let budget = row(&own["budgets"], "subject", "mllab");
            assert_eq!(budget["limit_hours"], 1500.0);
            assert!(
                minutes > 0.0
                    && (budget["used_hours"].as_f64().unwrap() * 60.0 - minutes).abs() < 1.01,
                "{budget}"
            );
        }
    }
    the_parts_of_a_priority_are_those_of_sprio(&cluster);
}

fn the_parts_of_a_priority_are_those_of_sprio(cluster: &Cluster) {
    let whole = "sbatch --parsable -o /dev/null -p cpu -N 6 --exclusive -t 60";
    let submit = |user, options| {
        let id =
            cluster.run("login", user, &format!("{whole} {options} --wrap 'sleep 600'")).text();
        id.trim().to_owned()
    };
    submit("user4", "");
    cluster.wait_until("squeue -h -t running | grep .");
    let (head, own) = (submit("user4", ""), submit("user1", "--nice=20000"));
    cluster.wait_until(&format!("squeue -h -j {own} -o %r | grep Priority"));
    let why = cluster.view(&format!("why {own}"))["why"][0].take();
    let (part, points) = (row(&why["priority_parts"], "factor", "fair share"), |id: &str| {
        cluster.user(&format!("sprio -h -j {id} -o %F")).text().trim().parse::<f64>().unwrap()
    });
    assert_eq!((&why["head_job"], &part["scale"]), (&Value::from(&*head), &Value::from(10_000)));
    assert_eq!([&part["points"], &part["head_points"]], [points(&own), points(&head)]);
    assert_eq!(row(&why["priority_parts"], "factor", "nice")["points"], -20_000.0);
}
