//! Planning a copy of rows between layouts, for conversion and for filling tiles.

use crate::layout::{Mapping, Strides};

/// How to copy some leaves from tables of one mapping to tables of another.
#[derive(Default)]
pub(crate) struct CopyPlan {
    /// Leaves that are copied each by itself.
    pub(super) singles: Vec<Move>,
    /// Leaves that lie side by side in a struct, and are transposed 16 bytes at a time.
    pub(super) fours: Vec<Group<4>>,
    pub(super) twos: Vec<Group<2>>,
    /// The leaves of those again, for rows too few to transpose.
    pub(super) grouped: Vec<Move>,
}

/// One leaf, in the source and in the target.
#[derive(Clone, Copy)]
pub(super) struct Move {
    leaf: usize,
    wanted: Wanted,
    pub from: Strides,
    pub to: Strides,
}

/// Where some neighbours are in the structs, and where in the columns.
#[derive(Clone, Copy)]
pub(super) struct Group<const N: usize> {
    pub start: usize,
    pub stride: usize,
    /// The block size that the columns share, and where each starts.
    pub block: usize,
    pub columns: [usize; N],
}

impl<const N: usize> Group<N> {
    /// `sides` gives a leaf's strides in the structs, and those in the columns.
    fn new(leaves: [Move; N], sides: fn(&Move) -> (Strides, Strides)) -> Self {
        let (in_struct, in_column) = sides(&leaves[0]);
        let columns = leaves.map(|leaf| sides(&leaf).1.base);
        Self { start: in_struct.base, stride: in_struct.block, block: in_column.block, columns }
    }
}

impl Move {
    fn is_needed(&self) -> bool {
        self.wanted == Wanted::Yes
    }
}

/// Whether a plan is to copy a leaf.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Yes,
    /// If that lets it transpose the leaves beside it.
    IfHandy,
    No,
}

impl CopyPlan {
    pub(crate) fn new(from: &Mapping, to: &Mapping, wanted: impl Fn(usize) -> Wanted) -> Self {
        let strides = from.strides().iter().zip(to.strides()).enumerate();
        let moves =
            strides.map(|(leaf, (&from, &to))| Move { leaf, wanted: wanted(leaf), from, to });
        let mut moves: Vec<_> = moves.filter(|leaf| leaf.wanted != Wanted::No).collect();
        let sides: fn(&Move) -> (Strides, Strides) = match (from.lanes(), to.lanes()) {
            (1, 2..) => |leaf| (leaf.from, leaf.to),
            (2.., 1) => |leaf| (leaf.to, leaf.from),
            _ => {
                moves.retain(Move::is_needed);
                return Self { singles: moves, ..Self::default() };
            }
        };
        let (mut singles, mut fours, mut twos) = (Vec::new(), Vec::new(), Vec::new());
        moves.sort_unstable_by_key(|leaf| sides(leaf).0.base);
        for neighbours in moves.chunk_by(|a, b| {
            let ((a, a_column), (b, b_column)) = (sides(a), sides(b));
            b == Strides { base: a.base + a.size, ..a } && a_column.block == b_column.block
        }) {
            match neighbours[0].from.size {
                4 => cover(neighbours, &mut fours, &mut singles),
                8 => cover(neighbours, &mut twos, &mut singles),
                _ => singles.extend(neighbours.iter().filter(|leaf| leaf.is_needed())),
            }
        }
        Self {
            singles,
            grouped: [fours.as_flattened(), twos.as_flattened()].concat(),
            fours: fours.into_iter().map(|leaves| Group::new(leaves, sides)).collect(),
            twos: twos.into_iter().map(|leaves| Group::new(leaves, sides)).collect(),
        }
    }

    /// For the `chosen` leaves and no others.
    pub(crate) fn of_chosen(from: &Mapping, to: &Mapping, chosen: &[bool]) -> Self {
        Self::new(from, to, |leaf| if chosen[leaf] { Wanted::Yes } else { Wanted::No })
    }

    /// The leaves that the plan copies; some may come twice.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = usize> {
        self.grouped.iter().chain(&self.singles).map(|leaf| leaf.leaf)
    }
}

/// Covers the needed ones of `leaves`: by a group where that serves two or more, else singly. The
/// last group overlaps the one before, if need be.
fn cover<const N: usize>(leaves: &[Move], groups: &mut Vec<[Move; N]>, singles: &mut Vec<Move>) {
    let mut next = 0;
    while let Some(skipped) = leaves[next..].iter().position(Move::is_needed) {
        let (first, end) = (next + skipped, leaves.len().min(next + skipped + N));
        match leaves[..end].last_chunk() {
            Some(group) if leaves[first + 1..end].iter().any(Move::is_needed) => {
                groups.push(*group);
                next = end;
            }
            _ => {
                singles.push(leaves[first]);
                next = first + 1;
            }
        }
    }
}
