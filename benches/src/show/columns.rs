//! A table of text whose columns line up.

use std::fmt;

use soa_core::raw::host::{visible, visible_lines};

pub(crate) struct Columns<const N: usize> {
    lines: Vec<Line>,
    /// Whether the columns after the first are aligned on the right.
    numeric: bool,
}

enum Line {
    Cells(Vec<String>),
    /// A first cell, and a text that runs across the other columns without widening them.
    Remark(String, String),
}

impl<const N: usize> Columns<N> {
    /// A table of words.
    pub(crate) fn left(headings: [&str; N]) -> Self {
        Self { lines: vec![Line::Cells(headings.map(String::from).into())], numeric: false }
    }

    /// A table with a name and then numbers in each line.
    pub(crate) fn right(headings: [&str; N]) -> Self {
        Self { numeric: true, ..Self::left(headings) }
    }

    pub(crate) fn push(&mut self, cells: [String; N]) {
        self.lines.push(Line::Cells(cells.map(|cell| visible(&cell).into_owned()).into()));
    }

    pub(crate) fn push_remark(&mut self, first: String, remark: String) {
        self.lines.push(Line::Remark(first, visible_lines(&remark).into_owned()));
    }

    fn width(&self, column: usize) -> usize {
        let cells = self.lines.iter().filter_map(|line| match line {
            Line::Cells(cells) => Some(&cells[column]),
            Line::Remark(first, _) => (column == 0).then_some(first),
        });
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    }
}

/// A table of words, with as many columns as each of its `lines` has cells.
pub(crate) fn lined_up(lines: impl IntoIterator<Item = Vec<String>>) -> String {
    table_of(lines, false)
}

/// The same, with a name and then numbers in each line.
pub(super) fn figures_lined_up(lines: impl IntoIterator<Item = Vec<String>>) -> String {
    table_of(lines, true)
}

fn table_of(lines: impl IntoIterator<Item = Vec<String>>, numeric: bool) -> String {
    let shown = |line: Vec<String>| line.iter().map(|cell| visible(cell).into_owned()).collect();
    let lines = lines.into_iter().map(|line| Line::Cells(shown(line))).collect();
    Columns::<0> { lines, numeric }.to_string()
}

impl<const N: usize> fmt::Display for Columns<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pad = |(column, cell): (usize, &String)| match self.width(column) {
            width if self.numeric && column > 0 => format!("{cell:>width$}"),
            width => format!("{cell:<width$}"),
        };
        for line in &self.lines {
            let cells: Vec<String> = match line {
                Line::Cells(cells) => cells.iter().enumerate().map(pad).collect(),
                Line::Remark(first, remark) => vec![pad((0, first)), remark.clone()],
            };
            writeln!(f, "{}", cells.join("   ").trim_end())?;
        }
        Ok(())
    }
}
