//! The engine for `printf`. It builds many calls into one kernel, runs each alone, and verifies
//! its output.

mod minimize;

use crate::failure_info;
use crate::prelude::*;
use crate::source::{format_kernel, format_lines, format_pragmas, format_switch_cases};
use clvet_oracle::elements::Elements;
use clvet_oracle::printf::{self, Value};

/// The bytes of each argument in the input buffer: the size of the largest vector.
const SLOT_SIZE: usize = 128;

#[derive(Clone)]
pub enum Argument {
    /// Elements in a buffer. The call is repeated until all are printed.
    Loaded(Type, Vec<u64>),
    /// Likewise, for `size_t` or `ptrdiff_t`.
    Sized(&'static str, Vec<u64>),
    Literal(Scalar, u64),
    Text(&'static str),
    /// An expression of the kernel.
    Pointer(&'static str),
}

#[derive(Clone)]
pub struct PrintfCall {
    format: String,
    arguments: Vec<Argument>,
}

impl PrintfCall {
    /// A call that is repeated must write one line.
    pub fn new(format: impl Into<String>, arguments: impl Into<Vec<Argument>>) -> Self {
        Self { format: format.into(), arguments: arguments.into() }
    }
}

/// Whether `CL_DEVICE_PRINTF_BUFFER_SIZE` is at least the minimum of the full profile.
pub fn has_full_buffer(t: &Test) -> Result<bool, TestError> {
    Ok(t.device().get_info(CL_DEVICE_PRINTF_BUFFER_SIZE).read_value::<usize>()? >= 1 << 20)
}

/// Expects each call to write one of the outputs that its format and arguments allow.
pub fn run_printf_calls(t: &mut Test, subcases: &[Subcase<Vec<PrintfCall>>]) -> TestResult {
    let device = t.device();
    let is_64_bit = device.get_info(CL_DEVICE_ADDRESS_BITS).read_value::<u32>()? == 64;
    let runner = PrintfRunner {
        size_type: if is_64_bit { Scalar::U64 } else { Scalar::U32 },
        has_full_buffer: has_full_buffer(t)?,
    };
    let calls: Vec<_> = subcases.iter().flat_map(|subcase| subcase.value).collect();
    let uses_size_types =
        calls.iter().flat_map(|call| &call.arguments).any(|a| matches!(a, Argument::Sized(..)));
    let options = if uses_size_types { device.format_newest_c_option() } else { String::new() };
    let kernel =
        t.build_program(&runner.format_program(&calls), &options)?.create_kernel("print")?;
    // A driver may compile at the first launch, which must not be attributed to one subcase.
    t.launch(
        &kernel,
        Range::new([1]).local([1]),
        &[&u32::MAX, &t.create_input_buffer(&[0u8; SLOT_SIZE])?, &0u32],
    )?;
    let mut next_call_index = 0;
    // An error in a launch ends the batch, because the context may not survive it.
    t.run_batch(
        subcases.chunks(1),
        |t, group| {
            let call_indices = next_call_index..;
            next_call_index += group[0].len() as u32;
            let mut lines = Vec::new();
            for (index, call) in call_indices.zip(group[0].value) {
                let call_lines = runner.run_call(t, &kernel, index, call)?;
                lines.extend(call_lines.into_iter().map(|line| (call, line)));
            }
            Ok(lines)
        },
        |t, lines, _, _| {
            let is_correct = |index: usize| lines[index].1.is_correct();
            let describe = |index: usize| lines[index].1.format_mismatch();
            if failure_info::is_recording()
                && let Some((call, line)) = lines.iter().find(|(_, line)| !line.is_correct())
            {
                runner.rerun_line(t, call, line, &options);
            }
            t.expect_all("the output of printf", lines.len(), is_correct, describe)
        },
    )
}

struct PrintfRunner {
    /// The unsigned integer with the size of `size_t`.
    size_type: Scalar,
    /// If false, each launch prints one line.
    has_full_buffer: bool,
}

/// The arguments and the output of one execution of a call.
struct Line<'a> {
    format: &'a str,
    values: Vec<Value>,
    output: Vec<u8>,
}

impl Line<'_> {
    fn is_correct(&self) -> bool {
        printf::create_pattern(self.format, &self.values).matches(&self.output)
    }

    fn format_mismatch(&self) -> String {
        let format_argument = |value: &Value| match value {
            Value::Numbers(scalar, bits) => {
                let components = bits.iter().map(|&bits| format_value(*scalar, bits));
                format!(
                    ", ({})({})",
                    scalar.times(bits.len()),
                    Vec::from_iter(components).join(", ")
                )
            }
            Value::Text(text) => format!(", {}", format_string_literal(text)),
            Value::Pointer => ", a pointer".into(),
        };
        format!(
            "printf({}{}) wrote \"{}\", expected \"{}\" or an equivalent output",
            format_string_literal(self.format),
            String::from_iter(self.values.iter().map(format_argument)),
            self.output.escape_ascii(),
            printf::create_pattern(self.format, &self.values).format_example().escape_ascii()
        )
    }
}

/// Formats `text` as a string literal of OpenCL C.
fn format_string_literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\n' | b'\t' | b'\r' | b' '..=b'~' => byte.escape_ascii().to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}

impl PrintfRunner {
    fn get_loaded_values<'a>(&self, argument: &'a Argument) -> Option<(Type, &'a [u64])> {
        match argument {
            Argument::Loaded(vector, bits) => Some((*vector, bits)),
            Argument::Sized(_, bits) => Some((self.size_type.times(1), bits)),
            _ => None,
        }
    }

    fn get_value(&self, argument: &Argument, row: usize) -> Value {
        match (argument, self.get_loaded_values(argument)) {
            (_, Some((Type { scalar, width }, bits))) => {
                let components = bits.iter().cycle().skip(row * width).take(width);
                Value::Numbers(scalar, components.map(|bits| bits & scalar.mask()).collect())
            }
            (&Argument::Literal(scalar, bits), _) => Value::Numbers(scalar, vec![bits]),
            (Argument::Text(text), _) => Value::Text(text),
            _ => Value::Pointer,
        }
    }

    fn format_program(&self, calls: &[&PrintfCall]) -> String {
        let mut scalars = Vec::new();
        let mut format_argument = |(index, argument): (usize, &Argument)| match argument {
            Argument::Loaded(ty, _) => {
                scalars.push(ty.scalar);
                format!(", ARGUMENT({ty}, {index})")
            }
            Argument::Sized(name, _) => format!(", ({name})ARGUMENT({}, {index})", self.size_type),
            Argument::Literal(scalar, bits) => {
                scalars.push(*scalar);
                format!(", {}", scalar.literal(*bits))
            }
            Argument::Text(text) => format!(", {}", format_string_literal(text)),
            Argument::Pointer(expression) => format!(", {expression}"),
        };
        let cases = format_switch_cases(calls.iter().map(|call| {
            let arguments =
                String::from_iter(call.arguments.iter().enumerate().map(&mut format_argument));
            let row_size = call.arguments.len() * SLOT_SIZE;
            format!(
                "printf({}{arguments}); row += {row_size};",
                format_string_literal(&call.format)
            )
        }));
        let body = format!(
            "  local int in_local;
  private int in_private;
  while (rows--) switch (call) {{\n{}  }}\n",
            format_lines(2, cases)
        );
        format!(
            "{}#define ARGUMENT(type, at) *(global const type *)(row + at * {SLOT_SIZE})
constant int in_constant = 0;\n{}",
            format_pragmas(scalars),
            format_kernel("print", "uint call, global const uchar *row, uint rows", &body)
        )
    }

    /// One line for each execution of `call`, with no output yet.
    fn create_lines<'a>(&self, call: &'a PrintfCall) -> Vec<Line<'a>> {
        let loaded = call.arguments.iter().filter_map(|argument| self.get_loaded_values(argument));
        let row_count =
            loaded.map(|(vector, bits)| bits.len().div_ceil(vector.width)).max().unwrap_or(1);
        let line = |row| Line {
            format: &call.format,
            values: call.arguments.iter().map(|argument| self.get_value(argument, row)).collect(),
            output: Vec::new(),
        };
        (0..row_count).map(line).collect()
    }

    fn run_call<'a>(
        &self,
        t: &Test,
        kernel: &Kernel,
        index: u32,
        call: &'a PrintfCall,
    ) -> Result<Vec<Line<'a>>, TestError> {
        let mut lines = self.create_lines(call);
        let lines_per_launch = if self.has_full_buffer { lines.len() } else { 1 };
        for lines in lines.chunks_mut(lines_per_launch) {
            let values: Vec<_> = lines.iter().flat_map(|line| &line.values).collect();
            let mut slots = vec![0; SLOT_SIZE * values.len().max(1)];
            for (slot, value) in slots.chunks_mut(SLOT_SIZE).zip(values) {
                if let Value::Numbers(scalar, bits) = value {
                    let bytes = Elements::new(*scalar, bits).bytes;
                    slot[..bytes.len()].copy_from_slice(&bytes);
                }
            }
            let args: [&dyn Arg; 3] =
                [&index, &t.create_input_buffer(&slots)?, &(lines.len() as u32)];
            let output = t.read_printf_output(|| {
                t.launch(kernel, Range::new([1]).local([1]), &args).map(drop)
            })?;
            distribute_output(lines, &output);
        }
        Ok(lines)
    }
}

/// Assigns one line of `output` to each of `lines`. The last also receives any excess.
fn distribute_output(lines: &mut [Line], output: &[u8]) {
    let mut output_lines = output.split_inclusive(|&byte| byte == b'\n');
    let (last, others) = lines.split_last_mut().expect("a call is executed at least once");
    others.iter_mut().for_each(|line| line.output = output_lines.next().unwrap_or(&[]).into());
    last.output = output_lines.flatten().copied().collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    const RUNNER: PrintfRunner = PrintfRunner { size_type: Scalar::U64, has_full_buffer: true };

    #[test]
    fn each_call_is_a_case_that_advances_past_its_arguments() {
        let arguments = [Argument::Loaded(Scalar::F64.times(2), vec![0]), Argument::Text("\"\x01")];
        let calls = [&PrintfCall::new("a", []), &PrintfCall::new("%v2lf %s\n", arguments)];
        let source = RUNNER.format_program(&calls);
        let expected_cases = r#"
    case 0: printf("a"); row += 0; break;
    case 1: printf("%v2lf %s\n", ARGUMENT(double2, 0), "\"\001"); row += 256; break;
"#;
        assert!(
            source.starts_with(Scalar::F64.pragma()) && source.contains(expected_cases),
            "{source}"
        );
    }

    #[test]
    fn wrong_missing_and_excess_output_is_rejected() {
        let call =
            PrintfCall::new("%v2hhd\n", [Argument::Loaded(Scalar::I8.times(2), vec![1, 2, 0xff])]);
        for (output, expected) in [
            ("1,2\n-1,1\n", [true, true]),
            ("1,3\n-1,1\n", [false, true]),
            ("1,2\n", [true, false]),
            ("1,2\n-1,1\n\n", [true, false]),
        ] {
            let mut lines = RUNNER.create_lines(&call);
            distribute_output(&mut lines, output.as_bytes());
            assert_eq!(Vec::from_iter(lines.iter().map(Line::is_correct)), expected, "{output:?}");
        }
    }
}
