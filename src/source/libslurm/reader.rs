//! The open library, called from a thread so that `--timeout` holds: its calls cannot be cancelled.

use std::{
    env,
    ffi::CString,
    sync::{
        OnceLock,
        mpsc::{self, Receiver},
    },
    thread,
};

use slurm_sys::{LAYOUTS, Library, MEASURED_RELEASE, OVERRIDE, OpenError, Slurm};

use super::{config, hazards, history, init, load};
use crate::{
    error::{Error, Result},
    model::{Cluster, HistoryQuery, Job, Needs},
    process::diagnostics::{timed, trace},
    source::wait::Wait,
};

/// The releases that this build can read, such as "22.05 to 26.05".
pub fn releases() -> String {
    let all = match LAYOUTS {
        [oldest, .., newest] => format!("{} to {}", oldest.release, newest.release),
        layouts => layouts.iter().map(|layout| layout.release).collect(),
    };
    MEASURED_RELEASE.map_or(all.clone(), |release| format!("{all}; {release} from its headers"))
}

pub struct Libslurm {
    slurm: Slurm,
    /// A read that outlived its time.
    overdue: Option<Receiver<Result<Cluster>>>,
    overdue_history: Option<Receiver<Result<Vec<Job>, slurm_sys::Error>>>,
}

impl Libslurm {
    /// Opens it for the local cluster, or for the one that is named.
    /// The inner error says why libslurm cannot be used, and so leaves the fallback open.
    ///
    /// # Safety
    /// libslurm changes the environment as it starts, so no other thread may be using that, and
    /// this must be the only call. After an outer error it may still be starting, and the process
    /// must end.
    #[allow(unsafe_code)]
    pub unsafe fn open(
        full_config: bool,
        cluster: Option<&str>,
        wait: &Wait,
    ) -> Result<Result<Self, String>> {
        static LIBRARY: OnceLock<Library> = OnceLock::new();
        let library = match timed("open libslurm", Library::find) {
            Ok(library) => LIBRARY.get_or_init(|| library),
            Err(error) if env::var_os(OVERRIDE).is_some_and(|file| !file.is_empty()) => {
                let advice = "Point it at a libslurm.so.N, or unset it.";
                return Err(Error::Read(format!("{OVERRIDE}: {error}\n  {advice}")));
            }
            Err(error) => return Ok(Err(explain(&error))),
        };
        trace(format_args!(
            "library: {}, Slurm {}",
            library.path.display(),
            library.layout().release
        ));
        init::pad_heaps();
        // SAFETY: the caller's promise; this thread only waits meanwhile.
        let starting = in_thread(move || unsafe { init::start(library, full_config) })?;
        let what = || "libslurm to load its configuration".to_owned();
        let slurm = match wait.receive(&starting, what)? {
            Ok(slurm) => slurm,
            Err(why) => return Ok(Err(why)),
        };
        // Unless cinfo read slurm.conf to shorten it, its settings can be checked only now.
        let hazard = |(key, value)| hazards::of_setting(library, key, value);
        if !init::was_shortened()
            && let Some(why) = config::settings(&config::local_text(slurm)?).find_map(hazard)
        {
            return Ok(Err(why));
        }
        if let Some(name) = cluster {
            let c_name = CString::new(name).map_err(|_| unknown_cluster(name))?;
            // SAFETY: no other call can be running before this function returns.
            let asking = in_thread(move || unsafe { slurm.direct_to(&c_name) })?;
            if !wait.receive(&asking, || "slurmdbd to answer".to_owned())?? {
                return Err(unknown_cluster(name));
            }
        }
        Ok(Ok(Self { slurm, overdue: None, overdue_history: None }))
    }

    pub fn read(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        if let Some(overdue) = self.overdue.take() {
            // Its answer is stale, but the controller gets one read at a time.
            let _ = self.collect(overdue, wait)?;
        }
        let (slurm, needs) = (self.slurm, needs.clone());
        self.collect(in_thread(move || load::cluster(slurm, &needs))?, wait)?
    }

    pub fn history(
        &mut self,
        query: &HistoryQuery,
        cluster: &Cluster,
        wait: &Wait,
    ) -> Result<Vec<Job>> {
        let what = || "slurmdbd to answer".to_owned();
        // slurmdbd, too, gets one query at a time.
        if let Some(overdue) = &self.overdue_history {
            let _ = wait.receive(overdue, what)?;
            self.overdue_history = None;
        }
        let (slurm, query, now) = (self.slurm, query.clone(), cluster.now);
        let name = cluster.name.clone().unwrap_or_default();
        let reply = in_thread(move || history::load(slurm, &query, &name, now))?;
        let runs =
            wait.receive(&reply, what).inspect_err(|_| self.overdue_history = Some(reply))?;
        runs.map_err(|error| Error::Read(error.to_string()))
    }

    fn collect(
        &mut self,
        reply: Receiver<Result<Cluster>>,
        wait: &Wait,
    ) -> Result<Result<Cluster>> {
        let outcome = wait.receive(&reply, || "the Slurm controller to answer".to_owned());
        self.overdue = outcome.is_err().then_some(reply);
        outcome
    }
}

fn explain(error: &OpenError) -> String {
    let advice = match error {
        OpenError::UnknownRelease(_) | OpenError::UnknownApi { .. } => {
            "For a newer Slurm, update cinfo, or rebuild it with that release's headers.".to_owned()
        }
        _ => format!("Install Slurm's library, or set {OVERRIDE} to its libslurm.so.N."),
    };
    format!("{error}\n    This cinfo reads Slurm {}. {advice}", releases())
}

fn unknown_cluster(name: &str) -> Error {
    Error::Read(format!(
        "cannot reach the cluster '{name}': slurmdbd does not answer or does not know it, or it is \
         down or too old\n  `sacctmgr show clusters` lists the clusters."
    ))
}

fn in_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<Receiver<T>> {
    let (done, outcome) = mpsc::channel();
    thread::Builder::new().spawn(move || done.send(work()).ok()).map_err(|error| {
        Error::Read(format!(
            "cannot start a thread to call libslurm: {error}\n  You may be at your limit on \
             processes (`ulimit -u`) or memory; end some, and try again."
        ))
    })?;
    Ok(outcome)
}
