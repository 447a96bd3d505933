//! Rows that many entry points have in common.

use super::{Call, CallFixture, NegativeTestTable, Table};
use crate::TestResult;
use crate::spec::V1_1;
use clvet_cl::sys::*;
use std::any::Any;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// A `param_name` in a range that no specification or vendor has been assigned.
const UNKNOWN_PARAM_NAME: cl_uint = 0x7fff_fff0;

impl<C: Call + Default> NegativeTestTable<C> {
    /// Adds a row whose first handle is null.
    pub fn null_row(mut self, label: &str, code: cl_int) -> Self {
        self.table.add_null_row(&mut C::default(), label, code);
        self
    }

    /// Adds `null_queue`, `null_wait_list`, `uncounted_wait_list`, `null_event`,
    /// `other_context_event`, and `failed_event` where the call can block.
    pub fn enqueue_rows(mut self) -> Self {
        self.table.add_enqueue_rows(&mut C::default());
        self
    }

    /// Adds `null_object`, `unknown_name` and `short_buffer`. The valid call sets the object, and a
    /// `param_name` whose value has at least two bytes.
    pub fn query_rows(mut self, invalid_object: cl_int) -> Self {
        self.table.add_query_rows(&mut C::default(), invalid_object);
        self
    }
}

/// Sets the first argument of type `T` whose name starts with `prefix`.
pub fn set_argument<T: Any>(call: &mut dyn Call, prefix: &str, value: T) -> TestResult {
    let name = call.entry().name();
    *call.find_argument(prefix).unwrap_or_else(|| panic!("{name} has no parameter {prefix}")) =
        value;
    Ok(())
}

fn set_wait_list(call: &mut dyn Call, count: cl_uint, list: *const cl_event) -> TestResult {
    set_argument(call, "num_events_in_wait_list", count)?;
    set_argument(call, "event_wait_list", list)
}

impl Table {
    fn add_simple_row(
        &mut self,
        label: &str,
        condition: &str,
        code: cl_int,
        mutate_call: fn(&mut dyn Call, &CallFixture) -> TestResult,
    ) {
        self.add_row(label, condition, vec![code], Arc::new(mutate_call));
    }

    fn add_null_row(&mut self, call: &mut dyn Call, label: &str, code: cl_int) {
        let index = call.find_parameter_index::<*mut c_void>("").expect("the call has a handle");
        let condition = format!("`{}` is NULL", call.entry().parameters()[index].0);
        self.add_simple_row(label, &condition, code, |c, _| {
            set_argument(c, "", null_mut::<c_void>())
        });
    }

    fn add_enqueue_rows(&mut self, default_call: &mut dyn Call) {
        self.add_null_row(default_call, "null_queue", CL_INVALID_COMMAND_QUEUE);
        self.add_simple_row(
            "null_wait_list",
            "`event_wait_list` is NULL and its count is not 0",
            CL_INVALID_EVENT_WAIT_LIST,
            |c, _| set_wait_list(c, 1, null()),
        );
        self.add_simple_row(
            "uncounted_wait_list",
            "`event_wait_list` is not NULL and its count is 0",
            CL_INVALID_EVENT_WAIT_LIST,
            |c, s| {
                set_wait_list(
                    c,
                    0,
                    s.allocate_list(&[s.create_user_event(s.queue(), CL_COMPLETE)?]),
                )
            },
        );
        self.add_simple_row(
            "null_event",
            "`event_wait_list` holds NULL",
            CL_INVALID_EVENT_WAIT_LIST,
            |c, s| {
                set_wait_list(
                    c,
                    2,
                    s.allocate_list(&[s.create_user_event(s.queue(), CL_COMPLETE)?, null_mut()]),
                )
            },
        );
        self.add_simple_row(
            "other_context_event",
            "`event_wait_list` holds an event of another context",
            CL_INVALID_CONTEXT,
            |c, s| {
                set_wait_list(
                    c,
                    1,
                    s.allocate_list(&[s.create_user_event(s.get_foreign_queue()?, CL_COMPLETE)?]),
                )
            },
        );
        if default_call.find_argument::<cl_bool>("blocking").is_some() {
            self.add_simple_row(
                "failed_event",
                "it blocks and an event in `event_wait_list` fails",
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                |c, s| {
                    set_argument(c, "blocking", CL_TRUE)?;
                    set_wait_list(c, 1, s.allocate_list(&[s.create_failing_event()?]))
                },
            );
            let row = &mut self.get_selected_row().value;
            (row.fails_command, row.since) = (true, V1_1);
        }
    }

    fn add_query_rows(&mut self, call: &mut dyn Call, invalid_object: cl_int) {
        self.add_null_row(call, "null_object", invalid_object);
        self.add_simple_row(
            "unknown_name",
            "`param_name` names no query",
            CL_INVALID_VALUE,
            |c, _| set_argument(c, "param_name", UNKNOWN_PARAM_NAME),
        );
        self.add_simple_row(
            "short_buffer",
            "`param_value_size` is too small for the value",
            CL_INVALID_VALUE,
            |c, s| {
                set_argument(c, "param_value_size", 1usize)?;
                set_argument(c, "param_value", s.allocate_list(&[0u64; 512]).cast::<c_void>())
            },
        );
    }
}
