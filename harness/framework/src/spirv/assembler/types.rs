//! Types, constants and built-in variables, each declared where it is first named.

use super::tokens::parse_integer;
use super::{Assembler, Result};
use clvet_core::{AddressSpace, Scalar, Type};
use clvet_oracle::float::FloatFormat;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};

/// The properties of a type that the assembler uses.
#[derive(Clone, Copy)]
pub enum TypeKind {
    Bool,
    Number(Scalar),
    /// The component type and the component count.
    Vector(Word, usize),
    /// The element type and the length.
    Array(Word, usize),
    Pointer(StorageClass, Word),
}

fn to_storage_class(address_space: AddressSpace) -> StorageClass {
    match address_space {
        AddressSpace::Global => StorageClass::CrossWorkgroup,
        AddressSpace::Local => StorageClass::Workgroup,
        AddressSpace::Private => StorageClass::Function,
        AddressSpace::Constant => StorageClass::UniformConstant,
        AddressSpace::Generic => StorageClass::Generic,
    }
}

/// Splits at the commas outside braces.
fn split_members(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    })
}

impl Assembler {
    /// The ID of the declaration with these operands, which is added if it is new.
    pub(super) fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.allocate_id();
        self.declare(Instruction::new(op, ty, Some(id), key.2.clone()));
        self.interned.insert(key, id);
        id
    }

    fn intern_type(&mut self, kind: TypeKind, op: Op, operands: Vec<Operand>) -> Word {
        let id = self.intern(op, None, operands);
        self.type_kinds.insert(id, kind);
        id
    }

    pub(super) fn get_type_kind(&self, ty: Word) -> Result<TypeKind> {
        Ok(*self.type_kinds.get(&ty).ok_or("the type is not a scalar, vector, array or pointer")?)
    }

    pub(super) fn intern_pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        if class == StorageClass::Generic {
            self.require_capability(Capability::GenericPointer);
        }
        let operands = vec![class.into(), Operand::IdRef(pointee)];
        self.intern_type(TypeKind::Pointer(class, pointee), Op::TypePointer, operands)
    }

    fn intern_scalar_type(&mut self, scalar: Scalar) -> Word {
        match scalar {
            Scalar::I8 | Scalar::U8 => self.require_capability(Capability::Int8),
            Scalar::I16 | Scalar::U16 => self.require_capability(Capability::Int16),
            Scalar::I64 | Scalar::U64 => self.require_capability(Capability::Int64),
            Scalar::F16 => self.require_capability(Capability::Float16Buffer),
            Scalar::F64 => self.require_capability(Capability::Float64),
            _ => {}
        }
        let bits = Operand::LiteralBit32(scalar.bits());
        if scalar.is_float() {
            return self.intern_type(TypeKind::Number(scalar), Op::TypeFloat, vec![bits]);
        }
        let operands = vec![bits, Operand::LiteralBit32(0)];
        self.intern_type(TypeKind::Number(scalar.unsigned()), Op::TypeInt, operands)
    }

    pub(super) fn parse_type(&mut self, text: &str) -> Result<Word> {
        let unknown = || format!("{text} is not a type");
        if let Some((qualifier, pointee)) = text.split_once('*')
            && let Some(space) =
                AddressSpace::ALL.iter().find(|space| space.qualifier() == qualifier)
        {
            let pointee = self.parse_type(pointee)?;
            return Ok(self.intern_pointer_type(to_storage_class(*space), pointee));
        }
        if let Some((element, len)) =
            text.strip_suffix(']').and_then(|prefix| prefix.rsplit_once('['))
        {
            let (element, len) = (self.parse_type(element)?, len.parse().map_err(|_| unknown())?);
            let operands = [element, self.intern_uint(len)].map(Operand::IdRef).into();
            return Ok(self.intern_type(
                TypeKind::Array(element, len as usize),
                Op::TypeArray,
                operands,
            ));
        }
        if let Some(list) = text.strip_circumfix('{', '}') {
            let members =
                split_members(list).map(|member| self.parse_type(member).map(Operand::IdRef));
            let members = members.collect::<Result<_>>()?;
            return Ok(self.intern(Op::TypeStruct, None, members));
        }
        if text.starts_with('%') {
            return Ok(self.resolve_name(text));
        }
        let (name, width) = text.split_at(text.trim_end_matches(char::is_numeric).len());
        let component = match name {
            "void" => self.intern(Op::TypeVoid, None, Vec::new()),
            "event" => self.intern(Op::TypeEvent, None, Vec::new()),
            "bool" => self.intern_type(TypeKind::Bool, Op::TypeBool, Vec::new()),
            "size_t" => {
                self.intern_scalar_type(if self.is_64_bit { Scalar::U64 } else { Scalar::U32 })
            }
            _ => {
                let found = Scalar::ALL.into_iter().find(|scalar| scalar.c_name() == name);
                self.intern_scalar_type(found.ok_or_else(unknown)?)
            }
        };
        let Ok(width) = width.parse::<u32>() else { return Ok(component) };
        if width > 4 {
            self.require_capability(Capability::Vector16);
        }
        let operands = vec![Operand::IdRef(component), Operand::LiteralBit32(width)];
        Ok(self.intern_type(TypeKind::Vector(component, width as usize), Op::TypeVector, operands))
    }

    /// `ty` as a numeric scalar or vector type. For Booleans, the inner `Err` is the width.
    pub(super) fn get_numeric_type(&self, ty: Word) -> Result<std::result::Result<Type, usize>> {
        let (component, width) = match self.get_type_kind(ty)? {
            TypeKind::Vector(component, width) => (self.get_type_kind(component)?, width),
            kind => (kind, 1),
        };
        match component {
            TypeKind::Number(scalar) => Ok(Ok(scalar.times(width))),
            TypeKind::Bool => Ok(Err(width)),
            _ => Err("the type is not a scalar or a vector".into()),
        }
    }

    pub(super) fn intern_uint(&mut self, value: u32) -> Word {
        let ty = self.intern_scalar_type(Scalar::U32);
        self.intern(Op::Constant, Some(ty), vec![Operand::LiteralBit32(value)])
    }

    /// Parses a literal of type `scalar`. Floats are decimal numbers, or their bits in hexadecimal.
    pub(super) fn parse_literal(scalar: Scalar, text: &str) -> Result<Operand> {
        let bits = match scalar.is_float() && !text.starts_with("0x") {
            true => text.parse().ok().map(|value| FloatFormat::of(scalar).encode(value)),
            false => parse_integer(text),
        };
        let bits = bits.ok_or_else(|| format!("{text} is not a number"))? & scalar.mask();
        Ok(match scalar.bytes() {
            8 => Operand::LiteralBit64(bits),
            _ => Operand::LiteralBit32(bits as u32),
        })
    }

    /// A list of values is repeated until the vector or array is full.
    pub(super) fn parse_constant(&mut self, ty: Word, text: &str) -> Result<Word> {
        let (op, operands) = match text {
            "null" => (Op::ConstantNull, Vec::new()),
            "undef" => (Op::Undef, Vec::new()),
            _ => match self.get_type_kind(ty)? {
                TypeKind::Bool if text == "true" => (Op::ConstantTrue, Vec::new()),
                TypeKind::Bool if text == "false" => (Op::ConstantFalse, Vec::new()),
                TypeKind::Number(scalar) => {
                    (Op::Constant, vec![Self::parse_literal(scalar, text)?])
                }
                TypeKind::Vector(element, len) | TypeKind::Array(element, len) => {
                    let elements = text.split(',').cycle().take(len);
                    let elements =
                        elements.map(|text| self.parse_constant(element, text).map(Operand::IdRef));
                    (Op::ConstantComposite, elements.collect::<Result<_>>()?)
                }
                _ => return Err(format!("{text} is not a constant of its type")),
            },
        };
        Ok(self.intern(op, Some(ty), operands))
    }

    /// The variable, with the type that the environment's table gives it.
    pub(super) fn intern_built_in(&mut self, name: &str) -> Result<Word> {
        use BuiltIn::*;
        let built_in = name.parse().map_err(|()| format!("{name} is not a built-in variable"))?;
        if let Some(&variable) = self.built_ins.get(&built_in) {
            return Ok(variable);
        }
        let ty = self.parse_type(match built_in {
            GlobalLinearId | LocalInvocationIndex => "size_t",
            _ if name.ends_with("Mask") => "uint4",
            _ if built_in == WorkDim || name.contains("Subgroup") => "uint",
            _ => "size_t3",
        })?;
        let (ty, id) = (self.intern_pointer_type(StorageClass::Input, ty), self.allocate_id());
        let class = StorageClass::Input.into();
        self.declare(Instruction::new(Op::Variable, Some(ty), Some(id), vec![class]));
        let operands = vec![Operand::IdRef(id), Decoration::BuiltIn.into(), built_in.into()];
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
        self.built_ins.insert(built_in, id);
        Ok(id)
    }
}
