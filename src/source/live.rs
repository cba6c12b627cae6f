//! Chooses the back end that reads the local cluster.

use std::{env, path::Path, time::Duration};

#[cfg(libslurm)]
use super::libslurm::{self, Libslurm};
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
        format!("libslurm (Slurm {})", libslurm::releases()),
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
        check_environment()?;
        let reader = choose(options)?;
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
        let attempt = if backend == Backend::Libslurm { libslurm(options)? } else { scontrol() };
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
#[allow(unsafe_code)]
fn libslurm(options: &LiveOptions) -> Result<Attempt> {
    // SAFETY: `main` opens its one source before it starts any other work, and exits if that fails.
    let opened =
        unsafe { Libslurm::open(options.full_config, None, &Wait::new(options.timeout, true)) };
    Ok(opened?.map(|reader| Box::new(reader) as _))
}

#[cfg(libslurm)]
impl Reader for Libslurm {
    fn read(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        self.read(needs, wait)
    }
}

#[cfg(not(libslurm))]
fn libslurm(_: &LiveOptions) -> Result<Attempt> {
    Ok(Err("not in this build".to_owned()))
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
