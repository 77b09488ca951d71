//! Who knows how many rows a [`DeviceTable`](super::DeviceTable) has: its last type parameter.

use std::marker::PhantomData;

/// [`Fixed`] or [`Counted`]. Code that is generic over it serves tables and lists alike. The trait
/// is sealed.
///
/// ```
/// use soa_core::Length;
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Hit { z: f32 }
///
/// #[kernel]
/// fn mirror(hit: &Hit, image: &mut Hit) {
///     image.z = -hit.z;
/// }
///
/// fn images<N: Length>(
///     hits: &DeviceTable<Hit, Soa, N>,
/// ) -> Result<DeviceTable<Hit, Soa, N>, soa_core::Error> {
///     let mut images = hits.try_clone()?;
///     mirror::launch(hits.device(), hits, &mut images)?;
///     Ok(images)
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "this takes a whole table or list on a device, and not a view of one",
    note = "`to_table()` copies the rows of a view"
)]
pub trait Length: Writable + Send + Sync + 'static {}

/// The host knows the length. This is the default of a [`DeviceTable`](super::DeviceTable).
#[derive(Debug)]
pub enum Fixed {}

/// The device counts the rows, and the host knows only a capacity. This makes a
/// [`DeviceList`](super::DeviceList).
#[derive(Debug)]
pub enum Counted {}

/// Marks a [`DeviceView`](super::DeviceView).
#[derive(Debug)]
pub struct Shared<'a>(PhantomData<&'a ()>);

/// Marks a [`DeviceViewMut`](super::DeviceViewMut).
#[derive(Debug)]
pub struct Exclusive<'a>(PhantomData<&'a mut ()>);

/// Marks what a launch can read: a table, a list or a view. The trait is sealed.
pub trait Readable: Sealed {}

/// Marks what a launch can change: a table, a list or a view from `view_mut`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a view from `view` cannot be changed",
    note = "make it with `view_mut`"
)]
pub trait Writable: Readable {}

/// Keeps other crates from implementing the traits above.
pub trait Sealed {}

impl Sealed for Fixed {}
impl Sealed for Counted {}
impl Sealed for Shared<'_> {}
impl Sealed for Exclusive<'_> {}

impl Readable for Fixed {}
impl Readable for Counted {}
impl Readable for Shared<'_> {}
impl Readable for Exclusive<'_> {}

impl Writable for Fixed {}
impl Writable for Counted {}
impl Writable for Exclusive<'_> {}

impl Length for Fixed {}
impl Length for Counted {}
