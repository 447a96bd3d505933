//! Runs litmus tests and compares their outcomes with those of sequential consistency.

use super::dialect::{Dialect, Instruction, LOCAL_SIZE, Threads};
use crate::groups;
use crate::prelude::*;
use clvet_oracle::interleaving::{LOCATION_COUNT, enumerate_outcomes};

const GROUP_COUNT: usize = 128;

/// Builds one program with a kernel for each of `subcases`, and runs each.
pub fn run_litmus_tests(
    t: &mut Test,
    dialect: Dialect,
    subcases: &[Subcase<Threads>],
) -> TestResult {
    let source: String =
        subcases.iter().map(|subcase| dialect.format_test_kernel(subcase.label, subcase)).collect();
    let options =
        if dialect.is_legacy { String::new() } else { t.device().format_newest_c_option() };
    let program = t.build_program(&source, &options)?;
    t.run_subcases(subcases, |t, subcase| run_test(t, &program, subcase))
}

/// Each outcome is the final values of the locations, followed by the registers.
#[derive(Debug)]
struct AllowedOutcomes(Vec<Vec<u32>>);

impl AllowedOutcomes {
    fn new(threads: Threads) -> Self {
        let list_accesses =
            |thread: &&[Instruction]| thread.iter().map(|&(access, _)| access).collect();
        Self(Vec::from_iter(enumerate_outcomes(&Vec::from_iter(threads.iter().map(list_accesses)))))
    }

    fn register_count(&self) -> usize {
        self.0[0].len() - LOCATION_COUNT
    }

    fn contains(&self, final_values: [u32; LOCATION_COUNT], registers: &[u32]) -> bool {
        self.0.iter().any(|outcome| outcome.split_at(LOCATION_COUNT) == (&final_values, registers))
    }
}

fn run_test(t: &Test, program: &Program, subcase: &Subcase<Threads>) -> TestResult {
    let (kernel, allowed) = (program.create_kernel(subcase.label)?, AllowedOutcomes::new(subcase));
    let (range, _) = groups::create_group_range(t, &kernel, GROUP_COUNT, &[LOCAL_SIZE])?;
    let (instance_count, register_count) = (range.count_work_items(), allowed.register_count());
    let label = format!("the outcomes of kernel {} (threads = {:?})", subcase.label, subcase.value);
    for iteration in 0..t.depth().select(1u32, 64, 1024) {
        let x = t.create_inout_buffer(&vec![0u32; instance_count])?;
        let y = t.create_inout_buffer(&vec![0u32; instance_count])?;
        let loaded = t.create_output_buffer::<u32>(instance_count * register_count)?;
        let stress_counters = t.create_inout_buffer(&[0u32; GROUP_COUNT])?;
        t.launch(&kernel, range, &[&x, &y, &loaded, &stress_counters, &iteration])?;
        let (x, y, loaded) = (x.read()?, y.read()?, loaded.read()?);
        let get_registers = |index: usize| &loaded[index * register_count..][..register_count];
        let is_allowed =
            |index: usize| allowed.contains([x[index], y[index]], get_registers(index));
        t.expect_all(&label, instance_count, is_allowed, |index| {
            format!(
                "x = {}, y = {}, registers = {:?}, expected [x, y, registers...] in {:?}",
                x[index],
                y[index],
                get_registers(index),
                allowed.0
            )
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::Placement;
    use super::*;
    use crate::ordering::Order::{Acquire, Release};
    use clvet_oracle::interleaving::Access::{ConditionalLoad, Load, Store};

    const MESSAGE_PASSING: Threads = &[
        &[(Store(0, 1), None), (Store(1, 1), Some(Release))],
        &[(Load(1), Some(Acquire)), (ConditionalLoad(0), None)],
    ];

    #[test]
    fn a_stale_read_or_a_lost_store_is_not_allowed() {
        let allowed = AllowedOutcomes::new(MESSAGE_PASSING);
        assert_eq!(allowed.register_count(), 2);
        assert!(allowed.contains([1, 1], &[0, 0]) && allowed.contains([1, 1], &[1, 1]));
        assert!(!allowed.contains([1, 1], &[1, 0]) && !allowed.contains([0, 1], &[0, 0]));
    }

    #[test]
    fn each_thread_has_its_scope_and_stores_its_registers_last() {
        let dialect =
            Dialect { placement: Placement::GlobalInGroup, is_legacy: false, mixes_scopes: true };
        let source = dialect.format_test_kernel("test", MESSAGE_PASSING);
        assert!(source.starts_with("kernel void test(global uint *x, global atomic_uint *y,"));
        let expected_cases = "      case 0: {
        x[slot] = 1;
        atomic_store_explicit(y + slot, 1u, memory_order_release, memory_scope_work_group);
        break;
      }
      case 1: {
        uint r0 = atomic_load_explicit(y + slot, memory_order_acquire, memory_scope_device);
        uint r1 = r0 ? x[slot] : 0;
        loaded[test * 2 + 0] = r0;
        loaded[test * 2 + 1] = r1;
        break;
      }
";
        assert!(source.contains(expected_cases), "{source}");
        assert!(!Dialect { is_legacy: true, ..dialect }.can_express(MESSAGE_PASSING));
    }
}
