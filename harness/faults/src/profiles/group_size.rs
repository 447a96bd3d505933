//! The profile whose work-groups have one work-item.

use super::launches::{Launch, check_launches};
use super::queries::*;
use crate::calls::*;
use clvet_cl::sys::*;

/// A program with none of these substrings cannot observe its local size.
const GROUP_NAMES: [&str; 3] = ["local", "group", "barrier"];

fn check_launch(launch: &mut Launch) -> Result<(), (cl_int, String)> {
    let exceeds_limit = match &launch.local_size {
        Some(local_size) => local_size.iter().any(|&size| size > 1),
        None => launch.get_required_size().iter().any(|&size| size > 1),
    };
    if exceeds_limit {
        return Err((CL_INVALID_WORK_GROUP_SIZE, "CL_DEVICE_MAX_WORK_GROUP_SIZE is 1".into()));
    }
    if launch.local_size.is_none() {
        // SAFETY: `kernel` is an argument of the running call.
        let source = unsafe { get_kernel_source(launch.kernel) };
        // The driver compiles a kernel again for each local size, so the others keep its choice.
        if source.is_empty() || GROUP_NAMES.iter().any(|name| source.contains(name)) {
            launch.local_size = Some(vec![1; 3]);
        }
    }
    Ok(())
}

pub fn install() {
    let encode_ones =
        |value: Vec<u8>| 1usize.to_ne_bytes().repeat(value.len() / size_of::<usize>());
    limit_device_info([
        (CL_DEVICE_MAX_WORK_GROUP_SIZE, 1),
        (CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 1),
        (CL_DEVICE_MAX_NUM_SUB_GROUPS, 1),
    ]);
    transform_device_info(CL_DEVICE_MAX_WORK_ITEM_SIZES, encode_ones);
    transform_info!(
        clGetKernelWorkGroupInfo,
        |param_name| {
            [CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]
                .contains(&param_name)
        },
        move |_, value| encode_ones(value)
    );
    check_launches(check_launch);
}
