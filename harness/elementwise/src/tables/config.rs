//! What inputs and verifiers depend on: the depth, and the device's floating-point capabilities.

use super::OverloadTypes;
use crate::{BLOCK_LEN, Inputs, inputs};
use clvet_framework::prelude::*;
use clvet_oracle::float::{FloatFormat, FpConfig};
use std::sync::Arc;

pub struct RunConfig {
    pub(super) depth: Depth,
    pub(super) fp_configs: Vec<FpConfig>,
}

impl RunConfig {
    pub fn new(t: &Test) -> Result<Self, TestError> {
        let params =
            [CL_DEVICE_HALF_FP_CONFIG, CL_DEVICE_SINGLE_FP_CONFIG, CL_DEVICE_DOUBLE_FP_CONFIG];
        let mut fp_configs = Vec::new();
        for (ty, param) in Scalar::FLOATS.into_iter().zip(params) {
            if requirement::scalar(ty)
                .map_or(Ok(true), |requirement| t.is_supported(requirement))?
            {
                // Some drivers support `half` but reject this query, which another case reports.
                let default_flags = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
                let flags =
                    t.device().get_info(param).read_value::<u64>().ok().filter(|&bits| bits != 0);
                let has_flag = |flag| flags.unwrap_or(default_flags) & flag != 0;
                fp_configs.push(FpConfig {
                    flushes_subnormals: !has_flag(CL_FP_DENORM),
                    rounds_toward_zero: !has_flag(CL_FP_ROUND_TO_NEAREST),
                    has_inf_nan: has_flag(CL_FP_INF_NAN),
                    ..FpConfig::ieee(FloatFormat::of(ty))
                });
            }
        }
        Ok(Self { depth: t.depth(), fp_configs })
    }

    pub(super) fn is_quick(&self) -> bool {
        self.depth == Depth::Quick
    }

    /// `None` for an integer type.
    pub(super) fn get_fp_config(&self, ty: Scalar) -> Option<FpConfig> {
        self.fp_configs.iter().copied().find(|fp_config| fp_config.format.scalar == ty)
    }

    /// The number of lanes to sample. Floating-point arithmetic takes dense samples.
    pub(super) fn get_sample_count(&self, is_dense: bool) -> u64 {
        self.depth.select(if is_dense { 1 << 16 } else { BLOCK_LEN as u64 }, 1 << 24, 1 << 26)
    }

    /// Every input, if the depth permits that many.
    pub(super) fn create_sweep(&self, signature: &OverloadTypes) -> Option<Arc<dyn Inputs>> {
        let mut types: Vec<_> = signature.args.iter().map(|arg| arg.scalar).collect();
        // Each width of a call with scalar arguments takes a separate pass.
        let max_quick_bits = if signature.has_broadcast_scalar() { 0 } else { 16 };
        if types.iter().map(|ty| ty.bits()).sum::<u32>() > self.depth.select(max_quick_bits, 24, 32)
        {
            return None;
        }
        // Scalar arguments of a vector call must change slowest, since all components share them.
        if signature.args[0].width == signature.ty.width {
            return Some(inputs::sweep(&types));
        }
        types.reverse();
        let sweep = inputs::sweep(&types);
        Some(inputs::from_fn(sweep.lane_count(), move |start, random, args| {
            args.reverse();
            sweep.fill(start, random, args);
            args.reverse();
        }))
    }
}
