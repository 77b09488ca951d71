//! Where a branch's baskets are. oxyroot shows this only in its `Debug` text.

use std::fmt::{self, Write};

use oxyroot::Branch;

pub(super) struct Baskets {
    /// Of those that are records of their own.
    pub places: Vec<Place>,
    /// Whether one was saved within the tree.
    pub has_embedded: bool,
}

/// A record with its key, in bytes.
pub(super) struct Place {
    pub at: u64,
    pub len: u64,
}

impl Baskets {
    /// `branch` must have no branches of its own.
    pub(super) fn of(branch: &Branch) -> Option<Self> {
        let mut fields = Fields::default();
        let _ = write!(fields, "{branch:?}");
        let list = |name: &str| Some(fields.text.split_once(name)?.1.split_once(']')?.0);
        let numbers = |name: &str| -> Option<Vec<u64>> {
            list(name)?.split_terminator(", ").map(|number| number.parse().ok()).collect()
        };
        let places = numbers(" basket_seek: [")?.into_iter().zip(numbers(" basket_bytes: [")?);
        Some(Self {
            places: places.filter(|&(_, len)| len > 0).map(|(at, len)| Place { at, len }).collect(),
            has_embedded: !list(" baskets: [")?.is_empty(),
        })
    }
}

/// The text up to the last field that is needed. Strings are left out, since a title may look like a field.
#[derive(Default)]
struct Fields {
    text: String,
    is_in_string: bool,
    is_escaped: bool,
}

impl Write for Fields {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars() {
            match c {
                _ if self.is_escaped => self.is_escaped = false,
                '\\' => self.is_escaped = true,
                '"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                ':' if self.text.ends_with(" fname") => return Err(fmt::Error),
                _ => self.text.push(c),
            }
        }
        Ok(())
    }
}
