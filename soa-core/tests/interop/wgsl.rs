//! The WGSL module, run on a device.

use soa_core::interop::Accessors;
use soa_core::prelude::*;
use soa_core::wgpu31::{self, wgpu};
use soa_core::{AnyLayout, Backend};

use crate::records::{Era, Mask, Odd, Side, bits, layouts, probes, rows, table};
use crate::tagged;
use crate::wrapping::own_device;

#[derive(Clone, Copy, Record)]
struct Bits(u64);

/// For each WGSL type, to and from the bits of a probe. A wrong type does not compile.
const NARROW: &str = "
fn from_bool(v: bool) -> vec2u { return vec2u(u32(v), 0u); }
fn from_u32(v: u32) -> vec2u { return vec2u(v, 0u); }
fn from_i32(v: i32) -> vec2u { return bitcast<vec2u>(vec2i(v, v >> 31u)); }
fn from_f32(v: f32) -> vec2u { return vec2u(bitcast<u32>(v), 0u); }
fn from_vec2u(v: vec2u) -> vec2u { return v; }
fn to_bool(b: vec2u) -> bool { return b.x != 0u; }
fn to_u32(b: vec2u) -> u32 { return b.x; }
fn to_i32(b: vec2u) -> i32 { return bitcast<i32>(b.x); }
fn to_f32(b: vec2u) -> f32 { return bitcast<f32>(b.x); }
fn to_vec2u(b: vec2u) -> vec2u { return b; }";
const AS_64_BITS: &str = "
fn from_u64(v: u64) -> vec2u { return vec2u(u32(v), u32(v >> 32u)); }
fn from_i64(v: i64) -> vec2u { return from_u64(bitcast<u64>(v)); }
fn from_f64(v: f64) -> vec2u { return from_u64(bitcast<u64>(v)); }
fn to_u64(b: vec2u) -> u64 { return u64(b.x) | (u64(b.y) << 32u); }
fn to_i64(b: vec2u) -> i64 { return bitcast<i64>(to_u64(b)); }
fn to_f64(b: vec2u) -> f64 { return bitcast<f64>(to_u64(b)); }";

/// Runs `body` once for each row of `odd`, with `at` as the row, and `bits` beside it.
fn dispatch<T: Record>(
    source: &str,
    body: &str,
    odd: &mut DeviceTable<T, AnyLayout>,
    bits: &mut DeviceTable<Bits, Aos>,
) {
    let owner = odd.device().clone();
    let (device, queue) = wgpu31::device_and_queue(&owner).unwrap();
    let odd = wgpu31::segments_mut(odd).unwrap().remove(0);
    let bits = wgpu31::segments_mut(bits).unwrap().remove(0);
    let (len, column_len) = (odd.rows.len(), odd.column_len);
    let source = format!(
        "{source}
        @group(0) @binding(1) var<storage, read_write> bits: array<vec2u>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
            if id.x >= {len}u {{ return; }}
            let at = odd_Row(id.x, {column_len}u);
            {body}
        }}"
    );
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let messages = pollster::block_on(module.get_compilation_info()).messages;
    assert!(messages.is_empty(), "{}", messages[0].message);
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[(0, odd.binding()), (1, bits.binding())]
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(len.div_ceil(64) as u32, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    assert!(pollster::block_on(scope.pop()).inspect(|error| eprintln!("{error}")).is_none());
}

fn upload_bits(device: &Device, bits: Vec<u64>) -> DeviceTable<Bits, Aos> {
    device.upload(&bits.into_iter().map(Bits).collect()).unwrap()
}

fn download_bits(bits: &DeviceTable<Bits, Aos>) -> Vec<u64> {
    bits.download().unwrap().to_vec().iter().map(|bits| bits.0).collect()
}

/// Has all rows at once read each of their leaves and, if `writes`, replace it.
fn exchange(device: &Device, layout: &AnyLayout, wide: bool, writes: bool) {
    let accessors = Accessors::new::<Odd>("odd", layout).unwrap();
    let accessors = if writes { accessors } else { accessors.read_only() };
    let source = if wide {
        format!("enable wgpu_f64;{}{NARROW}{AS_64_BITS}", accessors.with_64_bit_types().wgsl(0, 0))
    } else {
        format!("{}{NARROW}", accessors.wgsl(0, 0))
    };
    let (before, after) = (rows(1001, 1), rows(1001, 2));
    let (probes, mut body) = (probes(&before[0]), String::new());
    for (index, probe) in probes.iter().enumerate() {
        let ty = match probe.ty {
            "u8" | "u16" => "u32",
            "i8" | "i16" => "i32",
            "u64" | "i64" | "f64" if !wide => "vec2u",
            same => same,
        };
        // `id.y` is 0, but only at run time.
        let at = probe.indices.iter().fold("at".to_owned(), |at, i| format!("{at}, id.y + {i}u"));
        let (name, slot) = (probe.name, format!("bits[id.x * {}u + {index}u]", probes.len()));
        let set = format!("odd_set_{name}({at}, to_{ty}({slot}));");
        let set = if writes { &set } else { "" };
        body += &format!("{{ let old = odd_get_{name}({at}); {set} {slot} = from_{ty}(old); }}\n");
    }

    let mut odd = device.upload(&table(&before, layout)).unwrap();
    let mut exchanged = upload_bits(device, bits(&after));
    dispatch(&source, &body, &mut odd, &mut exchanged);
    assert!(download_bits(&exchanged) == bits(&before), "read as {layout:?}");
    let expected = if writes { after } else { before };
    assert!(odd.download().unwrap().to_vec() == expected, "written as {layout:?}");
}

#[test]
fn wgsl_and_rust_read_what_the_other_wrote_in_every_layout_without_any_feature() {
    let Some((device, queue)) = own_device(wgpu::Limits::default()) else { return };
    let device = wgpu31::wrap(&device, &queue).unwrap();
    for layout in layouts() {
        exchange(&device, &layout, false, true);
    }
    exchange(&device, &AnyLayout::Soa, false, false);
}

fn device_with_64_bits() -> Option<Device> {
    let device = soa_testing::device(Backend::Wgpu)?;
    let needed = wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64;
    if !wgpu31::device_and_queue(&device).unwrap().0.features().contains(needed) {
        soa_testing::skip("the adapter lacks f64 or 64-bit integers; use lavapipe");
        return None;
    }
    Some(device)
}

#[test]
fn fields_of_64_bits_can_have_their_own_types() {
    let Some(device) = device_with_64_bits() else { return };
    exchange(&device, &AnyLayout::Soa, true, true);
}

#[test]
fn an_enums_constants_are_its_variants() {
    let Some(device) = device_with_64_bits() else { return };
    let accessors = Accessors::new::<Odd>("odd", &Soa).unwrap();
    let body = "
        odd_set_side(at, odd_enum_side_Backward);
        odd_set_era(at, odd_enum_era_First);
        odd_set_mask(at, odd_enum_mask_All);
        if bits[0].x == id.x { odd_set_era(at, odd_enum_era_Last); }";
    let as_words = accessors.wgsl(0, 0);
    let typed = format!("enable wgpu_f64;{}", accessors.with_64_bit_types().wgsl(0, 0));
    for source in [as_words, typed] {
        let mut odd = device.upload(&table(&rows(20, 1), &AnyLayout::Soa)).unwrap();
        dispatch(&source, body, &mut odd, &mut upload_bits(&device, vec![7]));
        for (index, row) in odd.download().unwrap().to_vec().into_iter().enumerate() {
            let era = if index == 7 { Era::Last } else { Era::First };
            assert_eq!((row.side, row.era, row.mask), (Side::Backward, era, Mask::All));
        }
    }
}

#[test]
fn an_index_past_the_end_and_a_value_too_wide_stay_in_their_field() {
    let Some(device) = soa_testing::device(Backend::Wgpu) else { return };
    let source = Accessors::new::<Odd>("odd", &Aos).unwrap().wgsl(0, 0);
    let body = "odd_set_cov(at, 7u, 1000u, 0.5); odd_set_clusters_pads(at, 0u, 0u, bits[0].x);";
    let mut expected = rows(9, 1);
    let mut odd = device.upload(&table(&expected, &AnyLayout::Aos)).unwrap();
    dispatch(&source, body, &mut odd, &mut upload_bits(&device, vec![0xffff_ff07]));
    for row in &mut expected {
        (row.cov[1][2], row.clusters[0].pads[0]) = (0.5, 7);
    }
    assert_eq!(odd.download().unwrap().to_vec(), expected);
}

#[test]
fn options_and_variants_are_read_and_written_through_their_tags() {
    let Some(device) = soa_testing::device(Backend::Wgpu) else { return };
    let body = "
        let had_mother = odd_get_mother_is_some(at);
        odd_set_surface(at, select(odd_enum_surface_Nowhere, odd_enum_surface_Plane, had_mother));
        odd_set_surface_Plane_z(at, f32(odd_get_mother(at)));
        odd_set_mother_is_some(at, odd_get_times_is_some(at, 1u));
        odd_set_mother(at, odd_get_times(at, 1u) + bits[0].x);";
    for layout in tagged::layouts() {
        let source = Accessors::new::<tagged::Hit>("odd", &layout).unwrap().wgsl(0, 0);
        let mut hits = device.upload(&tagged::table(&layout)).unwrap();
        dispatch(&source, body, &mut hits, &mut upload_bits(&device, vec![1]));
        assert_eq!(hits.download().unwrap().to_vec(), tagged::changed(), "{layout:?}");
    }
}
