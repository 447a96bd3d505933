//! Generates the lvalues that are read, written and pointed to.

use super::{Binding, Generator, Phase};
use crate::ast::*;
use crate::sampling::Sampling;

/// The element of a shared array at offset `shift` from the work-item's own.
pub fn index_owned_element(array: usize, shift: u64) -> Lvalue {
    let local_id = Expr::from_kernel_value(KernelValue::LocalLinearId);
    let index = if shift == 0 {
        local_id
    } else {
        local_id
            .apply_binary_constant("+", shift)
            .apply_binary("%", Expr::from_kernel_value(KernelValue::GroupSize))
    };
    Lvalue { variable: array, path: vec![Step::Index(index)] }
}

impl Generator<'_> {
    pub(super) fn sample_binding(
        &mut self,
        predicate: impl Fn(&Binding) -> bool,
    ) -> Option<Binding> {
        let candidates: Vec<_> = self.scope.iter().copied().filter(predicate).collect();
        (!candidates.is_empty()).then(|| *self.random.sample_item(&candidates))
    }

    /// Descends from `binding` until `is_target` accepts a type. Only reads and writes may pass
    /// through a union or select a lane: a pointer to either would be invalid.
    fn sample_subobject(
        &mut self,
        binding: Binding,
        is_address: bool,
        is_target: impl Fn(&Ty) -> bool,
    ) -> Option<(Lvalue, Ty)> {
        let (mut ty, mut path) = (self.program.get_variable_type(binding.variable), Vec::new());
        while !is_target(&ty) {
            ty = match ty {
                Ty::Primitive(_) => return None,
                Ty::Array(element, count) => {
                    let index = match self.sample_one_in(2) {
                        true => Expr::splat(UINT, self.random.sample_index(count) as u64),
                        false => self
                            .generate_simple_uint(false)
                            .apply_binary_constant("%", count as u64),
                    };
                    path.push(Step::Index(index));
                    *element
                }
                Ty::Record(index) => {
                    let Record { is_union, fields } = self.program.records[index].clone();
                    if is_union && is_address {
                        return None;
                    }
                    let field = self.random.sample_index(fields.len());
                    path.push(Step::Field(field));
                    fields[field].clone()
                }
            };
        }
        Some((Lvalue { variable: binding.variable, path }, ty))
    }

    /// A scalar or vector inside the variable, as an expression that loads it.
    pub(super) fn generate_load(&mut self, binding: Binding) -> Expr {
        let Some((mut lvalue, Ty::Primitive(mut ty))) =
            self.sample_subobject(binding, false, |ty| matches!(ty, Ty::Primitive(_)))
        else {
            unreachable!("every type ends in primitives");
        };
        if ty.width > 1 && self.sample_one_in(4) {
            lvalue.path.push(Step::Lane(self.random.sample_index(ty.width)));
            ty.width = 1;
        }
        Expr { ty, node: Node::Load(lvalue) }
    }

    /// A private object of this type that any work-item may change.
    pub(super) fn sample_private_object(&mut self, ty: &Ty) -> Option<Lvalue> {
        (0..8).find_map(|_| {
            let binding =
                self.sample_binding(|binding| !binding.is_uniform && !binding.is_constant)?;
            Some(self.sample_subobject(binding, true, |found| found == ty)?.0)
        })
    }

    pub(super) fn sample_pointee_type(&mut self) -> Ty {
        match self.sample_type() {
            Ty::Array(element, _) => *element,
            ty => ty,
        }
    }

    /// A load from a shared array, if the phase allows one.
    pub(super) fn generate_shared_load(&mut self, array: usize) -> Option<Expr> {
        let Ty::Primitive(ty) = self.program.variables[array].ty else { return None };
        let lvalue = match self.phase {
            Phase::Owned(shift) => index_owned_element(array, shift),
            Phase::Readable => match self.random.sample_index(3) {
                0 => index_owned_element(array, self.random.sample_inclusive(1..=5) as u64),
                1 => Lvalue { variable: array, path: vec![Step::Index(Expr::splat(UINT, 0))] },
                _ => {
                    let index = self
                        .generate_simple_uint(false)
                        .apply_binary("%", Expr::from_kernel_value(KernelValue::GroupSize));
                    Lvalue { variable: array, path: vec![Step::Index(index)] }
                }
            },
            Phase::Combining(_) | Phase::Unknown => return None,
        };
        Some(Expr { ty, node: Node::Load(lvalue) })
    }
}
