//! The library that nvcc has made of `cub.cu`.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;

use libloading::{Library, Symbol};
use soa_core::Error;
use soa_core::prelude::*;
use soa_core::raw::cuda::on_cuda_stream;

/// Takes the scratch memory and its size, the columns, the rows and the stream.
type Entry = unsafe extern "C" fn(u64, *mut usize, *const u64, c_int, *mut c_void) -> c_int;

pub struct Cub(&'static Library);

/// One of its algorithms, with its columns and its scratch memory.
pub struct Prepared {
    entry: Symbol<'static, Entry>,
    describe: Symbol<'static, unsafe extern "C" fn(c_int) -> *const c_char>,
    rows: c_int,
    /// Floats too are held as their bits.
    columns: Vec<DeviceTable<u32>>,
    addresses: Vec<u64>,
    /// With its address.
    scratch: Option<(DeviceTable<u32>, u64)>,
}

impl Cub {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let failure = |why: String| Error::other(format!("cannot load {}: {why}", path.display()));
        // A bare name would be looked for among the system's libraries.
        let file = path.canonicalize().map_err(|error| failure(error.to_string()))?;
        // SAFETY: the user says that it is made of `cub.cu`.
        let library =
            unsafe { Library::new(file) }.map_err(|error| failure(format!("{error:?}")))?;
        // CUDA's runtime is in it, and stays until the process ends.
        Ok(Self(Box::leak(Box::new(library))))
    }

    /// # Safety
    ///
    /// `F` is the type that `cub.cu` gives the function.
    unsafe fn function<F>(&self, name: &str) -> Result<Symbol<'static, F>, Error> {
        // SAFETY: the caller's promise.
        let function = unsafe { self.0.get(name) };
        function.map_err(|_| Error::other(format!("the library of CUB lacks `{name}`")))
    }

    pub fn version(&self) -> Result<String, Error> {
        // SAFETY: that is its type.
        let number = unsafe { self.function::<unsafe extern "C" fn() -> c_int>("cub_version")?() };
        Ok(format!("{}.{}.{}", number / 100_000, number / 100 % 1000, number % 100))
    }

    /// Whether it is the plain loops of `tests/cub-stand-in`, which need no GPU.
    pub fn is_stand_in(&self) -> Result<bool, Error> {
        self.version().map(|version| version == "0.0.0")
    }

    /// The function `name`, on copies of `inputs` and then on new columns with the lengths `results`.
    ///
    /// # Safety
    ///
    /// Those are the columns that it takes, for as many rows as the first has.
    pub unsafe fn prepare(
        &self,
        device: &Device,
        name: &str,
        inputs: &[&[u32]],
        results: &[usize],
    ) -> Result<Prepared, Error> {
        let upload = |rows: &&[u32]| device.upload(&Table::<u32>::from_iter(rows.iter().copied()));
        let results = results.iter().map(|&len| DeviceTable::with_len(device, len));
        let mut columns: Vec<_> =
            inputs.iter().map(upload).chain(results).collect::<Result<_, _>>()?;
        let addresses = columns.iter_mut().map(address).collect::<Result<_, _>>()?;
        let rows = c_int::try_from(inputs[0].len()).map_err(Error::other)?;
        // SAFETY: those are their types.
        let (entry, describe) = unsafe { (self.function(name)?, self.function("cub_error")?) };
        let mut prepared = Prepared { entry, describe, rows, columns, addresses, scratch: None };
        let words = prepared.start(device)?.div_ceil(size_of::<u32>());
        let mut scratch = DeviceTable::with_len(device, words.max(1))?;
        let start = address(&mut scratch)?;
        prepared.scratch = Some((scratch, start));
        device.sync().map(|()| prepared)
    }
}

fn address(column: &mut DeviceTable<u32>) -> Result<u64, Error> {
    Ok(column.cuda_segments_mut()?[0].address)
}

impl Prepared {
    /// Queues the work, if it has its scratch memory. Gives the bytes that that needs.
    pub fn start(&self, device: &Device) -> Result<usize, Error> {
        let (scratch, mut bytes) = self
            .scratch
            .as_ref()
            .map_or((0, 0), |(words, at)| (*at, size_of::<u32>() * words.len()));
        let mut code = 0;
        on_cuda_stream(device, |stream| {
            // SAFETY: the promise to `prepare`. A table waits for the stream before it is freed.
            code = unsafe {
                (self.entry)(scratch, &mut bytes, self.addresses.as_ptr(), self.rows, stream)
            };
        })?;
        if code == 0 {
            return Ok(bytes);
        }
        // SAFETY: CUDA has a static text for any code.
        let reason = unsafe { CStr::from_ptr((self.describe)(code)) };
        Err(Error::other(format!(
            "CUB fails with CUDA's error {code}: {}",
            reason.to_string_lossy()
        )))
    }

    /// Waits, and gives the column with this index.
    pub fn column(&self, index: usize) -> Result<Vec<u32>, Error> {
        Ok(self.columns[index].download()?.to_vec())
    }
}
