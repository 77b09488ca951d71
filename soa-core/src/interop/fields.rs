//! A record's leaves, gathered into fields that have run-time indices and distinct names.

use std::collections::{HashMap, HashSet};

use crate::{ScalarType, Schema};

/// The leaves whose paths differ only in their indices, such as all `hits[i].cov[j]`.
#[derive(Clone, Debug)]
pub(super) struct Field {
    /// The path with empty brackets: `hits[].cov[]`.
    path: String,
    /// Legal in C++ and WGSL after a prefix, which keeps it from any keyword or macro.
    pub name: String,
    pub ty: ScalarType,
    /// The length of each array on the way, outermost first.
    pub lengths: Vec<usize>,
    /// With the last index running fastest.
    pub leaves: Vec<usize>,
    /// An enum's variants: names of the same kind as `name`, and their bits.
    pub variants: Vec<(String, u64)>,
}

impl Field {
    /// The field as Rust spells it: `cov[i0]: f32, i0 < 3`.
    pub(super) fn describe(&self) -> String {
        let (mut path, mut bounds) = (self.path.clone(), String::new());
        for (index, length) in self.indices().zip(&self.lengths) {
            path = path.replacen("[]", &format!("[{index}]"), 1);
            bounds += &format!(", {index} < {length}");
        }
        format!("{path}: {}{bounds}", self.ty)
    }

    /// The names of the parameters that index the arrays.
    pub(super) fn indices(&self) -> impl Iterator<Item = String> {
        (0..self.lengths.len()).map(|depth| format!("i{depth}"))
    }

    /// How far in `leaves` a step of each index goes.
    pub(super) fn steps(&self) -> impl Iterator<Item = usize> {
        (1..=self.lengths.len()).map(|inner| self.lengths[inner..].iter().product())
    }

    /// The number that `bits` of this field's integer type stand for.
    pub(super) fn value(&self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.ty.size();
        if self.ty.is_signed_integer() {
            ((bits << unused).cast_signed() >> unused).into()
        } else {
            bits.into()
        }
    }
}

/// The fields in the order of declaration.
pub(super) fn fields(schema: &Schema) -> Vec<Field> {
    let (mut fields, mut known) = (Vec::new(), HashMap::new());
    for (index, leaf) in schema.leaves().iter().enumerate() {
        let named = schema.is_nameless().then(|| leaf.path_from(Schema::NAMELESS));
        let (path, lengths) = without_indices(named.as_deref().unwrap_or(leaf.path()));
        let at = *known.entry(path.clone()).or_insert_with(|| {
            let variants = leaf.variants.iter().map(|&(name, bits)| (name.to_owned(), bits));
            let (name, ty, variants) = (String::new(), leaf.ty(), variants.collect());
            fields.push(Field { path, name, ty, lengths: vec![], leaves: vec![], variants });
            fields.len() - 1
        });
        fields[at].leaves.push(index);
        // The last leaf has the highest of every index.
        fields[at].lengths = lengths;
    }

    // C++ would silently convert the bits of a 16-bit float as it does an integer.
    let suffix = |field: &Field| field.ty.half_format().map_or("", |_| "_bits");
    let wanted = fields.iter().map(|field| field.path.replace("[]", "") + suffix(field));
    let names = distinct(wanted.collect());
    fields.iter_mut().zip(names).for_each(|(field, name)| field.name = name);
    let wanted = fields.iter().flat_map(|field| {
        field.variants.iter().map(|(variant, _)| format!("{}_{variant}", field.name))
    });
    let names = distinct(wanted.collect());
    let variants = fields.iter_mut().flat_map(|field| &mut field.variants);
    variants.zip(names).for_each(|(variant, name)| variant.0 = name);
    fields
}

/// `a[1].b[2]` gives `a[].b[]`, and the least lengths that have those indices.
fn without_indices(path: &str) -> (String, Vec<usize>) {
    let parts = || path.split(['[', ']']);
    let length = |index: &str| index.parse::<usize>().expect("a path's indices are numbers") + 1;
    let lengths = parts().skip(1).step_by(2).map(length).collect();
    (parts().step_by(2).collect::<Vec<_>>().join("[]"), lengths)
}

/// A different name for each of `wanted`. One that needs no respelling is served first, and no
/// numbered name takes what another asks for.
fn distinct(wanted: Vec<String>) -> Vec<String> {
    let stems: Vec<String> = wanted.iter().map(|name| respell(name)).collect();
    let mut order: Vec<usize> = (0..wanted.len()).collect();
    order.sort_by_key(|&index| stems[index] != wanted[index]);
    let mut taken = HashSet::new();
    order.retain(|&index| !taken.insert(stems[index].clone()));
    let mut names = stems;
    for index in order {
        let mut numbered = (2..).map(|number| format!("{}_{number}", names[index]));
        names[index] = numbered.find(|name| taken.insert(name.clone())).expect("numbers go on");
    }
    names
}

/// `name` in ASCII letters, digits and single inner underscores. `φ` is `u03c6`.
fn respell(name: &str) -> String {
    let letter = |c: char| if c.is_ascii() { c.into() } else { format!("u{:04x}", u32::from(c)) };
    let ascii: String = name.chars().map(letter).collect();
    let words: Vec<&str> = ascii.split(['_', '.']).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "field".to_owned() } else { words.join("_") }
}
