//! Generates the kernel of a litmus test. Each work-item executes every thread once, each in a
//! different instance of the test.

use super::dialect::{Dialect, Instruction, LOCAL_SIZE, Placement, Threads};
use crate::ordering::Order;
use crate::source::{format_kernel, format_lines};
use clvet_oracle::interleaving::Access;

const LOCATION_NAMES: [&str; 2] = ["x", "y"];

impl Dialect {
    /// `register` is the destination of a load, and `previous_register` is the register before it.
    fn format_statement(
        self,
        thread_index: usize,
        (access, order): Instruction,
        register: &str,
        previous_register: &str,
    ) -> String {
        let flags = match self.placement {
            Placement::Local => "CLK_LOCAL_MEM_FENCE",
            _ => "CLK_GLOBAL_MEM_FENCE",
        };
        let (location, value) = match access {
            Access::Store(location, value) | Access::Exchange(location, value) => {
                (LOCATION_NAMES[location], value)
            }
            Access::Load(location) | Access::ConditionalLoad(location) => {
                (LOCATION_NAMES[location], 0)
            }
            Access::Fence => ("", 0),
        };
        let order_and_scope = order
            .map(|order| format!("{order}, {}", self.get_thread_scope(thread_index)))
            .unwrap_or_default();
        let call = match (access, order, self.is_legacy) {
            (Access::Store(..), None, _) => format!("{location}[slot] = {value}"),
            (Access::ConditionalLoad(_), ..) => {
                format!("{previous_register} ? {location}[slot] : 0")
            }
            (Access::Fence, Some(Order::Acquire), true) => format!("read_mem_fence({flags})"),
            (Access::Fence, Some(Order::Release), true) => format!("write_mem_fence({flags})"),
            (Access::Fence, _, true) => format!("mem_fence({flags})"),
            (Access::Load(_), _, true) => format!("atomic_or({location} + slot, 0u)"),
            (_, _, true) => format!("atomic_xchg({location} + slot, {value}u)"),
            (Access::Fence, ..) => format!("atomic_work_item_fence({flags}, {order_and_scope})"),
            (Access::Load(_), ..) => {
                format!("atomic_load_explicit({location} + slot, {order_and_scope})")
            }
            (Access::Store(..), ..) => {
                format!("atomic_store_explicit({location} + slot, {value}u, {order_and_scope})")
            }
            (Access::Exchange(..), ..) => {
                format!("atomic_exchange_explicit({location} + slot, {value}u, {order_and_scope})")
            }
        };
        if access.is_read() { format!("uint {register} = {call};") } else { format!("{call};") }
    }

    /// The `case` of each thread. Registers are stored last, so that nothing comes between
    /// accesses.
    fn format_thread_cases(self, threads: Threads) -> String {
        let register_count = threads.concat().iter().filter(|(access, _)| access.is_read()).count();
        let (mut cases, mut next_register) = (String::new(), 0usize);
        for (thread_index, thread) in threads.iter().enumerate() {
            let (first_register, mut lines) = (next_register, Vec::new());
            for &instruction in *thread {
                let [register, previous_register] =
                    [next_register, next_register.saturating_sub(1)]
                        .map(|index| format!("r{index}"));
                lines.push(self.format_statement(
                    thread_index,
                    instruction,
                    &register,
                    &previous_register,
                ));
                next_register += usize::from(instruction.0.is_read());
            }
            for index in first_register..next_register {
                lines.push(format!("loaded[test * {register_count} + {index}] = r{index};"));
            }
            lines.push("break;".into());
            cases +=
                &format!("      case {thread_index}: {{\n{}      }}\n", format_lines(4, lines));
        }
        cases
    }

    /// The kernel parameter of a location, and for local memory its prologue and epilogue.
    fn format_location(self, location: usize, threads: Threads) -> [String; 3] {
        let is_plain =
            self.is_legacy || threads.concat().contains(&(Access::Store(location, 1), None));
        let (name, ty) = (LOCATION_NAMES[location], if is_plain { "uint" } else { "atomic_uint" });
        if self.placement != Placement::Local {
            return [format!("global {ty} *{name}"), String::new(), String::new()];
        }
        let (clear, read) = if is_plain {
            (format!("{name}[me] = 0"), format!("{name}[me]"))
        } else {
            let order_and_scope = format!("{}, {}", Order::Relaxed, self.get_scope());
            (
                format!("atomic_init({name} + me, 0u)"),
                format!("atomic_load_explicit({name} + me, {order_and_scope})"),
            )
        };
        [
            format!("global uint *last_{name}"),
            format!(
                "  local {ty} {name}[{LOCAL_SIZE}];\n  {clear};\n  barrier(CLK_LOCAL_MEM_FENCE);\n"
            ),
            format!("  barrier(CLK_LOCAL_MEM_FENCE);\n  last_{name}[group * n + me] = {read};\n"),
        ]
    }

    /// Odd threads count instances from the far end. So the two halves of a group, or an even and
    /// an odd group, execute different threads of the same instances in the same iteration. Before
    /// each iteration, a few contended updates stress the memory and shift the timing.
    pub(super) fn format_test_kernel(self, name: &str, threads: Threads) -> String {
        let ([x, x_prologue, x_epilogue], [y, y_prologue, y_epilogue]) =
            (self.format_location(0, threads), self.format_location(1, threads));
        let (thread_offset, instance) = match self.placement {
            Placement::AcrossGroups => {
                ("group", "((role & 1 ? groups - 1 - group : group) + role / 2) % groups * n + me")
            }
            _ => ("2 * me / n", "group * n + ((role & 1 ? n - 1 - me : me) + role / 2) % n"),
        };
        let slot = if self.placement == Placement::Local { "test - group * n" } else { "test" };
        let (counter_type, stress) = if self.is_legacy {
            ("uint", "atomic_inc(hot + group)".into())
        } else {
            let order_and_scope = format!("{}, {}", Order::Relaxed, self.get_scope());
            (
                "atomic_uint",
                format!("atomic_fetch_add_explicit(hot + group, 1u, {order_and_scope})"),
            )
        };
        let (thread_count, cases) = (threads.len(), self.format_thread_cases(threads));
        let parameters =
            format!("{x}, {y}, global uint *loaded, global {counter_type} *hot, uint pass");
        let body = format!(
            "  uint me = get_local_id(0), n = get_local_size(0);
  uint group = get_group_id(0), groups = get_num_groups(0);
{x_prologue}{y_prologue}  for (uint turn = 0; turn < {thread_count}; turn++) {{
    uint role = (turn + {thread_offset}) % {thread_count}, test = {instance}, slot = {slot};
    for (uint i = (group * 7 + me / 32 + turn + pass) % 3; i > 0; i--) {stress};
    switch (role) {{
{cases}    }}
  }}
{x_epilogue}{y_epilogue}"
        );
        format_kernel(name, &parameters, &body)
    }
}
