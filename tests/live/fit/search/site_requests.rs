//! Seeded requests for a generated site.

use super::random::Random;
use super::sites::GeneratedSite;
use crate::trial::Request;

pub fn request(random: &mut Random, site: &GeneratedSite) -> Request {
    let user = random.pick("user1 user1 user1 user2 user3 user4");
    let mut partition = || {
        // Half of all jobs go to the two main partitions.
        let choices = if random.chance(50) { 2 } else { site.partitions.len() };
        site.partitions[random.below(choices)]
    };
    let ((first, nodes), (second, _)) = (partition(), partition());
    let partitions = match random.below(10) {
        0 if first != second => Some(format!("--partition={first},{second}")),
        1..=4 if first == "batch" => None,
        _ => Some(format!("--partition={first}")),
    };
    let has_gpus = nodes.contains('g') && random.chance(if nodes.contains('c') { 50 } else { 90 });
    let (features, hosts) = match nodes.starts_with('g') {
        true => ("nvlink amd intel|smt", "g1 g2 g3 g4"),
        false => ("intel amd smt intel|amd amd&smt", "c1 c2 c3 ht1"),
    };
    let with_accounting = |percent| if site.has_accounting { percent } else { 0 };
    let own_reservation = if site.site.reservations.contains_key("mine") { 15 } else { 0 };

    let mut options = vec![
        partitions,
        random.setting(
            80,
            "--time",
            "10 25 1:00:00 1:00:00 2:30:00 4:00:00 7:00:00 12:00:00 1-0 3-0",
        ),
        random.setting(8, "--constraint", features),
        random.setting(10, "--nodelist --exclude", hosts),
        random.sometimes(9, "--exclusive --exclusive --exclusive=user --oversubscribe"),
        random.setting(4, "--licenses", "matlab matlab:2"),
        random.setting(own_reservation, "--reservation", "mine"),
        random.setting(with_accounting(20), "--qos", "normal long long multi scavenger"),
        random.setting(with_accounting(6), "--account", "mllab teaching vision"),
        random.sometimes(
            8,
            "--hint=nomultithread --threads-per-core=1 --ntasks-per-core=1 --ntasks-per-socket=2 \
             --mincpus=4 --tmp=10G --time-min=10",
        ),
    ];
    options.extend(if has_gpus { gpu_job(random) } else { cpu_job(random) });
    Request::new(user, options)
}

fn memory(random: &mut Random) -> Option<String> {
    match random.below(3) {
        0 => random.setting(65, "--mem-per-cpu", "512M 1G 2G 4G 6G"),
        _ => random.setting(65, "--mem", "500M 2G 4G 8G 16G 24G 30G 60G 0"),
    }
}

fn cpu_job(random: &mut Random) -> Vec<Option<String>> {
    vec![
        random.setting(40, "--nodes", "1 1 1 2 2 3 1-2"),
        random.setting(50, "--ntasks --ntasks --ntasks-per-node", "1 2 2 3 4 4 8 12"),
        random.setting(45, "--cpus-per-task", "1 2 2 3 4 4 8"),
        memory(random),
    ]
}

fn gpu_job(random: &mut Random) -> Vec<Option<String>> {
    let (gpu_type, count) =
        (random.pick("- - - - a100: a100: l40s: v100:"), random.pick("1 1 1 2 2 3 4"));
    let tasks = random.setting(30, "--ntasks --ntasks-per-node", "1 1 2 4");
    let (gpus, tasks) = match random.below(20) {
        0..=8 => (format!("--gres=gpu:{gpu_type}{count}"), tasks),
        9..=12 => (format!("--gpus={gpu_type}{count}"), tasks),
        13..=15 => (format!("--gpus-per-node={gpu_type}{count}"), tasks),
        16..=18 => (format!("--gpus-per-task={gpu_type}1"), Some(format!("--ntasks={count}"))),
        _ => (format!("--gres=shard:{count}"), None),
    };
    vec![
        Some(gpus),
        tasks,
        random.setting(35, "--nodes", "1 1 1 2"),
        random.setting(
            55,
            "--cpus-per-task --cpus-per-task --cpus-per-task --cpus-per-gpu",
            "1 2 2 4 4 8",
        ),
        if random.chance(8) {
            random.setting(100, "--mem-per-gpu", "8G 40G")
        } else {
            memory(random)
        },
    ]
}
