//! The changes that the search tries.

use soa_core::Schema;

use super::CallTime;
use super::gains::{Reach, Runs};
use crate::choice::{Choice, Place, TableLayout};
use crate::lists::{distinct, grouped_by};

/// What one table can be.
pub(crate) struct Options {
    pub table: &'static str,
    pub record: &'static Schema,
    pub layouts: Vec<TableLayout>,
    /// Those that can convert it.
    pub steps: Vec<&'static str>,
}

/// One layout for some tables.
#[derive(Clone)]
pub(super) struct Move {
    pub tables: Vec<&'static str>,
    layout: TableLayout,
    /// A step, and the layout that the tables are read in from there on.
    conversion: Option<(&'static str, TableLayout)>,
    /// Whether it must be tried with no other.
    pub is_alone: bool,
}

/// The moves for each table, and for tables that may only gain together: those of one record, between
/// which algorithms move rows, and those of one call. The slower their calls in `run`, the earlier.
pub(super) fn all(options: &[Options], run: &[CallTime]) -> Vec<Move> {
    let nths = 0..options.len();
    let of_records = grouped_by(nths.clone(), |&nth| options[nth].record).into_iter();
    let of_calls = run.iter().map(|call| {
        Vec::from_iter(nths.clone().filter(|&nth| call.tables.contains(&options[nth].table)))
    });
    let sets = nths.clone().map(|nth| vec![nth]).chain(of_records.map(|(_, set)| set));
    let mut moves = Vec::new();
    for set in distinct(sets.chain(of_calls)) {
        let tables = Vec::from_iter(set.iter().map(|&nth| options[nth].table));
        // Sets come after the single tables that they are made of.
        let weight = Reach::of(&tables, run).ns(run) / (set.len() * set.len()) as f64;
        let layouts = distinct(set.iter().flat_map(|&nth| &options[nth].layouts));
        let suits = |layout: &&TableLayout| {
            set.iter().all(|&nth| options[nth].record == options[set[0]].record)
                || set.iter().all(|&nth| options[nth].layouts.contains(layout))
        };
        for layout in layouts.into_iter().filter(suits).filter(|_| weight > 0.0) {
            let (tables, layout) = (tables.clone(), layout.clone());
            moves.push((weight, Move { tables, layout, conversion: None, is_alone: false }));
        }
    }
    moves.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    moves.into_iter().map(|(_, one)| one).collect()
}

impl Move {
    pub(super) fn apply(&self, choice: &mut Choice) {
        for &table in &self.tables {
            choice.set(table, &self.layout);
            if let Some((step, layout)) = &self.conversion {
                let place = Place { table: table.into(), step: Some((*step).into()) };
                choice.exceptions.insert(place, layout.clone());
            }
        }
    }

    pub(super) fn is_made_in(&self, choice: &Choice) -> bool {
        let mut changed = choice.clone();
        self.apply(&mut changed);
        changed == *choice
    }

    pub(super) fn alone(self) -> Self {
        Self { is_alone: true, ..self }
    }

    /// If `runs` show that this layout of one table gains on one side of a step and loses on the
    /// other, the move that converts between it and the layout in `choice` there.
    pub(super) fn with_conversion(
        &self,
        choice: &Choice,
        options: &[Options],
        runs: &Runs,
    ) -> Option<Self> {
        let own = options.iter().find(|own| self.tables == [own.table])?;
        let (old, new) = (choice.of(own.table), &self.layout);
        if self.conversion.is_some() || old == *new {
            return None;
        }
        let ways = own.steps.iter().flat_map(|&step| {
            let [before, after] = runs.gains_around(&self.tables, step);
            [(before, -after, new, (step, &old)), (after, -before, &old, (step, new))]
        });
        let least = runs.least_gain(&self.tables);
        let ways = ways.filter(|&(gain, loss, ..)| gain.min(loss) > least);
        let (.., layout, (step, converted)) = ways.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let (layout, conversion) = (layout.clone(), Some((step, converted.clone())));
        Some(Self { tables: self.tables.clone(), layout, conversion, is_alone: false })
    }
}
