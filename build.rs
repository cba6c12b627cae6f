//! Sets the cfg `libslurm` when `slurm-sys` has the layout of some release for this target.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(libslurm)");
    if env::var("DEP_SLURM_LAYOUTS").expect("slurm-sys counts its layouts") != "0" {
        println!("cargo::rustc-cfg=libslurm");
    }
}
