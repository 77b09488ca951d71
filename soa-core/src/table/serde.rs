//! A table is stored as a `Vec<T>` is, so any layout reads what any other wrote.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Lists, Table, View, ViewMut};
use crate::{Layout, Record};

impl<T: Record + Serialize, L: Layout> Serialize for View<'_, T, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.len()).map(|index| self.read(index)))
    }
}

macro_rules! as_a_view {
    ($($ty:ty),*) => {$(
        impl<T: Record + Serialize, L: Layout> Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.as_view().serialize(serializer)
            }
        }
    )*};
}
as_a_view!(Table<T, L>, ViewMut<'_, T, L>);

/// As a `Vec<Vec<T>>`.
impl<T: Record + Serialize, L: Layout> Serialize for Lists<T, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// Adds each `Element` of a sequence to a `Collection` as it arrives, and does not trust its stated length.
struct Elements<Collection, Element>(fn(&mut Collection, Element) -> Result<(), crate::Error>);

impl<'de, Collection: Default, Element: Deserialize<'de>> Visitor<'de>
    for Elements<Collection, Element>
{
    type Value = Collection;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Collection, A::Error> {
        let mut collection = Collection::default();
        while let Some(element) = sequence.next_element()? {
            self.0(&mut collection, element).map_err(A::Error::custom)?;
        }
        Ok(collection)
    }
}

impl<'de, T: Record + Deserialize<'de>, L: Layout + Default> Deserialize<'de> for Table<T, L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Elements(Self::try_push))
    }
}

impl<'de, T: Record + Deserialize<'de>, L: Layout + Default> Deserialize<'de> for Lists<T, L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Elements::<Self, Vec<T>>(Self::try_push))
    }
}
