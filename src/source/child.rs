//! Running another program, and ending it with whatever it has started.

use std::{
    io::{self, Read, Write},
    os::unix::process::CommandExt,
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use rustix::{
    io::retry_on_intr,
    process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid},
};

use super::wait::Wait;
use crate::{error::Result, process::cleanup::Guard};

/// More than any message needs; the rest is discarded.
const MAX_STDERR_BYTES: u64 = 64 * 1024;

pub struct Ended<T> {
    pub status: ExitStatus,
    pub stdout: T,
    pub stderr: Vec<u8>,
}

/// A child's process group. Once the child is reaped the kernel may reuse its id, so the group
/// is signalled at most once, and before reaping.
#[derive(Clone)]
struct Group(Arc<Mutex<Option<Pid>>>);

impl Group {
    fn kill(&self) {
        let mut leader = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(leader) = leader.take() {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// Runs `command` to its end. The outer error is a timeout, whose message names `what`.
pub fn run(
    command: &mut Command,
    input: String,
    wait: &Wait,
    what: &str,
) -> Result<io::Result<Ended<Vec<u8>>>> {
    let (sender, ended) = mpsc::channel();
    match start(command, input, read_all, move |outcome| _ = sender.send(outcome)) {
        Ok(_running) => wait.receive(&ended, || what.to_owned()),
        Err(error) => Ok(Err(error)),
    }
}

/// Starts `command` with a short `input`. Another thread gives its output to `read`, and then
/// calls `on_end`. Dropping the guard ends it.
pub fn start<T>(
    command: &mut Command,
    input: String,
    read: impl FnOnce(ChildStdout) -> io::Result<T> + Send + 'static,
    on_end: impl FnOnce(io::Result<Ended<T>>) + Send + 'static,
) -> io::Result<Guard> {
    spawn(command.stdout(Stdio::piped()), None, input, read, on_end)
}

/// The same, but `read` gets each line as soon as it is printed. C programs hold back what they
/// print to a pipe, so the output is a pseudo-terminal, if one can be had. Its lines end in CRLF,
/// and its end is the error `EIO`.
#[cfg(feature = "scontrol")]
pub fn start_unbuffered<T>(
    mut command: Command,
    read: impl FnOnce(ChildStdout) -> io::Result<T> + Send + 'static,
    on_end: impl FnOnce(io::Result<Ended<T>>) + Send + 'static,
) -> io::Result<Guard> {
    use rustix::{
        fs::{Mode, OFlags, open},
        pty::{grantpt, ptsname, unlockpt},
    };
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = open("/dev/ptmx", flags, Mode::empty()).and_then(|ours| {
        grantpt(&ours).and_then(|()| unlockpt(&ours))?;
        Ok((open(ptsname(&ours, Vec::new())?, flags, Mode::empty())?, ours))
    });
    let Ok((theirs, ours)) = terminal else {
        return start(&mut command, String::new(), read, on_end);
    };
    spawn(command.stdout(theirs), Some(ours.into()), String::new(), read, on_end)
}

/// `stdout` is where its output comes out, unless that is a pipe.
fn spawn<T>(
    command: &mut Command,
    stdout: Option<ChildStdout>,
    input: String,
    read: impl FnOnce(ChildStdout) -> io::Result<T> + Send + 'static,
    on_end: impl FnOnce(io::Result<Ended<T>>) + Send + 'static,
) -> io::Result<Guard> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.stdin(stdin).stderr(Stdio::piped());
    let ((mut child, group), guard) = Guard::begin(|| {
        let child = command.process_group(0).spawn()?;
        let group = Group(Arc::new(Mutex::new(Some(Pid::from_child(&child)))));
        Ok(((child, group.clone()), move || group.kill()))
    })?;
    child.stdout = stdout.or(child.stdout.take());
    thread::Builder::new().spawn(move || on_end(attend(child, &group, &input, read)))?;
    Ok(guard)
}

fn attend<T>(
    mut child: Child,
    group: &Group,
    input: &str,
    read: impl FnOnce(ChildStdout) -> io::Result<T>,
) -> io::Result<Ended<T>> {
    let stdin = child.stdin.take();
    let stdout = child.stdout.take().expect("it is piped");
    let mut stderr = child.stderr.take().expect("it is piped");
    let printed = thread::scope(|scope| {
        let complaints = thread::Builder::new().spawn_scoped(scope, move || {
            // A program that ends without reading its input says why on standard error.
            let _ = stdin.map(|mut stdin| stdin.write_all(input.as_bytes()));
            let mut kept = Vec::new();
            stderr.by_ref().take(MAX_STDERR_BYTES).read_to_end(&mut kept)?;
            io::copy(&mut stderr, &mut io::sink()).map(|_| kept)
        })?;
        let stdout = read(stdout).inspect_err(|_| group.kill())?;
        let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let ended = retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(&child)), without_reaping));
        group.kill();
        ended?;
        io::Result::Ok((stdout, complaints.join().expect("reading does not panic")?))
    });
    group.kill();
    let status = child.wait()?;
    printed.map(|(stdout, stderr)| Ended { status, stdout, stderr })
}

/// A `read` for [`start`] that keeps everything.
pub fn read_all(mut stdout: ChildStdout) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stdout.read_to_end(&mut bytes).map(|_| bytes)
}
