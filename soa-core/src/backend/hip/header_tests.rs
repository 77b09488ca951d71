//! Our declarations, as assertions in C++ that are compiled against AMD's own headers.

use std::ffi::{c_char, c_int, c_void};
use std::mem::offset_of;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::calls::*;
use crate::backend::gpu::skipping::skip;

/// How C++ writes the type that `T` stands for.
fn cpp<T>() -> String {
    fn translate(name: &str) -> String {
        if let Some(target) = name.strip_prefix("*mut ") {
            return format!("{}*", translate(target));
        }
        if let Some(target) = name.strip_prefix("*const ") {
            return format!("{} const*", translate(target));
        }
        if let Some((element, len)) = name.strip_prefix('[').and_then(|rest| rest.split_once("; "))
        {
            return format!("{}[{len}", translate(element));
        }
        let name = name.rsplit("::").next().unwrap();
        let known = [
            (std::any::type_name::<c_char>(), "char"),
            ("c_void", "void"),
            ("i32", "int"),
            ("u32", "unsigned"),
            ("u64", "unsigned long long"),
            ("usize", "size_t"),
            ("f32", "float"),
        ];
        known.into_iter().find(|(rust, _)| *rust == name).map_or(name, |(_, cpp)| cpp).to_owned()
    }
    translate(std::any::type_name::<T>())
}

/// Holds if the header has a function `name` of exactly this type, among any overloads.
fn has_type(name: &str, result: String, parameters: &[String]) -> String {
    format!("sizeof(static_cast<{result} (*)({})>(&{name})) > 0", parameters.join(", "))
}

fn has_layout<T>() -> String {
    format!(
        "sizeof({0}) == {1} && alignof({0}) == {2}",
        cpp::<T>(),
        size_of::<T>(),
        align_of::<T>()
    )
}

fn has_field<T, Field>(name: &str, offset: usize) -> Option<String> {
    let (owner, field) = (cpp::<T>(), cpp::<Field>());
    let claim = format!(
        "offsetof({owner}, {name}) == {offset} && std::is_same_v<decltype({owner}::{name}), {field}>"
    );
    (!name.starts_with('_')).then_some(claim)
}

/// What a table of declarations says of the header, as expressions of C++.
macro_rules! claims {
    (
        opaque { $($opaque:ident),* }
        enums { $($enum:ident),* }
        structs { $($struct:ident { $($field:ident: $field_type:ty),* })* }
        constants { $($constant:ident: $constant_type:ty = $value:literal;)* }
        queries { $($query:ident($($input:ty),*) -> $output:ty;)* }
        functions { $($function:ident($($argument:ident: $type:ty),*);)* }
    ) => {{
        // An opaque type is checked by each function that takes it.
        let mut all = vec![
            $(has_layout::<$enum>(),)*
            $(has_layout::<$struct>(),)*
            $(format!("{} == {}", stringify!($constant), $constant),)*
            $(has_type(stringify!($query), cpp::<$output>(), &[$(cpp::<$input>()),*]),)*
            $(has_type(stringify!($function), cpp::<hipError_t>(), &[$(cpp::<$type>()),*]),)*
        ];
        $($(all.extend(has_field::<$struct, $field_type>(stringify!($field), offset_of!($struct, $field)));)*)*
        all
    }};
}

/// The folders that `SOA_TEST_HIP_HEADERS` names, each of which has `hip/hip_runtime_api.h`.
fn header_folders() -> Vec<PathBuf> {
    let Some(folders) = env::var_os("SOA_TEST_HIP_HEADERS") else {
        skip(
            "run .ci/hip-headers and then this through .ci/with-cuda, or set SOA_TEST_HIP_HEADERS",
        );
        return Vec::new();
    };
    env::split_paths(&folders).collect()
}

/// Those of `claims` that the headers in `folder` refute.
fn refuted<'a>(claims: &'a [String], folder: &Path) -> Vec<&'a str> {
    let lines = String::from_iter(claims.iter().map(|claim| format!("static_assert({claim});\n")));
    let source = format!(
        "#include <hip/hip_runtime_api.h>\n#include <cstddef>\n#include <type_traits>\n#line 1 \"claim\"\n{lines}"
    );
    let file = tempfile::Builder::new().suffix(".cpp").tempfile().unwrap();
    fs::write(&file, source).unwrap();
    let mut compiler = Command::new("g++");
    compiler.args(["-std=c++17", "-fsyntax-only", "-w", "-D__HIP_PLATFORM_AMD__", "-I"]);
    let output = compiler.args([folder, file.path()]).output().expect("g++ is installed");
    let log = String::from_utf8_lossy(&output.stderr);
    let is_refuted = |line: &usize| log.contains(&format!("claim:{}:", line + 1));
    let refuted = Vec::from_iter((0..claims.len()).filter(is_refuted).map(|line| &*claims[line]));
    assert_eq!(output.status.success(), refuted.is_empty(), "{log}");
    refuted
}

#[test]
fn each_function_structure_and_constant_is_declared_as_in_amds_headers() {
    let claims = declarations!(claims);
    for folder in header_folders() {
        assert_eq!(refuted(&claims, &folder), [""; 0], "in {}", folder.display());
    }
}

#[test]
#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, reason = "as in the header")]
fn a_wrong_declaration_is_refuted() {
    #[repr(C)]
    struct hipMemsetParams {
        dst: *mut c_void,
        pitch: usize,
    }
    #[repr(C)]
    struct dim3 {
        x: c_int,
        y: u32,
        z: u32,
    }
    const hipStreamNonBlocking: u32 = 2;
    let claims = claims! {
        opaque {}
        enums {}
        structs { hipMemsetParams { dst: *mut c_void, pitch: usize } dim3 { x: c_int } }
        constants { hipStreamNonBlocking: u32 = 2; }
        queries { hipGetLastError() -> c_int; }
        functions {
            hipMalloc(start: *mut *mut c_void, bytes: u32);
            hipEventRecord(stream: *mut ihipStream_t, event: *mut ihipEvent_t);
        }
    };
    let is_right = |claim: &&str| claim.contains("sizeof(dim3)") || claim.contains("dst");
    let wrong = Vec::from_iter(claims.iter().map(String::as_str).filter(|claim| !is_right(claim)));
    assert_eq!(wrong.len(), 7);
    for folder in header_folders() {
        assert_eq!(refuted(&claims, &folder), wrong);
    }
}
