//! What a dataset says of its columns.

/// The type of a column's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Number {
    /// One byte, which is 0 or 1.
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Number {
    /// The bytes of one value.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// One level of nesting around a column's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Always this many items, and at least one.
    Array(usize),
    /// Any number of items.
    List,
}

/// What each entry of a column holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The type of the innermost items.
    pub number: Number,
    /// The outermost comes first, so `x[n][3]` has `[List, Array(3)]`. A single number has none.
    pub levels: Vec<Level>,
}

impl Shape {
    /// How many of the levels are lists.
    pub fn lists(&self) -> usize {
        self.levels.iter().filter(|&&level| level == Level::List).count()
    }
}

/// The member that has one of a column's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owner {
    /// The member's name is so many bytes of the column's. If `muons` is a collection, the list in
    /// `muons.pt` has a 5 here.
    pub name_len: usize,
    /// Whether the level is a `std::optional` or a `std::unique_ptr`: a list of at most one item.
    pub is_optional: bool,
}

/// A leaf of a TTree, or an innermost field of an RNTuple.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// The names from the outermost object to this member, joined by dots, as in `muons.pt`.
    pub name: String,
    /// The type in C++, for messages.
    pub type_name: String,
    /// What an entry holds, or why the column is not read, as in "strings are not read".
    pub shape: Result<Shape, String>,
    /// One for each level of the shape.
    pub owners: Vec<Owner>,
    /// Where in `name` that of its branch starts. This is 0, unless ROOT has left the name of a
    /// split object out of those of its members.
    pub branch_start: usize,
}
