//! A matrix is transposed tile by tile, through local memory and a barrier.

use crate::language::BARRIER_SYNCHRONIZES;
use clvet_framework::prelude::*;

const SOURCE: &str = kernel_file!("workloads/transpose.cl");
const MODULE: &str = kernel_file!("workloads/transpose.spirv");
const TILE_SIZE: usize = 32;
const GROUP_SIZE: usize = 64;
/// Elements after each row of the result, which nothing may write.
const PADDING: usize = 32;
/// Rows and columns.
const SHAPES: [(usize, usize); 7] =
    [(4096, 256), (1, 1), (1, 257), (31, 33), (32, 32), (33, 31), (251, 127)];

#[derive(Clone, Copy, Debug)]
#[expect(clippy::enum_variant_names, reason = "they are the names of the cases")]
enum Origin {
    FromSource,
    FromBinary,
    FromSpirv,
}

fn transpose(t: &mut Test, origin: Origin, (rows, columns): (usize, usize)) -> TestResult {
    let program = match origin {
        Origin::FromSource => t.build_program(SOURCE, "")?,
        Origin::FromBinary => {
            Program::from_binary(t.context(), &t.build_program(SOURCE, "")?.get_binary()?, "")?
        }
        Origin::FromSpirv => clvet_framework::spirv::Source::new(MODULE).build(t)?.0,
    };
    let (matrix, pitch) = (t.split_rng().generate_normal_floats(rows * columns), rows + PADDING);
    let (input, result) =
        (t.create_input_buffer(&matrix)?, t.create_output_buffer::<f32>(columns * pitch)?);
    let range = Range::new([columns.div_ceil(TILE_SIZE) * GROUP_SIZE, rows.div_ceil(TILE_SIZE)])
        .local([GROUP_SIZE, 1]);
    let [height, width, stride] = [rows, columns, pitch].map(|size| size as u32);
    t.launch(
        &program.create_kernel("transpose")?,
        range,
        &[&result, &input, &height, &width, &stride],
    )?;

    let mut expected = vec![Output::poison(); columns * pitch];
    for (index, &value) in matrix.iter().enumerate() {
        expected[index % columns * pitch + index / columns] = value;
    }
    t.expect_eq_with_inputs(
        "`to` (kernel transpose)",
        &result.read()?,
        &expected,
        |index| match (index % pitch, index / pitch) {
            (row, column) if row < rows => format!("row {row}, column {column}"),
            _ => "the padding".into(),
        },
    )?;
    Ok(t.device().unload_compiler()?)
}
register!(
    transpose,
    rule: BARRIER_SYNCHRONIZES,
    requires: [requirement::compiler(), requirement::group_size(GROUP_SIZE), requirement::local_memory(4224)],
    isolated: true,
    cost: 1000,
    params: variants([Origin::FromSource, Origin::FromBinary, Origin::FromSpirv])
        .with_requirements(|origin| matches!(origin, Origin::FromSpirv).then(|| clvet_framework::spirv::requirements::version(0))),
    subcases: labelled(SHAPES, |(rows, columns)| format!("{rows}x{columns}")),
);
