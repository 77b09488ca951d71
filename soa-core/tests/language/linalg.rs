//! Vectors and matrices: against nalgebra in `f64`, and in kernels against their plain functions.

use std::array::from_fn;

use nalgebra::SMatrix;
use rand::RngExt;
use soa_core::linalg::{Matrix, Packed, Size, Symmetric, Vector};
use soa_core::prelude::*;
use soa_core::{Error, Fault, Schema};

use crate::support::{Rng, assert_agrees, assert_agrees_within_wgsl, rng};

fn random<const M: usize, const N: usize>(rng: &mut Rng) -> Matrix<f64, M, N> {
    Matrix(from_fn(|_| from_fn(|_| rng.random_range(-2.0..2.0))))
}

fn theirs<const M: usize, const N: usize>(m: Matrix<f64, M, N>) -> SMatrix<f64, M, N> {
    SMatrix::from_fn(|i, j| m[i][j])
}

fn column<const N: usize>(v: Vector<f64, N>) -> SMatrix<f64, N, 1> {
    SMatrix::from_fn(|i, _| v[i])
}

fn square<const N: usize>(s: Symmetric<f64, N>) -> SMatrix<f64, N, N>
where
    Size<N>: Packed,
{
    SMatrix::from_fn(|i, j| s[(i, j)])
}

#[track_caller]
fn assert_close<const M: usize, const N: usize>(a: SMatrix<f64, M, N>, b: SMatrix<f64, M, N>) {
    let size = b.iter().fold(1.0, |size, x| x.abs().max(size));
    assert!(a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= 1e-11 * size * size), "{a:?} for {b:?}");
}

/// By Laplace's expansion along the first of the rows that are left.
fn determinant<const N: usize>(m: &SMatrix<f64, N, N>, columns: &[usize]) -> f64 {
    let term = |(nth, &j): (usize, &usize)| {
        let others = [&columns[..nth], &columns[nth + 1..]].concat();
        (-1.0_f64).powi(nth as i32) * m[(N - columns.len(), j)] * determinant(m, &others)
    };
    if columns.is_empty() { 1.0 } else { columns.iter().enumerate().map(term).sum() }
}

fn check_size<const N: usize>(rng: &mut Rng)
where
    Size<N>: Packed,
{
    let (a, b, wide) = (random::<N, N>(rng), random::<N, N>(rng), random::<3, N>(rng));
    let (s, t) = (Symmetric::from_lower(a), Symmetric::from_lower(b));
    let (v, w) = (wide.row(0), wide.row(2));
    let (na, nb, nwide, ns, nt) = (theirs(a), theirs(b), theirs(wide), square(s), square(t));
    let (nv, nw, number) = (column(v), column(w), SMatrix::<f64, 1, 1>::new);
    let (identity, all) = (SMatrix::<f64, N, N>::identity(), from_fn::<_, N, _>(|j| j));

    assert_close(column(-v + 2.0 * w - v / 4.0), -nv + nw * 2.0 - nv / 4.0);
    assert_close(theirs(-a + 2.0 * b - a / 4.0), -na + nb * 2.0 - na / 4.0);
    assert_close(square(-s + 2.0 * t - s / 4.0), -ns + nt * 2.0 - ns / 4.0);
    assert_close(theirs((a + s) * (t - b) - t + (s + a)), (na + ns) * (nt - nb) - nt + ns + na);
    assert_close(theirs(wide * a * s * wide.transpose()), nwide * na * ns * nwide.transpose());
    assert_close(theirs(s * t + s * a), ns * nt + ns * na);
    assert_close(column(wide * (s * v)), nwide * ns * nv);
    assert_close(theirs(v.outer(wide.column(0))), nv * nwide.column(0).transpose());
    assert_close(number(v.dot(w)), nv.transpose() * nw);
    assert_close(number(v.norm()), number(nv.dot(&nv).sqrt()));
    assert_close(column(v.normalized()), nv / nv.dot(&nv).sqrt());
    assert_close(number(a.trace()), number(na.trace()));
    assert_close(square::<3>(s.similarity::<3>(wide)), nwide * ns * nwide.transpose());
    assert_close(number(s.quadratic_form(v)), nv.transpose() * ns * nv);

    assert_close(number(a.determinant()), number(determinant(&na, &all)));
    assert_close(number(s.determinant()), number(determinant(&ns, &all)));
    assert_close(na * theirs(a.inverse().unwrap()), identity);
    assert_close(ns * square(s.inverse().unwrap()), identity);
    assert_close(na * column(a.solve(v).unwrap()), nv);
    assert_close(ns * column(s.solve(v).unwrap()), nv);

    let positive = Symmetric::<f64, N>::IDENTITY.similarity(a) + Symmetric::IDENTITY * 0.01;
    let (factors, np) = (positive.cholesky().unwrap(), square(positive));
    let lower = theirs(factors.lower());
    assert_close(lower * lower.transpose(), np);
    assert!((0..N).all(|i| lower[(i, i)] > 0.0 && (0..i).all(|j| lower[(j, i)] == 0.0)));
    assert_close(np * square(factors.inverse()), identity);
    assert_close(np * column(factors.solve(v)), nv);
    assert_close(
        square::<3>(factors.inverse_similarity::<3>(wide * positive)),
        nwide * np * nwide.transpose(),
    );
    assert_close(number(factors.determinant()), number(determinant(&np, &all)));
    assert!((-positive).cholesky().is_none());
}

#[test]
fn each_operation_agrees_with_nalgebra() {
    let mut rng = rng();
    for _ in 0..20 {
        check_size::<1>(&mut rng);
        check_size::<2>(&mut rng);
        check_size::<3>(&mut rng);
        check_size::<5>(&mut rng);
        check_size::<6>(&mut rng);

        let mut m = random::<3, 4>(&mut rng);
        let (v, w, mut n) = (m.column(1), m.column(3), theirs(m));
        assert_close(column(v.cross(w)), column(v).cross(&column(w)));
        assert_close(theirs(m.block::<1, 2, 2, 1>()), n.fixed_view::<2, 1>(1, 2).into());
        let block = random::<2, 3>(&mut rng);
        m.set_block::<0, 1, _, _>(block);
        n.fixed_view_mut::<2, 3>(0, 1).copy_from(&theirs(block));
        assert_close(theirs(m), n);
    }
}

#[test]
fn the_packing_is_the_lower_triangle_by_rows() {
    let s = Symmetric::from_packed([1.0, 2.0, 3.0, 4.0, 5.0, 6.0_f32]);
    assert_eq!(s.to_matrix().0, [[1.0, 2.0, 4.0], [2.0, 3.0, 5.0], [4.0, 5.0, 6.0]]);
    assert_eq!(s.diagonal_block::<1, 2>().to_packed(), [3.0, 5.0, 6.0]);
    assert_eq!(Symmetric::from_diagonal(s.diagonal()).to_packed(), [1.0, 0.0, 3.0, 0.0, 0.0, 6.0]);
    assert_eq!(size_of::<Symmetric<f32, 5>>(), 60);
}

#[test]
fn what_has_no_inverse_gives_none() {
    let swap = Matrix([[0.0, 1.0], [1.0, 0.0_f32]]);
    assert_eq!((swap.inverse(), swap.determinant()), (Some(swap), -1.0));
    let twice = Matrix([[0.3, 0.7, 4.1], [1.0, 0.1, 0.0], [0.3, 0.7, 4.1_f32]]);
    assert_eq!((twice.inverse(), twice.determinant()), (None, 0.0));
    assert_eq!(Matrix::<f32, 3, 3>::ZERO.determinant(), 0.0);
    for odd in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for place in 0..3 {
            let s = Symmetric::from_packed(from_fn::<_, 3, _>(|i| {
                if i == place { odd } else { [2.0, 1.0, 2.0][i] }
            }));
            assert!(s.inverse().is_none() && s.cholesky().is_none(), "{s:?}");
            assert_eq!(s.solve(Vector([1.0, 1.0])), None, "{s:?}");
        }
    }
    for whole in 1..2000 {
        assert!(Symmetric::from_packed([whole as f32 / 7.0; 3]).cholesky().is_none(), "{whole}");
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
struct Row<R: Real = f32> {
    v: Vector<R, 3>,
    m: Matrix<R, 2, 3>,
    s: Symmetric<R, 3>,
    at: [u32; 2],
    out: [R; 4],
    equal: [bool; 3],
}

/// Small whole numbers, which often coincide.
fn rows<R: Real>() -> Vec<Row<R>> {
    let mut rng = rng();
    let row = |_| {
        let at = [rng.random_range(0..2), rng.random_range(0..3)];
        let mut whole = || R::lit(rng.random_range(-2..=3).into());
        let (v, m) = (Vector(from_fn(|_| whole())), Matrix(from_fn(|_| from_fn(|_| whole()))));
        let s = Symmetric::from_packed(from_fn::<_, 6, _>(|_| whole()));
        Row { v, m, s, at, ..Row::default() }
    };
    (0..203).map(row).collect()
}

#[test]
fn leaves_are_named_as_those_of_arrays() {
    let paths = Vec::from_iter(Schema::of::<Row>().leaves().iter().map(|leaf| leaf.path()));
    assert_eq!([paths[2], paths[6], paths[14], paths[15]], ["v[2]", "m[1][0]", "s[5]", "at[0]"]);

    let mut table: Table<Row> = rows().into();
    let row = table.read(7);
    let columns = table.columns();
    assert_eq!([columns.v[1][7], columns.m[(1, 2)][7]], [row.v[1], row.m[1][2]]);
    table.columns_mut().s[(0, 2)][7] = 9.0;
    assert_eq!(table.read(7).s.to_packed()[3], 9.0);
}

#[test]
fn kernels_index_and_multiply_as_their_plain_functions() {
    const TURN: Matrix<f32, 3, 3> = Matrix([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);

    #[kernel]
    fn compute(row: &mut Row) {
        let (i, j) = (row.at[0] as usize, row.at[1] as usize);
        row.out[0] =
            row.v[j] + row.m[(i, j)] + row.m[i][j] + row.s[(i, j)] + row.s[(j, 1)] + TURN[(i, j)];
        row.m[(i, j)] += 1.0;
        row.s[(i, j)] = row.v[i];
        row.v[j] -= row.m[1][2];
        for k in 0..3 {
            row.out[1] += row.s[(k, 2 - k)] * TURN[(k, 1)] + TURN[0][k];
        }
        for x in row.v.iter_mut() {
            *x *= 2.0;
        }
        row.out[2] = row.v.iter().sum::<f32>() + row.m.row(i).dot(row.s.to_matrix().column(j));
        let top = row.s.diagonal_block::<0, 2>();
        row.equal = [row.v == row.m.row(0) * 2.0, top.to_matrix() == Matrix::IDENTITY, top != -top];
        if row.v[0] > 0.0 {
            row.v += 2.0 * (TURN * row.v).cross(row.s * row.v) / 4.0;
            row.s -= row.s.similarity(row.m).similarity(row.m.transpose());
            row.m.set_block::<0, 1, _, _>(row.v.segment::<1, 2>().outer(Vector([1.0, row.out[0]])));
        }
        row.m *= row.out[1];
        row.out[3] = (row.s * row.s - TURN).trace() + row.s.quadratic_form(-row.v);
    }
    assert_agrees(&rows(), compute, compute::launch);
}

#[test]
fn kernels_invert_as_their_plain_functions() {
    #[kernel]
    fn invert<R: Real>(row: &mut Row<R>) {
        let square = row.m.transpose() * row.m + row.s;
        row.out[0] = square.determinant();
        if let Some(x) = square.solve(row.v) {
            row.out[1] = x.norm();
        }
        if let Some(inverse) = row.m.block::<0, 0, 2, 2>().inverse() {
            row.m = inverse * row.m;
        }
        if let Some(factors) = (row.s + Symmetric::IDENTITY * R::lit(2.0)).cholesky() {
            row.v = factors.lower() * factors.solve(row.v);
            (row.s, row.out[2]) =
                (factors.inverse() + factors.inverse_similarity(square), factors.determinant());
        }
    }
    // Where division is not exact, neither is which pivots are zero.
    fn forgive<R: Real>(found: &mut Row<R>, expected: &Row<R>) {
        let is_near = |a: R, b: R| (a - b).abs() <= R::lit(1e-3) * (R::ONE + b.abs());
        if is_near(found.out[0], expected.out[0]) && is_near(found.out[2], expected.out[2]) {
            *found = *expected;
        }
    }
    assert_agrees_within_wgsl(&rows::<f32>(), invert, invert::launch, forgive);
}

#[test]
fn a_kernel_inverts_six_rows() {
    #[kernel]
    fn invert(m: &mut Matrix<f64, 6, 6>) {
        *m = m.inverse().unwrap_or(Matrix::ZERO);
    }
    let mut rng = rng();
    let mut rows = Vec::from_iter((0..37).map(|_| random::<6, 6>(&mut rng)));
    rows[5][4] = [0.0; 6];
    assert_agrees_within_wgsl(&rows, invert, invert::launch, |found, expected| {
        assert_close(theirs(*found), theirs(*expected));
        *found = *expected;
    });
}

#[test]
fn an_array_of_vectors_or_matrices_takes_a_further_index() {
    type Parts = (u8, [Vector<f32, 2>; 2], [Matrix<f32, 2, 2>; 2], [nalgebra::Point2<f32>; 2]);

    #[kernel]
    fn pick(parts: &mut Parts) {
        let (i, j) = (usize::from(parts.0 % 2), usize::from(parts.0 / 2));
        parts.1[i][j] += parts.2[j][i][1] + parts.3[i][j];
        parts.2[i][j][i] = parts.1[j][0];
    }

    let number = |i: usize, j: usize, k: usize| (4 * i + 2 * j + k) as f32;
    let parts = |at: u8| -> Parts {
        (
            at,
            from_fn(|i| Vector(from_fn(|j| number(0, i, j)))),
            from_fn(|i| Matrix(from_fn(|j| from_fn(|k| number(i + 1, j, k))))),
            from_fn(|i| nalgebra::Point2::new(number(3, i, 0), number(3, i, 1))),
        )
    };
    assert_agrees(&[0, 1, 2, 3].map(parts), pick, pick::launch);
}

#[test]
fn an_index_outside_a_matrix_faults() {
    #[kernel]
    fn read(row: &mut Row) {
        row.out[0] = row.m[(row.at[0] as usize, row.at[1] as usize)];
    }
    // The second is within the six elements, but not within a row.
    for at in [[2, 0], [0, 3]] {
        let mut rows = rows();
        rows[9].at = at;
        for device in soa_testing::all_devices() {
            let mut table = device.upload(&Table::<Row>::from(rows.clone())).unwrap();
            let outcome = read::launch(&device, &mut table).and_then(|()| device.sync());
            assert!(
                matches!(outcome, Err(Error::Fault { fault: Fault::IndexOutOfRange, row: 9, .. })),
                "{outcome:?}"
            );
        }
    }
}
