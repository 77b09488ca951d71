//! Iterators over ranges and arrays, what consumes them, and closures.

use super::closures::Item;
use super::numbers::converted;
use super::places::Use;
use super::{Access, Generator};
use crate::forms::Form;
use crate::tree::Node;
use crate::types::{Ty, USIZE};

/// An iterator over positions, or what a `for` loop or a `zip` makes one of.
struct Source {
    iterator: Node,
    item: Item,
    is_array: bool,
}

impl Generator {
    /// A count for an adapter, of at least `least` for the most part.
    fn count(&mut self, least: usize, may_vary: bool) -> Node {
        let fixed = least + self.below(3);
        match self.below(8) {
            0 if may_vary => self.expression(&USIZE),
            1..4 if may_vary => part!("§ % 3 + {least}", self.expression(&USIZE)),
            _ => part!("{fixed}"),
        }
    }

    fn range(&mut self) -> (Node, Item) {
        let ty = if self.chance(0.4) { USIZE } else { self.integer_type() };
        let limits = self.one_of(&["..", "..", "..="]);
        // A lifted function treats a block with over 8 exits, and a loop of over 32 rounds, in
        // other ways.
        let is_long = self.scope.loops == 0 && self.chance(0.2);
        let end = if is_long { self.one_of(&[10, 34]) } else { self.below(7) };
        let start = if ty.is_signed() && self.chance(0.3) { -2 } else { self.below(2) as i32 };
        let (mut range, mut access) = match self.below(8) {
            0..3 => (part!("({start}_{ty} {limits} {end})"), Access::Constant),
            3 => (part!("({start}_{ty} {limits} § & 3)", self.constant(&ty)), Access::Constant),
            4 => (
                part!("({ty}::MAX - (§ & 3) {limits} {ty}::MAX)", self.expression(&ty)),
                Access::Fixed,
            ),
            5 if ty == USIZE
                && let Some(((array, _), _)) = self
                    .some_place(Use::Read, |ty| matches!(ty, Ty::Array(..)) && !ty.is_large()) =>
            {
                (part!("(0..§.len())", array), Access::Fixed)
            }
            5 | 6 => (part!("({start}_{ty} {limits} § % 5)", self.expression(&ty)), Access::Fixed),
            _ => (
                part!("(§ % 3 {limits} § % 5)", self.expression(&ty), self.expression(&ty)),
                Access::Fixed,
            ),
        };
        // Only these know their length, which `rev` needs after `step_by`.
        let is_exact = limits == ".." && !matches!(ty, Ty::Integer("u64" | "i64"));
        if self.chance(0.2) {
            range = part!("§.rev()", range);
        }
        if self.chance(0.2) {
            let may_vary = self.chance(0.5);
            range = part!("§.step_by(§)", range, self.count(1, may_vary));
            access = if may_vary { Access::Fixed } else { access };
            if is_exact && self.chance(0.3) {
                range = part!("§.rev()", range);
            }
        }
        (range, Item::One(ty, access))
    }

    /// The elements of an array or a list, which stays borrowed, or the rows of a table.
    fn elements(&mut self, may_be_bare: bool) -> Source {
        let is_bare = may_be_bare && self.chance(0.5);
        if self.tries(Form::RowsIter, 0.5)
            && let Some((iterator, row)) = self.table_rows(is_bare)
        {
            return Source { iterator, item: Item::One(row, Access::Fixed), is_array: false };
        }
        let (how, method, access) = self.one_of(&[
            (Use::Lend, "iter_mut", Access::Exclusive),
            (Use::Read, "iter", Access::Shared),
        ]);
        let may_be_large = self.scope.loops == 0;
        let is_array = |ty: &Ty| matches!(ty, Ty::Array(..)) && (may_be_large || !ty.is_large());
        let place = match self.tries(Form::Lists, 0.5) {
            true => self.some_list(how, |_| true),
            false => self.chance(0.7).then(|| self.some_place(how, is_array)).flatten(),
        };
        let (iterator, ty, access) = if let Some(((array, owner), ty)) = place {
            self.borrow(&owner, how == Use::Lend);
            let borrow = if how == Use::Lend { "&mut " } else { "&" };
            (
                if is_bare { part!("{borrow}§", array) } else { part!("§.{method}()", array) },
                ty,
                access,
            )
        } else {
            let is_large = may_be_large && self.tries(Form::LargeArrays, 0.2);
            let ty = if is_large { self.large_array_type() } else { self.array_type() };
            let method = if is_bare { "" } else { ".into_iter()" };
            (part!("§{method}", self.expression(&ty)), ty, Access::Fixed)
        };
        self.scope.loops += usize::from(ty.is_large());
        let item = Item::One(ty.parts().remove(0).ty, access);
        Source { iterator, item, is_array: matches!(ty, Ty::Array(..)) }
    }

    fn positions(&mut self) -> (Node, Item) {
        let Source { mut iterator, mut item, is_array } = self.elements(false);
        // A `&mut` into an array needs a position that is the same for every row.
        let (mut is_pinned, mut has_varied, mut len_varies) =
            (is_array && item.is_exclusive(), false, !is_array);
        for _ in 0..self.below(4) {
            iterator = match (self.below(7), item.clone()) {
                (0, _) if is_pinned && len_varies => continue,
                (0, _) => part!("§.rev()", iterator),
                (choice @ 1..4, _) => {
                    let (name, least) = [("skip", 0), ("take", 1), ("step_by", 1)][choice - 1];
                    has_varied |= !is_pinned;
                    part!("§.{name}(§)", iterator, self.count(least, !is_pinned))
                }
                (4, inner) => {
                    item = Item::Two(Item::One(USIZE, Access::Fixed).into(), inner.into());
                    part!("§.enumerate()", iterator)
                }
                (5, Item::One(ty, Access::Shared)) => {
                    let name =
                        if ty.has_record() { "copied" } else { self.one_of(&["copied", "cloned"]) };
                    item = Item::One(ty, Access::Fixed);
                    part!("§.{name}()", iterator)
                }
                (_, left) => {
                    let right = self.elements(true);
                    if right.is_array && right.item.is_exclusive() {
                        if has_varied {
                            continue;
                        }
                        is_pinned = true;
                    }
                    len_varies |= !right.is_array;
                    item = Item::Two(left.into(), right.item.into());
                    part!("§.zip(§)", iterator, right.iterator)
                }
            };
        }
        (iterator, item)
    }

    /// An adapter that sees one item at a time.
    fn stage(&mut self, iterator: Node, item: Item) -> (Node, Item) {
        let ty = self.any_type();
        let choice =
            if self.tries(Form::Adapters, 0.8) { 2 + self.below(9) } else { self.below(2) };
        let names = [
            "filter",
            "map",
            "take_while",
            "skip_while",
            "filter_map",
            "map_while",
            "skip",
            "take",
            "step_by",
            "enumerate",
            "zip",
        ];
        let mapped = Item::One(ty.clone(), Access::Fixed);
        let (name, (argument, item)) = match names[choice] {
            name @ ("filter" | "take_while" | "skip_while") if !item.is_exclusive() => {
                (name, (self.held_closure(&[item.borrowed()], &Ty::Bool), item))
            }
            name @ ("filter_map" | "map_while") => {
                (name, (self.held_closure(&[item], &ty.option()), mapped))
            }
            name @ ("skip" | "take" | "step_by") if !item.is_exclusive() => {
                (name, (self.count(usize::from(name != "skip"), true), item))
            }
            "enumerate" => (
                "enumerate",
                (part!(""), Item::Two(Item::One(USIZE, Access::Fixed).into(), item.into())),
            ),
            "zip" => {
                let of = self.integer_type();
                let numbers = part!("§ % 5 ..", self.expression(&of));
                ("zip", (numbers, Item::Two(item.into(), Item::One(of, Access::Fixed).into())))
            }
            _ => ("map", (self.held_closure(&[item], &ty), mapped)),
        };
        let is_new = !["filter", "map"].contains(&name);
        (part!("§.{name}(§)", iterator, argument).showing(is_new.then_some(Form::Adapters)), item)
    }

    fn iterator(&mut self) -> (Node, Item) {
        let has_more = self.has(Form::RowsIter) || self.has(Form::Lists);
        let (mut iterator, mut item) = if self.chance(if has_more { 0.25 } else { 0.5 }) {
            self.range()
        } else {
            self.positions()
        };
        while self.chance(if self.has(Form::Adapters) { 0.6 } else { 0.25 }) {
            (iterator, item) = self.stage(iterator, item);
        }
        (iterator, item)
    }

    /// An iterator that gives values of `ty`.
    pub(super) fn values(&mut self, ty: &Ty) -> Option<Node> {
        self.may_loop().then(|| match self.iterator() {
            (iterator, Item::One(of, Access::Fixed | Access::Constant)) if of == *ty => iterator,
            (iterator, Item::One(of, Access::Shared)) if of == *ty => part!("§.copied()", iterator),
            (iterator, item) => part!("§.map(§)", iterator, self.held_closure(&[item], ty)),
        })
    }

    pub(super) fn for_loop(&mut self) -> Node {
        self.scoped(|this| {
            let is_simple = this.chance(0.15);
            let (iterator, item) = match is_simple.then(|| this.elements(true)) {
                Some(Source { iterator, item, .. }) => (iterator, item),
                None => this.iterator(),
            };
            if !is_simple && this.chance(0.15) {
                return statement!("§.for_each(§);", iterator, this.closure(&[item], None));
            }
            this.labelled(true, None, |this, label| {
                let before = this.declared;
                let pattern = this.bound(&item);
                let observed = Node::list(this.observed(before), " ");
                statement!(
                    "{label}: for {pattern} in § {{ § § }}",
                    iterator,
                    observed,
                    this.block(None)
                )
            })
        })
    }

    /// What an iterator comes to.
    pub(super) fn consumed(&mut self, ty: &Ty) -> Option<Node> {
        self.may_loop().then(|| {
            self.scoped(|this| {
                let (iterator, item) = this.iterator();
                match (ty, this.below(3)) {
                    (Ty::Bool, 0 | 1) => {
                        let name = this.one_of(&["any", "all"]);
                        expression!(ty, "§.{name}(§)", iterator, this.closure(&[item], Some(ty)))
                    }
                    (Ty::Integer(_) | Ty::Float(_), 0 | 1)
                        if let Item::One(of, Access::Fixed | Access::Constant | Access::Shared) =
                            &item
                            && of.is_number()
                            && this.chance(0.6) =>
                    {
                        let name = this.one_of(&["sum", "product"]);
                        converted(expression!(of, "§.{name}::<{of}>()", iterator), of, ty)
                    }
                    (Ty::Integer(_), 0) => expression!(ty, "§.count() as {ty}", iterator),
                    (Ty::Integer(_) | Ty::Float(_), 0 | 1) => {
                        let name = this.one_of(&["sum", "sum", "product"]);
                        let term = this.closure(&[item], Some(ty));
                        expression!(ty, "§.map(§).{name}::<{ty}>()", iterator, term)
                    }
                    _ => {
                        let (start, total) =
                            (this.expression(ty), Item::One(ty.clone(), Access::Fixed));
                        let step = this.closure(&[total, item], Some(ty));
                        expression!(ty, "§.fold(§, §)", iterator, start, step)
                    }
                }
            })
        })
    }

    pub(super) fn built_array(&mut self, element: &Ty, len: usize) -> Node {
        let ty = element.clone().array(len);
        if self.chance(0.5) {
            let index = if ty.is_large() { Access::Fixed } else { Access::Constant };
            let each = self.closure(&[Item::One(USIZE, index)], Some(element));
            return expression!(ty, "std::array::from_fn::<{element}, {len}, _>(§)", each);
        }
        if element.is_signed() && self.chance(0.2) {
            return expression!(ty, "§.map({element}::abs)", self.expression(&ty));
        }
        let from = self.scalar_where(|_| true);
        let array = self.expression(&from.clone().array(len));
        expression!(
            ty,
            "§.map(§)",
            array,
            self.closure(&[Item::One(from, Access::Fixed)], Some(element))
        )
    }
}
