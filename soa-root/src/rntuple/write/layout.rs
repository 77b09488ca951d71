//! The fields and physical columns that stand for the caller's fields, and the way of rows into them.

use std::collections::HashMap;
use std::ops::Range;

use super::buffer::Buffer;
use crate::column::Number;
use crate::error::{Error, Result};
use crate::rntuple::encoding::{Element, type_name};
use crate::rntuple::leaves::{DEEPEST, LONGEST_NAME};
use crate::rntuple::schema::role;

/// A column to be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Dots make records: `param.x` is the member `x` of the record `param`, and is read back as
    /// `param.x`. So no name can also be the start of another, up to a dot.
    ///
    /// No part may be empty, start with `:_`, or hold a space, slash, backslash or control character.
    pub name: String,
    /// The type of its values.
    pub number: Number,
    /// Makes it a `std::vector`, with the offsets of this index in each [write](super::Writer::write).
    /// Fields with the same index have the same lengths, which the file holds only once.
    pub list: Option<usize>,
    /// Makes each number a `std::optional`, which is read back as a list of at most one.
    pub is_optional: bool,
}

impl Field {
    /// One number in each row.
    pub fn new(name: impl Into<String>, number: Number) -> Self {
        Self { name: name.into(), number, list: None, is_optional: false }
    }

    /// Sets [`list`](Self::list).
    pub fn in_list(self, list: usize) -> Self {
        Self { list: Some(list), ..self }
    }

    /// Sets [`is_optional`](Self::is_optional).
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}

/// What one [`Field`] has in a batch of rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Values<'a> {
    /// A native-endian number for each row, or for each item of a list. They need not be aligned.
    /// A `Bool` is one byte.
    pub bytes: &'a [u8],
    /// For an optional field, a byte for each of the numbers. Where it is 0, the number is absent.
    pub present: &'a [u8],
}

/// A field as the header describes it.
pub(super) struct StoredField {
    pub(super) name: String,
    pub(super) type_name: String,
    pub(super) parent: usize,
    pub(super) role: u16,
}

pub(super) struct StoredColumn {
    pub(super) field: usize,
    /// Columns with the same buffer list the same pages.
    pub(super) buffer: usize,
}

/// Where one of the caller's fields goes.
struct Target {
    field: Field,
    numbers: usize,
    /// The buffer of an optional's offsets.
    presence: Option<usize>,
}

/// The offsets that some fields share.
struct List {
    index: usize,
    buffer: usize,
    item_bytes: u64,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) fields: Vec<StoredField>,
    pub(super) columns: Vec<StoredColumn>,
    pub(super) buffers: Vec<Buffer>,
    targets: Vec<Target>,
    lists: Vec<List>,
    /// Without the items of lists.
    row_bytes: u64,
}

impl Layout {
    pub(super) fn new(name: &str, fields: &[Field]) -> Result<Self> {
        // In a file's paths, a semicolon starts the cycle.
        if let Some(cause) = flaw(name, &['.', ';']) {
            return Err(Error::unsupported(format!(
                "an RNTuple cannot be called {name:?}: {cause}"
            )));
        }
        let mut layout = Self::default();
        // The field that each name or start of a name has, and the first name that had it.
        let mut taken = HashMap::<&str, (usize, &str)>::new();
        for field in fields {
            let name = &*field.name;
            let refusal = |cause: String| {
                Error::unsupported(format!(
                    "an RNTuple cannot have a column {name:?}: {cause}; rename the column"
                ))
            };
            let cause = flaw(name, &[]).or_else(|| name.split('.').find_map(flaw_of_part));
            if let Some(cause) = cause {
                return Err(refusal(cause));
            } else if name.split('.').count() + 1 > DEEPEST {
                return Err(refusal(format!("it has over {} parts", DEEPEST - 1)));
            }
            let (mut parent, mut start) = (None, 0);
            for part in name.split('.') {
                let path = &name[..start + part.len()];
                start = path.len() + 1;
                let id = match taken.get(path) {
                    Some(&(_, other)) if other == name => {
                        return Err(refusal("there is already one".into()));
                    }
                    Some(&(_, other)) if other == path || path == name => {
                        return Err(refusal(format!(
                            "beside {other:?}, {path:?} would be both a column and a record"
                        )));
                    }
                    Some(&(id, _)) => id,
                    None if path == name => layout.add_target(parent, part, field),
                    None => layout.add_field(parent, part, String::new(), role::RECORD, None),
                };
                taken.entry(path).or_insert((id, name));
                parent = Some(id);
            }
        }
        Ok(layout)
    }

    /// Adds the fields of one of the caller's, and gives the outermost.
    fn add_target(&mut self, mut parent: Option<usize>, mut name: &str, field: &Field) -> usize {
        let offsets = Element::Offset(Number::U64);
        let number = type_name(field.number).to_owned();
        let item =
            if field.is_optional { format!("std::optional<{number}>") } else { number.clone() };
        let item_bytes = field.number.size() as u64 + 8 * u64::from(field.is_optional);
        let outermost = self.fields.len();
        if let Some(index) = field.list {
            let list =
                self.lists.iter().position(|list| list.index == index).unwrap_or_else(|| {
                    let buffer = self.add_buffer(offsets);
                    self.lists.push(List { index, buffer, item_bytes: 0 });
                    self.row_bytes += 8;
                    self.lists.len() - 1
                });
            self.lists[list].item_bytes += item_bytes;
            let (vector, buffer) = (format!("std::vector<{item}>"), self.lists[list].buffer);
            parent = Some(self.add_field(parent, name, vector, role::COLLECTION, Some(buffer)));
            name = "_0";
        } else {
            self.row_bytes += item_bytes;
        }
        let presence = field.is_optional.then(|| self.add_buffer(offsets));
        if presence.is_some() {
            parent = Some(self.add_field(parent, name, item, role::COLLECTION, presence));
            name = "_0";
        }
        let numbers = self.add_buffer(Element::Number(field.number));
        self.add_field(parent, name, number, role::PLAIN, Some(numbers));
        self.targets.push(Target { field: field.clone(), numbers, presence });
        outermost
    }

    fn add_field(
        &mut self,
        parent: Option<usize>,
        name: &str,
        type_name: String,
        role: u16,
        buffer: Option<usize>,
    ) -> usize {
        let id = self.fields.len();
        let parent = parent.unwrap_or(id);
        self.fields.push(StoredField { name: name.into(), type_name, parent, role });
        self.columns.extend(buffer.map(|buffer| StoredColumn { field: id, buffer }));
        id
    }

    fn add_buffer(&mut self, element: Element) -> usize {
        self.buffers.push(Buffer::new(element));
        self.buffers.len() - 1
    }

    /// Panics unless a batch has all that `rows` rows need.
    pub(super) fn check(&self, rows: usize, offsets: &[&[u64]], values: &[Values]) {
        for &List { index, .. } in &self.lists {
            let is_sound = offsets.get(index).is_some_and(|o| o.len() == rows + 1 && o.is_sorted());
            assert!(is_sound, "list {index} needs {} offsets that never fall", rows + 1);
        }
        assert_eq!(values.len(), self.targets.len(), "each field needs its values");
        for (Target { field, .. }, values) in self.targets.iter().zip(values) {
            let count = items(field.list, 0..rows, offsets).end;
            let is_enough = values.bytes.len() / field.number.size() >= count
                && (!field.is_optional || values.present.len() >= count);
            assert!(is_enough, "{:?} needs {count} values", field.name);
        }
    }

    /// What `rows` of a batch add to the buffers, if all optional numbers are present.
    pub(super) fn bytes(&self, rows: Range<usize>, offsets: &[&[u64]]) -> u64 {
        let lists = self.lists.iter().map(|list| {
            list.item_bytes * items(Some(list.index), rows.clone(), offsets).len() as u64
        });
        self.row_bytes * rows.len() as u64 + lists.sum::<u64>()
    }

    pub(super) fn append(&mut self, rows: Range<usize>, offsets: &[&[u64]], values: &[Values]) {
        for list in &self.lists {
            let offsets = offsets[list.index][rows.start..=rows.end].windows(2);
            self.buffers[list.buffer].push_lists(offsets.map(|pair| pair[1] - pair[0]));
        }
        for (target, values) in self.targets.iter().zip(values) {
            let items = items(target.field.list, rows.clone(), offsets);
            let size = target.field.number.size();
            let bytes = &values.bytes[items.start * size..items.end * size];
            let Some(presence) = target.presence else {
                self.buffers[target.numbers].push_numbers(bytes);
                continue;
            };
            let present = values.present[items].iter().map(|&flag| flag != 0);
            self.buffers[presence].push_lists(present.clone().map(u64::from));
            for (number, _) in bytes.chunks(size).zip(present).filter(|&(_, is_there)| is_there) {
                self.buffers[target.numbers].push_numbers(number);
            }
        }
    }
}

/// The positions of the numbers that `rows` have in a field.
fn items(list: Option<usize>, rows: Range<usize>, offsets: &[&[u64]]) -> Range<usize> {
    match list {
        Some(list) => offsets[list][rows.start] as usize..offsets[list][rows.end] as usize,
        None => rows,
    }
}

/// Why the format does not allow `name`, or it holds one of `banned`.
fn flaw(name: &str, banned: &[char]) -> Option<String> {
    let is_banned = |c: &char| c.is_control() || [' ', '/', '\\'].contains(c) || banned.contains(c);
    match name.chars().find(is_banned) {
        Some(c) => Some(format!("a name may not hold {c:?}")),
        None if name.is_empty() => Some("a name may not be empty".into()),
        None if name.len() > LONGEST_NAME => Some(format!("it has over {LONGEST_NAME} bytes")),
        None => None,
    }
}

fn flaw_of_part(part: &str) -> Option<String> {
    match part {
        "" => Some("a dot must stand between two names".into()),
        _ => part.starts_with(":_").then(|| "\":_\" marks a base class".into()),
    }
}
