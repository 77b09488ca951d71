//! The elementary functions are within 2 ULP, and give the same bits on the CPU and CUDA.

use soa_core::prelude::*;
use soa_core::{Backend, Math};
use soa_testing::hardware::{is_ordinary, is_wgpu_hardware, unless_refused};

use super::functions::{Draw, Expected, FUNCTIONS, Format, edges};
use crate::support::rng;

const MOST_ULPS: f64 = 2.0;
/// Fast arithmetic on CUDA promises no bound, so this only shows that the right function is called.
/// The stand-in has the system's, whose `cos` is 8 ULP off at the hardest angle.
const MOST_NATIVE_ULPS: f64 = 16.0;
/// On wgpu hardware, a root or a quotient may be off by 4.5 and 2.5 ULP of `f32`, even in `f64`.
/// `asin` doubles the error of a root, and the ULP of a result can be half of that of its parts.
const MOST_ROUGH_ULPS: f64 = MOST_ULPS + 2.0 * 2.0 * 4.5;
/// These have neither, so their bound is the same everywhere.
const WITHOUT_DIVISION: [&str; 7] = ["sin", "cos", "exp", "exp2", "exp_m1", "sinh", "cosh"];
const POWI: usize = 19;
const COUNT: usize = FUNCTIONS.len();

/// The arguments of each of [`FUNCTIONS`]. The result replaces `x`.
#[derive(Clone, Copy, Debug, Record)]
struct Calls<R: Real> {
    x: [R; COUNT],
    y: [R; COUNT],
    n: i32,
    /// Halved, to see whether the device keeps subnormal numbers.
    least: R,
}

#[kernel]
fn call_all<R: Real>(calls: &mut Calls<R>) {
    let (x, y) = (calls.x, calls.y);
    calls.x = [
        x[0].sin(),
        x[1].cos(),
        x[2].tan(),
        x[3].asin(),
        x[4].acos(),
        x[5].atan(),
        x[6].exp(),
        x[7].exp2(),
        x[8].ln(),
        x[9].log2(),
        x[10].log10(),
        x[11].sinh(),
        x[12].cosh(),
        x[13].tanh(),
        x[14].asinh(),
        x[15].atanh(),
        x[16].atan2(y[16]),
        x[17].hypot(y[17]),
        x[18].powf(y[18]),
        x[POWI].powi(calls.n),
        x[20].cbrt(),
        x[21].acosh(),
        x[22].ln_1p(),
        x[23].exp_m1(),
    ];
    calls.least *= R::lit(0.5);
}

impl<R: Real> Calls<R> {
    fn new(arguments: [[f64; 2]; COUNT]) -> Self {
        let [x, y] = [0, 1].map(|side| arguments.map(|pair| R::lit(pair[side])));
        Self { x, y, n: arguments[POWI][1] as i32, least: R::MIN_POSITIVE }
    }

    fn arguments(&self, function: usize) -> (f64, f64) {
        let y = if function == POWI { self.n.into() } else { self.y[function].to_f64() };
        (self.x[function].to_f64(), y)
    }
}

/// Whether WGSL allows `found` from a function. It has no rule for what is not [ordinary](is_ordinary).
fn hardware_allows<R: Real>(name: &str, [x, y]: [f64; 2], expected: Expected, found: R) -> bool {
    let scale = f64::from(f32::EPSILON) / R::EPSILON.to_f64();
    let most = if WITHOUT_DIVISION.contains(&name) { MOST_ULPS } else { MOST_ROUGH_ULPS * scale };
    // A special case may be rounded too, and a zero have either sign.
    let is_near = (found - R::lit(expected.system)).abs().to_f64()
        <= most * R::EPSILON.to_f64() * expected.system.abs();
    ![x, y, expected.system].into_iter().all(|value| is_ordinary(R::lit(value)))
        || expected.error(found) <= most
        || (is_near && (expected.is_special() || found == R::ZERO))
}

/// Checks each function in each row, and raises `worst` to its greatest error.
fn check<R: Real>(devices: &[Device], rows: &[Calls<R>], worst: &mut [f64; COUNT]) {
    let expect = |row: &Calls<R>| -> [Expected; COUNT] {
        std::array::from_fn(|i| FUNCTIONS[i].expected(row.arguments(i).0, row.arguments(i).1))
    };
    let expected: Vec<_> = rows.iter().map(expect).collect();
    let is_subnormal = |x: f64| x != 0.0 && x.abs() < R::MIN_POSITIVE.to_f64();
    let mut first = None;
    for device in devices {
        let mut table = device.upload(&rows.iter().copied().collect::<Table<_>>()).unwrap();
        let Some(()) = unless_refused(call_all::launch(device, &mut table), device) else {
            continue;
        };
        let results = table.download().unwrap().to_vec();
        let is_wgpu = device.info().backend == Backend::Wgpu;
        let is_native = !is_wgpu && device.math() == Math::Fast;
        let flushes = is_wgpu && results[0].least == R::ZERO;
        let first: &Vec<_> = first.get_or_insert_with(|| results.clone());
        for (row, i) in (0..rows.len()).flat_map(|row| (0..COUNT).map(move |i| (row, i))) {
            let ((x, y), expected) = (rows[row].arguments(i), expected[row][i]);
            if flushes && [x, y, expected.system].into_iter().any(is_subnormal) {
                continue;
            }
            // CUDA's `powf` takes the exponent as a float.
            if is_native && i == POWI && R::lit(y).to_f64() != y {
                continue;
            }
            let (name, found, first) = (FUNCTIONS[i].name, results[row].x[i], first[row].x[i]);
            let error = expected.error(found);
            if is_wgpu_hardware(device) {
                assert!(
                    hardware_allows(name, [x, y], expected, found),
                    "{name}({x:e}, {y:e}) = {found:?} is {error} ULP from {:e} on {device:?}",
                    expected.system
                );
                continue;
            }
            assert!(
                error <= if is_native { MOST_NATIVE_ULPS } else { MOST_ULPS },
                "{name}({x:e}, {y:e}) = {found:?} is {error} ULP from {:e} on {device:?}",
                expected.system
            );
            let same = found.to_f64().to_bits() == first.to_f64().to_bits() || found.is_nan();
            assert!(
                same || is_wgpu || is_native,
                "{name}({x:e}, {y:e}) has other bits on {device:?}"
            );
            if !is_native {
                worst[i] = worst[i].max(error);
            }
        }
    }
}

/// `SOA_MATHS_SAMPLES` sets the number of random arguments for each function.
fn all_are_accurate<R: Real>() {
    const BATCH: usize = 5_000;
    let samples = std::env::var("SOA_MATHS_SAMPLES")
        .map_or(BATCH, |samples| samples.parse().expect("SOA_MATHS_SAMPLES is a whole number"));
    // Fast arithmetic on wgpu keeps the library, and must leave its sums as they are.
    let mut devices = soa_testing::all_devices_and_rough_wgpu();
    devices
        .extend(soa_testing::gpu_devices().into_iter().map(|device| device.with_math(Math::Fast)));
    let mut worst = [0.0; COUNT];
    let edges = edges::<R>();
    let pairs = edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y]));
    let at_edges = pairs.map(|[x, y]| {
        Calls::<R>::new(std::array::from_fn(|i| [x, if FUNCTIONS[i].binary { y } else { 1.0 }]))
    });
    check(&devices, &at_edges.collect::<Vec<_>>(), &mut worst);

    let mut draw = Draw(rng(), Format::of::<R>());
    for _ in 0..samples.div_ceil(BATCH) {
        let random = |_| Calls::<R>::new(FUNCTIONS.map(|function| (function.draw)(&mut draw)));
        check(&devices, &(0..BATCH).map(random).collect::<Vec<_>>(), &mut worst);
    }
    for (function, worst) in FUNCTIONS.iter().zip(worst) {
        println!("{} {:6} {worst:.2} ULP", std::any::type_name::<R>(), function.name);
    }
}

#[test]
fn functions_are_accurate_and_the_same_everywhere_in_f32() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    all_are_accurate::<f32>();
}

#[test]
fn functions_are_accurate_and_the_same_everywhere_in_f64() {
    soa_testing::not_in!(Valgrind, "it has many rows");
    all_are_accurate::<f64>();
}
