//! How a value of each type is built and taken apart. The named types are in the library's `world`.

use crate::forms::Form;
use crate::types::{Bindings, REAL, Ty, split};

pub struct Declaration {
    pub ty: &'static str,
    pub form: Option<Form>,
    /// What a literal or a pattern can be. The fields of a lone one are places too.
    constructors: &'static [&'static str],
    /// What builds one if there is no constructor, and the types of its `§`s.
    maker: (&'static str, &'static [&'static str]),
    /// Further places inside it. A `#` is an index, which stays below the size after it.
    parts: &'static [&'static str],
}

const fn open(ty: &'static str, form: Option<Form>, constructors: &'static [&str]) -> Declaration {
    Declaration { ty, form, constructors, maker: ("", &[]), parts: &[] }
}

const fn opaque(
    ty: &'static str,
    form: Form,
    maker: (&'static str, &'static [&str]),
) -> Declaration {
    Declaration { maker, ..open(ty, Some(form), &[]) }
}

impl Declaration {
    const fn with(self, parts: &'static [&str]) -> Self {
        Self { parts, ..self }
    }
}

#[rustfmt::skip]
pub const DECLARATIONS: [Declaration; 20] = [
    open("Hit", None, &["Hit { x: f32, n: i32, ok: bool }"]),
    open("Pair", None, &["Pair(u16, i64)"]),
    open("Option<A>", Some(Form::Options), &["Some(A)", "Some(A)", "None"]),
    open("Either<A, B>", Some(Form::Variants), &["Either::Left(A)", "Either::Right(B)"]),
    open("Shape", Some(Form::Variants),
        &["Shape::Disc { r: f32, kind: Kind }", "Shape::Nothing", "Shape::Strip(f32, i16, Option<u8>)"]),
    open("Spin", Some(Form::Operators), &["Spin { turns: i32, phase: f32 }"]),
    open("Wrapping<I>", Some(Form::Wrapping), &["Wrapping(I)"]),
    opaque("Flags", Form::Bitflags, ("Flags::from_bits_retain(§)", &["u8"])),
    opaque("f16", Form::Halves, ("f16::from_f32(§)", &["f32"])),
    opaque("bf16", Form::Halves, ("bf16::from_f32(§)", &["f32"])),
    open("Vector<F, N>", Some(Form::Linalg), &["Vector([F; N])"]).with(&["[#N]: F"]),
    open("Matrix<F, M, N>", Some(Form::Linalg), &["Matrix([[F; N]; M])"]).with(&["[(#M, #N)]: F", "[#M][#N]: F"]),
    opaque("Symmetric<F, N>", Form::Linalg, ("Symmetric::from_lower(§)", &["Matrix<F, N, N>"])).with(&["[(#N, #N)]: F"]),
    opaque("glam::Vec3A", Form::Foreign, ("glam::Vec3A::from_array(§)", &["[f32; 3]"])).with(&[".x: f32", ".z: f32", "[#3]: f32"]),
    open("glam::IVec2", Some(Form::Foreign), &["glam::IVec2 { x: i32, y: i32 }"]).with(&["[#2]: i32"]),
    open("mint::Vector2<D>", Some(Form::Foreign), &["mint::Vector2 { x: D, y: D }"]),
    open("Complex<F>", Some(Form::Foreign), &["Complex { re: F, im: F }"]),
    opaque("nalgebra::Vector3<f32>", Form::Foreign, ("nalgebra::Vector3::new(§, §, §)", &["f32", "f32", "f32"]))
        .with(&[".x: f32", ".y: f32", "[#3]: f32"]),
    opaque("nalgebra::Matrix2<f32>", Form::Foreign, ("nalgebra::Matrix2::<f32>::from(§)", &["Matrix<f32, 2, 2>"]))
        .with(&["[(#2, #2)]: f32"]),
    opaque("Sensor", Form::StoredAs, ("Sensor { gain: §, ..SENSOR }", &["f32"])).with(&[".charge.0: i32", ".gain: f32"]),
];

/// Every function with a `T: Record` has this variable, since nothing else can make a `T`.
const GENERIC: Declaration = opaque("T", Form::Generics, ("blank", &[]));

/// A struct, a variant, a tuple or an array.
#[derive(Clone)]
pub struct Constructor {
    /// What comes before the fields, and after them.
    pub around: [String; 2],
    /// Each with what its value comes after, which is `name: ` or nothing.
    pub fields: Vec<(String, Ty)>,
}

impl Constructor {
    fn parse(text: &'static str, bindings: &Bindings) -> Self {
        let (start, end) =
            text.find(['(', '{']).map_or((text.len(), text.len()), |at| (at + 1, text.len() - 1));
        let fields = split(&text[start..end], ',').into_iter().map(|field| {
            let (label, ty) = field.split_at(field.find(": ").map_or(0, |at| at + 2));
            (label.to_owned(), Ty::parse(ty).given(bindings))
        });
        Self { around: [text[..start].into(), text[end..].into()], fields: fields.collect() }
    }

    pub fn with(&self, parts: impl IntoIterator<Item = String>) -> String {
        let [before, after] = &self.around;
        format!("{before}{}{after}", Vec::from_iter(parts).join(", "))
    }
}

/// A place inside a value.
#[derive(Clone)]
pub struct Part {
    /// What follows the value, with a `§` for each index.
    pub text: String,
    /// How many values each index has, or 0 for that of a list.
    pub lens: Vec<usize>,
    pub ty: Ty,
}

impl Ty {
    fn declaration(&self) -> Option<(&'static Declaration, Bindings)> {
        let Self::Named(name, _) = self else { return None };
        let mut all = DECLARATIONS.iter().chain([&GENERIC]);
        let (found, mut bindings) =
            (all.find(|found| found.ty.split('<').next() == Some(name))?, Vec::new());
        Ty::parse(found.ty).matches(self, &mut bindings).then_some((found, bindings))
    }

    /// The form that a value of this type shows.
    pub fn form(&self) -> Option<Form> {
        match self {
            Self::Enum("Ordering") => Some(Form::Ordering),
            Self::List(_) => Some(Form::Lists),
            _ if self.is_large() => Some(Form::LargeArrays),
            _ => self.declaration()?.0.form,
        }
    }

    /// Those of an [`Enum`](Self::Enum).
    pub fn variants(&self) -> [&'static str; 3] {
        if *self == Self::Enum("Ordering") { ["Less", "Equal", "Greater"] } else { ["A", "B", "C"] }
    }

    pub fn constructors(&self) -> Vec<Constructor> {
        let bare = |around: [&str; 2], types: Vec<Ty>| Constructor {
            around: around.map(String::from),
            fields: types.into_iter().map(|ty| (String::new(), ty)).collect(),
        };
        match (self, self.declaration()) {
            (Self::Array(element, len), _) => {
                vec![bare(["[", "]"], vec![(**element).clone(); *len])]
            }
            (Self::Tuple(types), _) => vec![bare(["(", ",)"], types.clone())],
            (_, Some((found, bindings))) => {
                found.constructors.iter().map(|text| Constructor::parse(text, &bindings)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The ways to write a value that is no scalar, each with the types of its `§`s.
    pub fn literals(&self) -> Vec<(String, Vec<Ty>)> {
        match (self, self.declaration()) {
            (Self::Array(element, len), _) if self.is_large() => {
                return vec![(format!("[§; {len}]"), vec![(**element).clone()])];
            }
            (_, Some((Declaration { constructors: [], maker: (text, types), .. }, bindings))) => {
                let types = types.iter().map(|ty| Ty::parse(ty).given(&bindings));
                return vec![(text.to_string(), types.collect())];
            }
            _ => {}
        }
        let (all, (_, arguments)) = (self.constructors(), self.arguments());
        let is_enum = all.len() > 1;
        let literal = |mut one: Constructor| {
            // Nothing else would tell the types of the other variants.
            if is_enum && one.fields.len() < arguments.len() {
                let list = Vec::from_iter(arguments.iter().map(Ty::to_string)).join(", ");
                let path = one.around[0].trim_end_matches('(').len();
                one.around[0].insert_str(path, &format!("::<{list}>"));
            }
            let text = one.with(one.fields.iter().map(|(label, _)| format!("{label}§")));
            (text, one.fields.into_iter().map(|(_, ty)| ty).collect())
        };
        all.into_iter().map(literal).collect()
    }

    /// The plainest expression.
    pub fn simplest(&self) -> String {
        match self {
            _ if *self == REAL => "R::ONE".into(),
            Self::Integer(name) | Self::Float(name) => format!("1_{name}"),
            Self::Bool => "true".into(),
            Self::Enum(name) => format!("{name}::{}", self.variants()[1]),
            _ => {
                let (text, types) = self.literals().remove(0);
                types.iter().fold(text, |text, ty| text.replacen('§', &ty.simplest(), 1))
            }
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        let element =
            |ty: &Ty, len| vec![Part { text: "[§]".into(), lens: vec![len], ty: ty.clone() }];
        let mut parts = match self {
            Self::Array(ty, len) => return element(ty, *len),
            Self::List(ty) => return element(ty, 0),
            _ => Vec::new(),
        };
        if let [only] = &self.constructors()[..] {
            parts.extend(only.fields.iter().enumerate().map(|(at, (label, ty))| {
                let name = label.strip_suffix(": ").map_or(at.to_string(), String::from);
                Part { text: format!(" .{name}"), lens: Vec::new(), ty: ty.clone() }
            }));
        }
        let Some((found, bindings)) = self.declaration() else { return parts };
        for (path, ty) in found.parts.iter().filter_map(|part| part.split_once(": ")) {
            let mut pieces = path.split('#');
            let (mut text, mut lens) = (String::from_iter(pieces.next()), Vec::new());
            for (size, rest) in pieces.map(|piece| piece.split_at(1)) {
                let Self::Size(len) = Ty::parse(size).given(&bindings) else {
                    panic!("{path} has no size")
                };
                lens.push(len);
                text += &format!("§{rest}");
            }
            parts.push(Part { text, lens, ty: Ty::parse(ty).given(&bindings) });
        }
        parts
    }

    /// Whether `part` is this type, or that of a place inside it.
    pub fn holds(&self, part: &Ty) -> bool {
        self == part || self.parts().iter().any(|inner| inner.ty.holds(part))
    }
}
