//! Seeded random requests for the cluster that `fit.rs` loads.

/// SplitMix64, so that a seed means the same requests whatever the versions of crates.
pub struct Requests(pub u64);

impl Requests {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) as usize % bound
    }

    fn pick<'a>(&mut self, words: &'a str) -> &'a str {
        let words: Vec<_> = words.split(' ').collect();
        words[self.below(words.len())]
    }

    /// With a chance of `percent`, one of `options` with one of `values`.
    fn option(&mut self, percent: usize, options: &str, values: &str) -> Option<String> {
        (self.below(100) < percent).then(|| format!("{}={}", self.pick(options), self.pick(values)))
    }

    fn gpus(&mut self, percent: usize, kinds: &str) -> Option<String> {
        let option = self.pick("--gres=gpu: --gres=gpu: --gpus= --gpus= --gpus-per-node=");
        let (kind, count) =
            (self.pick(kinds).trim_start_matches('-'), self.pick("1 1 1 2 2 3 4 6"));
        (self.below(100) < percent).then(|| format!("{option}{kind}{count}"))
    }
}

/// The options of one job, for one partition.
impl Iterator for Requests {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let partition = self.pick(
            "batch batch batch batch batch batch batch batch gpu gpu gpu gpu gpu gpu gpu desktop \
             desktop short whole whole bigmem capped capped wide lean lean closed restricted",
        );
        let (gpu_chance, kinds, features, nodes) = match partition {
            "gpu" => {
                (85, "- - - a100: a100: a40: t4: l40s:", "nvlink", "g1 g2 g3 g4 g5 g[1-2] g[3-4]")
            }
            "desktop" => (85, "- - a40: t4: l40s: a100:", "nvlink", "g4 g5"),
            _ => (
                2,
                "-",
                "intel amd smt intel&avx512 amd|smt bigmem",
                "c1 c2 c3 c4 c6 c10 ht1 spec1 c[2,10] c[4,10]",
            ),
        };
        let memory = match self.below(2) {
            0 => self.option(55, "--mem", "500M 2G 8G 16G 20G 24G 27G 28G 30G 32G 64G 0"),
            _ => self.option(55, "--mem-per-cpu", "256 512M 2G 3G 4G 4G 6G 20G"),
        };
        let options = [
            Some(format!("--partition={partition}")),
            self.option(45, "--nodes", "1 1 1 1 2 2 2 2 3 4 6 1-2 2-4"),
            self.option(35, "--ntasks", "1 2 2 3 4 4 6 8 8 12 16 24"),
            self.option(15, "--ntasks-per-node", "1 2 2 3 4 8"),
            self.option(40, "--cpus-per-task", "1 2 2 2 3 4 4 6 8"),
            memory,
            self.gpus(gpu_chance, kinds),
            self.option(
                75,
                "--time",
                "10 25 1:00:00 2:30:00 4:00:00 7:00:00 7:00:00 8:00:00 12:00:00 1-0 1-0 3-0",
            ),
            self.option(12, "--constraint", features),
            self.option(10, "--nodelist", nodes),
            self.option(10, "--exclude", nodes),
            (self.below(100) < 10)
                .then(|| self.pick("--exclusive --exclusive --exclusive=user").to_owned()),
            self.option(if partition == "batch" { 10 } else { 0 }, "--reservation", "mine"),
        ];
        let options: Vec<_> = options.into_iter().flatten().collect();
        shlex::try_join(options.iter().map(String::as_str)).ok()
    }
}
