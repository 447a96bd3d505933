//! The sections and keys of a test file.

use crate::kernel_test::argument::{
    Argument, ArgumentData, BOOLEANS, Fill, parse_choice, parse_size,
};
use crate::kernel_test::{Code, Condition, KernelTest, Launch};
use crate::prelude::Version;
use anyhow::anyhow;
use clvet_core::files::{self, format_excerpt};
use std::path::Path;

/// The size limit of a test file and of a program that it names, in MiB.
pub const MAX_FILE_MIB: u64 = 64;

/// A line number and a message.
type ParseError = (usize, String);

/// Parses `text`, the contents of `path`. A file that ends in `.program_test` is all configuration;
/// any other is OpenCL C with its configuration between `/*!` and `!*/`.
pub fn parse(path: &Path, text: &str) -> anyhow::Result<KernelTest> {
    parse_text(path, &text.replace("\r\n", "\n").replace('\r', "\n"))
        .map_err(|(line, message)| anyhow!("{}:{line}: {message}", path.display()))
}

#[derive(PartialEq)]
enum Section {
    None,
    Config,
    Test,
}

struct Parser<'a> {
    directory: &'a Path,
    section: Section,
    /// The launch keys of `[config]`.
    defaults: Launch,
    test: KernelTest,
}

fn parse_text(path: &Path, text: &str) -> Result<KernelTest, ParseError> {
    let (mut config, mut first_line, mut source) = (text, 1, String::new());
    if path.extension().is_none_or(|extension| extension != "program_test") {
        let (before, rest) = text
            .split_once("/*!")
            .ok_or((1, "there is no configuration between /*! and !*/".into()))?;
        first_line += before.matches('\n').count();
        config = rest.split_once("!*/").ok_or((first_line, "this /*! has no !*/".into()))?.0;
        source = text.into();
    }
    let test = KernelTest {
        code: Code::Source(source),
        build_options: String::new(),
        expect_build_fail: false,
        c_versions: (Version(1, 0), Version(9, 9)),
        conditions: Vec::new(),
        launches: Vec::new(),
    };
    let defaults = Launch { dimensions: 1, global: vec![1], ..Launch::default() };
    let mut parser =
        Parser { directory: path.parent().unwrap_or(path), section: Section::None, defaults, test };
    parser.parse_config(config, first_line)?;
    let mut test = parser.test;
    if parser.section == Section::None {
        return Err((first_line, "there is no [config] section".into()));
    }
    if test.code == Code::Source(String::new()) {
        return Err((
            first_line,
            "there is no program: add [program source] or program_source_file".into(),
        ));
    }
    test.launches
        .iter_mut()
        .try_for_each(|launch| launch.validate().map_err(|message| (launch.line, message)))?;
    Ok(test)
}

impl Parser<'_> {
    fn parse_config(&mut self, config: &str, first_line: usize) -> Result<(), ParseError> {
        let mut lines = (first_line..).zip(config.split('\n'));
        let strip_comment =
            |line: &str| line.split('#').next().unwrap_or_default().trim().to_owned();
        while let Some((line_number, line)) = lines.next() {
            let mut line = strip_comment(line);
            while line.ends_with('\\') {
                line.pop();
                line.extend([
                    " ",
                    &lines.next().map(|(_, next)| strip_comment(next)).unwrap_or_default(),
                ]);
            }
            let header = line
                .strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
                .map(|header| header.trim().to_lowercase());
            match header.as_deref() {
                Some("config") if self.section == Section::None => self.section = Section::Config,
                Some("test") if self.section != Section::None => {
                    self.section = Section::Test;
                    self.test.launches.push(Launch {
                        line: line_number,
                        name: String::new(),
                        ..self.defaults.clone()
                    });
                }
                Some(header @ ("program source" | "program binary")) => {
                    let rest = lines.by_ref().map(|(_, line)| line).collect::<Vec<_>>().join("\n");
                    self.test.code = if header == "program source" {
                        Code::Source(rest)
                    } else {
                        Code::Binary(rest.into())
                    };
                }
                Some(_) => {
                    return Err((
                        line_number,
                        "expected one [config], then each [test], then [program source]".into(),
                    ));
                }
                None if line.is_empty() => {}
                None => self.parse_entry(&line).map_err(|message| (line_number, message))?,
            }
        }
        Ok(())
    }

    fn parse_entry(&mut self, line: &str) -> Result<(), String> {
        let (key, value) = line
            .split_once(':')
            .ok_or_else(|| format!("expected key: value, but found {}", format_excerpt(line)))?;
        let (key, value) = (key.trim().to_lowercase(), value.trim());
        let is_known = match (&self.section, self.test.launches.last_mut()) {
            (Section::None, _) => return Err("expected [config] first".into()),
            (_, Some(launch)) => launch.set(&key, value)? || launch.set_argument(&key, value)?,
            (_, None) => self.defaults.set(&key, value)? || self.set(&key, value)?,
        };
        if is_known {
            Ok(())
        } else {
            Err(format!("{} is not a valid key in this section", format_excerpt(&key)))
        }
    }

    /// Sets a key that only `[config]` has. Returns whether `key` is one.
    fn set(&mut self, key: &str, value: &str) -> Result<bool, String> {
        let test = &mut self.test;
        let version =
            || parse_size(value).map(|number| Version(number as u32 / 10, number as u32 % 10));
        let pattern = || regex::Regex::new(value).map_err(|error| error.to_string());
        let file = || {
            files::read_file(&self.directory.join(value.trim_matches('"')), MAX_FILE_MIB)
                .map_err(|error| format!("{error:#}"))
        };
        let names = value.split_whitespace().map(String::from);
        match key {
            "clc_version_min" => test.c_versions.0 = version()?,
            "clc_version_max" => test.c_versions.1 = version()?,
            "build_options" if value.contains('\0') => {
                return Err("build_options contains a NUL byte".into());
            }
            "build_options" => test.build_options = value.into(),
            "expect_build_fail" => test.expect_build_fail = parse_choice(value, &BOOLEANS)? == 1,
            "program_source_file" => test.code = Code::Source(files::decode_text(&file()?).into()),
            "program_binary_file" => test.code = Code::Binary(file()?),
            "need_image_support" => test.conditions.extend(
                (parse_choice(value, &BOOLEANS)? == 1)
                    .then(|| ("images".into(), Condition::Images)),
            ),
            "require_device_extensions" => test
                .conditions
                .extend(names.map(|name| (name.clone(), Condition::DeviceExtension(name)))),
            "require_platform_extensions" => test.conditions.extend(names.map(|name| {
                (format!("a platform with {name}"), Condition::PlatformExtension(name))
            })),
            "device_regex" => test
                .conditions
                .push((format!("a device named like {value}"), Condition::DeviceName(pattern()?))),
            "platform_regex" => test.conditions.push((
                format!("a platform named like {value}"),
                Condition::PlatformName(pattern()?),
            )),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl Launch {
    /// Sets a key that both sections have. Returns whether `key` is one.
    fn set(&mut self, key: &str, value: &str) -> Result<bool, String> {
        let sizes = || value.split_whitespace().map(parse_size).collect::<Result<Vec<_>, _>>();
        let optional =
            || if value.eq_ignore_ascii_case("null") { Ok(None) } else { sizes().map(Some) };
        match key {
            "name" => self.name = value.into(),
            "kernel_name" => self.kernel = value.into(),
            "expect_test_fail" => self.expect_fail = parse_choice(value, &BOOLEANS)? == 1,
            "dimensions" => {
                self.dimensions = parse_choice(value, &[("1", 1), ("2", 2), ("3", 3)])? as usize
            }
            "global_size" => self.global = sizes()?,
            "local_size" => self.local = optional()?,
            "global_offset" => self.offset = optional()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn set_argument(&mut self, key: &str, value: &str) -> Result<bool, String> {
        let arguments = match key {
            "arg_in" => &mut self.inputs,
            "arg_out" => &mut self.outputs,
            _ => return Ok(false),
        };
        let (index, argument) = Argument::parse(value)?;
        let has_values = argument.data().is_some_and(|data| matches!(data.fill, Fill::Values(_)));
        if key == "arg_out" && (!has_values || matches!(argument, Argument::Value(_))) {
            return Err("arg_out must be a buffer or an image, with its expected values".into());
        }
        arguments
            .insert(index, argument)
            .map_or(Ok(true), |_| Err(format!("duplicate {key} {index}")))
    }

    /// Checks the section as a whole, and truncates its sizes to `dimensions`.
    fn validate(&mut self) -> Result<(), String> {
        if self.kernel.is_empty() || self.kernel.contains('\0') {
            return Err("this test has no kernel_name".into());
        }
        let sizes = [
            ("global_size", Some(&mut self.global)),
            ("local_size", self.local.as_mut()),
            ("global_offset", self.offset.as_mut()),
        ];
        for (key, sizes) in sizes.into_iter().filter_map(|(key, sizes)| Some((key, sizes?))) {
            sizes.truncate(self.dimensions);
            if sizes.len() < self.dimensions || key != "global_offset" && sizes.contains(&0) {
                return Err(format!(
                    "this test requires a {key} value for each of its {} dimensions",
                    self.dimensions
                ));
            }
        }
        let has_mismatched_input = |(index, output): &(&u32, &Argument)| {
            self.inputs.get(index).is_some_and(|input| {
                std::mem::discriminant(input) != std::mem::discriminant(output)
                    || input.data().map(ArgumentData::bytes)
                        != output.data().map(ArgumentData::bytes)
            })
        };
        self.outputs.iter().find(has_mismatched_input).map_or(Ok(()), |(index, _)| {
            Err(format!("arg_in {index} and arg_out {index} differ in kind or size"))
        })
    }
}
