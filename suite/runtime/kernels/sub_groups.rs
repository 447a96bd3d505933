//! The sub-group queries of a kernel, compared with the values in a launch.

use crate::runtime::programs::ANSWER_SOURCE;
use clvet_cl::info::Query;
use clvet_cl::query;
use clvet_framework::negative::*;
use clvet_framework::platform::OptionalFeature::SubGroups;
use clvet_framework::prelude::*;
use clvet_framework::runtime::get_max_local_sizes;

rules! {
    /// The maximum size and the number of sub-groups that are reported for a local size equal
    /// `get_max_sub_group_size` and `get_num_sub_groups` in a launch with that size.
    KERNEL_SUB_GROUPS_FOR_LOCAL_SIZE: api("CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", V2_1).query();
    /// A kernel allows from 1 to the device's maximum of sub-groups, and the local size for a count
    /// is a valid one-dimensional size that gives that count, or all zeros if there is none.
    KERNEL_LOCAL_SIZE_FOR_SUB_GROUPS: api("CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT", V2_1).query();
    /// `CL_KERNEL_COMPILE_NUM_SUB_GROUPS` is 0 for a kernel that specifies no number of sub-groups.
    KERNEL_COMPILED_SUB_GROUP_COUNT: api("CL_KERNEL_COMPILE_NUM_SUB_GROUPS", V2_1).query();
    /// clGetKernelSubGroupInfo returns `CL_INVALID_OPERATION` for a device without sub-groups.
    KERNEL_SUB_GROUP_QUERY_UNSUPPORTED: api("clGetKernelSubGroupInfo", V3_0).validation();
}

const SOURCE: &str = kernel_file!("runtime/kernels/sub_groups.cl");

fn sub_groups_in_opencl_c() -> Requirement {
    requirement::feature("__opencl_c_subgroups").or(requirement::extension("cl_khr_subgroups"))
}

fn build_sub_group_kernel(t: &Test) -> Result<Kernel, TestError> {
    Ok(t.build_program(SOURCE, &t.device().format_newest_c_option())?
        .create_kernel("sub_groups")?)
}

fn query_sub_groups<'a>(
    kernel: &'a Kernel,
    param: cl_kernel_sub_group_info,
    input: &'a [usize],
) -> Query<'a> {
    let device = kernel.program().context().device().raw();
    let (size, input) =
        (size_of_val(input), if input.is_empty() { null() } else { input.as_ptr().cast() });
    // SAFETY: the objects are live, and the input has the given size.
    unsafe { query!(clGetKernelSubGroupInfo(kernel.raw(), device, param, size, input)) }
}

const LOCAL_SIZES: [(&str, &[usize]); 5] =
    [("1", &[1]), ("64", &[64]), ("67", &[67]), ("16x4", &[16, 4]), ("5x3x2", &[5, 3, 2])];

fn for_local_size(t: &mut Test, local: &[usize]) -> TestResult {
    let (kernel, out) = (build_sub_group_kernel(t)?, t.create_output_buffer::<u32>(2)?);
    t.launch(&kernel, Range::new(local).local(local), &[&out])?;
    let launch_values = out.read()?;
    let size = query_sub_groups(&kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local);
    t.expect_query_value(
        "CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE",
        size,
        launch_values[0] as usize,
    )?;
    let count = query_sub_groups(&kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local);
    t.expect_query_value("CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE", count, launch_values[1] as usize)
}
register!(
    for_local_size,
    rule: KERNEL_SUB_GROUPS_FOR_LOCAL_SIZE,
    requires: [SubGroups.requirement(), sub_groups_in_opencl_c(), requirement::compiler()],
    subcases: named(LOCAL_SIZES),
);

fn for_count(t: &mut Test, dimensions: usize) -> TestResult {
    let kernel = build_sub_group_kernel(t)?;
    let max_count = t.query_value::<usize>(
        "CL_KERNEL_MAX_NUM_SUB_GROUPS",
        query_sub_groups(&kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, &[]),
    )?;
    let limit = t.device().get_info(CL_DEVICE_MAX_NUM_SUB_GROUPS).read_value::<u32>()? as usize;
    t.expect((1..=limit).contains(&max_count), || {
        format!("CL_KERNEL_MAX_NUM_SUB_GROUPS is {max_count}, expected 1 to {limit}")
    })?;
    let max_local_size = get_max_local_sizes(&kernel)?[0];
    let sub_group_size: usize =
        query_sub_groups(&kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, &[max_local_size])
            .read_value()?;
    for count in [1, 2, max_count, kernel.get_max_group_size()? + 1] {
        let mut local = vec![usize::MAX; dimensions];
        let code = query_sub_groups(&kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[count])
            .call_unchecked(Some(bytemuck::cast_slice_mut(&mut local)), None);
        t.expect_code(
            "clGetKernelSubGroupInfo of CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT",
            code,
            &[CL_SUCCESS],
        )?;
        let may_not_fit = count > 1 || sub_group_size > max_local_size;
        if may_not_fit && local.iter().all(|&size| size == 0) {
            continue;
        }
        t.expect(
            (1..=max_local_size).contains(&local[0]) && local[1..].iter().all(|&size| size == 1),
            || {
                format!(
                    "CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT for {count} is {local:?}, expected 1 \
                     to {max_local_size} in the first dimension and 1 in the others"
                )
            },
        )?;
        let actual = query_sub_groups(&kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, &local)
            .read_value()?;
        t.expect_value(
            &format!("CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE for {local:?}"),
            actual,
            count,
        )?;
    }
    Ok(())
}
register!(
    for_count,
    rule: KERNEL_LOCAL_SIZE_FOR_SUB_GROUPS,
    requires: [SubGroups.requirement(), sub_groups_in_opencl_c(), requirement::compiler()],
    subcases: numbered("dimensions", [1, 3]),
);

fn compiled_count(t: &mut Test) -> TestResult {
    let kernel = t.build_kernel(ANSWER_SOURCE, "answer")?;
    t.expect_query_value(
        "CL_KERNEL_COMPILE_NUM_SUB_GROUPS",
        query_sub_groups(&kernel, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, &[]),
        0usize,
    )
}
register!(
    compiled_count,
    rule: KERNEL_COMPILED_SUB_GROUP_COUNT,
    requires: [SubGroups.requirement(), requirement::compiler()],
);

fn unsupported(t: &mut Test) -> TestResult {
    let kernel = t.build_kernel(ANSWER_SOURCE, "answer")?;
    let code = query_sub_groups(&kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, &[])
        .call_unchecked(Some(&mut [0; 8]), None);
    t.expect_code("clGetKernelSubGroupInfo", code, &[CL_INVALID_OPERATION])
}
register!(
    unsupported,
    rule: KERNEL_SUB_GROUP_QUERY_UNSUPPORTED,
    requires: [SubGroups.absence_requirement(), requirement::compiler()],
);

fn errors() -> NegativeTestTable<clGetKernelSubGroupInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetKernelSubGroupInfo {
            kernel: s.keep_alive(s.build_kernel(ANSWER_SOURCE, "answer")?).raw(),
            device: s.device().raw(),
            param_name: CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
            input_value_size: size_of::<usize>(),
            input_value: s.allocate_list(&[1usize; 4]).cast(),
            param_value_size: size_of::<usize>(),
            param_value: s.allocate_list(&[0usize; 4]).cast(),
            ..default()
        })
    })
    .query_rows(CL_INVALID_KERNEL)
    .row(
        "null_input",
        "`input_value` is NULL where a local size is due",
        CL_INVALID_VALUE,
        |c, _| c.input_value = null(),
    )
    .row(
        "empty_input",
        "`input_value_size` is 0 where a local size is due",
        CL_INVALID_VALUE,
        |c, _| c.input_value_size = 0,
    )
    .row(
        "ragged_input",
        "`input_value_size` is not a multiple of the size of `size_t`",
        CL_INVALID_VALUE,
        |c, _| c.input_value_size += 1,
    )
    .row(
        "null_count",
        "`input_value` is NULL where a number of sub-groups is due",
        CL_INVALID_VALUE,
        |c, _| {
            (c.param_name, c.input_value) = (CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, null());
        },
    )
}
register_negative_tests!(
    errors,
    spec: spec::api("clGetKernelSubGroupInfo", V2_1),
    requires: [SubGroups.requirement(), requirement::compiler()],
);
