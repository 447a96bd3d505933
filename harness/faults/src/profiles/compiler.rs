//! Restricts the language that the compiler accepts.
//!
//! Only a source that mentions an affected name is changed, so that the others are still found in
//! the driver's kernel cache.

use super::queries::{decode_value, transform_info, unlist_names};
use super::refuse_call;
use super::tokens::{Token, tokenize};
use crate::calls::*;
use crate::helpers::{forward_with_source, read_source};
use clvet_cl::sys::*;
use std::collections::{BTreeSet, HashMap};
use std::ffi::CStr;
use std::sync::Mutex;

/// Builds each program from `transform(source)` where that is `Some`. `CL_PROGRAM_SOURCE` still
/// returns the original.
pub fn transform_source(transform: impl Fn(&str) -> Option<String> + Send + Sync + 'static) {
    let originals: &Mutex<HashMap<String, String>> = Box::leak(Box::default());
    // SAFETY: the arguments are the caller's own.
    clCreateProgramWithSource::intercept(move |call| unsafe {
        let Some(source) = read_source(&call) else { return call.forward() };
        let Some(transformed) = transform(&source) else { return call.forward() };
        let program = forward_with_source(call, &transformed);
        originals.lock().unwrap().insert(transformed, source);
        program
    });
    transform_info!(
        clGetProgramInfo,
        |param_name| param_name == CL_PROGRAM_SOURCE,
        move |_, value: Vec<u8>| match originals.lock().unwrap().get(&decode_value(value.clone())) {
            Some(original) => format!("{original}\0").into_bytes(),
            None => value,
        }
    );
}

/// Gives the predefined macro `name` the value `replacement`.
pub fn define_macro(name: &'static str, replacement: &'static str) {
    transform_source(move |source| {
        let define = || format!("#undef {name}\n#define {name} {replacement}\n#line 1\n{source}");
        source.contains(name).then(define)
    });
}

/// Makes each build and compilation whose options satisfy `is_refused` fail. `codes` are the error
/// codes of `clBuildProgram` and `clCompileProgram`.
pub fn refuse_options(
    codes: [cl_int; 2],
    is_refused: impl Fn(&str) -> bool + Copy + Send + Sync + 'static,
) {
    let check_options = move |options: *const c_char, code| {
        // SAFETY: options that are not null are a C string.
        let options = (!options.is_null()).then(|| unsafe { CStr::from_ptr(options) })?;
        is_refused(&options.to_string_lossy())
            .then(|| refuse_call(code, &format!("the options {options:?} are not supported")))
    };
    // SAFETY: the arguments are the caller's own.
    clBuildProgram::intercept(move |call| unsafe {
        check_options(call.options, codes[0]).unwrap_or_else(|| call.forward())
    });
    // SAFETY: the arguments are the caller's own.
    clCompileProgram::intercept(move |call| unsafe {
        check_options(call.options, codes[1]).unwrap_or_else(|| call.forward())
    });
}

pub const COMPILER_FAILURES: [cl_int; 2] = [CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE];

/// An optional part of OpenCL C.
pub struct LanguageFeature {
    /// Its extensions, features and other predefined macros.
    pub macros: &'static [&'static str],
    /// Its types, functions and constants.
    pub identifiers: BTreeSet<String>,
    /// Whether a number has one of its types.
    pub is_literal: fn(&str) -> bool,
}

impl LanguageFeature {
    /// Removes the feature from the device's lists, and makes each use a compilation error.
    pub fn remove(self) {
        let feature: &Self = Box::leak(Box::new(self));
        unlist_names(feature.macros);
        transform_source(|source| feature.restrict_source(source));
        refuse_options(COMPILER_FAILURES, |options| {
            tokenize(options).iter().any(|token| feature.identifiers.contains(token.text))
        });
    }

    /// The text that replaces `token` because no macro can, if it uses the feature.
    fn find_replacement(&self, token: &Token) -> Option<String> {
        let is_used = match token.directive {
            "if" | "elif" => false,
            "pragma" => self.macros.contains(&token.text),
            _ => token.text.as_bytes()[0].is_ascii_digit() && (self.is_literal)(token.text),
        };
        let separator = if token.directive == "pragma" { "\n#error " } else { "" };
        is_used.then(|| format!("{separator}unsupported_{}", token.text))
    }

    /// Identifiers become undeclared ones through macros, so that code which the preprocessor
    /// excludes stays valid.
    fn restrict_source(&self, source: &str) -> Option<String> {
        let (mut body, mut copied_length, mut is_affected) = (String::new(), 0, false);
        for token in tokenize(source) {
            if let Some(replacement) = self.find_replacement(&token) {
                body.extend([&source[copied_length..token.offset], &replacement]);
                (copied_length, is_affected) = (token.offset + token.text.len(), true);
            } else if !is_affected && token.text.len() > 1 {
                is_affected =
                    self.macros.contains(&token.text) || self.identifiers.contains(token.text);
            }
        }
        is_affected.then(|| {
            let undefine = |name| format!("#undef {name}\n");
            let redefine = |name| format!("#undef {name}\n#define {name} unsupported_{name}\n");
            let prelude: String = self
                .macros
                .iter()
                .map(undefine)
                .chain(self.identifiers.iter().map(redefine))
                .collect();
            format!("{prelude}#line 1\n{body}{}", &source[copied_length..])
        })
    }
}
