//! Lets a recorder observe every driver call. Without a hook, a call costs a load and a branch.

use crate::entry::Entry;
use std::any::Any;
use std::sync::OnceLock;

pub trait CallHook: Send + Sync {
    /// Whether the hook receives the calls of `entry`.
    fn accepts(&self, entry: Entry) -> bool {
        entry.is_core()
    }

    /// Runs before a call, and returns the `call_id` for `leave`.
    ///
    /// # Safety
    /// `args` are valid arguments of `entry`.
    unsafe fn enter(&self, entry: Entry, args: &[&dyn Any]) -> usize;

    /// Runs after a call. `code` is its status or its `errcode_ret`, or else `CL_SUCCESS`.
    fn leave(&self, call_id: usize, result: &dyn Any, code: i32);

    /// Records an `annotation` from a higher layer between two calls.
    fn record_annotation(&self, annotation: &dyn Any);
}

static HOOK: OnceLock<Box<dyn CallHook>> = OnceLock::new();

/// Installs `hook` for the life of the process. Returns false if a hook is already installed.
pub fn install(hook: Box<dyn CallHook>) -> bool {
    HOOK.set(hook).is_ok()
}

#[inline]
pub fn get_installed() -> Option<&'static dyn CallHook> {
    HOOK.get().map(|hook| &**hook)
}
