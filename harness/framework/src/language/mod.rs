//! The engines of the cases on the OpenCL C language and its builtins.

pub mod async_copies;
pub mod atomics;
pub mod collectives;
pub mod litmus;
pub mod load_store;
pub mod printf;
pub mod shuffle;
pub mod work_items;
