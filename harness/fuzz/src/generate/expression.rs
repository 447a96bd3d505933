//! Generates expressions that are defined for all values of their variables.
//!
//! A float that is stored or converted is a multiple of 2^-8 of at most 2^20, and float operations
//! nest two deep at most. So none overflows or becomes subnormal.

use super::Generator;
use crate::ast::*;
use crate::sampling::Sampling;
use clvet_core::{Scalar, Type};
use rand::Rng;

const MAX_FLOAT_HEIGHT: usize = 2;

fn splat_float(ty: Type, value: f32) -> Expr {
    Expr::splat(ty, value.to_bits().into())
}

fn call_builtin(ty: Type, name: &'static str, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::apply(ty, Op::Builtin(name), operands)
}

fn quantize_float(value: Expr) -> Expr {
    let ty = value.ty;
    let bounded = call_builtin(
        ty,
        "clamp",
        [value, splat_float(ty, -1_048_576.0), splat_float(ty, 1_048_576.0)],
    );
    call_builtin(ty, "floor", [bounded.apply_binary("*", splat_float(ty, 256.0))])
        .apply_binary("*", splat_float(ty, 1.0 / 256.0))
}

impl Generator<'_> {
    pub(super) fn generate_value(&mut self, ty: Type, is_uniform: bool) -> Expr {
        let height = self.random.sample_inclusive(0..=self.features.height);
        self.generate_expression(ty, is_uniform, height)
    }

    /// A value that a variable may hold.
    pub(super) fn generate_stored_value(&mut self, ty: Type, is_uniform: bool) -> Expr {
        match self.generate_value(ty, is_uniform) {
            value @ Expr { node: Node::Apply(..), .. } if ty.scalar.is_float() => {
                quantize_float(value)
            }
            value => value,
        }
    }

    /// A `uint` with no array index in it.
    pub(super) fn generate_simple_uint(&mut self, is_uniform: bool) -> Expr {
        let variables = &self.program.variables;
        let candidates: Vec<_> = self
            .scope
            .iter()
            .filter(|binding| {
                variables[binding.variable].ty == Ty::Primitive(UINT)
                    && (binding.is_uniform || !is_uniform)
            })
            .collect();
        if !candidates.is_empty() && self.random.sample_index(2) == 0 {
            return Expr {
                ty: UINT,
                node: Node::Load(Lvalue {
                    variable: self.random.sample_item(&candidates).variable,
                    path: Vec::new(),
                }),
            };
        }
        Expr::from_kernel_value(match self.random.sample_index(if is_uniform { 4 } else { 9 }) {
            0 => KernelValue::GroupId,
            1..=3 => KernelValue::Input(self.random.sample_index(self.program.inputs.len())),
            4 => KernelValue::LocalId(self.random.sample_index(3)),
            _ => KernelValue::LocalLinearId,
        })
    }

    /// An `int` that is about as often 0 as not.
    pub(super) fn generate_condition(&mut self, is_uniform: bool) -> Expr {
        let symbol = *self.random.sample_item(&["<", "<=", "==", "!="]);
        match self.random.sample_index(6) {
            0 => {
                let operands =
                    [self.generate_condition(is_uniform), self.generate_condition(is_uniform)];
                Expr::apply(INT, Op::Logic(self.sample_one_of(&["&&", "||"])), operands)
            }
            1 => {
                let ty = self.sample_primitive();
                let mask = self.generate_comparison(ty, is_uniform, 1);
                if ty.width == 1 {
                    mask
                } else {
                    call_builtin(INT, self.sample_one_of(&["any", "all"]), [mask])
                }
            }
            _ => {
                let modulus = self.random.sample_inclusive(2..=5);
                let left = if self.sample_one_in(2) {
                    self.generate_simple_uint(is_uniform)
                } else {
                    self.generate_value(UINT, is_uniform)
                };
                let right = Expr::splat(UINT, self.random.sample_index(modulus) as u64);
                Expr::apply(
                    INT,
                    Op::Compare(symbol),
                    [left.apply_binary_constant("%", modulus as u64), right],
                )
            }
        }
    }

    fn generate_comparison(&mut self, ty: Type, is_uniform: bool, height: usize) -> Expr {
        let operands = [(); 2].map(|()| self.generate_expression(ty, is_uniform, height));
        let result = if ty.width == 1 { INT } else { ty.scalar.signed().times(ty.width) };
        Expr::apply(result, Op::Compare(self.sample_one_of(&["<", "<=", "==", "!="])), operands)
    }

    fn generate_constant(&mut self, ty: Type) -> Expr {
        let (mask, is_splat) = (ty.scalar.mask(), self.sample_one_in(2));
        let mut lane = || match self.random.sample_index(6) {
            _ if ty.scalar.is_float() => {
                (f32::from(self.random.next_u64() as i16) / 16.0).to_bits().into()
            }
            0 => *self.random.sample_item(&[mask, mask >> 1, (mask >> 1) + 1]),
            1 => self.random.next_u64() & mask,
            _ => self.random.sample_index(12) as u64,
        };
        if is_splat {
            Expr::splat(ty, lane())
        } else {
            Expr { ty, node: Node::Constant((0..ty.width).map(|_| lane()).collect()) }
        }
    }

    fn generate_leaf(&mut self, ty: Type, is_uniform: bool) -> Expr {
        let arrays = self.list_shared_arrays();
        let loaded = match self.random.sample_index(8) {
            0 => return self.generate_constant(ty),
            1 => None,
            2 | 3 if !is_uniform && !arrays.is_empty() => {
                let array = *self.random.sample_item(&arrays);
                self.generate_shared_load(array)
            }
            _ => self
                .sample_binding(|binding| binding.is_uniform || !is_uniform)
                .map(|binding| self.generate_load(binding)),
        };
        let value = loaded.unwrap_or_else(|| self.generate_simple_uint(is_uniform));
        self.convert_to_type(value, ty)
    }

    /// Gives `value` another width and scalar type, by steps that are defined for any value.
    fn convert_to_type(&mut self, mut value: Expr, ty: Type) -> Expr {
        let Type { scalar: from, width } = value.ty;
        if width != ty.width {
            let op = if width == 1 {
                Op::Construct
            } else {
                Op::Swizzle((0..ty.width).map(|_| self.random.sample_index(width)).collect())
            };
            value = Expr::apply(from.times(ty.width), op, [value]);
        }
        let convert = |value, scalar: Scalar, saturated| {
            Expr::apply(scalar.times(ty.width), Op::Convert { saturated }, [value])
        };
        match ty.scalar {
            to if to == from => value,
            Scalar::F32 => convert(convert(value, Scalar::U16, false), Scalar::F32, false),
            to if to.bytes() == from.bytes() && !self.sample_one_in(3) => {
                Expr::apply(ty, Op::Reinterpret, [value])
            }
            to if from.is_float() || self.sample_one_in(4) => convert(value, to, true),
            to if !to.is_signed_integer() || to.bytes() > from.bytes() => convert(value, to, false),
            to => Expr::apply(ty, Op::Reinterpret, [convert(value, to.unsigned(), false)]),
        }
    }

    /// A `uint` that depends on much of `value`.
    pub(super) fn hash_to_uint(&mut self, mut value: Expr) -> Expr {
        let Type { scalar, width } = value.ty;
        if scalar.is_float() {
            value = Expr::apply(Scalar::U32.times(width), Op::Reinterpret, [value]);
        }
        if scalar.bytes() == 8 {
            value = value.clone().apply_binary("^", value.apply_binary_constant(">>", 29));
        }
        let value = if value.ty.scalar == Scalar::U32 {
            value
        } else {
            Expr::apply(Scalar::U32.times(width), Op::Convert { saturated: false }, [value])
        };
        if width == 1 {
            value
        } else {
            self.convert_to_type(value.clone(), UINT)
                .apply_binary("+", self.convert_to_type(value, UINT))
        }
    }

    fn generate_expression(&mut self, ty: Type, is_uniform: bool, height: usize) -> Expr {
        if height == 0 {
            return self.generate_leaf(ty, is_uniform);
        }
        let operand_height =
            if ty.scalar.is_float() { height.min(MAX_FLOAT_HEIGHT) } else { height } - 1;
        let operand = |this: &mut Self, ty| {
            let height =
                this.random.sample_inclusive(operand_height.saturating_sub(1)..=operand_height);
            this.generate_expression(ty, is_uniform, height)
        };
        match self.random.sample_index(12) {
            0 => Expr::apply(
                ty,
                Op::Conditional,
                [self.generate_condition(is_uniform), operand(self, ty), operand(self, ty)],
            ),
            1 if ty.width > 1 => {
                let widths = if ty.width == 3 { [2, 1] } else { [ty.width / 2; 2] };
                Expr::apply(
                    ty,
                    Op::Construct,
                    widths.map(|width| operand(self, ty.scalar.times(width))),
                )
            }
            2 if ty.width > 1 => {
                let mask = self.generate_comparison(ty, is_uniform, 0);
                call_builtin(ty, "select", [operand(self, ty), operand(self, ty), mask])
            }
            _ if ty.scalar.is_float() => match self.random.sample_index(5) {
                0 | 1 => call_builtin(ty, "fma", [(); 3].map(|()| operand(self, ty))),
                _ => operand(self, ty)
                    .apply_binary(self.sample_one_of(&["+", "-", "*"]), operand(self, ty)),
            },
            3 => {
                let other = self.sample_primitive();
                let value = operand(self, other);
                self.convert_to_type(value, ty)
            }
            4 => {
                let is_signed = ty.scalar.is_signed_integer();
                let opposite = if is_signed { ty.scalar.unsigned() } else { ty.scalar.signed() };
                Expr::apply(ty, Op::Reinterpret, [operand(self, opposite.times(ty.width))])
            }
            5 => {
                let (name, count) = *self.random.sample_item(&[
                    ("min", 2),
                    ("max", 2),
                    ("add_sat", 2),
                    ("sub_sat", 2),
                    ("hadd", 2),
                    ("mul_hi", 2),
                    ("rotate", 2),
                    ("clz", 1),
                    ("popcount", 1),
                    ("bitselect", 3),
                ]);
                call_builtin(ty, name, (0..count).map(|_| operand(self, ty)).collect::<Vec<_>>())
            }
            6 => match self.random.sample_index(3) {
                0 => Expr::apply(ty, Op::Complement, [operand(self, ty)]),
                _ => {
                    let positive = operand(self, ty)
                        .apply_binary_constant("&", ty.scalar.mask() >> 1)
                        .apply_binary_constant("|", 1);
                    operand(self, ty).apply_binary(self.sample_one_of(&["/", "%"]), positive)
                }
            },
            7 | 8 => operand(self, ty)
                .apply_binary(self.sample_one_of(&["&", "|", "^", "^", ">>"]), operand(self, ty)),
            _ if ty.scalar.is_signed_integer() => {
                // Each operand is shifted by enough bits that the result cannot overflow.
                let (symbol, shift) = *self.random.sample_item(&[
                    ("+", 1),
                    ("-", 1),
                    ("*", ty.scalar.bits() / 2 + 1),
                ]);
                let [left, right] =
                    [(); 2].map(|()| operand(self, ty).apply_binary_constant(">>", shift.into()));
                left.apply_binary(symbol, right)
            }
            _ => operand(self, ty)
                .apply_binary(self.sample_one_of(&["+", "+", "-", "*", "<<"]), operand(self, ty)),
        }
    }
}
