//! Verifies the history of each atomic object after a launch.

use super::call::{AtomicCall, Effect, OBJECT_COUNT, ObjectKind, Sharing};
use super::inputs::CallArrays;
use crate::arena::Arena;
use clvet_core::{Scalar, format_value};
use clvet_oracle::serial::{self, Transition, Violation};
use std::collections::HashSet;

pub struct Launch {
    pub before: Arena,
    pub after: Arena,
    /// The sub-group ID of each work-item, if a call has [`Sharing::SubGroup`].
    pub sub_group_ids: Vec<u64>,
    pub group_count: usize,
    pub local_size: usize,
}

/// The arguments and results of the call in one work-item.
#[derive(Clone, Copy)]
struct Operation {
    global_id: usize,
    operand: u64,
    compared: u64,
    returned: u64,
    /// The compared and the returned value had the same bits.
    is_equal: bool,
    has_stored: bool,
}

/// Formats a value in parentheses, which keep it out of the failure's signature.
fn format_bits(scalar: Scalar, bits: u64) -> String {
    format!("({})", format_value(scalar, bits))
}

impl Launch {
    /// The index in `objects` of the object that the work-item `global_id` uses, if any.
    fn find_object(&self, call: &AtomicCall, global_id: usize) -> Option<usize> {
        let local_id = global_id % self.local_size;
        let index = match call.sharing {
            Sharing::WorkItem => local_id,
            Sharing::SubGroup => self.sub_group_ids[global_id] as usize,
            _ if call.is_uniform => 0,
            _ => local_id % OBJECT_COUNT,
        };
        let group_id =
            if call.sharing == Sharing::Device { 0 } else { global_id / self.local_size };
        (index < OBJECT_COUNT).then_some(group_id * OBJECT_COUNT + index)
    }

    /// Returns the number of verified operations, or the message for the first invalid history.
    pub fn verify_call(&self, call: &AtomicCall, arrays: CallArrays) -> Result<usize, String> {
        self.verify_histories(call, arrays, false)
    }

    /// Whether `call` is a compare-and-exchange of floats whose histories are valid if -0.0 and 0.0
    /// may compare equal.
    pub fn is_valid_with_equal_zeros(&self, call: &AtomicCall, arrays: CallArrays) -> bool {
        let is_comparison = matches!(call.effect, Effect::CompareExchange { .. });
        is_comparison && call.scalar.is_float() && self.verify_histories(call, arrays, true).is_ok()
    }

    fn verify_histories(
        &self,
        call: &AtomicCall,
        arrays: CallArrays,
        ignores_sign_of_zero: bool,
    ) -> Result<usize, String> {
        let negative_zero = 1 << (call.scalar.bits() - 1);
        let normalize =
            |bits: u64| if ignores_sign_of_zero && bits == negative_zero { 0 } else { bits };
        let [[initial_values, final_values], [compared, returned]] = [arrays.objects, arrays.found]
            .map(|array| [self.before.read(array), self.after.read(array)]);
        let (operands, stored) =
            (self.before.read(arrays.operands), self.after.read(arrays.stored));
        let mut histories = vec![Vec::new(); initial_values.len()];
        for global_id in 0..self.group_count * self.local_size {
            if let Some(object) = self.find_object(call, global_id) {
                histories[object].push(Operation {
                    global_id,
                    operand: normalize(operands[global_id]),
                    compared: normalize(compared[global_id]),
                    returned: normalize(returned[global_id]),
                    is_equal: compared[global_id] == returned[global_id],
                    has_stored: stored[global_id] != 0,
                });
            }
        }
        for (object, history) in histories.iter().enumerate() {
            let (initial_value, mut final_value) =
                (normalize(initial_values[object]), normalize(final_values[object]));
            if call.object_kind == ObjectKind::Flag {
                final_value = u64::from(final_value != 0);
            }
            let result = match call.effect {
                Effect::Store if !history.is_empty() => verify_stores(call, history, final_value),
                _ => verify_serial_order(call, initial_value, history, final_value),
            };
            result.map_err(|message| {
                format!(
                    "object {object} changed from {} to {} in {} calls: {message}",
                    format_bits(call.scalar, initial_value),
                    format_bits(call.scalar, final_value),
                    history.len()
                )
            })?;
        }
        Ok(histories.iter().map(Vec::len).sum())
    }
}

/// Each work-item loads a value that some work-item stored, and the last to store loads its own.
fn verify_stores(call: &AtomicCall, history: &[Operation], final_value: u64) -> Result<(), String> {
    let stored: HashSet<_> = history.iter().map(|operation| operation.operand).collect();
    if let Some(operation) = history.iter().find(|operation| !stored.contains(&operation.returned))
    {
        return Err(format!(
            "work-item {} loaded {}, expected a stored value",
            operation.global_id,
            format_bits(call.scalar, operation.returned)
        ));
    }
    let is_last = |operation: &Operation| {
        operation.operand == final_value && operation.returned == final_value
    };
    match history.iter().any(is_last) {
        true => Ok(()),
        false => Err("no work-item stored and then loaded the final value".into()),
    }
}

fn verify_serial_order(
    call: &AtomicCall,
    initial_value: u64,
    history: &[Operation],
    final_value: u64,
) -> Result<(), String> {
    let format_bits = |bits| format_bits(call.scalar, bits);
    let to_transition = |operation: &Operation| {
        let Operation { global_id, operand, compared, returned, is_equal, has_stored } = *operation;
        let written = match call.effect {
            Effect::Update(update) | Effect::Count(update) => {
                update.apply(call.scalar, returned, operand)
            }
            Effect::CompareExchange { may_fail } => {
                if has_stored != is_equal && (has_stored || !may_fail) {
                    return Err(format!(
                        "work-item {global_id} compared {} with {} and the result is {has_stored}",
                        format_bits(compared),
                        format_bits(returned)
                    ));
                }
                if has_stored { operand } else { returned }
            }
            Effect::Load | Effect::Store => returned,
        };
        Ok(Transition { old_value: returned, new_value: written })
    };
    let transitions = history.iter().map(to_transition).collect::<Result<Vec<_>, _>>()?;
    serial::check_serializable(initial_value, &transitions, final_value).map_err(|violation| match violation {
        Violation::FinalValue(expected) => {
            format!("the returned values imply the final value {}", format_bits(expected))
        }
        Violation::ImpossibleRead(index) => format!(
            "work-item {} passed {} and read {}, expected the initial value or one that another \
             call wrote and no other read",
            history[index].global_id,
            format_bits(history[index].operand),
            format_bits(history[index].returned)
        ),
    })
}
