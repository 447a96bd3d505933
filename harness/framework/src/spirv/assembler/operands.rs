//! Parses operands. The syntax gives an operand's kind, and rspirv's grammar its enumeration.

use super::tokens::{Token, parse_integer};
use super::{Assembler, Result};
use rspirv::dr::Operand;
use rspirv::grammar::{LogicalOperand, OperandKind};
use rspirv::spirv::{self, Word};

/// Parses a mask such as `Volatile|Aligned`. `from_name` takes rspirv's name of a flag.
fn parse_flags<T: std::ops::BitOr<Output = T>>(
    text: &str,
    none: T,
    from_name: fn(&str) -> Option<T>,
) -> Option<T> {
    text.split('|').try_fold(none, |flags, name| {
        Some(flags | from_name(&super::to_snake_case(name).to_ascii_uppercase())?)
    })
}

impl Assembler {
    fn parse_enumerant(&mut self, kind: OperandKind, text: &str) -> Option<Operand> {
        macro_rules! by_kind {
            ($($value:ident)*, $($mask:ident)*) => {
                match kind {
                    $(OperandKind::$value => text.parse().ok().map(Operand::$value),)*
                    $(OperandKind::$mask => parse_flags(text, spirv::$mask::empty(), spirv::$mask::from_name)
                        .map(Operand::$mask),)*
                    _ => None,
                }
            };
        }
        match kind {
            OperandKind::IdScope => {
                Some(Operand::IdScope(self.intern_uint(text.parse::<spirv::Scope>().ok()? as u32)))
            }
            OperandKind::IdMemorySemantics => {
                use spirv::MemorySemantics as Semantics;
                let semantics = parse_flags(text, Semantics::empty(), Semantics::from_name)?;
                Some(Operand::IdMemorySemantics(self.intern_uint(semantics.bits())))
            }
            OperandKind::LiteralSpecConstantOpInteger => super::find_instruction(text)
                .map(|instruction| Operand::LiteralSpecConstantOpInteger(instruction.opcode)),
            _ => by_kind!(
                BuiltIn Capability Decoration ExecutionMode ExecutionModel FPRoundingMode
                FunctionParameterAttribute GroupOperation LinkageType PackedVectorFormat
                SourceLanguage StorageClass,
                FPFastMathMode FunctionControl LoopControl MemoryAccess SelectionControl
            ),
        }
    }

    /// The result of a nested instruction, a name, a constant, a built-in's value or a type.
    pub(super) fn resolve_id(&mut self, token: &Token) -> Result<Word> {
        let word = match token {
            Token::Word(word) => *word,
            Token::Group(tokens) => match &tokens[..] {
                [only] => return self.resolve_id(only),
                _ => {
                    return Ok(self
                        .assemble_statement(None, tokens)?
                        .ok_or("the nested instruction has no result")?);
                }
            },
        };
        if let Some(name) = word.strip_prefix('@') {
            let variable = self.intern_built_in(name)?;
            return self.emit_load(None, variable, Vec::new());
        }
        match (word.strip_prefix('#'), word.split_once(':')) {
            (Some(value), _) => {
                self.parse_type("uint").and_then(|ty| self.parse_constant(ty, value))
            }
            (_, Some((ty, value))) => {
                self.parse_type(ty).and_then(|ty| self.parse_constant(ty, value))
            }
            _ => self.parse_type(word),
        }
    }

    pub(super) fn parse_operands(
        &mut self,
        grammar: &[LogicalOperand],
        tokens: &[Token],
    ) -> Result<Vec<Operand>> {
        let mut operand_kinds: Vec<_> = grammar.iter().map(|operand| operand.kind).collect();
        let mut operands = Vec::new();
        for token in tokens {
            let word = token.as_word().unwrap_or_default();
            let operand = if word.starts_with('"') {
                word.trim_matches('"').replace("\\n", "\n").as_str().into()
            } else if let Some(value) = word.strip_suffix('L').and_then(parse_integer) {
                Operand::LiteralBit64(value)
            } else if let Some(value) = parse_integer(word) {
                Operand::LiteralBit32(value as u32)
            } else if word.starts_with(char::is_uppercase) {
                let found =
                    operand_kinds.iter().rev().find_map(|&kind| self.parse_enumerant(kind, word));
                found.ok_or_else(|| format!("{word} is not an operand of this instruction"))?
            } else {
                Operand::IdRef(self.resolve_id(token)?)
            };
            operand_kinds.extend(operand.additional_operands().iter().map(|operand| operand.kind));
            operands.push(operand);
        }
        Ok(operands)
    }
}
