//! The OpenCL C language, and the cooperation of work-items.

mod aggregates;
mod annotated;
mod async_copies;
pub mod atomics;
mod barriers;
mod collectives;
mod constants;
mod control_flow;
mod device_enqueue;
mod litmus;
mod local_memory;
mod pipes;
mod predefined;
mod program_scope;
mod rejected;
mod types;
mod vector_operators;
mod vectors;
mod work_items;

use clvet_framework::prelude::*;

rules! {
    /// A variable of a built-in type is aligned to the size of that type, in every address space.
    LANGUAGE_TYPE_ALIGNMENT: c("alignment-of-types", V1_0);
    /// A scalar operand beside a vector is converted to the element type and replicated, and the
    /// operator applies to each component without promotion.
    LANGUAGE_SCALAR_WIDENING: c("usual-arithmetic-conversions", V1_0);
    /// A shift takes its count modulo the bit width of the promoted scalar or of the vector's
    /// element, and a right shift keeps the sign of a signed value.
    LANGUAGE_SHIFT: c("operators-shift", V1_0);
    /// `++` and `--` change each component by 1, and yield the new value as a prefix and the old
    /// value as a suffix.
    LANGUAGE_INCREMENT: c("operators-prepost", V1_0);
    /// `a op= b` evaluates `a` once, stores `a op b` converted to the type of `a`, yields that
    /// value, and changes only the components that `a` selects.
    LANGUAGE_COMPOUND_ASSIGNMENT: c("operators-assignment", V1_0);
    /// The operands of a vector literal are evaluated once and fill its components in order, and a
    /// single scalar fills all of them.
    LANGUAGE_VECTOR_LITERAL: c("vector-literals", V1_0);
    /// A selection such as `.xy`, `.s3210`, `.lo` or `.odd` yields the components that it names, in
    /// that order.
    LANGUAGE_COMPONENT_READ: c("vector-components", V1_0);
    /// An assignment to a selection of a vector changes the selected components and nothing else.
    LANGUAGE_COMPONENT_WRITE: c("vector-components", V1_0);
    /// An atomic function of OpenCL C 1.x on global memory is atomic also between work-items of
    /// different work-groups.
    pub ATOMIC_LEGACY_ACROSS_GROUPS: c("atomic-legacy", V1_1).open(
        "The current text gives the atomics of OpenCL C 1.x only work-group scope, and OpenCL \
         1.2 names no scope for the 32-bit ones.",
    );
    /// Within a work-group, each `atomic_` function of OpenCL C 1.x reads the old value, stores the
    /// new one and returns the old one as one indivisible step.
    pub ATOMIC_LEGACY: c("atomic-legacy", V1_1);
    /// No work-item passes a barrier before its whole work-group has reached it, and each then sees
    /// the earlier writes to the fenced memory and keeps its own values and control flow.
    pub BARRIER_SYNCHRONIZES: c("table-builtin-synchronization", V1_0);
}
