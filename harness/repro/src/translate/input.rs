//! Arguments that point to something which the call only reads.

use super::Expression;
use super::argument::{Arguments, format_compound_literal};
use crate::constants::format_argument;
use crate::parameter::{Parameter, get_variable_prefix};
use crate::record::decode_image_desc;
use crate::text;
use crate::trace::{Pointee, decode_words};
use clvet_cl::format::{format_enum_3_0, format_size};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use clvet_core::decode_bits;

impl Arguments<'_> {
    /// The pointer and the size of a binary that the driver gave, or of the start of one.
    fn find_binary(&self, bytes: &[u8]) -> Option<(Expression, String)> {
        let binary = self
            .scope
            .binaries
            .iter()
            .rfind(|binary| !bytes.is_empty() && binary.bytes.starts_with(bytes))?;
        let (size, full_length) = (&binary.size, binary.bytes.len());
        let size = match bytes.len() {
            len if len == full_length => size.clone(),
            len if len == full_length / 2 => format!("{size} / 2"),
            len if len > full_length / 2 => format!("{size} - {}", full_length - len),
            len => len.to_string(),
        };
        Some((binary.pointer.clone(), size))
    }

    pub fn format_strings(&mut self, parameter: Parameter, strings: &[Option<Vec<u8>>]) -> String {
        let mut element = |bytes: &Vec<u8>| match (parameter.name, self.find_binary(bytes)) {
            ("binaries", Some((pointer, _))) => self.record_uses(pointer),
            ("binaries", None) => {
                format!(
                    "(const unsigned char *){}",
                    self.scope.format_data(bytes, &mut self.step.globals)
                )
            }
            ("strings", _) => {
                let name = self.scope.allocate_name("source");
                self.step.sources.push((name.clone(), bytes.clone()));
                name
            }
            _ => text::format_string(bytes),
        };
        let items =
            strings.iter().map(|string| string.as_ref().map_or("NULL".into(), &mut element));
        format_compound_literal(
            if parameter.name == "binaries" { "const unsigned char *" } else { "const char *" },
            items,
        )
    }

    fn format_lengths(&mut self, lengths: Vec<u64>) -> String {
        let strings = self.call.pointees.values().find_map(|pointee| match pointee {
            Pointee::Strings(strings) => Some(&strings[..]),
            _ => None,
        });
        // A source that is given whole can then be edited.
        if let (Some([Some(source)]), Entry::clCreateProgramWithSource) =
            (strings, self.call.entry())
            && !source.contains(&0)
        {
            return "NULL".into();
        }
        let items = lengths.into_iter().enumerate().map(|(index, len)| {
            let binary =
                strings.and_then(|strings| self.find_binary(strings.get(index)?.as_ref()?));
            binary.map_or(format_size(len), |(_, size)| size)
        });
        format_compound_literal("size_t", items)
    }

    pub fn format_input(&mut self, parameter: Parameter, bytes: &[u8]) -> String {
        let (ty, elements) = (parameter.c_type(), || decode_words(bytes, parameter.element_size()));
        match ty {
            "c_char" => text::format_string(bytes),
            "c_void" => self.format_untyped(parameter, bytes),
            "size_t" if parameter.name == "lengths" => self.format_lengths(elements()),
            "size_t" => format_compound_literal(ty, elements().into_iter().map(format_size)),
            "cl_uint" | "cl_ulong" => {
                format_compound_literal(ty, elements().into_iter().map(format_size))
            }
            "cl_sync_point_khr" => format_compound_literal(
                ty,
                elements().into_iter().map(|value| self.format_sync_point(value)),
            ),
            "cl_image_format" => {
                let fields: Vec<_> =
                    decode_words(bytes, 4).into_iter().map(format_enum_3_0).collect();
                format!("&(cl_image_format){{{}}}", fields.join(", "))
            }
            "cl_image_desc" => self.format_image_desc(decode_image_desc(bytes).unwrap_or_default()),
            _ if get_variable_prefix(ty).is_some() => format_compound_literal(
                ty,
                elements().into_iter().map(|object| self.format_object(object, ty)),
            ),
            _ => self.format_properties(ty, &elements()),
        }
    }

    /// The variable of the sync point, preferably one of the call's command buffer, or else `value`.
    fn format_sync_point(&mut self, value: u64) -> String {
        let sync_points = &self.scope.sync_points;
        let foreign =
            sync_points.range((value, 0)..=(value, u64::MAX)).next().map(|(_, name)| name);
        match sync_points.get(&(value, self.call.get("command_buffer"))).or(foreign) {
            Some(name) => self.record_uses(Expression::variable(name.clone())),
            None => value.to_string(),
        }
    }

    fn format_untyped(&mut self, parameter: Parameter, mut bytes: &[u8]) -> String {
        if parameter.name == "buffer_create_info" {
            let region: Vec<_> =
                self.call.get_list(parameter.name).into_iter().map(format_size).collect();
            return format!(
                "&(cl_buffer_region){{.origin = {}, .size = {}}}",
                region[0], region[1]
            );
        }
        if self.call.get("param_name") == u64::from(CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT) {
            let addresses =
                decode_words(bytes, 8).into_iter().map(|it| self.format_device_address(it));
            return format_compound_literal("cl_ulong", addresses);
        }
        if parameter.name == "arg_value" {
            if let Some((object, _)) =
                self.scope.find_object(decode_bits(&bytes[..size_of::<usize>()]))
            {
                return format!("&{}", self.record_uses(object));
            }
            bytes = &bytes[..bytes.len().min(self.call.get("arg_size") as usize)];
        }
        match bytes.len() {
            4 if decode_bits(bytes) < 1 << 20 => format!("&(cl_uint){{{}}}", decode_bits(bytes)),
            8 => format!("&(cl_ulong){{{:#x}}}", decode_bits(bytes)),
            _ => self.scope.format_data(bytes, &mut self.step.globals),
        }
    }

    fn format_image_desc(&mut self, [kind, sizes @ .., buffer]: [u64; 10]) -> String {
        let names = [
            "image_width",
            "image_height",
            "image_depth",
            "image_array_size",
            "image_row_pitch",
            "image_slice_pitch",
            "num_mip_levels",
            "num_samples",
        ];
        let mut fields = vec![format!(".image_type = {}", format_enum_3_0(kind))];
        let given = names.into_iter().zip(sizes).filter(|(_, size)| *size != 0);
        fields.extend(given.map(|(name, size)| format!(".{name} = {}", format_size(size))));
        fields.extend(
            (buffer != 0).then(|| format!(".buffer = {}", self.format_object(buffer, "cl_mem"))),
        );
        let name = self.scope.allocate_name("desc");
        self.step.declarations +=
            &text::wrap_list(&format!("cl_image_desc {name} = {{"), &fields, "};\n");
        format!("&{name}")
    }

    fn format_properties(&mut self, ty: &str, all: &[u64]) -> String {
        let items = all.iter().enumerate().map(|(index, &word)| {
            match index.checked_sub(1).map(|index| all[index]) {
                _ if self.scope.find_object(word).is_some() => self.format_object(word, ty),
                Some(key) if key == u64::from(CL_QUEUE_PROPERTIES) => {
                    format_argument("cl_command_queue_properties", word)
                }
                _ if index % 2 == 0 || ty == "cl_sampler_properties" => format_enum_3_0(word),
                _ => format_size(word),
            }
        });
        format_compound_literal(ty, items)
    }
}
