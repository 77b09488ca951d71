//! Runs expressions on adapters, and lists those that break their [`Rule`].

use super::rule::{Rule, evaluate};
use super::{operand, operands};
use crate::backend::Argument;
use crate::backend::gpu::{Dispatch, GpuDriver};
use crate::backend::wgpu::adapters::list;
use crate::backend::wgpu::driver::Wgpu;
use crate::backend::wgpu::{say_skipped, skip};
use crate::compiler::ir::{Expr, LeafId, Program, Stmt, Style};
use crate::compiler::{Access, CompiledKernel, Parameter};
use crate::device::RawDeviceTable;
use crate::kernel::Role;
use crate::scalar::PrimitiveType::{self, F64};
use crate::scalar::with_primitive;
use crate::table::RawTable;
use crate::{AnyLayout, Device, DeviceKind, Schema};

/// The results that one kernel stores.
const RESULTS: usize = 32;

/// The best adapter, and a software one if that is another.
pub(super) fn devices() -> Vec<Device> {
    // As `not_in!(Unoptimised, ..)`.
    if std::env::var("SOA_TEST_STAGE").is_ok_and(|stage| stage == "unoptimised") {
        say_skipped("it compiles many shaders");
        return Vec::new();
    }
    let adapters = list().inspect_err(|why| skip(why)).unwrap_or_default();
    let software = adapters.iter().skip(1).find(|info| info.kind == DeviceKind::Software);
    let chosen = adapters.first().into_iter().chain(software);
    chosen.map(|info| Device::open(&info.id).unwrap()).collect()
}

fn table(schema: &'static Schema, rows: usize) -> RawTable {
    let mut table = RawTable::with_capacity(schema, AnyLayout::Soa, rows).unwrap();
    table.push_defaults(rows).unwrap();
    table
}

/// The table in which a kernel has stored `results`, which have one type.
pub(super) fn run(device: &Device, input: &RawDeviceTable, results: &[Expr]) -> RawTable {
    let schema = with_primitive!(results[0].ty, P => Schema::of::<[P; RESULTS]>());
    let parameter = |name, role, schema: &'static Schema| {
        let written = role == Role::RowMut;
        let access = Access { read: !written, loaded: !written, written, atomic: false };
        Parameter {
            access: vec![access; schema.leaves().len()],
            ..Parameter::new(name, role, schema)
        }
    };
    let stores = results.iter().cloned().enumerate();
    let body =
        stores.map(|(leaf, expr)| Stmt::Store(LeafId { parameter: 1, leaf }, expr)).collect();
    let compiled = Box::leak(Box::new(CompiledKernel {
        refusal: None,
        name: "operations",
        parameters: vec![
            parameter("input", Role::Row, input.mapping().schema()),
            parameter("output", Role::RowMut, schema),
        ],
        program: Program { body, ..Program::default() },
        style: Style::Exact,
        reports_faults: true,
    }));
    let output = RawDeviceTable::upload(device, &table(schema, input.len())).unwrap();
    let arguments = [input, &output].map(|table| Argument::Table(table.stored())).into();
    let dispatch =
        Dispatch { compiled, rows: input.len() as u32, shape: Default::default(), arguments };
    // SAFETY: both tables have these rows.
    unsafe { driver(device).gpu.dispatch("operations", &[dispatch], false) }.unwrap();
    output.download().unwrap()
}

pub(super) fn upload(device: &Device, ty: PrimitiveType, rows: &[[u64; 2]]) -> RawDeviceTable {
    let mut table = table(with_primitive!(ty, P => Schema::of::<[P; 2]>()), rows.len());
    for (index, row) in rows.iter().enumerate() {
        (0..2).for_each(|leaf| table.set_bits(index, leaf, row[leaf]));
    }
    RawDeviceTable::upload(device, &table).unwrap()
}

/// Checks the expressions that `build` makes of two operands, for each of `types`.
pub(super) fn check(types: &[PrimitiveType], build: impl Fn(&Expr, &Expr) -> Vec<Expr>) {
    for device in devices() {
        let wrong = mistakes(&device, Rule::of(&device), types, &build);
        assert!(wrong.is_empty(), "on {device:?}:\n{}", wrong.join("\n"));
    }
}

/// The first row in which each expression breaks `rule`. Types that the adapter lacks are left out.
pub(super) fn mistakes(
    device: &Device,
    rule: Rule,
    types: &[PrimitiveType],
    build: impl Fn(&Expr, &Expr) -> Vec<Expr>,
) -> Vec<String> {
    let features = driver(device).gpu.backend.context.device.features();
    let has = |ty: PrimitiveType| {
        (ty.size() < 8 || features.contains(wgpu::Features::SHADER_INT64))
            && (ty != F64 || features.contains(wgpu::Features::SHADER_F64))
    };
    let mut wrong = Vec::new();
    for &ty in types {
        let rows = operands(ty);
        let input = upload(device, ty, &rows);
        let mut results = build(&operand(ty, 0), &operand(ty, 1));
        results.retain(|expr| {
            let mut has_all = true;
            expr.walk(&mut |inner| has_all &= has(inner.ty));
            has_all
        });
        results.sort_by_key(|expr| expr.ty as u8);
        for results in results.chunk_by(|a, b| a.ty == b.ty).flat_map(|all| all.chunks(RESULTS)) {
            let output = run(device, &input, results);
            wrong.extend(results.iter().enumerate().filter_map(|(leaf, expr)| {
                rows.iter().enumerate().find_map(|(index, &row)| {
                    let (got, want) = (output.bits(index, leaf), evaluate(expr, row, rule)?);
                    let is_wrong = !rule.accepts(expr, got, want);
                    is_wrong.then(|| format!("{expr:x?} of {row:x?}: {got:x}, not {want:x}"))
                })
            }));
        }
    }
    wrong
}

fn driver(device: &Device) -> &GpuDriver<Wgpu> {
    GpuDriver::of(&*device.driver).unwrap()
}
