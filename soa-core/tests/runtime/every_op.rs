//! Every operation on every type: NVIDIA's and AMD's compilers take it, and it gives the CPU's bits.

use std::fmt::Debug;

use soa_core::prelude::*;
use soa_core::{AnyLayout, KernelHandle};

use crate::fixtures::{gpus, real_nvrtc, upload};
#[cfg(feature = "hip")]
use crate::{fixtures::real_hiprtc, hip::exact::flaws};

fn assert_nvrtc_takes<D>(kernel: KernelHandle<D>) {
    let Some(nvrtc) = real_nvrtc() else { return };
    let source = kernel.cuda_source(&AnyLayout::Aos).unwrap();
    for architecture in soa_testing::CUDA_ARCHITECTURES {
        let compiled = nvrtc.cubin(&source, architecture).unwrap_or_else(|log| panic!("{log}"));
        assert_eq!(compiled.log, "");
    }
}

/// Floats meet every processor, since each has other instructions for them. Any other type meets one.
#[cfg(feature = "hip")]
fn assert_exact_on_amd<D>(case: (KernelHandle<D>, &str, &[&str])) {
    let Some(hiprtc) = real_hiprtc() else { return };
    let ((_, ty, _), all) = (case, soa_testing::HIP_ARCHITECTURES);
    let own = &all[ty.bytes().map(usize::from).sum::<usize>() % all.len()..][..1];
    for gfx in if ty.starts_with('f') || soa_testing::wants_all() { &all[..] } else { own } {
        assert_eq!(flaws(&hiprtc, case, gfx, &[]), [""; 0], "on {gfx}");
    }
}

/// `Debug` tells all floats apart, the zeros too, except NaNs.
fn assert_same<T: Debug>(got: &[T], expected: &[T]) {
    assert_eq!(got.len(), expected.len());
    for (got, expected) in got.iter().zip(expected) {
        assert_eq!(format!("{got:?}"), format!("{expected:?}"));
    }
}

/// A test of the kernel that computes each `$result` from `$a` and `$b`, for all pairs of `$values`.
macro_rules! case {
    ($name:ident, $ty:ident, $values:expr, |$a:ident, $b:ident| [$($result:expr),* $(,)?]) => {
        mod $name {
            use super::*;

            const RESULTS: &[&str] = &[$(stringify!($result)),*];

            #[derive(Clone, Copy, Debug, Default, Record)]
            pub struct Row {
                a: $ty,
                b: $ty,
                results: [$ty; RESULTS.len()],
                order: [bool; 6],
                unsigned: (u8, u16, u32, u64),
                signed: (i8, i16, i32, i64),
            }

            #[kernel]
            #[allow(clippy::unnecessary_cast, clippy::bool_comparison)]
            fn every_op(row: &mut Row) {
                let ($a, $b) = (row.a, row.b);
                row.results = [$($result),*];
                row.order = [$a == $b, $a != $b, $a < $b, $a <= $b, $a > $b, $a >= $b];
                row.unsigned = ($a as u8, $a as u16, $a as u32, $a as u64);
                row.signed = ($a as i8, $a as i16, $a as i32, $a as i64);
            }

            #[test]
            fn compiles_for_every_gpu_without_a_warning() {
                assert_nvrtc_takes(every_op::kernel());
            }

            #[cfg(feature = "hip")]
            pub fn case() -> (KernelHandle<impl Sized>, &'static str, &'static [&'static str]) {
                (every_op::kernel(), stringify!($ty), RESULTS)
            }

            #[test]
            #[cfg(feature = "hip")]
            fn is_rounded_step_by_step_on_amd_gpus() {
                assert_exact_on_amd(case());
            }

            #[test]
            fn gives_the_bits_of_the_cpu() {
                let values = $values;
                let pairs = values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)));
                let mut host: Table<Row> =
                    pairs.map(|(a, b)| Row { a, b, ..Row::default() }).collect();
                let before = host.to_vec();
                every_op::run(&mut host).unwrap();
                for device in gpus() {
                    let mut table = upload(&device, &before);
                    every_op::launch(&device, &mut table).unwrap();
                    assert_same(&table.download().unwrap().to_vec(), &host.to_vec());
                }
            }
        }
    };
}

macro_rules! integer {
    ($name:ident, $ty:ident, |$a:ident| [$($more:expr),*]) => {
        case!(
            $name,
            $ty,
            [0, 1, 2, 7, $ty::MAX / 3, $ty::MAX, $ty::MIN, $ty::MIN + 1, !0, !6],
            |$a, b| [
                $a + b, $a - b, $a * b, !$a, $a & b, $a | b, $a ^ b, $a << b, $a >> b,
                $a.min(b), $a.max(b), $a ^ $ty::MIN, $a ^ $ty::MAX,
                if b == 0 || ($a == $ty::MIN && b == !0) { 0 } else { $a / b },
                if b == 0 || ($a == $ty::MIN && b == !0) { 0 } else { $a % b },
                ($a as f32).to_bits() as $ty, ($a as f64).to_bits() as $ty,
                $($more),*
            ]
        );
    };
}

macro_rules! float {
    ($name:ident, $ty:ident, $other:ident) => {
        case!(
            $name,
            $ty,
            [
                0.0,
                0.1,
                0.5,
                1.0,
                2.5,
                127.5,
                128.0,
                256.0,
                32768.0,
                65536.0,
                2147483648.0,
                4294967296.0,
                9223372036854775808.0,
                18446744073709551616.0,
                $ty::from_bits(1),
                $ty::MIN_POSITIVE,
                $ty::MAX,
                $ty::INFINITY,
                $ty::NAN,
            ]
            .into_iter()
            .flat_map(|x| [x, -x, x.next_down(), -x.next_up()])
            .collect::<Vec<$ty>>(),
            |a, b| [
                a + b,
                a - b,
                a * b,
                a / b,
                a % b,
                a * b + a,
                a.mul_add(b, a),
                a.min(b),
                a.max(b),
                a.copysign(b),
                -a,
                a.abs(),
                a.sqrt(),
                a.floor(),
                a.ceil(),
                a.trunc(),
                a.round_ties_even(),
                $ty::from_bits(a.to_bits() ^ 1),
                a as $other as $ty,
                a * -0.0,
                a + TINY as $ty,
                a - 7.038531e-26,
                a.min($ty::NAN),
                a.max($ty::NEG_INFINITY),
            ]
        );
    };
}

/// A denormal as an `f32`.
const TINY: f64 = 1e-42;

integer!(of_u8, u8, |a| []);
integer!(of_u16, u16, |a| []);
integer!(of_u32, u32, |a| []);
integer!(of_u64, u64, |a| []);
integer!(of_i8, i8, |a| [-a, a.abs()]);
integer!(of_i16, i16, |a| [-a, a.abs()]);
integer!(of_i32, i32, |a| [-a, a.abs()]);
integer!(of_i64, i64, |a| [-a, a.abs()]);
float!(of_f32, f32, f64);
float!(of_f64, f64, f32);
case!(of_bool, bool, [false, true], |a, b| [!a, a & b, a | b, a ^ b, true]);

#[test]
#[cfg(feature = "hip")]
fn each_wrong_option_of_hiprtc_would_be_found() {
    let Some(hiprtc) = real_hiprtc() else { return };
    let single = |gfx, option| flaws(&hiprtc, of_f32::case(), gfx, &[option]);
    let double = |gfx, option| flaws(&hiprtc, of_f64::case(), gfx, &[option]);
    assert_eq!(single("gfx1100", "-ffp-contract=fast"), ["a * b + a: is fused"]);
    assert_eq!(double("gfx90a", "-ffp-contract=fast"), ["a * b + a: is fused"]);
    let estimated = ["a / b: is only estimated", "a.sqrt(): is only estimated"];
    assert_eq!(single("gfx942", "-fno-hip-fp32-correctly-rounded-divide-sqrt"), estimated);
    assert_eq!(double("gfx906", "-fapprox-func"), estimated[..1]);
    assert_eq!(
        single("gfx906", "-fgpu-flush-denormals-to-zero")[0],
        "a + b: flushes subnormal numbers"
    );
}
