//! An Arrow schema as a flat list of named columns.

use arrow_schema::{DataType, Fields};

use crate::io::limits::{MAX_COLUMNS, too_many_columns};
use crate::io::problem::Problem;
use crate::io::select::Wanted;

#[derive(Clone)]
pub(super) struct Column {
    /// Spelled as a field's path: `param.c[3]`.
    pub name: String,
    /// The index of the outermost field.
    pub root: usize,
    /// The number of an innermost field that it needs, as Parquet counts them.
    pub leaf: usize,
    /// The way from the root's array to the values.
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Step {
    /// Into a struct.
    Field(String),
    /// To one element of lists that all have `len`.
    Element { index: usize, len: usize },
    /// To all items of lists, which become the rows.
    Items,
    /// To a number that says where a list's items are among all.
    Bound(Bound),
    /// To whether a struct or an array is not null.
    IsValid,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Start,
    End,
    Count,
}

/// All that `fields` offer. What is `wanted` says which lists stand for arrays, and `alias` gives the
/// name that a column answers to.
pub(super) fn columns(
    fields: &Fields,
    wanted: &Wanted<'_>,
    collection: &str,
    alias: &dyn Fn(&str) -> String,
) -> Result<Vec<Column>, Problem> {
    let (mut walk, mut leaf) =
        (Walk { wanted, collection, alias, columns: Vec::new(), entered: 0 }, 0);
    for (root, field) in fields.iter().enumerate() {
        walk.enter(
            Column { name: field.name().clone(), root, leaf, steps: Vec::new() },
            field.data_type(),
        )?;
        leaf += leaves(field.data_type());
    }
    Ok(walk.columns)
}

/// Of an array that nothing wants, so many elements are named in messages.
const LISTED: usize = 1024;

struct Walk<'a> {
    wanted: &'a Wanted<'a>,
    /// A list of this name holds the rows, even if those are arrays.
    collection: &'a str,
    alias: &'a dyn Fn(&str) -> String,
    columns: Vec<Column>,
    /// The calls of `enter`. Nested arrays of empty structs make billions, and no column.
    entered: usize,
}

impl Walk<'_> {
    fn enter(&mut self, at: Column, ty: &DataType) -> Result<(), Problem> {
        self.entered += 1;
        if self.entered > 10 * MAX_COLUMNS {
            return Err(too_many_columns());
        }
        match ty {
            DataType::Struct(fields) => {
                if !fields.is_empty() && fields.find("is_some").is_none() {
                    self.flag(&at)?;
                }
                let mut leaf = at.leaf;
                for field in fields {
                    // Awkward Array gives a table of plain lists one struct without a name.
                    let dot = if at.name.is_empty() { "" } else { "." };
                    let inner = at
                        .then(&format!("{dot}{}", field.name()), Step::Field(field.name().clone()));
                    self.enter(Column { leaf, ..inner }, field.data_type())?;
                    leaf += leaves(field.data_type());
                }
                Ok(())
            }
            DataType::FixedSizeList(item, len) => {
                let len = usize::try_from(*len).unwrap_or(0);
                // An array takes a whole list, and never the start of one. A mapping may pick elements.
                let taken = self.array_len(&at, false);
                // Large arrays that nothing wants must not use up the limit on columns.
                let listed = if self.columns.len() < MAX_COLUMNS / 10 { LISTED } else { 1 };
                let wanted = self.wanted.extent(&(self.alias)(&at.name), &at.name);
                let offered = len.min(listed.max(wanted));
                let expected = if (1..len).contains(&taken) { taken } else { len };
                self.elements(&at, offered, expected, item.data_type())
            }
            DataType::List(item) | DataType::LargeList(item)
                if !self.collection.is_empty()
                    && at.name.eq_ignore_ascii_case(self.collection)
                    && !at.steps.contains(&Step::Items) =>
            {
                self.items(at, item.data_type())
            }
            DataType::List(item) | DataType::LargeList(item)
                if self.indexes_items(&at, item.data_type()) =>
            {
                self.items(at, item.data_type())
            }
            DataType::List(item) | DataType::LargeList(item) => match self.array_len(&at, true) {
                0 => self.items(at, item.data_type()),
                len => self.elements(&at, len, len, item.data_type()),
            },
            _ => self.push(at),
        }
    }

    /// How many elements the wanted array of this name has, or 0 if there is none.
    fn array_len(&self, at: &Column, or_mapped: bool) -> usize {
        let has = |index: &usize| {
            let name = format!("{}[{index}]", at.name);
            self.wanted.has_within(&(self.alias)(&name))
                || (or_mapped && self.wanted.maps_within(&name))
        };
        (0..MAX_COLUMNS).take_while(has).count()
    }

    /// Whether a wanted `c[0]` lies within each `item` of the lists `c`, as for ROOT's `c[n][3]`.
    fn indexes_items(&self, at: &Column, mut item: &DataType) -> bool {
        let mut name = at.name.clone();
        loop {
            (item, name) = match item {
                DataType::FixedSizeList(inner, _) => (inner.data_type(), name + "[0]"),
                DataType::Struct(fields) if let Some(first) = fields.first() => {
                    (first.data_type(), format!("{name}.{}", first.name()))
                }
                _ => break,
            };
        }
        name != at.name && (self.wanted.knows(&(self.alias)(&name)) || self.wanted.is_mapped(&name))
    }

    /// The first `offered` elements of lists that must all have `len`.
    fn elements(
        &mut self,
        at: &Column,
        offered: usize,
        len: usize,
        item: &DataType,
    ) -> Result<(), Problem> {
        self.flag(at)?;
        (0..offered).try_for_each(|index| {
            self.enter(at.then(&format!("[{index}]"), Step::Element { index, len }), item)
        })
    }

    /// Offers a struct's or an array's validity to an `Option` of it whose parts cannot show that.
    fn flag(&mut self, at: &Column) -> Result<(), Problem> {
        let column = at.then(".is_some", Step::IsValid);
        let is_wanted = self.wanted.is_mapped(&column.name)
            || self.wanted.has_own_flag(&(self.alias)(&column.name));
        if is_wanted { self.push(column) } else { Ok(()) }
    }

    fn items(&mut self, at: Column, item: &DataType) -> Result<(), Problem> {
        // Lists within lists or arrays have no rows to become. Reading one names its type.
        if at.steps.iter().any(|step| !matches!(step, Step::Field(_))) {
            return self.push(at);
        }
        for (suffix, bound) in
            [(".start", Bound::Start), (".end", Bound::End), (".count", Bound::Count)]
        {
            let column = at.then(suffix, Step::Bound(bound));
            let is_field =
                matches!(item, DataType::Struct(fields) if fields.find(&suffix[1..]).is_some());
            if self.wanted.is_mapped(&column.name) && !is_field {
                self.push(column)?;
            }
        }
        self.enter(at.then("", Step::Items), item)
    }

    fn push(&mut self, column: Column) -> Result<(), Problem> {
        self.columns.push(column);
        if self.columns.len() > MAX_COLUMNS { Err(too_many_columns()) } else { Ok(()) }
    }
}

impl Column {
    /// Whether its values are the items of lists.
    pub(super) fn has_items(&self) -> bool {
        self.steps.contains(&Step::Items)
    }

    /// Whether its values are places among the items of all lists.
    pub(super) fn has_places(&self) -> bool {
        matches!(self.steps.last(), Some(Step::Bound(Bound::Start | Bound::End)))
    }

    fn then(&self, suffix: &str, step: Step) -> Self {
        Self {
            name: format!("{}{suffix}", self.name),
            steps: [&self.steps[..], &[step]].concat(),
            ..*self
        }
    }
}

/// The innermost fields of a type.
fn leaves(ty: &DataType) -> usize {
    use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView, Map, Struct};
    match ty {
        Struct(fields) => fields.iter().map(|field| leaves(field.data_type())).sum(),
        List(item)
        | LargeList(item)
        | ListView(item)
        | LargeListView(item)
        | FixedSizeList(item, _)
        | Map(item, _) => leaves(item.data_type()),
        _ => 1,
    }
}
