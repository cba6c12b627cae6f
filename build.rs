//! Turns what `slurm-sys` found into cfgs: `libslurm` when there are bindings,
//! and `slurm_since = "X"` for their release and each one before it.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let releases = env::var("DEP_SLURM_RELEASES").expect("slurm-sys lists its releases");
    let quoted = releases.replace(',', "\", \"");
    println!("cargo::rustc-check-cfg=cfg(libslurm)");
    println!("cargo::rustc-check-cfg=cfg(slurm_since, values(\"{quoted}\"))");

    if let Ok(found) = env::var("DEP_SLURM_RELEASE") {
        println!("cargo::rustc-cfg=libslurm");
        for release in releases.split(',').filter(|release| **release <= *found) {
            println!("cargo::rustc-cfg=slurm_since=\"{release}\"");
        }
    }
}
