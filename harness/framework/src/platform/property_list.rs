//! Zero-terminated property lists that are formatted with `CL_` constants.

use crate::prelude::*;
use clvet_cl::format::{AffinityDomain, QueueProperties, format_enum};
use std::fmt;

/// The properties of a context, a queue or a partition. Lists are equal if their elements are.
#[derive(PartialEq)]
pub struct PropertyList(Vec<u64>);

impl From<&[isize]> for PropertyList {
    fn from(list: &[isize]) -> Self {
        Self(list.iter().map(|&element| element as u64).collect())
    }
}

impl From<&[u64]> for PropertyList {
    fn from(list: &[u64]) -> Self {
        Self(list.into())
    }
}

impl fmt::Debug for PropertyList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // The counts of a partition are not pairs of a name and a value.
        let has_counts = self.0.first() == Some(&(CL_DEVICE_PARTITION_BY_COUNTS as u64));
        let format_element = |(index, &element): (usize, &u64)| match index {
            1.. if has_counts => element.to_string(),
            _ if index % 2 == 0 => format_enum(element),
            _ if self.0[index - 1] == CL_QUEUE_PROPERTIES as u64 => {
                QueueProperties(element).to_string()
            }
            _ if self.0[index - 1] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN as u64 => {
                AffinityDomain(element).to_string()
            }
            _ => element.to_string(),
        };
        let elements: Vec<_> = self.0.iter().enumerate().map(format_element).collect();
        write!(f, "[{}]", elements.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_flags_are_constants_and_sizes_are_numbers() {
        let queue: &[u64] = &[CL_QUEUE_SIZE.into(), 4096, CL_QUEUE_PROPERTIES.into(), 2, 0];
        assert_eq!(
            format!("{:?}", PropertyList::from(queue)),
            "[CL_QUEUE_SIZE, 4096, CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0]"
        );
        let partition: &[isize] = &[CL_DEVICE_PARTITION_BY_COUNTS, 1, 4096, 0, 0];
        assert_eq!(
            format!("{:?}", PropertyList::from(partition)),
            "[CL_DEVICE_PARTITION_BY_COUNTS, 1, 4096, 0, 0]"
        );
    }
}
