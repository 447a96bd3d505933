//! Records, for coverage, each entry point with the codes that it returned, and the functions that
//! programs use.

use crate::entry::Entry;
use crate::sys::{c_void, cl_device_id, cl_uint};
use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Mutex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObservedCall {
    pub entry: Entry,
    pub code: i32,
    /// The loader returned `code`, because no argument identified a driver.
    pub is_from_loader: bool,
}

#[derive(Default)]
pub struct Observations {
    pub calls: BTreeSet<ObservedCall>,
    /// The identifiers in program sources that precede a `(` or, since a macro may call them,
    /// contain an underscore.
    pub functions: BTreeSet<String>,
}

static OBSERVATIONS: Mutex<Observations> =
    Mutex::new(Observations { calls: BTreeSet::new(), functions: BTreeSet::new() });

/// Returns the observations since the last call of this function.
pub fn take_observations() -> Observations {
    std::mem::take(&mut OBSERVATIONS.lock().unwrap())
}

pub(crate) fn record_call(entry: Entry, args: &[&dyn Any], code: i32) {
    let is_null = |index: usize| {
        args.get(index).is_some_and(|arg| {
            arg.downcast_ref::<*mut c_void>().is_some_and(|object| object.is_null())
                || arg.downcast_ref::<*const cl_device_id>().is_some_and(|list| list.is_null())
                || arg.downcast_ref::<cl_uint>() == Some(&0)
        })
    };
    // The loader finds the driver through the first object of a call. Extension functions bypass
    // it.
    let is_from_loader = match entry {
        Entry::clGetPlatformIDs => true,
        Entry::clCreateContext => is_null(1) || is_null(2),
        Entry::clWaitForEvents => is_null(0) || is_null(1),
        _ => entry.is_core() && is_null(0),
    };
    let call = ObservedCall { entry, code, is_from_loader };
    OBSERVATIONS.lock().unwrap().calls.insert(call);
}

pub(crate) fn record_source(source: &str) {
    let code = source.lines().map(|line| line.split("//").next().unwrap_or(line));
    let is_boundary = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let identifiers = code.flat_map(|line| line.split_inclusive(is_boundary)).filter_map(|token| {
        let identifier = token.trim_end_matches(is_boundary);
        (token.ends_with('(') || identifier.contains('_')).then_some(identifier)
    });
    let distinct: BTreeSet<_> = identifiers.collect();
    OBSERVATIONS.lock().unwrap().functions.extend(distinct.into_iter().map(String::from));
}
