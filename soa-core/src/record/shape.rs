//! The tree that the derive writes down, from which a [`Schema`](super::Schema) is flattened.

use crate::scalar::ScalarType;

/// What a type is made of.
#[derive(Debug)]
pub enum Shape {
    /// One leaf.
    Scalar {
        /// How it is stored.
        ty: ScalarType,
        /// An enum's variants; empty for any other type.
        variants: &'static [(&'static str, u64)],
        /// The bits of some valid value.
        blank: fn() -> u64,
        /// For the stored form of a type that lacks some of these values.
        restriction: Option<Restriction>,
    },
    /// `len` elements, `stride` bytes apart.
    Array {
        /// What each element is made of.
        element: &'static Shape,
        /// The number of elements.
        len: usize,
        /// The size of an element.
        stride: usize,
    },
    /// A struct or a tuple. An `Option` or an enum with data is a tag, and then members that [depend](Member::present_if) on it.
    Struct(&'static [Member]),
}

/// Which numbers a field with `#[soa(stored_as = ..)]` can be.
#[derive(Clone, Copy, Debug)]
pub struct Restriction {
    /// The name of the field's own type.
    pub type_name: fn() -> &'static str,
    /// Whether that type has the value with these bits.
    pub allows: fn(u64) -> bool,
}

impl Shape {
    /// The bytes of all leaves that are larger than `size`.
    pub(crate) const fn bytes_wider_than(&self, size: usize) -> usize {
        match *self {
            Self::Scalar { ty, .. } if ty.size() > size => ty.size(),
            Self::Scalar { .. } => 0,
            Self::Array { element, len, .. } => len * element.bytes_wider_than(size),
            Self::Struct(mut members) => {
                let mut bytes = 0;
                while let [member, rest @ ..] = members {
                    (bytes, members) = (bytes + member.shape.bytes_wider_than(size), rest);
                }
                bytes
            }
        }
    }
}

/// A field of a struct or a tuple.
#[derive(Debug)]
pub struct Member {
    /// The name, without `r#`; a number in a tuple. It is empty for an enum's tag and an `Option`'s value.
    pub name: &'static str,
    /// The type as it is written, if the field is one that can have attributes.
    pub written_type: Option<&'static str>,
    /// The offset in the struct's stored bytes.
    pub offset: usize,
    /// What the field is made of.
    pub shape: &'static Shape,
    /// For `#[soa(default = ..)]`: gives the bits of each of the field's leaves.
    pub default: Option<fn() -> Vec<u64>>,
    /// The name in `#[soa(group = ..)]`.
    pub group: Option<&'static str>,
    /// For a part of a variant: the bits that the first member then has.
    pub present_if: Option<u64>,
}

impl Member {
    /// Whether it is the low half of a 128-bit integer. A user's own field has a written type.
    pub(super) fn is_low_half(&self) -> bool {
        self.name == "low" && self.written_type.is_none() && self.present_if.is_none()
    }

    /// A part that has no attributes.
    pub const fn plain(name: &'static str, offset: usize, shape: &'static Shape) -> Self {
        Self {
            name,
            written_type: None,
            offset,
            shape,
            default: None,
            group: None,
            present_if: None,
        }
    }
}
