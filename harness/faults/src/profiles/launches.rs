//! Applies checks to every entry point that launches a kernel.

use super::queries::{decode_integer, get_work_group_info};
use super::refuse_call;
use crate::calls::*;
use clvet_cl::ext::clCommandNDRangeKernelKHR;
use clvet_cl::sys::*;
use std::sync::RwLock;

pub struct Launch {
    pub kernel: cl_kernel,
    /// One size for each dimension, or `None` for a null pointer.
    pub global_size: Option<Vec<usize>>,
    /// A check may replace it.
    pub local_size: Option<Vec<usize>>,
}

/// Returns the error code and the reason of a refusal.
type Check = fn(&mut Launch) -> Result<(), (cl_int, String)>;

static CHECKS: RwLock<Vec<Check>> = RwLock::new(Vec::new());

impl Launch {
    /// The `reqd_work_group_size` of the kernel, or zeros.
    pub fn get_required_size(&self) -> Vec<u64> {
        // SAFETY: `kernel` is an argument of the running call.
        let sizes = unsafe { get_work_group_info(self.kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE) };
        sizes.chunks(size_of::<usize>()).map(decode_integer).collect()
    }

    fn run_checks(&mut self) -> Result<(), cl_int> {
        let result = CHECKS.read().unwrap().iter().try_for_each(|check| check(self));
        result.map_err(|(code, reason)| refuse_call(code, &reason))
    }
}

macro_rules! check_nd_range {
    ($entry:ident) => {
        // SAFETY: the arguments are the caller's own, so each array has `work_dim` sizes.
        $entry::intercept(|mut call| unsafe {
            if !(1..=3).contains(&call.work_dim) {
                return call.forward();
            }
            let read_sizes = |sizes: *const usize| {
                (!sizes.is_null())
                    .then(|| std::slice::from_raw_parts(sizes, call.work_dim as usize).to_vec())
            };
            let mut launch = Launch {
                kernel: call.kernel,
                global_size: read_sizes(call.global_work_size),
                local_size: read_sizes(call.local_work_size),
            };
            if let Err(code) = launch.run_checks() {
                return code;
            }
            if let Some(local_size) = &launch.local_size {
                call.local_work_size = local_size.as_ptr();
            }
            call.forward()
        })
    };
}

pub fn check_launches(check: Check) {
    let mut checks = CHECKS.write().unwrap();
    checks.push(check);
    if checks.len() > 1 {
        return;
    }
    check_nd_range!(clEnqueueNDRangeKernel);
    check_nd_range!(clCommandNDRangeKernelKHR);
    clEnqueueTask::intercept(|call| {
        let mut launch =
            Launch { kernel: call.kernel, global_size: Some(vec![1]), local_size: Some(vec![1]) };
        // SAFETY: the arguments are the caller's own.
        launch.run_checks().err().unwrap_or_else(|| unsafe { call.forward() })
    });
}
