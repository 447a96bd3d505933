//! The vector load and store functions, plain and for halves.

mod accesses;
mod half_values;
mod halves;
mod plain;

use clvet_framework::language::load_store::LoadStoreRunner;
use clvet_framework::prelude::*;

const TEMPLATE: &str = kernel_file!("builtins/load_store.cl");

fn declare_case(name: &str, rule: Rule) -> Declare {
    Declare::new(module_path!(), name, rule).requires(LoadStoreRunner::list_requirements())
}
