//! The parameters of queries, with their names and the types of their values.

use crate::prelude::*;
use clvet_cl::Error;
use clvet_cl::format::{
    AtomicCapabilities, Bool, DeviceEnqueueCapabilities, DeviceType, DotProductCapabilities,
    ExecCapabilities, FpConfigFlags, QueueProperties, SvmCapabilities,
};
use clvet_cl::info::Query;

#[derive(Clone, Copy, Debug)]
pub struct InfoParam {
    pub name: &'static str,
    pub id: cl_uint,
}

/// A [`InfoParam`] from the name of its constant.
#[macro_export]
macro_rules! param {
    ($name:ident) => {
        $crate::platform::InfoParam { name: stringify!($name), id: $name }
    };
}

impl InfoParam {
    /// The label of a subcase: `name` for `CL_DEVICE_NAME`, `driver_version` for
    /// `CL_DRIVER_VERSION`.
    pub fn format_label(&self) -> String {
        let prefixes = ["CL_DEVICE_", "CL_PLATFORM_", "CL_"];
        let short = prefixes.iter().find_map(|prefix| self.name.strip_prefix(prefix));
        short.unwrap_or(self.name).to_lowercase()
    }

    /// The rule `topic.label`, which links to this query's row in the specification.
    pub fn create_rule(&self, topic: &str, text: String, since: Version) -> Rule {
        let id = format!("{topic}.{}", self.format_label());
        Rule::new(id, text, spec::api(self.name, since).query())
    }

    /// Queries an unsigned integer of 32 or 64 bits from `device`.
    pub fn query_unsigned(&self, device: &Device) -> clvet_cl::Result<u64> {
        let bytes = device.get_info(self.id).read_list::<u8>()?;
        decode_unsigned(&bytes).ok_or_else(|| {
            let message = format!("returned {} bytes for {}", bytes.len(), self.name);
            Error::malformed("clGetDeviceInfo", message)
        })
    }

    /// Formats `bits` as the constants of this device query's bit-field type.
    pub fn format_flags(&self, bits: u64) -> String {
        match self.id {
            CL_DEVICE_TYPE => DeviceType(bits).to_string(),
            CL_DEVICE_SINGLE_FP_CONFIG | CL_DEVICE_DOUBLE_FP_CONFIG => {
                FpConfigFlags(bits).to_string()
            }
            CL_DEVICE_EXECUTION_CAPABILITIES => ExecCapabilities(bits).to_string(),
            CL_DEVICE_QUEUE_ON_HOST_PROPERTIES | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => {
                QueueProperties(bits).to_string()
            }
            CL_DEVICE_SVM_CAPABILITIES => SvmCapabilities(bits).to_string(),
            CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES | CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
                AtomicCapabilities(bits).to_string()
            }
            CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => DeviceEnqueueCapabilities(bits).to_string(),
            CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => DotProductCapabilities(bits).to_string(),
            _ => bits.to_string(),
        }
    }
}

fn decode_unsigned(bytes: &[u8]) -> Option<u64> {
    matches!(bytes.len(), 4 | 8).then(|| clvet_core::decode_bits(bytes))
}

/// The type of the `param_value` of a query.
#[derive(Clone, Copy, Debug)]
pub enum ParamType {
    /// Any value of this many bytes.
    Bytes(usize),
    /// An array whose elements have this many bytes.
    List(usize),
    /// One of these `cl_uint` values, which the function formats.
    Enum(&'static [cl_uint], fn(cl_uint) -> String),
    String,
    /// One of these strings.
    Keyword(&'static [&'static str]),
}

impl ParamType {
    pub const BOOL: Self = Self::Enum(&[CL_FALSE, CL_TRUE], |value| Bool(value).to_string());
    pub const UINT: Self = Self::Bytes(4);
    pub const ULONG: Self = Self::Bytes(8);
    /// A `size_t`, a pointer or a handle.
    pub const SIZE: Self = Self::Bytes(size_of::<usize>());
    pub const SIZES: Self = Self::List(size_of::<usize>());
    pub const NAME_VERSIONS: Self = Self::List(size_of::<cl_name_version>());
    pub const PROFILE: Self = Self::Keyword(&["FULL_PROFILE", "EMBEDDED_PROFILE"]);

    /// The rule that `param` has this type.
    pub fn create_rule(self, topic: &str, param: InfoParam, since: Version) -> Rule {
        let description = match self {
            Self::Bytes(size) => format!("a value of {size} bytes"),
            Self::List(element_size) => {
                format!("an array whose elements have {element_size} bytes")
            }
            Self::Enum(allowed, format_constant) => {
                let allowed: Vec<_> = allowed.iter().copied().map(format_constant).collect();
                format!("{}, in 4 bytes", allowed.join(" or "))
            }
            Self::String => "a null-terminated string".into(),
            Self::Keyword(allowed) => format!("the string {}", allowed.join(" or ")),
        };
        param.create_rule(
            topic,
            format!("The query `{}` returns {description}.", param.name),
            since,
        )
    }

    /// Expects `query`, whose `param_name` is `name`, to return this type and to follow the
    /// convention of queries.
    pub fn expect_type(self, t: &Test, name: &str, query: Query) -> TestResult {
        match self {
            Self::Bytes(size) => t.expect_value(
                &format!("the size of {name}"),
                t.query_info(name, query)?.len(),
                size,
            ),
            Self::List(element_size) => {
                let size = t.query_info(name, query)?.len();
                t.expect(size % element_size == 0, || {
                    format!("the size of {name} is {size}, expected a multiple of {element_size}")
                })
            }
            Self::Enum(allowed, format_constant) => {
                let value = t.query_value(name, query)?;
                t.expect(allowed.contains(&value), || {
                    let allowed: Vec<_> = allowed.iter().copied().map(format_constant).collect();
                    format!(
                        "{name} is {}, expected {}",
                        format_constant(value),
                        allowed.join(" or ")
                    )
                })
            }
            Self::String => t.query_string(name, query).map(drop),
            Self::Keyword(allowed) => {
                let keyword = t.query_string(name, query)?;
                t.expect(allowed.contains(&&*keyword), || {
                    format!("{name} is {keyword:?}, expected one of {allowed:?}")
                })
            }
        }
    }
}

/// Expects a list with versions to have each name of the list without versions once, and no other
/// name.
pub fn expect_same_names<'a>(
    t: &Test,
    plain: impl Iterator<Item = &'a str>,
    versioned: impl Iterator<Item = String>,
) -> TestResult {
    let (plain, versioned): (Vec<_>, Vec<_>) = (plain.collect(), versioned.collect());
    let (missing, extra) = compare_names(&plain, &versioned);
    t.expect(missing.is_empty() && extra.is_empty(), || {
        format!("the cl_name_version array lacks {missing:?}, and adds or repeats {extra:?}")
    })
}

/// Returns the names that `versioned` lacks, and those that it adds or repeats.
fn compare_names<'a>(plain: &[&'a str], versioned: &'a [String]) -> (Vec<&'a str>, Vec<&'a str>) {
    let count_entries = |name: &str| versioned.iter().filter(|listed| *listed == name).count();
    let missing = plain.iter().copied().filter(|name| count_entries(name) == 0);
    let is_extra = |name: &&str| !plain.contains(name) || count_entries(name) > 1;
    (missing.collect(), versioned.iter().map(String::as_str).filter(is_extra).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_drops_the_longest_prefix() {
        assert_eq!(param!(CL_DEVICE_NAME).format_label(), "name");
        assert_eq!(param!(CL_PLATFORM_VERSION).format_label(), "version");
        assert_eq!(param!(CL_DRIVER_VERSION).format_label(), "driver_version");
    }

    #[test]
    fn an_unsigned_value_has_four_or_eight_bytes() {
        assert_eq!(decode_unsigned(&u32::MAX.to_ne_bytes()), Some(0xffff_ffff));
        assert_eq!(decode_unsigned(&(1u64 << 40).to_ne_bytes()), Some(1 << 40));
        assert_eq!([0, 2, 16].map(|len| decode_unsigned(&vec![0; len])), [None; 3]);
    }

    #[test]
    fn flags_are_formatted_by_the_type_of_their_query() {
        assert_eq!(param!(CL_DEVICE_TYPE).format_flags(2), "CL_DEVICE_TYPE_CPU");
        assert_eq!(param!(CL_DEVICE_DOUBLE_FP_CONFIG).format_flags(2), "CL_FP_INF_NAN");
        assert_eq!(param!(CL_DEVICE_MAX_SAMPLERS).format_flags(2), "2");
    }

    #[test]
    fn missing_added_and_repeated_names_are_found() {
        let versioned = ["b", "c", "c", "d"].map(String::from);
        assert_eq!(compare_names(&["a", "b", "c"], &versioned), (vec!["a"], vec!["c", "c", "d"]));
        assert_eq!(compare_names(&["c", "b"], &versioned[..2]), (vec![], vec![]));
    }
}
