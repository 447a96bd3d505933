//! The engines of the cases on commands, events, programs and kernels. The cases pass in the text
//! of their kernels.

mod command;
mod command_fixture;
pub mod event_graph;
mod events;
mod header_directory;
mod kernel_arguments;
mod kernels;
pub mod native_kernel;
pub mod nd_range;
mod program_fixtures;
mod programs;
pub mod requirements;
mod threads;
pub mod timing;

pub use command::{Command, list_commands};
pub use command_fixture::CommandFixture;
pub use events::{
    CallbackAction, QueueOrder, StatusCallLog, expect_blocked, expect_complete, expect_status,
    expect_terminated, list_queue_orders, log_status_callbacks,
};
pub use header_directory::HeaderDirectory;
pub use kernel_arguments::{
    ByteArgument, NullArgument, build_storing_kernel, generate_normal_bytes,
    get_max_argument_count, get_max_parameter_size,
};
pub use kernels::{
    clone_kernel, create_launchable_kernel, create_small_image, get_invalid_work_dim,
    get_max_local_sizes, get_size_max,
};
pub use program_fixtures::{
    DeviceListRows, create_failed_program, create_program_with_kernel, create_unbuilt_program,
};
pub use programs::{
    assemble_module, build_for_all_devices, compile_object, create_shared_program,
    expect_build_status, expect_stored_value, get_built_in_kernel_names, get_error_code,
    label_options, link_programs, rebuild_program,
};
pub use threads::run_concurrently;
