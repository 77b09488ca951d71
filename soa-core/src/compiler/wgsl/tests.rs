//! What the source holds and binds. What it computes is tested by running it.

use super::{Binding, Capabilities, Segments, Shader, Workgroup};
use crate::compiler::LaunchShape;
use crate::compiler::ir::Style;
use crate::compiler::recorder::Pass;
use crate::kernel::Role;
use crate::layout::Mapping;
use crate::plan::{conversion, placement};
use crate::prelude::*;
use crate::{AnyLayout, KernelHandle, Schema};

const GPU: Capabilities =
    Capabilities { workgroup_bytes: 16 << 10, may_cut_loops: false, is_rough: false };

#[derive(Clone, Copy, Record)]
struct Hit {
    position: [f32; 2],
    layer: u8,
    module: u32,
}

#[kernel]
fn shift(hit: &mut Hit, step: f32) {
    let moved = hit.position[1] + step;
    hit.position[1] = moved * moved;
    hit.layer += 1;
}

#[kernel]
fn climb(hit: &mut Hit, others: Rows<Hit>) {
    while hit.module < others.len() {
        hit.module += 2;
    }
}

fn shader<D>(handle: KernelHandle<D>, layout: &str, capabilities: Capabilities) -> Shader {
    styled(handle, layout, capabilities, Style::Exact)
}

fn styled<D>(
    handle: KernelHandle<D>,
    layout: &str,
    capabilities: Capabilities,
    style: Style,
) -> Shader {
    let mappings: Vec<_> = (handle.kernel.parameters.iter())
        .map(|parameter| {
            let mapping = Mapping::new(parameter.schema, layout.parse().unwrap(), 1);
            mapping.filter(|_| parameter.role != Role::Uniform)
        })
        .collect();
    Shader::new(
        handle.kernel.compiled(style, Pass::Write),
        &mappings.iter().map(Option::as_ref).collect::<Vec<_>>(),
        &vec![Segments::One; mappings.len()],
        Workgroup::of(LaunchShape::default()),
        capabilities,
    )
}

fn first_table(atomic: bool) -> Binding {
    Binding::Table { parameter: 0, segment: None, writable: true, atomic }
}

#[test]
fn the_source_keeps_the_users_names() {
    let source = shader(shift::kernel(), "soa", GPU).source;
    for name in ["fn shift_row(", "let moved_", "launch.step_", "store_hit_position_1("] {
        assert!(source.contains(name), "no `{name}` in:\n{source}");
    }
}

#[test]
fn a_kernel_without_faults_or_shared_words_pays_for_neither() {
    let Shader { source, bindings, .. } = shader(shift::kernel(), "aos", GPU);
    assert_eq!(bindings, [first_table(false)]);
    assert!(!source.contains("atomic") && !source.contains("fault"), "{source}");
}

/// How often the function of a row calls `exact_f32`, and how often `apart_f32`.
fn barriers<D>(handle: KernelHandle<D>, style: Style) -> [usize; 2] {
    let source = styled(handle, "soa", GPU, style).source;
    let (_, rest) = source.split_once("_row(row: u32) {").unwrap();
    let (row, _) = rest.split_once("\n}\n").unwrap();
    ["exact_f32(", "apart_f32("].map(|call| row.matches(call).count())
}

#[test]
fn only_the_exact_style_keeps_a_driver_from_fusing() {
    // After the sum, and not after the product, which is only stored.
    assert_eq!(barriers(shift::kernel(), Style::Exact), [1, 0]);
    assert_eq!(barriers(shift::kernel(), Style::Guarded), [0, 0]);
}

#[kernel]
fn unrelated(hit: &mut Hit, step: f32) {
    let [x, y] = hit.position;
    hit.position = [(x * step).abs() - y * step, 2.5];
}

#[kernel]
fn chosen(hit: &mut Hit, step: f32) {
    let mut x = hit.position[0];
    if hit.module > 0 {
        x += step;
    }
    hit.position[1] = x;
}

#[kernel]
fn repeated(hit: &mut Hit, step: f32) {
    for _ in 0..hit.module {
        hit.position[0] += step;
    }
}

#[kernel]
fn compared(hit: &mut Hit, step: f32) {
    hit.module = (hit.position[0] * step < 2.5) as u32;
}

#[test]
fn a_barrier_stands_only_where_a_driver_could_rewrite_something() {
    assert_eq!(barriers(unrelated::kernel(), Style::Exact), [0, 1]);
    assert_eq!(barriers(chosen::kernel(), Style::Exact), [1, 0]);
    assert_eq!(barriers(repeated::kernel(), Style::Exact), [1, 0]);
    assert_eq!(barriers(compared::kernel(), Style::Exact), [1, 0]);
}

#[kernel]
fn flag(hit: &mut Hit) {
    hit.layer = (hit.module > 7) as u8;
}

#[test]
fn neighbouring_rows_store_whole_words_through_one_binding() {
    for layout in ["soa", "aosoa2", "aosoa8"] {
        let Shader { source, bindings, .. } = shader(flag::kernel(), layout, GPU);
        assert_eq!(bindings, [first_table(false)]);
        assert!(source.contains("workgroupBarrier") && !source.contains("storageBarrier"));
        assert!(shader(shift::kernel(), layout, GPU).source.contains("storageBarrier"));
    }
}

#[test]
fn a_conversion_stores_whole_words_and_a_placement_cannot() {
    let schema = Schema::of::<Hit>();
    let [aos, soa] = [AnyLayout::Aos, AnyLayout::Soa].map(|one| Mapping::new(schema, one, 1));
    let places = Some(Mapping::of_structs(Schema::of::<u32>()));
    let has_atomics = |compiled, last: &[_]| {
        let mappings = [&[aos.as_ref(), soa.as_ref()], last].concat();
        let workgroup = Workgroup::of(LaunchShape::default());
        let shader = Shader::new(compiled, &mappings, &[Segments::One; 4], workgroup, GPU);
        shader.source.contains("atomic")
    };
    assert!(!has_atomics(conversion(schema, &schema.choose_all()), &[None, None]));
    assert!(has_atomics(placement(schema), &[places]));
}

#[test]
fn where_words_cannot_be_put_together_the_one_binding_is_atomic() {
    let cramped = Capabilities { workgroup_bytes: 511, ..GPU };
    assert_eq!(shader(shift::kernel(), "soa", cramped).bindings, [first_table(true)]);
    assert_eq!(shader(shift::kernel(), "aosoa3", GPU).bindings, [first_table(true)]);
}

#[test]
fn only_a_loop_on_a_software_adapter_is_watched() {
    let software = Capabilities { may_cut_loops: true, ..GPU };
    let watched = [first_table(false), Binding::Reports];
    assert_eq!(shader(climb::kernel(), "aos", software).bindings, watched);
    assert_eq!(shader(climb::kernel(), "aos", GPU).bindings, [first_table(false)]);
    assert_eq!(shader(shift::kernel(), "aos", software).bindings, [first_table(false)]);
}

#[derive(Clone, Copy, Record)]
struct Cell {
    energy: f32,
    gain: f32,
    state: u32,
}

#[kernel]
fn amplify(cell: &mut Cell) {
    if cell.energy > 1.0 {
        cell.energy *= cell.gain;
        cell.state = 1;
    }
}

#[kernel]
fn amplify_and_divide(cell: &mut Cell, by: u32) {
    if cell.energy > 1.0 {
        cell.energy *= cell.gain;
    }
    cell.state /= by;
}

#[kernel]
fn drain(cell: &mut Cell) {
    while cell.energy > 1.0 {
        cell.energy *= cell.gain;
    }
}

/// The loads and stores of a row in their order, each with the number of blocks around it.
fn accesses<D>(handle: KernelHandle<D>) -> Vec<String> {
    let source = shader(handle, "soa", GPU).source;
    let calls = source.lines().filter_map(|line| {
        let mut words = line.split([' ', '(']);
        let name = words.find(|word| word.starts_with("load_") || word.starts_with("store_"))?;
        let depth = (line.len() - line.trim_start().len()).checked_sub(4)? / 4;
        Some(format!("{name} {depth}"))
    });
    calls.collect()
}

#[test]
fn a_field_is_loaded_and_stored_only_in_the_branch_that_needs_it() {
    let expected =
        ["load_cell_energy 0", "load_cell_gain 1", "store_cell_energy 1", "store_cell_state 1"];
    assert_eq!(accesses(amplify::kernel()), expected);
}

#[test]
fn a_row_that_can_fault_stores_last() {
    let all = accesses(amplify_and_divide::kernel());
    assert_eq!(all[2..], ["load_cell_gain 1", "store_cell_energy 0", "store_cell_state 0"]);
}

#[test]
fn no_load_or_store_moves_into_a_loop() {
    let expected = ["load_cell_energy 0", "load_cell_gain 0", "store_cell_energy 0"];
    assert_eq!(accesses(drain::kernel()), expected);
}

#[test]
fn a_narrow_leaf_beside_padding_is_stored_without_a_load() {
    let source = shader(shift::kernel(), "aos", GPU).source;
    assert!(source.contains("let old = 0u;"), "{source}");
}
