//! Annotate a struct once, write a kernel once, and run it over every memory layout and device.
//!
//! ```
//! use soa_core::prelude::*;
//!
//! #[derive(Clone, Copy, Default, Record)]
//! struct Hit { x: f32, y: f32, cov: [f32; 3], layer: u8 }
//!
//! #[kernel] // runs once for each row, and stays callable as a plain function
//! fn shift(hit: &mut Hit, dx: f32) {
//!     if hit.layer < 3 {
//!         hit.x += dx;
//!     }
//! }
//!
//! let mut hits: Table<Hit, Soa> = vec![Hit::default(); 1000].into();
//! shift::run(&mut hits, 0.5)?; // on the host, with SIMD and threads
//!
//! let device = Device::open("auto")?; // or "cpu", "wgpu", "cuda:1", "hip"
//! let mut hits = device.upload(&hits.to_layout::<Aosoa<32>>())?;
//! shift::launch(&device, &mut hits, 0.5)?;
//! assert_eq!(hits.download()?.read(0).x, 1.0);
//! # Ok::<(), soa_core::Error>(())
//! ```
//!
//! # The parts
//!
//! 1. A **record** is a struct with [`#[derive(Record)]`](derive@Record). Its nested structs and
//!    arrays dissolve into scalars, its *leaves*, which its [`Schema`] lists.
//! 2. A **layout** says where each leaf of each row lies in memory: [`Aos`], [`Soa`], [`Aosoa<N>`]
//!    or [`Grouped`], or [`AnyLayout`] to choose at run time.
//! 3. A [`Table`] holds rows in a layout, and is used as a `Vec` is. [`View`] and [`ViewMut`] are its
//!    slices, and [`Lists`] is a `Vec` of `Vec`s.
//! 4. A **kernel** is a function of one row, in a subset of Rust, with [`#[kernel]`](macro@kernel).
//!    It can look up other [`Rows`], and write to a [`Sum`], a [`Histogram`] or another accumulator.
//! 5. A [`Device`] is the CPU or a GPU. Kernels are launched there on [`DeviceTable`]s. With
//!    [`Math::Exact`], the default, a result has the same bits in every layout.
//!
//! All that can fail returns an [`Error`], also an index out of range in a kernel. The folder `docs`
//! of the repository has the manual, and `examples` has short programs.
//!
//! # Features
//!
//! None is on by default. Tables, and kernels on the CPU, need none.
//!
//! | feature | adds |
//! |---|---|
//! | `wgpu` | the device `wgpu`: GPUs through Vulkan, Metal or DX12 |
//! | `cuda` | the device `cuda`: NVIDIA GPUs. Building needs `libcuda`, or the toolkit's stub of it. See also [`start_without_cuda_driver!`]. |
//! | `hip` | the device `hip`: AMD GPUs. Building needs nothing, and running needs ROCm 6 or 7. |
//! | `csv` | `Table::read_file` and `write_file`, for CSV and TSV |
//! | `parquet`, `arrow`, `root` | those formats, and CSV. |
//! | `stream` | the module `stream`: batches, a row cache and checkpoints, for data larger than a device |
//! | `linalg` | the module `linalg`: small vectors and matrices, for fields and for kernels |
//! | `bitflags` | the methods and operators of `bitflags!` types in kernels |
//! | `half` | `half::f16` and `half::bf16` as fields |
//! | `glam`, `mint`, `nalgebra`, `num-complex` | those crates' vectors, matrices and complex numbers as fields, and `linalg` |
//! | `serde` | `Serialize` and `Deserialize` for tables and lists |
//! | `tuning` | loading and storing a [`Tuning`] |
//! | `workload` | the module `workload`, which describes a kernel to `soa-bench` |
//! | `inspect` | `stream`, `workload`, and the module `raw`, for tools that learn their kernels and records at run time |
//! | `wgpu31` | `wgpu`, and the module `wgpu31`, to share a device and buffers with your own code |
//! | `arrow60` | `arrow`, and the module `arrow60`, to convert to and from record batches |
//!
//! # Build settings
//!
//! No `target-cpu` flag is needed: a kernel's instruction set is picked at run time. Unoptimised, a
//! kernel is far slower than its plain function, so set `opt-level = 1` under `[profile.dev]`.
//!
//! # Stability
//!
//! Types of wgpu and Arrow appear only in the modules that are named for their versions. The module
//! `raw`, and the methods that the feature `inspect` adds to other types, follow the library's inner
//! workings. They may change in any minor release, and the changelog says how. What this documentation
//! does not show is for the macros and for tests, and may change in any release.

// `docs/architecture.md` names the modules that are exempt, and what each needs it for.
#![deny(unsafe_code)]
// What only a feature uses is dead without it. The build with all of them finds what is really dead.
#![cfg_attr(
    not(all(
        feature = "wgpu31",
        feature = "cuda",
        feature = "hip",
        feature = "inspect",
        feature = "tuning",
        feature = "parquet",
        feature = "root"
    )),
    allow(dead_code, unused_imports)
)]

#[cfg(target_endian = "big")]
compile_error!("soa-core shares bytes with GPUs, so it needs a little-endian host");

extern crate self as soa_core;

#[allow(unsafe_code)]
mod algorithms;
#[cfg(feature = "arrow60")]
pub mod arrow60;
#[allow(unsafe_code)]
mod backend;
mod compiler;
mod counting;
#[allow(unsafe_code)]
mod device;
#[cfg(any(feature = "csv", feature = "cuda", feature = "hip", feature = "tuning"))]
mod draft;
mod error;
#[allow(unsafe_code)]
mod foreign;
pub mod interop;
#[cfg(feature = "csv")]
mod io;
mod kernel;
mod layout;
#[cfg(feature = "linalg")]
#[expect(clippy::assign_op_pattern, reason = "its assigning operators are built on the others")]
pub mod linalg;
mod lock;
#[cfg(feature = "workload")]
mod mismatch;
mod panics;
mod per_type;
#[cfg(any(feature = "cuda", feature = "hip", feature = "inspect", feature = "wgpu"))]
mod plan;
#[cfg(feature = "inspect")]
pub mod raw;
#[allow(unsafe_code)]
mod record;
mod scalar;
mod stack;
mod start;
#[cfg(feature = "stream")]
pub mod stream;
mod table;
mod unroll;
mod visible;
#[cfg(feature = "wgpu31")]
pub mod wgpu31;
#[cfg(feature = "workload")]
pub mod workload;

pub use backend::{AosRows, Backend, DeviceInfo, DeviceKind};
pub use compiler::{KernelHandle, LaunchShape};
pub use device::launch::{HostRows, HostRowsMut};
pub use device::{
    Clock, Counted, Device, DeviceJagged, DeviceList, DeviceTable, DeviceTotal, DeviceView,
    DeviceViewMut, Download, Elapsed, Exclusive, Fixed, Length, Pipeline, Readable, Shared,
    StepTime, Tuning, Writable,
};
pub use error::{Error, Fault, Overflow};
#[cfg(feature = "csv")]
pub use io::ReadOptions;
pub use kernel::accumulators::{Append, Histogram, Max, Min, Scatter, Sum, Total};
pub use kernel::{Math, Real, RowIndex, Rows, RowsIter, op};
pub use layout::{AnyLayout, Aos, Aosoa, Grouped, Layout, Soa};
pub use record::{Field, Leaf, Record, Schema};
pub use scalar::{Reducible, ScalarType};
pub use table::{
    Chunks, Columns, ColumnsMut, Drain, IntoIter, Iter, ListIter, Lists, Offsets, Parallel, Proxy,
    ProxyMut, RowMut, RowRef, Table, View, ViewMut,
};

/// The axes of a [`Histogram`] with float weights: `Histogram<Regular>` and `Histogram<Variable>`.
pub mod axis {
    pub use crate::kernel::accumulators::axis::{Regular, Variable};
}

/// Makes a struct or an enum a [`Record`](trait@Record).
///
/// It must be `Copy`. Its fields are integers of fixed width, `f32`, `f64`, `bool`, or `Option`s,
/// arrays, tuples and records of those. `#[soa(default = VALUE)]` on a field gives its
/// value when a file lacks the column, and `#[soa(group = "name")]` its group in [`Grouped`].
/// `#[soa(stored_as = TYPE)]` stores a type of another crate, as `docs/foreign.md` describes.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// #[repr(u8)]
/// enum Detector { Pixel, Strip }
///
/// #[derive(Clone, Copy, Record)]
/// struct Hit {
///     position: [f32; 3],
///     detector: Detector,
///     #[soa(default = 1.0)]
///     weight: f32,
/// }
///
/// assert_eq!(soa_core::Schema::of::<Hit>().leaves()[2].path(), "position[2]");
/// ```
pub use soa_macros::Record;

/// Makes a function a kernel, which runs once for each row of its tables, on any device.
///
/// | a parameter | is | the caller passes |
/// |---|---|---|
/// | `&T`, `&mut T` | this row of a table; all such tables have one length | the table |
/// | `&[T]`, `&mut [T]` | this row's list | a [`Lists`], or a [`DeviceJagged`] |
/// | [`Rows<T>`] | a whole table, read by `u32` index | the table |
/// | a scalar, array or record by value | the same for every row | the value |
/// | [`RowIndex`] | this row's number | nothing |
/// | `&mut` [`Sum`], [`Min`], [`Max`], [`Histogram`] | a total that all rows add to | the total, or a [`DeviceTotal`] |
/// | `&` and one of those | a total that earlier launches have added to | the same |
/// | `&mut` [`Scatter<T>`] | a whole table, written by `u32` index | the table |
/// | `&mut Scatter<T, O>`, with an [operation](op) | a whole table, added to by `u32` index | the table |
/// | `&mut` [`Append<T>`] | a list that rows add to | a table, or a [`DeviceList`] |
///
/// The function stays as it is, and gains three companions under its name:
///
/// - `name::run(..)` runs it in place on host tables, with SIMD and threads.
/// - `name::launch(&device, ..)` starts it on [`DeviceTable`]s, and does not wait.
/// - `name::kernel()` is the kernel as a value, a [`KernelHandle`].
///
/// `docs/language.md` lists what the body may contain.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Default, Record)]
/// struct Hit { z: f32, time: f32 }
///
/// #[kernel]
/// fn drift(hit: &mut Hit, velocity: f32) {
///     hit.z += velocity * hit.time;
/// }
///
/// let mut hits: Table<Hit, Soa> = (0..100).map(|i| Hit { z: 0.0, time: i as f32 }).collect();
/// drift::run(&mut hits, 0.5)?;
/// assert_eq!(hits.read(10).z, 5.0);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub use soa_macros::kernel;

/// Lets kernels call a function or the functions of an `impl` block, or use the `impl` of an operator.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Point { x: f32, y: f32 }
///
/// #[kernel_fn]
/// impl Point {
///     fn radius(&self) -> f32 { (self.x * self.x + self.y * self.y).sqrt() }
/// }
///
/// #[kernel]
/// fn normalise(point: &mut Point) {
///     let radius = point.radius();
///     *point = Point { x: point.x / radius, y: point.y / radius };
/// }
///
/// let mut points: Table<Point> = [Point { x: 3.0, y: 4.0 }].into_iter().collect();
/// normalise::run(&mut points)?;
/// assert_eq!(points.read(0).x, 0.6);
/// # Ok::<(), soa_core::Error>(())
/// ```
pub use soa_macros::kernel_fn;

/// What nearly every user of the crate needs: `use soa_core::prelude::*;`.
pub mod prelude {
    pub use super::kernel;
    pub use crate::{
        Aos, Aosoa, Append, Device, DeviceJagged, DeviceList, DeviceTable, DeviceTotal, Grouped,
        Histogram, Layout, Lists, Math, Max, Min, Offsets, Proxy as _, ProxyMut as _, Real, Record,
        RowIndex, Rows, Scatter, Soa, Sum, Table, View, ViewMut, kernel_fn,
    };
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
