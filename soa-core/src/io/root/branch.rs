//! The entries of one flat branch.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use oxyroot::{Branch, RBuffer};

use crate::io::guard::guarded;
use crate::io::numbers::convert;
use crate::record::Leaf;
use crate::scalar::{PrimitiveType, with_primitive};

/// What each entry holds: one number, or an array of them.
pub(super) struct Shape {
    ty: PrimitiveType,
    pub array: Option<usize>,
}

impl Shape {
    /// The error is the name of a type that is neither.
    pub(super) fn of(branch: &Branch) -> Result<Self, String> {
        let name = guarded(|| branch.item_type_name()).map_err(|_| "an unknown type")?;
        let (element, array) = match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            Some((element, len)) => {
                (element, Some(len.parse().map_err(|_| format!("lists of {element}"))?))
            }
            None => (name.as_str(), None),
        };
        let ty = match element {
            "float" => PrimitiveType::F32,
            "double" => PrimitiveType::F64,
            "int8_t" => PrimitiveType::I8,
            "int16_t" => PrimitiveType::I16,
            "int32_t" => PrimitiveType::I32,
            "int64_t" => PrimitiveType::I64,
            "uint8_t" | "bool" => PrimitiveType::U8,
            "uint16_t" => PrimitiveType::U16,
            "uint32_t" => PrimitiveType::U32,
            "uint64_t" => PrimitiveType::U64,
            _ => return Err(name),
        };
        Ok(Self { ty, array })
    }

    fn bytes(&self) -> usize {
        self.ty.size() * self.array.unwrap_or(1)
    }

    /// One `element` of each of the `entries`, as [`convert`] gives it.
    pub(super) fn convert(
        &self,
        entries: &[u8],
        element: usize,
        leaf: &Leaf,
    ) -> Result<Vec<u8>, (usize, String)> {
        let values =
            entries.chunks_exact(self.bytes()).map(|entry| &entry[element * self.ty.size()..]);
        with_primitive!(self.ty, P => {
            let number = |bytes: &[u8]| P::from_be_bytes(*bytes.first_chunk().expect("it is whole"));
            convert(values.map(number), leaf)
        }; Bool u8, U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64)
    }
}

/// Reads a basket at a time.
pub(super) struct Entries<'a> {
    /// Each step stands for one entry, which is by then in `basket`.
    steps: Box<dyn Iterator<Item = ()> + 'a>,
    basket: Rc<RefCell<Basket>>,
    entry_bytes: usize,
    /// oxyroot yields the basket that was saved within the tree first, although it is the last.
    must_be_one_basket: bool,
}

#[derive(Default)]
struct Basket {
    bytes: VecDeque<u8>,
    /// How many have been begun.
    number: usize,
    /// The bytes that the latest entry left in its basket.
    left: i64,
    /// oxyroot tells only of the first dimension of `m[2][3]`, and not of the `n` in `v[n][3]`. Bytes
    /// that are left over show both.
    has_misfit: bool,
}

impl<'a> Entries<'a> {
    pub(super) fn new(branch: &'a Branch, shape: &Shape, has_embedded_basket: bool) -> Self {
        let (basket, entry_bytes) = (Rc::new(RefCell::new(Basket::default())), shape.bytes());
        let filled = Rc::clone(&basket);
        let steps = branch.get_basket(move |buffer: &mut RBuffer<'_>| {
            let mut basket = filled.borrow_mut();
            if buffer.pos() == 0 {
                basket.has_misfit |= basket.left != 0;
                basket.number += 1;
            }
            basket
                .bytes
                .extend(buffer.read_array_u8(entry_bytes).expect("a basket has its entries"));
            basket.left = buffer.len();
        });
        Self {
            steps: Box::new(steps),
            basket,
            entry_bytes,
            must_be_one_basket: has_embedded_basket,
        }
    }

    /// The bytes of the next `count` entries.
    pub(super) fn take(&mut self, count: usize) -> Result<Vec<u8>, String> {
        let taken = self.steps.by_ref().take(count).count();
        let mut basket = self.basket.borrow_mut();
        if taken < count {
            Err("it has fewer entries than it says".into())
        } else if basket.has_misfit || basket.left != 0 {
            Err("its entries are not of one flat size".into())
        } else if self.must_be_one_basket && basket.number > 1 {
            Err("its last basket is stored within the tree".into())
        } else {
            Ok(basket.bytes.drain(..count * self.entry_bytes).collect())
        }
    }
}
