//! Compiles programs together, and runs them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::generate::Program;

#[derive(Clone)]
pub enum Verdict {
    /// The plain function is not valid Rust, mostly because of what it borrows.
    Invalid(String),
    /// On this many rows, and on the first fault.
    Agrees(u64),
    /// How, then `: `, and then the details.
    Fails(String),
}

/// The first line of a batch. Each program has one of the lines after it.
const HEADER: &str =
    "#![allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic)]";

pub struct Builder {
    /// What rustc needs to find the libraries.
    arguments: Vec<String>,
    opt_level: u8,
}

fn json_lines(output: &[u8]) -> impl Iterator<Item = Value> {
    serde_json::Deserializer::from_slice(output).into_iter().map_while(Result::ok)
}

/// The source that a span of rustc's covers.
fn text_in(span: &Value) -> Option<&str> {
    let [start, end] = ["column_start", "column_end"].map(|key| span[key].as_u64());
    span["text"][0]["text"].as_str()?.get(start? as usize - 1..end? as usize - 1)
}

impl Builder {
    /// Asks cargo where the libraries are that this program was built with.
    pub fn new(opt_level: u8) -> Result<Self, String> {
        let features = [
            ("default", cfg!(feature = "default")),
            ("wgpu", cfg!(feature = "wgpu")),
            ("cuda", cfg!(feature = "cuda")),
            ("hip", cfg!(feature = "hip")),
        ];
        let features = Vec::from_iter(features.iter().filter(|(_, on)| *on).map(|(name, _)| *name));
        let built = Command::new(env!("CARGO"))
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args(["build", "--lib", "--message-format=json", "--no-default-features"])
            .args(["--features", &features.join(",")])
            .args((!cfg!(debug_assertions)).then_some("--release"))
            .output()
            .map_err(|error| format!("cargo does not start: {error}"))?;
        if !built.status.success() {
            return Err(String::from_utf8_lossy(&built.stderr).into());
        }
        let mut arguments = Vec::new();
        for message in json_lines(&built.stdout) {
            let linked = message["linked_paths"].as_array().into_iter().flatten();
            arguments.extend(linked.filter_map(Value::as_str).map(|path| format!("-L{path}")));
            let name = message["target"]["name"].as_str().unwrap_or_default();
            if let ("soa_core" | "soa_fuzz", Some(file)) = (name, message["filenames"][0].as_str())
            {
                let folder = Path::new(file).parent().expect("a file is in a folder");
                arguments.push(format!("--extern={name}={file}"));
                arguments.push(format!("-Ldependency={}", folder.display()));
            }
        }
        Ok(Self { arguments, opt_level })
    }

    pub fn judge(&self, programs: &[Program]) -> Vec<Verdict> {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut verdicts = BTreeMap::new();
        for has_kernels in [false, true] {
            // One error can hide another, so rustc is asked until it has none.
            loop {
                let left =
                    Vec::from_iter((0..programs.len()).filter(|at| !verdicts.contains_key(at)));
                let batch = Vec::from_iter(left.iter().map(|&at| &programs[at]));
                match self.compile(&batch, has_kernels, folder.path()) {
                    Ok(program) if has_kernels => {
                        verdicts.extend(left.into_iter().zip(run(&program, batch.len())));
                        break;
                    }
                    Ok(_) => break,
                    Err(errors) => verdicts.extend(errors.into_iter().map(|(at, error)| {
                        let refused = Verdict::Fails(format!("it does not compile: {error}"));
                        (left[at], if has_kernels { refused } else { Verdict::Invalid(error) })
                    })),
                }
            }
        }
        verdicts.into_values().collect()
    }

    /// The executable, or the first error of each program that has one. Without kernels it only checks.
    fn compile(
        &self,
        batch: &[&Program],
        has_kernels: bool,
        folder: &Path,
    ) -> Result<PathBuf, BTreeMap<usize, String>> {
        let (source, output) = (folder.join("batch.rs"), folder.join("batch"));
        std::fs::write(&source, text_of(batch, has_kernels)).expect("the folder takes a file");
        let compiled = Command::new("rustc")
            .args(["--edition=2024", "--error-format=json", "-Cdebug-assertions=off"])
            .args([
                "-Ccodegen-units=1",
                "-Cstrip=symbols",
                &format!("-Copt-level={}", self.opt_level),
            ])
            // Unoptimised, most of the time would go into what is `#[inline(always)]`.
            .args((self.opt_level == 0).then_some("-Cno-prepopulate-passes"))
            .args((!has_kernels).then_some("--emit=mir"))
            .args(&self.arguments)
            .arg("-o")
            .args([&output, &source])
            .env_remove("CARGO_MANIFEST_DIR")
            .output()
            .expect("rustc starts");
        if compiled.status.success() {
            return Ok(output);
        }
        let mut errors = BTreeMap::new();
        for error in json_lines(&compiled.stderr).filter(|message| message["level"] == "error") {
            let mut spans = error["spans"].as_array().into_iter().flatten();
            let span = spans.find(|span| span["is_primary"] == true);
            let line = span.and_then(|span| span["line_start"].as_u64()).unwrap_or(0) as usize;
            if (2..batch.len() + 2).contains(&line) {
                let blamed = span.and_then(text_in).unwrap_or_default();
                errors
                    .entry(line - 2)
                    .or_insert(format!("{} at `{blamed:.200}`", error["message"]));
            }
        }
        let log = String::from_utf8_lossy(&compiled.stderr);
        assert!(!errors.is_empty(), "rustc failed, and blames no one program: {log}");
        Err(errors)
    }
}

/// The `Subject` of the program at this position.
fn subject(at: usize, Program { seed, uses_gpus, parameters, .. }: &Program) -> String {
    let (mut plain, mut launched) = (String::new(), String::new());
    for &(name, ty) in parameters {
        let (in_plain, in_launch) = match ty {
            "RowIndex" => ("", None),
            "Settings" => ("", Some("")),
            _ if ty.contains("Append") || ty.contains("Scatter") => ("&mut ", Some("&mut ")),
            _ => ("", Some(if ty.starts_with("&mut") { "&mut " } else { "&" })),
        };
        plain += &format!("{in_plain}all.{name}, ");
        launched.extend(in_launch.map(|borrow| format!("{borrow}all.{name}, ")));
    }
    let names = Vec::from_iter(parameters.iter().map(|(name, _)| name));
    format!(
        "soa_fuzz::Subject {{ seed: {seed}, uses_gpus: {uses_gpus}, parameters: &{names:?}, \
         plain: |all| plain{at}::run({plain}), \
         launch: |device, all| marked{at}::run::launch(device, {launched}) }}"
    )
}

/// The plain functions are copies that the attributes never see.
fn text_of(batch: &[&Program], has_kernels: bool) -> String {
    let (mut text, mut subjects) = (format!("{HEADER}\n"), String::new());
    for (at, program) in batch.iter().enumerate() {
        let marked = program.items.items();
        let plain = marked.replace("# [kernel]", "").replace("# [kernel_fn]", "");
        text += &format!("mod plain{at} {{ use soa_fuzz::{{Lookup as Rows, world::*}}; {plain} }}");
        if has_kernels {
            text += &format!(" mod marked{at} {{ use soa_fuzz::world::*; {marked} }}");
            text += &format!(" const SUBJECT{at}: soa_fuzz::Subject = {};", subject(at, program));
            subjects += &format!("SUBJECT{at}, ");
        }
        text.push('\n');
    }
    text + &format!("fn main() {{ soa_fuzz::main(&[{subjects}]) }}\n")
}

/// A crash is blamed on the kernel that has no line yet, and the batch goes on after that.
fn run(program: &Path, len: usize) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    while verdicts.len() < len {
        let mut command = Command::new(program);
        let ran = command.arg(verdicts.len().to_string()).output().expect("the batch starts");
        verdicts.extend(json_lines(&ran.stdout).map(|line| match line.as_u64() {
            Some(rows) => Verdict::Agrees(rows),
            None => Verdict::Fails(line.as_str().unwrap_or_default().into()),
        }));
        if verdicts.len() < len {
            let log = String::from_utf8_lossy(&ran.stderr);
            verdicts.push(Verdict::Fails(format!("crash: {}, {}", ran.status, log.trim())));
        }
    }
    verdicts
}
