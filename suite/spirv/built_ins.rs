//! The built-in variables of the NDRange. Those of sub-groups are in `groups`.

use clvet_framework::prelude::*;
use clvet_framework::spirv::module_test::format_module;
use clvet_framework::spirv::{ModuleTest, SpirvCase};

rules! {
    /// The built-in variables for the dimension count, the sizes, the offset and the IDs have the
    /// values of the launch and of the work-item.
    SPIRV_NDRANGE_BUILT_INS: env("_built_in_variables", V1_2);
    /// `GlobalLinearId` and `LocalInvocationIndex` are the work-item's linear IDs and
    /// `EnqueuedWorkgroupSize` is the local size of the launch, whether or not the module has
    /// `OpSource`.
    SPIRV_LINEAR_ID_BUILT_INS: env("_built_in_variables", V2_0);
}

/// A work-item of the launch `range`.
struct Invocation {
    range: Range,
    /// The global ID minus the global offset.
    position: [usize; 3],
}

impl Invocation {
    fn get_local_size(&self, axis: usize) -> usize {
        self.range.local.unwrap_or_default()[axis]
    }

    fn get_offset(&self, axis: usize) -> usize {
        self.range.offset.unwrap_or_default()[axis]
    }

    /// The linear index within a block whose extent along each axis is `size(axis)`.
    fn get_linear_index(&self, size: impl Fn(usize) -> usize) -> usize {
        (0..3).rfold(0, |index, axis| index * size(axis) + self.position[axis] % size(axis))
    }
}

/// A variable, its number of components, and the value of each.
type Variable = (&'static str, usize, fn(&Invocation, usize) -> usize);

const BASIC_VARIABLES: [Variable; 8] = [
    ("WorkDim", 1, |item, _| item.range.dimensions as usize),
    ("GlobalInvocationId", 3, |item, axis| item.position[axis] + item.get_offset(axis)),
    ("GlobalSize", 3, |item, axis| item.range.global[axis]),
    ("GlobalOffset", 3, Invocation::get_offset),
    ("LocalInvocationId", 3, |item, axis| item.position[axis] % item.get_local_size(axis)),
    ("WorkgroupSize", 3, Invocation::get_local_size),
    ("WorkgroupId", 3, |item, axis| item.position[axis] / item.get_local_size(axis)),
    ("NumWorkgroups", 3, |item, axis| item.range.global[axis] / item.get_local_size(axis)),
];

/// The variables whose functions came with OpenCL C 2.0.
const OPENCL_2_VARIABLES: [Variable; 3] = [
    ("EnqueuedWorkgroupSize", 3, Invocation::get_local_size),
    ("GlobalLinearId", 1, |item, _| item.get_linear_index(|axis| item.range.global[axis])),
    ("LocalInvocationIndex", 1, |item, _| item.get_linear_index(|axis| item.get_local_size(axis))),
];

/// `%row` is the work-item's linear index, in a launch of one dimension or of 6 by 4 by any.
const ROW_INDEX: &str = "%index = OpISub size_t3 @GlobalInvocationId @GlobalOffset
    %scaled = OpIMul size_t3 %index size_t3:1,6,24
    %xy = OpIAdd size_t (OpCompositeExtract size_t %scaled 0) (OpCompositeExtract size_t %scaled 1)
    %row = resize uint (OpIAdd size_t %xy (OpCompositeExtract size_t %scaled 2))";

/// Each work-item stores every component in a row of its own.
fn create_built_in_test(label: &str, variables: &'static [Variable]) -> ModuleTest {
    let components =
        variables.iter().flat_map(|variable| (0..variable.1).map(move |axis| (variable, axis)));
    let components: Vec<_> = components.collect();
    let mut body =
        format!("{ROW_INDEX}\n%first = at %out (OpIMul uint %row #{})\n", components.len());
    for (index, ((name, count, _), axis)) in components.iter().enumerate() {
        let value = match count {
            1 => format!("@{name}"),
            _ => format!("(OpCompositeExtract size_t @{name} {axis})"),
        };
        body += &format!("OpStore (at %first #{index}) (resize uint {value})\n");
    }
    ModuleTest::new(label, format_module("", "", &body), move |t, program| {
        let kernel = program.create_kernel("k")?;
        let block = Range::new([6, 4, 10]).local([3, 1, 2]).offset([7, 100, 5]);
        for range in [block, Range::new([12]).local([4])] {
            let [width, height, _] = range.global;
            let compute_row = |index: usize| {
                let invocation = Invocation {
                    range,
                    position: [index % width, index / width % height, index / width / height],
                };
                components.iter().map(move |((.., value), axis)| value(&invocation, *axis) as u32)
            };
            let expected: Vec<_> = (0..range.count_work_items()).flat_map(compute_row).collect();
            let out = t.create_output_buffer::<u32>(expected.len())?;
            t.launch(&kernel, range, &[&out])?;
            t.expect_eq_with_inputs(
                "buffer out (built-in variables)",
                &out.read()?,
                &expected,
                |index| {
                    let ((name, ..), axis) = components[index % components.len()];
                    format!("component {axis} of {name} in {range:?}")
                },
            )?;
        }
        Ok(())
    })
}

pub fn define_cases() -> Vec<SpirvCase> {
    let tests = [
        create_built_in_test("basic", &BASIC_VARIABLES),
        create_built_in_test("linear_and_enqueued", &OPENCL_2_VARIABLES),
    ];
    vec![
        SpirvCase::new("kernels::built_ins", SPIRV_NDRANGE_BUILT_INS, tests)
            .with_rule(&["linear_and_enqueued"], SPIRV_LINEAR_ID_BUILT_INS)
            .with_requirements([requirement::group_size(6)]),
    ]
}
