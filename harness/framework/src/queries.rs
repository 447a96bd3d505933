//! Checks that a `clGet...Info` query keeps the convention that all of them share.
//!
//! An invalid `param_name` and a null object are rows of a [negative test](crate::negative).

use crate::failure_info::{self, FailureInfo};
use crate::guard::{GUARD_BYTE_COUNT, find_overwritten_byte};
use crate::spec::{self, DECLARED_RULES, Rule, V1_0};
use crate::{POISON, Test, TestError, TestResult, rules};
use bytemuck::Pod;
use clvet_cl::info::{Query, decode_string};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use std::fmt::Debug;

rules! {
    /// A query leaves the bytes of `param_value` after its value unchanged, or sets them to zero.
    QUERY_BYTES_AFTER_VALUE: api("clGetDeviceInfo", V1_0).query().open("The text does not say what a query may store in the part of `param_value` that its value does not fill.");
}

/// No valid `param_value_size_ret` is larger. One that the driver leaves unset is.
const MAX_VALUE_SIZE: usize = 1 << 28;

/// The convention, as the specification of `entry_name` states it.
fn create_size_rule(entry_name: &'static str) -> Rule {
    let clause = match entry_name {
        "clGetMemAllocInfoINTEL" => spec::usm("_unified_shared_memory_queries", V1_0),
        _ => spec::api(entry_name, V1_0),
    };
    let text = format!(
        "{entry_name} reports the size of the value, accepts a `param_value` that is NULL or has at \
         least that size, returns CL_INVALID_VALUE for a smaller one, and writes at most \
         `param_value_size` bytes."
    );
    Rule::new(format!("{entry_name}.size_convention"), text, clause.query())
}

#[linkme::distributed_slice(DECLARED_RULES)]
static SIZE_RULES: fn() -> Vec<Rule> = || {
    let is_query =
        |entry: &Entry| entry.parameters().iter().any(|&(name, _)| name == "param_value_size_ret");
    let entries = (0..).map_while(Entry::from_index);
    entries.filter(is_query).map(|entry| create_size_rule(entry.name())).collect()
};

impl Test<'_> {
    /// Returns the bytes of `param_value`. It queries with no buffer, and with one that is exact, one
    /// that is larger and one that is a byte short. Only the size must be the same each time.
    pub fn query_info(&self, label: &str, query: Query) -> Result<Vec<u8>, TestError> {
        let mut size = usize::MAX;
        // A query that fails altogether violates the rule of the subcase.
        let call = format!("{} of {label} with a NULL param_value", query.entry_name());
        self.expect_code(&call, query.call_unchecked(None, Some(&mut size)), &[CL_SUCCESS])?;
        self.read_value_with_each_capacity(label, &query, size)
            .map_err(|error| error.with_rule(create_size_rule(query.entry_name())))
    }

    /// `size` is the `param_value_size_ret` of `query`.
    fn read_value_with_each_capacity(
        &self,
        label: &str,
        query: &Query,
        size: usize,
    ) -> Result<Vec<u8>, TestError> {
        let expect_call =
            |arguments: &str, value: Option<&mut [u8]>, size: Option<&mut usize>, code| {
                let call = format!("{} of {label} with {arguments}", query.entry_name());
                self.expect_code(&call, query.call_unchecked(value, size), &[code])
            };
        self.expect(size <= MAX_VALUE_SIZE, || {
            format!("param_value_size_ret of {label} is {size:#x}")
        })?;
        expect_call("a NULL param_value and param_value_size_ret", None, None, CL_SUCCESS)?;

        let create_buffer = || vec![POISON; size + GUARD_BYTE_COUNT];
        let expect_guard = |capacity: usize, guard: &[u8]| {
            self.expect(find_overwritten_byte(guard).is_none(), || {
                failure_info::record(|| {
                    FailureInfo::Unobserved("the bytes after param_value".into())
                });
                format!(
                    "the query of {label} wrote past the {size} bytes of param_value \
                     with param_value_size = {capacity}"
                )
            })
        };
        let mut exact = create_buffer();
        expect_call("an exact param_value_size", Some(&mut exact[..size]), None, CL_SUCCESS)?;
        expect_guard(size, &exact[size..])?;

        let (mut larger, mut second_size) = (create_buffer(), usize::MAX);
        let arguments = "a larger param_value_size";
        expect_call(arguments, Some(&mut larger), Some(&mut second_size), CL_SUCCESS)?;
        let size_label = format!("param_value_size_ret of {label} with {arguments}");
        self.expect_value(&size_label, second_size, size)?;
        // The driver may pad `param_value` with zeros up to `param_value_size`.
        let padding: Vec<_> = larger[size..].iter().copied().filter(|&byte| byte != 0).collect();
        if let Err(error) = expect_guard(larger.len(), &padding) {
            self.check_rule(QUERY_BYTES_AFTER_VALUE, || Err(error))?;
        }

        if let Some(capacity) = size.checked_sub(1) {
            let mut short = create_buffer();
            let arguments = format!("param_value_size = {capacity} for {size} bytes");
            expect_call(&arguments, Some(&mut short[..capacity]), None, CL_INVALID_VALUE)?;
            expect_guard(capacity, &short[capacity..])?;
        }
        exact.truncate(size);
        Ok(exact)
    }

    /// [Queries](Test::query_info) a value that is one `T`. Read handles and pointers as `usize`.
    pub fn query_value<T: Pod>(&self, label: &str, query: Query) -> Result<T, TestError> {
        let bytes = self.query_info(label, query)?;
        self.expect_value(
            &format!("param_value_size_ret of {label}"),
            bytes.len(),
            size_of::<T>(),
        )?;
        Ok(bytemuck::pod_read_unaligned(&bytes))
    }

    /// [Queries](Test::query_info) a value that is any number of `T`.
    pub fn query_list<T: Pod>(&self, label: &str, query: Query) -> Result<Vec<T>, TestError> {
        let (bytes, element_size) = (self.query_info(label, query)?, size_of::<T>());
        self.expect(bytes.len() % element_size == 0, || {
            format!(
                "param_value_size_ret of {label} is {}, expected a multiple of {element_size}",
                bytes.len()
            )
        })?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    /// [Queries](Test::query_info) a value that is a string, up to the terminator that it must have.
    pub fn query_string(&self, label: &str, query: Query) -> Result<String, TestError> {
        let bytes = self.query_info(label, query)?;
        self.expect(bytes.contains(&0), || {
            format!(
                "the {} bytes of {label}, {:?}, have no terminator",
                bytes.len(),
                decode_string(&bytes)
            )
        })?;
        Ok(decode_string(&bytes))
    }

    /// [Queries](Test::query_info) a value, and expects the type and the value of `expected`.
    pub fn expect_query_value<T>(&self, label: &str, query: Query, expected: T) -> TestResult
    where
        T: Pod + PartialEq + Debug,
    {
        self.expect_value(label, self.query_value(label, query)?, expected)
    }
}
