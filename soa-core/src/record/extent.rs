//! The bytes of a value as an `Aos` row or a uniform.
//!
//! For most types those are the value itself. But Rust does not say where an `Option` or an enum
//! keeps its tag, and its variants overlap. Such a type, and any that contains one, gets bytes of
//! its own, in which each leaf has a place.

/// The room that a stored value takes.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Whether the stored bytes are the value itself.
    pub is_plain: bool,
    /// A multiple of `align`.
    pub size: usize,
    /// A power of two.
    pub align: usize,
}

/// A field of a struct, a tuple or an enum.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Its offset in the value itself, if it has one.
    pub offset: usize,
    /// The room that it takes when it is stored.
    pub extent: Extent,
}

impl Extent {
    /// That of a type which is stored as it is.
    pub const fn plain<T>() -> Self {
        Self { is_plain: true, size: size_of::<T>(), align: align_of::<T>() }
    }

    /// The same, for a struct whose fields look plain.
    pub const fn checked_plain<T>(are_plain: bool) -> Self {
        assert!(
            are_plain,
            "a field's type has the name of a number, and is none; rename that type"
        );
        Self::plain::<T>()
    }

    /// That of the struct or tuple `T`, which is plain if its `parts` are.
    pub const fn of_struct<T>(parts: &[Part]) -> Self {
        let mut rest = parts;
        while let [part, later @ ..] = rest {
            if !part.extent.is_plain {
                return Self::side_by_side(parts);
            }
            rest = later;
        }
        Self::plain::<T>()
    }

    /// That of `parts` without gaps, wherever they are in the value itself.
    pub const fn side_by_side(mut parts: &[Part]) -> Self {
        let (mut size, mut align) = (0_usize, 1);
        while let [Part { extent, .. }, rest @ ..] = parts {
            size += extent.size;
            align = if extent.align > align { extent.align } else { align };
            parts = rest;
        }
        Self { is_plain: false, size: size.next_multiple_of(align), align }
    }

    /// Where the one of `parts` with this index is stored. Side by side, the most aligned come first.
    pub const fn offset(self, parts: &[Part], index: usize) -> usize {
        let own = parts[index];
        if self.is_plain {
            return own.offset;
        }
        let (mut offset, mut other) = (0, 0);
        while other < parts.len() {
            let Self { size, align, .. } = parts[other].extent;
            if align > own.extent.align || (align == own.extent.align && other < index) {
                offset += size;
            }
            other += 1;
        }
        offset
    }

    /// The [`offset`](Self::offset) of each of `N` parts.
    pub const fn offsets<const N: usize>(self, parts: &[Part]) -> [usize; N] {
        let (mut offsets, mut index) = ([0; N], 0);
        while index < N {
            offsets[index] = self.offset(parts, index);
            index += 1;
        }
        offsets
    }
}
