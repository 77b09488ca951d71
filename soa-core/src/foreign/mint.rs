//! mint's vectors, points, quaternion and matrices. All are `repr(C)`.

use mint::{Point2, Point3, Quaternion, Vector2, Vector3, Vector4};

use super::named::{XyMirror, XyzMirror, XyzwMirror, components, field, mirror_struct};
use super::vectors::{matrix_conversions, vector_conversions};
use crate::kernel::Real;
use crate::scalar::Scalar;

macro_rules! vectors {
    ($($ty:ident: $mirror:ident $len:tt,)*) => {$(
        components!(unsafe [T: Scalar] $ty<T>: $mirror[T; $len]);
        vector_conversions!([R: Real] $ty<R>: R, $len);
    )*};
}
vectors! {
    Vector2: XyMirror 2,
    Vector3: XyzMirror 3,
    Vector4: XyzwMirror 4,
    Point2: XyMirror 2,
    Point3: XyzMirror 3,
}

mirror_struct!(QuaternionMirror<T: Scalar> { v 0: Vector3<T>, s 3: T });
field!(unsafe [T: Scalar] Quaternion<T>: QuaternionMirror[T; 4]);

macro_rules! matrices {
    ($($rows:ident $columns:ident: $mirror:ident[$vector:ident; $len:tt],)*) => {$(
        components!(unsafe [T: Scalar] mint::$rows<T>: $mirror[$vector<T>; $len]);
        components!(unsafe [T: Scalar] mint::$columns<T>: $mirror[$vector<T>; $len]);
        matrix_conversions!([R: Real] mint::$rows<R>: R, $len x $len, |m, i, j| m[i][j]);
        matrix_conversions!([R: Real] mint::$columns<R>: R, $len x $len, |m, i, j| m[j][i]);
    )*};
}
matrices! {
    RowMatrix2 ColumnMatrix2: XyMirror[Vector2; 2],
    RowMatrix3 ColumnMatrix3: XyzMirror[Vector3; 3],
    RowMatrix4 ColumnMatrix4: XyzwMirror[Vector4; 4],
}
