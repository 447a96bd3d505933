//! Generates, runs and verifies calls of `shuffle` and `shuffle2`.

use crate::failure_info::{self, Mismatch};
use crate::prelude::*;
use crate::source::format_lines;
use clvet_oracle::elements::{Elements, make_nan_quiet};

const SHUFFLED_WIDTHS: [usize; 4] = [2, 4, 8, 16];
/// Each vector starts a row of this many elements.
const ROW_LEN: usize = 16;
pub const LOCAL_SIZE: usize = 16;

#[derive(Clone, Copy, Debug)]
enum Mask {
    Loaded,
    /// A literal, which compilers turn into a fixed permutation.
    Literal,
}

#[derive(Clone, Copy)]
pub struct Shuffle {
    input_count: usize,
    input_width: usize,
    mask_width: usize,
    mask: Mask,
}

pub fn run_shuffles(t: &mut Test, scalar: Scalar, subcases: &[Subcase<Shuffle>]) -> TestResult {
    let subcases_per_kernel = t.depth().select(subcases.len(), 1, subcases.len());
    t.run_batch(
        subcases.chunks(subcases_per_kernel),
        |t, subcases| launch_kernel(t, scalar, subcases),
        |t, launch, index, shuffle| verify_shuffle(t, launch, index, shuffle),
    )
}

/// The buffers of one launch, in rows of [`ROW_LEN`] elements.
struct Launch {
    item_count: usize,
    /// Two rows for each work-item.
    values: Vec<u64>,
    masks: Vec<u64>,
    /// For each subcase, a row for each work-item.
    results: Elements,
}

fn launch_kernel(
    t: &Test,
    scalar: Scalar,
    subcases: &[Subcase<Shuffle>],
) -> Result<Launch, TestError> {
    let (item_count, mut random) = (t.depth().select(256, 8192, 8192), t.create_rng("inputs"));
    let values: Vec<_> =
        (0..2 * item_count * ROW_LEN).map(|_| make_nan_quiet(scalar, random.next_u64())).collect();
    let masks = generate_masks(&mut random, item_count);
    let upload = |values| t.create_input_buffer(&Elements::new(scalar, values).bytes);
    let (inputs, loaded) = (upload(&values)?, upload(&masks)?);
    let results =
        t.create_output_buffer::<u8>(subcases.len() * item_count * ROW_LEN * scalar.bytes())?;
    let kernel = t.build_kernel(&format_program(scalar, subcases), "shuffles")?;
    t.launch(&kernel, Range::new([item_count]).local([LOCAL_SIZE]), &[&results, &inputs, &loaded])?;

    Ok(Launch { item_count, values, masks, results: Elements { scalar, bytes: results.read()? } })
}

fn verify_shuffle(
    t: &Test,
    launch: &Launch,
    subcase_index: usize,
    shuffle: &Shuffle,
) -> TestResult {
    let Launch { item_count, values, masks, results } = launch;
    let Shuffle { input_count, input_width, mask_width, .. } = *shuffle;
    let get_result_index =
        |index| (subcase_index * item_count + index / mask_width) * ROW_LEN + index % mask_width;
    let get_actual = |index| results.get(get_result_index(index));
    let get_mask =
        |index: usize| shuffle.get_mask(index % mask_width, &masks[index / mask_width * ROW_LEN..]);
    let get_inputs = |index: usize| {
        values[index / mask_width * 2 * ROW_LEN..]
            .chunks(ROW_LEN)
            .take(input_count)
            .map(|row| &row[..input_width])
    };
    let get_expected = |index| {
        let selected_index = get_mask(index) as usize % (input_count * input_width);
        *get_inputs(index).flatten().nth(selected_index).unwrap()
    };
    let is_correct = |index| get_actual(index) == get_expected(index);
    let label = if input_count == 1 { "the result of shuffle" } else { "the result of shuffle2" };
    let mismatches = (0..item_count * mask_width).map(|index| {
        let label = format!(
            "component {} of {label} in work-item {}",
            index % mask_width,
            index / mask_width
        );
        let offset = get_result_index(index) * results.scalar.bytes();
        Mismatch::exactly(label, offset, results.scalar, get_expected(index))
    });
    failure_info::record_mismatches(&results.bytes, mismatches);
    t.expect_all(label, item_count * mask_width, is_correct, |index| {
        format!(
            "got {} in component {}, expected {}, from mask = {:#x} and inputs = {:x?}",
            format_value(results.scalar, get_actual(index)),
            index % mask_width,
            format_value(results.scalar, get_expected(index)),
            get_mask(index) & results.scalar.mask(),
            Vec::from_iter(get_inputs(index))
        )
    })
}

pub fn list_shuffles() -> ParamSet<Shuffle> {
    let widths = |prefix| labelled(SHUFFLED_WIDTHS, |width| format!("{prefix}x{width}"));
    named([("shuffle", 1), ("shuffle2", 2)])
        .cross(widths(""))
        .cross(widths("to_"))
        .cross(variants([Mask::Loaded, Mask::Literal]))
        .map(|(((input_count, input_width), mask_width), mask)| Shuffle {
            input_count,
            input_width,
            mask_width,
            mask,
        })
}

/// In every 32 work-items, each element of a mask selects each of 32 inputs once. The bits above
/// those five are zero in the first 32, and random after them.
fn generate_masks(random: &mut Random, item_count: usize) -> Vec<u64> {
    let (mut masks, mut order) = (vec![0; item_count * ROW_LEN], Vec::from_iter(0..32u64));
    for (first_item, component) in (0..item_count)
        .step_by(32)
        .flat_map(|first_item| (0..ROW_LEN).map(move |component| (first_item, component)))
    {
        random.shuffle(&mut order);
        for (item, index) in (first_item..).zip(&order) {
            masks[item * ROW_LEN + component] =
                index | if first_item == 0 { 0 } else { random.next_u64() << 5 };
        }
    }
    masks
}

impl Shuffle {
    fn get_mask(self, component: usize, loaded: &[u64]) -> u64 {
        match self.mask {
            Mask::Loaded => loaded[component],
            // It counts down through zero, and alternates between the inputs.
            Mask::Literal => 1u64.wrapping_sub((component * (self.input_width + 1)) as u64),
        }
    }

    fn format_call(self, scalar: Scalar) -> String {
        let (input_type, mask) =
            (scalar.times(self.input_width), scalar.unsigned().times(self.mask_width));
        let mask = match self.mask {
            Mask::Loaded => format!("AT({mask}, masks + item)"),
            Mask::Literal => {
                let component = |component| mask.scalar.literal(self.get_mask(component, &[]));
                format!(
                    "({mask})({})",
                    Vec::from_iter((0..self.mask_width).map(component)).join(", ")
                )
            }
        };
        match self.input_count {
            1 => format!("shuffle(AT({input_type}, x), {mask})"),
            _ => format!("shuffle2(AT({input_type}, x), AT({input_type}, x + 1), {mask})"),
        }
    }
}

fn format_program(scalar: Scalar, subcases: &[Subcase<Shuffle>]) -> String {
    let format_line = |(subcase_index, subcase): (usize, &Subcase<Shuffle>)| {
        let (result_type, call) = (scalar.times(subcase.mask_width), subcase.format_call(scalar));
        format!("*(global {result_type} *)(results + {subcase_index} * items + item) = {call};")
    };
    let (pragma, mask) = (scalar.pragma(), scalar.unsigned());
    let lines = format_lines(1, subcases.iter().enumerate().map(format_line));
    format!(
        "{pragma}#define AT(type, row) *(global const type *)(row)
kernel void shuffles(global {scalar}16 *restrict results, global const {scalar}16 *inputs,
                     global const {mask}16 *masks) {{
  size_t item = get_global_id(0), items = get_global_size(0);
  global const {scalar}16 *x = inputs + 2 * item;
{lines}}}\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mask_component_selects_each_input_once_in_32_work_items() {
        let masks = generate_masks(&mut Random::new(0, "masks"), 64);
        for rows in masks.chunks(32 * ROW_LEN) {
            let mut indices: Vec<_> = rows.chunks(ROW_LEN).map(|row| row[5] % 32).collect();
            indices.sort();
            assert!(indices.into_iter().eq(0..32));
        }
        assert!(masks[32 * ROW_LEN..].iter().any(|&mask| mask >= 32));
    }
}
