//! Lookup tables, and the row's own lists.

use super::places::{Place, Use};
use super::{Access, Generator, Table};
use crate::forms::Form;
use crate::tree::Node;
use crate::types::{Ty, U32, USIZE};

impl Generator {
    /// A `ty` in a row of a lookup table. Each table has 7 rows.
    pub(super) fn looked_up(&mut self, ty: &Ty) -> Option<Node> {
        let tables =
            Vec::from_iter(self.scope.tables.iter().filter(|table| table.row.holds(ty)).cloned());
        let Table { name, row, form } = (!tables.is_empty()).then(|| self.one_of(&tables))?;
        let whole = if self.tries(Form::RowsIndex, 0.85) {
            let (of, limit) = (self.integer_type(), self.one_of(&[3, 7, 7, 7, 8]));
            let index = self.expression(&of);
            let index = match self.below(20) {
                0 => index,
                1 => expression!(of, "§ % {limit}", index),
                _ => expression!(of, "§.rem_euclid({limit})", index),
            };
            expression!(row, "{name}[§]", index).showing(Form::RowsIndex)
        } else {
            let all = format!("{name}.len()");
            let limit = self.one_of(&[&all[..], &all, "3", "8"]);
            expression!(row, "{name}.get(§ % {limit})", self.expression(&U32))
        };
        Some(expression!(ty, "§", self.within(whole.showing(form), &row, ty, Use::Read)))
    }

    /// An iterator over a lookup table, and the type of its rows.
    pub(super) fn table_rows(&mut self, is_bare: bool) -> Option<(Node, Ty)> {
        let tables = self.scope.tables.clone();
        let Table { name, row, form } = (!tables.is_empty()).then(|| self.one_of(&tables))?;
        let rows = match self.chance(0.5) {
            true => part!("{name}.range(§)", self.bounds(&U32, &format!("{name}.len()"))),
            false if is_bare => part!("{name}"),
            false => part!("{name}.iter()"),
        };
        Some((rows.showing(form).showing(Form::RowsIter), row))
    }

    /// A range of `ty`s that is mostly within `0..len`.
    fn bounds(&mut self, ty: &Ty, len: &str) -> Node {
        let mut bound = |limit: &str| expression!(ty, "§ % ({limit})", self.expression(ty));
        let (any, low) = (bound(&format!("{len} + 1")), bound("2"));
        match self.below(6) {
            0 => part!("§..", any),
            1 => part!("..§", any),
            2 => part!("..=§", low),
            3 => part!("§..{len}", low),
            4 => part!("§..§", low, any),
            _ => part!(".."),
        }
    }

    /// A list whose type `fits`, or a range of one.
    pub(super) fn some_list(
        &mut self,
        how: Use,
        fits: impl Fn(&Ty) -> bool,
    ) -> Option<(Place, Ty)> {
        let mut lists = self.usable(how);
        lists.retain(|list| matches!(list.ty, Ty::List(_)) && fits(&list.ty));
        let list = (!lists.is_empty()).then(|| self.one_of(&lists))?;
        let (name, path) = (&list.name, list.path());
        let place = match self.chance(0.3) {
            true => self.scoped(|this| {
                this.borrow(name, false);
                // The list is borrowed before its range is evaluated.
                match how {
                    Use::Read => part!("{name}[§]", this.bounds(&USIZE, &format!("{name}.len()"))),
                    _ => {
                        this.borrow(name, true);
                        part!("{name}[§]", this.bounds(&USIZE, "1"))
                    }
                }
            }),
            false => part!("{path}"),
        };
        Some(((place.showing(Form::Lists), list.name), list.ty))
    }

    pub(super) fn list_statement(&mut self) -> Option<Node> {
        let (how, borrow, access) = self
            .one_of(&[(Use::Write, "&mut ", Access::Exclusive), (Use::Read, "&", Access::Shared)]);
        let ((list, owner), ty) = self.some_list(how, |_| true)?;
        self.scoped(|this| {
            let choice = this.below(5);
            if choice == 0 && how == Use::Write {
                this.borrow(&owner, false);
                let mut index = || this.list_index(&part!("{owner}"));
                return Some(statement!("{owner}.swap(§, §);", index(), index()));
            }
            this.borrow(&owner, how == Use::Write);
            let before = this.declared;
            if choice < 2 {
                let name = this.unique("part");
                this.declare(&name, &ty, access);
                return Some(statement!("{{ let {name} = {borrow}§; § }}", list, this.block(None)));
            }
            let pattern = this.list_pattern(&ty, access);
            let observed = Node::list(this.observed(before), " ");
            Some(statement!(
                "if let {pattern} = {borrow}§ {{ § § }}",
                list,
                observed,
                this.block(None)
            ))
        })
    }

    /// An index that is in `list`, unless that is empty.
    pub(super) fn list_index(&mut self, list: &Node) -> Node {
        match self.below(8) {
            0 => expression!(USIZE, "0"),
            1 => expression!(USIZE, "§.len() - 1", list.clone()),
            2 => expression!(USIZE, "§ % 2", self.expression(&USIZE)),
            _ => expression!(USIZE, "§ % §.len()", self.expression(&USIZE), list.clone()),
        }
    }
}
