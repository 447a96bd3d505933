//! Features of the API that a device may lack, with the query that reports each in each version.

use crate::platform::InfoParam;
use crate::prelude::*;
use clvet_cl::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionalFeature {
    DeviceQueues,
    GlobalVariables,
    Images,
    OutOfOrderQueues,
    Pipes,
    ReadWriteImages,
    ReplaceableDefaultQueue,
    SubGroups,
    Svm,
    Timers,
}

impl OptionalFeature {
    fn name(self) -> &'static str {
        match self {
            Self::DeviceQueues => "on-device queues",
            Self::GlobalVariables => "global variables in programs",
            Self::Images => "images",
            Self::OutOfOrderQueues => "out-of-order queues",
            Self::Pipes => "pipe objects",
            Self::ReadWriteImages => "read-write image arguments",
            Self::ReplaceableDefaultQueue => "a replaceable default on-device queue",
            Self::SubGroups => "sub-groups in the API",
            Self::Svm => "shared virtual memory",
            Self::Timers => "synchronised timers",
        }
    }

    /// The first version whose API has the feature.
    pub fn first_version(self) -> Version {
        match self {
            Self::Images | Self::OutOfOrderQueues => Version(1, 0),
            Self::ReplaceableDefaultQueue | Self::SubGroups | Self::Timers => Version(2, 1),
            _ => Version(2, 0),
        }
    }

    /// A feature that OpenCL 2 requires counts as supported on that version.
    pub fn is_supported(self, device: &Device) -> Result<bool> {
        let is_nonzero = |param| Ok(device.get_info(param).read_value::<cl_uint>()? != 0);
        // A value of the wrong size fails the case of its query, not each case that requires the
        // feature.
        let has_bit = |id, bit: u64| {
            Ok(InfoParam { name: self.name(), id }.query_unsigned(device)? & bit != 0)
        };
        match self {
            _ if device.version() < self.first_version() => Ok(false),
            Self::Images => is_nonzero(CL_DEVICE_IMAGE_SUPPORT),
            Self::OutOfOrderQueues => {
                has_bit(CL_DEVICE_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
            }
            Self::ReadWriteImages if device.version().0 == 2 => is_nonzero(CL_DEVICE_IMAGE_SUPPORT),
            _ if device.version().0 == 2 => Ok(true),
            Self::DeviceQueues => {
                has_bit(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_QUEUE_SUPPORTED)
            }
            Self::GlobalVariables => {
                Ok(device.get_info(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE).read_value::<usize>()? != 0)
            }
            Self::Pipes => is_nonzero(CL_DEVICE_PIPE_SUPPORT),
            Self::ReadWriteImages => is_nonzero(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS),
            Self::ReplaceableDefaultQueue => {
                has_bit(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)
            }
            Self::SubGroups => is_nonzero(CL_DEVICE_MAX_NUM_SUB_GROUPS),
            Self::Svm => has_bit(CL_DEVICE_SVM_CAPABILITIES, !0),
            Self::Timers => Ok(device
                .get_platform_info(CL_PLATFORM_HOST_TIMER_RESOLUTION)
                .read_value::<u64>()?
                != 0),
        }
    }

    pub fn requirement(self) -> Requirement {
        Requirement::new(self.name(), move |device| self.is_supported(device))
    }

    /// A device whose version has the feature's entry points, and that lacks the feature.
    pub fn absence_requirement(self) -> Requirement {
        Requirement::new(format!("a device without {}", self.name()), move |device| {
            Ok(device.version() >= self.first_version() && !self.is_supported(device)?)
        })
    }
}
