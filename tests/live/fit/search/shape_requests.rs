//! Seeded random requests for the cluster that `fit/shapes.rs` loads.

use super::random::Random;
use crate::trial::Request;

fn gpus(random: &mut Random, percent: usize, kinds: &str) -> Option<String> {
    let option = random.pick("--gres=gpu: --gres=gpu: --gpus= --gpus= --gpus-per-node=");
    let (kind, count) = (random.pick(kinds), random.pick("1 1 1 2 2 3 4 6"));
    random.chance(percent).then(|| format!("{option}{kind}{count}"))
}

/// One job of user1's, for one partition.
pub fn request(random: &mut Random) -> Request {
    let partition = random.pick(
        "batch batch batch batch batch batch batch batch gpu gpu gpu gpu gpu gpu gpu desktop \
             desktop short whole whole bigmem capped capped wide lean lean closed restricted",
    );
    let (gpu_chance, kinds, features, nodes) = match partition {
        "gpu" => (85, "- - - a100: a100: a40: t4: l40s:", "nvlink", "g1 g2 g3 g4 g5 g[1-2] g[3-4]"),
        "desktop" => (85, "- - a40: t4: l40s: a100:", "nvlink", "g4 g5"),
        _ => (
            2,
            "-",
            "intel amd smt intel&avx512 amd|smt bigmem",
            "c1 c2 c3 c4 c6 c10 ht1 spec1 c[2,10] c[4,10]",
        ),
    };
    let memory = match random.below(2) {
        0 => random.setting(55, "--mem", "500M 2G 8G 16G 20G 24G 27G 28G 30G 32G 64G 0"),
        _ => random.setting(55, "--mem-per-cpu", "256 512M 2G 3G 4G 4G 6G 20G"),
    };
    let options = [
        Some(format!("--partition={partition}")),
        random.setting(45, "--nodes", "1 1 1 1 2 2 2 2 3 4 6 1-2 2-4"),
        random.setting(35, "--ntasks", "1 2 2 3 4 4 6 8 8 12 16 24"),
        random.setting(15, "--ntasks-per-node", "1 2 2 3 4 8"),
        random.setting(40, "--cpus-per-task", "1 2 2 2 3 4 4 6 8"),
        memory,
        gpus(random, gpu_chance, kinds),
        random.setting(
            75,
            "--time",
            "10 25 1:00:00 2:30:00 4:00:00 7:00:00 7:00:00 8:00:00 12:00:00 1-0 1-0 3-0",
        ),
        random.setting(12, "--constraint", features),
        random.setting(10, "--nodelist", nodes),
        random.setting(10, "--exclude", nodes),
        random.sometimes(10, "--exclusive --exclusive --exclusive=user"),
        random.setting(if partition == "batch" { 10 } else { 0 }, "--reservation", "mine"),
    ];
    Request::new("user1", options)
}
