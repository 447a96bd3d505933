//! Adds each instruction to its section, and completes functions and entry points.

use super::{Assembler, Result};
use rspirv::dr::{Block, Function, Instruction, Module, ModuleHeader, Operand};
use rspirv::spirv::{AddressingModel, Capability, MemoryModel, Op, StorageClass, Word};
use std::collections::{BTreeSet, HashMap};

fn push_once(section: &mut Vec<Instruction>, instruction: Instruction) {
    if !section.contains(&instruction) {
        section.push(instruction);
    }
}

fn get_storage_class(instruction: &Instruction) -> Option<StorageClass> {
    let is_variable = instruction.class.opcode == Op::Variable;
    is_variable.then(|| instruction.operands.first()).flatten().and_then(|class| match class {
        Operand::StorageClass(class) => Some(*class),
        _ => None,
    })
}

impl Assembler {
    pub(super) fn require_capability(&mut self, capability: Capability) {
        let instruction = Instruction::new(Op::Capability, None, None, vec![capability.into()]);
        push_once(&mut self.module.capabilities, instruction);
    }

    /// Adds a type, a constant or a global variable.
    pub(super) fn declare(&mut self, instruction: Instruction) {
        self.value_types.extend(instruction.result_id.zip(instruction.result_type));
        self.module.types_global_values.push(instruction);
    }

    pub(super) fn emit(&mut self, instruction: Instruction) -> Result<()> {
        self.value_types.extend(instruction.result_id.zip(instruction.result_type));
        let (module, class) = (&mut self.module, get_storage_class(&instruction));
        match instruction.class.opcode {
            Op::Capability => push_once(&mut module.capabilities, instruction),
            Op::Extension => push_once(&mut module.extensions, instruction),
            Op::EntryPoint => module.entry_points.push(instruction),
            Op::ExecutionMode | Op::ExecutionModeId => {
                push_once(&mut module.execution_modes, instruction);
            }
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => {
                module.debug_string_source.push(instruction);
            }
            Op::Name | Op::MemberName => module.debug_names.push(instruction),
            Op::ModuleProcessed => module.debug_module_processed.push(instruction),
            op if op.is_annotation() => module.annotations.push(instruction),
            op if op.is_type() || op.is_constant() => self.declare(instruction),
            _ if class.is_some_and(|class| class != StorageClass::Function) => {
                self.declare(instruction)
            }
            Op::Function => {
                self.open_functions.push(Function { def: Some(instruction), ..Function::new() })
            }
            Op::FunctionEnd => {
                let function =
                    self.open_functions.pop().ok_or("the instruction is outside a function")?;
                module.functions.push(Function { end: Some(instruction), ..function });
            }
            _ => self.emit_in_function(instruction)?,
        }
        Ok(())
    }

    fn emit_in_function(&mut self, instruction: Instruction) -> Result<()> {
        let function =
            self.open_functions.last_mut().ok_or("the instruction is outside a function")?;
        match (instruction.class.opcode, &mut function.blocks[..]) {
            (Op::FunctionParameter, _) => function.parameters.push(instruction),
            (Op::Label, _) => {
                function.blocks.push(Block { label: Some(instruction), ..Block::new() })
            }
            (Op::Variable, [first, ..]) => first.instructions.insert(0, instruction),
            (_, [.., last]) => last.instructions.push(instruction),
            (_, []) => {
                let label = self.allocate_id();
                self.emit(Instruction::new(Op::Label, None, Some(label), Vec::new()))?;
                self.emit_in_function(instruction)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Module> {
        if !self.open_functions.is_empty() {
            return Err("an OpFunction has no OpFunctionEnd".into());
        }
        let mut header = ModuleHeader::new(self.allocate_id());
        header.set_version(1, self.minor_version);
        let mut module = Module { header: Some(header), ..self.module };
        let defined: BTreeSet<_> =
            module.all_inst_iter().filter_map(|instruction| instruction.result_id).collect();
        if let Some(((_, name), _)) = self.names.iter().find(|(_, id)| !defined.contains(id)) {
            return Err(format!("{name} is not defined"));
        }
        let addressing =
            if self.is_64_bit { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
        let models = vec![addressing.into(), MemoryModel::OpenCL.into()];
        module.memory_model = Some(Instruction::new(Op::MemoryModel, None, None, models));
        module.functions.sort_by_key(|function| !function.blocks.is_empty());
        add_interfaces(&mut module, self.minor_version);
        Ok(module)
    }
}

/// An entry point lists the inputs that it reaches, and from version 1.4 on all global variables.
fn add_interfaces(module: &mut Module, minor_version: u8) {
    let collect_ids = |instruction: &Instruction| {
        instruction.operands.iter().filter_map(Operand::id_ref_any).collect()
    };
    let mut uses = HashMap::<Option<Word>, Vec<Word>>::new();
    uses.extend(
        module.types_global_values.iter().map(|global| (global.result_id, collect_ids(global))),
    );
    for function in &module.functions {
        uses.insert(function.def_id(), function.all_inst_iter().flat_map(collect_ids).collect());
    }
    let is_interface = |global: &&Instruction| {
        get_storage_class(global)
            .is_some_and(|class| class == StorageClass::Input || minor_version >= 4)
    };
    let interface_ids = module.types_global_values.iter().filter(is_interface);
    let interface_ids: BTreeSet<_> = interface_ids.filter_map(|global| global.result_id).collect();
    for entry_point in &mut module.entry_points {
        let (mut reached, mut pending): (_, Vec<_>) = (BTreeSet::new(), collect_ids(entry_point));
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(uses.get(&Some(id)).into_iter().flatten());
            }
        }
        entry_point
            .operands
            .extend(reached.intersection(&interface_ids).copied().map(Operand::IdRef));
    }
}
