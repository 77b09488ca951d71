//! AMD's machine code, read from a code object with comgr's disassembler.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::LazyLock;

use elf::ElfBytes;
use elf::endian::LittleEndian;
use libloading::Library;

/// One kernel of a code object.
#[derive(Debug)]
pub struct Kernel {
    /// Such as `v_mul_f32_e32 v1, v1, v2`.
    pub instructions: Vec<String>,
    /// The 64 bytes from which the GPU sets up a wave, as LLVM's "AMDGPU Usage" describes them.
    descriptor: Vec<u8>,
}

impl Kernel {
    pub fn read(image: &[u8], name: &str, gfx: &str) -> Self {
        let file = ElfBytes::<LittleEndian>::minimal_parse(image).unwrap();
        let (symbols, names) = file.symbol_table().unwrap().unwrap();
        let bytes_of = |name: &str| {
            let mut symbols = symbols.iter();
            let symbol = symbols.find(|one| names.get(one.st_name as usize).unwrap() == name);
            let symbol = symbol.unwrap_or_else(|| panic!("there is no symbol `{name}`"));
            let section = file.section_headers().unwrap().get(symbol.st_shndx.into()).unwrap();
            let start = symbol.st_value - section.sh_addr + section.sh_offset;
            &image[start as usize..][..symbol.st_size as usize]
        };
        let descriptor = bytes_of(&format!("{name}.kd")).to_vec();
        Self { instructions: disassemble(bytes_of(name), gfx), descriptor }
    }

    /// The instructions whose names start with any of `starts`. RDNA 3 can have two in one.
    pub fn count(&self, starts: &[&str]) -> usize {
        let all = self.instructions.iter().flat_map(|both| both.split(" :: "));
        let all = all.map(|one| one.replace("v_dual_", "v_"));
        all.filter(|one| starts.iter().any(|start| one.starts_with(start))).count()
    }

    /// Whether `f32`, and then `f64`, keep subnormal operands and results.
    pub fn keeps_subnormals(&self) -> [bool; 2] {
        [16, 18].map(|bit| self.field(48, bit, 2) == 3)
    }

    pub fn rounds_to_nearest_even(&self) -> bool {
        self.field(48, 12, 4) == 0
    }

    pub fn wave_width(&self) -> u32 {
        if self.field(56, 10, 1) == 1 { 32 } else { 64 }
    }

    fn field(&self, byte: usize, bit: u32, width: u32) -> u32 {
        let word = u32::from_le_bytes(*self.descriptor[byte..].first_chunk().unwrap());
        (word >> bit) & ((1 << width) - 1)
    }
}

struct Listing<'a> {
    code: &'a [u8],
    instructions: Vec<String>,
}

type Read = unsafe extern "C" fn(u64, *mut u8, u64, *mut Listing<'_>) -> u64;
type Print = unsafe extern "C" fn(*const c_char, *mut Listing<'_>);
type Annotate = extern "C" fn(u64, *mut c_void);
type Create = unsafe extern "C" fn(*const c_char, Read, Print, Annotate, *mut u64) -> c_int;
type Next = unsafe extern "C" fn(u64, u64, *mut Listing<'_>, *mut u64) -> c_int;
type Destroy = unsafe extern "C" fn(u64) -> c_int;

unsafe extern "C" fn read(from: u64, to: *mut u8, len: u64, listing: *mut Listing<'_>) -> u64 {
    // SAFETY: comgr passes on the listing that it was given, and has room for `len` bytes.
    unsafe {
        let rest = &(&*listing).code[from as usize..];
        let len = rest.len().min(len as usize);
        to.copy_from(rest.as_ptr(), len);
        len as u64
    }
}

unsafe extern "C" fn print(text: *const c_char, listing: *mut Listing<'_>) {
    // SAFETY: as in `read`, and the text ends with a NUL.
    unsafe { (*listing).instructions.push(CStr::from_ptr(text).to_string_lossy().trim().into()) }
}

extern "C" fn annotate(_: u64, _: *mut c_void) {}

fn disassemble(code: &[u8], gfx: &str) -> Vec<String> {
    static COMGR: LazyLock<Library> = LazyLock::new(|| {
        let folder = soa_testing::real_rocm().expect("it has compiled the code").join("lib");
        let mut files = [3, 2].map(|n| folder.join(format!("libamd_comgr.so.{n}"))).into_iter();
        // SAFETY: it is comgr, which hiprtc has loaded already.
        unsafe { Library::new(files.find(|file| file.exists()).unwrap()) }.unwrap()
    });
    let isa = CString::new(format!("amdgcn-amd-amdhsa--{gfx}")).unwrap();
    let mut listing = Listing { code, instructions: Vec::new() };
    let (mut info, mut address, mut len) = (0, 0, 0);
    // SAFETY: the signatures are those of `amd_comgr.h`, and the listing outlives the calls.
    unsafe {
        let create = COMGR.get::<Create>("amd_comgr_create_disassembly_info").unwrap();
        let next = COMGR.get::<Next>("amd_comgr_disassemble_instruction").unwrap();
        assert_eq!(create(isa.as_ptr(), read, print, annotate, &raw mut info), 0);
        while address < code.len() as u64 {
            assert_eq!(next(info, address, &raw mut listing, &raw mut len), 0, "at {address}");
            address += len;
        }
        COMGR.get::<Destroy>("amd_comgr_destroy_disassembly_info").unwrap()(info);
    }
    listing.instructions
}
