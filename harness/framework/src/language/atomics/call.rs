//! The description of one call of an atomic function.

use clvet_core::{AddressSpace, Scalar};
use clvet_oracle::serial::Update;
use std::fmt;

/// The number of atomic objects of one call in one work-group, and so the smallest local size.
pub const OBJECT_COUNT: usize = 4;
/// The largest local size that the kernel is launched with.
pub const LOCAL_SIZE: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Update(Update),
    /// An update whose operand is 1.
    Count(Update),
    Load,
    /// A store, followed by a load.
    Store,
    /// Stores if the object holds the initial value of `found`.
    CompareExchange {
        may_fail: bool,
    },
}

/// How an object is declared, which determines how it is initialized and read back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ObjectKind {
    Plain,
    Atomic,
    Flag,
}

/// The address space of an object, and whether the pointer to it is generic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ObjectSpace {
    address_space: AddressSpace,
    /// The compiler cannot infer the address space of a generic pointer.
    is_generic: bool,
}

impl ObjectSpace {
    pub const GLOBAL: Self = Self { address_space: AddressSpace::Global, is_generic: false };
    pub const LOCAL: Self = Self { address_space: AddressSpace::Local, is_generic: false };
    pub const ALL: [Self; 4] = [
        Self::GLOBAL,
        Self::LOCAL,
        Self { is_generic: true, ..Self::GLOBAL },
        Self { is_generic: true, ..Self::LOCAL },
    ];

    pub fn address_space(self) -> AddressSpace {
        self.address_space
    }

    pub fn is_local(self) -> bool {
        self.address_space == AddressSpace::Local
    }

    pub fn is_generic(self) -> bool {
        self.is_generic
    }
}

/// Like a variant, `Local` or `GenericLocal`. Subcase labels and kernel names derive from it.
impl fmt::Debug for ObjectSpace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{:?}", if self.is_generic { "Generic" } else { "" }, self.address_space)
    }
}

/// The work-items that share one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    WorkItem,
    SubGroup,
    WorkGroup,
    Device,
}

/// One call of an atomic function, which every work-item makes.
#[derive(Clone)]
pub struct AtomicCall {
    pub effect: Effect,
    pub object_kind: ObjectKind,
    pub scalar: Scalar,
    /// The name of the value type in OpenCL C, which may be an alias of `scalar`.
    pub type_name: &'static str,
    pub space: ObjectSpace,
    pub sharing: Sharing,
    /// All work-items of a group use the same object, which compilers turn into a reduction.
    pub is_uniform: bool,
    /// Applies `operand` to `object` and sets `found`. A compare-and-exchange also sets `stored`.
    pub statement: String,
    /// A declaration at kernel scope. Here and in `statement`, `#` is replaced by the call's index.
    pub declaration: String,
}
