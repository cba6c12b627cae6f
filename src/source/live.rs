//! Chooses the back end that reads the local cluster.

use std::{env, path::Path, time::Duration};

#[cfg(libslurm)]
use super::libslurm::Libslurm;
#[cfg(feature = "scontrol")]
use super::scontrol::Scontrol;
use super::{LiveOptions, users, wait::Wait};
use crate::{
    error::{Error, Result, WITHOUT_SLURM},
    model::{Cluster, Needs},
    process::diagnostics::{trace, warn},
};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Backend {
    Auto,
    Libslurm,
    Scontrol,
}

/// The back ends of this build, for `--version`.
pub fn backends() -> String {
    let built_in = [
        #[cfg(libslurm)]
        format!("libslurm (Slurm {}, {})", slurm_sys::RELEASE, slurm_sys::SONAME),
        #[cfg(feature = "scontrol")]
        "scontrol".to_owned(),
    ];
    built_in.join(", ")
}

pub trait Reader: Send {
    fn read(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster>;
}

/// A back end, or why it cannot be had.
type Attempt = Result<Box<dyn Reader>, String>;

pub struct Live {
    reader: Box<dyn Reader>,
    timeout: Duration,
}

impl Live {
    pub fn open(options: &LiveOptions) -> Result<Self> {
        let reader = choose(options)?;
        check_environment()?;
        let timeout = options.timeout;
        Ok(Self { reader, timeout })
    }

    pub fn read(&mut self, needs: &Needs, announce: bool) -> Result<Cluster> {
        let wait = Wait::new(self.timeout, announce);
        let mut cluster = self.reader.read(needs, &wait)?;
        cluster.viewer = Some(users::viewer(needs.policy || needs.preemption));
        if let Some(further) = needs.further(&cluster) {
            cluster.absorb(self.reader.read(&further, &wait)?);
        }
        Ok(cluster)
    }
}

fn choose(options: &LiveOptions) -> Result<Box<dyn Reader>> {
    let mut tried = String::new();
    for (backend, name) in [(Backend::Libslurm, "libslurm"), (Backend::Scontrol, "scontrol")] {
        if ![Backend::Auto, backend].contains(&options.backend) {
            continue;
        }
        let attempt = if backend == Backend::Libslurm { libslurm(options) } else { scontrol() };
        match attempt {
            Ok(reader) => {
                match options.backend {
                    Backend::Auto => {
                        trace(format_args!("source: {name}, the first that works{tried}"))
                    }
                    _ => trace(format_args!("source: {name}, as --backend asks")),
                }
                return Ok(reader);
            }
            Err(why) => tried += &format!("\n  {name}: {why}"),
        }
    }
    Err(Error::Read(format!("cannot reach Slurm. Tried:{tried}\n{WITHOUT_SLURM}")))
}

#[cfg(libslurm)]
fn libslurm(options: &LiveOptions) -> Attempt {
    Ok(Box::new(Libslurm::open(options.full_config)?))
}

#[cfg(not(libslurm))]
fn libslurm(_: &LiveOptions) -> Attempt {
    Err("not in this build; rebuild where Slurm's headers and libclang are installed".to_owned())
}

#[cfg(feature = "scontrol")]
fn scontrol() -> Attempt {
    Ok(Box::new(Scontrol::find()?))
}

#[cfg(not(feature = "scontrol"))]
fn scontrol() -> Attempt {
    Err("not in this build; rebuild with --features scontrol".to_owned())
}

fn check_environment() -> Result<()> {
    if env::var_os("SLURM_CLUSTERS").is_some_and(|clusters| !clusters.is_empty()) {
        warn("SLURM_CLUSTERS is set, but cinfo shows the local cluster only");
    }
    // Slurm's clients wait a minute for this file to appear.
    if let Some(path) = env::var_os("SLURM_CONF")
        && let Err(error) = Path::new(&path).metadata()
    {
        return Err(Error::Read(format!(
            "SLURM_CONF names '{}': {error}\n  Point it at slurm.conf, or unset it.\n{WITHOUT_SLURM}",
            path.display()
        )));
    }
    Ok(())
}
