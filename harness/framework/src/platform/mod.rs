//! Helpers for the cases on platforms, devices, contexts and queues.

mod devices;
mod info_param;
mod lifetime;
pub mod opencl_3_1;
mod optional;
mod property_list;
mod queues;
pub mod spirv_queries;
mod versions;

pub use crate::param;
pub use devices::{
    DevicePair, PartitionProperty, SubDevice, create_shared_context, create_sub_devices,
    create_two_sub_devices, find_absent_device_type, get_compute_unit_count, get_device_ids,
    get_foreign_device, get_max_sub_device_count, has_device_type, partitionable,
    second_root_device,
};
pub use info_param::{InfoParam, ParamType, expect_same_names};
pub use lifetime::{
    BalancedReferences, DestructorLog, expect_null_rejected, expect_reference_counts,
    ignore_destruction, wait_for_callback,
};
pub use optional::OptionalFeature;
pub use property_list::PropertyList;
pub use queues::{DEVICE_QUEUE, create_queue_with_properties};
pub use versions::{VERSIONS, expect_numeric_version, expect_version_string};
