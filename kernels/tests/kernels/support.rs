//! Runs a shipped kernel from files to a file, as `soa-bench apply` does, and checks it too.

use std::fs;
use std::path::{Path, PathBuf};

use soa_bench::testing::{read_input, write_output};
use soa_core::prelude::*;
use soa_core::raw::{Input, Output, Role};
use soa_core::workload::Workload;
use soa_core::{AnyLayout, Error};
use soa_testing::hardware::{is_wgpu_hardware, lacks_a_type};
use tempfile::TempDir;

pub fn workload(name: &str) -> Workload {
    soa_kernels::workloads().into_iter().find(|workload| workload.name() == name).unwrap()
}

pub fn launch<'a>(
    input: &'a Input<'_>,
    device: &Device,
    layout: &AnyLayout,
) -> Result<Output<'a>, Error> {
    let mut staged = input.stage(device, layout)?;
    staged.launch()?;
    staged.download()
}

/// A CSV file that lasts as long as this.
pub struct File(TempDir);

impl File {
    pub fn new(text: &str) -> Self {
        let file = Self(TempDir::new().unwrap());
        fs::write(file.path(), text).unwrap();
        file
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("rows.csv")
    }

    pub fn rows<T: Record>(&self) -> Vec<T> {
        Table::<T, Aos>::read_file(self.path()).unwrap().to_vec()
    }

    /// The numbers in the column `name`.
    pub fn column(&self, name: &str) -> Vec<f64> {
        let text = fs::read_to_string(self.path()).unwrap();
        let mut lines = text.lines().map(|line| line.split(','));
        let column = lines.next().unwrap().position(|cell| cell == name);
        let column = column.unwrap_or_else(|| panic!("no `{name}` in {text}"));
        lines.map(|mut line| line.nth(column).unwrap().parse().unwrap()).collect()
    }
}

/// The committed reference vectors of this name.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{name}.csv"))
}

/// The cells of a CSV file, to make another of.
pub struct Columns {
    names: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Columns {
    pub fn of(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let mut lines = text.lines().map(|line| line.split(',').map(String::from).collect());
        Self { names: lines.next().unwrap(), rows: lines.collect() }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Keeps only `row`, this many times.
    pub fn repeat(&mut self, row: usize, times: usize) {
        self.rows = vec![self.rows[row].clone(); times];
    }

    pub fn set(&mut self, row: usize, name: &str, value: f32) {
        let column = self.names.iter().position(|known| known == name).unwrap();
        // With all its digits, it is the same number in `f64`.
        self.rows[row][column] = f64::from(value).to_string();
    }

    pub fn file(&self) -> File {
        let lines = std::iter::once(&self.names).chain(&self.rows);
        File::new(&lines.map(|cells| cells.join(",") + "\n").collect::<String>())
    }
}

/// A kernel with its `--input` and `--set`.
pub struct Run<'a> {
    workload: Workload,
    files: &'a [(Option<&'a str>, &'a Path)],
    values: &'a [(&'a str, &'a str)],
}

impl<'a> Run<'a> {
    pub fn new(
        kernel: &str,
        files: &'a [(Option<&'a str>, &'a Path)],
        values: &'a [(&'a str, &'a str)],
    ) -> Self {
        Self { workload: workload(kernel), files, values }
    }

    /// Gives `inspect` the output of each layout on each device, and says which that is.
    pub fn everywhere(&self, inspect: impl Fn(&str, &File)) {
        self.on_each_device(|_, place, file| inspect(place, file));
    }

    fn on_each_device(&self, inspect: impl Fn(&Device, &str, &File)) {
        let (input, file) =
            (read_input(&self.workload, self.files, self.values).unwrap(), File::new(""));
        for shared in soa_testing::all_devices() {
            // A device reports a full list to whichever thread syncs next, so that cannot be shared.
            let has_list = self.workload.parameters().iter().any(|p| p.role == Role::Append);
            let device = if has_list { soa_testing::reopen(&shared) } else { shared };
            for layout in crate::layouts() {
                let place = format!("{} as {layout} on {device:?}", self.workload.name());
                let run = || {
                    let output = launch(&input, &device, &layout)?;
                    output.check()?;
                    write_output(&self.workload, &output, &file.path())
                };
                match run() {
                    Ok(_) => inspect(&device, &place, &file),
                    Err(error) => assert!(lacks_a_type(&error, &device), "{place}: {error}"),
                }
            }
        }
    }
}

/// Asserts that `kernel` makes these numbers of the file `text`, in the column `name`.
pub fn assert_column(kernel: &str, text: &str, values: &[(&str, &str)], name: &str, is: &[f64]) {
    let file = File::new(text);
    Run::new(kernel, &[(None, &file.path())], values)
        .everywhere(|place, output| assert_eq!(output.column(name), is, "{name} of {place}"));
}

/// As [`assert_column`], of numbers whose last step is a root or a division. WGSL lets hardware be
/// 4.5 ULP off in those.
pub fn assert_rounded_column(kernel: &str, text: &str, name: &str, is: &[f64]) {
    let file = File::new(text);
    Run::new(kernel, &[(None, &file.path())], &[]).on_each_device(|device, place, output| {
        let share = if is_wgpu_hardware(device) { 4.5 * f64::from(f32::EPSILON) } else { 0.0 };
        let found = output.column(name);
        let is_near =
            found.iter().zip(is).all(|(found, is)| (found - is).abs() <= share * is.abs());
        assert!(is_near && found.len() == is.len(), "{name} of {place} is {found:?}");
    });
}

/// Asserts that `kernel` refuses the file `text`, and that its reason has `words`.
#[track_caller]
pub fn assert_refused(kernel: &str, text: &str, values: &[(&str, &str)], words: &str) {
    let file = File::new(text);
    let error =
        read_input(&workload(kernel), &[(None, &file.path())], values).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}
