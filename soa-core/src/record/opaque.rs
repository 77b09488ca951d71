//! What a kernel that is generic over `T: Record` is compiled for, in place of `T`.
//!
//! A lifted function copies its values, and no bound on `T` can say that its mirror struct is `Copy`
//! in every domain. So that mirror struct is kept in plain bytes, which are. Such a kernel can only
//! move a `T` as a whole, and so cannot tell.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::{At, Extent, Family, Field, Make, RecordMirror, Shape, Values, Zip};

/// A `T` of at most `ROOM` leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Opaque<T, const ROOM: usize>(T);

/// The mirror struct of a `T`, in room for `ROOM` of the widest leaves.
pub struct OpaqueMirror<T, const ROOM: usize, F: Family> {
    room: MaybeUninit<[F::Of<u64>; ROOM]>,
    record: PhantomData<T>,
}

impl<T: Field, const ROOM: usize, F: Family> OpaqueMirror<T, ROOM, F> {
    #[inline(always)]
    fn new(mirror: T::Mirror<F>) -> Self {
        let fits = size_of::<T::Mirror<F>>() <= size_of::<[F::Of<u64>; ROOM]>()
            && align_of::<T::Mirror<F>>() <= align_of::<F::Of<u64>>();
        assert!(fits, "no leaf is larger or more aligned than a `u64`");
        let mut room = MaybeUninit::<[F::Of<u64>; ROOM]>::uninit();
        // SAFETY: it fits.
        unsafe { room.as_mut_ptr().cast::<T::Mirror<F>>().write(mirror) };
        Self { room, record: PhantomData }
    }
}

// A mirror struct is nothing but its leaves, so its bytes may be copied if theirs may.
impl<T, const ROOM: usize, F: Family<Of<u64>: Copy>> Copy for OpaqueMirror<T, ROOM, F> {}

impl<T, const ROOM: usize, F: Family<Of<u64>: Copy>> Clone for OpaqueMirror<T, ROOM, F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Field, const ROOM: usize, F: Family> RecordMirror for OpaqueMirror<T, ROOM, F> {
    type Family = F;
    type Record = Opaque<T, ROOM>;
}

// SAFETY: it has the bytes and the leaves of `T`.
#[diagnostic::do_not_recommend]
unsafe impl<T: Field, const ROOM: usize> Field for Opaque<T, ROOM> {
    const LEAVES: usize = T::LEAVES;
    const SHAPE: &'static Shape = T::SHAPE;
    const STORABLE: bool = T::STORABLE;
    const EXTENT: Extent = T::EXTENT;
    type Mirror<F: Family> = OpaqueMirror<T, ROOM, F>;

    #[inline(always)]
    fn build<F: Family>(at: At, make: &mut impl Make<F>) -> Self::Mirror<F> {
        OpaqueMirror::new(T::build(at, make))
    }

    #[inline(always)]
    fn zip<F: Family, G: Family>(
        a: &mut Self::Mirror<F>,
        b: &Self::Mirror<G>,
        at: At,
        zip: &mut impl Zip<F, G>,
    ) {
        // SAFETY: `new` has put a mirror struct of `T` at the start of each.
        let (a, b) = unsafe { (&mut *a.room.as_mut_ptr().cast(), &*b.room.as_ptr().cast()) };
        T::zip::<F, G>(a, b, at, zip);
    }

    #[inline(always)]
    fn into_leaves(self) -> Self::Mirror<Values> {
        OpaqueMirror::new(self.0.into_leaves())
    }

    #[inline(always)]
    fn from_leaves(leaves: Self::Mirror<Values>) -> Self {
        // SAFETY: as in `zip`.
        Self(T::from_leaves(unsafe { leaves.room.as_ptr().cast::<T::Mirror<Values>>().read() }))
    }
}
