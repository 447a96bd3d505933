//! Imports and exports between two modules that are compiled and linked.

use clvet_framework::prelude::*;
use clvet_framework::spirv::{Snippet, SnippetInputs, SpirvCase, requirements};

rules! {
    /// Linking resolves each imported function or variable to the export with the same linkage
    /// name, and keeps everything without a linkage name private to its module.
    SPIRV_LINKAGE: spirv("Linkage", V1_2);
    /// Two modules that both define a function with the linkage type `LinkOnceODR` link, and a call
    /// runs that function.
    SPIRV_LINK_ONCE_ODR: env("_cl_khr_spirv_linkonce_odr", V1_2);
}

/// Formats a function with two `uint` parameters, or its declaration if `body` is empty.
fn format_function(id: &str, name: &str, linkage: &str, body: &str) -> String {
    let body = if body.is_empty() { String::new() } else { format!("OpReturnValue ({body})") };
    let parameters = format!("uint %{id}_x uint %{id}_y");
    let body = body.replace("%x", &format!("%{id}_x")).replace("%y", &format!("%{id}_y"));
    format!(
        "%{id} = OpFunction uint None !LinkageAttributes=\"{name}\"={linkage} {parameters}\n{body}\nOpFunctionEnd\n"
    )
}

const CALL: &str = "=> OpFunctionCall uint %f %a %b";

fn create_linkage_snippets() -> Vec<Snippet> {
    let difference = |[a, b, ..]: SnippetInputs| vec![a.wrapping_sub(b)];
    let create_import_snippet = |label: &str, name: &str| {
        let library = format_function("f", name, "Export", "OpISub uint %x %y");
        Snippet::new(label, format_function("f", name, "Import", "") + CALL, difference)
            .with_library(library)
    };
    let format_helper = |value| {
        format!(
            "OpName %helper \"helper\"\n%helper = OpFunction uint DontInline\nOpReturnValue #{value}\nOpFunctionEnd\n"
        )
    };
    let odr = format!(
        "OpExtension \"SPV_KHR_linkonce_odr\"\n{}",
        format_function("f", "once", "LinkOnceODR", "OpISub uint %x %y")
    );
    vec![
        create_import_snippet("function", "difference"),
        create_import_snippet("name_that_is_no_identifier", "a::b<c> d"),
        Snippet::new(
            "in_both_directions",
            format_function("g", "callback", "Export", "OpISub uint %x %y") + &format_function("f", "caller", "Import", "") + CALL,
            |[a, b, ..]| vec![b.wrapping_sub(a)],
        )
        .with_library(format_function("g", "callback", "Import", "") + &format_function("f", "caller", "Export", "OpFunctionCall uint %g %y %x")),
        // Only the attribute's name links, so each module keeps its own `helper`.
        Snippet::new(
            "private_functions_stay_apart",
            format_helper(1) + &format_function("f", "their_helper", "Import", "") + CALL + "\n=> OpFunctionCall uint %helper",
            |_| vec![2, 1],
        )
        .with_library(format_helper(2) + "OpName %f \"another\"\n" + &format_function("f", "their_helper", "Export", "OpFunctionCall uint %helper")),
        Snippet::new(
            "constant",
            "%table = OpVariable constant*uint[3] UniformConstant !LinkageAttributes=\"table\"=Import !Constant
            => load (OpAccessChain constant*uint %table (OpUMod uint %a #3))",
            |[a, ..]| vec![4 + a % 3],
        )
        .with_library("OpVariable constant*uint[3] UniformConstant uint[3]:4,5,6 !LinkageAttributes=\"table\"=Export !Constant"),
        Snippet::new(
            "variable",
            format_function("f", "read_slot", "Import", "")
                + "%imported_slots = OpVariable global*uint[160] CrossWorkgroup !LinkageAttributes=\"slots\"=Import
                OpStore (OpAccessChain global*uint %imported_slots %gid) %a\n=> OpFunctionCall uint %f %gid %gid",
            |[a, ..]| vec![a],
        )
        .with_library(
            "%all = OpVariable global*uint[160] CrossWorkgroup uint[160]:null !LinkageAttributes=\"slots\"=Export\n".to_owned()
                + &format_function("f", "read_slot", "Export", "load (OpAccessChain global*uint %all %x)"),
        )
        .with_requirements([requirements::global_variables()]),
        Snippet::per_item("built_in_in_the_library", format_function("f", "local_id", "Import", "") + CALL, |item| vec![item.local_id as u64])
            .with_library(format_function("f", "local_id", "Export", "resize uint (OpCompositeExtract size_t @LocalInvocationId 0)")),
        Snippet::new("link_once_odr", odr.clone() + CALL, difference)
            .with_library(odr)
            .with_requirements([requirement::extension("cl_khr_spirv_linkonce_odr")]),
    ]
}

pub fn define_cases() -> Vec<SpirvCase> {
    vec![
        SpirvCase::new("linkage", SPIRV_LINKAGE, create_linkage_snippets())
            .with_rule(&["link_once_odr"], SPIRV_LINK_ONCE_ODR)
            .with_requirements([requirements::linker()]),
    ]
}
