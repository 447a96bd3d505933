//! A sampler.

use crate::info::Query;
use crate::sys::*;
use crate::{Arg, Context, Kernel, Object, Result, as_ptr_or_null, create, query};

#[derive(Clone, Debug)]
pub struct Sampler(Object);

impl Sampler {
    /// Uses the entry point that every version has.
    pub fn new(
        context: &Context,
        normalized: cl_bool,
        addressing: cl_addressing_mode,
        filter: cl_filter_mode,
    ) -> Result<Self> {
        // SAFETY: the context is live.
        unsafe { create!(Sampler, clCreateSampler(context.raw(), normalized, addressing, filter)) }
            .map(Self)
    }

    /// `properties` ends in zero, or is empty to pass a null pointer.
    pub fn with_properties(
        context: &Context,
        properties: &[cl_sampler_properties],
    ) -> Result<Self> {
        assert!(properties.is_empty() || properties.len() % 2 == 1 && properties.ends_with(&[0]));
        let list = as_ptr_or_null(properties);
        // SAFETY: the context is live, and the list is null or terminated.
        unsafe { create!(Sampler, clCreateSamplerWithProperties(context.raw(), list)) }.map(Self)
    }

    pub fn raw(&self) -> cl_sampler {
        self.0.raw()
    }

    pub fn get_info(&self, param: cl_sampler_info) -> Query<'_> {
        // SAFETY: the sampler is live.
        unsafe { query!(clGetSamplerInfo(self.raw(), param)) }
    }
}

impl Arg for Sampler {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        self.0.set(kernel, index)
    }
}
