//! What rows are ordered by: their fields, as unsigned numbers of up to 32 bits that compare alike.

use crate::algorithms::fields::{advice, leaves_of};
use crate::{Error, ScalarType, Schema};

/// Some fields of a record. Rows compare as the numbers do whose digits are the `parts`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// The most significant first.
    pub parts: Vec<Part>,
}

/// The bits of a leaf, extended with zeros, or one half of a 64-bit leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word {
    pub leaf: usize,
    pub is_high: bool,
}

/// A number made of one word: `(word & mask) ^ flip`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub word: Word,
    pub mask: u32,
    pub flip: u32,
    pub sign: Option<Sign>,
    /// What other words hold in the rows that have this one.
    pub conditions: Vec<(Word, u32)>,
    /// The number in all other rows.
    pub absent: u32,
    /// How many bits the number has.
    pub bits: u32,
}

/// A float's sign. Negative floats fall as their bits rise, so it flips those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sign {
    pub word: Word,
    pub bit: u32,
    pub flip: u32,
}

/// A field whose value is the number of a bin.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct BinKey {
    pub part: Part,
    pub bins: u32,
    /// The least number that is no bin's. The bits of a negative value are at least this.
    pub limit: u32,
}

/// How many bits it takes to write `number`.
pub(super) fn bits_of(number: u64) -> u32 {
    u64::BITS - number.leading_zeros()
}

/// The lowest `bits` bits, of at most 32.
pub(super) fn ones(bits: u32) -> u32 {
    ((1_u64 << bits) - 1) as u32
}

impl Key {
    /// The `fields` in turn, each in descending order if its name follows a minus.
    pub(super) fn new(schema: &Schema, fields: &[&str]) -> Result<Self, Error> {
        if fields.is_empty() {
            let (record, advice) = (schema.name(), advice(schema));
            let reason = format!("no field of `{record}` is named to sort by; {advice}");
            return Err(Error::Usage { reason });
        }
        let (mut parts, mut taken) = (Vec::new(), Vec::new());
        for field in fields {
            let name = field.strip_prefix('-');
            let mut leaves = leaves_of(schema, name.unwrap_or(field))?;
            // The high half of a 128-bit integer is stored second, and counts first.
            leaves
                .sort_by_key(|&leaf| 2 * leaf + 3 * usize::from(schema.leaves()[leaf].is_low_half));
            for leaf in leaves {
                if taken.contains(&leaf) {
                    continue;
                }
                // Without its tags in the key, an absent leaf would tie with the least value.
                let lacks_tags = schema.conditions(leaf).any(|(tag, _)| !taken.contains(&tag));
                let presence = lacks_tags.then(|| Part::presence(schema, leaf));
                let all = presence.into_iter().chain(Part::of_leaf(schema, leaf));
                parts.extend(all.map(|part| if name.is_some() { part.reversed() } else { part }));
                taken.push(leaf);
            }
        }
        parts.retain(|part| part.bits > 0);
        Ok(Self { parts })
    }
}

impl BinKey {
    pub(super) fn new(schema: &Schema, field: &str, bins: usize) -> Result<Self, Error> {
        let refuse = |reason| Err(Error::Usage { reason });
        let Ok(bins) = u32::try_from(bins) else {
            return refuse(format!("there can be at most {} bins, not {bins}", u32::MAX));
        };
        let mut leaves = leaves_of(schema, field)?;
        // The tags of an `Option` only say whether the row has the integer.
        let tags = Vec::from_iter(leaves.last().into_iter().flat_map(|&l| schema.conditions(l)));
        leaves.retain(|&leaf| {
            schema.leaves()[leaf].ty() != ScalarType::Bool || tags.iter().all(|tag| tag.0 != leaf)
        });
        let (leaf, ty) = match leaves[..] {
            [leaf] if !schema.leaves()[leaf].ty().is_float() => (leaf, schema.leaves()[leaf].ty()),
            _ => {
                return refuse(format!(
                    "`{field}` of `{}` cannot number bins: that takes one integer, `bool` or enum \
                     without data; compute such a field in a kernel",
                    schema.name()
                ));
            }
        };
        let mut part = Part { absent: u32::MAX, ..Part::plain(schema, leaf, false, 32) };
        part.conditions.extend((ty.size() == 8).then_some((Word { leaf, is_high: true }, 0)));
        let is_signed = ty.is_signed_integer() && ty.size() < 8;
        let limit = if is_signed { bins.min(1 << (8 * ty.size() - 1)) } else { bins };
        Ok(Self { part, bins, limit })
    }
}

impl Part {
    fn plain(schema: &Schema, leaf: usize, is_high: bool, bits: u32) -> Self {
        let words = |(leaf, bits): (usize, u64)| {
            let high = (Word { leaf, is_high: true }, (bits >> 32) as u32);
            let is_wide = schema.leaves()[leaf].ty().size() == 8;
            [(Word { leaf, is_high: false }, bits as u32)]
                .into_iter()
                .chain(is_wide.then_some(high))
        };
        let (word, conditions) = (Word { leaf, is_high }, schema.conditions(leaf));
        let conditions = conditions.flat_map(words).collect();
        Self { word, mask: u32::MAX, flip: 0, sign: None, conditions, absent: 0, bits }
    }

    /// 1 in the rows that have `leaf`.
    fn presence(schema: &Schema, leaf: usize) -> Self {
        Self { mask: 0, flip: 1, ..Self::plain(schema, leaf, false, 1) }
    }

    fn of_leaf(schema: &Schema, leaf: usize) -> Vec<Self> {
        let (ty, variants) = (schema.leaves()[leaf].ty(), schema.leaves()[leaf].variants);
        let width = 8 * ty.size() as u32;
        // A negative variant has its highest bit set, and so takes all.
        let bits = match variants.iter().map(|&(_, bits)| bits_of(bits)).max() {
            Some(bits) => bits.min(width),
            None if ty == ScalarType::Bool => 1,
            None => width,
        };
        let mut parts =
            Vec::from_iter((bits > 32).then(|| Self::plain(schema, leaf, true, bits - 32)));
        parts.push(Self::plain(schema, leaf, false, bits.min(32)));
        if bits == width && (ty.is_float() || ty.is_signed_integer()) {
            let (word, bit) = (parts[0].word, parts[0].bits - 1);
            parts[0].flip = 1 << bit;
            for part in parts.iter_mut().filter(|_| ty.is_float()) {
                part.sign = Some(Sign { word, bit, flip: ones(part.bits) ^ part.flip });
            }
        }
        parts
    }

    fn reversed(self) -> Self {
        Self { flip: self.flip ^ ones(self.bits), absent: self.absent ^ ones(self.bits), ..self }
    }

    /// All that it is made of; some may come twice.
    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        let others = self.conditions.iter().map(|&(word, _)| word);
        others.chain([self.word]).chain(self.sign.map(|sign| sign.word))
    }
}
