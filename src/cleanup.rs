//! Work that must be done however the program ends: ending children, restoring the terminal.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
    sync::{Mutex, MutexGuard, Once, PoisonError},
    thread,
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM},
    iterator::Signals,
    low_level::emulate_default_handler,
};

type Tasks = BTreeMap<usize, Box<dyn FnOnce() + Send>>;

static TASKS: Mutex<Tasks> = Mutex::new(BTreeMap::new());

/// Runs its task when it is dropped, on a fatal signal, or at [`run_all`], whichever is first.
pub struct Guard(usize);

impl Guard {
    pub fn new(task: impl FnOnce() + Send + 'static) -> Self {
        static LISTEN: Once = Once::new();
        LISTEN.call_once(listen);
        let mut tasks = tasks();
        let key = tasks.last_key_value().map_or(0, |(key, _)| key + 1);
        tasks.insert(key, Box::new(task));
        Self(key)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some(task) = tasks().remove(&self.0) {
            task();
        }
    }
}

/// Runs the tasks of every thread, and keeps new ones from starting while the result lives.
pub fn run_all() -> impl Sized {
    let mut tasks = tasks();
    while let Some((_, task)) = tasks.pop_last() {
        task();
    }
    tasks
}

fn tasks() -> MutexGuard<'static, Tasks> {
    TASKS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn listen() {
    // Off a terminal, leave SIGHUP as it is: `nohup` has set it to be ignored.
    let hangup = io::stdout().is_terminal().then_some(SIGHUP);
    let Ok(mut signals) = Signals::new([SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hangup)) else {
        return;
    };
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _held = run_all();
            let _ = emulate_default_handler(signal);
        }
    });
}
