//! A build of the program, running as a process that waits for its turns.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde::de::DeserializeOwned;
use soa_core::raw::host::visible_path;
use tempfile::TempDir;

use super::protocol::{Answer, Offer, Request, decode, encode};
use crate::failure::Failure;

pub(super) struct Build {
    pub offer: Offer,
    program: PathBuf,
    child: Child,
    output: BufReader<ChildStdout>,
    /// It holds the copy that runs.
    _folder: TempDir,
}

impl Build {
    /// What it has to say of `arguments` goes to standard error.
    pub(super) fn start(program: &Path, arguments: &[OsString]) -> Result<Self, Failure> {
        let name = visible_path(program);
        // Where a file's pages lie in memory can make one kernel 14% slower, in every process that
        // runs that file. A new copy has other pages.
        let folder =
            tempfile::tempdir().map_err(|error| Failure::writing(&env::temp_dir(), &error))?;
        let copy = folder.path().join(program.file_name().unwrap_or_default());
        let mut command = Command::new(&copy);
        command.arg("turns").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = fs::copy(program, &copy).and_then(|_| command.spawn()).map_err(|error| {
            Failure::Usage(format!(
                "{name} cannot be started: {error}; --builds takes two programs, and runs copies of them in TMPDIR"
            ))
        })?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (offer, program) = (Offer::default(), program.to_owned());
        let mut build = Self { offer, program, child, output, _folder: folder };
        build.offer = build.receive().ok_or_else(|| {
            Failure::Usage(format!(
                "{name} offers nothing to time; it must take the flags after `--`, and be a \
                 soa-bench that has `compare --builds`"
            ))
        })?;
        Ok(build)
    }

    pub(super) fn ask(&mut self, request: &Request) -> Result<Answer, Failure> {
        let input = self.child.stdin.as_mut().expect("it is piped");
        let sent = input.write_all(encode(request).as_bytes());
        sent.ok().and_then(|()| self.receive()).ok_or_else(|| {
            let status = self.child.wait().map_or_else(|e| e.to_string(), |s| s.to_string());
            Failure::Kernel(format!("{} has ended early ({status})", visible_path(&self.program)))
        })
    }

    /// Nothing if it has ended.
    fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut lines = (&mut self.output).split(b'\n').map_while(Result::ok);
        lines.find_map(|line| decode(&String::from_utf8_lossy(&line)))
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        // This closes its input, at whose end it ends.
        let _ = self.child.wait();
    }
}
