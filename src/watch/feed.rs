//! Where the reads after the first come from.

use std::{
    sync::mpsc::{self, Receiver, Sender, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use crate::{
    error::{Error, Result},
    model::{Cluster, Needs},
    source::Source,
};

/// The least pause between two reads, so that a key which is held down spares the controller.
const REST: Duration = Duration::from_millis(500);

pub struct Feed {
    pub source: Source,
    pub needs: Needs,
    pub interval: Duration,
}

impl Feed {
    /// The pause starts when a read ends, so a slow controller is asked less often.
    pub(super) fn next(&mut self) -> Result<Cluster> {
        self.source.rest();
        thread::sleep(self.interval);
        self.source.read(&self.needs, false)
    }
}

pub struct Reply {
    pub needs: Needs,
    pub read: Result<Cluster>,
}

/// Reads on a thread of its own, one read at a time.
pub struct Reader {
    requests: Sender<Needs>,
    replies: Receiver<Reply>,
    free_at: Option<Instant>,
}

impl Reader {
    pub fn start(mut source: Source) -> Result<Self> {
        let (requests, asked) = mpsc::channel();
        let (answers, replies) = mpsc::channel();
        let serve = move || {
            source.rest();
            for needs in asked {
                let _ = answers.send(Reply { read: source.read(&needs, false), needs });
                source.rest();
            }
        };
        thread::Builder::new().spawn(serve).map_err(|error| {
            Error::Read(format!(
                "cannot start a thread for --watch: {error}\n  You may be at your limit on \
                 processes (`ulimit -u`) or memory; end some, and try again."
            ))
        })?;
        Ok(Self { requests, replies, free_at: Some(Instant::now() + REST) })
    }

    /// When the next read may start; `None` during one.
    pub fn free_at(&self) -> Option<Instant> {
        self.free_at
    }

    pub fn ask(&mut self, needs: Needs) {
        // If the thread is gone, `reply` says so.
        let _ = self.requests.send(needs);
        self.free_at = None;
    }

    /// Never waits.
    pub fn reply(&mut self) -> Result<Option<Reply>> {
        match self.replies.try_recv() {
            Ok(reply) => {
                self.free_at = Some(Instant::now() + REST);
                Ok(Some(reply))
            }
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => {
                Err(Error::Read("the thread that reads the cluster has ended".to_owned()))
            }
        }
    }
}
