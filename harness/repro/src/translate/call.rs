//! The step of one call, and what its return adds to the script.

use super::argument::Arguments;
use super::scope::Binary;
use super::{CallStatement, Expression, OutputKind, Script};
use crate::parameter::{get_variable_prefix, is_allocation, is_launch, is_query};
use crate::trace::{Call, Return, decode_words};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_core::decode_bits;

impl CallStatement {
    pub fn find_output(&self, name: &str) -> Option<&Expression> {
        let index = self.call.find_parameter_index(name)?;
        self.outputs
            .iter()
            .find(|(candidate, _)| *candidate == index)
            .map(|(_, expression)| expression)
    }

    /// Offsets into a mapped image only hold for the pitches that it had.
    pub(super) fn format_pitch_guard(&self) -> String {
        let format_comparison = |name| {
            let pitch = decode_bits(self.returned.as_ref()?.output(&self.call, name));
            Some(format!("{} == {pitch}", self.find_output(name)?.uses[0]))
        };
        let all: Vec<_> = ["image_row_pitch", "image_slice_pitch"]
            .into_iter()
            .filter_map(format_comparison)
            .collect();
        if all.is_empty() { String::new() } else { format!("REQUIRE({});\n", all.join(" && ")) }
    }
}

/// What identifies a query: everything before its last three arguments.
pub(super) fn get_query_key(call: &Call) -> (usize, Vec<u64>) {
    (call.entry, call.values[..call.find_parameter_index("param_value_size").unwrap_or(0)].to_vec())
}

impl Script {
    pub(super) fn enter(&mut self, call: &Call) {
        let (entry, mut step) = (call.entry(), std::mem::take(&mut self.next));
        // The address of an extension function is requested before each of its calls.
        if let Some(lookup) = self.steps.last_mut().filter(|previous| {
            !entry.is_core()
                && previous.entry() == Some(Entry::clGetExtensionFunctionAddressForPlatform)
        }) {
            (lookup.statement, lookup.is_optional) = (None, false);
            (lookup.defines, lookup.uses) = Default::default();
        }
        let mut writer =
            Arguments { call, scope: &mut self.scope, step: &mut step, outputs: Vec::new() };
        let arguments = call
            .parameters()
            .map(|(index, parameter)| writer.format_parameter(index, parameter))
            .collect();
        let outputs = writer.outputs;

        let prefix = match entry.return_type() {
            "" | "cl_int" => None,
            "cl_mem" if entry.name().contains("Image") => Some(("cl_mem", "image")),
            "cl_mem" if entry == Entry::clCreatePipe => Some(("cl_mem", "pipe")),
            _ if is_allocation(entry) => Some(("unsigned char *", "svm")),
            _ if entry.name().starts_with("clEnqueueMap") => Some(("unsigned char *", "mapped")),
            ty => {
                Some(get_variable_prefix(ty).map_or(("void *", "address"), |prefix| (ty, prefix)))
            }
        };
        let result = prefix.map(|(ty, prefix)| (ty, self.scope.allocate_name(prefix)));
        step.defines.extend(result.iter().map(|(_, name)| name.clone()));
        step.is_optional = is_query(entry) || entry == Entry::clSetMemObjectDestructorCallback;
        if entry == Entry::clGetKernelSuggestedLocalWorkSize {
            step.unsupported_reason =
                Some(format!("{} is not in the headers and loaders of OpenCL 3.0", entry.name()));
        }
        if let Some((kernel, _)) = self.scope.find_object(call.get("kernel")) {
            let arguments = self.scope.kernel_arguments.entry(kernel.code).or_default();
            if is_launch(entry) {
                step.uses.extend(arguments.values().flatten().cloned());
            } else if entry.name().starts_with("clSetKernel") {
                arguments
                    .insert(call.get_first_of(&["arg_index", "param_name"]), step.uses.clone());
            }
        }
        step.statement =
            Some(CallStatement { call: call.clone(), returned: None, arguments, result, outputs });
        self.steps.push(step);
    }

    pub(super) fn leave(&mut self, returned: &Return) {
        let Some(statement) = self
            .steps
            .last_mut()
            .and_then(|step| step.statement.as_mut())
            .filter(|statement| statement.call.id == returned.call)
        else {
            return;
        };
        statement.returned = Some(returned.clone());
        let (call, outputs, entry) =
            (statement.call.clone(), statement.outputs.clone(), statement.call.entry());
        if let Some((ty, name)) =
            statement.result.clone().filter(|(ty, _)| get_variable_prefix(ty).is_some())
        {
            self.scope.add_object(returned.result, Expression::variable(name), ty);
        }
        if entry == Entry::clCloneKernel {
            let [from, to] = [call.values[0], returned.result]
                .map(|kernel| self.scope.find_object(kernel).unwrap_or_default().0.code);
            let arguments = self.scope.kernel_arguments.get(&from).cloned().unwrap_or_default();
            self.scope.kernel_arguments.insert(to, arguments);
        }
        for (index, pointer) in outputs {
            self.add_output_parameter(&call, returned, index, pointer);
        }
    }

    fn add_output_parameter(
        &mut self,
        call: &Call,
        returned: &Return,
        index: usize,
        pointer: Expression,
    ) {
        let (_, parameter) = call.parameters().nth(index).expect("index is that of a parameter");
        let (mut bytes, name) = (&returned.outputs[&index][..], pointer.uses[0].clone());
        if get_variable_prefix(parameter.base).is_some() {
            let initial_value = call.get_list(parameter.name);
            for (index, object) in decode_words(bytes, size_of::<usize>()).into_iter().enumerate() {
                let expression = Expression::variable(name.clone());
                let expression = if pointer.code == name {
                    expression.map(|name| format!("{name}[{index}]"))
                } else {
                    expression
                };
                if object != initial_value[index] {
                    self.scope.add_object(object, expression, parameter.base);
                }
            }
            if ["event", "mutable_handle"].contains(&parameter.name) {
                return;
            }
        }
        if parameter.name == "sync_point" {
            self.scope.sync_points.insert((decode_bits(bytes), call.get("command_buffer")), name);
            return;
        }
        if parameter.name == "param_value"
            && returned.code == CL_SUCCESS
            && call.get("param_name") == u64::from(CL_MEM_DEVICE_ADDRESS_EXT)
            && let Some(&address @ 1..) = decode_words(bytes, 8).first()
        {
            self.scope.device_addresses.insert(address, name.clone());
        }
        if name.starts_with("binaries") {
            let binary = |(index, bytes): (usize, &Vec<u8>)| Binary {
                bytes: bytes.clone(),
                pointer: pointer.clone().map(|name| format!("{name}[{index}]")),
                size: format!("{name}_sizes[{index}]"),
            };
            return self.scope.binaries.extend(returned.binaries.iter().enumerate().map(binary));
        }
        let mut kind = OutputKind::Output;
        match parameter.name {
            "param_value" | "param_value_size_ret" if returned.code != CL_SUCCESS => return,
            "param_value" => {
                let size = returned.output(call, "param_value_size_ret");
                let size = if size.is_empty() { bytes.len() } else { decode_bits(size) as usize };
                (kind, bytes) = (OutputKind::Value, &bytes[..size.min(bytes.len())]);
            }
            "param_value_size_ret" if call.get("param_value") == 0 => {
                self.scope.sizes.insert(get_query_key(call), (name, decode_bits(bytes)));
            }
            _ => {}
        }
        self.add_driver_output(kind, pointer, call.values[index], bytes, String::new());
    }
}
