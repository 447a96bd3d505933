//! Two matrices are multiplied tile by tile, in two-dimensional work-groups.

use crate::language::BARRIER_SYNCHRONIZES;
use clvet_framework::prelude::*;

const TILE_SIZE: usize = 8;
/// The rows of the first matrix, its columns, and the columns of the second.
const SHAPES: [[usize; 3]; 8] = [
    [1, 1, 1],
    [8, 8, 8],
    [7, 9, 17],
    [1, 257, 1],
    [33, 1, 31],
    [3, 1021, 5],
    [17, 31, 65],
    [127, 129, 131],
];

/// A private sum lives across the barriers of a loop that refills local memory. The elements are
/// small integers, so each product and sum is exact in any order, fused or not.
fn matrix_product(t: &mut Test, [rows, inner, columns]: [usize; 3]) -> TestResult {
    let matrix = |len| t.generate_random::<i8>(len).into_iter().map(f32::from).collect::<Vec<_>>();
    let (a, b) = (matrix(rows * inner), matrix(inner * columns));
    let (left, right, product) = (
        t.create_input_buffer(&a)?,
        t.create_input_buffer(&b)?,
        t.create_output_buffer::<f32>(rows * columns)?,
    );
    let kernel = t.build_kernel(kernel_file!("workloads/matrix_product.cl"), "multiply")?;
    let range = Range::new([columns, rows].map(|size| size.next_multiple_of(TILE_SIZE)));
    let [m, k, n] = [rows, inner, columns].map(|size| size as u32);
    t.launch(&kernel, range.local([TILE_SIZE, TILE_SIZE]), &[&product, &left, &right, &m, &k, &n])?;

    let term =
        |index: usize, k: usize| a[index / columns * inner + k] * b[k * columns + index % columns];
    let element = |index| (0..inner).fold(0.0, |sum, k| sum + term(index, k));
    let expected: Vec<_> = (0..rows * columns).map(element).collect();
    t.expect_eq_with_inputs("`product` (kernel multiply)", &product.read()?, &expected, |index| {
        format!("row {}, column {}", index / columns, index % columns)
    })
}
register!(
    matrix_product,
    rule: BARRIER_SYNCHRONIZES,
    requires: [requirement::compiler(), requirement::group_size(TILE_SIZE * TILE_SIZE)],
    subcases: labelled(SHAPES, |[rows, inner, columns]| format!("{rows}x{inner}x{columns}")),
);
