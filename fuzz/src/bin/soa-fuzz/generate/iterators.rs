//! Iterators over ranges and arrays, what consumes them, and closures.

use super::numbers::converted;
use super::places::Use;
use super::{Access, Generator};
use crate::tree::Node;
use crate::types::{Ty, USIZE};

/// What an iterator gives.
#[derive(Clone)]
enum Item {
    One(Ty, Access),
    Two(Box<Item>, Box<Item>),
}

impl Item {
    fn is_exclusive(&self) -> bool {
        match self {
            Self::One(_, access) => *access == Access::Exclusive,
            Self::Two(a, b) => a.is_exclusive() || b.is_exclusive(),
        }
    }
}

impl Generator {
    /// A pattern for `item`, whose names are declared.
    fn bound(&mut self, item: &Item) -> String {
        match item {
            Item::Two(a, b) => format!("({}, {})", self.bound(a), self.bound(b)),
            Item::One(ty, access) => {
                let (name, is_copied) =
                    (self.bound_name(), *access == Access::Shared && self.chance(0.5));
                self.declare(&name, ty, if is_copied { Access::Fixed } else { *access });
                if is_copied { format!("&{name}") } else { name }
            }
        }
    }

    /// `|before item| value`.
    fn closure(&mut self, before: &str, item: &Item, value: Option<&Ty>) -> Node {
        self.scoped(|this| {
            (this.scope.labels, this.scope.returns) = (Vec::new(), None);
            this.scope.loops += 1;
            let pattern = this.bound(item);
            let body = match value {
                Some(ty) => this.expression(ty),
                None => this.block(None),
            };
            part!("|{before}{pattern}| §", body)
        })
    }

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
                && let Some(((array, _), _)) =
                    self.some_place(Use::Read, |ty| matches!(ty, Ty::Array(..))) =>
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

    /// The elements of an array, which stays borrowed.
    fn elements(&mut self, may_be_bare: bool) -> (Node, Item) {
        let is_bare = may_be_bare && self.chance(0.5);
        let (how, method, access) = self.one_of(&[
            (Use::Lend, "iter_mut", Access::Exclusive),
            (Use::Read, "iter", Access::Shared),
        ]);
        let is_array = |ty: &Ty| matches!(ty, Ty::Array(..));
        if self.chance(0.7)
            && let Some(((array, owner), ty)) = self.some_place(how, is_array)
        {
            self.borrow(&owner, how == Use::Lend);
            let borrow = if how == Use::Lend { "&mut " } else { "&" };
            let source =
                if is_bare { part!("{borrow}§", array) } else { part!("§.{method}()", array) };
            return (source, Item::One(ty.parts().remove(0).1, access));
        }
        let (ty, method) = (self.array_type(), if is_bare { "" } else { ".into_iter()" });
        (part!("§{method}", self.expression(&ty)), Item::One(ty.parts().remove(0).1, Access::Fixed))
    }

    fn positions(&mut self) -> (Node, Item) {
        let (mut iterator, mut item) = self.elements(false);
        // A `&mut` needs a position that is the same for every row.
        let mut has_varied = false;
        for _ in 0..self.below(4) {
            let may_vary = !item.is_exclusive();
            iterator = match (self.below(7), item.clone()) {
                (0, _) => part!("§.rev()", iterator),
                (choice @ 1..4, _) => {
                    let (name, least) = [("skip", 0), ("take", 1), ("step_by", 1)][choice - 1];
                    has_varied |= may_vary;
                    part!("§.{name}(§)", iterator, self.count(least, may_vary))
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
                    let (other, right) = self.elements(true);
                    if has_varied && right.is_exclusive() {
                        continue;
                    }
                    item = Item::Two(left.into(), right.into());
                    part!("§.zip(§)", iterator, other)
                }
            };
        }
        (iterator, item)
    }

    fn iterator(&mut self) -> (Node, Item) {
        let (mut iterator, mut item) =
            if self.chance(0.5) { self.range() } else { self.positions() };
        while self.chance(0.25) {
            // Each closure holds on to what it uses.
            let (ty, is_filter) = (self.any_type(), !item.is_exclusive() && self.chance(0.5));
            let closure = self.scoped(|this| {
                if this.chance(0.7) {
                    this.scope.trace = "";
                    let outer = this.scope.variables.iter_mut();
                    outer.for_each(|variable| variable.is_frozen = true);
                }
                if is_filter {
                    this.closure("&", &item, Some(&Ty::Bool))
                } else {
                    this.closure("", &item, Some(&ty))
                }
            });
            iterator = if is_filter {
                part!("§.filter(§)", iterator, closure)
            } else {
                part!("§.map(§)", iterator, closure)
            };
            item = if is_filter { item } else { Item::One(ty, Access::Fixed) };
        }
        (iterator, item)
    }

    pub(super) fn for_loop(&mut self) -> Node {
        self.scoped(|this| {
            let is_simple = this.chance(0.15);
            let (iterator, item) = if is_simple { this.elements(true) } else { this.iterator() };
            if !is_simple && this.chance(0.15) {
                return statement!("§.for_each(§);", iterator, this.closure("", &item, None));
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
                        expression!(ty, "§.{name}(§)", iterator, this.closure("", &item, Some(ty)))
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
                        let term = this.closure("", &item, Some(ty));
                        expression!(ty, "§.map(§).{name}::<{ty}>()", iterator, term)
                    }
                    _ => {
                        let (start, total) = (this.expression(ty), this.unique("t"));
                        this.declare(&total, ty, Access::Fixed);
                        let step = this.closure(&format!("{total}, "), &item, Some(ty));
                        expression!(ty, "§.fold(§, §)", iterator, start, step)
                    }
                }
            })
        })
    }

    pub(super) fn built_array(&mut self, element: &Ty, len: usize) -> Node {
        let ty = element.clone().array(len);
        if self.chance(0.5) {
            let each = self.closure("", &Item::One(USIZE, Access::Constant), Some(element));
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
            self.closure("", &Item::One(from, Access::Fixed), Some(element))
        )
    }
}
