//! For `clvet repro`: reproduces a failure with only the calls that failed, and probes the verifier
//! for their acceptable results.

use crate::batch::BuildFn;
use crate::source::{self, ProgramSpec, SwitchCase};
use crate::verify_result::Mismatch as RejectedResult;
use crate::{Check, Column, ColumnMut, Lane, Overload, ROW_LEN, VerifyResult, verifier};
use bytemuck::{cast_slice, cast_slice_mut};
use clvet_cl::sys::CL_MEM_READ_WRITE;
use clvet_cl::{Arg, Buffer, Kernel, Program, Range};
use clvet_core::{LiteralStyle, Scalar, Type, format_literal, format_value};
use clvet_framework::failure_info::{self, Mismatch};
use clvet_framework::source::{format_kernel, format_lines, format_pragmas};
use clvet_framework::{POISON, Test, TestError};
use clvet_oracle::elements::Elements;
use clvet_oracle::float::FloatFormat;
use std::collections::BTreeSet;

/// `build` is `None` for OpenCL C. `calls` holds the lanes of each call, and `group_size` is the local size with which they failed.
/// `is_secondary` is whether the subcase reports secondary mismatches, which others take precedence over.
pub(crate) fn rerun_failed_calls(
    t: &Test,
    check: &Check,
    build: Option<BuildFn>,
    mut calls: Vec<Vec<Lane>>,
    is_secondary: bool,
    group_size: usize,
) {
    calls.dedup();
    if calls.is_empty() || !failure_info::is_recording() {
        return;
    }
    let record_mismatches = |lanes: &[Lane], (results, stride): (Vec<u8>, usize)| {
        let mismatches = find_mismatches(check, lanes, &results, stride, is_secondary);
        failure_info::record_mismatches(&results, mismatches.iter().cloned());
        !mismatches.is_empty()
    };
    let run_single_call =
        || Ok(record_mismatches(&calls[0], launch_single_call(t, check, &calls[0])?));
    if build.is_none()
        && has_simple_signature(&check.overload)
        && failure_info::run_diagnostic(run_single_call)
    {
        return;
    }
    // Some bugs require the kernel's form, or a full work-group.
    for (count, group_size) in [(calls.len(), 1), (ROW_LEN, group_size)] {
        let lanes: Vec<_> = calls.iter().cycle().take(count).flatten().copied().collect();
        if failure_info::run_diagnostic(|| {
            Ok(record_mismatches(&lanes, launch(t, check, build, &lanes, group_size)?))
        }) {
            return;
        }
    }
}

/// Whether `overload` has one result, and only arguments that a kernel can take by value.
fn has_simple_signature(overload: &Overload) -> bool {
    overload.results.len() == 1 && overload.args.iter().all(|ty| ty.scalar != Scalar::F16)
}

/// The bytes of a kernel argument.
struct ArgumentBytes(Vec<u8>);

impl Arg for ArgumentBytes {
    fn set(&self, kernel: &Kernel, index: u32) -> clvet_cl::Result<()> {
        let (size, value) = (self.0.len(), self.0.as_ptr().cast());
        // SAFETY: `value` points to `size` bytes.
        unsafe { clvet_cl::call!(clSetKernelArg(kernel.raw(), index, size, value)) }
    }
}

/// Like [`launch`], for the `lanes` of one call, which is all that the kernel contains.
fn launch_single_call(
    t: &Test,
    check: &Check,
    lanes: &[Lane],
) -> Result<(Vec<u8>, usize), TestError> {
    let (overload, result_type) = (&check.overload, check.overload.results[0]);
    let mut parameters = format!("global {result_type} *result");
    let (mut expressions, mut values) = (Vec::new(), Vec::new());
    for (index, &ty) in overload.args.iter().enumerate() {
        if check.is_folded {
            let format_lane =
                |lane: &Lane| format_literal(ty.scalar, lane[index], LiteralStyle::HexFloat);
            expressions.push(source::format_vector(ty, lanes[..ty.width].iter().map(format_lane)));
            continue;
        }
        let mut bytes = vec![0; ty.bytes()];
        let column = &mut bytes[..ty.width * ty.scalar.bytes()];
        column.chunks_mut(ty.scalar.bytes()).zip(lanes).for_each(|(component, lane)| {
            component.copy_from_slice(&Elements::new(ty.scalar, &[lane[index]]).bytes);
        });
        parameters += &format!(", {ty} x{index}");
        expressions.push(format!("x{index}"));
        values.push(ArgumentBytes(bytes));
    }
    let statement = format!("*result = {};", overload.substitute_args(&expressions));
    let body = format_lines(1, overload.preamble.lines().chain([&*statement]));
    let source = format_pragmas(overload.types().map(|ty| ty.scalar))
        + &format_kernel("test", &parameters, &body);
    let kernel =
        Program::from_source(t.context(), &source, &check.options)?.create_kernel("test")?;
    let stride = result_type.bytes().next_multiple_of(8);
    let result = Buffer::from_slice(t.queue(), CL_MEM_READ_WRITE, &vec![POISON; stride])?;
    let args = values.iter().map(|value| value as &dyn Arg);
    t.launch(
        &kernel,
        Range::new([1]),
        &Vec::from_iter([&result as &dyn Arg].into_iter().chain(args)),
    )?;
    Ok((result.read()?, stride))
}

/// Packs `lanes` into columns of `types`. Returns the memory and the stride in bytes.
fn pack_columns(types: &[Type], lanes: &[Lane]) -> (Vec<u64>, usize) {
    let max_element_size = types.iter().map(|ty| ty.scalar.bytes()).max().unwrap_or(1);
    let alignment = types.iter().map(|ty| ty.bytes()).fold(8, usize::max);
    let stride = (lanes.len() * max_element_size).next_multiple_of(alignment);
    let mut memory = vec![0u64; stride / 8 * types.len().max(1)];
    for (index, (bytes, ty)) in
        cast_slice_mut(&mut memory).chunks_mut(stride).zip(types).enumerate()
    {
        let bytes = &mut bytes[..lanes.len() * ty.scalar.bytes()];
        ColumnMut { scalar: ty.scalar, bytes }.fill(|lane| lanes[lane][index]);
    }
    (memory, stride)
}

fn view_columns<'a>(
    types: &[Type],
    (memory, stride): &'a (Vec<u64>, usize),
    lanes: usize,
) -> Vec<Column<'a>> {
    let column = |(bytes, ty): (&'a [u8], &Type)| Column {
        scalar: ty.scalar,
        bytes: &bytes[..lanes * ty.scalar.bytes()],
    };
    cast_slice(memory).chunks(*stride).zip(types).map(column).collect()
}

/// Returns the columns of results, and their stride.
fn launch(
    t: &Test,
    check: &Check,
    build: Option<BuildFn>,
    lanes: &[Lane],
    group_size: usize,
) -> Result<(Vec<u8>, usize), TestError> {
    let Check { overload, is_folded, options, .. } = check;
    let case = SwitchCase { overload, literals: is_folded.then(|| lanes.to_vec()) };
    let spec =
        ProgramSpec { cases: &[case], cases_per_kernel: 1, max_group_size: group_size, options };
    let program = match build {
        Some(build) => build(t, &spec)?,
        None => Program::from_source(t.context(), &source::format_program(&spec), options)?,
    };
    let ((args, arg_stride), (_, stride)) =
        (pack_columns(&overload.args, lanes), pack_columns(&overload.results, lanes));
    let create_poisoned =
        |len| Buffer::from_slice(t.queue(), CL_MEM_READ_WRITE, &vec![POISON; len]);
    let (args, results, scratch) = (
        t.create_input_buffer(&args)?,
        create_poisoned(stride * overload.results.len())?,
        create_poisoned(2 * stride)?,
    );
    let range = Range::new([if *is_folded { group_size } else { lanes.len() / overload.width() }]);
    let [arg_stride, result_stride] = [arg_stride, stride].map(|stride| stride as u32);
    let kernel = program.create_kernel("k0")?;
    t.launch(
        &kernel,
        range.local([group_size]),
        &[&args, &results, &scratch, &arg_stride, &result_stride, &0u32, &0u32],
    )?;
    Ok((results.read()?, stride))
}

/// Each of `results` that the verifier rejects.
fn list_rejected(check: &Check, args: &[Lane], results: &[Lane]) -> Vec<RejectedResult> {
    let overload = &check.overload;
    let (arg_memory, result_memory) =
        (pack_columns(&overload.args, args), pack_columns(&overload.results, results));
    let (args, results) = (
        view_columns(&overload.args, &arg_memory, args.len()),
        view_columns(&overload.results, &result_memory, results.len()),
    );
    let mut verify_results = [VerifyResult::default()];
    check.verifier.verify(&args, &[&results], &mut verify_results);
    verify_results[0].mismatches().to_vec()
}

/// The values in the verifier's `message`, their neighbours, and the special values of `scalar`.
fn list_candidates(message: &str, scalar: Scalar) -> Vec<u64> {
    let value = |word: &str| match (word.strip_prefix("0x"), scalar) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (_, Scalar::F16) => word.parse().ok().map(|x| half::f16::from_f64(x).to_bits().into()),
        (_, Scalar::F32) => word.parse::<f32>().ok().map(|x| x.to_bits().into()),
        (_, Scalar::F64) => word.parse().ok().map(f64::to_bits),
        _ => word.trim_end_matches(".0").parse::<i128>().ok().map(|x| x as u64),
    };
    let named = message.split([' ', ',', '[', ']', '(', ')']).filter_map(value);
    let near = named.flat_map(|bits| [bits, bits.wrapping_sub(1), bits.wrapping_add(1)]);
    let all =
        near.chain(failure_info::list_special_values(scalar)).map(|bits| bits & scalar.mask());
    all.collect::<BTreeSet<_>>().into_iter().collect()
}

/// `lanes` with each subnormal replaced by zero.
fn flush_subnormals(types: &[Type], lanes: &[Lane]) -> Vec<Lane> {
    let mut lanes = lanes.to_vec();
    for (bits, ty) in lanes.iter_mut().flat_map(|lane| lane.iter_mut().zip(types)) {
        if ty.scalar.is_float() && FloatFormat::of(ty.scalar).is_subnormal(*bits) {
            *bits &= FloatFormat::of(ty.scalar).sign;
        }
    }
    lanes
}

fn find_mismatches(
    check: &Check,
    lanes: &[Lane],
    memory: &[u8],
    stride: usize,
    is_secondary: bool,
) -> Vec<Mismatch> {
    let (overload, mut mismatches) = (&check.overload, Vec::new());
    let (types, width, per_call) = (&overload.results, overload.width(), overload.results[0].width);
    let memory = (bytemuck::pod_collect_to_vec(memory), stride);
    let count = lanes.len() / width * per_call;
    let results = view_columns(types, &memory, count);
    let results: Vec<_> = (0..count).map(|index| verifier::gather_lane(&results, index)).collect();
    let rejected = list_rejected(check, lanes, &results).into_iter();
    for RejectedResult { index, expected: message, .. } in
        rejected.filter(|it| it.is_secondary == is_secondary)
    {
        let (call, component) = (index / per_call, index % per_call);
        let (args, call_results) =
            (&lanes[call * width..][..width], &results[call * per_call..][..per_call]);
        let accepts = |lane| {
            let mut call_results = call_results.to_vec();
            call_results[component] = lane;
            list_rejected(check, args, &call_results).iter().all(|it| it.index != component)
        };
        // A device that flushes may return the result for the flushed arguments.
        let others = list_rejected(check, &flush_subnormals(&overload.args, args), call_results);
        let message =
            others.into_iter().fold(message, |all, other| format!("{all} {}", other.expected));
        let get_candidates = |column: usize| {
            types.get(column).map_or(vec![0], |ty| list_candidates(&message, ty.scalar))
        };
        let (firsts, seconds) = (get_candidates(0), get_candidates(1));
        let pairs = firsts
            .iter()
            .flat_map(|&first| seconds.iter().map(move |&second| [first, second, 0, 0]));
        let accepted_pairs: Vec<_> = pairs.filter(|&pair| accepts(pair)).collect();
        let inputs = if per_call == width { &args[component..][..1] } else { args };
        let arg_texts = overload.args.iter().enumerate().map(|(arg, ty)| {
            inputs
                .iter()
                .map(|lane| format_value(ty.scalar, lane[arg]))
                .collect::<Vec<_>>()
                .join(", ")
        });
        let text = overload.substitute_args(&Vec::from_iter(arg_texts));
        for (column, ty) in types.iter().enumerate() {
            let label = if column == 0 { text.clone() } else { format!("*p of {text}") };
            let offset = column * stride + index * ty.scalar.bytes();
            // Each of two results may have any value that is accepted with some value of the other.
            let other_values: BTreeSet<_> =
                accepted_pairs.iter().map(|pair| pair[1 - column]).collect();
            let mismatch = Mismatch::search_accepted(
                label,
                offset,
                ty.scalar,
                &get_candidates(column),
                |bits| {
                    let pair =
                        |other| if column == 0 { [bits, other, 0, 0] } else { [other, bits, 0, 0] };
                    other_values.iter().any(|&other| accepts(pair(other)))
                },
            );
            let is_rejected =
                !mismatch.accepted.is_empty() && !mismatch.accepts(results[index][column]);
            mismatches.extend(is_rejected.then_some(mismatch));
        }
    }
    mismatches
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inputs;

    #[test]
    fn mismatch_has_the_offset_and_the_accepted_value() {
        let (ty, lanes) = (Scalar::U16.times(2), [[100, 0, 0, 0], [200, 0, 0, 0]]);
        let verifier = verifier::from_lane_reference(|[x, ..]| x + 1);
        let inputs = inputs::from_list(lanes.to_vec());
        let check = Check::new(Overload::new("$0 + 1", &[ty], ty), &inputs, &verifier);
        let mismatches = find_mismatches(&check, &lanes, cast_slice(&[101u16, 7, 0, 0]), 8, false);
        let [mismatch] = &mismatches[..] else { panic!("expected 1 mismatch") };
        assert_eq!(mismatch.offset, 2);
        assert_eq!([200, 201, 202].map(|bits| mismatch.accepts(bits)), [false, true, false]);
    }
}
