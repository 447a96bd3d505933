//! The results of floating-point atomic functions, with no contention.

use super::{FLOATS, UPDATES, get_common_requirements, get_overload_requirements};
use clvet_core::decode_bits;
use clvet_framework::extension::requirements::capability;
use clvet_framework::failure_info::{self, Mismatch};
use clvet_framework::language::atomics::ObjectSpace;
use clvet_framework::prelude::*;
use clvet_oracle::float::FloatFormat;
use clvet_oracle::float_atomic;
use clvet_oracle::serial::Update;

rules! {
    /// `atomic_fetch_add` and `atomic_fetch_sub` return the old value, and store the IEEE 754 sum
    /// or difference in the default rounding mode.
    FLOAT_ATOMICS_SUM: float_atomics("_modifications_to_the_opencl_c_specification", V2_0);
    /// `atomic_fetch_min` and `atomic_fetch_max` return the old value, and store the smaller or the
    /// larger operand: either of two zeros, and a number in preference to a quiet NaN.
    FLOAT_ATOMICS_MIN_MAX: float_atomics("_modifications_to_the_opencl_c_specification", V2_0);
}

#[derive(Clone, Copy, Debug)]
enum Inputs {
    /// Zeros and infinities and a few numbers, with exact results.
    Edges,
    Nans,
    /// Numbers whose sums are rounded.
    Rounded,
}

impl Inputs {
    /// Pairs of an object's value and an operand. None is subnormal, and no sum is.
    fn generate_pairs(self, scalar: Scalar, random: &mut Random) -> Vec<[u64; 2]> {
        let encoding = FloatFormat::of(scalar);
        let with_both_signs = |bits| [bits, bits | encoding.sign];
        let edges = [0.0, 1.0, 1.5, 96.0, f64::INFINITY]
            .map(|value| with_both_signs(encoding.encode(value)));
        let (edges, nans) = (edges.as_flattened(), with_both_signs(encoding.nan()));
        let cross = |xs: &[u64], ys: &[u64]| -> Vec<_> {
            xs.iter().flat_map(|&x| ys.iter().map(move |&y| [x, y])).collect()
        };
        // The magnitudes are from 16 up to 512, so that every bit of the significand contributes.
        let mut sample_value = || {
            let random_bits = random.next_u64() & scalar.mask() & !encoding.infinity;
            random_bits | encoding.encode(f64::from(16 << random.random_range(0..5)))
        };
        match self {
            Self::Edges => cross(edges, edges),
            Self::Nans => [cross(edges, &nans), cross(&nans, edges), cross(&nans, &nans)].concat(),
            Self::Rounded => (0..1024).map(|_| [sample_value(), sample_value()]).collect(),
        }
    }

    fn requirement(self, scalar: Scalar) -> Requirement {
        let name = scalar.c_name();
        let param = match scalar {
            Scalar::F16 => CL_DEVICE_HALF_FP_CONFIG,
            Scalar::F32 => CL_DEVICE_SINGLE_FP_CONFIG,
            _ => CL_DEVICE_DOUBLE_FP_CONFIG,
        };
        match self {
            Self::Rounded => {
                capability(format!("{name} that rounds to nearest"), param, CL_FP_ROUND_TO_NEAREST)
            }
            _ => capability(format!("{name} with infinities and NaNs"), param, CL_FP_INF_NAN),
        }
    }
}

type Overload = (((&'static str, Update), Scalar), ObjectSpace);

/// Builds one kernel for each overload on `scalar` that the device supports.
fn build_program(t: &Test, scalar: Scalar) -> Result<Program, TestError> {
    let (name, mut source) = (scalar.c_name(), String::from(scalar.pragma()));
    for (key, _) in UPDATES {
        for space in [ObjectSpace::GLOBAL, ObjectSpace::LOCAL] {
            let supported = get_overload_requirements(key, scalar, space)
                .into_iter()
                .map(|requirement| t.is_supported(requirement));
            if supported.collect::<Result<Vec<_>, _>>()?.contains(&false) {
                continue;
            }
            source += &kernel_file!("extensions/float_atomic.cl")
                .replace("void update", &format!("void {key}_{space:?}"))
                .replace("FUNCTION", &format!("atomic_{key}_explicit"))
                .replace("IS_LOCAL", if space.is_local() { "1" } else { "0" })
                .replace("ATOMIC", &format!("atomic_{name}"))
                .replace("TYPE", name);
        }
    }
    t.build_program(&source, &t.device().format_newest_c_option())
}

fn values(
    t: &mut Test,
    ((((key, update), scalar), space), inputs): (Overload, Inputs),
) -> TestResult {
    let kernel = build_program(t, scalar)?.create_kernel(&format!("{key}_{space:?}"))?;
    let (pairs, size) = (inputs.generate_pairs(scalar, &mut t.split_rng()), scalar.bytes());
    let [old_values, operands] = [0, 1].map(|side| -> Vec<u8> {
        pairs.iter().flat_map(|pair| pair[side].to_le_bytes().into_iter().take(size)).collect()
    });
    let (objects, returned) =
        (t.create_inout_buffer(&old_values)?, t.create_output_buffer::<u8>(old_values.len())?);
    let range = Range::new([pairs.len()]).local([1]);
    t.launch_with_warm_up(
        &kernel,
        range,
        &[&objects, &t.create_input_buffer(&operands)?, &returned],
    )?;
    let outputs = [objects.read()?, returned.read()?];
    let [stored, returned]: [Vec<u64>; 2] =
        outputs.each_ref().map(|bytes| bytes.chunks(size).map(decode_bits).collect());
    let encoding = FloatFormat::of(scalar);
    let is_old_value = |old, bits| bits == old || encoding.is_nan(old) && encoding.is_nan(bits);
    let is_result =
        |old, operand, bits| float_atomic::accepts_result(update, scalar, old, operand, bits);
    let is_right = |index: usize| {
        let [old, operand] = pairs[index];
        is_old_value(old, returned[index]) && is_result(old, operand, stored[index])
    };
    for (is_stored, bytes) in [true, false].into_iter().zip(&outputs) {
        let mismatches = (0..pairs.len()).filter(|&index| !is_right(index)).map(|index| {
            let [old, operand] = pairs[index];
            let label = format!("{} value {index}", if is_stored { "stored" } else { "returned" });
            let hints = [old, operand, update.apply(scalar, old, operand)];
            Mismatch::search_accepted(label, index * size, scalar, &hints, |bits| match is_stored {
                true => is_result(old, operand, bits),
                false => is_old_value(old, bits),
            })
        });
        failure_info::record_mismatches(bytes, mismatches);
    }
    t.expect_all(&format!("atomic_{key}"), pairs.len(), is_right, |index| {
        let [old, operand] = pairs[index];
        let expected = update.apply(scalar, old, operand);
        let [old, operand, returned, stored, expected] =
            [old, operand, returned[index], stored[index], expected]
                .map(|bits| format_value(scalar, bits));
        format!(
            "*object = {old}, operand = {operand}: returned {returned} and stored {stored}, \
             expected to return the old value and store {expected}"
        )
    })
}
register!(
    values,
    rule: FLOAT_ATOMICS_SUM,
    requires: get_common_requirements(),
    subcases: labelled(UPDATES, |update| update.0.into())
        .with_rule(&["fetch_min", "fetch_max"], FLOAT_ATOMICS_MIN_MAX)
        .cross(scalars(FLOATS))
        .cross(variants([ObjectSpace::GLOBAL, ObjectSpace::LOCAL]))
        .with_requirements(|&(((key, _), scalar), space)| {
            get_overload_requirements(key, scalar, space)
        })
        .cross(variants([Inputs::Edges, Inputs::Nans, Inputs::Rounded]))
        .with_requirements(|&(((_, scalar), _), inputs)| [inputs.requirement(scalar)]),
    cost: 3000,
);
