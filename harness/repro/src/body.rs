//! Formats the steps of a slice as the statements of `main` and the data that they need.

use crate::assertion::{Assertion, AssertionKind};
use crate::check::FAILURE_COUNT;
use crate::slice::Slice;
use crate::translate::{CallStatement, HostBlock, Script, Step};
use crate::{extension, prune, text};
use clvet_cl::raw::Entry;
use clvet_cl::sys::CL_SUCCESS;
use std::collections::HashSet;

/// The parameters whose values need no comment.
const UNLABELED_PARAMETERS: [&str; 12] = [
    "num_events_in_wait_list",
    "event_wait_list",
    "event",
    "num_events",
    "num_devices",
    "count",
    "pfn_notify",
    "user_data",
    "errcode_ret",
    "num_sync_points_in_wait_list",
    "sync_point_wait_list",
    "sync_point",
];

#[derive(Default, PartialEq)]
pub struct Body {
    /// Sources and data, at file scope.
    pub globals: String,
    pub statements: String,
}

/// Puts the name of its parameter before each of `arguments` that is a bare number or `NULL`.
fn add_labels(entry: Entry, arguments: &mut [String]) {
    for (code, (name, _)) in arguments.iter_mut().zip(entry.parameters()) {
        let is_bare = code == "NULL"
            || code.starts_with(|c: char| c.is_ascii_digit())
            || code.starts_with("(size_t[");
        if is_bare && !UNLABELED_PARAMETERS.contains(name) {
            *code = format!("/* {name} */ {code}");
        }
    }
}

/// The call as a statement. `must_succeed` is set where the program cannot continue after an error.
fn format_call(statement: &CallStatement, arguments: &[String], must_succeed: bool) -> String {
    let entry = statement.call.entry();
    let has_errcode = statement.call.get("errcode_ret") != 0;
    let target = match &statement.result {
        Some((ty, name)) => format!("{} = ", text::format_declaration(ty, name)),
        None if entry.return_type().is_empty() => String::new(),
        None => "code = ".into(),
    };
    let head = target + &extension::format_callee(entry);
    if must_succeed && (has_errcode || entry.return_type() == "cl_int") {
        return text::wrap_list(&format!("CHECK({head}"), arguments, "));\n");
    }
    let call = text::wrap_list(&head, arguments, ");\n");
    let has_result = statement.returned.as_ref().is_some_and(|returned| returned.result != 0);
    match &statement.result {
        // A driver may leave `errcode_ret` unchanged.
        Some(_) if has_errcode => format!("code = 0x5eed;\n{call}"),
        Some((_, name)) if must_succeed && has_result => format!("{call}REQUIRE({name});\n"),
        _ => call,
    }
}

/// The statement that prints the log of a failed build.
fn format_build_log(statement: &CallStatement) -> Option<String> {
    let program = match statement.call.entry() {
        Entry::clBuildProgram | Entry::clCompileProgram => &statement.arguments[0],
        Entry::clLinkProgram => &statement.result.as_ref()?.1,
        _ => return None,
    };
    let has_program =
        statement.call.entry() == Entry::clLinkProgram || program.starts_with("program");
    has_program.then(|| format!("if (code) print_build_log({program}, device);\n"))
}

impl Body {
    pub fn new(script: &Script, assertion: &Assertion, slice: &Slice) -> Result<Self, String> {
        let steps = || slice.steps.iter().map(|&index| (index, &script.steps[index]));
        let used: HashSet<_> =
            steps().flat_map(|(_, step)| &step.uses).chain(&assertion.uses).collect();
        let entries = steps().filter_map(|(_, step)| step.entry());
        let mut body = Self { statements: extension::format_loads(entries), ..Self::default() };
        for (index, step) in steps() {
            let is_last = index == assertion.end;
            let is_subject = is_last
                && matches!(assertion.kind, AssertionKind::Status | AssertionKind::Completion);
            let has_effects = step.code() == Some(CL_SUCCESS) && !is_subject;
            step.unsupported_reason
                .clone()
                .or(step.unsupported_effect.clone().filter(|_| has_effects))
                .map_or(Ok(()), Err)?;
            let statement = step.statement.as_ref();
            let mut arguments = statement.map_or(Vec::new(), |it| it.arguments.clone());
            let mut declarations = step.declarations.clone();
            if let Some(event) = statement.and_then(|statement| statement.find_output("event"))
                && slice.is_reduced
                && has_effects
                && !used.contains(&event.uses[0])
            {
                let declaration = format!("cl_event {} = NULL;\n", event.uses[0]);
                declarations = declarations.replace(&declaration, "");
                arguments
                    .iter_mut()
                    .filter(|it| **it == event.code)
                    .for_each(|it| *it = "NULL".into());
            }
            body.add_sources(script, slice, step);
            step.blocks.iter().for_each(|block| body.add_block(block, slice, &mut arguments));
            body.globals += &step.globals;
            body.statements += &declarations;
            if slice.has_data {
                body.statements += &step.stores.0;
                body.globals += &step.stores.1;
            }
            if let Some(statement) = statement {
                let is_compared = is_last && assertion.kind == AssertionKind::Recurrence;
                if is_subject {
                    body.statements += "/* The failing call. */\n";
                    add_labels(statement.call.entry(), &mut arguments);
                }
                body.statements += &format_call(statement, &arguments, has_effects && !is_compared);
                if is_subject && step.code().is_some_and(|code| code != CL_SUCCESS) {
                    body.statements.extend(format_build_log(statement));
                }
                if has_effects && is_compared && statement.result.is_none() {
                    body.statements += "EXPECT_RECURRENCE(code == CL_SUCCESS);\n";
                }
            }
            let checks = assertion.checks.get(&index).map_or(&[][..], Vec::as_slice);
            let check_count =
                if slice.is_reduced && assertion.is_exact() { 1 } else { checks.len() };
            body.statements.extend(checks.iter().take(check_count).map(String::as_str));
            body.statements.extend(assertion.early_exits.get(&index).map(String::as_str));
        }
        body.add_exit(assertion);
        Ok(body)
    }

    fn add_sources(&mut self, script: &Script, slice: &Slice, step: &Step) {
        for (name, source) in &step.sources {
            let pruned = prune::prune_program(script, slice, step);
            let source = pruned.as_ref().map_or(&source[..], String::as_bytes);
            self.globals += &format!(
                "static const char {name}[] ={};\n\n",
                text::format_multiline_string(source)
            );
        }
    }

    /// Declares `block`, or replaces it in `arguments` by an expression with its contents.
    fn add_block(&mut self, block: &HostBlock, slice: &Slice, arguments: &mut [String]) {
        let HostBlock { name, len, misalignment, fill_byte, .. } = block;
        let allocation = format!("ALLOCATE({len}, {fill_byte:#x})");
        let is_filled = !slice.has_data || block.stores.0.is_empty();
        let mut references = arguments.iter_mut().filter(|it| text::contains_identifier(it, name));
        if let (Some(argument), None) = (references.next(), references.next())
            && slice.is_reduced
            && block.is_source
            && argument == name
        {
            if is_filled {
                return *argument = allocation;
            }
            if let Some((literal, globals)) = block.literal.as_ref().filter(|_| *misalignment == 0)
            {
                self.globals += globals;
                return argument.clone_from(literal);
            }
        }
        self.statements += &match misalignment {
            0 => format!("unsigned char *{name} = {allocation};\n"),
            _ => {
                format!("unsigned char *{name} = (unsigned char *){allocation} + {misalignment};\n")
            }
        };
        if !is_filled {
            self.statements += &block.stores.0;
            self.globals += &block.stores.1;
        }
    }

    /// Ends `main` with the verdict. `_exit` skips the driver's destructors, which are not under test.
    fn add_exit(&mut self, assertion: &Assertion) {
        let increment = format!("\n{FAILURE_COUNT} += ");
        let counts_once = self.statements.matches(&increment).count() == 1;
        let last_increment = self.statements.rsplit_once(&increment);
        let sole_check = last_increment
            .and_then(|(start, condition)| Some((start, condition.strip_suffix(";\n")?)))
            .filter(|(_, condition)| counts_once && !condition.contains(";\n"));
        let statements = &self.statements;
        self.statements = match sole_check {
            Some((start, condition)) => format!("{start}\n_exit({condition});\n"),
            None if last_increment.is_some() => {
                format!("int {FAILURE_COUNT} = 0;\n{statements}_exit({FAILURE_COUNT} != 0);\n")
            }
            None if assertion.is_exact() => format!("{statements}_exit(0);\n"),
            None => {
                format!("{statements}puts(\"the outputs are as in the failure\");\n_exit(1);\n")
            }
        };
    }
}
