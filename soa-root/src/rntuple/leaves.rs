//! From the tree of fields to the dataset's columns, one for each innermost field.

use std::collections::HashSet;

use super::encoding::{Element, Encoding, number_named};
use super::schema::{Field, Schema, role};
use crate::column::{Column, Level, Number, Owner, Shape};

// Each leaf repeats the way to it, so that must be bounded.
pub(super) const DEEPEST: usize = 64;
pub(super) const LONGEST_NAME: usize = 1024;

/// Each read searches a field's representations.
const MOST_COLUMNS: usize = 256;

/// One step from an entry towards its numbers. All but `Array` name the field that has the pages.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Array(usize),
    List(usize),
    Numbers(usize, Number),
    /// The lengths of a collection, as numbers.
    Lengths(usize, Number),
}

/// The columns, and the steps of each. One that is not read has none.
pub(super) fn list(schema: &Schema) -> (Vec<Column>, Vec<Vec<Step>>) {
    let mut walk = Walk { schema, found: Vec::new() };
    for (id, field) in schema.fields.iter().enumerate().filter(|(id, field)| field.parent == *id) {
        walk.visit(id, Path::default().member(&field.name, field));
    }
    // The members of a base class go by their own names, unless those are taken.
    let own = walk.found.iter().filter(|(path, _)| path.name == path.qualified);
    let mut taken = HashSet::<String>::from_iter(own.map(|(path, _)| path.name.clone()));
    let column = |(path, shape): (Path, Result<Shape, String>)| {
        let is_qualified = !taken.insert(path.name.clone());
        let name = if is_qualified { path.qualified } else { path.name };
        let owners = path.owners.iter().filter(|_| shape.is_ok());
        let owners = owners.map(|both| both[usize::from(is_qualified)]).collect();
        let steps = if shape.is_ok() { path.steps } else { Vec::new() };
        (Column { name, type_name: path.type_name.into(), shape, owners, branch_start: 0 }, steps)
    };
    walk.found.into_iter().map(column).unzip()
}

/// The way to a field.
#[derive(Clone, Default)]
struct Path<'a> {
    name: String,
    /// With the base classes, as in `hit.Point::id`.
    qualified: String,
    /// Whether that ends with a base class.
    is_base: bool,
    /// That of the last field that added to the name, so that a list's is the list's.
    type_name: &'a str,
    steps: Vec<Step>,
    /// For each level, in `name` and in `qualified`.
    owners: Vec<[Owner; 2]>,
    depth: usize,
}

impl<'a> Path<'a> {
    fn member(mut self, name: &str, field: &'a Field) -> Self {
        let dot = if self.depth == 0 { "" } else { "." };
        self.name.extend([dot, shortened(name)]);
        self.qualified.extend([if self.is_base { "::" } else { dot }, shortened(name)]);
        Self { type_name: shortened(&field.type_name), is_base: false, ..self }
    }

    fn push_level(&mut self, step: Step, is_optional: bool) {
        let owner = |name: &String| Owner { name_len: name.len(), is_optional };
        self.owners.push([&self.name, &self.qualified].map(owner));
        self.steps.push(step);
    }

    fn child(&self, parent: &Field, child: &'a Field) -> Self {
        let mut path = Self { depth: self.depth + 1, ..self.clone() };
        let is_tuple =
            ["std::pair<", "std::tuple<"].iter().any(|t| parent.type_name.starts_with(t));
        match &*child.name {
            "_0" if parent.role != role::RECORD => {
                if path.type_name.is_empty() {
                    path.type_name = shortened(&child.type_name);
                }
                path
            }
            name if name.starts_with(":_") => {
                let separator = if path.is_base { "::" } else { "." };
                path.qualified.extend([separator, shortened(&child.type_name)]);
                Self { is_base: true, ..path }
            }
            name if is_tuple => path.member(name.trim_start_matches('_'), child),
            name => path.member(name, child),
        }
    }
}

fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_NAME + 1)]
}

struct Walk<'a> {
    schema: &'a Schema,
    found: Vec<(Path<'a>, Result<Shape, String>)>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, id: usize, mut path: Path<'a>) {
        let field = &self.schema.fields[id];
        match self.enter(id, &mut path) {
            Ok(None) => {
                for &child in &field.children {
                    self.visit(child, path.child(field, &self.schema.fields[child]));
                }
            }
            Ok(Some(number)) => {
                let levels = path.steps.iter().filter_map(|step| match *step {
                    Step::Array(len) => Some(Level::Array(len)),
                    Step::List(_) => Some(Level::List),
                    Step::Numbers(..) | Step::Lengths(..) => None,
                });
                let shape = Shape { number, levels: levels.collect() };
                self.found.push((path, Ok(shape)));
            }
            Err(reason) => self.found.push((path, Err(reason))),
        }
    }

    /// Adds the field's own steps to `path`. Gives its number if it is one, or why it is not read.
    fn enter(&self, id: usize, path: &mut Path) -> Result<Option<Number>, String> {
        let field = &self.schema.fields[id];
        if path.depth > DEEPEST {
            return Err(format!("fields that are nested over {DEEPEST} deep are not read"));
        } else if path.qualified.len() > LONGEST_NAME {
            return Err(format!("fields with names of over {LONGEST_NAME} bytes are not read"));
        } else if field.version != 0 {
            return Err(format!("version {} of this type's storage is not read", field.version));
        }
        if let Some(len) = field.array_len {
            let len = usize::try_from(len).ok().filter(|&len| len > 0);
            path.push_level(Step::Array(len.ok_or("arrays of no items are not read")?), false);
            let items = path.steps.iter().try_fold(8usize, |bytes, step| match *step {
                Step::Array(len) => bytes.checked_mul(len),
                _ => Some(bytes),
            });
            items.ok_or("arrays that no memory could hold are not read")?;
        }
        let is_offset = |encoding: Encoding| matches!(encoding.element, Element::Offset(_));
        let type_name = &*field.type_name;
        match field.role {
            role::RECORD => Ok(None),
            role::COLLECTION => {
                self.check_columns(field, is_offset)?;
                path.push_level(Step::List(id), field.is_optional);
                Ok(None)
            }
            // An array, an enum or an atomic.
            role::PLAIN if field.columns.is_empty() && !field.children.is_empty() => Ok(None),
            role::PLAIN => {
                let counter = (type_name.strip_prefix("ROOT::RNTupleCardinality<"))
                    .and_then(|rest| number_named(rest.strip_suffix('>')?))
                    .filter(|number| matches!(number, Number::U32 | Number::U64));
                if let Some(number) = counter {
                    self.check_columns(field, is_offset)?;
                    path.steps.push(Step::Lengths(id, number));
                    return Ok(Some(number));
                }
                let number = match number_named(type_name) {
                    Some(number) => number,
                    None if type_name.starts_with("std::bitset<") => Number::Bool,
                    None if type_name == "std::string" => return Err("strings are not read".into()),
                    None => return Err("fields of this type are not read".into()),
                };
                self.check_columns(field, |encoding| encoding.holds(number))?;
                path.steps.push(Step::Numbers(id, number));
                Ok(Some(number))
            }
            role::VARIANT => Err("variants are not read".into()),
            role::STREAMER => Err("objects that ROOT's streamer wrote are not read".into()),
            role => Err(format!("fields with the structural role {role} are not read")),
        }
    }

    fn check_columns(&self, field: &Field, fits: impl Fn(Encoding) -> bool) -> Result<(), String> {
        let mut columns = field.columns.iter().map(|&column| &self.schema.columns[column]);
        match columns.find(|column| !column.encoding.is_some_and(&fits)) {
            Some(column) => Err(format!("its column type {:#04x} is not read", column.code)),
            None if field.columns.is_empty() => Err("it has no column in the file".into()),
            None if field.columns.len() > MOST_COLUMNS => {
                Err(format!("fields with over {MOST_COLUMNS} representations are not read"))
            }
            None => Ok(()),
        }
    }
}
