//! A dataset's columns as Arrow's nested fields.

use std::collections::HashMap;
use std::ops::Range;

use arrow_schema::{DataType, Field, Fields};
use soa_root::{Column, Number};

use crate::io::limits::{MAX_COLUMNS, MAX_DEPTH, too_many_columns};
use crate::io::problem::Problem;

/// An RNTuple cannot have both a column `surface` and a record of that name, as an enum with data
/// needs. The column becomes the member `surface.self`, which no field of Rust can be called.
pub(super) const SELF: &str = ".self";

/// The outermost fields, and the columns that they are made of.
pub(super) struct Schema {
    pub fields: Members,
    /// For each leaf, the index of its column in the dataset.
    pub columns: Vec<usize>,
}

pub(super) type Members = Vec<(String, Node)>;

/// A plain record is no node. Its members have dots in their names, which means the same.
pub(super) struct Node {
    pub kind: Kind,
    /// The innermost nodes within it, counted as Parquet counts them.
    pub leaves: Range<usize>,
}

pub(super) enum Kind {
    Number(Number),
    /// A column that soa-root does not read.
    Unread,
    Nested(Level, Box<Node>),
    Record(Members),
}

/// As soa-root's, but a `std::optional` is no list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Level {
    Array(usize),
    List,
    Optional,
}

/// The levels of `column` from the outermost, each with the length of the name that it belongs to.
pub(super) fn levels(column: &Column) -> impl Iterator<Item = (Level, usize)> {
    let levels = column.shape.iter().flat_map(|shape| &shape.levels).zip(&column.owners);
    levels.map(|(level, owner)| match *level {
        soa_root::Level::Array(len) => (Level::Array(len), owner.name_len),
        soa_root::Level::List if owner.is_optional => (Level::Optional, owner.name_len),
        soa_root::Level::List => (Level::List, owner.name_len),
    })
}

/// A column, of which `done` bytes of the name and `depth` levels have become nodes.
#[derive(Clone, Copy)]
struct Rest<'a> {
    index: usize,
    column: &'a Column,
    done: usize,
    depth: usize,
}

impl<'a> Rest<'a> {
    fn name(&self) -> &'a str {
        self.column.name.strip_suffix(SELF).unwrap_or(&self.column.name)
    }

    /// The name up to the next level, and that level.
    fn next(&self) -> (&'a str, Option<Level>) {
        let (name, (level, end)) = (self.name(), levels(self.column).nth(self.depth).unzip());
        (name.get(self.done..end.unwrap_or(usize::MAX).min(name.len())).unwrap_or_default(), level)
    }
}

impl Schema {
    pub(super) fn of(columns: &[Column]) -> Result<Self, Problem> {
        let shapes = columns.iter().flat_map(|column| &column.shape);
        if columns.len() > MAX_COLUMNS {
            return Err(too_many_columns());
        } else if shapes.map(|shape| shape.levels.len()).any(|depth| depth > MAX_DEPTH) {
            return Err(Problem::new(format!(
                "has a column that is nested over {MAX_DEPTH} levels deep, which is the limit"
            )));
        }
        let all = columns.iter().enumerate();
        let all = all.map(|(index, column)| Rest { index, column, done: 0, depth: 0 });
        // As in ROOT, the branch `x` of a split object `event` needs no `event.` unless it has a namesake.
        let short = all.clone().map(|rest| Rest { done: rest.column.branch_start, ..rest });
        let short = short.filter(|rest| rest.done > 0);
        let mut namesakes = HashMap::<&str, usize>::new();
        for rest in all.clone().chain(short.clone()) {
            *namesakes.entry(&rest.column.name[rest.done..]).or_default() += 1;
        }
        let short = short.filter(|rest| namesakes[&rest.column.name[rest.done..]] == 1);
        let mut schema = Self { fields: Vec::new(), columns: Vec::new() };
        schema.fields = schema.members(all.chain(short).collect());
        Ok(schema)
    }

    pub(super) fn arrow_fields(&self) -> Fields {
        fields(&self.fields)
    }

    /// Columns are members of one field if the same level has the same name in them.
    fn members(&mut self, all: Vec<Rest<'_>>) -> Members {
        let (mut groups, mut places) = (Vec::<(&str, Vec<_>)>::new(), HashMap::new());
        for rest in all {
            let (name, level) = rest.next();
            let is_shared = level.is_some() && rest.done + name.len() < rest.name().len();
            let place = match is_shared {
                true => *places.entry((name, level)).or_insert(groups.len()),
                false => groups.len(),
            };
            if place == groups.len() {
                groups.push((name.strip_prefix('.').unwrap_or(name), Vec::new()));
            }
            groups[place].1.push(Rest { done: rest.done + name.len(), ..rest });
        }
        groups.into_iter().map(|(name, group)| (name.to_owned(), self.node(group))).collect()
    }

    fn node(&mut self, mut group: Vec<Rest<'_>>) -> Node {
        let (first, next) = (self.columns.len(), group[0].next());
        let kind = match next {
            ("", Some(level)) if group.iter().all(|rest| rest.next() == next) => {
                group.iter_mut().for_each(|rest| rest.depth += 1);
                Kind::Nested(level, Box::new(self.node(group)))
            }
            ("", None) if let [only] = group[..] => {
                self.columns.push(only.index);
                only.column.shape.as_ref().map_or(Kind::Unread, |shape| Kind::Number(shape.number))
            }
            _ => Kind::Record(self.members(group)),
        };
        Node { kind, leaves: first..self.columns.len() }
    }
}

fn fields(members: &Members) -> Fields {
    members.iter().map(|(name, node)| Field::new(name, data_type(node), true)).collect()
}

fn data_type(node: &Node) -> DataType {
    match &node.kind {
        Kind::Number(number) => number_type(*number),
        // Lists can fill any field, so a field that needs this column learns why it is not read.
        Kind::Unread => DataType::new_large_list(DataType::Null, true),
        Kind::Nested(Level::List, item) => DataType::new_large_list(data_type(item), true),
        Kind::Nested(Level::Array(len), item) => {
            let len = i32::try_from(*len).unwrap_or(i32::MAX);
            DataType::new_fixed_size_list(data_type(item), len, true)
        }
        Kind::Nested(Level::Optional, item) => data_type(item),
        Kind::Record(members) => DataType::Struct(fields(members)),
    }
}

/// Arrow's `bool` is a bit, and ROOT's is a byte.
pub(super) fn number_type(number: Number) -> DataType {
    match number {
        Number::Bool | Number::U8 => DataType::UInt8,
        Number::I8 => DataType::Int8,
        Number::I16 => DataType::Int16,
        Number::U16 => DataType::UInt16,
        Number::I32 => DataType::Int32,
        Number::U32 => DataType::UInt32,
        Number::I64 => DataType::Int64,
        Number::U64 => DataType::UInt64,
        Number::F32 => DataType::Float32,
        Number::F64 => DataType::Float64,
    }
}
