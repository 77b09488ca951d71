//! What the source needs around its statements, and how those reach a table.

use std::collections::BTreeSet;

use super::signature::{Input, Signature};
use crate::compiler::ir::LeafId;
use crate::compiler::print::{Address, wide_bytes};
use crate::layout::Mapping;
use crate::scalar::PrimitiveType;

pub(super) struct Cpp<'a> {
    /// For each parameter that is a table.
    pub mappings: &'a [Option<&'a Mapping>],
    pub signature: Signature<'a>,
    /// The statement that ends a row.
    pub end_row: String,
    /// How many rows of a block program have been begun.
    pub rows_begun: usize,
    /// The helper functions that have been called.
    pub helpers: BTreeSet<&'static str>,
    /// The statements that must come before the row's own.
    pub wide_loads: Vec<String>,
}

impl Cpp<'_> {
    pub(super) fn call(&mut self, helper: &'static str, arguments: &[&str]) -> String {
        self.helpers.insert(helper);
        format!("{helper}({})", arguments.join(", "))
    }

    pub(super) fn call_as(
        &mut self,
        helper: &'static str,
        ty: PrimitiveType,
        arguments: &[&str],
    ) -> String {
        self.helpers.insert(helper);
        format!("{helper}<{ty}>({})", arguments.join(", "))
    }

    /// A table, and the `u64` byte offset of a leaf in this row of it, or in the row `index`.
    pub(super) fn place(
        &mut self,
        at: LeafId,
        index: Option<&str>,
        scale: fn(usize) -> Input,
    ) -> (String, String) {
        let row = index.map_or_else(|| "row".into(), |index| format!("u64({index})"));
        let mapping = self.mappings[at.parameter].expect("only tables are loaded and stored");
        let table = self.signature.name(Input::Table(at.parameter));
        let input = scale(at.parameter);
        let name = mapping.scale().map(|_| self.signature.name(input)).unwrap_or_default();
        let (scale, step) = match input {
            Input::StoreLanes(_) => (name, 1),
            _ => (format!("u64({name})"), Mapping::SCALE_STEP),
        };
        let address = Address { mapping, scale: &scale, suffix: "" };
        (table, address.offset_in_steps(at.leaf, &row, 1, step))
    }

    pub(super) fn store_at(
        &mut self,
        (table, offset): (String, String),
        leaf: LeafId,
        ty: PrimitiveType,
        value: &str,
    ) -> String {
        let call = self.call_as("store", ty, &[&table, &offset, value]);
        format!("{call};  // {}", self.signature.compiled.path(leaf))
    }

    /// A leaf of this row as part of a wide load, if that serves another leaf too. Left to itself,
    /// NVRTC does not join loads across a field that is not needed, nor those of different branches.
    pub(super) fn load_with_neighbours(&mut self, at: LeafId, ty: PrimitiveType) -> Option<String> {
        let mapping = self.mappings[at.parameter]?;
        let (bytes, strides) = (wide_bytes(mapping, at.leaf)?, mapping.strides()[at.leaf]);
        let access = &self.signature.compiled.parameters[at.parameter].access;
        let leaves = mapping.strides().iter().zip(access);
        leaves.filter(|(strides, access)| access.loaded && bytes.contains(&strides.base)).nth(1)?;

        let table = self.signature.name(Input::Table(at.parameter));
        let (name, start) = (format!("{table}_at_{}", bytes.start), bytes.start);
        let offset = format!("row * {} + {start}", strides.block);
        let line = format!("const auto {name} = load<Wide<{}>>({table}, {offset});", bytes.len());
        self.helpers.insert("load");
        if !self.wide_loads.contains(&line) {
            self.wide_loads.push(line);
        }
        Some(self.call_as("part", ty, &[&name, &(strides.base - start).to_string()]))
    }
}
