//! A program's build options, divided between the offline compiler and the driver.

use anyhow::{Context, Result};

/// Options that a driver ignores for a module.
const FRONT_END_OPTIONS: [&str; 3] = ["-w", "-Werror", "-cl-single-precision-constant"];
/// Options that act at both stages.
const SHARED_OPTIONS: [&str; 11] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
];

/// Only the specification's options reach the compiler, so that a kernel test's file cannot make
/// it load a plug-in or write a file. All others are the driver's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildOptions {
    /// The value of `-cl-std=`.
    pub(crate) standard: Option<String>,
    /// The compiler's other options, a word each.
    pub(crate) words: Vec<String>,
    driver: Vec<String>,
}

impl BuildOptions {
    pub fn parse(text: &str) -> Result<Self> {
        let words = shlex::split(text).with_context(|| format!("{text:?} has an open quote"))?;
        let (mut words, mut options) = (words.into_iter(), Self::default());
        while let Some(word) = words.next() {
            if let Some(standard) = word.strip_prefix("-cl-std=") {
                options.standard = Some(standard.into());
                // A driver should ignore it, but some choose their builtins by it.
                options.driver.push(word);
            } else if word == "-D" || word == "-I" {
                let value = words.next().filter(|value| !value.is_empty());
                options.words.push(word.clone() + &value.context(format!("{word} has no value"))?);
            } else if word.starts_with("-D")
                || word.starts_with("-I")
                || FRONT_END_OPTIONS.contains(&&*word)
            {
                options.words.push(word);
            } else {
                options.words.extend(SHARED_OPTIONS.contains(&&*word).then(|| word.clone()));
                options.driver.push(word);
            }
        }
        Ok(options)
    }

    pub(crate) fn to_compiler_arguments(&self) -> Vec<String> {
        let standard = self.standard.iter().map(|standard| format!("-cl-std={standard}"));
        standard.chain(self.words.iter().cloned()).collect()
    }

    /// What `clBuildProgram` gets with the module.
    pub fn to_driver_options(&self) -> String {
        self.driver.join(" ")
    }
}
