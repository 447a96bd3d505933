//! The programs and the calls of a recording, as text for `clvet explain`.

use crate::text;
use crate::trace::{MAX_TRACE_MIB, Trace};
use crate::translate::{self, DriverOutput, OutputKind, Script, Step};
use clvet_cl::format_code;
use rspirv::binary::Disassemble;
use std::fmt::Write;

/// A longer value is truncated.
const MAX_VALUE_LENGTH: usize = 160;
/// An output with more bytes is not shown.
const MAX_OUTPUT_SIZE: usize = 32;

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
}

fn truncate_value(text: &str) -> String {
    match text.char_indices().nth(MAX_VALUE_LENGTH) {
        Some((index, _)) => format!("{}...", &text[..index]),
        None => text.into(),
    }
}

/// The source or the SPIR-V that `step` passes to the driver, and the options that it builds with.
fn format_program_text(step: &Step) -> String {
    let Some(statement) = &step.statement else { return String::new() };
    let created = statement.result.as_ref().map(|(_, name)| name);
    let (call, mut text) = (&statement.call, String::new());
    let Some(program) = created.or(statement.arguments.first()) else { return text };
    if !step.sources.is_empty() {
        let source = Vec::from_iter(step.sources.iter().flat_map(|(_, source)| source).copied());
        write!(text, "\nSource of {program}:\n{}", indent(&String::from_utf8_lossy(&source)))
            .unwrap();
    }
    if let module @ [_, ..] = call.get_bytes("il") {
        let listing = rspirv::dr::load_bytes(module).map_or_else(
            |error| format!("{} bytes that cannot be disassembled: {error}", module.len()),
            |module| module.disassemble(),
        );
        write!(text, "\nSPIR-V of {program}:\n{}", indent(&listing)).unwrap();
    }
    if call.find_parameter_index("options").is_some() {
        let options = String::from_utf8_lossy(call.get_bytes("options"));
        let options = if options.is_empty() { "none" } else { &options };
        let name = call.entry().name();
        write!(text, "\nBuild options of {program} ({name}):\n{}", indent(options)).unwrap();
    }
    text
}

fn format_output(output: &DriverOutput) -> Option<String> {
    let bytes = &output.bytes[..];
    let value = match (&output.words, bytes) {
        _ if output.kind == OutputKind::LateMemory || bytes.is_empty() => return None,
        _ if output.kind == OutputKind::Stdout => text::format_string(bytes),
        (Some(words), _) => Vec::from_iter(words.iter().map(|word| &*word.code)).join(", "),
        (_, [text @ .., 0])
            if output.kind == OutputKind::Value
                && text.len() > 1
                && text.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) =>
        {
            text::format_string(text)
        }
        _ if [1, 2, 4, 8].contains(&bytes.len()) && output.kind != OutputKind::Memory => {
            format!("{0} ({0:#x})", clvet_core::decode_bits(bytes))
        }
        _ if bytes.len() <= MAX_OUTPUT_SIZE => {
            format!("{{{}}}", text::format_array(bytes).1.join(", "))
        }
        _ => format!("{} bytes", bytes.len()),
    };
    Some(format!(
        "    {} = {}\n",
        output.pointer.code.trim_start_matches('&'),
        truncate_value(&value)
    ))
}

/// The call of `step` with its named arguments and its status, or the host's action.
fn format_step(step: &Step) -> String {
    let Some(statement) = &step.statement else {
        return step.description.iter().map(|description| format!("{description}\n")).collect();
    };
    let mut text = String::new();
    for block in step.blocks.iter().filter(|block| !block.is_target) {
        let contents = match &block.literal {
            _ if block.stores.0.is_empty() => format!(" of {:#04x}", block.fill_byte),
            Some((literal, globals)) => format!(": {}", format_data(literal, globals)),
            None => String::new(),
        };
        writeln!(text, "{} = {} bytes{contents}", block.name, block.len).unwrap();
    }
    let entry = statement.call.entry();
    let format_argument = |(code, (name, _)): (&String, &(&str, &str))| {
        format!("{name} = {}", format_data(code, &(step.globals.clone() + &step.declarations)))
    };
    let arguments =
        Vec::from_iter(statement.arguments.iter().zip(entry.parameters()).map(format_argument));
    let target = statement.result.as_ref().map_or(String::new(), |(_, name)| format!("{name} = "));
    let status = match &statement.returned {
        None => " did not return".into(),
        Some(_) if entry.return_type() == "cl_int" || statement.call.get("errcode_ret") != 0 => {
            format!(" -> {}", format_code(step.code().unwrap_or_default()))
        }
        Some(returned) if statement.result.is_some() && returned.result == 0 => " -> NULL".into(),
        Some(_) => String::new(),
    };
    text + &text::wrap_list(
        &format!("{target}{}(", entry.name()),
        &arguments,
        &format!("){status}\n"),
    )
}

/// `code`, or the initializer that `definitions` give it if it names constant data or a struct.
fn format_data(code: &str, definitions: &str) -> String {
    let name = code.trim_start_matches('&');
    let initializer = [format!(" {name}[] = {{"), format!(" {name} = {{")]
        .iter()
        .find_map(|head| definitions.split_once(head)?.1.split_once("};"));
    match initializer {
        Some((elements, _)) => {
            let words = Vec::from_iter(elements.split_whitespace().take(MAX_VALUE_LENGTH));
            truncate_value(&format!("{{{}}}", words.join(" ")))
        }
        None => code.into(),
    }
}

fn format_calls(script: &Script) -> String {
    // A case that makes no call checks the properties that were queried when the device was opened.
    let has_calls = script.steps[script.case_start..]
        .iter()
        .any(|step| step.entry().is_some_and(|it| it.name() != "clFinish"));
    let start = if has_calls { script.case_start } else { 0 };
    let mut outputs = script.driver_outputs.iter().filter(|output| output.step >= start).peekable();
    let mut lines = Vec::new();
    for (index, step) in script.steps.iter().enumerate().skip(start) {
        let off_thread_calls = script.off_thread_calls.iter().filter(|call| call.0 == index);
        lines
            .extend(off_thread_calls.map(|(_, entry)| {
                format!("another thread or a callback calls {}\n", entry.name())
            }));
        let step_outputs = std::iter::from_fn(|| outputs.next_if(|output| output.step <= index));
        lines.push(format_step(step) + &String::from_iter(step_outputs.filter_map(format_output)));
    }
    lines.retain(|line| !line.is_empty());
    let format_repetitions = |equal: &[String]| match equal.len() {
        1 => equal[0].clone(),
        count => format!("{}    ({count} times)\n", equal[0]),
    };
    lines.chunk_by(|a, b| a == b).map(format_repetitions).collect()
}

/// The sections of an explanation that come from `trace`, each after a blank line.
pub fn format_trace(trace: &Trace) -> String {
    let script = translate::translate_events(&trace.select_case_events());
    let programs = String::from_iter(script.steps.iter().map(format_program_text));
    let mut calls = format_calls(&script);
    if trace.has_overflowed() {
        writeln!(
            calls,
            "Later calls are missing: the recording reached its limit of {MAX_TRACE_MIB} MiB."
        )
        .unwrap();
    }
    format!(
        "{programs}\nCalls, where context and queue are created beforehand:\n{}",
        indent(&calls)
    )
}
