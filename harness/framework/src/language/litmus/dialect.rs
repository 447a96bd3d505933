//! The threads of a litmus test, and the ways to express them in OpenCL C.

use crate::ordering::Order::{self, Relaxed, SeqCst};
use crate::ordering::Scope;
use crate::requirement::Requirement;
use clvet_oracle::interleaving::Access;

/// The largest local size that a test is launched with.
pub(super) const LOCAL_SIZE: usize = 128;

/// An access with its memory order. One without an order is not atomic.
pub type Instruction = (Access, Option<Order>);
pub type Threads = &'static [&'static [Instruction]];

/// Where the threads of a test and its locations are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    AcrossGroups,
    GlobalInGroup,
    Local,
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub placement: Placement,
    /// The atomic functions and fences of OpenCL C 1.x.
    pub is_legacy: bool,
    /// Odd threads use `memory_scope_device`. From OpenCL 3.1 on, scopes need not be the same.
    pub mixes_scopes: bool,
}

impl Dialect {
    pub fn get_scope(self) -> Scope {
        if self.placement == Placement::AcrossGroups { Scope::Device } else { Scope::WorkGroup }
    }

    pub fn get_thread_scope(self, thread_index: usize) -> Scope {
        if self.mixes_scopes && thread_index % 2 == 1 { Scope::Device } else { self.get_scope() }
    }

    pub fn can_express(self, threads: Threads) -> bool {
        let is_legacy_instruction = |instruction: &Instruction| match instruction {
            (Access::Fence, order) => *order != Some(SeqCst),
            (_, order) => *order == Some(Relaxed),
        };
        !self.is_legacy || threads.concat().iter().all(is_legacy_instruction)
    }

    pub fn list_requirements(self, threads: Threads) -> Vec<Requirement> {
        let list_for_instruction = |instruction| match instruction {
            (Access::Fence, Some(order)) => {
                [Order::fence_requirements(order), self.get_thread_scope(1).fence_requirements()]
                    .concat()
            }
            (_, order) => order.and_then(Order::requirement).into_iter().collect(),
        };
        threads.concat().into_iter().flat_map(list_for_instruction).collect()
    }
}
