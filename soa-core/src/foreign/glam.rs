//! glam's vectors, quaternions and matrices.
//!
//! Each is `repr(C)` or a SIMD register, and gives its bytes as an array with `AsRef`. The exceptions
//! are `Vec3A` and `Mat3A`, whose unused lanes are no padding: they are stored without them.

use glam::{
    DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Mat2, Mat3, Mat3A, Mat4, Quat, Vec2, Vec3,
    Vec3A, Vec4,
};

use super::functions::{
    FromArray, FromCols2, FromCols3, FromCols4, FromXyzw, New2, New3, New4, Splat,
};
use super::named::{FourAxes, ThreeAxes, TwoAxes, XyMirror, XyzMirror, XyzwMirror, components};
use super::vectors::{matrix_conversions, vector_conversions};
use crate::kernel::lifted::{TakesRef, method_id};
use crate::record::Extent;

macro_rules! vector {
    ($ty:ty: $mirror:ident[$part:ty; $len:tt], $new:ident $(, $items:tt)?) => {
        components!(unsafe [] $ty: $mirror[$part; $len] $($items)?);

        impl $new for $ty {}
        impl FromArray<$len> for $ty {}
        impl TakesRef<{ method_id!(to_array) }> for $ty {}
    };
}

macro_rules! vectors {
    ($($part:ty: $two:ident $three:ident $four:ident,)*) => {$(
        vector!(glam::$two: XyMirror[$part; 2], New2);
        vector!(glam::$three: XyzMirror[$part; 3], New3);
        vector!(glam::$four: XyzwMirror[$part; 4], New4);

        impl Splat<2> for glam::$two {}
        impl Splat<3> for glam::$three {}
        impl Splat<4> for glam::$four {}
    )*};
}
vectors! {
    f32: Vec2 Vec3 Vec4,
    f64: DVec2 DVec3 DVec4,
    i8: I8Vec2 I8Vec3 I8Vec4,
    i16: I16Vec2 I16Vec3 I16Vec4,
    i32: IVec2 IVec3 IVec4,
    i64: I64Vec2 I64Vec3 I64Vec4,
    u8: U8Vec2 U8Vec3 U8Vec4,
    u16: U16Vec2 U16Vec3 U16Vec4,
    u32: UVec2 UVec3 UVec4,
    u64: U64Vec2 U64Vec3 U64Vec4,
}

vector!(Quat: XyzwMirror[f32; 4], FromXyzw);
vector!(DQuat: XyzwMirror[f64; 4], FromXyzw);
vector!(Vec3A: XyzMirror[f32; 3], New3, {
    const EXTENT: Extent = Extent { is_plain: false, ..<[f32; 3]>::EXTENT };

    #[inline(always)]
    fn into_leaves(self) -> Self::Mirror<Values> {
        XyzMirror::join(self.to_array())
    }

    #[inline(always)]
    fn from_leaves(leaves: Self::Mirror<Values>) -> Self {
        Self::from_array(leaves.split())
    }
});

impl Splat<3> for Vec3A {}

macro_rules! real_vectors {
    ($($real:ty: $($ty:ident $len:tt),*;)*) => {$($(vector_conversions!([] $ty: $real, $len);)*)*};
}
real_vectors! {
    f32: Vec2 2, Vec3 3, Vec3A 3, Vec4 4, Quat 4;
    f64: DVec2 2, DVec3 3, DVec4 4, DQuat 4;
}

macro_rules! matrices {
    ($($ty:ident: $mirror:ident[$column:ident; $len:tt], $real:ty, $new:ident $(, $items:tt)?;)*) => {$(
        components!(unsafe [] $ty: $mirror[$column; $len] $($items)?);
        matrix_conversions!([] $ty: $real, $len x $len, |m, i, j| m[j][i]);

        impl $new for $ty {}
    )*};
}
matrices! {
    Mat2: TwoAxes[Vec2; 2], f32, FromCols2;
    Mat3: ThreeAxes[Vec3; 3], f32, FromCols3;
    Mat4: FourAxes[Vec4; 4], f32, FromCols4;
    DMat2: TwoAxes[DVec2; 2], f64, FromCols2;
    DMat3: ThreeAxes[DVec3; 3], f64, FromCols3;
    DMat4: FourAxes[DVec4; 4], f64, FromCols4;
    Mat3A: ThreeAxes[Vec3A; 3], f32, FromCols3, {
        const EXTENT: Extent = <[Vec3A; 3]>::EXTENT;

        #[inline(always)]
        fn into_leaves(self) -> Self::Mirror<Values> {
            ThreeAxes::join([self.x_axis, self.y_axis, self.z_axis].into_leaves())
        }

        #[inline(always)]
        fn from_leaves(leaves: Self::Mirror<Values>) -> Self {
            let [x_axis, y_axis, z_axis] = Field::from_leaves(leaves.split());
            Self { x_axis, y_axis, z_axis }
        }
    };
}
