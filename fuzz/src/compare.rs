//! Runs each kernel of a batch on each device, and compares it with its plain function.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use soa_core::{AnyLayout, Backend, Device, DeviceKind, Error, Fault};

use crate::arguments::{Host, Plain, Uploaded};

/// A kernel that takes longer on all devices together is taken to hang.
const PATIENCE: Duration = Duration::from_secs(300);

/// The seed picks one.
const LAYOUTS: [&str; 5] = ["soa", "aos", "aosoa16", "aos", "grouped"];

/// A kernel, and what calls it with the arguments that it takes.
pub struct Subject {
    /// That of its program, and of its inputs.
    pub seed: u64,
    /// Whether it runs on the GPU backends too.
    pub uses_gpus: bool,
    /// The names of its parameters.
    pub parameters: &'static [&'static str],
    /// Calls the copy that the macro has not seen.
    pub plain: fn(&mut Plain<'_>),
    /// Calls its `::launch`.
    pub launch: fn(&Device, &mut Uploaded) -> Result<(), Error>,
}

/// The arguments afterwards, or the lowest row that panics or faults.
type Outcome = Result<Host, (usize, Fault)>;

fn message_of(payload: &(dyn std::any::Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default()
}

fn fault_of(message: &str) -> Fault {
    match message {
        _ if message.contains("zero") || message.contains("step != 0") => Fault::DivisionByZero,
        _ if message.contains("with overflow") => Fault::DivisionOverflow,
        _ if message.contains("out of") || message.contains("slice index") => {
            Fault::IndexOutOfRange
        }
        _ => Fault::Panic,
    }
}

impl Subject {
    fn lines(&self, outcome: &Outcome) -> Vec<String> {
        match outcome {
            Ok(outputs) => outputs.lines(self.parameters),
            Err((row, fault)) => vec![format!("{fault:?} in row {row}")],
        }
    }

    fn plain(&self, inputs: &Host) -> Outcome {
        let mut outputs = inputs.clone();
        for row in 0..outputs.rows() {
            let run = AssertUnwindSafe(|| (self.plain)(&mut outputs.plain(row)));
            panic::catch_unwind(run).map_err(|payload| (row, fault_of(message_of(&*payload))))?;
        }
        Ok(outputs)
    }

    fn launch(&self, inputs: &Host, device: &Device, layout: &AnyLayout) -> Result<Host, Error> {
        let mut uploaded = inputs.upload((device, layout), self.parameters)?;
        (self.launch)(device, &mut uploaded)?;
        device.sync()?;
        let mut outputs = inputs.clone();
        outputs.download(&uploaded, self.parameters).map(|()| outputs)
    }

    fn compare(&self, inputs: &Host, devices: &[&Device]) -> Result<(), String> {
        let expected = self.lines(&self.plain(inputs));
        for device in devices {
            let layout = match (device.info().backend, LAYOUTS[(self.seed % 5) as usize]) {
                // This would let the CPU choose one lane, which has a device of its own.
                (Backend::Cpu, "aos") => AnyLayout::Soa,
                (_, name) => name.parse().expect("it is a layout"),
            };
            let name = &device.info().id;
            let found = self.lines(&match self.launch(inputs, device, &layout) {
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
    fn check(&self, devices: &[&Device]) -> Result<usize, String> {
        let mut inputs = Host::new(self.seed);
        if self.plain(&inputs).is_err() {
            self.compare(&inputs, devices)?;
        }
        while let Err((row, _)) = self.plain(&inputs) {
            inputs.remove(row);
        }
        self.compare(&inputs, devices).map(|()| inputs.rows())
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

/// The `main` of a batch.
///
/// It starts at the kernel whose position is the program's argument, and prints a line for each: the
/// number of rows compared, or what went wrong, in quotes.
pub fn main(batch: &[Subject]) {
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
        let backends = Backend::GPUS.iter().copied().filter(|gpu| gpu.is_built());
        Vec::from_iter(backends.map(exact_gpu))
    });
    for subject in &batch[first..] {
        let gpus: &[Device] = if subject.uses_gpus { &gpus } else { &[] };
        let devices = Vec::from_iter(cpus.iter().chain(gpus));
        panic::set_hook(Box::new(|_| {}));
        let checked = panic::catch_unwind(AssertUnwindSafe(|| subject.check(&devices)));
        let panicked = |payload: Box<_>| Err(format!("panic: {}", message_of(&*payload)));
        match checked.unwrap_or_else(panicked) {
            Ok(rows) => println!("{rows}"),
            Err(failure) => println!("{}", serde_json::Value::from(failure)),
        }
        progress.send(()).expect("the watch never ends");
    }
}
