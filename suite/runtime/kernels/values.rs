//! Arguments that are passed by value: scalars, vectors and structs, up to the device's limits.

use super::{ARGUMENTS, KERNEL_ARG_LIMITS, KERNEL_ARG_VALUE};
use clvet_framework::prelude::*;
use clvet_framework::runtime::{
    ByteArgument, build_storing_kernel, generate_normal_bytes, get_max_argument_count,
    get_max_parameter_size,
};

rules! {
    /// Each work-item of each launch has its own copy of a by-value argument, so its writes to one
    /// reach no other work-item.
    KERNEL_ARG_PRIVATE_COPY: c("private-or-private", V1_0);
}

/// Every width of every type is passed unchanged, between arguments of other alignments.
fn scalars_and_vectors(t: &mut Test, scalar: Scalar) -> TestResult {
    let size = scalar.bytes();
    let name = format!("take_{}", scalar.c_name());
    // With their padding, the arguments for a type of 8 bytes take 512 bytes, and the others 256.
    let is_small = get_max_parameter_size(t)? < 512;
    if is_small && size == 8 {
        return Err(TestError::unsupported("kernel arguments of 512 bytes"));
    }
    let options = if is_small { "-D SMALL_PARAMETERS" } else { "" };
    let kernel = t
        .build_program(kernel_file!("runtime/kernels/values.cl"), options)?
        .create_kernel(&name)?;
    let values = WIDTHS.map(|width| generate_normal_bytes(t, size * width.next_power_of_two()));
    let (vectors, chars) =
        (values.each_ref().map(|bytes| ByteArgument(bytes)), t.generate_random::<u8>(5));
    let expected: Vec<u8> = values
        .iter()
        .zip(WIDTHS)
        .flat_map(|(bytes, width)| &bytes[..size * width])
        .copied()
        .collect();
    let (out, between) =
        (t.create_output_buffer::<u8>(expected.len())?, t.create_output_buffer::<u8>(chars.len())?);
    let mut args: Vec<&dyn Arg> = vec![&out, &between, &vectors[0]];
    args.extend(
        chars.iter().zip(&vectors[1..]).flat_map(|(char, vector)| [char as &dyn Arg, vector]),
    );
    t.launch(&kernel, Range::new([1]), &args)?;
    t.expect_eq(
        &format!("`out` of kernel {name} (bytes of widths 1, 2, 3, 4, 8 and 16)"),
        &out.read()?,
        &expected,
    )?;
    t.expect_eq(&format!("the char arguments of kernel {name}"), &between.read()?, &chars)
}
register!(
    scalars_and_vectors,
    rule: KERNEL_ARG_VALUE,
    requires: [requirement::compiler()],
    cost: 2000,
    subcases: scalars(Scalar::ALL),
);

/// The name of a type in `structs.cl`, and its bytes: `x` in a member and `.` in padding.
const LAYOUTS: [(&str, &str); 9] = [
    ("tiny", "x"),
    ("odd", "xxx"),
    ("floats", "xxxxxxxx"),
    ("padded", "x...xxxxxx.."),
    ("vector", "x...............xxxxxxxxxxxxxxxxx..............."),
    ("nested", "xx..x...xxxxxx..x...xxxxxx..x..."),
    ("tight", "xxxxxxx"),
    ("spread", "x...............................xxxx............................"),
    ("either", "xxxxxxxxxxxx"),
];

fn structs(t: &mut Test, (name, layout): (&str, &str)) -> TestResult {
    let kernel =
        t.build_kernel(kernel_file!("runtime/kernels/structs.cl"), &format!("take_{name}"))?;
    let (value, chars) = (generate_normal_bytes(t, layout.len()), t.generate_random::<u8>(2));
    let (out, around) =
        (t.create_output_buffer::<u8>(value.len())?, t.create_output_buffer::<u8>(2)?);
    t.launch(
        &kernel,
        Range::new([1]),
        &[&out, &around, &chars[0], &ByteArgument(&value), &chars[1]],
    )?;
    let mask_padding = |bytes: Vec<u8>| -> Vec<u8> {
        bytes
            .iter()
            .zip(layout.bytes())
            .map(|(&byte, kind)| if kind == b'x' { byte } else { 0 })
            .collect()
    };
    t.expect_eq(
        &format!("the member bytes in `out` of kernel take_{name}"),
        &mask_padding(out.read()?),
        &mask_padding(value),
    )?;
    t.expect_eq(&format!("the char arguments of kernel take_{name}"), &around.read()?, &chars)
}
register!(
    structs,
    rule: KERNEL_ARG_VALUE,
    requires: [requirement::compiler()],
    cost: 1500,
    subcases: labelled(LAYOUTS, |(name, _)| name.to_string()),
);

/// A struct may fill `CL_DEVICE_MAX_PARAMETER_SIZE`, less one pointer, up to 64 KiB here.
fn largest_struct(t: &mut Test) -> TestResult {
    let words =
        t.generate_random::<u32>(get_max_parameter_size(t)?.min(1 << 16).saturating_sub(8) / 4);
    let program = t.build_program(
        kernel_file!("runtime/kernels/large_struct.cl"),
        &format!("-D WORDS={}", words.len()),
    )?;
    let out = t.create_output_buffer::<u32>(words.len())?;
    t.launch(
        &program.create_kernel("take")?,
        Range::new([1]),
        &[&out, &ByteArgument(bytemuck::cast_slice(&words))],
    )?;
    t.expect_eq("`out` of kernel take", &out.read()?, &words)
}
register!(largest_struct, rule: KERNEL_ARG_LIMITS, requires: [requirement::compiler()]);

/// A kernel may have as many arguments as `CL_DEVICE_MAX_PARAMETER_SIZE` allows.
fn most(t: &mut Test) -> TestResult {
    let values = t.generate_random::<u32>(get_max_argument_count(t)? - 1);
    let (kernel, out) = (
        build_storing_kernel(t, values.len(), "uint {}", "{}")?,
        t.create_output_buffer::<u32>(values.len())?,
    );
    let args: Vec<_> =
        [&out as &dyn Arg].into_iter().chain(values.iter().map(|value| value as _)).collect();
    t.launch(&kernel, Range::new([1]), &args)?;
    t.expect_eq("`out` of kernel store", &out.read()?, &values)
}
register!(most, rule: KERNEL_ARG_LIMITS, requires: [requirement::compiler()]);

fn are_private(t: &mut Test) -> TestResult {
    let (kernel, out) = (t.build_kernel(ARGUMENTS, "modify")?, t.create_output_buffer::<u32>(256)?);
    t.launch(&kernel, Range::new([256]), &[&out, &1000u32, &[1u32, 2, 3, 4]])?;
    let expected = Vec::from_iter(1010..1010 + 256);
    t.expect_eq("`out` of kernel modify after the first launch", &out.read()?, &expected)?;
    t.launch(&kernel, Range::new([256]), &[])?;
    t.expect_eq("`out` of kernel modify after the second launch", &out.read()?, &expected)
}
register!(are_private, rule: KERNEL_ARG_PRIVATE_COPY, requires: [requirement::compiler()]);
