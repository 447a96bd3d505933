//! The output that OpenCL C allows `printf` to write for a format and its arguments.

mod argument;
mod conversion;
mod float;
mod pattern;
#[cfg(test)]
mod tests;

pub use argument::Value;
pub use pattern::Pattern;

use conversion::Conversion;

/// The acceptable outputs of `printf(format, values...)`.
///
/// # Panics
/// If the behaviour of the call is undefined.
pub fn create_pattern(format: &str, values: &[Value]) -> Pattern {
    let (mut remaining, mut values, mut patterns) = (format, values.iter(), Vec::new());
    while let Some((literal_text, specification)) = remaining.split_once('%') {
        patterns.push(Pattern::from_text(literal_text));
        if let Some(after) = specification.strip_prefix('%') {
            patterns.push(Pattern::from_text("%"));
            remaining = after;
        } else {
            let (conversion, after) = Conversion::parse(specification);
            patterns.push(
                conversion
                    .convert_argument(values.next().expect("an argument for each conversion")),
            );
            remaining = after;
        }
    }
    patterns.push(Pattern::from_text(remaining));
    Pattern::Sequence(patterns)
}
