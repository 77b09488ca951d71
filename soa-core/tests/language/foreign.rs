//! Types of other crates as fields, and in kernels.

use glam::{IVec2, Mat2, Mat3, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec4};
use nalgebra::{Matrix2x3, Point2, Quaternion, SVector, UnitQuaternion, Vector3};
use num_complex::Complex;
use rand::RngExt;
use soa_core::Schema;
use soa_core::linalg::{Matrix, Vector};
use soa_core::prelude::*;

use crate::support::{assert_agrees, rng};

fn paths<T: Record>() -> String {
    Vec::from_iter(Schema::of::<T>().leaves().iter().map(|leaf| leaf.path())).join(" ")
}

/// Rows that `row` makes of small whole numbers.
fn rows<T>(row: impl Fn(&mut dyn FnMut() -> f32) -> T) -> Vec<T> {
    let mut rng = rng();
    (0..101).map(|_| row(&mut || rng.random_range(0..9_u8).into())).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Glam {
    pos: Vec3,
    wide: Vec3A,
    colour: Vec4,
    turn: Quat,
    cell: IVec2,
    small: Mat2,
    frame: Mat3A,
}

#[test]
fn a_kernel_reads_builds_and_converts_glam() {
    #[kernel]
    fn compute(p: &mut Glam) {
        let axis = p.cell.x as usize % 3;
        p.pos.x += p.wide[1] * p.colour.w + p.turn.z + p.pos[axis];
        p.wide[axis] = p.small.y_axis.x;
        std::mem::swap(&mut p.pos.y, &mut p.pos.z);
        let (step, weights) = (IVec2::new(3, 4), Vec3A::new(0.5, 2.0, 4.0));
        for i in 0..2 {
            p.colour.x += weights[i + 1] * step[i] as f32 + Vec3::Y[i];
        }
        let Vec3 { x, y, .. } = p.pos;
        p.cell = IVec2::new(p.cell.y, x as i32);
        p.colour = Vec4::from_array(p.turn.to_array());
        p.turn = Quat::from_xyzw(x, y, 0.0, p.colour.x);
        p.small = Mat2::from_cols(Vec2::splat(y), Vec2 { x, ..p.small.x_axis });
        if x > 20.0 {
            let frame =
                Matrix::from(if let Some(&last) = [p.frame].last() { last } else { p.frame });
            p.pos = (frame * Vector::from(p.pos)).cross(p.wide.into()).into();
            p.frame =
                Mat3A::from(frame * frame.transpose() + Vector([x, y, 1.0]).outer(p.pos.into()));
        } else {
            p.wide = Vec3A::from([y, x, Vec3::Z.z]);
        }
    }
    let rows = rows(|x| Glam {
        pos: Vec3::new(x(), x(), x()),
        wide: Vec3A::new(x(), x(), x()),
        colour: Vec4::new(x(), x(), x(), x()),
        turn: Quat::from_xyzw(x(), x(), x(), x()),
        cell: IVec2::new(x() as i32, x() as i32),
        small: Mat2::from_cols_array(&[x(), x(), x(), x()]),
        frame: Mat3A::from_cols_array(&std::array::from_fn(|_| x())),
    });
    assert_agrees(&rows, compute, compute::launch);
}

#[derive(Clone, Copy, Debug, PartialEq, Record)]
struct Others {
    pos: Vector3<f32>,
    at: Point2<f32>,
    state: SVector<f32, 5>,
    m: Matrix2x3<f32>,
    q: Quaternion<f32>,
    unit: UnitQuaternion<f32>,
    dir: mint::Vector3<f32>,
    turn: mint::Quaternion<f32>,
    columns: mint::ColumnMatrix2<f32>,
    z: Complex<f32>,
}

#[test]
fn a_kernel_reads_builds_and_converts_nalgebra_mint_and_complex() {
    #[kernel_fn]
    fn squared<R: Real>(z: Complex<R>) -> Complex<R> {
        Complex::new(z.re * z.re - z.im * z.im, R::lit(2.0) * z.re * z.im)
    }

    #[kernel]
    fn compute(p: &mut Others) {
        let i = p.z.re as usize % 2;
        p.pos.x += p.at.y + p.at.coords.x + p.state[4] + p.state[i] + p.m[(1, 0)] + p.m[(i, 2)];
        p.m[(0, i)] = p.unit.w + p.turn.s * p.turn.v.y;
        p.state[i + 1] = p.q.i - p.at[i];
        p.q = Quaternion::new(p.pos.x, p.pos.y, p.q.w, 1.0);
        p.z = squared(p.z);
        // Only their arguments tell these types.
        let (z, turn) = (Complex::new(p.z.im, 1.0), Quaternion::new(p.q.k, p.q.w, 2.0, 3.0));
        p.state[0] += z.re.abs() + Vector3::new(z.im, turn.w, turn.i).y.abs();
        if p.z.im > 20.0 {
            let m = Matrix::from(p.m);
            p.at = (m * Vector::from(p.dir)).into();
            p.m = (Matrix::from(p.columns) * m).into();
            p.columns = m.block::<0, 1, 2, 2>().into();
        } else {
            p.at = Point2::new(p.z.im, p.z.re);
            p.dir = Vector::from(p.pos).into();
            p.pos = Vector3::new(p.columns.x.y, p.dir.x, 2.0);
            p.turn = mint::Quaternion { v: mint::Vector3 { x: 1.0, ..p.dir }, s: p.pos.x };
        }
    }
    let rows = rows(|x| Others {
        pos: Vector3::new(x(), x(), x()),
        at: Point2::new(x(), x()),
        state: SVector::from_fn(|_, _| x()),
        m: Matrix2x3::from_fn(|_, _| x()),
        q: Quaternion::new(x(), x(), x(), x()),
        unit: UnitQuaternion::new_unchecked(Quaternion::new(0.6, 0.0, 0.8, 0.0)),
        dir: [x(), x(), x()].into(),
        turn: [x(), x(), x(), x()].into(),
        columns: [[x(), x()], [x(), x()]].into(),
        z: Complex::new(x(), x()),
    });
    assert_agrees(&rows, compute, compute::launch);
}

#[test]
fn a_converted_matrix_keeps_its_rows() {
    let (m, v) =
        (Matrix([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 0.0]]), Vector([1.0, 10.0, 100.0]));
    assert_eq!(Mat3::from(m) * Vec3::from(v), Vec3::new(321.0, 654.0, 87.0));
    assert_eq!(nalgebra::Matrix3::from(m) * Vector3::from(v), Vector3::new(321.0, 654.0, 87.0));
    assert_eq!((mint::RowMatrix3::from(m).x.y, mint::ColumnMatrix3::from(m).x.y), (2.0, 4.0));
    assert_eq!(Matrix::from(Matrix2x3::new(1.0, 2.0, 3.0, 4.0, 5.0, 6.0)), m.block::<0, 0, 2, 3>());
    assert_eq!(Matrix::from(Mat3A::from(m)), m);
}

#[test]
fn leaves_have_the_names_of_the_components() {
    assert!(paths::<Glam>().starts_with("pos.x pos.y pos.z wide.x wide.y wide.z colour.x"));
    assert!(paths::<Glam>().ends_with("frame.z_axis.y frame.z_axis.z"));
    assert_eq!(
        paths::<Others>(),
        "pos.x pos.y pos.z at.x at.y state[0] state[1] state[2] state[3] state[4] \
         m[0][0] m[0][1] m[0][2] m[1][0] m[1][1] m[1][2] q.i q.j q.k q.w unit.i unit.j unit.k unit.w \
         dir.x dir.y dir.z turn.v.x turn.v.y turn.v.z turn.s \
         columns.x.x columns.x.y columns.y.x columns.y.y z.re z.im"
    );
}

#[cfg(feature = "csv")]
#[test]
fn a_file_has_a_column_for_each_component() {
    #[derive(Clone, Copy, Debug, PartialEq, Record)]
    struct Row {
        pos: Vec2,
        m: nalgebra::Matrix2<f32>,
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    let row = Row { pos: Vec2::new(0.5, 1.5), m: nalgebra::Matrix2::new(2.5, 3.5, 4.5, 5.5) };
    Table::<Row>::from([row]).write_file(&path).unwrap();
    let text = "pos.x,pos.y,m0_0,m0_1,m1_0,m1_1\n0.5,1.5,2.5,3.5,4.5,5.5\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    assert_eq!(Table::<Row>::read_file(&path).unwrap().to_vec(), [row]);
}
