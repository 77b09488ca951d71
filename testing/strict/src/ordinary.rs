//! Each kind of item that the macros take.

use std::marker::PhantomData;

use tables::prelude::*;

/// An enum.
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[repr(i8)]
#[non_exhaustive]
pub enum Side {
    /// Against the beam.
    Backward = -1,
    /// Along the beam.
    Forward = 1,
}

#[derive(Clone, Copy, Debug, Record)]
struct Hidden(u16, u128);

/// A tuple struct that is small enough for clippy to want it passed by value.
#[derive(Clone, Copy, Debug, Record)]
pub struct Weight(pub f32);

/// A generic record with a private field of a private type.
#[derive(Clone, Copy, Debug, Record)]
pub struct Hit<R: Real = f32, const N: usize = 3>
where
    Self: Sized,
{
    /// A public field.
    #[soa(group = "hot")]
    pub position: [R; N],
    /// A field with a default.
    #[soa(default = Side::Forward)]
    pub side: Side,
    /// A field on its way out.
    #[deprecated]
    pub old: u8,
    hidden: Hidden,
    _spare: u8,
    unit: PhantomData<R>,
}

#[kernel_fn]
impl<R: Real, const N: usize> Hit<R, N> {
    /// A method.
    #[must_use]
    pub fn sum(&self) -> R {
        let mut sum = R::ZERO;
        for i in 0..N {
            sum += self.position[i];
        }
        sum
    }

    fn count(&mut self) {
        self.hidden.0 += 1;
    }
}

/// A helper.
#[kernel_fn]
#[must_use]
pub fn halved(weight: Weight) -> Weight {
    Weight(weight.0 / 2.0)
}

/// A kernel with each kind of parameter and of control flow.
#[kernel]
pub fn shift(hit: &mut Hit, weight: &Weight, table: Rows<'_, Weight>, limits: [f32; 80]) {
    if hit.side == Side::Backward {
        return;
    }
    let mut step = 0;
    while hit.sum() < limits[0] && step < table.len() {
        hit.position[0] += halved(table.get(step)).0 * weight.0;
        step += 1;
    }
    for (x, limit) in hit.position.iter_mut().zip(limits).skip(1) {
        *x = x.min(limit);
    }
    let &Weight(scale) = weight;
    let norm: f32 = hit.position.iter().map(|x| x * x).sum();
    debug_assert!(norm >= 0.0);
    if let 3.. = step
        && (0.0..scale).contains(&norm)
    {
        hit.position = std::array::from_fn(|i| limits[i]);
    }
    match step {
        0 => hit.side = Side::Backward,
        1 | 2 => hit.count(),
        _ => {}
    }
}
