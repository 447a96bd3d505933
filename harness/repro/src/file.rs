//! Assembles the C file.

use crate::assertion::{Assertion, Symptom};
use crate::body::Body;
use crate::helpers::select_helpers;
use crate::slice::Slice;
use crate::text;
use crate::translate::Script;
use clvet_core::Finding;

/// The start of `main`, with a `$NAME` for each field of the header that it needs.
const MAIN: &str = include_str!("../c/main.c");
const INCLUDES: [&str; 6] =
    ["CL/cl.h", "stdio.h", "stdlib.h", "string.h", "sys/wait.h", "unistd.h"];
/// The entry points that the headers deprecate, by the last version that has them.
const DEPRECATED_ENTRY_POINTS: [(&str, &str); 4] = [
    ("1_0", "clSetCommandQueueProperty"),
    (
        "1_1",
        "clCreateImage2D clCreateImage3D clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier \
         clUnloadCompiler clGetExtensionFunctionAddress",
    ),
    ("1_2", "clCreateCommandQueue clCreateSampler clEnqueueTask"),
    ("2_2", "clSetProgramReleaseCallback"),
];
/// In MiB.
const MAX_FILE_MIB: usize = 16;

/// The fields of the file's header comment.
pub struct FileHeader<'a> {
    pub name: &'a str,
    pub finding: &'a Finding,
    pub platform: &'a str,
    pub device: &'a str,
    /// The index of the device in its platform.
    pub device_index: usize,
    pub driver_version: &'a str,
    pub rerun: &'a str,
    pub detail: &'a str,
    /// The timeout of one call, in seconds.
    pub timeout_seconds: u64,
}

#[derive(PartialEq)]
pub struct Reproducer {
    body: Body,
    pub symptom: Symptom,
    /// It builds a part of a source whose build failed.
    has_partial_build: bool,
    /// It checks the acceptable values. Otherwise it only compares the outputs that the case
    /// rejected.
    pub is_exact: bool,
}

/// The statements that create the context and the in-order queue, if `code` uses them.
fn format_shared_objects(code: &str) -> String {
    let is_used = |name| text::contains_identifier(code, name);
    let properties = match is_used("CL_CONTEXT_PROPERTIES") {
        true => "(cl_context_properties[]){CL_CONTEXT_PLATFORM, (intptr_t)platform, 0}",
        false => "NULL",
    };
    let mut statements = String::new();
    if is_used("context") || is_used("queue") {
        statements += &format!(
            "CHECK(cl_context context = clCreateContext({properties}, 1, &device, NULL, NULL, &code));\n"
        );
    }
    if is_used("queue") {
        statements +=
            "CHECK(cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code));\n";
    }
    statements
}

fn format_includes(code: &str) -> String {
    let mut lines = String::from("#define CL_TARGET_OPENCL_VERSION 300\n");
    for (version, names) in DEPRECATED_ENTRY_POINTS {
        if names.split(' ').any(|name| text::contains_identifier(code, name)) {
            lines += &format!("#define CL_USE_DEPRECATED_OPENCL_{version}_APIS\n");
        }
    }
    lines + &INCLUDES.map(|header| format!("#include <{header}>\n")).concat()
}

impl Reproducer {
    pub(crate) fn new(
        script: &Script,
        assertion: &Assertion,
        slice: &Slice,
    ) -> Result<Self, String> {
        let body = Body::new(script, assertion, slice)?;
        if body.globals.len() + body.statements.len() > MAX_FILE_MIB << 20 {
            return Err(format!(
                "the reproducer would be larger than the limit of {MAX_FILE_MIB} MiB"
            ));
        }
        Ok(Self {
            body,
            has_partial_build: slice.built_kernel.is_some(),
            symptom: assertion.symptom,
            is_exact: assertion.is_exact(),
        })
    }

    /// Whether the program's `output` has a compiler error that the failure's `detail` lacks, which
    /// the removal of a definition may have caused.
    pub fn has_new_build_error(&self, output: &str, detail: &str) -> bool {
        let errors = output.lines().filter(|line| line.contains("error: "));
        let mut messages = errors.filter_map(|line| line.rsplit(": ").next());
        self.has_partial_build && messages.any(|message| !detail.contains(message))
    }

    fn format_header(&self, header: &FileHeader, warning: Option<&str>) -> String {
        let FileHeader { name, finding, platform, device, driver_version, rerun, .. } = header;
        let mut lines = Vec::from_iter(warning.map(|warning| format!("WARNING: {warning}\n")));
        lines.extend([name.to_string(), header.detail.lines().next().unwrap_or("").into()]);
        // The class is evident from the check, unless it is advisory.
        let class_line_count = usize::from(finding.advisory_reason.is_none());
        lines.extend(finding.to_string().lines().skip(class_line_count).map(String::from));
        lines.extend([
            format!("seen:  on {device} ({platform}, driver {driver_version})"),
            format!("rerun: {rerun}"),
            "run:   cc this_file.c -lOpenCL && ./a.out [PART_OF_PLATFORM_NAME [DEVICE_INDEX]]"
                .into(),
        ]);
        lines.push(String::from(match self.is_exact {
            true => "exit:  1 if the driver has the fault, 0 if not, 2 if a REQUIRE or a CHECK fails",
            false => {
                "exit:  1 if the driver returns the outputs that the case rejected, 0 if it returns others,\n       \
                 2 if a REQUIRE or a CHECK fails. This program does not know what is acceptable:\n       \
                 after a 0, rerun the case."
            }
        }));
        let comment = text::format_comment(&lines.join("\n"));
        let opening = if warning.is_some() { "/*\n " } else { "/" };
        format!("{opening}{} */\n", comment[1..].trim_end())
    }

    /// `warning` opens the file.
    pub fn format_source(&self, header: &FileHeader, warning: Option<&str>) -> String {
        let Body { globals, statements } = &self.body;
        let statements = format!(
            "{}\n{statements}",
            format_shared_objects(&text::strip_strings_and_comments(statements))
        );
        let indent =
            |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
        // The driver's text is substituted last, so that it is not searched for placeholders.
        let main = MAIN
            .replace("$TIMEOUT_SECONDS", &header.timeout_seconds.to_string())
            .replace("$DEVICE_INDEX", &header.device_index.to_string())
            .replace("$PLATFORM_NAME", &text::format_string(header.platform))
            + &String::from_iter(statements.lines().map(indent));
        format!(
            "{}{}\n{}\n\n{globals}{main}}}\n",
            self.format_header(header, warning),
            format_includes(&text::strip_strings_and_comments(&main)),
            select_helpers(&main)
        )
    }
}
