//! The C signature of every entry point, written once for this crate and for the fault layer.
//!
//! Each list is a macro that calls the macro `$consumer` with any `$prefix` tokens, followed by
//! `name(parameter: type, ...) -> type;` for each entry point.

mod core;
mod extensions;

pub(crate) use extensions::recording_entry_points;
