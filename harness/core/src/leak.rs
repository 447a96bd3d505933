//! Values that are never freed on purpose, and that a leak checker must not report.

use std::sync::Mutex;

/// Keeps each value reachable.
static LEAKED_ADDRESSES: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// Keeps `value` for the life of the process.
pub fn leak<'a, T>(value: T) -> &'a mut T {
    let value = Box::leak(Box::new(value));
    LEAKED_ADDRESSES.lock().unwrap().push(std::ptr::from_ref(value).addr());
    value
}
