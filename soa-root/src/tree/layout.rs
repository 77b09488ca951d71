//! Where a column's numbers are in each entry of its branch.

use std::sync::Arc;

use super::encoding::Encoding;
use super::record::Pointer;
use super::streamers::product;
use crate::column::{Level, Shape};

/// The most levels of a column, which bounds the depth of recursion.
pub(super) const DEEPEST: usize = 16;

/// One level of nesting, and how its length is found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Array(usize),
    /// The items fill the rest of the entry.
    Rest,
    /// The same after one byte, which is 0 for a null pointer.
    FlaggedRest,
    /// That byte, and then as many items as the next number of the layout's counter says.
    FlaggedCounted,
    /// The length comes first, as in a `std::vector`.
    Prefixed,
}

/// What an entry has besides the column's items.
#[derive(Clone)]
pub(super) enum Frame {
    Bare,
    /// A byte count and a version come first.
    Versioned,
    /// Other leaves, which make entries of `stride` bytes, with this one's at `start`.
    Fixed {
        start: usize,
        stride: usize,
    },
    /// Other leaves, some of which vary in length.
    Varying {
        leaves: Arc<[Extent]>,
        index: usize,
    },
}

/// The length of one leaf of a leaf list.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Fixed(usize),
    /// `item` bytes for each that an earlier leaf of the list counts.
    CountedWithin {
        item: usize,
        leaf: usize,
        encoding: Encoding,
    },
    /// `item` bytes for each that a leaf of another branch counts.
    CountedBy {
        item: usize,
        counter: Pointer,
    },
    String,
}

#[derive(Clone)]
pub(super) struct Layout {
    pub(super) encoding: Encoding,
    pub(super) frame: Frame,
    /// The levels down to the innermost list.
    pub(super) steps: Vec<Step>,
    /// The fixed arrays inside that list, which make one item.
    pub(super) dimensions: Vec<usize>,
    /// The stored bytes of an item. It is never zero.
    pub(super) item: usize,
    /// The leaf or branch that counts the items of the innermost list.
    pub(super) counter: Option<Pointer>,
}

impl Layout {
    /// A bare layout without a counter, or the reason why there is none.
    pub(super) fn new(
        encoding: Encoding,
        steps: Vec<Step>,
        dimensions: Vec<usize>,
    ) -> Result<Self, String> {
        if steps.len() + dimensions.len() > DEEPEST {
            return Err(format!("over {DEEPEST} levels of nesting are not read"));
        }
        let item = product(&dimensions).and_then(|len| len.checked_mul(encoding.size()));
        let item = item.filter(|&item| item > 0 && !steps.contains(&Step::Array(0)));
        let item = item.ok_or("arrays of no items, or of billions, are not read")?;
        Ok(Self { encoding, frame: Frame::Bare, steps, dimensions, item, counter: None })
    }

    pub(super) fn shape(&self) -> Shape {
        let outer = self.steps.iter().map(|step| match *step {
            Step::Array(len) => Level::Array(len),
            _ => Level::List,
        });
        let levels = outer.chain(self.dimensions.iter().map(|&len| Level::Array(len))).collect();
        Shape { number: self.encoding.number(), levels }
    }

    /// Where the item is in an entry, and the entry's length, if these are the same for all.
    pub(super) fn fixed(&self) -> Option<(usize, usize)> {
        match self.frame {
            Frame::Bare if self.steps.is_empty() => Some((0, self.item)),
            Frame::Fixed { start, stride } => Some((start, stride)),
            _ => None,
        }
    }
}

/// What a branch gives a column, apart from its baskets.
pub(super) struct Found {
    /// The leaf's name, if its branch has several.
    pub(super) suffix: Option<String>,
    pub(super) leaf: Option<Pointer>,
    pub(super) type_name: String,
    pub(super) layout: Result<Layout, String>,
}

pub(super) const STRINGS: &str = "strings are not read";
pub(super) const OBJECTS: &str = "objects that are not split into branches are not read";
