//! The fields and physical columns, as the header lists them and the footer adds to them.

use super::encoding::Encoding;
use super::frames::Frame;
use crate::error::{Error, Result};

/// What a field is to its children.
pub(super) mod role {
    pub(crate) const PLAIN: u16 = 0;
    pub(crate) const COLLECTION: u16 = 1;
    pub(crate) const RECORD: u16 = 2;
    pub(crate) const VARIANT: u16 = 3;
    pub(crate) const STREAMER: u16 = 4;
}

pub(super) struct Field {
    pub(super) name: String,
    /// Empty for an untyped record or collection.
    pub(super) type_name: String,
    /// Of the way in which the type is stored.
    pub(super) version: u32,
    /// A field at the top is its own parent.
    pub(super) parent: usize,
    pub(super) role: u16,
    pub(super) is_optional: bool,
    pub(super) array_len: Option<u64>,
    pub(super) children: Vec<usize>,
    /// Its own, or those that it is a projection of. A number or a collection has one for each of
    /// its *representations*, of which each cluster uses one.
    pub(super) columns: Vec<usize>,
}

impl Field {
    fn read(frame: &mut Frame) -> Result<Self> {
        let (version, _type_version) = (frame.u32()?, frame.u32()?);
        let (parent, role, flags) = (frame.u32()? as usize, frame.u16()?, frame.u16()?);
        let (name, type_name) = (frame.string()?.into_owned(), frame.string()?.into_owned());
        let (alias, _description) = (frame.string()?, frame.string()?);
        // uproot gives an optional record no type, and says in the alias what it is.
        let is_optional = [&*type_name, &*alias]
            .iter()
            .any(|name| name.starts_with("std::optional<") || name.starts_with("std::unique_ptr<"));
        let array_len = (flags & 1 != 0).then(|| frame.u64()).transpose()?;
        let (children, columns) = (Vec::new(), Vec::new());
        Ok(Self {
            name,
            type_name,
            version,
            parent,
            role,
            is_optional,
            array_len,
            children,
            columns,
        })
    }
}

pub(super) struct PhysicalColumn {
    pub(super) code: u16,
    /// `None` for one that is not read.
    pub(super) encoding: Option<Encoding>,
    /// A column that was added late has no pages for the elements before this, which are zero.
    pub(super) first_stored: u64,
    field: usize,
}

impl PhysicalColumn {
    fn read(frame: &mut Frame) -> Result<Self> {
        let (code, bits, field) = (frame.u16()?, frame.u16()?, frame.u32()? as usize);
        let (flags, _representation) = (frame.u16()?, frame.u16()?);
        // A negative one says that another representation has those elements.
        let first_stored = if flags & 1 != 0 { frame.i64()?.max(0) as u64 } else { 0 };
        let range = if flags & 2 != 0 { Some((frame.f64()?, frame.f64()?)) } else { None };
        Ok(Self { code, encoding: Encoding::new(code, bits.into(), range), first_stored, field })
    }
}

#[derive(Default)]
pub(super) struct Schema {
    pub(super) fields: Vec<Field>,
    pub(super) columns: Vec<PhysicalColumn>,
    /// Each has a physical column, and a projected field that shows it.
    aliases: Vec<(usize, usize)>,
}

impl Schema {
    pub(super) fn extend(&mut self, frame: &mut Frame) -> Result<()> {
        self.fields.extend(frame.records(Field::read)?);
        self.columns.extend(frame.records(PhysicalColumn::read)?);
        let alias = |frame: &mut Frame| Ok((frame.u32()? as usize, frame.u32()? as usize));
        self.aliases.extend(frame.records(alias)?);
        Ok(())
    }

    /// Gives each field its children and its columns.
    pub(super) fn link(&mut self) -> Result<()> {
        let dangling = || Error::damaged("the schema refers to a field or column that it lacks");
        for child in 0..self.fields.len() {
            let parent = self.fields[child].parent;
            if parent != child {
                self.fields.get_mut(parent).ok_or_else(dangling)?.children.push(child);
            }
        }
        let own = self.columns.iter().map(|column| column.field).enumerate();
        for (column, field) in own.chain(self.aliases.drain(..)) {
            let field = self.fields.get_mut(field).filter(|_| column < self.columns.len());
            field.ok_or_else(dangling)?.columns.push(column);
        }
        Ok(())
    }
}
