//! One argument of a call, as an expression of C.

use super::call::get_query_key;
use super::{Expression, Scope, Step};
use crate::constants::{format_argument, format_code_constant};
use crate::parameter::{Parameter, get_variable_prefix};
use crate::trace::{Call, Location, Pointee, decode_words};
use clvet_cl::format::{format_enum_3_0, format_size};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_core::decode_bits;

pub struct Arguments<'a> {
    pub call: &'a Call,
    pub scope: &'a mut Scope,
    pub step: &'a mut Step,
    pub outputs: Vec<(usize, Expression)>,
}

/// An array that is not null, even if it is empty.
pub fn format_compound_literal(ty: &str, items: impl IntoIterator<Item = String>) -> String {
    let items = items.into_iter().collect::<Vec<_>>().join(", ");
    if ["cl_device_id", "cl_event", "cl_command_queue"].contains(&ty)
        && crate::text::is_identifier(&items)
        && items != "NULL"
    {
        return format!("&{items}");
    }
    format!("({ty}[]){{{}}}", if items.is_empty() { "0" } else { &items })
}

impl Arguments<'_> {
    pub fn format_parameter(&mut self, index: usize, parameter: Parameter) -> String {
        let value = self.call.values[index];
        match self.call.pointees.get(&index) {
            None if parameter.is_callback && value != 0 => self.format_callback(),
            None if parameter.name == "user_data" && value != 0 => "\"user data\"".into(),
            None if parameter.is_callback || parameter.pointer_depth > 0 => {
                self.format_object(value, "")
            }
            None if get_variable_prefix(parameter.base).is_some() => {
                self.format_object(value, parameter.base)
            }
            None if parameter.base == "cl_mem_device_address_ext" => {
                self.format_device_address(value)
            }
            None => self.format_number(parameter, value),
            Some(Pointee::Location(location)) => self.format_location(Some(*location)),
            Some(Pointee::Locations(locations)) => {
                let ty = if self.call.entry().parameters()[index].1.contains("const") {
                    "const void *"
                } else {
                    "void *"
                };
                format_compound_literal(
                    ty,
                    locations.iter().map(|&location| self.format_location(location)),
                )
            }
            Some(Pointee::DispatchConfigs(configs)) => {
                let format = |config: &Option<_>| {
                    config
                        .as_ref()
                        .map_or("NULL".into(), |config| self.format_dispatch_config(config))
                };
                format_compound_literal("const void *", configs.iter().map(format))
            }
            Some(Pointee::Strings(strings)) => self.format_strings(parameter, strings),
            Some(Pointee::Bytes(bytes)) if parameter.is_output() => {
                self.format_output(index, parameter, bytes)
            }
            Some(Pointee::Bytes(bytes)) => self.format_input(parameter, bytes),
        }
    }

    pub fn format_device_address(&mut self, address: u64) -> String {
        match self.scope.resolve_device_address(address) {
            Some(expression) => self.record_uses(expression),
            None => format_size(address),
        }
    }

    pub fn record_uses(&mut self, expression: Expression) -> String {
        self.step.uses.extend(expression.uses);
        expression.code
    }

    pub fn format_object(&mut self, object: u64, ty: &str) -> String {
        match self.scope.find_object(object) {
            Some((expression, candidate)) if candidate == ty => self.record_uses(expression),
            Some((expression, _)) if !ty.is_empty() => {
                format!("({ty}){}", self.record_uses(expression))
            }
            _ => {
                let name = self.call.entry().name();
                let unsupported_reason = format!(
                    "the case passes {name} an object or a pointer that no recorded call returned"
                );
                self.step.unsupported_reason = self
                    .step
                    .unsupported_reason
                    .take()
                    .or((object != 0).then_some(unsupported_reason));
                "NULL".into()
            }
        }
    }

    fn format_location(&mut self, location: Option<Location>) -> String {
        match location.map(|location| self.scope.format_location(location)) {
            Some(Some(expression)) => self.record_uses(expression),
            unresolved => self.format_object(unresolved.map_or(0, |_| u64::MAX), ""),
        }
    }

    /// An empty callback, which suffices where nothing depends on it.
    fn format_callback(&mut self) -> String {
        let entry = self.call.entry();
        let (name, has_effect) = match entry {
            Entry::clCreateContext | Entry::clCreateContextFromType => ("ignore_error", false),
            Entry::clSetContextDestructorCallback => ("ignore_context", false),
            Entry::clSetMemObjectDestructorCallback => ("ignore_memory", false),
            Entry::clSetProgramReleaseCallback => ("ignore_program", false),
            Entry::clSetEventCallback => ("ignore_event", false),
            Entry::clEnqueueSVMFree => ("ignore_pointers", false),
            Entry::clEnqueueNativeKernel => ("ignore_arguments", true),
            _ => ("ignore_program", true),
        };
        if has_effect {
            self.step.unsupported_effect =
                Some(format!("the case depends on a callback of {}", entry.name()));
        }
        name.into()
    }

    fn format_number(&mut self, parameter: Parameter, value: u64) -> String {
        let is_capacity = parameter.name == "param_value_size" && self.call.get("param_value") != 0;
        match self.scope.sizes.get(&get_query_key(self.call)).filter(|_| is_capacity).cloned() {
            // `param_value_size` follows the size that the driver reported.
            Some((name, size)) if value.wrapping_sub(size).wrapping_add(1) <= 65 => {
                let name = Expression::variable(name);
                self.record_uses(if value < size {
                    name.map(|name| format!("{name} - 1"))
                } else {
                    name.add_offset((value - size) as usize)
                })
            }
            _ if parameter.name == "arg_size" && value == size_of::<usize>() as u64 => {
                let object = self.scope.find_object(decode_bits(self.call.get_bytes("arg_value")));
                object.map_or(value.to_string(), |(_, ty)| format!("sizeof({ty})"))
            }
            _ if parameter.name == "param_name" => format_enum_3_0(value),
            _ => format_argument(parameter.base, value),
        }
    }

    fn format_output(
        &mut self,
        index: usize,
        parameter: Parameter,
        initial_value: &[u8],
    ) -> String {
        let (ty, size) = (parameter.c_type(), parameter.element_size());
        if parameter.name == "errcode_ret" {
            return "&code".into();
        }
        let is_binaries = self.call.entry() == Entry::clGetProgramInfo
            && self.call.get("param_name") == u64::from(CL_PROGRAM_BINARIES);
        let name = self.scope.allocate_name(match parameter.name {
            "param_value" if is_binaries => "binaries",
            "param_value" => "param_value",
            "param_value_size_ret" => "size",
            name => name,
        });
        let value = |bits| match ty {
            "cl_int" => format_code_constant(bits as i32),
            _ if get_variable_prefix(ty).is_some() => "NULL".into(),
            "cl_image_format" => "{0, 0}".into(),
            _ => format_size(bits),
        };
        let mut values: Vec<_> = decode_words(initial_value, size).into_iter().map(value).collect();
        let mut pointer = Expression::variable(name.clone());
        let declaration = match (ty, &values[..]) {
            ("c_void", _) if is_binaries => {
                let (program, given) = (
                    self.format_object(self.call.values[0], "cl_program"),
                    decode_words(initial_value, size_of::<usize>()),
                );
                let skipped = (0..given.len())
                    .filter(|&index| given[index] == 0)
                    .map(|index| format!("{name}[{index}] = NULL;\n"));
                let allocation =
                    format!("unsigned char **{name} = allocate_binaries({program}, {name}_sizes);");
                format!(
                    "size_t {name}_sizes[256] = {{0}};\n{allocation}\n{}",
                    skipped.collect::<String>()
                )
            }
            ("c_void", _) => {
                let fill_byte = initial_value.first().unwrap_or(&clvet_core::POISON);
                format!(
                    "unsigned char *{name} = ALLOCATE({}, {fill_byte:#x});\n",
                    initial_value.len()
                )
            }
            (_, [element])
                if !parameter.name.ends_with('s') || parameter.name.starts_with("num_") =>
            {
                pointer = pointer.map(|name| format!("&{name}"));
                format!("{ty} {name} = {element};\n")
            }
            _ => {
                // The padding is for a driver that writes more elements than requested.
                let len = values.len() + 256;
                values.resize(values.len().clamp(1, 16), value(0));
                format!("{ty} {name}[{len}] = {{{}}};\n", values.join(", "))
            }
        };
        self.step.declarations += &declaration;
        self.step.defines.push(name);
        self.outputs.push((index, pointer.clone()));
        pointer.code
    }
}
