//! Whether AMD's machine code rounds each operation of a kernel as the CPU does.
//!
//! A right quotient or root is made of an estimate and fused steps, so a search of a whole kernel for
//! those would say nothing. Each value that the kernel stores is compiled as a kernel of its own, and
//! may have only what its one operation needs.

use soa_core::raw::hip::HipCompiler;
use soa_core::{AnyLayout, KernelHandle, Math};

use super::gfx::Kernel;

const FUSED: &[&str] = &[
    "v_fma",
    "v_pk_fma",
    "v_mad_f",
    "v_mad_legacy",
    "v_mad_mix",
    "v_mac",
    "v_madak",
    "v_madmk",
    "v_dot",
];
const ESTIMATES: &[&str] = &["v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"];
const MODE_CHANGES: &[&str] = &["s_setreg", "s_denorm_mode", "s_round_mode"];

/// What is wrong with the code of the kernel `every_op` on the type `ty`, if it is compiled with
/// `more` options. `results` are the expressions of its array of that name.
pub fn flaws<D>(
    hiprtc: &HipCompiler,
    (kernel, ty, results): (KernelHandle<D>, &str, &[&str]),
    gfx: &str,
    more: &[&str],
) -> Vec<String> {
    let sources = kernel.hip_sources(gfx, &AnyLayout::Soa, Math::Exact, Default::default());
    let (source, fields) = one_kernel_for_each_store(&sources.unwrap()[0].text);
    assert!(fields.len() > results.len(), "{fields:?}");
    let compiled = hiprtc.code_with(&source, gfx, more).unwrap_or_else(|log| panic!("{log}"));
    assert_eq!(compiled.log, "");
    let flaws = fields.iter().enumerate().filter_map(|(nth, field)| {
        let index = field.strip_prefix("results[").and_then(|rest| rest.strip_suffix(']'));
        let operation = index.map_or(&**field, |index| results[index.parse::<usize>().unwrap()]);
        let code = Kernel::read(&compiled.image, &format!("part{nth}"), gfx);
        flaw(&code, ty, operation).map(|flaw| format!("{operation}: {flaw}"))
    });
    flaws.collect()
}

/// A source with the kernels `part0`, `part1` and so on, and the field that each stores.
fn one_kernel_for_each_store(source: &str) -> (String, Vec<String>) {
    let (head, kernel) = source.split_at(source.find("extern \"C\"").unwrap());
    let stored = |line: &str| Some(line.split_once(";  // row.")?.1.to_owned());
    let fields = Vec::from_iter(kernel.lines().filter_map(stored));
    let parts = fields.iter().enumerate().map(|(nth, field)| {
        let lines = kernel.lines().filter(|line| stored(line).is_none_or(|other| other == *field));
        Vec::from_iter(lines).join("\n").replace("every_op_kernel", &format!("part{nth}"))
    });
    (head.to_owned() + &Vec::from_iter(parts).join("\n"), fields)
}

fn flaw(code: &Kernel, ty: &str, operation: &str) -> Option<&'static str> {
    if code.keeps_subnormals() != [true; 2] {
        return Some("flushes subnormal numbers");
    }
    if !code.rounds_to_nearest_even() || code.count(MODE_CHANGES) > 0 {
        return Some("has another mode of rounding");
    }
    if code.count(&["global_store"]) == 0 || code.count(&["s_swappc"]) > 0 {
        return Some("is not all in its kernel");
    }
    let (fused, estimates) = (code.count(FUSED), code.count(ESTIMATES));
    let unless = |holds: bool, flaw| (!holds).then_some(flaw);
    // How `stringify!` spaces an expression is up to rustc.
    let operation = operation.replace(' ', "");
    match (ty.starts_with('f'), operation.as_str()) {
        // The hardware's steps around the estimate scale the operands, and round the last sum once.
        (true, "a/b") => {
            let steps = ["v_div_scale", "v_div_fmas", "v_div_fixup"].map(|op| code.count(&[op]));
            unless(steps == [2, 1, 1] && estimates == 1 && fused >= 5, "is only estimated")
        }
        // In `f32`, two residuals choose among the estimate and its neighbours. `f64` iterates.
        (true, "a.sqrt()") => {
            let least = if ty == "f32" { 2 } else { 7 };
            unless(estimates == 1 && fused >= least, "is only estimated")
        }
        // This is the library's long division. An `frem` would be `a - b * trunc(a / b)`, with no loop.
        (true, "a%b") => {
            let has_loop = code.count(&["s_cbranch"]) > 0 && code.count(&["v_frexp_exp"]) >= 2;
            unless(has_loop && code.count(&["v_trunc"]) == 0, "is only estimated")
        }
        (true, "a.mul_add(b,a)") => unless((fused, estimates) == (1, 0), "does not round once"),
        // These are casts to 64 bits. One fused step takes off the high word, which is exact.
        (true, "unsigned.3" | "signed.3") => unless(fused <= 1 && estimates == 0, "is not exact"),
        // An estimate of a quotient is corrected in integers, and no option changes that.
        (false, _) if operation.contains("a/b") || operation.contains("a%b") => None,
        _ if fused > 0 => Some("is fused"),
        _ => unless(estimates == 0, "is only estimated"),
    }
}
