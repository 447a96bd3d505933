//! Functions, their attributes, and the instructions that have no semantics.

use clvet_framework::prelude::*;
use clvet_framework::spirv::{Snippet, SpirvCase, SpirvTest, format_label};

rules! {
    /// `OpFunctionCall` passes arguments of any type to a function that is defined anywhere in the
    /// module, and returns the operand of the `OpReturnValue` that it reaches.
    SPIRV_FUNCTION_CALL: spirv("OpFunctionCall", V1_2);
    /// `Inline`, `DontInline`, `Const` and `Pure` do not change the result of a call, and a `Pure`
    /// function reads the current contents of memory.
    SPIRV_FUNCTION_CONTROL: spirv("Function_Control", V1_2);
    /// A `Function` variable with an initializer has that value at the start of each call.
    SPIRV_FUNCTION_VARIABLE_INITIALIZER: spirv("OpVariable", V1_2);
    /// `Zext`, `Sext`, `Sret`, `NoAlias`, `NoCapture`, `NoWrite` and `NoReadWrite` do not change
    /// the result of a function that satisfies them.
    SPIRV_PARAMETER_ATTRIBUTES: spirv("Function_Parameter_Attribute", V1_2);
    /// A `ByVal` parameter points to a copy of the caller's object, so a store through it leaves
    /// that object unchanged.
    SPIRV_PARAMETER_BY_VAL: spirv("Function_Parameter_Attribute", V1_2);
    /// `OpName` and `OpMemberName` have no effect on execution or on the names of kernels, even if
    /// a name is repeated or is that of a built-in function.
    pub SPIRV_DEBUG_NAMES: spirv("OpName", V1_2);
    /// A module with source text in `OpSource` and `OpSourceContinued` builds and runs as it does
    /// without them.
    SPIRV_DEBUG_SOURCE: spirv("OpSource", V1_2);
    /// `OpLine` and `OpNoLine` have no effect on execution, also between the `OpPhi` instructions
    /// of a block.
    SPIRV_DEBUG_LINES: spirv("OpLine", V1_2);
    /// `OpNop` has no effect.
    SPIRV_NOP: spirv("OpNop", V1_2);
    /// `FPFastMathMode` does not change a product and a sum of small integers, which are exact in
    /// every order of evaluation.
    SPIRV_FAST_MATH_MODE: spirv("FP_Fast_Math_Mode", V1_2);
    /// `OpExpectKHR` returns its value whether or not that is the expected one, and
    /// `OpAssumeTrueKHR` of a true condition has no effect.
    SPIRV_EXPECT_ASSUME: env("_cl_khr_expect_assume", V1_2);
    /// `OpGroupDecorate` applies every decoration of the group to each target.
    SPIRV_DECORATION_GROUP: spirv("OpGroupDecorate", V1_2);
}

fn create_function_control_snippet(control: &str) -> Snippet {
    let text = format!(
        "%f = OpFunction uint {control} uint %x uint %y
        OpReturnValue (OpISub uint %x %y)\nOpFunctionEnd
        => OpFunctionCall uint %f %a %b\n=> OpFunctionCall uint %f %b %a"
    );
    let label = format_label(&control.replace('|', ""));
    Snippet::new(label, text, |[a, b, ..]| vec![a.wrapping_sub(b), b.wrapping_sub(a)])
        .with_rule(SPIRV_FUNCTION_CONTROL)
}

fn create_call_snippets() -> Vec<Snippet> {
    let mut snippets = Vec::from(
        ["None", "Inline", "DontInline", "Const", "Const|DontInline"]
            .map(create_function_control_snippet),
    );
    snippets.extend([
        // A pure function reads memory, so two calls around a store differ.
        Snippet::per_item(
            "pure",
            "%f = OpFunction uint Pure|DontInline global*uint %p\nOpReturnValue (load %p)\nOpFunctionEnd
            => OpFunctionCall uint %f %item_memory\nOpStore %item_memory %a\n=> OpFunctionCall uint %f %item_memory",
            |item| vec![std::mem::replace(&mut item.memory[0], item.inputs[0]), item.inputs[0]],
        ),
        Snippet::new(
            "defined_later",
            "%outer = OpFunction uint None uint %x
            OpReturnValue (OpNot uint (OpFunctionCall uint %inner %x))\nOpFunctionEnd
            %inner = OpFunction uint None uint %y\nOpReturnValue (OpIMul uint %y #3)\nOpFunctionEnd
            => OpFunctionCall uint %outer %a",
            |[a, ..]| vec![!(a * 3)],
        ),
        Snippet::new(
            "two_returns",
            "%f = OpFunction uint DontInline uint %x uint %y
            OpBranchConditional (OpSLessThan bool %x %y) %less %more
            %less:\nOpReturnValue %x\n%more:\nOpReturnValue %y\nOpFunctionEnd
            => OpFunctionCall uint %f %a %b",
            |[a, b, ..]| vec![Scalar::I32.decode_integer(a).min(Scalar::I32.decode_integer(b)) as u64],
        ),
        Snippet::new(
            "booleans",
            "%f = OpFunction bool2 DontInline bool %x bool2 %v
            OpReturnValue (OpCompositeInsert bool2 %x %v 0)\nOpFunctionEnd
            => OpFunctionCall bool2 %f (OpULessThan bool %a %b) bool2:false,true",
            |[a, b, ..]| vec![(a < b).into(), 1],
        ),
        Snippet::new(
            "aggregates",
            "%f = OpFunction {uchar,uint3,uint[2]} DontInline uint[2] %pair uint3 %v
            OpReturnValue (OpCompositeConstruct {uchar,uint3,uint[2]} uchar:7 %v %pair)\nOpFunctionEnd
            %s = OpFunctionCall {uchar,uint3,uint[2]} %f (OpCompositeConstruct uint[2] %a %b) (OpCompositeConstruct uint3 %b %c %d)
            => OpCompositeExtract uchar %s 0\n=> OpCompositeExtract uint3 %s 1\n=> OpCompositeExtract uint %s 2 0",
            |[a, b, c, d]| vec![7, b, c, d, a],
        ),
        Snippet::new(
            "variable_initialised_at_each_call",
            "%f = OpFunction uint DontInline uint %x\n%v = OpVariable private*uint Function #5
            OpStore %v (OpIAdd uint (load %v) %x)\nOpReturnValue (load %v)\nOpFunctionEnd
            => OpFunctionCall uint %f %a\n=> OpFunctionCall uint %f %b",
            |[a, b, ..]| vec![a + 5, b + 5],
        ),
        Snippet::new(
            "extension_attributes",
            "%f = OpFunction ushort DontInline !FuncParamAttr=Sext uchar %x !FuncParamAttr=Sext uchar %y !FuncParamAttr=Zext
            OpReturnValue (OpIAdd ushort (OpSConvert ushort %x) (OpUConvert ushort %y))\nOpFunctionEnd
            => OpUConvert uint (OpFunctionCall ushort %f (resize uchar %a) (resize uchar %b))",
            |[a, b, ..]| vec![(a as i8 as u64).wrapping_add(b & 0xff) & 0xffff],
        ),
        // The callee changes a copy.
        Snippet::new(
            "by_val",
            "%f = OpFunction uint DontInline private*{uint,uint} %p !FuncParamAttr=ByVal
            %first = OpAccessChain private*uint %p #0
            OpStore %first (OpBitwiseXor uint (load %first) (load (OpAccessChain private*uint %p #1)))
            OpReturnValue (load %first)\nOpFunctionEnd
            %s = OpVariable private*{uint,uint} Function\nOpStore %s (OpCompositeConstruct {uint,uint} %a %b)
            => OpFunctionCall uint %f %s\n=> load (OpAccessChain private*uint %s #0)",
            |[a, b, ..]| vec![a ^ b, a],
        ),
        Snippet::new(
            "pointer_attributes",
            "%f = OpFunction void DontInline private*{uint,uint} %to !FuncParamAttr=Sret !FuncParamAttr=NoAlias \
                global*uint %from !FuncParamAttr=NoWrite !FuncParamAttr=NoCapture
            OpStore %to (OpCompositeConstruct {uint,uint} (load (at %from #2)) (load %from))\nOpReturn\nOpFunctionEnd
            %s = OpVariable private*{uint,uint} Function\nOpFunctionCall void %f %s %in
            => OpCompositeExtract uint (load %s) 0\n=> OpCompositeExtract uint (load %s) 1",
            |[a, _, c, _]| vec![c, a],
        ),
        Snippet::new(
            "no_read_write",
            "%f = OpFunction bool DontInline global*uint %p !FuncParamAttr=NoReadWrite
            OpReturnValue (OpIEqual bool (OpConvertPtrToU size_t %p) size_t:0)\nOpFunctionEnd
            => OpFunctionCall bool %f %item_memory",
            |_| vec![0],
        ),
        // Debug names have no semantics.
        Snippet::new(
            "named_like_a_builtin",
            "OpName %f \"_Z3maxjj\"
            %f = OpFunction uint None uint %x uint %y\nOpReturnValue (OpBitwiseXor uint %x %y)\nOpFunctionEnd
            => OpFunctionCall uint %f %a %b\n=> std.u_max uint %a %b",
            |[a, b, ..]| vec![a ^ b, a.max(b)],
        ),
        Snippet::new(
            "named_alike",
            "OpName %f \"twin\"\n%f = OpFunction uint None\nOpReturnValue #1\nOpFunctionEnd
            OpName %g \"twin\"\n%g = OpFunction uint None\nOpReturnValue #2\nOpFunctionEnd
            => OpFunctionCall uint %f\n=> OpFunctionCall uint %g",
            |_| vec![1, 2],
        ),
    ]);
    snippets
}

fn create_no_op_snippets() -> [Snippet; 5] {
    let sum = |label, text: &str| Snippet::new(label, text, |[a, b, ..]| vec![a + b]);
    [
        sum("nop", "OpNop\n%x = OpIAdd uint %a %b\nOpNop\n=> %x"),
        sum(
            "names",
            "%pair = OpTypeStruct uint uint\nOpName %pair \"\"\nOpMemberName %pair 1 \"four\"\nOpName %x \"a b\"
            %x = OpCompositeConstruct %pair %a %b\n=> OpIAdd uint (OpCompositeExtract uint %x 0) %b",
        ),
        sum(
            "lines_between_phis",
            "%file = OpString \"k.cl\"\nOpLine %file 1 2\nOpBranch %next
            %next:\nOpLine %file 3 4\n%x = OpPhi uint %a %entry\nOpNoLine\n%y = OpPhi uint %b %entry
            OpLine %file 0xffffffff 0\n=> OpIAdd uint %x %y",
        ),
        // The operands are small integers, for which no flag changes the sum.
        Snippet::new(
            "fast_math_mode",
            "%x = OpConvertUToF float (OpBitwiseAnd uint %a #255)
            %y = OpFMul float %x float:3 !FPFastMathMode=NotNan|NotInf
            => OpConvertFToU uint (OpFAdd float %y float:1 !FPFastMathMode=Fast)",
            |[a, ..]| vec![a % 256 * 3 + 1],
        ),
        sum(
            "expect_and_assume",
            "OpCapability ExpectAssumeKHR\nOpExtension \"SPV_KHR_expect_assume\"
            OpAssumeTrueKHR (OpULessThan bool %lid %n)\n=> OpIAdd uint (OpExpectKHR uint %a #7) %b",
        )
        .with_requirements([requirement::extension("cl_khr_expect_assume")]),
    ]
}

fn create_source_text_snippet() -> Snippet {
    Snippet::new(
        "continued",
        "%file = OpString \"kernel ü.cl\"\nOpSourceExtension \"cl_none\"
            OpSource OpenCL_C 0x10200 %file \"kernel void\"\nOpSourceContinued \" k() {}\"
            => OpIAdd uint %a %b",
        |[a, b, ..]| vec![a + b],
    )
}

/// A decoration group applies its decorations to each target.
fn create_decoration_group_snippet() -> Snippet {
    Snippet::new(
        "group",
        "OpDecorate %up FPRoundingMode RTP\nOpDecorate %up SaturatedConversion\n%up = OpDecorationGroup
        OpGroupDecorate %up %x %y
        %f = OpFMul float (OpConvertSToF float (resize uint (resize ushort %a))) float:0.0078125
        %x = OpConvertFToU uchar %f\n%y = OpConvertFToS uchar %f\n=> %x\n=> %y",
        |[a, ..]| [255, 127].map(|max| (a & 0xffff).div_ceil(128).min(max)).into(),
    )
}

pub fn define_cases() -> Vec<SpirvCase> {
    let annotations =
        create_no_op_snippets().into_iter().chain([create_decoration_group_snippet()]);
    vec![
        SpirvCase::new("functions", SPIRV_FUNCTION_CALL, create_call_snippets())
            .with_rule(&["pure"], SPIRV_FUNCTION_CONTROL)
            .with_rule(&["variable_initialised_at_each_call"], SPIRV_FUNCTION_VARIABLE_INITIALIZER)
            .with_rule(
                &["extension_attributes", "pointer_attributes", "no_read_write"],
                SPIRV_PARAMETER_ATTRIBUTES,
            )
            .with_rule(&["by_val"], SPIRV_PARAMETER_BY_VAL)
            .with_rule(&["named_like_a_builtin", "named_alike"], SPIRV_DEBUG_NAMES),
        SpirvCase::new(
            "annotations::source_text",
            SPIRV_DEBUG_SOURCE,
            [create_source_text_snippet()],
        ),
        SpirvCase::new("annotations::instructions", super::SPIRV_CORE_INSTRUCTIONS, annotations)
            .with_rule(&["nop"], SPIRV_NOP)
            .with_rule(&["names"], SPIRV_DEBUG_NAMES)
            .with_rule(&["lines_between_phis"], SPIRV_DEBUG_LINES)
            .with_rule(&["fast_math_mode"], SPIRV_FAST_MATH_MODE)
            .with_rule(&["expect_and_assume"], SPIRV_EXPECT_ASSUME)
            .with_rule(&["group"], SPIRV_DECORATION_GROUP),
    ]
}
