//! A hand-written WGSL kernel and a `#[kernel]` take turns on one table, on the program's own device.

use std::error::Error;

use soa_core::interop::Accessors;
use soa_core::prelude::*;
use soa_core::wgpu31::{self, wgpu};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Hit {
    charges: [f32; 3],
    total: f32,
}

#[kernel]
fn amplify(hit: &mut Hit, gain: f32) {
    hit.total *= gain;
}

const SHADER: &str = "
struct Segment { rows: u32, column_len: u32 }
@group(0) @binding(1) var<uniform> segment: Segment;

@compute @workgroup_size(64)
fn add_up(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= segment.rows { return; }
    let hit = hits_Row(id.x, segment.column_len);
    for (var pad = 0u; pad < 3u; pad++) {
        hits_set_total(hit, hits_get_total(hit) + hits_get_charges(hit, pad));
    }
}";

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let gpu = wgpu31::wrap(&device, &queue)?;

    // The shader stays as it is if this layout changes.
    let host: Table<Hit, Soa> =
        (0..1000).map(|row| Hit { charges: [row as f32, 2.0, 3.0], total: 1.0 }).collect();
    let source = Accessors::new::<Hit>("hits", host.layout())?.wgsl(0, 0) + SHADER;
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: Some("add_up"),
        compilation_options: Default::default(),
        cache: None,
    });

    let mut hits = gpu.upload(&host)?;
    amplify::launch(&gpu, &mut hits, 4.0)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    for segment in wgpu31::segments_mut(&mut hits)? {
        let rows = segment.rows.len() as u32;
        let uniforms = device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: [rows, segment.column_len].map(u32::to_le_bytes).as_flattened(),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: segment.binding() },
                wgpu::BindGroupEntry { binding: 1, resource: uniforms.as_entire_binding() },
            ],
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(rows.div_ceil(64), 1, 1);
    }
    queue.submit([encoder.finish()]);
    amplify::launch(&gpu, &mut hits, 0.5)?;

    let last = hits.download()?.read(999);
    println!("{last:?} on {}", gpu.info());
    assert_eq!(last.total, (4.0 + 999.0 + 2.0 + 3.0) * 0.5);
    Ok(())
}

#[test]
fn runs() {
    if soa_testing::device(soa_core::Backend::Wgpu).is_some() {
        main().unwrap();
    }
}
