//! The leaves that a caller means by a field's name.

use crate::scalar::{PrimitiveType, Reducible};
use crate::{Error, ScalarType, Schema};

/// The leaves in `field`, in their order. A row that has no field names is one field.
pub(super) fn leaves_of(schema: &Schema, field: &str) -> Result<Vec<usize>, Error> {
    let chosen = match schema.choose(&[field]) {
        Err(_) if schema.is_nameless() && field == Schema::NAMELESS => schema.choose_all(),
        Err(_) if schema.is_nameless() => {
            let reason = format!("`{}` has no field `{field}`; {}", schema.name(), advice(schema));
            return Err(Error::Usage { reason });
        }
        chosen => chosen?,
    };
    Ok((0..chosen.len()).filter(|&leaf| chosen[leaf]).collect())
}

/// What to tell someone who has named no field that the record has.
pub(super) fn advice(schema: &Schema) -> String {
    let advice = schema.advice_on_fields();
    if schema.is_nameless() {
        format!("{advice}; the whole row is called `{}`", Schema::NAMELESS)
    } else {
        advice
    }
}

/// A field that is one number or `bool`, and a type of 32 or 64 bits that holds all its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NumberField {
    pub schema: &'static Schema,
    pub leaf: usize,
    /// Of that type.
    pub wide: &'static Schema,
}

impl NumberField {
    /// With the narrowest such type.
    pub(super) fn new(schema: &'static Schema, field: &str) -> Result<Self, Error> {
        let refuse = |what: &str| Error::Usage {
            reason: format!("`{field}` of `{}` is {what}", schema.name()),
        };
        let leaves = leaves_of(schema, field)?;
        if leaves.iter().any(|&leaf| schema.conditions(leaf).next().is_some()) {
            return Err(refuse("a value that a row may lack; compute a plain number in a kernel"));
        }
        let [leaf] = leaves[..] else { return Err(refuse("not one number; name a part of it")) };
        let wide = match schema.leaves()[leaf].ty() {
            _ if !schema.leaves()[leaf].variants.is_empty() => {
                return Err(refuse("an enum; compute a number in a kernel"));
            }
            ScalarType::F16 | ScalarType::Bf16 => {
                return Err(refuse("a 16-bit float; convert it with `to_f32` in a kernel"));
            }
            ScalarType::Bool | ScalarType::U8 | ScalarType::U16 | ScalarType::U32 => {
                Schema::of::<u32>()
            }
            ScalarType::I8 | ScalarType::I16 | ScalarType::I32 => Schema::of::<i32>(),
            ScalarType::U64 => Schema::of::<u64>(),
            ScalarType::I64 => Schema::of::<i64>(),
            ScalarType::F32 => Schema::of::<f32>(),
            ScalarType::F64 => Schema::of::<f64>(),
        };
        Ok(Self { schema, leaf, wide })
    }

    /// With `S` as that type.
    pub(super) fn of<S: Reducible>(schema: &'static Schema, field: &str) -> Result<Self, Error> {
        Self::new(schema, field)?.widened(Schema::of::<S>(), field)
    }

    fn widened(self, wide: &'static Schema, field: &str) -> Result<Self, Error> {
        let widened = Self { wide, ..self };
        let (from, to) = (self.stored(), widened.ty());
        let holds_all = match (from.is_signed_integer(), to.is_signed_integer()) {
            (true, false) => false,
            (false, true) => from.size() < to.size(),
            _ => from.size() <= to.size(),
        };
        if holds_all && from.is_float() == to.is_float() {
            return Ok(widened);
        }
        let (record, stored) = (self.schema.name(), self.schema.leaves()[self.leaf].ty());
        let reason = format!(
            "`{field}` of `{record}` has the type `{stored}`, which does not widen to `{}`; ask for \
             `{}`, or convert it in a kernel",
            wide.name(),
            self.wide.name()
        );
        Err(Error::Usage { reason })
    }

    /// The leaf's own type.
    pub(super) fn stored(self) -> PrimitiveType {
        self.schema.leaves()[self.leaf].ty().primitive()
    }

    /// What it is computed in.
    pub(super) fn ty(self) -> PrimitiveType {
        self.wide.leaves()[0].ty().primitive()
    }
}
