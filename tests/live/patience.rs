//! Waiting for a cluster, which changes in its own time.

use std::{
    thread,
    time::{Duration, Instant},
};

const LIMIT: Duration = Duration::from_secs(60);

/// Repeats `attempt` until it succeeds. Its error says what is still amiss.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(why) => assert!(start.elapsed() < LIMIT, "after {LIMIT:?}: {why}"),
        }
        thread::sleep(Duration::from_millis(100));
    }
}

impl crate::cluster::Cluster {
    /// Waits until a script of user1's succeeds.
    #[track_caller]
    pub fn wait_until(&self, script: &str) {
        eventually(|| match self.user(script) {
            ran if ran.code == Some(0) => Ok(()),
            ran => Err(format!("{ran:#?}")),
        });
    }
}
