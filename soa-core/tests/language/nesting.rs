//! Long chains of branches work, and recursion is an error.

use soa_core::prelude::*;

use crate::support::{Case, assert_agrees, cases, layouts, table};

/// Each level of `$($level)*` doubles the list of numbers, and the kernel has an arm for each.
macro_rules! chained {
    ([$($n:tt)*] $level:literal $($more:literal)*) => { chained!([$($n)* $(($n + $level))*] $($more)*); };
    ([$($n:tt)*]) => {
        #[kernel]
        fn chained(c: &mut Case) {
            let key = 20 * c.a + c.b + 130;
            c.out[0] = $(if key <= $n { $n % 7 } else)* { -1 };
        }
    };
}
chained!([0] 1 2 4 8 16 32 64 128);

#[test]
#[allow(clippy::identity_op)]
fn hundreds_of_else_ifs_run_on_every_device() {
    assert_agrees(&cases(), chained, chained::launch);
}

#[derive(Clone, Copy, Record)]
struct Count(i32);

#[kernel_fn]
impl Count {
    fn ping(self) -> i32 {
        pong(self.0 - 1) + 1
    }
}

#[kernel_fn]
#[allow(unconditional_recursion)]
fn pong(n: i32) -> i32 {
    Count(n).ping()
}

#[test]
fn functions_that_call_each_other_are_refused() {
    #[kernel]
    fn endless(c: &mut Case) {
        c.out[0] = pong(c.a);
    }

    let error = endless::run(&mut table(&cases(), &layouts()[0])).unwrap_err();
    assert_eq!(
        error.to_string(),
        "kernel `endless` recurses: `pong` calls `ping` calls `pong`; kernels have no recursion, \
         so write a loop"
    );

    #[kernel_fn]
    fn is_even(n: u32) -> bool {
        n == 0 || is_odd(n - 1)
    }

    #[kernel_fn]
    fn is_odd(n: u32) -> bool {
        n != 0 && is_even(n - 1)
    }

    #[kernel]
    fn parity(c: &mut Case) {
        c.out[0] = is_even(c.n) as i32;
    }

    let error = parity::run(&mut table(&cases(), &layouts()[0])).unwrap_err().to_string();
    assert!(error.contains("`is_even` calls `is_odd` calls `is_even`"), "{error}");
}

#[test]
fn a_function_may_call_itself_with_other_generic_arguments() {
    #[kernel_fn]
    fn doubled<const AGAIN: bool>(n: i32) -> i32 {
        if AGAIN { doubled::<false>(2 * n) } else { 2 * n }
    }

    #[kernel]
    fn fourfold(c: &mut Case) {
        c.out[0] = doubled::<true>(c.a) + doubled::<true>(c.b);
    }

    assert_agrees(&cases(), fourfold, fourfold::launch);
}
