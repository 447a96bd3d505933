//! The memory of one work-group, which detects races and reads of uninitialized bytes.

use super::operation::Lanes;
use super::{Result, ValidationError};
use crate::ast::{Program, Storage, TOTAL_CELL_COUNT};
use clvet_core::Type;

pub type Address = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Atomic(&'static str),
}

/// How a shared byte has been used since the last barrier.
#[derive(Clone, Copy, PartialEq)]
enum AccessState {
    None,
    /// By one work-item, in one way or, if that is `Write`, in any.
    One(usize, Access),
    /// By several, all reading or all with the same atomic.
    Many(Access),
}

/// Shared variables come first, with the totals at address 0. No function recurses, so each
/// private variable has one address for each work-item.
pub struct Memory {
    bytes: Vec<u8>,
    /// For each variable and work-item: its address, or that of its pointee.
    addresses: Vec<Vec<Address>>,
    access_states: Vec<AccessState>,
    is_defined: Vec<bool>,
}

const TOTALS_END: Address = 4 * TOTAL_CELL_COUNT;

impl Memory {
    pub fn new(program: &Program) -> Self {
        let (mut end, mut shared_end, mut addresses) = (0, 0, Vec::new());
        for (index, variable) in program.variables.iter().enumerate() {
            let size = if variable.storage == Storage::Pointer {
                0
            } else {
                program.compute_size(&program.get_variable_type(index))
            };
            let stride = if variable.is_shared() { 0 } else { size };
            addresses.push((0..program.get_group_size()).map(|item| end + item * stride).collect());
            end += size.max(stride * program.get_group_size());
            if variable.is_shared() {
                shared_end = end;
            }
        }
        Self {
            bytes: vec![0; end],
            addresses,
            access_states: vec![AccessState::None; shared_end],
            is_defined: vec![true; shared_end],
        }
    }

    pub fn start_group(&mut self) {
        self.is_defined[TOTALS_END..].fill(false);
        self.record_barrier();
    }

    /// No barrier orders the groups, so the access states of the totals are never reset.
    pub fn record_barrier(&mut self) {
        self.access_states[TOTALS_END..].fill(AccessState::None);
    }

    pub fn read_totals(&self) -> impl Iterator<Item = u32> {
        self.bytes[..TOTALS_END].as_chunks().0.iter().map(|cell| u32::from_le_bytes(*cell))
    }

    pub fn get_address(&self, variable: usize, item: usize) -> Address {
        self.addresses[variable][item]
    }

    pub fn set_pointer(&mut self, pointer: usize, item: usize, target: Address) {
        self.addresses[pointer][item] = target;
    }

    pub fn access_bytes(
        &mut self,
        address: Address,
        size: usize,
        item: usize,
        access: Access,
    ) -> Result<&mut [u8]> {
        for index in address..(address + size).min(self.access_states.len()) {
            self.is_defined[index] |= access == Access::Write;
            if !self.is_defined[index] {
                return Err(ValidationError::Uninitialized);
            }
            self.access_states[index] = match self.access_states[index] {
                AccessState::None if index < TOTALS_END => AccessState::Many(access),
                AccessState::None => AccessState::One(item, access),
                AccessState::One(owner, before) if owner == item => {
                    AccessState::One(item, if before == access { access } else { Access::Write })
                }
                AccessState::One(_, before) | AccessState::Many(before)
                    if before == access && access != Access::Write =>
                {
                    AccessState::Many(access)
                }
                _ => return Err(ValidationError::Race),
            };
        }
        Ok(&mut self.bytes[address..address + size])
    }

    pub fn load(
        &mut self,
        address: Address,
        ty: Type,
        item: usize,
        access: Access,
    ) -> Result<Lanes> {
        let (mut lanes, size) = (Lanes::default(), ty.scalar.bytes());
        for (lane, bytes) in lanes
            .iter_mut()
            .zip(self.access_bytes(address, size * ty.width, item, access)?.chunks(size))
        {
            *lane = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        }
        Ok(lanes)
    }

    pub fn store(
        &mut self,
        address: Address,
        ty: Type,
        lanes: &Lanes,
        item: usize,
        access: Access,
    ) -> Result<()> {
        let size = ty.scalar.bytes();
        for (lane, bytes) in lanes
            .iter()
            .zip(self.access_bytes(address, size * ty.width, item, access)?.chunks_mut(size))
        {
            bytes.copy_from_slice(&lane.to_le_bytes()[..size]);
        }
        Ok(())
    }
}
