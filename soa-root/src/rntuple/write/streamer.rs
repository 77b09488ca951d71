//! ROOT's own serialisation, as far as a file needs it to hold and describe an anchor.

use twox_hash::XxHash3_64;

use crate::rntuple::anchor::{CLASS, Link};

/// ROOT's default for the most bytes in one key. No page or envelope of ours has more.
const LONGEST_BLOB: u64 = 1 << 30;

const CLASS_VERSION: u16 = 2;

/// What `TClass` computes from the names and types of the class's members.
const CLASS_CHECKSUM: u32 = 0x28E6_32EC;

const FORMAT_VERSION: [(&str, u16); 4] =
    [("fVersionEpoch", 1), ("fVersionMajor", 0), ("fVersionMinor", 0), ("fVersionPatch", 0)];

const WIDE_MEMBERS: [&str; 7] = [
    "fSeekHeader",
    "fNBytesHeader",
    "fLenHeader",
    "fSeekFooter",
    "fNBytesFooter",
    "fLenFooter",
    "fMaxKeySize",
];

/// Big-endian numbers and ROOT's strings.
#[derive(Default)]
pub(super) struct Out(pub(super) Vec<u8>);

macro_rules! numbers {
    ($($number:ident)*) => {$(
        pub(super) fn $number(&mut self, number: $number) -> &mut Self {
            self.bytes(&number.to_be_bytes())
        }
    )*};
}

impl Out {
    numbers!(u8 u16 u32 u64);

    pub(super) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(super) fn position(&mut self, position: u64, is_wide: bool) -> &mut Self {
        if is_wide { self.u64(position) } else { self.u32(position as u32) }
    }

    pub(super) fn string(&mut self, text: &str) -> &mut Self {
        match u8::try_from(text.len()) {
            Ok(len) if len < u8::MAX => self.u8(len),
            _ => self.u8(u8::MAX).u32(text.len() as u32),
        }
        .bytes(text.as_bytes())
    }

    /// What `fill` writes, after its byte count.
    fn counted(&mut self, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let start = self.0.len();
        fill(self.u32(0));
        let count = (self.0.len() - start - 4) as u32 | 1 << 30;
        self.0[start..start + 4].copy_from_slice(&count.to_be_bytes());
        self
    }

    fn object(&mut self, version: u16, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.counted(|out| fill(out.u16(version)))
    }

    /// An object behind a pointer, which names its class.
    fn pointee(
        &mut self,
        class: &str,
        version: u16,
        fill: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        self.counted(|out| out.u32(u32::MAX).bytes(class.as_bytes()).u8(0).object(version, fill))
    }

    /// The base class `TObject`: its version, no ID and no flags.
    fn tobject(&mut self) -> &mut Self {
        self.u16(1).u32(0).u32(0)
    }

    /// The base class `TNamed`, with no title.
    fn tnamed(&mut self, name: &str) -> &mut Self {
        self.object(1, |out| out.tobject().string(name).string(""))
    }

    /// The description of a member that is one number.
    fn member(&mut self, name: &str, code: u32, size: u32, type_name: &str) -> &mut Self {
        self.pointee("TStreamerBasicType", 2, |out| {
            // Seven words would hold an array's length and dimensions.
            out.object(4, |out| {
                out.tnamed(name).u32(code).u32(size).bytes(&[0; 28]).string(type_name)
            })
        })
    }
}

pub(super) fn anchor(header: Link, footer: Link) -> Vec<u8> {
    let mut fields = Out::default();
    for (_, part) in FORMAT_VERSION {
        fields.u16(part);
    }
    for link in [header, footer] {
        fields.u64(link.start).u64(link.stored_len).u64(link.len);
    }
    fields.u64(LONGEST_BLOB);
    let mut out = Out::default();
    out.object(CLASS_VERSION, |out| out.bytes(&fields.0)).u64(XxHash3_64::oneshot(&fields.0));
    out.0
}

/// The `TList` of the file's classes, which are only the anchor's.
pub(super) fn classes() -> Vec<u8> {
    let mut members = Out::default();
    for (name, _) in FORMAT_VERSION {
        members.member(name, 12, 2, "unsigned short");
    }
    for name in WIDE_MEMBERS {
        members.member(name, 14, 8, "unsigned long");
    }
    let count = (FORMAT_VERSION.len() + WIDE_MEMBERS.len()) as u32;
    let mut out = Out::default();
    out.object(5, |out| {
        out.tobject().string("").u32(1).pointee("TStreamerInfo", 9, |out| {
            out.tnamed(CLASS).u32(CLASS_CHECKSUM).u32(CLASS_VERSION.into());
            out.pointee("TObjArray", 3, |out| {
                out.tobject().string("").u32(count).u32(0).bytes(&members.0)
            })
        });
        // Each item of a `TList` is followed by its options.
        out.string("")
    });
    out.0
}
