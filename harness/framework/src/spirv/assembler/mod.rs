//! Assembles SPIR-V with rspirv's grammar and encoder, from text that omits whatever can be
//! inferred: types, constants, the capabilities of types, the order of sections and interfaces.

mod layout;
mod operands;
mod shorthand;
#[cfg(test)]
mod tests;
mod tokens;
mod types;

use clvet_core::Type;
use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::grammar::{self, INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, Word};
use std::collections::HashMap;
use std::sync::LazyLock;
use tokens::Token;
use types::TypeKind;

type Result<T> = std::result::Result<T, String>;

pub struct Module {
    pub words: Vec<u32>,
    /// The SPIR-V version is 1.`minor_version`.
    pub minor_version: u8,
    /// The type that each `put` stores, in the order of the text.
    pub(crate) stored_types: Vec<Type>,
    instructions: dr::Module,
}

impl Module {
    /// The standard disassembly, for a failure's message.
    pub fn disassemble(&self) -> String {
        format!("module:\n{}", self.instructions.disassemble())
    }
}

#[derive(Default)]
struct Assembler {
    is_64_bit: bool,
    minor_version: u8,
    module: dr::Module,
    /// The functions without an `OpFunctionEnd` yet. A nested function becomes a top-level one.
    open_functions: Vec<dr::Function>,
    last_id: Word,
    /// The number of `---` lines so far. Each starts a new scope of names.
    scope_index: usize,
    /// IDs by scope and name. A name that starts with a capital letter is global, and has no scope.
    names: HashMap<(Option<usize>, String), Word>,
    interned: HashMap<(Op, Option<Word>, Vec<Operand>), Word>,
    built_ins: HashMap<BuiltIn, Word>,
    type_kinds: HashMap<Word, TypeKind>,
    value_types: HashMap<Word, Word>,
    stored_types: Vec<Type>,
}

/// Assembles `text` for a device whose `CL_DEVICE_ADDRESS_BITS` is `address_bits`. An error quotes
/// the invalid line.
pub fn assemble(text: &str, address_bits: u32) -> Result<Module> {
    let mut assembler = Assembler { is_64_bit: address_bits == 64, ..Assembler::default() };
    assembler.require_capability(Capability::Addresses);
    assembler.require_capability(Capability::Kernel);
    for line in text.lines() {
        assembler
            .assemble_line(line)
            .map_err(|message| format!("{message}, in: {}", line.trim()))?;
    }
    let (minor_version, stored_types) =
        (assembler.minor_version, std::mem::take(&mut assembler.stored_types));
    let instructions = assembler.finish()?;
    Ok(Module { words: instructions.assemble(), minor_version, stored_types, instructions })
}

/// The names of the instructions in OpenCL.std.
pub fn list_opencl_std_names() -> impl Iterator<Item = &'static str> {
    OPENCL_STD_100_INSTRUCTION_TABLE.iter().map(|instruction| instruction.opname)
}

/// The grammar of the instruction `name`, which has no `Op` prefix.
fn find_instruction(name: &str) -> Option<&'static grammar::Instruction<'static>> {
    static BY_NAME: LazyLock<HashMap<&str, &grammar::Instruction>> =
        LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|entry| (entry.opname, entry)).collect());
    BY_NAME.get(name).copied()
}

/// Converts `CamelCase` to `snake_case`.
pub(super) fn to_snake_case(name: &str) -> String {
    let mut result = String::new();
    for character in name.chars() {
        result.extend((character.is_uppercase() && !result.is_empty()).then_some('_'));
        result.push(character.to_ascii_lowercase());
    }
    result
}

fn is_decoration(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.starts_with('!'))
}

impl Assembler {
    fn allocate_id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    fn resolve_name(&mut self, name: &str) -> Word {
        let is_global = name.trim_start_matches('%').starts_with(char::is_uppercase);
        let key = ((!is_global).then_some(self.scope_index), name.to_owned());
        let id = self.names.get(&key).copied().unwrap_or_else(|| self.allocate_id());
        *self.names.entry(key).or_insert(id)
    }

    fn assemble_line(&mut self, line: &str) -> Result<()> {
        use Token::Word;
        match &tokens::tokenize(line)?[..] {
            [] => {}
            [Word("---")] => self.scope_index += 1,
            [Word("version"), Word(version)] => {
                let minor_version =
                    version.strip_prefix("1.").and_then(|minor_version| minor_version.parse().ok());
                self.minor_version =
                    self.minor_version.max(minor_version.ok_or("the version is not 1.N")?);
            }
            [Word(label)] if label.starts_with('%') && label.ends_with(':') => {
                let id = self.resolve_name(label.trim_end_matches(':'));
                self.emit(Instruction::new(Op::Label, None, Some(id), Vec::new()))?;
            }
            [Word(name), Word("="), rest @ ..] => {
                let id = self.resolve_name(name);
                self.assemble_statement(Some(id), rest)?;
            }
            tokens => drop(self.assemble_statement(None, tokens)?),
        }
        Ok(())
    }

    /// Adds an instruction and the decorations after it. Its result, if it has one, gets `id`.
    fn assemble_statement(&mut self, id: Option<Word>, tokens: &[Token]) -> Result<Option<Word>> {
        let [head, rest @ ..] = tokens else { return Err("an instruction is missing".into()) };
        let name = head.as_word()?;
        if name == "OpFunction" {
            return self.assemble_function(id, rest).map(Some);
        }
        let (rest, decorations) =
            rest.split_at(rest.iter().position(is_decoration).unwrap_or(rest.len()));
        let result = match name.strip_prefix("Op").and_then(find_instruction) {
            Some(grammar) => self.assemble_instruction(id, grammar, rest)?,
            None => self.assemble_shorthand(id, name, rest)?,
        };
        if !decorations.is_empty() {
            self.decorate(result.ok_or("the decorated instruction has no result")?, decorations)?;
        }
        Ok(result)
    }

    fn assemble_instruction(
        &mut self,
        id: Option<Word>,
        grammar: &grammar::Instruction,
        mut tokens: &[Token],
    ) -> Result<Option<Word>> {
        let has_operand = |kind| grammar.operands.iter().any(|operand| operand.kind == kind);
        let ty = has_operand(OperandKind::IdResultType)
            .then(|| tokens.split_off_first().ok_or("the result type is missing"));
        let ty = ty.transpose()?.map(|token| self.resolve_id(token)).transpose()?;
        let operands = match (ty, tokens) {
            (Some(ty), [value]) if has_operand(OperandKind::LiteralContextDependentNumber) => {
                let TypeKind::Number(scalar) = self.get_type_kind(ty)? else {
                    return Err("the result type is not a numeric scalar".into());
                };
                vec![Self::parse_literal(scalar, value.as_word()?)?]
            }
            _ => self.parse_operands(grammar.operands, tokens)?,
        };
        let id =
            has_operand(OperandKind::IdResult).then(|| id.unwrap_or_else(|| self.allocate_id()));
        if let (
            Some(id),
            &[Operand::StorageClass(class), Operand::IdRef(pointee)],
            Op::TypePointer,
        ) = (id, &operands[..], grammar.opcode)
        {
            self.type_kinds.insert(id, TypeKind::Pointer(class, pointee));
        }
        self.emit(Instruction::new(grammar.opcode, ty, id, operands))?;
        Ok(id)
    }

    fn emit_value(
        &mut self,
        id: Option<Word>,
        op: Op,
        ty: Word,
        operands: Vec<Operand>,
    ) -> Result<Word> {
        let id = id.unwrap_or_else(|| self.allocate_id());
        self.emit(Instruction::new(op, Some(ty), Some(id), operands))?;
        Ok(id)
    }

    /// Each decoration is written `!Name=operand=operand`.
    fn decorate(&mut self, target: Word, decorations: &[Token]) -> Result<()> {
        for decoration in decorations {
            let words: Vec<_> = decoration.as_word()?[1..].split('=').map(Token::Word).collect();
            let mut operands =
                self.parse_operands(INSTRUCTION_TABLE.get(Op::Decorate).operands, &words)?;
            if operands[0] == Decoration::LinkageAttributes.into() {
                self.require_capability(Capability::Linkage);
            }
            operands.insert(0, Operand::IdRef(target));
            self.emit(Instruction::new(Op::Decorate, None, None, operands))?;
        }
        Ok(())
    }
}
