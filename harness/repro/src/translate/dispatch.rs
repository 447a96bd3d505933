//! The `configs` of `clUpdateMutableCommandsKHR`, as C.

use super::argument::{Arguments, format_compound_literal};
use crate::text;
use crate::trace::{DispatchArgument, DispatchConfig, decode_words};
use clvet_cl::format::{format_enum_3_0, format_size};

const COUNT_FIELDS: [&str; 4] = ["num_args", "num_svm_args", "num_exec_infos", "work_dim"];
const LIST_FIELDS: [&str; 3] = ["arg_list", "arg_svm_list", "exec_info_list"];
const SIZE_FIELDS: [&str; 3] = ["global_work_offset", "global_work_size", "local_work_size"];

impl Arguments<'_> {
    fn format_dispatch_argument(&mut self, field: &str, argument: &DispatchArgument) -> String {
        let DispatchArgument { id, size, pointer, value } = argument;
        let words = decode_words(value, size_of::<usize>());
        let handles: Option<Vec<_>> =
            words.iter().map(|&word| self.scope.resolve_word(word)).collect();
        let value = match (self.scope.resolve_word(*pointer), handles) {
            _ if *pointer == 0 => "NULL".into(),
            (Some(expression), _) => self.record_uses(expression),
            _ if field == "arg_svm_list" => self.format_object(*pointer, ""),
            (_, Some(handles)) => format_compound_literal(
                "void *",
                handles.into_iter().map(|it| self.record_uses(it)),
            ),
            _ => self
                .scope
                .format_data(&value[..value.len().min(*size as usize)], &mut self.step.globals),
        };
        let id = if field == "exec_info_list" { format_enum_3_0(*id) } else { id.to_string() };
        format!("{{{id}, {}, {value}}}", format_size(*size))
    }

    /// Declares a variable for `config`, and returns its address.
    pub fn format_dispatch_config(&mut self, config: &DispatchConfig) -> String {
        let command = self.format_object(config.command, "cl_mutable_command_khr");
        let mut fields = vec![format!(".command = {command}")];
        let counts = COUNT_FIELDS.iter().zip(&config.counts).filter(|(_, count)| **count != 0);
        fields.extend(counts.map(|(field, count)| format!(".{field} = {count}")));
        for (field, list) in LIST_FIELDS.iter().zip(&config.lists) {
            let Some(list) = list else { continue };
            let items =
                Vec::from_iter(list.iter().map(|it| self.format_dispatch_argument(field, it)));
            let items = if items.is_empty() { vec!["{0}".into()] } else { items };
            fields.push(format!(".{field} = {}", format_compound_literal("dispatch_arg_t", items)));
        }
        // With a `work_dim` of 0 the command keeps its own, which may be 3.
        let dimension_count =
            Some(config.counts[3] as usize).filter(|&count| count != 0).unwrap_or(3);
        for (field, sizes) in SIZE_FIELDS.iter().zip(&config.sizes) {
            let Some(sizes) = sizes else { continue };
            let items = sizes.iter().take(dimension_count).map(|&size| format_size(size));
            fields.push(format!(".{field} = {}", format_compound_literal("size_t", items)));
        }
        let name = self.scope.allocate_name("config");
        self.step.declarations += &text::wrap_list(
            &format!("cl_mutable_dispatch_config_khr {name} = {{"),
            &fields,
            "};\n",
        );
        format!("&{name}")
    }
}
