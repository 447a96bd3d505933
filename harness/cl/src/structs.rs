//! Defines a struct for each entry point, named after it, whose fields are the arguments of a call.
#![allow(non_camel_case_types, clippy::unused_unit, clippy::too_many_arguments)]

pub use {self::core::*, extensions::*};

macro_rules! define_structs {
    ($($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[derive(Clone, Copy, Default)]
        pub struct $name { $(pub $arg: $type),* }

        impl $name {
            #[inline]
            pub fn new($($arg: $type),*) -> Self {
                Self { $($arg),* }
            }

            /// Makes the call, and checks nothing.
            ///
            /// # Safety
            /// As for the function of this name in [`raw`](crate::raw).
            #[inline]
            pub unsafe fn call(self) $(-> $result)? {
                // SAFETY: the caller guarantees the arguments.
                unsafe { crate::raw::$name($(self.$arg),*) }
            }
        }

        impl crate::call::Call for $name {
            fn entry(&self) -> crate::entry::Entry {
                crate::entry::Entry::$name
            }

            fn get_argument(&mut self, index: usize) -> &mut dyn std::any::Any {
                let arguments: [&mut dyn std::any::Any; _] = [$(&mut self.$arg),*];
                super::take_argument(arguments, index)
            }

            unsafe fn call_unchecked(&self) -> crate::call::ReturnValue {
                // SAFETY: the caller guarantees the arguments.
                unsafe { self.call() }.into()
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                <dyn crate::call::Call>::write_debug(&mut { *self }, f)
            }
        }
    )*};
}

/// [Executes](crate::call::execute) an entry point that returns a status. Needs an `unsafe` block.
#[macro_export]
macro_rules! call {
    ($name:ident($($arg:expr),* $(,)?)) => {
        $crate::execute(&mut $crate::structs::$name::new($($arg),*))
    };
}

fn take_argument<T, const N: usize>(arguments: [T; N], index: usize) -> T {
    arguments.into_iter().nth(index).expect("`index` is below the parameter count")
}

pub mod core {
    use crate::sys::*;

    crate::entry_points!(define_structs);
}

pub mod extensions {
    use crate::sys::*;

    crate::extension_entry_points!(define_structs);
    crate::entry_points::recording_entry_points!(define_structs);
}
