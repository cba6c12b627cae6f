//! The cluster that `ci/cluster` starts, lent to one test at a time.

use std::{
    env,
    process::Command,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

use crate::common::Ran;

/// The kind of cluster that is up, if the next test may share it.
static KIND: Mutex<Option<&str>> = Mutex::new(None);

fn release() -> String {
    env::var("CINFO_RELEASE").expect("no cluster: set CINFO_RELEASE, or run ci/test")
}

pub struct Cluster {
    pub release: String,
    /// Whom `user` runs scripts as.
    pub viewer: String,
    kind: MutexGuard<'static, Option<&'static str>>,
}

impl Cluster {
    /// The cluster with the workload of `ci/bin/workload`, for a test that leaves it as it was.
    pub fn loaded() -> Self {
        Self::shared("loaded", &[], |_| ())
    }

    /// The same, for a test that changes it. The next test gets a new one.
    pub fn to_change() -> Self {
        Self::loaded().changed()
    }

    /// The site with accounting and the jobs of `university load`, for a test that leaves it as it was.
    pub fn university() -> Self {
        Self::shared("university", &["--accounting"], |_| ())
    }

    /// A new cluster, started with these options of `ci/cluster up`.
    pub fn new(options: &[&str]) -> Self {
        let cluster = Self::take().changed();
        cluster.manage("up", options).text();
        cluster
    }

    /// The cluster that the last test left, if that was also of this `kind`; otherwise a new one.
    pub fn shared(kind: &'static str, options: &[&str], prepare: impl FnOnce(&Self)) -> Self {
        let mut cluster = Self::take();
        if *cluster.kind != Some(kind) {
            cluster.manage("up", options).text();
            prepare(&cluster);
            *cluster.kind = Some(kind);
        }
        cluster
    }

    /// Keeps the next test from sharing it.
    pub fn changed(mut self) -> Self {
        *self.kind = None;
        self
    }

    fn take() -> Self {
        Self {
            release: release(),
            viewer: "user1".into(),
            kind: KIND.lock().unwrap_or_else(PoisonError::into_inner),
        }
    }

    pub fn runs_at_least(oldest: &str) -> bool {
        *release() >= *oldest
    }

    /// Runs `ci/cluster ACTION RELEASE ARGUMENTS`.
    pub fn manage(&self, action: &str, arguments: &[&str]) -> Ran {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/ci/cluster");
        Ran::of(Command::new(script).args([action, &self.release]).args(arguments))
    }

    /// Runs a bash script on the login host as the viewer.
    pub fn user(&self, script: &str) -> Ran {
        self.run("login", &self.viewer, script)
    }

    /// Runs a bash script on the login host as root, which must succeed.
    #[track_caller]
    pub fn admin(&self, script: &str) -> String {
        self.run("login", "root", script).text()
    }

    /// The same on `ctl`, `backup` or `nodes`.
    #[track_caller]
    pub fn admin_on(&self, host: &str, script: &str) -> String {
        self.run(host, "root", script).text()
    }

    /// Runs a bash script as user1 on a new host that has no slurm.conf.
    pub fn guest(&self, script: &str) -> Ran {
        self.manage("guest", &["bash", "-eo", "pipefail", "-c", script])
    }

    /// Restarts the controller with these settings in place of any given before.
    pub fn configure(&self, settings: &str) {
        self.admin_on("backup", "daemon stop slurmctld");
        let write = format!("cat >/etc/slurm/extra.conf <<'END'\n{settings}\nEND");
        self.admin_on("ctl", &format!("{write}\ndaemon restart slurmctld"));
    }

    pub fn container(&self, host: &str) -> String {
        let prefix = env::var("CINFO_CLUSTER").unwrap_or_else(|_| "cinfo".to_owned());
        format!("{prefix}-{}-{host}", self.release)
    }

    pub fn run(&self, host: &str, user: &str, script: &str) -> Ran {
        let container = self.container(host);
        let exec = ["exec", "--user", user, "--workdir", "/tmp", &container];
        Ran::of(Command::new("docker").args(exec).args(["bash", "-eo", "pipefail", "-c", script]))
    }
}

impl Drop for Cluster {
    /// A test that failed may not have put things back.
    fn drop(&mut self) {
        if thread::panicking() {
            *self.kind = None;
        }
    }
}
