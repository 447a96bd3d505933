//! The assertion for a check that does not record its acceptable values. A case gives the same
//! verdict on the same outputs, so the program tests whether the driver still returns them.

use crate::assertion::{Assertion, AssertionKind, Symptom};
use crate::constants::format_code_constant;
use crate::parameter::{is_launch, is_query, is_release};
use crate::translate::{CallStatement, DriverOutput, Expression, OutputKind, Script, Step};
use crate::{check, text};
use clvet_cl::raw::Entry;
use clvet_cl::sys::*;
use std::collections::BTreeMap;

/// A program lists no larger output, since it could not say which of its values are wrong.
const MAX_OUTPUT_SIZE: usize = 64;

/// Whether `step` queries a capability, which may differ between correct drivers.
fn is_capability_query(step: &Step) -> bool {
    use Entry::*;
    let capability_queries =
        [clGetDeviceInfo, clGetPlatformInfo, clGetSupportedImageFormats, clGetKernelWorkGroupInfo];
    step.statement.as_ref().is_some_and(|CallStatement { call, .. }| {
        let name = call.get("param_name") as cl_uint;
        capability_queries.contains(&call.entry())
            || [CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG].contains(&name)
    })
}

/// `None` for an output of more than `MAX_OUTPUT_SIZE` bytes that is not text.
fn format_output_check(
    DriverOutput { kind, pointer, bytes, guard, words, .. }: &DriverOutput,
) -> Option<String> {
    let pointer = &pointer.code;
    let is_text = bytes.len() > 8
        && bytes.split_last().is_some_and(|(end, rest)| *end == 0 && !rest.contains(&0));
    let decode_bits = clvet_core::decode_bits;
    let checks = match words {
        Some(words) => {
            let format_word_check = |(index, word): (usize, &Expression)| {
                format!(
                    "EXPECT_RECURRENCE(((void **){pointer})[{index}] == (void *)({}));\n",
                    word.code
                )
            };
            words.iter().enumerate().map(format_word_check).collect()
        }
        None if *kind == OutputKind::Stdout => {
            format!(
                "EXPECT_RECURRENCE(!strcmp({pointer},{}));\n",
                text::format_multiline_string(bytes)
            )
        }
        None if *kind == OutputKind::Value && is_text => {
            format!(
                "EXPECT_RECURRENCE(!strcmp((char *){pointer},{}));\n",
                text::format_multiline_string(&bytes[..bytes.len() - 1])
            )
        }
        None if [1, 2, 4, 8].contains(&bytes.len()) => {
            format!(
                "EXPECT_RECURRENCE({} == {:#x});\n",
                check::format_load(pointer, bytes.len(), false),
                decode_bits(bytes)
            )
        }
        None if bytes.len() <= MAX_OUTPUT_SIZE => {
            let (ty, elements) = text::format_array(bytes);
            let head = format!("EXPECT_RECURRENCE(!memcmp({pointer}, (({ty}[]){{");
            text::wrap_list(&head, &elements, &format!("}}), {}));\n", bytes.len()))
        }
        None => return None,
    };
    Some(format!("{guard}{checks}"))
}

/// Checks that the status and the result of a call recur, unless it simply succeeded.
fn format_status_check(statement: &CallStatement) -> String {
    let Some(returned) = statement
        .returned
        .as_ref()
        .filter(|returned| returned.code != CL_SUCCESS || statement.result.is_some())
    else {
        return String::new();
    };
    let format_null_check = |name: &str, pointer| {
        format!("EXPECT_RECURRENCE({name} {} NULL);\n", if pointer == 0 { "==" } else { "!=" })
    };
    let result = statement.result.iter().map(|(_, name)| format_null_check(name, returned.result));
    if returned.code == CL_SUCCESS {
        return if statement.call.get("errcode_ret") == 0 || returned.result == 0 {
            result.collect()
        } else {
            String::new()
        };
    }
    let event = clvet_core::decode_bits(returned.output(&statement.call, "event"));
    let event = statement
        .find_output("event")
        .map(|expression| format_null_check(&expression.uses[0], event));
    [format!("EXPECT_RECURRENCE(code == {});\n", format_code_constant(returned.code))]
        .into_iter()
        .chain(result)
        .chain(event)
        .collect()
}

/// Fails where the case may have checked something other than outputs of the driver.
pub fn create_assertion(script: &Script) -> Result<Assertion, String> {
    script.unobserved_reason.clone().map_or(Ok(()), Err)?;
    let mut checks = BTreeMap::<usize, String>::new();
    for (index, step) in script.steps.iter().enumerate() {
        checks.extend(
            step.statement
                .as_ref()
                .map(format_status_check)
                .filter(|check| !check.is_empty())
                .map(|check| (index, check)),
        );
    }
    let driver_outputs = || {
        script.driver_outputs.iter().filter(|driver_output| {
            driver_output.kind != OutputKind::LateMemory && !driver_output.bytes.is_empty()
        })
    };
    let mut unchecked_step = None;
    for driver_output in driver_outputs() {
        match format_output_check(driver_output) {
            Some(check) => *checks.entry(driver_output.step).or_default() += &check,
            None => unchecked_step = Some(driver_output.step),
        }
    }
    // The failed check may be about a large output, unless a command or a new object follows it.
    let is_new_action = |step: &Step| {
        step.entry().is_some_and(|entry| is_launch(entry) || entry.name().starts_with("clCreate"))
    };
    let last_output_step = driver_outputs().map(|output| output.step).max();
    if let Some(index) = unchecked_step
        && (Some(index) == last_output_step
            || !is_capability_query(&script.steps[index])
                && !script.steps[index + 1..].iter().any(is_new_action))
    {
        return Err("its check records no expected values for the wrong output".into());
    }

    // A case may clean up before it gives its verdict.
    let is_cleanup = |entry| {
        is_release(entry)
            || matches!(
                entry,
                Entry::clFinish
                    | Entry::clFlush
                    | Entry::clCreateBuffer
                    | Entry::clSetUserEventStatus
                    | Entry::clWaitForEvents
                    | Entry::clEnqueueUnmapMemObject
            )
    };
    let is_last = |(index, step): &(usize, &Step)| {
        checks.contains_key(index) || step.entry().is_some_and(|entry| !is_cleanup(entry))
    };
    let (end, last) =
        script.steps.iter().enumerate().rfind(is_last).ok_or("the case made no OpenCL call")?;
    let gives_pointer = last
        .statement
        .as_ref()
        .and_then(|statement| statement.result.as_ref())
        .is_some_and(|(ty, _)| ty.ends_with('*'));
    if !checks.contains_key(&end)
        || gives_pointer && last.code() == Some(CL_SUCCESS) && !last.entry().is_some_and(is_query)
    {
        return Err(
            "the failed check is about an address or another value that no call returned".into()
        );
    }
    if !is_capability_query(last) {
        checks.retain(|&index, _| !is_capability_query(&script.steps[index]));
    }
    let compared =
        driver_outputs().filter(|driver_output| checks.contains_key(&driver_output.step));
    let terms = compared.flat_map(|driver_output| {
        driver_output.words.iter().flatten().chain([&driver_output.pointer])
    });
    let uses = terms.flat_map(|expression| expression.uses.clone()).collect();
    Ok(Assertion {
        kind: AssertionKind::Recurrence,
        symptom: Symptom::WrongResult,
        expects_success: false,
        end,
        checks: checks.into_iter().map(|(index, check)| (index, vec![check])).collect(),
        early_exits: BTreeMap::new(),
        uses,
    })
}
