//! Assembles SPIR-V text and builds a program from it.

use crate::prelude::*;
use crate::spirv::{Module, assemble};
use clvet_cl::call;
use clvet_oracle::elements::Elements;

/// All inputs of a program build.
#[derive(Default)]
pub struct Source {
    pub text: String,
    /// A second module, which the first is linked with.
    pub library: Option<String>,
    /// The identifier, type and bits of each specialisation constant to set.
    pub constants: Vec<(u32, Scalar, u64)>,
    pub options: String,
}

/// Assembles `text` for the `CL_DEVICE_ADDRESS_BITS` of `device`.
pub fn assemble_for(device: &Device, text: &str) -> Result<Module, TestError> {
    let bits = device.get_info(CL_DEVICE_ADDRESS_BITS).read_value()?;
    assemble(text, bits).map_err(|message| {
        TestError::mismatch(format!("a bug in clvet: invalid SPIR-V assembly: {message}"))
    })
}

pub fn set_spec_constant(program: &Program, spec_id: u32, scalar: Scalar, bits: u64) -> TestResult {
    let bytes = Elements::new(scalar, &[bits]).bytes;
    let (size, value) = (bytes.len(), bytes.as_ptr().cast());
    // SAFETY: `value` has `size` bytes.
    unsafe { call!(clSetProgramSpecializationConstant(program.raw(), spec_id, size, value)) }?;
    Ok(())
}

impl Source {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Builds the program. Also returns the module that was assembled from `self.text`.
    pub fn build(&self, t: &Test) -> Result<(Program, Module), TestError> {
        let module = assemble_for(t.device(), &self.text)?;
        let library = self.library.as_ref().map(|text| assemble_for(t.device(), text));
        let library = library.transpose()?;
        let append_disassembly = |error: TestError| error.append_lines(&module.disassemble());
        Ok((self.build_modules(t, &module, library).map_err(append_disassembly)?, module))
    }

    fn build_modules(
        &self,
        t: &Test,
        module: &Module,
        library: Option<Module>,
    ) -> Result<Program, TestError> {
        let program = Program::create_with_spirv(t.context(), &module.words)?;
        for &(id, scalar, bits) in &self.constants {
            set_spec_constant(&program, id, scalar, bits)?;
        }
        let Some(library) = library else {
            program.build(&self.options)?;
            return Ok(program);
        };
        let library = Program::create_with_spirv(t.context(), &library.words)?;
        program.compile(&self.options, &[])?;
        library.compile(&self.options, &[])?;
        Ok(Program::link(t.context(), &[&program, &library], "")?)
    }
}
