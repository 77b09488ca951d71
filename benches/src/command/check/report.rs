//! The report of `check`, which goes to a file and to the terminal as it grows.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use soa_core::raw::host::{descriptor, is_stream, open_stream, visible_path};
use soa_core::{Backend, DeviceInfo, DeviceKind};

use crate::choice::Choice;
use crate::failure::Failure;
use crate::lists::joined;
use crate::results::{Kind, Machine, Outcome};
use crate::show::markdown_text;

/// A check's name is written before it runs, so that a driver that crashes leaves the culprit last.
pub(super) struct Report<'a> {
    path: &'a Path,
    file: File,
    /// Nothing if the file is standard output.
    out: Option<&'a mut dyn Write>,
    passed: usize,
    beyond: usize,
    bad: usize,
    /// The checks that a lost device has left undone.
    undone: usize,
}

impl<'a> Report<'a> {
    pub(super) fn create(
        path: &'a Path,
        force: bool,
        out: &'a mut dyn Write,
    ) -> Result<Self, Failure> {
        let out = (descriptor(path) != Some(1)).then_some(out);
        let file = match force {
            _ if is_stream(path) => open_stream(path),
            true => File::create(path),
            false => File::create_new(path),
        };
        match file {
            Ok(file) => Ok(Self { path, file, out, passed: 0, beyond: 0, bad: 0, undone: 0 }),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Failure::Usage(format!(
                "{} exists; replace it with --force, or give --out another name",
                visible_path(path)
            ))),
            Err(error) => Err(Failure::writing(path, &error)),
        }
    }

    pub(super) fn introduce(
        &mut self,
        present: &[DeviceInfo],
        absent: &[(Backend, String)],
        layouts: &[Choice],
    ) -> Result<(), Failure> {
        let machine = Machine::this();
        let (build, Machine { cpu, system, compiler, version, .. }) = (machine.build(), &machine);
        let layouts = joined(layouts, ", ");
        let mut text = format!(
            "# GPU check\n\n- soa-bench {version}, a {build} build by {compiler}\n- {system}; {cpu}\n"
        );
        for info in present.iter().filter(|info| info.backend != Backend::Cpu) {
            text += &format!("- {info}: {}; {}\n", Kind::from(info.kind), info.detail);
        }
        for (backend, reason) in absent {
            text += &format!("- {backend} is absent: {reason}\n");
        }
        self.write(&format!("{text}- layouts: {layouts}\n"))
    }

    pub(super) fn start_device(&mut self, info: &DeviceInfo) -> Result<(), Failure> {
        let caveat = if info.kind == DeviceKind::Gpu { "" } else { "This is no real GPU.\n\n" };
        self.write(&format!("\n## {info}\n\n{caveat}| check | result |\n|---|---|\n"))
    }

    pub(super) fn start_check(&mut self, name: &str) -> Result<(), Failure> {
        self.write(&format!("| {} | ", markdown_text(name)))
    }

    pub(super) fn end_check(&mut self, verdict: &Result<String, Outcome>) -> Result<(), Failure> {
        let (tally, text) = match verdict {
            Ok(remark) if remark.is_empty() => (&mut self.passed, "ok".into()),
            Ok(remark) => (&mut self.passed, format!("ok: {remark}")),
            Err(outcome) if outcome.is_bad() => (&mut self.bad, outcome.to_string()),
            Err(outcome @ Outcome::NotMeasured(_)) => (&mut self.undone, outcome.to_string()),
            Err(outcome) => (&mut self.beyond, outcome.to_string()),
        };
        *tally += 1;
        self.write(&format!("{} |\n", markdown_text(&text)))
    }

    /// Gives the number of checks that were wrong or failed.
    pub(super) fn finish(mut self) -> Result<usize, Failure> {
        let Self { passed, beyond, bad, undone, .. } = self;
        let rest = match undone {
            0 => String::new(),
            _ => format!(" A lost device left {undone} undone; name their kernels with --kernel."),
        };
        self.write(&format!(
            "\n## Summary\n\n{passed} ok, {beyond} beyond the device, {bad} wrong or failed.{rest}\n"
        ))?;
        self.echo(&format!("\nThe report is in {}.\n", visible_path(self.path)));
        Ok(self.bad)
    }

    fn write(&mut self, text: &str) -> Result<(), Failure> {
        self.echo(text);
        self.file.write_all(text.as_bytes()).map_err(|error| Failure::writing(self.path, &error))
    }

    /// The file is the result, and goes on when nobody reads the terminal any more.
    fn echo(&mut self, text: &str) {
        if let Some(out) = &mut self.out {
            let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
        }
    }
}
