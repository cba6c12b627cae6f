//! Work that must be done however the program ends: ending children, restoring the terminal.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
    panic,
    sync::{Arc, Mutex, MutexGuard, Once, PoisonError},
    thread,
    time::Duration,
};

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM},
    flag::register_conditional_default,
    iterator::Signals,
    low_level::emulate_default_handler,
};

/// How long the tasks may delay a fatal signal. A write to a stalled terminal never ends.
const GRACE: Duration = Duration::from_secs(2);

type Tasks = BTreeMap<usize, Box<dyn FnOnce() + Send>>;

static TASKS: Mutex<Tasks> = Mutex::new(BTreeMap::new());

/// Runs its task when it is dropped, on a fatal signal, or at [`run_all`], whichever is first.
pub struct Guard(usize);

impl Guard {
    /// `begin` returns what it has made, and the task that undoes it. A fatal signal waits for it,
    /// so that nothing is ever made but not guarded. It must be quick, and must not panic.
    pub fn begin<T, Task: FnOnce() + Send + 'static>(
        begin: impl FnOnce() -> io::Result<(T, Task)>,
    ) -> io::Result<(T, Self)> {
        static LISTEN: Once = Once::new();
        LISTEN.call_once(listen);
        let mut tasks = tasks();
        let (made, task) = begin()?;
        let key = tasks.last_key_value().map_or(0, |(key, _)| key + 1);
        tasks.insert(key, Box::new(task));
        Ok((made, Self(key)))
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

/// Makes a panic restore the terminal first, as its message would otherwise be lost.
pub fn run_before_panics() {
    let show_message = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        drop(run_all());
        show_message(panic);
    }));
}

fn tasks() -> MutexGuard<'static, Tasks> {
    TASKS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn listen() {
    // Off a terminal, leave SIGHUP as it is: `nohup` has set it to be ignored.
    let hangup = io::stdout().is_terminal().then_some(SIGHUP);
    let fatal = [SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hangup);
    let Ok(mut signals) = Signals::new(fatal.clone()) else {
        return;
    };
    // Under a limit on processes there may be no thread to be had. Dropping `signals` would
    // leave them ignored, so they then get their usual effect back.
    let listener = thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            end_by(signal);
        }
    });
    if listener.is_err() {
        for signal in fatal {
            let _ = register_conditional_default(signal, Arc::new(true.into()));
        }
    }
}

fn end_by(signal: i32) {
    let end = move || emulate_default_handler(signal);
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(GRACE);
        end()
    });
    let _held = run_all();
    let _ = end();
}
