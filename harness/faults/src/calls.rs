//! Interception for the structs of [`clvet_cl::calls`], whose fields are the arguments of one call.
//!
//! `clFinish::intercept(|call| ...)` replaces the driver's function. `call.forward()` calls the
//! driver with the current values of the fields. Hooks of one entry point form a chain: inside a
//! hook, `forward` calls the one that was installed before it.
#![allow(non_snake_case)]

use crate::layer;
pub use clvet_cl::calls::*;
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use std::cell::Cell;
use std::sync::RwLock;

pub trait Intercept: Sized {
    type Output;

    unsafe fn forward(self) -> Self::Output;

    fn intercept(hook: impl Fn(Self) -> Self::Output + Send + Sync + 'static);
}

macro_rules! or_unit {
    () => {
        ()
    };
    ($type:ty) => {
        $type
    };
}

macro_rules! define {
    ($($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(const _: () = {
        type Hook = &'static (dyn Fn($name) $(-> $result)? + Send + Sync);
        static HOOKS: RwLock<Vec<Hook>> = RwLock::new(Vec::new());
        thread_local! {
            /// The number of hooks between the running one and the driver.
            static INNER_HOOK_COUNT: Cell<usize> = const { Cell::new(0) };
        }

        /// Passes `call` through the first `hook_count` hooks, from the last to the first.
        unsafe fn dispatch(call: $name, hook_count: usize) $(-> $result)? {
            let Some(index) = hook_count.checked_sub(1) else {
                type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
                let next = layer::get_next_function(Entry::$name);
                let _ = &call;
                // SAFETY: the slot belongs to this name, and the caller guarantees valid arguments.
                return unsafe { std::mem::transmute::<usize, Function>(next)($(call.$arg),*) };
            };
            let hook = HOOKS.read().unwrap()[index];
            let previous_count = INNER_HOOK_COUNT.replace(index);
            let output = hook(call);
            INNER_HOOK_COUNT.set(previous_count);
            output
        }

        impl Intercept for $name {
            type Output = or_unit!($($result)?);

            unsafe fn forward(self) -> Self::Output {
                // SAFETY: the caller guarantees valid arguments.
                unsafe { dispatch(self, INNER_HOOK_COUNT.get()) }
            }

            fn intercept(hook: impl Fn(Self) -> Self::Output + Send + Sync + 'static) {
                unsafe extern "C" fn enter($($arg: $type),*) $(-> $result)? {
                    let hook_count = HOOKS.read().unwrap().len();
                    // SAFETY: the arguments are the application's own.
                    unsafe { dispatch($name { $($arg),* }, hook_count) }
                }
                HOOKS.write().unwrap().push(Box::leak(Box::new(hook)));
                layer::replace_function(Entry::$name, enter as *const () as usize);
            }
        }
    };)*};
}
clvet_cl::entry_points!(define);
