//! A kernel compiled for one layout of each table, or the reason why an adapter cannot run it.

use wgpu::{BufferBindingType, Features};

use super::context::{Context, one_line};
use crate::backend::gpu::Dispatch;
use crate::compiler::CompiledKernel;
use crate::compiler::ir::{Array, Block, Stmt};
use crate::compiler::wgsl::{Binding, Capabilities, Segments, Shader, Word, Workgroup};
use crate::scalar::PrimitiveType;
use crate::{AnyLayout, Error};

/// WGSL promises a thread 8 KiB, and no adapter tells how much more it has.
const MOST_ARRAY_BYTES: usize = 64 << 10;

/// All that a pipeline depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// Its address.
    compiled: usize,
    /// For each table.
    layouts: Vec<AnyLayout>,
    /// For each parameter.
    segments: Vec<Segments>,
    workgroup: Workgroup,
}

impl Key {
    pub(super) fn of(dispatch: &Dispatch<'_>) -> Self {
        let Dispatch { compiled, arguments, shape, .. } = dispatch;
        let segments = arguments.iter().enumerate().map(|(parameter, argument)| {
            match argument.table().map_or(1, |table| table.segments.len()) {
                1 => Segments::One,
                count if served(dispatch, parameter).is_none() => Segments::All(count),
                _ => Segments::Current,
            }
        });
        Self {
            compiled: std::ptr::from_ref(*compiled).addr(),
            layouts: dispatch.layouts(),
            segments: segments.collect(),
            workgroup: match &compiled.program.block {
                &Some(Block { threads, rows, .. }) => Workgroup { threads, rows },
                None => Workgroup::of(*shape),
            },
        }
    }
}

/// If the segments of a table take turns: the rows of the first that come before the table's own,
/// and the rows of `dispatch` that a whole one serves. They take turns only between blocks.
pub(super) fn served(dispatch: &Dispatch<'_>, parameter: usize) -> Option<(usize, usize)> {
    let table = Some(dispatch.table(parameter)).filter(|table| table.segments.len() > 1)?;
    let block = dispatch.compiled.program.block.as_ref().map_or(1, |block| block.rows as usize);
    let rows = dispatch.compiled.parameters[parameter].reach.served(table.segment_rows)?;
    (table.first.is_multiple_of(block) && rows.is_multiple_of(block)).then_some((table.first, rows))
}

pub(super) struct Pipeline {
    pub compiled: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub bindings: Vec<Binding>,
    pub words: Vec<Word>,
    pub workgroup: Workgroup,
    /// As [`Shader::spare_rows`].
    pub spare_rows: u32,
}

impl Pipeline {
    /// For `dispatch`, which is part of a launch of `kernel` and has this `key`.
    pub(super) fn new(
        context: &Context,
        kernel: &str,
        dispatch: &Dispatch<'_>,
        key: &Key,
    ) -> Result<Self, Error> {
        let capabilities = Capabilities {
            workgroup_bytes: context.limits.max_compute_workgroup_storage_size,
            may_cut_loops: context.is_software(),
            is_rough: context.restrictions.rough_arithmetic,
        };
        let compiled = dispatch.compiled;
        let shader =
            Shader::new(compiled, &dispatch.mappings(), &key.segments, key.workgroup, capabilities);
        if let Some(shortfall) = shortfall(context, compiled, key, &shader) {
            let reason = format!("kernel `{kernel}` needs {shortfall}, or the device `cpu`");
            return Err(Error::Unsupported { reason });
        }
        context.checked(format_args!("compiling `{kernel}`"), || {
            compile(&context.device, compiled.name, shader, key.workgroup)
        })
    }
}

/// What `compiled` needs and the device lacks, and what to use instead.
fn shortfall(
    context: &Context,
    compiled: &CompiledKernel,
    key: &Key,
    shader: &Shader,
) -> Option<String> {
    let (device, features) = (&context.info, context.device.features());
    let uses = |ty| compiled.program.uses(ty);
    let (limits, buffers) = (&context.limits, shader.bindings.len());
    // The uniform buffer counts against these two limits.
    let all_buffers = limits.max_buffers_and_acceleration_structures_per_shader_stage;
    let besides_uniforms = all_buffers.min(limits.max_bindings_per_bind_group).saturating_sub(1);
    let most_buffers = limits.max_storage_buffers_per_shader_stage.min(besides_uniforms) as usize;
    let bytes = 4 * shader.words.len() as u64;
    let most_bytes = limits.max_uniform_buffer_binding_size;
    let most_threads = context.most_threads();

    // naga takes 127 levels. Lavapipe takes more, but runs those beyond 80 without their conditions.
    // Both figures include the levels that the printer and the driver add.
    let most_depth = if context.is_software() { 70 } else { 120 };
    let depth = depth(&compiled.program.body);

    let array_bytes: usize = compiled.program.arrays.iter().map(Array::bytes).sum();
    let shared_bytes = compiled.program.block.as_ref().map_or(0, Block::shared_bytes);
    let most_shared = limits.max_compute_workgroup_storage_size as usize;

    // The sign, NaN and rounding of an `f64` are handled through its bits.
    let int64 =
        [PrimitiveType::U64, PrimitiveType::I64, PrimitiveType::F64].into_iter().find(|&t| uses(t));
    if uses(PrimitiveType::F64) && !features.contains(Features::SHADER_F64) {
        Some(format!("f64, which {device} lacks; use f32"))
    } else if let Some(ty) = int64.filter(|_| !features.contains(Features::SHADER_INT64)) {
        Some(format!("64-bit integers for its {ty}, which {device} lacks; use a 32-bit type"))
    } else if buffers > most_buffers {
        let indexed = compiled.parameters.iter().zip(&key.segments);
        let cut = indexed.filter_map(|(parameter, segments)| match segments {
            Segments::All(count) => Some(format!(
                "`{}` is indexed, and so large that it takes {count}, one for each of its segments; ",
                parameter.name
            )),
            _ => None,
        });
        let cut: String = cut.collect();
        Some(format!(
            "{buffers} storage buffers ({cut}one for each table, two for a scatter or an append, \
             up to three for jagged output, one for the length of each list that is read, and one if \
             it can fault or appends), and {device} has {most_buffers}; use fewer{} tables",
            if cut.is_empty() { "" } else { " or smaller" }
        ))
    } else if key.workgroup.threads > most_threads {
        let threads = key.workgroup.threads;
        Some(format!(
            "workgroups of {threads} as it is tuned, and {device} takes {most_threads}; use a smaller block"
        ))
    } else if shared_bytes > most_shared {
        Some(format!(
            "{shared_bytes} bytes of workgroup memory, and {device} has {most_shared}; use a device \
             with wgpu's default limits"
        ))
    } else if bytes > most_bytes {
        Some(format!(
            "{bytes} bytes of uniforms, and {device} has {most_bytes}; use `Rows` for large values"
        ))
    } else if array_bytes > MOST_ARRAY_BYTES {
        Some(format!(
            "{array_bytes} bytes of local arrays and constant tables for each row, and {device} takes \
             {MOST_ARRAY_BYTES}; make them shorter, or use `Rows` for a table"
        ))
    } else if depth > most_depth {
        Some(format!(
            "branches and loops nested {depth} deep, and {device} takes {most_depth}; use `Rows` or \
             an array in place of a long chain of cases"
        ))
    } else {
        None
    }
}

fn depth(block: &[Stmt]) -> usize {
    let depths = block.iter().map(|stmt| match stmt {
        Stmt::If(_, then, otherwise) => 1 + depth(then).max(depth(otherwise)),
        Stmt::Loop(body) | Stmt::Row(_, body) => 1 + depth(body),
        _ => 0,
    });
    depths.max().unwrap_or(0)
}

fn compile(
    device: &wgpu::Device,
    name: &str,
    shader: Shader,
    workgroup: Workgroup,
) -> Result<Pipeline, String> {
    let (label, Shader { source, bindings, words, spare_rows }) = (Some(name), shader);
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    // The error scope hears that the shader is wrong, but not why.
    let messages = pollster::block_on(module.get_compilation_info()).messages;
    let mut errors =
        messages.iter().filter(|m| m.message_type == wgpu::CompilationMessageType::Error);
    if let Some(error) = errors.next() {
        let cause = one_line(&error.message);
        return Err(format!(
            "{cause}; this is a bug in soa-core, so please report it and use another device"
        ));
    }

    let storage =
        bindings.iter().map(|one| BufferBindingType::Storage { read_only: !one.is_writable() });
    let entries: Vec<_> = (0..)
        .zip([BufferBindingType::Uniform].into_iter().chain(storage))
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        })
        .collect();
    let layout = device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&pipeline_layout),
        module: &module,
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            // A shader writes all of it before it reads any.
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    Ok(Pipeline { compiled, layout, bindings, words, workgroup, spare_rows })
}
