//! A tree, a branch or a leaf, read member by member as the file's streamer information says.

use std::borrow::Cow;

use super::encoding::{ARRAY, Encoding, POINTER};
use super::record::{Pointer, Record, byte_counted, named, skip_tobject, versioned};
use super::streamers::{Member, Streamers, product};
use crate::bytes::Bytes;
use crate::error::{Error, Result};

/// `TNtuple` derives from `TTree`, and that from `TNamed`. Nothing here goes much deeper.
const DEEPEST_BASE: usize = 8;

enum Value<'a> {
    /// One number, or an array of them.
    Numbers(Encoding, &'a [u8]),
    Text(Cow<'a, str>),
    Pointer(Option<Pointer>),
    /// An object that is a member, and has not been parsed.
    Inline(Bytes<'a>),
}

/// The members of an object and of its base classes.
pub(super) struct Object<'a> {
    pub(super) class: &'a str,
    pub(super) name: Cow<'a, str>,
    pub(super) title: Cow<'a, str>,
    members: Vec<(&'a str, Value<'a>)>,
    /// A class that the file does not describe, which is why members may be missing.
    undescribed: Option<(&'a str, u16)>,
}

/// The objects in one record.
pub(super) struct Objects<'a> {
    pub(super) record: Record<'a>,
    pub(super) streamers: &'a Streamers,
}

impl<'a> Objects<'a> {
    pub(super) fn get(&self, pointer: Pointer) -> Result<Object<'a>> {
        let (class, bytes) = self.record.follow(pointer)?;
        self.read(class, bytes)
    }

    pub(super) fn read(&self, class: &'a str, mut bytes: Bytes<'a>) -> Result<Object<'a>> {
        let (name, title, members) = (Cow::default(), Cow::default(), Vec::with_capacity(32));
        let mut object = Object { class, name, title, members, undescribed: None };
        self.read_class(class, &mut bytes, &mut object, 0)?;
        Ok(object)
    }

    /// The items of the `TObjArray` that is the member `name`.
    pub(super) fn array(&self, object: &Object<'a>, name: &str) -> Result<Vec<Option<Pointer>>> {
        match object.find(name) {
            Some(Value::Inline(bytes)) => self.record.array(bytes.clone()),
            _ => Err(object.lacks(name)),
        }
    }

    fn read_class(
        &self,
        class: &'a str,
        bytes: &mut Bytes<'a>,
        object: &mut Object<'a>,
        depth: usize,
    ) -> Result<()> {
        if depth > DEEPEST_BASE {
            return Err(Error::damaged("a class derives from itself"));
        }
        match class {
            "TObject" => return skip_tobject(bytes),
            "TNamed" => {
                (object.name, object.title) = named(bytes)?;
                return self.record.spend(object.name.len() + object.title.len());
            }
            _ => {}
        }
        let (version, mut bytes) = versioned(bytes)?;
        if class.starts_with("TAtt") {
            // Colours and line styles.
            return Ok(());
        }
        let versions = self.streamers.versions(class);
        self.record.spend(versions.len())?;
        let Some(described) = versions.iter().find(|one| one.version == version.into()) else {
            object.undescribed = Some((class, version));
            // Whatever else such a class holds, it starts with its base.
            return match class {
                "TNtuple" | "TNtupleD" => self.read_class("TTree", &mut bytes, object, depth + 1),
                "TBranchClones" | "TTree" | "TBranch" | "TLeaf" => {
                    self.read_class("TNamed", &mut bytes, object, depth + 1)
                }
                _ if class.starts_with("TLeaf") => {
                    self.read_class("TLeaf", &mut bytes, object, depth + 1)
                }
                _ if class.starts_with("TBranch") => {
                    self.read_class("TBranch", &mut bytes, object, depth + 1)
                }
                _ => Ok(()),
            };
        };
        if class == "TBranchClones" {
            // It is not stored as it is described.
            return self.read_class("TNamed", &mut bytes, object, depth + 1);
        }
        for member in &described.members {
            let text_len = member.name.len() + member.comment.len() + member.counter.len();
            self.record.spend(2 + text_len / 64)?;
            if member.is_base {
                self.read_class(&member.name, &mut bytes, object, depth + 1)?;
            } else if let Some(value) = self.read_member(member, &mut bytes, object)? {
                object.members.push((&member.name, value));
            } else {
                // The members after one of unknown length are lost, and may not be needed.
                break;
            }
        }
        Ok(())
    }

    fn read_member(
        &self,
        member: &Member,
        bytes: &mut Bytes<'a>,
        object: &Object<'a>,
    ) -> Result<Option<Value<'a>>> {
        let numbers = |bytes: &mut Bytes<'a>, encoding: Encoding, len: usize| {
            Ok(Some(Value::Numbers(encoding, bytes.take(len.saturating_mul(encoding.size()))?)))
        };
        if let Some(encoding) = Encoding::of_member(member.code, &member.comment) {
            let len = match member.code {
                ..ARRAY => 1,
                ARRAY..POINTER => product(&member.dimensions).unwrap_or(usize::MAX),
                _ if bytes.u8()? == 0 => 0,
                _ => {
                    self.record.spend(object.members.len())?;
                    usize::try_from(object.integer(&member.counter)?).unwrap_or(0)
                }
            };
            return numbers(bytes, encoding, len);
        }
        if let Some(encoding) = Encoding::of_tarray(&member.type_name) {
            let len = bytes.u32()? as usize;
            return numbers(bytes, encoding, len);
        }
        Ok(match member.code {
            64 | 69 => Some(Value::Pointer(self.record.pointer(bytes)?)),
            65 => {
                let text = bytes.string()?;
                self.record.spend(text.len())?;
                Some(Value::Text(text))
            }
            _ => {
                let start = bytes.clone();
                byte_counted(bytes)?.map(|_| Value::Inline(start))
            }
        })
    }
}

impl<'a> Object<'a> {
    /// The member of the most derived class, if several have one of this name.
    fn find(&self, name: &str) -> Option<&Value<'a>> {
        self.members.iter().rfind(|member| member.0 == name).map(|member| &member.1)
    }

    fn lacks(&self, name: &str) -> Error {
        Error::unsupported(match self.undescribed {
            Some((class, version)) => {
                format!("the file has no streamer information for version {version} of {class}")
            }
            None => format!("a {} without {name} is not read", self.class),
        })
    }

    pub(super) fn integers(
        &self,
        name: &str,
    ) -> Result<impl ExactSizeIterator<Item = i64> + use<'a>> {
        let Some(&Value::Numbers(encoding, bytes)) = self.find(name) else {
            return Err(self.lacks(name));
        };
        Ok(bytes.chunks_exact(encoding.size()).map(move |bytes| encoding.integer(bytes)))
    }

    pub(super) fn integer(&self, name: &str) -> Result<i64> {
        self.integers(name)?.next().ok_or_else(|| self.lacks(name))
    }

    /// An integer that cannot be negative.
    pub(super) fn count(&self, name: &str) -> Result<u64> {
        u64::try_from(self.integer(name)?)
            .map_err(|_| Error::damaged(format!("{name} is negative")))
    }

    pub(super) fn text(&self, name: &str) -> Result<&str> {
        match self.find(name) {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(self.lacks(name)),
        }
    }

    pub(super) fn pointer(&self, name: &str) -> Result<Option<Pointer>> {
        match self.find(name) {
            Some(&Value::Pointer(pointer)) => Ok(pointer),
            _ => Err(self.lacks(name)),
        }
    }
}
