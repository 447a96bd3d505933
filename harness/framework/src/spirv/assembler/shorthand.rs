//! The shorthand statements, each of which expands to one or more instructions.

use super::tokens::Token;
use super::types::TypeKind;
use super::{Assembler, Result};
use rspirv::dr::{Instruction, Operand};
use rspirv::grammar::{INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use rspirv::spirv::{Op, StorageClass, Word};

impl Assembler {
    fn get_value_type(&self, value: Word) -> Result<Word> {
        Ok(*self.value_types.get(&value).ok_or("an operand is not a previously defined value")?)
    }

    fn get_pointee(&self, pointer: Word) -> Result<(StorageClass, Word)> {
        match self.get_type_kind(self.get_value_type(pointer)?)? {
            TypeKind::Pointer(class, ty) => Ok((class, ty)),
            _ => Err("the operand is not a pointer".into()),
        }
    }

    fn emit_with_ids(
        &mut self,
        id: Option<Word>,
        op: Op,
        ty: Word,
        operands: &[Word],
    ) -> Result<Word> {
        self.emit_value(id, op, ty, operands.iter().copied().map(Operand::IdRef).collect())
    }

    pub(super) fn emit_load(
        &mut self,
        id: Option<Word>,
        pointer: Word,
        mut rest: Vec<Operand>,
    ) -> Result<Word> {
        rest.insert(0, Operand::IdRef(pointer));
        self.emit_value(id, Op::Load, self.get_pointee(pointer)?.1, rest)
    }

    /// Stores a value of any numeric type, and Booleans as `uint`, and records the type.
    fn emit_put(&mut self, pointer: Word, value: Word) -> Result<()> {
        let ty = self.get_value_type(value)?;
        match self.get_numeric_type(ty)? {
            Ok(numeric) => self.stored_types.push(numeric),
            Err(width) => {
                let ty = self.parse_type(&clvet_core::Scalar::U32.times(width).to_string())?;
                let operands =
                    [value, self.parse_constant(ty, "1")?, self.parse_constant(ty, "0")?];
                let number = self.emit_with_ids(None, Op::Select, ty, &operands)?;
                return self.emit_put(pointer, number);
            }
        }
        let pointer_type = self.intern_pointer_type(self.get_pointee(pointer)?.0, ty);
        let has_pointer_type = pointer_type == self.get_value_type(pointer)?;
        let pointer = if has_pointer_type {
            pointer
        } else {
            self.emit_with_ids(None, Op::Bitcast, pointer_type, &[pointer])?
        };
        let operands = [pointer, value].map(Operand::IdRef).into();
        self.emit(Instruction::new(Op::Store, None, None, operands))
    }

    /// `load`, `at`, `cast`, `resize`, `put` and `std.NAME`.
    pub(super) fn assemble_shorthand(
        &mut self,
        id: Option<Word>,
        name: &str,
        rest: &[Token],
    ) -> Result<Option<Word>> {
        let [first, rest @ ..] = rest else { return Err(format!("{name} has no operand")) };
        let first = self.resolve_id(first)?;
        if let Some(name) = name.strip_prefix("std.") {
            return self.assemble_opencl_std(id, name, first, rest).map(Some);
        }
        if name == "load" {
            let rest = self.parse_operands(INSTRUCTION_TABLE.get(Op::Load).operands, rest)?;
            return self.emit_load(id, first, rest).map(Some);
        }
        let [second] = rest else {
            return Err(format!("{name} is unknown, or takes two operands"));
        };
        let second = self.resolve_id(second)?;
        let select_op = |op| match self.get_value_type(second) {
            Ok(ty) if ty == first => Op::CopyObject,
            _ => op,
        };
        let result = match name {
            "at" => self.emit_with_ids(
                id,
                Op::InBoundsPtrAccessChain,
                self.get_value_type(first)?,
                &[first, second],
            ),
            "cast" => self.emit_with_ids(id, select_op(Op::Bitcast), first, &[second]),
            "resize" => self.emit_with_ids(id, select_op(Op::UConvert), first, &[second]),
            "put" => return self.emit_put(first, second).map(|()| None),
            _ => Err(format!("{name} is not an instruction")),
        };
        result.map(Some)
    }

    fn assemble_opencl_std(
        &mut self,
        id: Option<Word>,
        name: &str,
        ty: Word,
        rest: &[Token],
    ) -> Result<Word> {
        let grammar = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name);
        let grammar = grammar.ok_or_else(|| format!("OpenCL.std has no instruction {name}"))?;
        if self.module.ext_inst_imports.is_empty() {
            let (set, name) = (Some(self.allocate_id()), vec!["OpenCL.std".into()]);
            self.module.ext_inst_imports.push(Instruction::new(Op::ExtInstImport, None, set, name));
        }
        let set = self.module.ext_inst_imports[0].result_id.map(Operand::IdRef);
        let mut operands = Vec::from_iter(set);
        operands.push(Operand::LiteralExtInstInteger(grammar.opcode.into()));
        operands.extend(self.parse_operands(grammar.operands, rest)?);
        self.emit_value(id, Op::ExtInst, ty, operands)
    }

    /// `OpFunction` with its result type and control, then the type, name and decorations of each
    /// parameter. The function's own decorations precede the parameters.
    pub(super) fn assemble_function(&mut self, id: Option<Word>, tokens: &[Token]) -> Result<Word> {
        let [result, control, rest @ ..] = tokens else {
            return Err("OpFunction has no function control operand".into());
        };
        let function_decoration_count =
            rest.iter().take_while(|token| super::is_decoration(token)).count();
        let (mut types, mut parameters, mut remaining) =
            (vec![self.resolve_id(result)?], Vec::new(), &rest[function_decoration_count..]);
        while let [ty, name, tail @ ..] = remaining {
            let decoration_count =
                tail.iter().take_while(|token| super::is_decoration(token)).count();
            let (ty, name) = (self.resolve_id(ty)?, self.resolve_id(name)?);
            self.decorate(name, &tail[..decoration_count])?;
            types.push(ty);
            parameters.push(Instruction::new(
                Op::FunctionParameter,
                Some(ty),
                Some(name),
                Vec::new(),
            ));
            remaining = &tail[decoration_count..];
        }
        if !remaining.is_empty() {
            return Err("a parameter has no name".into());
        }
        let signature = types.iter().copied().map(Operand::IdRef).collect();
        let signature = self.intern(Op::TypeFunction, None, signature);
        let grammar = INSTRUCTION_TABLE.get(Op::Function).operands;
        let mut operands = self.parse_operands(grammar, std::slice::from_ref(control))?;
        operands.push(Operand::IdRef(signature));
        let id = self.emit_value(id, Op::Function, types[0], operands)?;
        self.decorate(id, &rest[..function_decoration_count])?;
        parameters.into_iter().try_for_each(|parameter| self.emit(parameter))?;
        Ok(id)
    }
}
