//! Root's shell on the login host. A trial runs thousands of commands, too many for a
//! `docker exec` each.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use crate::cluster::Cluster;

pub struct Shell {
    docker: Child,
    output: BufReader<ChildStdout>,
}

impl Shell {
    pub fn open(cluster: &Cluster) -> Self {
        let mut docker = Command::new("docker")
            .args(["exec", "--interactive", "--workdir", "/tmp"])
            .args([&cluster.container("login"), "bash", "-o", "pipefail"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("docker starts");
        let output = BufReader::new(docker.stdout.take().unwrap());
        Self { docker, output }
    }

    /// All that the command printed, as an error if it failed.
    pub fn attempt(&mut self, command: &str) -> Result<String, String> {
        let input = self.docker.stdin.as_mut().unwrap();
        writeln!(input, "{{ {command}\n}} </dev/null 2>&1; printf '\\0%s\\0' $?").unwrap();
        let [printed, status] = [(); 2].map(|()| {
            let mut bytes = Vec::new();
            self.output.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "the shell ended in: {command}");
            String::from_utf8_lossy(&bytes).trim().to_owned()
        });
        if status == "0" { Ok(printed) } else { Err(printed) }
    }

    #[track_caller]
    pub fn run(&mut self, command: &str) -> String {
        self.attempt(command).unwrap_or_else(|printed| panic!("{command}: {printed}"))
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        _ = self.docker.wait();
    }
}

/// The words that run a command as this user.
pub fn as_user(user: &str) -> String {
    format!("setpriv --reuid {user} --regid {user} --init-groups env")
}
