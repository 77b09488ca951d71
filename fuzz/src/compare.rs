//! Runs each kernel of a batch on each device, and compares it with its plain function.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use soa_core::{AnyLayout, Backend, DeviceKind, DeviceList, DeviceTotal, Error, Fault};

use crate::inputs::Inputs;
use crate::world::*;

/// A kernel that takes longer on all devices together is taken to hang.
const PATIENCE: Duration = Duration::from_secs(300);

const BINS: u32 = 6;

/// Room for a few pushes in each of three nested loops, in every row.
const CAPACITY: usize = 1 << 18;

type OnDevice<T> = DeviceTable<T, AnyLayout>;

/// A kernel's plain function and its `::launch`.
#[expect(clippy::type_complexity, reason = "these are the signatures of the generated kernels")]
pub enum Subject {
    /// It has a row and a uniform.
    Simple(fn(&mut Row, Settings), fn(&Device, &mut OnDevice<Row>, Settings) -> Result<(), Error>),
    /// It also has a lookup table, its row's index and each kind of accumulator.
    Full(
        fn(
            &mut Row,
            Settings,
            Rows<Hit>,
            RowIndex,
            &mut Sum<i64>,
            &mut Min<f32>,
            &mut Histogram,
            &mut Scatter<Hit>,
            &mut Append<Hit>,
        ),
        fn(
            &Device,
            &mut OnDevice<Row>,
            Settings,
            &OnDevice<Hit>,
            &mut DeviceTotal<Sum<i64>>,
            &mut DeviceTotal<Min<f32>>,
            &mut DeviceTotal<Histogram>,
            &mut OnDevice<Hit>,
            &mut DeviceList<Hit>,
        ) -> Result<(), Error>,
    ),
}

/// All that a kernel writes.
struct Outputs {
    rows: Vec<Row>,
    sum: Sum<i64>,
    least: Min<f32>,
    bins: Histogram,
    slots: Vec<Hit>,
    list: Vec<Hit>,
}

/// The outputs, or the lowest row that panics or faults.
type Outcome = Result<Outputs, (usize, Fault)>;

impl Outputs {
    fn at_start(inputs: &Inputs) -> Self {
        let (rows, slots) = (inputs.rows.clone(), inputs.hits.clone());
        let (sum, least, bins) = (Sum::default(), Min::default(), Histogram::new(BINS));
        Self { rows, sum, least, bins, slots, list: Vec::new() }
    }

    /// Values are compared as printed, which tells the zeros apart and takes all NaNs as one.
    fn lines(&self) -> Vec<String> {
        let rows = self.rows.iter().enumerate().map(|(index, row)| format!("row {index}: {row:?}"));
        let list =
            self.list.iter().enumerate().map(|(index, hit)| format!("list {index}: {hit:?}"));
        let totals = (self.sum.value(), self.least.get(), self.bins.counts(), self.list.len());
        rows.chain([format!("totals {totals:?}, slots {:?}", self.slots)]).chain(list).collect()
    }
}

fn lines(outcome: &Outcome) -> Vec<String> {
    match outcome {
        Ok(outputs) => outputs.lines(),
        Err((row, fault)) => vec![format!("{fault:?} in row {row}")],
    }
}

fn message_of(payload: &(dyn std::any::Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default()
}

fn fault_of(message: &str) -> Fault {
    match message {
        _ if message.contains("zero") || message.contains("step != 0") => Fault::DivisionByZero,
        _ if message.contains("with overflow") => Fault::DivisionOverflow,
        _ if message.contains("out of") => Fault::IndexOutOfRange,
        _ => Fault::Panic,
    }
}

impl Subject {
    fn plain(&self, inputs: &Inputs) -> Outcome {
        let mut outputs = Outputs::at_start(inputs);
        let Outputs { rows, sum, least, bins, slots, list } = &mut outputs;
        for (index, row) in rows.iter_mut().enumerate() {
            let run = AssertUnwindSafe(|| match self {
                Self::Simple(plain, _) => plain(row, inputs.settings),
                Self::Full(plain, _) => {
                    let (hits, index) = (Rows::from(&inputs.hits), (index as u32).into());
                    let (slots, list) =
                        (&mut Scatter::from(&mut *slots), &mut Append::from(&mut *list));
                    plain(row, inputs.settings, hits, index, sum, least, bins, slots, list);
                }
            });
            panic::catch_unwind(run).map_err(|payload| (index, fault_of(message_of(&*payload))))?;
        }
        Ok(outputs)
    }

    fn launch(
        &self,
        inputs: &Inputs,
        device: &Device,
        layout: &AnyLayout,
    ) -> Result<Outputs, Error> {
        fn upload<T: Record>(rows: &[T], to: (&Device, &AnyLayout)) -> Result<OnDevice<T>, Error> {
            let mut table = Table::with_layout(to.1.clone());
            table.extend(rows.iter().copied());
            to.0.upload(&table)
        }
        let (mut outputs, to) = (Outputs::at_start(inputs), (device, layout));
        let mut rows = upload(&inputs.rows, to)?;
        match self {
            Self::Simple(_, launch) => launch(device, &mut rows, inputs.settings)?,
            Self::Full(_, launch) => {
                let (hits, mut slots) = (upload(&inputs.hits, to)?, upload(&outputs.slots, to)?);
                let mut sum = device.upload_total(&outputs.sum)?;
                let mut least = device.upload_total(&outputs.least)?;
                let mut bins = device.upload_total(&outputs.bins)?;
                let mut list = DeviceList::with_capacity(device, CAPACITY)?;
                let (rows, settings) = (&mut rows, inputs.settings);
                launch(
                    device, rows, settings, &hits, &mut sum, &mut least, &mut bins, &mut slots,
                    &mut list,
                )?;
                device.sync()?;
                (outputs.sum, outputs.least) = (sum.download()?, least.download()?);
                (outputs.bins, outputs.slots) = (bins.download()?, slots.download()?.to_vec());
                outputs.list = list.download()?.to_vec();
            }
        }
        outputs.rows = rows.download()?.to_vec();
        Ok(outputs)
    }

    fn compare(&self, inputs: &Inputs, devices: &[&Device], seed: u64) -> Result<(), String> {
        let expected = lines(&self.plain(inputs));
        for device in devices {
            // `Aos` would let the CPU choose one lane, which has a device of its own.
            let is_gpu = device.info().backend != Backend::Cpu;
            let layout = if is_gpu && seed % 2 == 1 { AnyLayout::Aos } else { AnyLayout::Soa };
            let name = &device.info().id;
            let found = lines(&match self.launch(inputs, device, &layout) {
                Ok(outputs) => Ok(outputs),
                Err(Error::Fault { row, fault, .. }) => Err((row, fault)),
                Err(error) => return Err(format!("{name}: {error}")),
            });
            if let Some((expected, found)) = expected.iter().zip(&found).find(|(a, b)| a != b) {
                return Err(format!(
                    "{name}: in {layout}\n  plain:  {expected}\n  kernel: {found}"
                ));
            }
        }
        Ok(())
    }

    /// Compares the first fault, if there is one, and then the rows that have none. Returns how many those are.
    fn check(&self, seed: u64, devices: &[&Device]) -> Result<usize, String> {
        let mut inputs = Inputs::new(seed);
        if self.plain(&inputs).is_err() {
            self.compare(&inputs, devices, seed)?;
        }
        while let Err((row, _)) = self.plain(&inputs) {
            inputs.rows.remove(row);
        }
        self.compare(&inputs, devices, seed).map(|()| inputs.rows.len())
    }
}

/// A device of `backend` that has the CPU's arithmetic. WGSL lets hardware divide and take roots less
/// exactly, and a random kernel can make anything of a last bit.
fn exact_gpu(backend: Backend) -> Device {
    let mut all = Device::list(backend).unwrap_or_else(|error| panic!("{error}")).into_iter();
    let found = all.find(|gpu| backend != Backend::Wgpu || gpu.kind == DeviceKind::Software);
    let found =
        found.expect("wgpu needs a software adapter here; install lavapipe, or pass --gpu-every 0");
    Device::open(&found.id).expect("a GPU opens")
}

/// The `main` of a batch, whose kernels each have a seed and say whether to use the GPUs too.
///
/// It starts at the kernel whose position is the program's argument, and prints a line for each: the
/// number of rows compared, or what went wrong, in quotes.
pub fn main(batch: &[(u64, bool, Subject)]) {
    let first = std::env::args().nth(1).and_then(|first| first.parse().ok()).unwrap_or(0);
    let (progress, watched) = mpsc::channel();
    std::thread::spawn(move || {
        while watched.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Timeout) {}
        eprintln!("it hangs");
        std::process::exit(1);
    });
    let cpus = Device::list(Backend::Cpu).expect("there is always a CPU");
    let cpus = Vec::from_iter(cpus.iter().map(|cpu| Device::open(&cpu.id).expect("it is listed")));
    let gpus = std::cell::LazyCell::new(|| {
        let backends = [Backend::Wgpu, Backend::Cuda].into_iter().filter(|gpu| gpu.is_built());
        Vec::from_iter(backends.map(exact_gpu))
    });
    for (seed, uses_gpus, subject) in &batch[first..] {
        let gpus: &[Device] = if *uses_gpus { &gpus } else { &[] };
        let devices = Vec::from_iter(cpus.iter().chain(gpus));
        panic::set_hook(Box::new(|_| {}));
        let checked = panic::catch_unwind(AssertUnwindSafe(|| subject.check(*seed, &devices)));
        let panicked = |payload: Box<_>| Err(format!("panic: {}", message_of(&*payload)));
        match checked.unwrap_or_else(panicked) {
            Ok(rows) => println!("{rows}"),
            Err(failure) => println!("{}", serde_json::Value::from(failure)),
        }
        progress.send(()).expect("the watch never ends");
    }
}
