//! How a program names a leaf.

/// A leaf of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LeafId {
    pub parameter: usize,
    pub leaf: usize,
}
