//! `CINFO_SNAPSHOT`: a snapshot that an admin keeps fresh, read in place of the controller.

use super::{
    age,
    live::Live,
    options::{LiveOptions, SavedOptions},
    saved,
};
use crate::{
    error::Result,
    model::{Cluster, Needs, Origin, Records, Text},
    process::diagnostics::trace,
};

pub struct Shared {
    pub live: Live,
    file: SavedOptions,
    /// Of the cluster that this host belongs to, once it is known.
    local_name: Option<Text>,
}

impl Shared {
    pub fn open(options: &LiveOptions, file: SavedOptions) -> Result<Self> {
        Ok(Self { live: Live::open(options)?, file, local_name: None })
    }

    pub fn read(&mut self, needs: &Needs, announce: bool) -> Result<Cluster> {
        if needs.is_of_whole_cluster() {
            match self.read_file(needs) {
                Ok(cluster) => return Ok(cluster),
                Err(why) => trace(format_args!("CINFO_SNAPSHOT is passed over: {why}")),
            }
        }
        self.live.read(needs, announce)
    }

    /// The error says why the file cannot stand for a live read.
    fn read_file(&mut self, needs: &Needs) -> Result<Cluster, String> {
        // Opening a named pipe would wait for ever.
        if !self.file.files.iter().all(|path| path.is_file()) {
            return Err("it names no file".to_owned());
        }
        let read = saved::read(&self.file, needs).and_then(|reading| reading.only());
        let cluster = read.map_err(|error| error.to_string())?;
        let is_from_controller = cluster.origin == Origin::Snapshot && cluster.viewer.is_some();
        if !is_from_controller {
            Err("it is no snapshot of a live cluster".to_owned())
        } else if let Some(complaint) = age::of_snapshot(cluster.now, self.file.max_age) {
            Err(complaint)
        } else if cluster.jobs != Records::NotAsked && cluster.all_jobs().is_none() {
            Err("it holds only its author's jobs".to_owned())
        } else if cluster.name != self.local_name() {
            Err("it is of another cluster".to_owned())
        } else {
            Ok(cluster)
        }
    }

    /// libslurm has it from slurm.conf, and asks the controller nothing.
    fn local_name(&mut self) -> Option<Text> {
        if self.local_name.is_none() {
            let needs = Needs { cluster_name: true, ..Needs::default() };
            self.local_name = self.live.read(&needs, false).ok()?.name;
        }
        self.local_name.clone()
    }
}
