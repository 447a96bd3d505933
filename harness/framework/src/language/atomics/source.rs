//! Generates the kernel that makes a list of atomic calls.

use super::call::{AtomicCall, Effect, OBJECT_COUNT, ObjectKind, Sharing};
use super::inputs::CallArrays;
use crate::arena::Array;
use crate::groups::SUB_GROUP_PRAGMA;
use crate::source::{format_kernel, format_optional_pragma, format_pragmas};

const EXTENSIONS: [&str; 6] = [
    "global_int32_base",
    "global_int32_extended",
    "local_int32_base",
    "local_int32_extended",
    "int64_base",
    "int64_extended",
];
const RELAXED_WORK_GROUP: &str = "memory_order_relaxed, memory_scope_work_group";

impl AtomicCall {
    fn format_object_type(&self) -> String {
        match self.object_kind {
            ObjectKind::Plain => self.type_name.into(),
            ObjectKind::Atomic => format!("atomic_{}", self.type_name),
            ObjectKind::Flag => "atomic_flag".into(),
        }
    }

    /// The statements that copy `tile[me]` from `objects` in global memory, and back.
    fn format_tile_copies(&self, tile: &str, objects: Array) -> [String; 2] {
        let global_object = format!("{}[first + me]", objects.format_pointer_to(self.type_name));
        let test_and_set =
            format!("atomic_flag_test_and_set_explicit({tile} + me, {RELAXED_WORK_GROUP})");
        match self.object_kind {
            ObjectKind::Plain => {
                [format!("{tile}[me] = {global_object};"), format!("{global_object} = {tile}[me];")]
            }
            // `atomic_half` has no `atomic_init`, and `atomic_load` is optional for it.
            ObjectKind::Atomic if self.type_name == "half" => {
                let plain = format!("((local half *){tile})[me]");
                [format!("{plain} = {global_object};"), format!("{global_object} = {plain};")]
            }
            ObjectKind::Atomic => [
                format!("atomic_init({tile} + me, {global_object});"),
                format!(
                    "{global_object} = atomic_load_explicit({tile} + me, {RELAXED_WORK_GROUP});"
                ),
            ],
            ObjectKind::Flag => [
                format!(
                    "atomic_flag_clear_explicit({tile} + me, {RELAXED_WORK_GROUP}); \
                     if ({global_object}) {test_and_set};"
                ),
                format!("{global_object} = {test_and_set};"),
            ],
        }
    }

    fn format_block(&self, tile: &str, arrays: CallArrays) -> String {
        let (condition, index) = match self.sharing {
            Sharing::WorkItem => (format!("if (me < {OBJECT_COUNT}) "), "me".into()),
            Sharing::SubGroup => (format!("if (team < {OBJECT_COUNT}) "), "team".into()),
            _ if self.is_uniform => (String::new(), "0".into()),
            _ => (String::new(), format!("me % {OBJECT_COUNT}")),
        };
        let (ty, name) = (self.format_object_type(), self.type_name);
        let first = if self.sharing == Sharing::Device { "0" } else { "first" };
        let global = format!("{} + {first}", arrays.objects.format_pointer_to(&ty));
        let space = self.space.address_space();
        let (base, other) = if self.space.is_local() { (tile, &*global) } else { (&*global, tile) };
        let pointer = if self.space.is_generic() {
            format!("volatile {ty} *object = (never ? ({ty} *)({other}) : ({ty} *)({base}))")
        } else {
            format!("volatile {space} {ty} *object = {base}")
        };
        let [operands, found] =
            [arrays.operands, arrays.found].map(|array| array.format_pointer_to(name));
        let stored = match self.effect {
            Effect::CompareExchange { .. } => format!(" {}[id] = stored;", arrays.stored),
            _ => String::new(),
        };
        format!(
            "  {condition}{{\n    {pointer} + {index};\n    \
             global {name} *result = {found} + id;\n    \
             {name} operand = {operands}[id], found = *result;\n    \
             {}\n    *result = found;{stored}\n  }}\n",
            self.statement
        )
    }
}

/// The kernel `atomics(arena, never, idle)`. If a call is shared by sub-groups, it stores each
/// work-item's sub-group ID in `sub_group_ids`.
pub fn format_program<'a>(
    calls: impl Iterator<Item = (&'a AtomicCall, CallArrays)>,
    sub_group_ids: Array,
) -> String {
    let [mut declarations, mut prologue, mut body, mut epilogue] = [const { String::new() }; 4];
    let (mut scalars, mut uses_sub_groups) = (Vec::new(), false);
    for (call_index, (call, arrays)) in calls.enumerate() {
        let (tile, suffix) = (format!("tile{call_index}"), call_index.to_string());
        if call.space.is_local() || call.space.is_generic() {
            let (ty, declaration) =
                (call.format_object_type(), call.declaration.replace('#', &suffix));
            declarations += &format!("  local {ty} {tile}[{OBJECT_COUNT}]; {declaration}\n");
        } else if !call.declaration.is_empty() {
            declarations += &format!("  {}\n", call.declaration.replace('#', &suffix));
        }
        if call.space.is_local() {
            let [copy_in, copy_out] = call.format_tile_copies(&tile, arrays.objects);
            prologue += &format!("    {copy_in}\n");
            epilogue += &format!("    {copy_out}\n");
        }
        body += &call.format_block(&tile, arrays).replace('#', &suffix);
        uses_sub_groups |= call.sharing == Sharing::SubGroup;
        scalars.push(call.scalar);
    }
    let format_pragma = |name| format_optional_pragma(&format!("cl_khr_{name}_atomics"));
    let mut preamble = format_pragmas(scalars) + &EXTENSIONS.map(format_pragma).concat();
    if uses_sub_groups {
        preamble += SUB_GROUP_PRAGMA;
        declarations += &format!("  uint team = {sub_group_ids}[id] = get_sub_group_id();\n");
    }
    let body = format!(
        "  uint me = get_local_id(0), id = get_global_id(0), \
         first = get_group_id(0) * {OBJECT_COUNT};\n\
         {declarations}  if (me < {OBJECT_COUNT}) {{\n{prologue}  }}\n  \
         barrier(CLK_LOCAL_MEM_FENCE);\n\
         if (!idle) {{\n{body}}}\n  barrier(CLK_LOCAL_MEM_FENCE);\n  \
         if (me < {OBJECT_COUNT} && !idle) {{\n{epilogue}  }}\n"
    );
    preamble + &format_kernel("atomics", "global uchar *arena, uint never, uint idle", &body)
}
