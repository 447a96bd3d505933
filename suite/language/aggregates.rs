//! Structs, unions and arrays of many shapes, in each address space and by value.

use clvet_framework::prelude::*;
use clvet_framework::probe::{
    BuildMode, Probe, ProbeBuilder, create_probe, encode_components, format_typed_literal,
    get_kernel_requirement, run_probes, sample_component,
};
use clvet_oracle::layout::Shape::{self, *};

rules! {
    /// In global memory, each member of a struct or union is read, written and copied at the next
    /// offset that its alignment allows, or without padding if packed.
    AGGREGATE_LAYOUT: c("alignment-of-types", V1_0);
    /// A private struct or union holds every member that its initializer or an assignment gave it.
    AGGREGATE_IN_PRIVATE: c("operators-assignment", V1_0);
    /// A struct or union is passed to and returned from a function as a complete copy, whose
    /// changes do not reach the caller's object.
    AGGREGATE_IN_CALL: c("the-opencl-c-programming-language", V1_0);
    /// A struct or union that is assigned in local memory has all its members for the other
    /// work-items of the group after a barrier.
    AGGREGATE_IN_LOCAL: c("local-or-local", V1_0);
    /// A struct or union in constant memory has every member that its initializer or its buffer
    /// gave it, and is copied whole.
    AGGREGATE_IN_CONSTANT: c("constant-or-constant", V1_0);
    /// A struct or union that is a kernel argument has the bytes that `clSetKernelArg` was given,
    /// and is copied whole.
    AGGREGATE_KERNEL_ARGUMENT: api("clSetKernelArg", V1_0);
    /// Each work-item has a private copy of a struct argument, so none sees what another assigns to
    /// it.
    AGGREGATE_ARGUMENT_IS_PRIVATE: c("addr-spaces-inference", V1_0);
}

/// Sizes and mixtures that calling conventions treat differently, and padding of every kind.
fn list_shapes() -> Vec<(&'static str, Shape)> {
    use Scalar::*;
    let scalar_shape = |scalar: Scalar| Plain(scalar.times(1));
    let vector_shape = |scalar: Scalar, width| Plain(scalar.times(width));
    let array = |element, len| Array(Box::new(element), len);
    let padded = || Struct(vec![scalar_shape(I8), scalar_shape(I32), scalar_shape(I16)]);
    vec![
        ("one_byte", Struct(vec![scalar_shape(I8)])),
        ("three_bytes", Struct(vec![array(scalar_shape(U8), 3)])),
        ("two_floats", Struct(vec![scalar_shape(F32), scalar_shape(F32)])),
        ("floats_and_int", Struct(vec![scalar_shape(F32), scalar_shape(F32), scalar_shape(I32)])),
        ("double_and_byte", Struct(vec![scalar_shape(F64), scalar_shape(U8)])),
        ("short_and_long", Struct(vec![scalar_shape(I16), scalar_shape(I64)])),
        ("halves", Struct(vec![scalar_shape(F16), vector_shape(F16, 2), scalar_shape(U8)])),
        ("one_vector", Struct(vec![vector_shape(F32, 4)])),
        (
            "vectors_of_three",
            Struct(vec![
                vector_shape(I8, 3),
                scalar_shape(I8),
                vector_shape(F32, 3),
                scalar_shape(I32),
            ]),
        ),
        (
            "wide_vector",
            Struct(vec![scalar_shape(U8), vector_shape(U64, 16), vector_shape(U16, 2)]),
        ),
        ("nested", Struct(vec![scalar_shape(U8), array(padded(), 2), vector_shape(I16, 8)])),
        ("matrix", Struct(vec![array(array(scalar_shape(I16), 3), 3)])),
        (
            "packed",
            Packed(vec![scalar_shape(U8), scalar_shape(I32), vector_shape(U16, 2), padded()]),
        ),
        (
            "union_of_scalars",
            Union(vec![scalar_shape(F32), scalar_shape(I8), vector_shape(I32, 2)]),
        ),
        ("union_over_padding", Union(vec![array(scalar_shape(U8), 12), padded()])),
        (
            "tagged_union",
            Struct(vec![
                scalar_shape(I8),
                Union(vec![padded(), vector_shape(F32, 4)]),
                scalar_shape(I8),
            ]),
        ),
    ]
}

#[derive(Clone)]
struct Aggregate {
    name: String,
    shape: Shape,
}

/// The components of each leaf of an aggregate.
type Contents = Vec<Vec<i128>>;

impl Aggregate {
    fn sample_contents(&self, random: &mut Random) -> Contents {
        let mut components =
            |ty: Type| (0..ty.width).map(|_| sample_component(ty.scalar, random)).collect();
        self.shape.list_leaves().iter().map(|leaf| components(leaf.ty)).collect()
    }

    fn encode_contents(&self, contents: &Contents) -> Vec<u8> {
        let mut bytes = vec![0x5a; self.shape.size()];
        for (leaf, components) in self.shape.list_leaves().iter().zip(contents) {
            let encoded = encode_components(leaf.ty.scalar, components);
            bytes[leaf.offset..][..encoded.len()].copy_from_slice(&encoded);
        }
        bytes
    }

    /// An l-value in global memory, laid out by the host, and its contents.
    fn add_input(&self, builder: &mut ProbeBuilder) -> (String, Contents) {
        let contents = self.sample_contents(builder.value_rng());
        (
            builder.add_input(&self.name, self.shape.alignment(), &self.encode_contents(&contents))
                + "[0]",
            contents,
        )
    }

    fn expect_contents(&self, builder: &mut ProbeBuilder, lvalue: &str, contents: &Contents) {
        for (leaf, components) in self.shape.list_leaves().iter().zip(contents) {
            builder.expect(leaf.ty, format_args!("{lvalue}{}", leaf.path), components);
        }
    }

    /// An l-value in global memory, where the host expects to find `contents`.
    fn add_output(&self, builder: &mut ProbeBuilder, contents: &Contents) -> String {
        let start = builder.reserve_results(self.shape.size(), self.shape.alignment());
        for (leaf, components) in self.shape.list_leaves().iter().zip(contents) {
            let label = format!("the stored {}{}", self.name, leaf.path);
            builder.expect_stored(start + leaf.offset, leaf.ty, &label, components);
        }
        format!("((global {} *)(results + {start}))[0]", self.name)
    }
}

/// The device reads and writes each member at the offset that the host computes.
fn pass_in_global(builder: &mut ProbeBuilder, aggregate: &Aggregate) {
    builder.expect_int(format_args!("sizeof({})", aggregate.name), aggregate.shape.size());
    let (input, contents) = aggregate.add_input(builder);
    aggregate.expect_contents(builder, &input, &contents);
    let (whole, by_member) =
        (aggregate.add_output(builder, &contents), aggregate.add_output(builder, &contents));
    builder.add_line(format_args!("{whole} = {input};"));
    for leaf in aggregate.shape.list_leaves() {
        builder.add_line(format_args!("{by_member}{0} = {input}{0};", leaf.path));
    }
}

/// A private array holds an initialized and an assigned element, chosen at run time.
fn pass_in_private(builder: &mut ProbeBuilder, aggregate: &Aggregate) {
    let (first, (input, second)) =
        (aggregate.sample_contents(builder.value_rng()), aggregate.add_input(builder));
    let leaves = aggregate.shape.list_leaves();
    let operands = leaves
        .iter()
        .zip(&first)
        .map(|(leaf, components)| builder.add_operand(leaf.ty, components));
    let initializer = aggregate.shape.format_initializer(&mut { operands });
    builder.add_line(format_args!("{} pair[2] = {{{initializer}}};", aggregate.name));
    builder.add_line(format_args!("pair[1] = {input};"));
    let index =
        builder.declare_variable(Scalar::I32.times(1), |random| random.random_range(0..2) as i128);
    aggregate.expect_contents(
        builder,
        &format!("pair[{index}]"),
        [&first, &second][index.components[0] as usize],
    );
}

/// Values pass into and out of a function, whose changes to its copy do not reach the caller.
fn pass_to_function(builder: &mut ProbeBuilder, aggregate: &Aggregate) {
    let (name, leaf) = (&aggregate.name, aggregate.shape.list_leaves().remove(0));
    builder.add_definition(format_args!(
        "{name} choose_{name}({name} a, char second, {name} b) {{
  {name} chosen = second ? b : a;
  a{0} = b{0} = 0;
  return chosen;
}}",
        leaf.path
    ));
    let ((a, first), (b, second)) = (aggregate.add_input(builder), aggregate.add_input(builder));
    let flag =
        builder.declare_variable(Scalar::I8.times(1), |random| random.random_range(0..2) as i128);
    let output = aggregate.add_output(builder, [&first, &second][flag.components[0] as usize]);
    builder.add_line(format_args!("{name} kept = {a};"));
    builder.add_line(format_args!("{output} = choose_{name}(kept, {flag}, {b});"));
    builder.expect(leaf.ty, format_args!("kept{}", leaf.path), &first[0]);
}

/// Each work-item stores a value in local memory, and its neighbour copies it to a second array.
fn pass_in_local(builder: &mut ProbeBuilder, aggregate: &Aggregate) {
    builder.use_own_kernel();
    let (input, contents) = aggregate.add_input(builder);
    builder.add_line(format_args!("local {0} given[4]; local {0} returned[4];", aggregate.name));
    builder.add_line(format_args!("size_t own = get_local_id(0); given[own] = {input};"));
    builder.add_line("barrier(CLK_LOCAL_MEM_FENCE); returned[own ^ 1] = given[own ^ 1];");
    builder.add_line("barrier(CLK_LOCAL_MEM_FENCE);");
    aggregate.expect_contents(builder, "returned[own]", &contents);
}

/// Constant memory is read through an argument, and from a table that the program initializes.
fn pass_in_constant(builder: &mut ProbeBuilder, aggregate: &Aggregate) {
    let (name, rows) =
        (&aggregate.name, [(); 2].map(|()| aggregate.sample_contents(&mut builder.uniform_rng)));
    let [first, second] = rows.each_ref().map(|row| {
        let leaves = aggregate.shape.list_leaves().into_iter().zip(row);
        aggregate.shape.format_initializer(
            &mut leaves.map(|(leaf, components)| format_typed_literal(leaf.ty, components)),
        )
    });
    builder
        .add_definition(format_args!("constant {name} table_{name}[2] = {{{first}, {second}}};"));
    let bytes = rows.iter().flat_map(|row| aggregate.encode_contents(row)).collect();
    builder.add_buffer_argument(format!("constant {name} *passed"), bytes);
    let index =
        builder.declare_variable(Scalar::I32.times(1), |random| random.random_range(0..2) as i128);
    let row = &rows[index.components[0] as usize];
    aggregate.expect_contents(builder, &format!("table_{name}[{index}]"), row);
    let output = aggregate.add_output(builder, row);
    builder.add_line(format_args!("{output} = passed[{index}];"));
}

/// A kernel takes values as arguments, with others between them.
fn pass_as_argument(builder: &mut ProbeBuilder, aggregate: &Aggregate) {
    let [first, second] = [(); 2].map(|()| aggregate.sample_contents(&mut builder.uniform_rng));
    builder
        .add_value_argument(format!("{} first", aggregate.name), aggregate.encode_contents(&first));
    builder.add_value_argument("char between".into(), vec![42]);
    builder.add_value_argument(
        format!("{} second", aggregate.name),
        aggregate.encode_contents(&second),
    );
    aggregate.expect_contents(builder, "first", &first);
    builder.expect_int("between", 42);
    let output = aggregate.add_output(builder, &second);
    builder.add_line(format_args!("{output} = second;"));
}

fn modify_argument(builder: &mut ProbeBuilder, aggregate: &Aggregate) {
    let (mut contents, leaf) = (
        aggregate.sample_contents(&mut builder.uniform_rng),
        aggregate.shape.list_leaves().remove(0),
    );
    builder.add_value_argument(
        format!("{} passed", aggregate.name),
        aggregate.encode_contents(&contents),
    );
    builder.expect(leaf.ty, format_args!("passed{}", leaf.path), &contents[0]);
    let assigned = builder.declare_random(leaf.ty);
    builder.add_line(format_args!("passed{} = {assigned};", leaf.path));
    contents[0] = assigned.components;
    aggregate.expect_contents(builder, "passed", &contents);
}

fn list_aggregates() -> ParamSet<Aggregate> {
    let create_aggregate =
        |(label, shape)| (label, Aggregate { name: format!("{label}_t"), shape });
    let requirements = |aggregate: &Aggregate| {
        let mut scalars: Vec<_> =
            aggregate.shape.list_leaves().iter().map(|leaf| leaf.ty.scalar).collect();
        scalars.dedup();
        scalars.into_iter().filter_map(requirement::scalar)
    };
    named(list_shapes().into_iter().map(create_aggregate)).with_requirements(requirements)
}

fn create_probes(
    aggregates: ParamSet<Aggregate>,
    generate: fn(&mut ProbeBuilder, &Aggregate),
) -> ParamSet<Probe> {
    aggregates.map(|aggregate| {
        create_probe(move |builder| {
            builder.add_definition(format_args!(
                "typedef {};",
                aggregate.shape.format_declaration(&aggregate.name)
            ));
            generate(builder, &aggregate);
        })
    })
}

fn large_arguments() -> Requirement {
    Requirement::new("kernel arguments of 1024 bytes", |device| {
        Ok(device.get_info(CL_DEVICE_MAX_PARAMETER_SIZE).read_value::<usize>()? >= 1024)
    })
}

fn declare_cases(registry: &mut Registry) {
    let both_modes = || variants([BuildMode::Optimized, BuildMode::Unoptimized]);
    let optimized = || variants([BuildMode::Optimized]);
    let selected = list_aggregates()
        .filter(|aggregate| matches!(&*aggregate.name, "two_floats_t" | "nested_t"));
    let all_probes = |generate| create_probes(list_aggregates(), generate);
    let in_own_kernels = |aggregates: ParamSet<Aggregate>, generate| {
        create_probes(aggregates.with_requirements(|_| [get_kernel_requirement()]), generate)
    };
    // `pass_in_local` declares 8 values, and an embedded device may have only 1 KB.
    let local_aggregates = list_aggregates().with_requirements(|aggregate| {
        (8 * aggregate.shape.size() >= 1024).then(|| requirement::local_memory(4096))
    });
    // `pass_as_argument` passes 2 values, and an embedded device may allow only 256 bytes.
    let argument_aggregates = list_aggregates()
        .with_requirements(|aggregate| (2 * aggregate.shape.size() >= 256).then(large_arguments));
    for (name, rule, probes, modes) in [
        ("global", AGGREGATE_LAYOUT, all_probes(pass_in_global), optimized()),
        ("private", AGGREGATE_IN_PRIVATE, all_probes(pass_in_private), both_modes()),
        ("call", AGGREGATE_IN_CALL, all_probes(pass_to_function), both_modes()),
        ("local", AGGREGATE_IN_LOCAL, in_own_kernels(local_aggregates, pass_in_local), optimized()),
        (
            "constant",
            AGGREGATE_IN_CONSTANT,
            in_own_kernels(list_aggregates(), pass_in_constant),
            optimized(),
        ),
        (
            "argument",
            AGGREGATE_KERNEL_ARGUMENT,
            in_own_kernels(argument_aggregates, pass_as_argument),
            optimized(),
        ),
        (
            "changed_argument",
            AGGREGATE_ARGUMENT_IS_PRIVATE,
            in_own_kernels(selected, modify_argument),
            both_modes(),
        ),
    ] {
        let case = Declare::new(module_path!(), name, rule).requires([requirement::compiler()]);
        case.cost(700).params(modes).batch(probes).add(registry, run_probes);
    }
}
register_table!(declare_cases);
