//! A whole C++ file: types, the helpers that are used, and the kernel.

use std::collections::BTreeSet;

use super::printer::Cpp;
use super::signature::{Input, Signature};
use super::vendor::{BLOCK, Bounds, Vendor};
use crate::compiler::ir::Style;
use crate::compiler::print::{identifier, indented, print_body, print_row_guard, shared_name};
use crate::compiler::{CompiledKernel, LaunchShape};
use crate::layout::Mapping;

const TYPES: &str = "\
typedef unsigned char u8;       typedef signed char i8;
typedef unsigned short u16;     typedef short i16;
typedef unsigned int u32;       typedef int i32;
typedef unsigned long long u64; typedef long long i64;
typedef float f32;              typedef double f64;";

/// What the source depends on of a [`LaunchShape`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// Whether a thread goes on to further rows, a whole grid apart.
    strides: bool,
    bounds: Option<Bounds>,
}

impl Variant {
    pub(crate) fn of(shape: LaunchShape) -> Self {
        let block = shape.block.unwrap_or(BLOCK);
        let is_bounded = block > BLOCK || shape.min_blocks.is_some();
        Self {
            strides: shape.rows_per_thread.is_some_and(|rows| rows > 1),
            bounds: is_bounded.then_some(Bounds { block, min_blocks: shape.min_blocks }),
        }
    }
}

/// A kernel for one combination of layouts.
pub(crate) struct CppSource {
    pub text: String,
    /// The name of the `__global__` function. Its block size must be a power of two.
    pub entry: String,
    /// What to pass to it.
    pub inputs: Vec<Input>,
    /// Whether the compiler may fuse a product and a sum.
    pub fuses: bool,
}

impl CppSource {
    /// `mappings` has one for each parameter that is a table.
    pub(crate) fn new(
        vendor: &Vendor,
        compiled: &CompiledKernel,
        mappings: &[Option<&Mapping>],
        variant: Variant,
    ) -> Self {
        let end_row = if variant.strides { "goto next_row;" } else { "return;" }.to_owned();
        let signature = Signature::new(compiled);
        let (rows_begun, helpers, wide_loads) = Default::default();
        let mut cpp = Cpp { mappings, signature, end_row, rows_begun, helpers, wide_loads };
        let body = print_body(&compiled.program, mappings, &mut cpp);
        let guard = print_row_guard(&compiled.program, &mut cpp);
        let body = guard + &indented(&cpp.wide_loads.join("\n")) + &body;
        let alignments = alignments(&mut cpp);
        let (title, helpers) = (title(compiled, mappings), definitions(vendor, &cpp.helpers));
        let entry = format!("{}_kernel", identifier(compiled.name));
        let parameters = cpp.signature.declarations();
        let fuses = compiled.style != Style::Exact;
        let flag = vendor.fusing(fuses);
        let arithmetic = if fuses {
            format!("It is for fast arithmetic, and may be compiled with {flag}.")
        } else {
            format!("Its results are the CPU's only if it is compiled with {flag}.")
        };
        let block = compiled.program.block.as_ref();
        let fixed = block.map(|block| Bounds {
            block: block.threads,
            min_blocks: variant.bounds.and_then(|bounds| bounds.min_blocks),
        });
        let bounds = (vendor.launch_bounds)(fixed.or(variant.bounds));
        let warp_check = block.and_then(|block| block.warp).map(vendor.warp_check);
        let warp_check = warp_check.unwrap_or_default();
        let first_row = "blockIdx.x * blockDim.x + threadIdx.x";
        let rows = if let Some(block) = block {
            let arrays = block.shared.iter().enumerate().map(|(index, array)| {
                let name = shared_name(&compiled.program, index);
                format!("    __shared__ {} {name}[{}];\n", array.ty, array.len)
            });
            format!("{}{alignments}\n{body}", arrays.collect::<String>())
        } else if variant.strides {
            let (body, next) = match compiled.program.can_fault() {
                // C++ lets no jump pass a declaration, so those get a block of their own.
                true => (format!("    {{\n{}    }}\n", indented(&body)), "    next_row:;\n"),
                false => (body, ""),
            };
            format!(
                "{alignments}    for (u64 row = {first_row}; row < rows; row += gridDim.x * \
                 blockDim.x) {{\n{}{next}    }}\n",
                indented(&body)
            )
        } else {
            format!(
                "    const u64 row = {first_row};\n    if (row >= rows) return;\n{alignments}\n{body}"
            )
        };
        let text = format!(
            "{title}
// {arithmetic}

{warp_check}{TYPES}

{helpers}extern \"C\" __global__ void {bounds}{entry}(
{parameters}
) {{
{rows}}}
"
        );
        let inputs = cpp.signature.inputs.into_iter().map(|(input, _)| input).collect();
        Self { text, entry, inputs, fuses }
    }
}

fn title(compiled: &CompiledKernel, mappings: &[Option<&Mapping>]) -> String {
    let tables = compiled.parameters.iter().zip(mappings).filter_map(|(parameter, mapping)| {
        mapping.map(|mapping| format!(", `{}` as {}", parameter.name, mapping.layout()))
    });
    format!("// Generated by soa-core from `{}`{}.", compiled.name, tables.collect::<String>())
}

/// The helpers are one function to a paragraph, and none calls another.
fn definitions(vendor: &Vendor, used: &BTreeSet<&str>) -> String {
    let files = [include_str!("memory.cuh"), vendor.helpers, include_str!("arithmetic.cuh")];
    let paragraphs = files.map(str::trim_end).join("\n\n").replace('\r', "");
    let is_used = |text: &&str| used.iter().any(|name| text.contains(&format!(" {name}(")));
    paragraphs.split("\n\n").filter(is_used).flat_map(|text| [text, "\n\n"]).collect()
}

/// Tells the compiler that tables are aligned, where a row's fields can then move together. Other
/// tables are left alone, since the hint costs NVRTC its read-only loads.
fn alignments(cpp: &mut Cpp<'_>) -> String {
    let mut lines = String::new();
    for (input, name) in cpp.signature.inputs.clone() {
        if let Input::Table(parameter) = input
            && let Some(mapping) = cpp.mappings[parameter]
            && mapping.properties().rows_are_structs
            && mapping.schema().size().is_multiple_of(8)
        {
            lines += &format!("    {name} = {};\n", cpp.call("aligned", &[&name]));
        }
    }
    lines
}
