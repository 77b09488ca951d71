//! The entry point, which shares the rows out. Neighbouring threads have neighbouring rows.

use super::dialect::Wgsl;
use super::packing::QUAD;
use crate::compiler::LaunchShape;
use crate::compiler::ir::Block;
use crate::compiler::print::indented;
use crate::compiler::report::CUT_SHORT;

/// The threads of a workgroup, by default.
pub(crate) const WORKGROUP_SIZE: u32 = 128;

/// The work of one workgroup. Workgroups are numbered along x and then along y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Workgroup {
    pub threads: u32,
    /// A multiple of `threads` and a power of two, unless the program is a block program.
    pub rows: u32,
}

impl Workgroup {
    pub(crate) fn of(shape: LaunchShape) -> Self {
        let threads = shape.block.unwrap_or(WORKGROUP_SIZE);
        Self { threads, rows: threads * shape.rows_per_thread.unwrap_or(1) }
    }
}

/// The function `main`, which calls `row_function` for each row.
pub(super) fn entry_point(
    wgsl: &mut Wgsl<'_>,
    workgroup: Workgroup,
    row_function: &str,
    watches_loops: bool,
) -> String {
    let mut each_row = format!("{row_function}(row);\n");
    if wgsl.can_fault && wgsl.compiled.reports_faults {
        each_row += &format!("if fault != NO_FAULT {{\n    {}\n}}\n", wgsl.report("fault"));
    }
    if wgsl.can_fault && workgroup.rows > workgroup.threads {
        each_row += "fault = NO_FAULT;\n";
    }
    let mut work = match wgsl.packing.pending_words() {
        0 => independently(workgroup, &each_row),
        _ => together(wgsl, workgroup, &each_row),
    };
    if watches_loops {
        work += &canary(wgsl);
    }
    format!(
        "\
@compute @workgroup_size({})
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {{
    let group = id.y * grid.x + id.x;
{}}}
",
        workgroup.threads,
        indented(&work)
    )
}

/// The function `main` of a block program, which calls `thread_function` in each thread.
pub(super) fn block_entry_point(
    wgsl: &mut Wgsl<'_>,
    &Block { threads, rows, warp, .. }: &Block,
    thread_function: &str,
    watches_loops: bool,
) -> String {
    let (builtins, thread) = match warp {
        // Nothing says which invocations make up a subgroup, so they are numbered by that.
        Some(width) => (
            "@builtin(subgroup_id) warp: u32,\n    @builtin(subgroup_invocation_id) lane: u32,",
            format!("warp * {width}u + lane"),
        ),
        None => ("@builtin(local_invocation_index) thread: u32,", "thread".to_owned()),
    };
    let canary = watches_loops.then(|| format!("let row = block * {rows}u;\n{}", canary(wgsl)));
    format!(
        "\
@compute @workgroup_size({threads})
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    {builtins}
) {{
    let group = id.y * grid.x + id.x;
    if group > (launch.rows - 1u) / {rows}u {{
        return;
    }}
    let block = launch.first / {rows}u + group;
    {thread_function}(block, {thread});
{}}}
",
        indented(&canary.unwrap_or_default())
    )
}

/// Statements in which a thread does `each_row` for its rows, and waits for no other.
fn independently(Workgroup { threads, rows }: Workgroup, each_row: &str) -> String {
    let start = format!(
        "\
let offset = group * {rows}u + lane;
// The first test holds where `offset` has wrapped around.
if (group > launch.rows / {rows}u) | (offset >= launch.rows) {{
    return;
}}
let row = launch.first + offset;
"
    );
    if rows == threads {
        return start + each_row;
    }
    format!(
        "{start}\
for (var ahead = 0u; ahead < min({rows}u, launch.rows - offset); ahead += {threads}u) {{
    let row = launch.first + offset + ahead;
{}}}
",
        indented(each_row)
    )
}

/// As [`independently`], but after each row the workgroup stores the [packed](super::packing)
/// leaves. A barrier must be reached by all threads, so those without a row stay.
fn together(wgsl: &mut Wgsl<'_>, Workgroup { threads, rows }: Workgroup, each_row: &str) -> String {
    let (first, quads) = (wgsl.first_packed_row(), threads / QUAD);
    let stage = wgsl.stage_packed("lane");
    let turn = format!(
        "\
// This wraps around for a thread before the first row.
let offset = start + lane - skew;
if offset < launch.rows {{
    let row = launch.first + offset;
{}}}
{stage}if lane < {quads}u {{
    store_quad({QUAD}u * lane, {first} - skew + start + {QUAD}u * lane);
}}
",
        indented(each_row)
    );
    let turns = if rows == threads {
        format!("let start = group * {rows}u;\n{turn}")
    } else {
        format!(
            "\
let rows_here = min({rows}u, last - group * {rows}u + 1u);
for (var ahead = 0u; ahead < rows_here; ahead += {threads}u) {{
    let start = group * {rows}u + ahead;
{}    workgroupBarrier();
}}
",
            indented(&turn)
        )
    };
    format!(
        "\
// A workgroup starts on a multiple of {QUAD} rows, so that it shares no word with another.
let skew = {first} % {QUAD}u;
let last = skew + launch.rows - 1u;
if group > last / {rows}u {{
    return;
}}
let row = launch.first + clamp(group * {rows}u + lane, skew, last) - skew;
{turns}"
    )
}

/// Statements that find out whether the thread's loops ran to their ends. `row` is its first.
fn canary(wgsl: &mut Wgsl<'_>) -> String {
    format!(
        "\
// Once a driver's budget of iterations is spent, it ends every loop after one turn.
var turns = launch.zero;
while turns < 3u {{
    turns += 1u;
}}
if turns != 3u {{
    {}
}}
",
        wgsl.report(&format!("{CUT_SHORT}u"))
    )
}
