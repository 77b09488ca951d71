//! Which leaves the `Grouped` layout stores together.

use std::sync::Arc;

use crate::Error;
use crate::record::{Record, Schema};

/// A split into hot and cold fields: each named group of fields is its own array of structs, and
/// the fields without a group form one more.
///
/// `Grouped::default()` takes the groups from the record's `#[soa(group = "name")]` attributes.
/// [`Grouped::of`] gives them at run time.
///
/// ```
/// use soa_core::prelude::*;
///
/// #[derive(Clone, Copy, Record)]
/// struct Hit {
///     #[soa(group = "hot")]
///     position: [f32; 3],
///     time: f32,
///     module: u32,
/// }
///
/// let by_attributes = Table::<Hit, Grouped>::new();
/// let layout = Grouped::of::<Hit>(&[("drift", &["position[2]", "time"])])?;
/// let by_value = Table::<Hit, Grouped>::with_layout(layout);
/// # Ok::<(), soa_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grouped {
    /// `None` follows the attributes.
    fields: Option<Arc<[GroupedField]>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct GroupedField {
    group: String,
    path: String,
}

impl Grouped {
    /// Groups of the fields of `T`, in place of those of its attributes.
    ///
    /// Each group is a name and the paths of its fields. A path is spelled as in Rust, and stands
    /// for all that is inside it: `param`, `param.c` or `param.c[3]`. The layout also suits any
    /// other record that has these fields.
    ///
    /// # Errors
    ///
    /// If `T` has no such field, or a field is named twice.
    pub fn of<T: Record>(groups: &[(&str, &[&str])]) -> Result<Self, Error> {
        Self::of_schema(Schema::of::<T>(), groups)
    }

    /// As [`of`](Self::of), for a record that is known only at run time.
    #[cfg_attr(not(feature = "inspect"), doc(hidden))]
    pub fn of_schema(schema: &Schema, groups: &[(&str, &[&str])]) -> Result<Self, Error> {
        let layout = Self::of_fields(groups);
        layout.groups(schema)?;
        Ok(layout)
    }

    /// As [`of`](Self::of), for a record that you cannot name, such as a private one of a pipeline.
    /// Its errors come when a table is made.
    pub fn of_fields(groups: &[(&str, &[&str])]) -> Self {
        let fields = groups.iter().flat_map(|&(group, paths)| {
            let field = move |path: &&str| GroupedField {
                group: group.to_owned(),
                path: path.replace("r#", ""),
            };
            paths.iter().map(field)
        });
        Self { fields: Some(fields.collect()) }
    }

    /// The indices of the leaves of each group. No group is empty.
    pub(super) fn groups(&self, schema: &Schema) -> Result<Vec<Vec<usize>>, Error> {
        let names: Vec<Option<&str>> = match &self.fields {
            None => schema.leaves().iter().map(|leaf| leaf.group).collect(),
            Some(fields) => {
                let owners = owners(fields, schema).map_err(|reason| Error::Usage { reason })?;
                owners.into_iter().map(|owner| Some(owner?.group.as_str())).collect()
            }
        };
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (leaf, name) in names.iter().enumerate() {
            match groups.iter_mut().find(|group| names[group[0]] == *name) {
                Some(group) => group.push(leaf),
                None => groups.push(vec![leaf]),
            }
        }
        Ok(groups)
    }
}

/// For each leaf, the one of `fields` that holds it.
fn owners<'a>(
    fields: &'a [GroupedField],
    schema: &Schema,
) -> Result<Vec<Option<&'a GroupedField>>, String> {
    let (record, leaves) = (schema.name(), schema.leaves());
    let mut owners = vec![None; leaves.len()];
    for field @ GroupedField { group, path } in fields {
        if !leaves.iter().any(|leaf| leaf.is_in(path)) {
            let advice = schema.advice_on_fields();
            return Err(format!(
                "group `{group}` names `{path}`, which is no field of `{record}`; {advice}"
            ));
        }
        for (owner, leaf) in owners.iter_mut().zip(leaves).filter(|(_, leaf)| leaf.is_in(path)) {
            if let Some(first) = owner.replace(field) {
                return Err(format!(
                    "`{}` is named twice, as `{}` in group `{}` and as `{path}` in group \
                     `{group}`; name each field once",
                    leaf.path_from(record),
                    first.path,
                    first.group,
                ));
            }
        }
    }
    Ok(owners)
}
