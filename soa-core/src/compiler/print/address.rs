//! The layout formula as an expression that C and WGSL both read.

use std::ops::Range;

use crate::layout::Mapping;

/// How to spell the place of a leaf in one table.
pub(crate) struct Address<'a> {
    pub mapping: &'a Mapping,
    /// A variable that holds [`Mapping::scale`]. A layout that has none does not use it.
    pub scale: &'a str,
    /// What makes an integer literal unsigned and wide enough, such as `u`.
    pub suffix: &'a str,
}

impl Address<'_> {
    /// The offset of `leaf` in the row that the variable `row` holds, counted in `unit` bytes.
    ///
    /// `unit` is a power of two up to the leaf's size.
    pub(crate) fn offset(&self, leaf: usize, row: &str, unit: usize) -> String {
        self.offset_in_steps(leaf, row, unit, 1)
    }

    /// As [`offset`](Self::offset), if the variable `scale` counts in steps of so many rows.
    pub(crate) fn offset_in_steps(
        &self,
        leaf: usize,
        row: &str,
        unit: usize,
        step: usize,
    ) -> String {
        let (strides, lanes) = (self.mapping.strides()[leaf], self.mapping.lanes());
        let count = format!("{lanes}{}", self.suffix);
        let (growth, fixed) = self.mapping.split_base(leaf);
        let in_rows = if self.mapping.properties().is_single_block {
            vec![(row.to_owned(), strides.size)]
        } else if lanes == 1 {
            vec![(row.to_owned(), strides.block)]
        } else {
            vec![
                (format!("{row} / {count}"), strides.block),
                (format!("{row} % {count}"), strides.size),
            ]
        };
        let terms = [(self.scale.to_owned(), growth * step)].into_iter().chain(in_rows);
        let terms = terms.chain([(String::new(), fixed)]).filter(|(_, bytes)| *bytes != 0).map(
            |(factor, bytes)| match (factor.is_empty(), bytes / unit) {
                (true, units) => format!("{units}{}", self.suffix),
                (false, 1) => factor,
                (false, units) => format!("{factor} * {units}{}", self.suffix),
            },
        );
        terms.collect::<Vec<_>>().join(" + ")
    }
}

/// The 8 or 16 bytes of a row around `leaf`, if they are aligned in every row, so that one
/// instruction of a GPU can move them, and if they are more than the leaf.
pub(crate) fn wide_bytes(mapping: &Mapping, leaf: usize) -> Option<Range<usize>> {
    let strides = mapping.strides()[leaf];
    let width = [16, 8].into_iter().find(|&width| strides.block.is_multiple_of(width))?;
    let start = strides.base / width * width;
    (mapping.properties().rows_are_structs && strides.size < width).then_some(start..start + width)
}
