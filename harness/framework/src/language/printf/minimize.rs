//! For `clvet repro`: repeats the one execution of `printf` whose output was wrong, and records the
//! acceptable outputs.

use super::{Argument, Line, PrintfCall, PrintfRunner, format_string_literal};
use crate::failure_info::{self, FailureInfo};
use crate::prelude::*;
use crate::source::{format_kernel, format_pragmas};
use clvet_oracle::printf::{self, Pattern, Value};

/// A line with more acceptable outputs is not repeated.
const MAX_OUTPUT_COUNT: usize = 16;

/// Every output that `pattern` matches, with the canonical one first. `None` if there are too many.
fn list_outputs(pattern: &Pattern) -> Option<Vec<Vec<u8>>> {
    let outputs = match pattern {
        Pattern::Number(bytes) if bytes.contains(&b'?') => return None,
        Pattern::Repeat(_) => return None,
        Pattern::Number(bytes) | Pattern::Literal(bytes) => vec![bytes.clone()],
        Pattern::Choice(choices) => {
            choices.iter().map(list_outputs).collect::<Option<Vec<_>>>()?.concat()
        }
        Pattern::Sequence(parts) => parts.iter().try_fold(vec![Vec::new()], |prefixes, part| {
            let suffixes = list_outputs(part)?;
            let append = |prefix: &Vec<u8>| {
                Vec::from_iter(suffixes.iter().map(|it| [&prefix[..], it].concat()))
            };
            Some(Vec::from_iter(prefixes.iter().flat_map(append)))
                .filter(|it| it.len() <= MAX_OUTPUT_COUNT)
        })?,
        &Pattern::Field { ref inner, width, is_left_justified } => {
            let pad = |bytes| {
                let inner = Box::new(Pattern::Literal(bytes));
                Pattern::Field { inner, width, is_left_justified }.format_example()
            };
            list_outputs(inner)?.into_iter().map(pad).collect()
        }
    };
    (outputs.len() <= MAX_OUTPUT_COUNT).then_some(outputs)
}

/// A kernel that executes `line` with literal arguments. `None` if one is a pointer.
fn format_literal_program(line: &Line) -> Option<String> {
    let (mut scalars, mut arguments) = (Vec::new(), format_string_literal(line.format));
    for value in &line.values {
        arguments += &match value {
            Value::Numbers(scalar, bits) => {
                scalars.push(*scalar);
                let components = Vec::from_iter(bits.iter().map(|&bits| scalar.literal(bits)));
                format!(", ({})({})", scalar.times(bits.len()), components.join(", "))
            }
            Value::Text(text) => format!(", {}", format_string_literal(text)),
            Value::Pointer => return None,
        };
    }
    Some(
        format_pragmas(scalars)
            + &format_kernel("print", "void", &format!("  printf({arguments});\n")),
    )
}

/// `call` with only the values of `line`.
fn select_row(call: &PrintfCall, line: &Line) -> PrintfCall {
    let select = |(argument, value): (&Argument, &Value)| match (argument, value) {
        (Argument::Loaded(ty, _), Value::Numbers(_, bits)) => Argument::Loaded(*ty, bits.clone()),
        (Argument::Sized(name, _), Value::Numbers(_, bits)) => Argument::Sized(name, bits.clone()),
        _ => argument.clone(),
    };
    PrintfCall::new(
        &call.format,
        Vec::from_iter(call.arguments.iter().zip(&line.values).map(select)),
    )
}

impl PrintfRunner {
    /// `line` is an execution of `call`, whose program had the build `options`.
    pub(super) fn rerun_line(&self, t: &Test, call: &PrintfCall, line: &Line, options: &str) {
        let pattern = printf::create_pattern(line.format, &line.values);
        let Some(accepted) = list_outputs(&pattern) else { return };
        let build = |source: &str| {
            Program::from_source(t.context(), source, options)?.create_kernel("print")
        };
        let record_output = |output: &[u8]| {
            let is_wrong = !pattern.matches(output);
            if is_wrong {
                let label =
                    format!("the output of printf({}, ...)", format_string_literal(line.format));
                failure_info::record(|| FailureInfo::Stdout { label, accepted: accepted.clone() });
            }
            Ok(is_wrong)
        };
        let run_with_literals = |source: String| {
            let kernel = build(&source)?;
            let launch = || t.launch(&kernel, Range::new([1]).local([1]), &[]).map(drop);
            record_output(&t.read_printf_output(launch)?)
        };
        if !format_literal_program(line)
            .is_some_and(|source| failure_info::run_diagnostic(|| run_with_literals(source)))
        {
            failure_info::run_diagnostic(|| {
                let call = select_row(call, line);
                let kernel = build(&self.format_program(&[&call]))?;
                record_output(&self.run_call(t, &kernel, 0, &call)?[0].output)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outputs_of_a_finite_pattern_are_listed() {
        let literal = |text: &str| Pattern::Literal(text.into());
        let inner = Box::new(Pattern::Choice(vec![literal("inf"), literal("infinity")]));
        let field = Pattern::Field { inner, width: 5, is_left_justified: false };
        let outputs = list_outputs(&Pattern::Sequence(vec![field, literal("|")]));
        assert_eq!(outputs, Some(vec![b"  inf|".into(), b"infinity|".into()]));
        assert_eq!(list_outputs(&Pattern::Number(b"1.?".into())), None);
    }
}
