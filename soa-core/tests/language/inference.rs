//! A literal has the type that it has in the plain function, whatever gives it that type.

use soa_core::prelude::*;

use crate::support::{Case, agreeing_kernels, assert_agrees, cases};

agreeing_kernels! {
    fn an_assertion_can_decide_a_type(c) {
        let (mut wide, mut narrow) = (1, 200);
        for _ in 0..c.n {
            (wide, narrow) = (wide * 100, !narrow);
        }
        debug_assert!(wide <= u64::from(c.n + 1) << 50, "{wide}");
        debug_assert_ne!(narrow, 0_u8);
        c.out = [(wide >> 30) as i32, narrow as i32, 0, 0];
    }

    #[allow(clippy::unnecessary_cast, reason = "the cast gives the literal its type")]
    fn a_turbofish_or_the_last_arm_can_decide_a_type(c) {
        c.out[0] = (c.list.iter().fold::<u64, _>(1, |all, _| all * 1000) >> 30) as i32;
        c.out[1] = (std::cmp::max::<u64>(1 << (c.n + 38), 1) >> 30) as i32;
        c.out[2] = c.list.map::<_, u8>(|_| !0)[0] as i32 + ({ c.a += 1; 3_000_000_000 } as u64 >> 20) as i32;
        let byte = if c.a > 0 { 200 } else { 0 };
        c.out[3] = match byte {
            0 => 0,
            1..=u8::MAX => !byte as i32,
        };
    }
}

#[derive(Clone, Copy)]
enum Mode {
    Off,
    Scale(#[expect(dead_code)] f32),
}

const MODES: [Mode; 2] = [Mode::Off, Mode::Scale(2.0)];
const LIMITS: &[i32] = &[1, 2];

#[kernel_fn]
fn bump(n: &mut i32) -> bool {
    *n += 1;
    *n > 5
}

#[test]
fn patterns_see_the_shape_of_a_constant_and_what_a_guard_has_changed() {
    #[kernel]
    fn matched(c: &mut Case) {
        for i in 0..2 {
            if let Mode::Scale(..) = MODES[i] {
                c.out[0] += c.a;
            }
        }
        match LIMITS {
            [] | [_, _, 3, ..] => c.out[1] = c.a,
            _ => c.out[1] = c.b,
        }
        c.out[2] = match c.list[c.n as usize % 5] {
            _ if bump(&mut c.list[c.n as usize % 5]) => 0,
            after => after,
        };
        for (x, y) in c.list.into_iter().zip((0..c.n).fold([1, 1], |[a, b], _| [b, a + b])) {
            c.out[3] += x * y;
        }
    }

    assert_agrees(&cases(), matched, matched::launch);
}
