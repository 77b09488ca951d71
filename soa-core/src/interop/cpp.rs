//! The header for C++, CUDA and HIP: one struct that points at a table.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Accessors;
use super::fields::Field;
use super::place::Place;
use crate::scalar::PrimitiveType;

impl Accessors {
    /// A header for C++11, CUDA and HIP, on the host and the device. It includes nothing.
    pub fn cpp(&self) -> String {
        let (title, name, qualifier) = (self.title(), &self.name, qualifier(self));
        let members: String = self.fields.iter().map(|field| members(self, field)).collect();
        // A guard by name alone would silently drop a second layout that was given the same name.
        let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(&members);
        format!(
            "{title}
#ifndef SOA_{name}_{digest:016X}
#define SOA_{name}_{digest:016X}

#ifndef SOA_HOST_DEVICE
#if defined(__CUDACC__) || defined(__HIP__)
#define SOA_HOST_DEVICE __host__ __device__
#else
#define SOA_HOST_DEVICE
#endif
#endif

// Points at a table, or at one segment of it. Rows and indices are not checked.
struct {name} {{
    typedef unsigned long long u64;

    {qualifier}void* bytes;
    u64 column_len;

    SOA_HOST_DEVICE {name}({qualifier}void* start, u64 rows_in_a_column)
        : bytes(start), column_len(rows_in_a_column) {{}}
{members}}};

#endif
"
        )
    }
}

fn qualifier(accessors: &Accessors) -> &'static str {
    if accessors.writable { "" } else { "const " }
}

fn members(accessors: &Accessors, field: &Field) -> String {
    let (name, ty, qualifier) =
        (&field.name, type_name(field.ty.primitive()), qualifier(accessors));
    let parameters = field.indices().map(|index| format!(", u64 {index}"));
    let parameters = format!("u64 row{}", parameters.collect::<String>());
    let arguments = field.indices().fold("row".to_owned(), |list, index| list + ", " + &index);

    let mut lines = vec![format!("// {}", field.describe())];
    lines.extend(field.variants.iter().map(|(variant, bits)| {
        format!("static constexpr {ty} enum_{variant} = {};", literal(field.value(*bits)))
    }));
    lines.push(format!("SOA_HOST_DEVICE {qualifier}{ty}& ref_{name}({parameters}) const {{"));
    // An array of one element has no use for its index.
    let unused = field.indices().zip(&field.lengths).filter(|(_, length)| **length == 1);
    lines.extend(unused.map(|(index, _)| format!("    static_cast<void>({index});")));
    match Place::of(field, &accessors.mapping, "ull") {
        Place::Formula(offset) => lines.push(format!("    const u64 offset = {offset};")),
        Place::Cases { element, cases } => {
            lines.push("    u64 offset = 0;".into());
            lines.push(format!("    switch ({element}) {{"));
            let case = |(case, offset)| format!("        case {case}: offset = {offset}; break;");
            lines.extend(cases.iter().enumerate().map(case));
            lines.push("    }".into());
        }
    }
    let (place, reference) = (
        format!("static_cast<{qualifier}char*>(bytes) + offset"),
        format!("ref_{name}({arguments})"),
    );
    lines.extend([
        format!("    return *reinterpret_cast<{qualifier}{ty}*>({place});"),
        "}".into(),
        format!("SOA_HOST_DEVICE {ty} get_{name}({parameters}) const {{ return {reference}; }}"),
    ]);
    if accessors.writable {
        let signature = format!("void set_{name}({parameters}, {ty} value) const");
        lines.push(format!("SOA_HOST_DEVICE {signature} {{ {reference} = value; }}"));
    }
    format!("\n    {}\n", lines.join("\n    "))
}

/// NVRTC has no `<cstdint>`.
fn type_name(ty: PrimitiveType) -> &'static str {
    match ty {
        PrimitiveType::Bool => "bool",
        PrimitiveType::U8 => "unsigned char",
        PrimitiveType::I8 => "signed char",
        PrimitiveType::U16 => "unsigned short",
        PrimitiveType::I16 => "short",
        PrimitiveType::U32 => "unsigned",
        PrimitiveType::I32 => "int",
        PrimitiveType::U64 => "unsigned long long",
        PrimitiveType::I64 => "long long",
        PrimitiveType::F32 => "float",
        PrimitiveType::F64 => "double",
    }
}

fn literal(value: i128) -> String {
    match i64::try_from(value) {
        // C++ has no negative literals, and the negation of this one does not fit.
        Ok(i64::MIN) => format!("-{} - 1", i64::MAX),
        Ok(value) => value.to_string(),
        Err(_) => format!("{value}ull"),
    }
}
