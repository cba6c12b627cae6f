//! Seeded requests for the university, shaped like the scripts that people write.
//!
//! The common options come about as often as in public batch scripts. The rare ones come more
//! often than there, so that a few hundred requests try each of them several times.

use super::random::Random;
use crate::trial::Request;

/// Who submits, with the partitions and the QOS that they usually name.
const USERS: [(&str, &str, &str); 7] = [
    ("user1", "- cpu cpu gpu gpu gpu gpu highmem debug teach scavenger", "normal long long"),
    ("user1", "- cpu gpu gpu gpu debug", "long long multi"),
    ("user2", "- cpu cpu gpu smithlab smithlab smithlab debug", "normal normal owner"),
    ("user3", "- cpu cpu gpu gpu gpu highmem debug scavenger", "long multi"),
    ("user4", "- cpu cpu gpu gpu gpu gpu highmem debug", "long multi multi"),
    ("user4", "cpu gpu gpu gpu gpu gpu gpu smithlab", "multi"),
    ("user5", "- teach teach teach teach teach debug gpu", "normal normal long"),
];

pub fn request(random: &mut Random) -> Request {
    let (user, partitions, qos) = USERS[random.below(USERS.len())];
    let partition = random.pick(partitions);
    let (gpu_chance, types, features) = match partition {
        "gpu" => (95, "- - - - a100: a100: l40s: v100:", "a100 a100-80g nvlink l40s|v100 v100"),
        "smithlab" | "scavenger" => (85, "- h100:", "h100 nvlink"),
        "teach" => (85, "- v100:", "v100"),
        "debug" => (50, "- l40s:", "l40s icelake"),
        _ => (3, "-", "icelake ib icelake&ib bigmem"),
    };
    let account = match user {
        "user1" | "user3" => "mllab",
        "user2" => "smithlab",
        "user4" => "vision",
        _ => "teaching",
    };
    let times = match partition {
        "debug" => "10 10 15 30 30 30 1:00:00",
        "teach" => "10 30 1:00:00 1:00:00 2:00:00 4:00:00 7:00:00 12:00:00",
        _ => {
            "10 30 1:00:00 1:00:00 2:00:00 2:00:00 4:00:00 4:00:00 4:00:00 7:00:00 7:00:00 12:00:00 12:00:00 1-0 1-0 1-0 2-0 2-0 3-0"
        }
    };
    let mut options = vec![
        (!partition.is_empty()).then(|| format!("--partition={partition}")),
        match partition {
            "teach" => random.setting(60, "--account", "teaching"),
            _ => random.setting(
                8,
                "--account",
                &format!("{account} {account} {account} teaching nosuch"),
            ),
        },
        match partition {
            "scavenger" => random.setting(80, "--qos", "scavenger"),
            "gpu" if user == "user2" => random.setting(60, "--qos", "normal"),
            _ => random.setting(18, "--qos", qos),
        },
        random.setting(88, "--time", times),
        random.setting(8, "--constraint", features),
        random.sometimes(4, "--exclusive"),
        random.setting(4, "--array", "1-4 0-9%2"),
        random.setting(4, "--licenses", "matlab matlab:2 matlab:3"),
        random.setting(3, "--time-min", "10 10 1:00:00"),
        random.setting(2, "--tmp", "0 10G"),
        random.setting(2, "--mincpus", "4 16 48"),
        random.sometimes(
            10,
            "--hint=nomultithread --hint=nomultithread --hint=multithread --hint=compute_bound \
             --threads-per-core=1 --threads-per-core=2 --ntasks-per-core=1 \
             --ntasks-per-socket=2 --ntasks-per-socket=16",
        ),
    ];
    let gpu_type = random.pick(types);
    options.extend(if random.chance(gpu_chance) {
        gpu_job(random, gpu_type)
    } else {
        cpu_job(random)
    });
    Request::new(user, options)
}

fn memory(random: &mut Random) -> Option<String> {
    match random.below(4) {
        0 => random.setting(80, "--mem-per-cpu", "1G 2G 2000 4G 4G 8G"),
        _ => random.setting(80, "--mem", "2G 4G 8G 16G 16G 32G 32G 64G 64G 100G 128G 200G 400G 0"),
    }
}

fn cpu_job(random: &mut Random) -> Vec<Option<String>> {
    let mut options = match random.below(3) {
        0 => vec![
            random.setting(70, "--nodes", "1 1 2 2 4"),
            random.setting(100, "--ntasks --ntasks-per-node", "2 4 8 16 32 64"),
            random.setting(25, "--cpus-per-task", "1 2 4"),
        ],
        _ => vec![
            random.setting(50, "--nodes", "1"),
            random.setting(50, "--ntasks", "1"),
            random.setting(80, "--cpus-per-task", "1 2 4 4 8 8 16 32 64"),
        ],
    };
    options.push(memory(random));
    options
}

fn gpu_job(random: &mut Random, gpu_type: &str) -> Vec<Option<String>> {
    let count = random.pick("1 1 1 1 1 2 2 2 4");
    let one_task = random.setting(45, "--ntasks --ntasks-per-node", "1");
    let (gpus, tasks) = match random.below(20) {
        0..=8 => (format!("--gres=gpu:{gpu_type}{count}"), one_task),
        9..=11 => (format!("--gpus={gpu_type}{count}"), one_task),
        12..=14 => (
            format!("--gpus-per-node={gpu_type}{count}"),
            random.setting(60, "--ntasks-per-node", count),
        ),
        15..=17 => (format!("--gpus-per-task={gpu_type}1"), Some(format!("--ntasks={count}"))),
        18 => (format!("--tres-per-task=gres/gpu:{gpu_type}1"), Some(format!("--ntasks={count}"))),
        _ => (format!("--gpus={gpu_type}{count}"), random.setting(100, "--ntasks-per-gpu", "1 2")),
    };
    vec![
        Some(gpus),
        tasks,
        random.setting(50, "--nodes", "1 1 1 1 1 1 2"),
        match random.below(8) {
            0 => random.setting(100, "--cpus-per-gpu", "2 4 8 16"),
            _ => random.setting(70, "--cpus-per-task", "1 2 4 4 8 8 16 32"),
        },
        match random.below(8) {
            0 => random.setting(100, "--mem-per-gpu", "16G 32G 80G 200G"),
            _ => memory(random),
        },
    ]
}
