//! A file's streamer information: the members of each class that it holds, in their stored order.

use std::collections::BTreeMap;

use super::record::{Pointer, Record, named, versioned};
use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::key::Key;
use crate::source::Source;

/// A `TStreamerElement`: one base class or data member.
pub(super) struct Member {
    pub(super) name: String,
    /// The comment in the class's source, which has the range of a `Double32_t`.
    pub(super) comment: String,
    /// ROOT's number for the type.
    pub(super) code: u32,
    pub(super) type_name: String,
    /// The lengths of a fixed array.
    pub(super) dimensions: Vec<usize>,
    /// The member that has the length of this one's array.
    pub(super) counter: String,
    pub(super) is_base: bool,
}

/// A `TStreamerInfo`: one version of a class.
pub(super) struct Class {
    pub(super) version: u32,
    pub(super) checksum: u32,
    pub(super) members: Vec<Member>,
}

#[derive(Default)]
pub(super) struct Streamers(BTreeMap<String, Vec<Class>>);

impl Streamers {
    /// Reads the record of `len` bytes at `start`.
    pub(super) fn read(source: &Source, (start, len): (u64, u32)) -> Result<Self> {
        let mut streamers = Self::default();
        if start == 0 {
            return Ok(streamers);
        }
        let stored = source.read(start, len.into())?;
        let key = Key::parse(&mut Bytes::new(&stored))?;
        let object = key.unpack(&stored)?;
        let record = Record::new(&object, key.key_len);
        for item in record.list(record.at(0)?)?.into_iter().flatten() {
            // The list also has the rules for converting old classes.
            if let ("TStreamerInfo", bytes) = record.follow(item)? {
                let (name, class) = read_class(&record, bytes)?;
                streamers.0.entry(name).or_default().push(class);
            }
        }
        Ok(streamers)
    }

    /// The versions of the class `name`.
    pub(super) fn versions(&self, name: &str) -> &[Class] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

fn read_class(record: &Record, mut bytes: Bytes) -> Result<(String, Class)> {
    record.spend(bytes.rest().len())?;
    let (_, mut bytes) = versioned(&mut bytes)?;
    let (name, _) = named(&mut bytes)?;
    let (checksum, version) = (bytes.u32()?, bytes.u32()?);
    let items = match record.pointer(&mut bytes)? {
        Some(array) => record.array(record.follow(array)?.1)?,
        None => Vec::new(),
    };
    let members = items.into_iter().flatten().map(|item| read_member(record, item));
    Ok((name.into(), Class { version, checksum, members: members.collect::<Result<_>>()? }))
}

fn read_member(record: &Record, pointer: Pointer) -> Result<Member> {
    let (class, mut bytes) = record.follow(pointer)?;
    record.spend(bytes.rest().len())?;
    // This one class derives from `TStreamerElement` through another.
    if class == "TStreamerSTLstring" {
        bytes = versioned(&mut bytes)?.1;
    }
    let (_, mut derived) = versioned(&mut bytes)?;
    let (version, mut base) = versioned(&mut derived)?;
    let (name, comment) = named(&mut base)?;
    let (code, _size, len, rank) = (base.u32()?, base.u32()?, base.u32()?, base.u32()?);
    let slots = if version == 1 { base.u32()? } else { 5 };
    let mut dimensions =
        (0..slots).map(|_| Ok(base.u32()? as usize)).collect::<Result<Vec<_>>>()?;
    dimensions.truncate(rank as usize);
    if dimensions.len() > 5 {
        return Err(Error::damaged("a member has over five dimensions"));
    }
    if len > 0 && product(&dimensions) != Some(len as usize) {
        dimensions = vec![len as usize];
    }
    let type_name = base.string()?.into_owned();
    let mut counter = String::new();
    if class == "TStreamerBasicPointer" {
        let _counter_version = derived.u32()?;
        counter = derived.string()?.into_owned();
    }
    let (name, comment) = (name.into_owned(), comment.into_owned());
    let is_base = class == "TStreamerBase";
    Ok(Member { name, comment, code, type_name, dimensions, counter, is_base })
}

/// The items of an array, unless ROOT could not count them.
pub(super) fn product(dimensions: &[usize]) -> Option<usize> {
    let product = dimensions.iter().try_fold(1usize, |product, &len| product.checked_mul(len));
    product.filter(|&product| product <= i32::MAX as usize)
}
