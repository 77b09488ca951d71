//! The flat list of a record's leaves.

use std::any::{TypeId, type_name};
use std::hash::{Hash, Hasher};

use super::{Field, Restriction, Shape};
use crate::Error;
use crate::per_type::PerType;
use crate::scalar::ScalarType;

/// A record as the list of its scalar leaves, in the order of declaration.
#[derive(Debug)]
pub struct Schema {
    id: TypeId,
    name: String,
    size: usize,
    align: usize,
    shape: &'static Shape,
    leaves: Vec<Leaf>,
}

/// One scalar of a record, such as `param.c[3]`.
#[derive(Debug)]
pub struct Leaf {
    path: String,
    ty: ScalarType,
    offset: usize,
    /// An enum's variants and their bits; empty for any other type.
    pub(crate) variants: &'static [(&'static str, u64)],
    /// The bits of `#[soa(default = ..)]`.
    pub(crate) default: Option<u64>,
    /// Whether the `#[soa(default = ..)]` of a field around it is `None` or another variant.
    pub(crate) is_absent_by_default: bool,
    /// The outermost `#[soa(group = ..)]` on the way to the leaf.
    pub(crate) group: Option<&'static str>,
    /// Whether it and the next leaf are one 128-bit integer.
    pub(crate) is_low_half: bool,
    /// The bits of some valid value: zero, or an enum's first variant.
    pub(crate) blank: u64,
    /// What a file may give it, beyond what it [accepts](Self::accepts).
    pub(crate) restriction: Option<Restriction>,
    /// For a leaf in an `Option` or a variant: the innermost tag's index, and its bits when the leaf is present.
    pub(crate) present_if: Option<(usize, u64)>,
}

impl Schema {
    /// Stands for a row that has no field names.
    pub(crate) const NAMELESS: &str = "value";

    /// The schema of `T`.
    pub fn of<T: Field>() -> &'static Self {
        static SCHEMAS: PerType<Schema> = PerType::new();
        SCHEMAS.get(TypeId::of::<T>(), || {
            let mut leaves = Vec::with_capacity(T::LEAVES);
            flatten(T::SHAPE, "", 0, &mut leaves);
            let (id, name) = (TypeId::of::<T>(), short_name(type_name::<T>()));
            Self { id, name, size: T::STORED_SIZE, align: T::EXTENT.align, shape: T::SHAPE, leaves }
        })
    }

    /// The type's name, without modules and generic arguments: `Track`, or `[Track; 2]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the rows are scalars, arrays or tuples, whose leaves' paths start with no name.
    pub(crate) fn is_nameless(&self) -> bool {
        let is_nameless = |leaf: &Leaf| leaf.path.is_empty() || leaf.path.starts_with('[');
        self.name.starts_with('(') || self.leaves.iter().any(is_nameless)
    }

    /// What a table is called in the names of its columns, if nothing else names it.
    pub(crate) fn table_name(&self) -> &str {
        if self.is_nameless() { Self::NAMELESS } else { &self.name }
    }

    /// The size of an `Aos` row, with its padding. That is the size of the struct, unless it holds an
    /// `Option` or an enum with data.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The leaves. Everything else refers to a leaf by its index here.
    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// The tree of its fields.
    #[cfg_attr(not(feature = "inspect"), doc(hidden))]
    pub fn shape(&self) -> &'static Shape {
        self.shape
    }

    /// What to tell someone who has named a field that the record lacks.
    pub(crate) fn advice_on_fields(&self) -> String {
        let mut names = Vec::from_iter(self.leaves.iter().filter_map(|leaf| {
            let (start, rest) = leaf.path.split_at(usize::from(leaf.path.starts_with('[')));
            let name = rest.split(['.', '[']).next().filter(|name| !name.is_empty())?;
            Some(format!("{start}{name}"))
        }));
        names.dedup();
        if names.is_empty() {
            return "it has no fields".to_owned();
        }
        format!("use one of {}, or a part of one", names.join(", "))
    }

    /// For each leaf, whether it is in one of the fields with these `paths`.
    pub(crate) fn choose(&self, paths: &[&str]) -> Result<Vec<bool>, Error> {
        let paths: Vec<String> = paths.iter().map(|path| path.replace("r#", "")).collect();
        if let Some(path) = paths.iter().find(|path| !self.leaves.iter().any(|l| l.is_in(path))) {
            let (record, advice) = (self.name(), self.advice_on_fields());
            let reason = format!("`{record}` has no field `{path}`; {advice}");
            return Err(Error::Usage { reason });
        }
        Ok(self.leaves.iter().map(|leaf| paths.iter().any(|path| leaf.is_in(path))).collect())
    }

    /// Each tag that `leaf` depends on, from the innermost, and its bits when the leaf is present.
    #[inline]
    pub(crate) fn conditions(&self, leaf: usize) -> impl Iterator<Item = (usize, u64)> {
        std::iter::successors(self.leaves[leaf].present_if, |&(tag, _)| self.leaves[tag].present_if)
    }

    /// A choice of every leaf.
    pub(crate) fn choose_all(&self) -> Vec<bool> {
        vec![true; self.leaves.len()]
    }

    pub(crate) fn id(&self) -> TypeId {
        self.id
    }

    pub(crate) fn align(&self) -> usize {
        self.align
    }

    pub(crate) fn describes<T: Field>(&self) -> bool {
        self.id == TypeId::of::<T>()
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Schema {}

impl Hash for Schema {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Leaf {
    /// The way to the leaf as Rust spells it. Empty when the whole value is one scalar.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// How the leaf is stored.
    pub fn ty(&self) -> ScalarType {
        self.ty
    }

    /// The byte offset in an `Aos` row.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The path from a variable that holds the whole value: `track.c[3]`.
    pub(crate) fn path_from(&self, variable: &str) -> String {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        format!("{variable}{dot}{}", self.path)
    }

    /// Whether the leaf is the field `path`, or inside it.
    pub(crate) fn is_in(&self, path: &str) -> bool {
        let rest = self.path.strip_prefix(path).filter(|_| !path.is_empty());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// The bits of the leaf in a row that nothing has given a value.
    pub(crate) fn initial(&self) -> u64 {
        self.default.unwrap_or(self.blank)
    }

    /// Whether the leaf is a `bool` or an enum, for which some bit patterns are no value.
    pub(crate) fn is_restricted(&self) -> bool {
        self.ty == ScalarType::Bool || !self.variants.is_empty()
    }

    /// Whether it is a number of 32 or 64 bits that may have any value.
    pub(crate) fn is_reducible(&self) -> bool {
        self.ty.size() >= 4 && !self.is_restricted() && self.restriction.is_none()
    }

    /// The field's own type, if that has no value which is stored as `bits`.
    #[inline]
    pub(crate) fn type_without(&self, bits: u64) -> Option<String> {
        self.restriction
            .filter(|only| !(only.allows)(bits))
            .map(|only| short_name((only.type_name)()))
    }

    /// Whether `bits`, extended with zeros, are a value of the leaf's type.
    pub(crate) fn accepts(&self, bits: u64) -> bool {
        match self.ty {
            ScalarType::Bool => bits <= 1,
            _ => self.variants.is_empty() || self.variants.iter().any(|(_, valid)| *valid == bits),
        }
    }
}

fn short_name(full: &str) -> String {
    let (mut name, mut depth) = (String::new(), 0);
    // The arrow of a function's type closes nothing.
    for c in full.replace("->", "").chars() {
        match c {
            '<' => depth += 1,
            '>' => depth -= 1,
            _ if depth > 0 => {}
            ':' => name.truncate(name.rfind(['[', '(', ' ']).map_or(0, |mark| mark + 1)),
            _ => name.push(c),
        }
    }
    name
}

fn flatten(shape: &Shape, path: &str, offset: usize, leaves: &mut Vec<Leaf>) {
    match *shape {
        Shape::Scalar { ty, variants, blank, restriction } => {
            let path = path.to_owned();
            leaves.push(Leaf {
                path,
                ty,
                offset,
                variants,
                default: None,
                is_absent_by_default: false,
                group: None,
                is_low_half: false,
                blank: blank(),
                restriction,
                present_if: None,
            });
        }
        Shape::Array { element, len, stride } => {
            for i in 0..len {
                flatten(element, &format!("{path}[{i}]"), offset + i * stride, leaves);
            }
        }
        Shape::Struct(members) => {
            let tag = leaves.len();
            for member in members {
                let dot = if path.is_empty() || member.name.is_empty() { "" } else { "." };
                let (first, path) = (leaves.len(), format!("{path}{dot}{}", member.name));
                flatten(member.shape, &path, offset + member.offset, leaves);
                for leaf in &mut leaves[first..] {
                    leaf.is_low_half |= member.is_low_half();
                    leaf.group = member.group.or(leaf.group);
                    leaf.present_if = leaf.present_if.or(member.present_if.map(|bits| (tag, bits)));
                }
                let defaults = member.default.map(|default| default()).unwrap_or_default();
                for (index, &bits) in (first..).zip(&defaults) {
                    let is_absent = leaves[index].present_if.is_some_and(|(tag, own)| {
                        leaves[tag].is_absent_by_default || defaults[tag - first] != own
                    });
                    let leaf = &mut leaves[index];
                    leaf.default = if is_absent { leaf.default } else { Some(bits) };
                    leaf.is_absent_by_default = is_absent;
                }
            }
            // The value of an `Option` may have a leaf of its tag's name, as another `Option` does.
            if members.iter().any(|member| member.present_if.is_some()) {
                while leaves[tag + 1..].iter().any(|leaf| leaf.is_in(&leaves[tag].path))
                    && !members[0].name.is_empty()
                {
                    leaves[tag].path.push('_');
                }
            }
        }
    }
}
