//! Guard bytes: poisoned memory that a kernel or a driver must not write to.

use crate::failure_info::{self, Mismatch};
use crate::{POISON, TestResult};
use clvet_core::Scalar;
use std::ops::Range;

/// The size of a guard that follows or precedes an allocation.
pub const GUARD_BYTE_COUNT: usize = 256;

/// The offset of the first byte of `guard` that is not [`POISON`].
pub fn find_overwritten_byte(guard: &[u8]) -> Option<usize> {
    // Comparing the guard with its own shifted bytes is a `memcmp`, which is faster than a search.
    if guard.first() == Some(&POISON) && guard[1..] == guard[..guard.len() - 1] {
        return None;
    }
    guard.iter().position(|&byte| byte != POISON)
}

/// Fails unless every byte of `memory` in the ranges `guards` is [`POISON`]. `label` names `memory`.
pub fn check_guards(
    label: &str,
    memory: &[u8],
    guards: impl IntoIterator<Item = Range<usize>>,
) -> TestResult {
    for guard in guards {
        let Some(index) = find_overwritten_byte(&memory[guard.clone()]) else { continue };
        let offset = guard.start + index;
        let name = format!("the guard byte at offset {offset} of {label}");
        let message = format!("{name} is {:#04x}, expected {POISON:#04x}", memory[offset]);
        let mismatch = Mismatch::exactly(name, offset, Scalar::U8, POISON.into());
        failure_info::record_mismatches(memory, [mismatch]);
        return Err(
            failure_info::record_failure(format!("{message} (guard = {guard:?})")).into_binding()
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TestError;

    #[test]
    fn only_a_write_inside_a_guard_fails() {
        let mut memory = [POISON; 16];
        memory[4..12].fill(0);
        assert!(check_guards("out", &memory, [0..4, 12..16]).is_ok());
        memory[15] = 1;
        let Err(TestError::Mismatch(failure)) = check_guards("out", &memory, [0..4, 12..16]) else {
            panic!("the write to offset 15 was accepted");
        };
        assert_eq!(
            failure.format_detail(),
            "the guard byte at offset 15 of out is 0x01, expected 0xa5 (guard = 12..16)"
        );
    }
}
