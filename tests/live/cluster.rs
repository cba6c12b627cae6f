//! The cluster that `ci/cluster` starts, lent to one test at a time.

use std::{
    env,
    process::Command,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

use crate::common::Ran;

/// Whether the cluster is up with the standard workload, untouched.
static IS_PRISTINE: Mutex<bool> = Mutex::new(false);

fn release() -> String {
    env::var("CINFO_RELEASE").expect("no cluster: set CINFO_RELEASE, or run ci/test")
}

pub struct Cluster {
    pub release: String,
    is_pristine: MutexGuard<'static, bool>,
}

impl Cluster {
    /// The cluster with the workload of `ci/bin/workload`, for a test that leaves it as it was.
    pub fn loaded() -> Self {
        let mut cluster = Self::take();
        if !*cluster.is_pristine {
            cluster.manage("up", &[]).text();
            *cluster.is_pristine = true;
        }
        cluster
    }

    /// The same, for a test that changes it. The next test gets a new one.
    pub fn to_change() -> Self {
        let mut cluster = Self::loaded();
        *cluster.is_pristine = false;
        cluster
    }

    /// A new cluster, started with these options of `ci/cluster up`.
    pub fn new(options: &[&str]) -> Self {
        let mut cluster = Self::take();
        *cluster.is_pristine = false;
        cluster.manage("up", options).text();
        cluster
    }

    fn take() -> Self {
        let is_pristine = IS_PRISTINE.lock().unwrap_or_else(PoisonError::into_inner);
        Self { release: release(), is_pristine }
    }

    pub fn runs_at_least(oldest: &str) -> bool {
        *release() >= *oldest
    }

    /// Runs `ci/cluster ACTION RELEASE ARGUMENTS`.
    pub fn manage(&self, action: &str, arguments: &[&str]) -> Ran {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/ci/cluster");
        Ran::of(Command::new(script).args([action, &self.release]).args(arguments))
    }

    /// Runs a bash script on the login host as user1.
    pub fn user(&self, script: &str) -> Ran {
        self.run("login", "user1", script)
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
        *self.is_pristine &= !thread::panicking();
    }
}
