//! Barriers with control flow. Each kernel of a pattern file is a subcase at each class of group
//! size, and its reference is an interpreter of the same source.

mod alive;
mod limits;

use super::BARRIER_SYNCHRONIZES;
use clvet_cl::{Object, create};
use clvet_framework::groups::{self, list_kernels};
use clvet_framework::ordering::Scope;
use clvet_framework::prelude::*;
use clvet_oracle::lockstep::{Argument, Grid, Interpreter};
use std::ptr::null_mut;

rules! {
    /// A barrier that no work-item executes has no effect, so work-items may take different
    /// branches around it.
    BARRIER_NOT_EXECUTED: c("table-builtin-synchronization", V1_0);
    /// A barrier that no work-item executes has no effect, so the loop around it may run a
    /// different number of times in each work-item.
    BARRIER_NOT_EXECUTED_IN_LOOP: c("table-builtin-synchronization", V3_0).decides_validity();
    /// In a smaller work-group at the end of a range, a barrier synchronizes exactly the work-items
    /// of that group.
    BARRIER_IN_NON_UNIFORM_GROUP: c("table-builtin-synchronization", V2_0);
    /// With any flags and supported scope, `work_group_barrier` synchronizes the work-group and
    /// makes earlier writes to the fenced memory visible in it.
    BARRIER_WITH_SCOPE: c("table-builtin-synchronization", V2_0);
    /// After a barrier with `CLK_IMAGE_MEM_FENCE`, a work-item reads the pixels that the others of
    /// its work-group wrote before it.
    BARRIER_IMAGE_FENCE: c("table-builtin-synchronization", V2_0);
}

const COMMON: &str = kernel_file!("language/barriers/common.cl");
const SHAPES: &str = kernel_file!("language/barriers/shapes.cl");
const PATTERNS: [(&str, &str); 6] = [
    ("straight", kernel_file!("language/barriers/straight.cl")),
    ("loops", kernel_file!("language/barriers/loops.cl")),
    ("branches", kernel_file!("language/barriers/branches.cl")),
    ("calls", kernel_file!("language/barriers/calls.cl")),
    ("untaken", kernel_file!("language/barriers/untaken.cl")),
    ("returns", kernel_file!("language/barriers/returns.cl")),
];
/// The patterns' branches distinguish this many work-groups.
const GROUP_COUNT: usize = 3;

/// Classes of group size that compilers treat differently. The quick depth uses the first of each.
const LOCAL_SIZES: [(&str, &[usize]); 2] =
    [("odd", &[13, 1, 3, 5, 31, 33, 63, 129, 255]), ("even", &[64, 2, 4, 8, 16, 32, 96, 128, 256])];

/// A kernel with the parameters of `common.cl`, and its reference.
struct Pattern<'a> {
    name: &'a str,
    kernel: Kernel,
    interpreter: Interpreter,
}

impl<'a> Pattern<'a> {
    fn build(t: &Test, file: &str, name: &'a str, options: &str) -> Result<Self, TestError> {
        let source = [COMMON, file].concat();
        let interpreter =
            Interpreter::parse(&source).expect("the interpreter supports the pattern's syntax");
        Ok(Self {
            name,
            kernel: t.build_program(&source, options)?.create_kernel(name)?,
            interpreter,
        })
    }

    /// The kernel's buffer must equal the interpreter's after a launch over `range`.
    fn verify_range(&self, t: &Test, range: Range) -> TestResult {
        let grid = Grid { global: range.global, local: range.local.expect("a local size") };
        let (local_size, (never, rounds)) = (grid.local.iter().product(), (0u32, 3u32));
        let mut expected = t.generate_random::<u32>(2 * range.count_work_items());
        let data = t.create_inout_buffer(&expected)?;
        let [never_value, rounds_value] = [never, rounds].map(Argument::Value);
        let mut arguments = [
            Argument::Global(&mut expected),
            Argument::Local(local_size),
            never_value,
            rounds_value,
        ];
        self.interpreter
            .run_kernel(self.name, grid, &mut arguments)
            .expect("the pattern is well defined");
        t.launch(&self.kernel, range, &[&data, &Local(4 * local_size), &never, &rounds])?;
        let label = format!("buffer data of kernel {}", self.name);
        t.expect_eq(&label, &data.read()?, &expected).map_err(groups::with_range_context(range))
    }

    fn verify_local_size(&self, t: &Test, size: usize) -> TestResult {
        self.verify_range(t, groups::create_group_range(t, &self.kernel, GROUP_COUNT, &[size])?.0)
    }
}

fn run_pattern(t: &mut Test, file: &str, name: &str, sizes: &[usize]) -> TestResult {
    let pattern = Pattern::build(t, file, name, "")?;
    if t.depth() == Depth::Quick {
        return pattern.verify_local_size(t, sizes[0]);
    }
    sizes.iter().try_for_each(|&size| pattern.verify_local_size(t, size))?;
    let unoptimised = Pattern::build(t, file, name, "-cl-opt-disable")?;
    unoptimised
        .verify_local_size(t, sizes[0])
        .map_err(|error| error.with_context("with -cl-opt-disable"))
}
register_table!(|registry| {
    for (family, file) in PATTERNS {
        let is_untaken = family == "untaken";
        let rule = if is_untaken { BARRIER_NOT_EXECUTED } else { BARRIER_SYNCHRONIZES };
        let kernels = list_kernels(file).with_rules(|name| {
            let is_in_loop = name.contains("loop") || name.contains("break");
            (is_untaken && is_in_loop).then_some(BARRIER_NOT_EXECUTED_IN_LOOP)
        });
        Declare::new(module_path!(), family, rule)
            .requires([requirement::compiler(), requirement::local_memory(4096)])
            .cost(2500)
            .subcases(kernels.cross(named(LOCAL_SIZES)))
            .add(registry, move |t, (name, sizes)| run_pattern(t, file, name, sizes));
    }
});

/// Selects the kernel's largest local size in a dimension.
const MAX_SIZE: usize = usize::MAX;

fn label_shapes(shapes: &[&'static [usize]]) -> ParamSet<&'static [usize]> {
    let size = |&size: &usize| if size == MAX_SIZE { "most".into() } else { size.to_string() };
    labelled(shapes.iter().copied(), |shape| shape.iter().map(size).collect::<Vec<_>>().join("x"))
}

fn group_shapes(t: &mut Test, (name, shape): (&str, &[usize])) -> TestResult {
    let pattern = Pattern::build(t, SHAPES, name, "")?;
    // Each work-item uses 4 bytes of local memory, and half of it is reserved for the driver.
    let max_item_count = t.device().get_info(CL_DEVICE_LOCAL_MEM_SIZE).read_value::<u64>()? / 8;
    let requested: Vec<_> = shape.iter().map(|&size| size.min(max_item_count as usize)).collect();
    let local = groups::fit_local_size(t, &pattern.kernel, &requested)?;
    let global: Vec<_> = local.iter().map(|size| 2 * size).collect();
    pattern.verify_range(t, Range::new(global).local(local))
}
register!(
    group_shapes,
    rule: BARRIER_SYNCHRONIZES,
    requires: [requirement::compiler()],
    cost: 3000,
    subcases: list_kernels(SHAPES).cross(label_shapes(&[
        &[1], &[2], &[3], &[32], &[255], &[MAX_SIZE], &[8, 8], &[5, 7], &[1, MAX_SIZE], &[1, 1, 9],
        &[3, 5, 2],
    ])),
);

fn trailing_groups(t: &mut Test, (name, shape): (&str, &[usize])) -> TestResult {
    let pattern = Pattern::build(t, SHAPES, name, &t.device().format_newest_c_option())?;
    let local = groups::fit_local_size(t, &pattern.kernel, shape)?;
    for get_remainder in [|_| 1, |size| size / 2, |size| size - 1] as [fn(usize) -> usize; 3] {
        let global: Vec<_> = local.iter().map(|&size| 2 * size + get_remainder(size)).collect();
        pattern.verify_range(t, Range::new(global).local(&local))?;
    }
    Ok(())
}
register!(
    trailing_groups,
    rule: BARRIER_IN_NON_UNIFORM_GROUP,
    requires: [requirement::compiler(), groups::memory_model(), groups::trailing_groups()],
    subcases: list_kernels(SHAPES).cross(label_shapes(&[&[13], &[64], &[8, 5], &[4, 3, 4]])),
);

fn work_group_barrier(t: &mut Test, scope: String) -> TestResult {
    let file = format!("#define SCOPE {scope}\n{}", kernel_file!("language/barriers/scoped.cl"));
    Pattern::build(t, &file, "each_flag", &t.device().format_newest_c_option())?
        .verify_local_size(t, 64)
}
register!(
    work_group_barrier,
    rule: BARRIER_WITH_SCOPE,
    requires: [requirement::compiler(), groups::memory_model(), requirement::local_memory(4096)],
    subcases: named([("no_scope", String::new())]).chain(
        variants(Scope::ALL)
            .filter(|&scope| scope != Scope::SubGroup)
            .with_requirements(|scope| scope.fence_requirements())
            .map(|scope| format!(", {scope}")),
    ),
);

fn image_fence(t: &mut Test) -> TestResult {
    let source = kernel_file!("language/barriers/image.cl");
    let kernel = t
        .build_program(source, &t.device().format_newest_c_option())?
        .create_kernel("image_fence")?;
    let (range, local_size) = groups::create_group_range(t, &kernel, GROUP_COUNT, &[64])?;
    let format = cl_image_format {
        image_channel_order: CL_RGBA,
        image_channel_data_type: CL_UNSIGNED_INT32,
    };
    // SAFETY: an all-zero `cl_image_desc` is valid, and a 2D image requires only its type and size.
    let image: Object = unsafe {
        let mut image_desc: cl_image_desc = std::mem::zeroed();
        (image_desc.image_type, image_desc.image_width, image_desc.image_height) =
            (CL_MEM_OBJECT_IMAGE2D, range.count_work_items(), 1);
        let context = t.context().raw();
        create!(
            Memory,
            clCreateImage(context, CL_MEM_READ_WRITE, &format, &image_desc, null_mut())
        )?
    };
    let mut expected = t.generate_random::<u32>(range.count_work_items());
    let data = t.create_inout_buffer(&expected)?;
    t.launch(&kernel, range, &[&image, &data])?;
    expected.chunks_mut(local_size).for_each(|values| values.rotate_left(1));
    t.expect_eq("buffer data (the pixel that the next work-item wrote)", &data.read()?, &expected)
}
register!(
    image_fence,
    rule: BARRIER_IMAGE_FENCE,
    requires: [requirement::compiler(), requirement::images(), requirement::c2_feature("__opencl_c_read_write_images")],
);
