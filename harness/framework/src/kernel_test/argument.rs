//! The value of an `arg_in` or `arg_out` line.

use crate::kernel_test::number;
use crate::prelude::*;
use clvet_core::files::format_excerpt;
use clvet_oracle::float::Tolerance;
use std::iter::Peekable;

/// The maximum size of a buffer or an image, in bytes.
const MAX_ARGUMENT_SIZE: usize = 1 << 30;

const ORDERS: [(&str, u32); 15] = [
    ("R", CL_R),
    ("A", CL_A),
    ("RG", CL_RG),
    ("RA", CL_RA),
    ("RGB", CL_RGB),
    ("RGBA", CL_RGBA),
    ("BGRA", CL_BGRA),
    ("ARGB", CL_ARGB),
    ("INTENSITY", CL_INTENSITY),
    ("LUMINANCE", CL_LUMINANCE),
    ("Rx", CL_Rx),
    ("RGx", CL_RGx),
    ("RGBx", CL_RGBx),
    ("DEPTH", CL_DEPTH),
    ("sRGBA", CL_sRGBA),
];
const DATA_TYPES: [(&str, u32); 15] = [
    ("SNORM_INT8", CL_SNORM_INT8),
    ("SNORM_INT16", CL_SNORM_INT16),
    ("UNORM_INT8", CL_UNORM_INT8),
    ("UNORM_INT16", CL_UNORM_INT16),
    ("UNORM_SHORT_565", CL_UNORM_SHORT_565),
    ("UNORM_SHORT_555", CL_UNORM_SHORT_555),
    ("UNORM_INT_101010", CL_UNORM_INT_101010),
    ("SIGNED_INT8", CL_SIGNED_INT8),
    ("SIGNED_INT16", CL_SIGNED_INT16),
    ("SIGNED_INT32", CL_SIGNED_INT32),
    ("UNSIGNED_INT8", CL_UNSIGNED_INT8),
    ("UNSIGNED_INT16", CL_UNSIGNED_INT16),
    ("UNSIGNED_INT32", CL_UNSIGNED_INT32),
    ("HALF_FLOAT", CL_HALF_FLOAT),
    ("FLOAT", CL_FLOAT),
];
const ADDRESSING: [(&str, u32); 5] = [
    ("NONE", CL_ADDRESS_NONE),
    ("CLAMP_TO_EDGE", CL_ADDRESS_CLAMP_TO_EDGE),
    ("CLAMP", CL_ADDRESS_CLAMP),
    ("REPEAT", CL_ADDRESS_REPEAT),
    ("MIRRORED_REPEAT", CL_ADDRESS_MIRRORED_REPEAT),
];
const FILTERS: [(&str, u32); 2] = [("NEAREST", CL_FILTER_NEAREST), ("LINEAR", CL_FILTER_LINEAR)];
pub const BOOLEANS: [(&str, u32); 4] = [("0", 0), ("false", 0), ("1", 1), ("true", 1)];

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Value(ArgumentData),
    Buffer(ArgumentData),
    Image { data: ArgumentData, size: [usize; 2], order: u32, data_type: u32 },
    Sampler { normalized: u32, addressing: u32, filter: u32 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ArgumentData {
    pub element: Type,
    pub count: usize,
    pub fill: Fill,
    pub tolerance: Tolerance,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    /// No value is passed, as for local memory.
    Null,
    Random,
    /// The bits of each component, repeated as often as needed.
    Values(Vec<u64>),
}

impl ArgumentData {
    pub fn bytes(&self) -> usize {
        self.count * self.element.bytes()
    }

    pub fn component_count(&self) -> usize {
        self.count * self.element.width
    }

    /// The byte range of `component`. The padding component of a 3-vector has no index.
    pub fn get_byte_range(&self, component: usize) -> std::ops::Range<usize> {
        let Type { scalar, width } = self.element;
        let start = component / width * self.element.bytes() + component % width * scalar.bytes();
        start..start + scalar.bytes()
    }
}

pub fn parse_choice(token: &str, choices: &[(&str, u32)]) -> Result<u32, String> {
    let found =
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(token)).map(|(_, value)| *value);
    found.ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("{} is invalid: expected one of {}", format_excerpt(token), names.join(", "))
    })
}

pub fn parse_size(token: &str) -> Result<usize, String> {
    let size = number::parse_integer(token).and_then(|size| u32::try_from(size).ok());
    size.map(|size| size as usize).ok_or_else(|| format!("{} is not a size", format_excerpt(token)))
}

struct Tokens<'a>(Peekable<std::str::SplitWhitespace<'a>>);

impl<'a> Tokens<'a> {
    fn expect_token(&mut self, label: &str) -> Result<&'a str, String> {
        self.0.next().ok_or_else(|| format!("{label} is missing"))
    }

    fn consume(&mut self, token: &str) -> bool {
        self.0.next_if(|next| next.eq_ignore_ascii_case(token)).is_some()
    }

    /// Consumes `key`, and returns the token after it.
    fn parse_keyed_value(&mut self, key: &str) -> Result<&'a str, String> {
        if self.consume(key) { self.expect_token(key) } else { Err(format!("expected {key} next")) }
    }

    /// Returns the data, and whether its values are repeated.
    fn parse_data(&mut self, type_name: &str) -> Result<(ArgumentData, bool), String> {
        let mut types =
            Scalar::ALL.into_iter().flat_map(|scalar| WIDTHS.map(|width| scalar.times(width)));
        let element = types
            .find(|ty| ty.to_string() == type_name)
            .ok_or_else(|| format!("{} is not a type", format_excerpt(type_name)))?;
        let repeats = self.consume("repeat");
        let fill = if self.consume("null") {
            Fill::Null
        } else if self.consume("random") {
            Fill::Random
        } else {
            let tokens = std::iter::from_fn(|| {
                self.0.next_if(|token| !matches!(*token, "tolerance" | "image_type"))
            });
            Fill::Values(
                tokens
                    .map(|token| number::parse_bits(token, element.scalar))
                    .collect::<Result<_, _>>()?,
            )
        };
        Ok((ArgumentData { element, count: 1, fill, tolerance: Tolerance::Absolute(0.0) }, repeats))
    }

    fn complete_data(
        &mut self,
        (mut data, repeats): (ArgumentData, bool),
        count: usize,
    ) -> Result<ArgumentData, String> {
        if count == 0 || count > MAX_ARGUMENT_SIZE / data.element.bytes() {
            return Err(format!(
                "the argument's size must be from 1 element to {} GiB",
                MAX_ARGUMENT_SIZE >> 30
            ));
        }
        data.count = count;
        if let Fill::Values(values) = &data.fill
            && (values.is_empty() || !repeats && values.len() != data.component_count())
        {
            return Err(format!(
                "expected {} values, but found {}",
                data.component_count(),
                values.len()
            ));
        }
        self.parse_tolerance(&mut data)?;
        Ok(data)
    }

    fn parse_tolerance(&mut self, data: &mut ArgumentData) -> Result<(), String> {
        if self.consume("tolerance") {
            let limit = number::parse_float(self.expect_token("the tolerance")?)
                .filter(|limit| *limit >= 0.0);
            let limit = limit.ok_or("tolerance must be a non-negative number")?;
            data.tolerance = if self.consume("ulp") {
                Tolerance::Ulps(limit)
            } else {
                Tolerance::Absolute(limit)
            };
        }
        Ok(())
    }

    fn parse_image(&mut self) -> Result<Argument, String> {
        let type_name = self.expect_token("the type")?;
        let mut data = self.parse_data(type_name)?;
        self.parse_tolerance(&mut data.0)?;
        parse_choice(self.parse_keyed_value("image_type")?, &[("2d", 0)])?;
        let size = [
            parse_size(self.parse_keyed_value("image_width")?)?,
            parse_size(self.parse_keyed_value("image_height")?)?,
        ];
        let order = parse_choice(self.parse_keyed_value("image_channel_order")?, &ORDERS)?;
        let data_type =
            parse_choice(self.parse_keyed_value("image_channel_data_type")?, &DATA_TYPES)?;
        Ok(Argument::Image {
            data: self.complete_data(data, size[0].saturating_mul(size[1]))?,
            size,
            order,
            data_type,
        })
    }
}

impl Argument {
    /// Parses `text` to the argument's index and its value.
    pub fn parse(text: &str) -> Result<(u32, Self), String> {
        let mut tokens = Tokens(text.split_whitespace().peekable());
        let index = parse_size(tokens.expect_token("the index")?)? as u32;
        let argument = match tokens.expect_token("the type")? {
            "buffer" => {
                let shape = tokens
                    .expect_token("the type")?
                    .strip_suffix(']')
                    .and_then(|shape| shape.split_once('['));
                let (type_name, count) = shape.ok_or("expected a buffer type such as int[4]")?;
                let data = tokens.parse_data(type_name)?;
                Self::Buffer(tokens.complete_data(data, parse_size(count)?)?)
            }
            "image" => tokens.parse_image()?,
            "sampler" => Self::Sampler {
                normalized: parse_choice(
                    tokens.parse_keyed_value("normalized_coords")?,
                    &BOOLEANS,
                )?,
                addressing: parse_choice(
                    tokens.parse_keyed_value("addressing_mode")?,
                    &ADDRESSING,
                )?,
                filter: parse_choice(tokens.parse_keyed_value("filter_mode")?, &FILTERS)?,
            },
            type_name => {
                let data = tokens.parse_data(type_name)?;
                Self::Value(tokens.complete_data(data, 1)?)
            }
        };
        tokens.0.next().map_or(Ok((index, argument)), |extra| {
            Err(format!("unexpected {} after the argument", format_excerpt(extra)))
        })
    }

    pub fn data(&self) -> Option<&ArgumentData> {
        match self {
            Self::Value(data) | Self::Buffer(data) | Self::Image { data, .. } => Some(data),
            Self::Sampler { .. } => None,
        }
    }
}
