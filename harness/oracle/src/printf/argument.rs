//! The conversion of one argument: a string, a character, a pointer, a number or a vector.

use super::conversion::Conversion;
use super::float;
use super::pattern::Pattern;
use clvet_core::Scalar;

#[derive(Clone, Debug)]
pub enum Value {
    /// The bits of a scalar, or of each component of a vector.
    Numbers(Scalar, Vec<u64>),
    Text(&'static str),
    Pointer,
}

impl Conversion<'_> {
    pub fn convert_argument(&self, value: &Value) -> Pattern {
        let has_no_modifier =
            !self.has_flag('#') && !self.has_flag('0') && self.length_modifier.is_empty();
        let has_width_only = has_no_modifier && self.precision.is_none();
        match (self.specifier, value) {
            ('s', Value::Text(text)) if has_no_modifier => {
                let bytes = text.bytes().take_while(|&byte| byte != 0);
                self.pad_to_width(Pattern::Literal(
                    bytes.take(self.precision.unwrap_or(usize::MAX)).collect(),
                ))
            }
            ('c', Value::Numbers(scalar, bits)) if has_width_only && scalar.bytes() <= 4 => {
                self.pad_to_width(Pattern::Literal(vec![bits[0] as u8]))
            }
            ('p', Value::Pointer) if has_width_only => {
                let graphic = (b'!'..=b'~').map(|byte| Pattern::Literal(vec![byte]));
                let graphic = [Pattern::from_text("0x1234")].into_iter().chain(graphic).collect();
                let printable = Pattern::Repeat(|byte| byte == b' ' || byte.is_ascii_graphic());
                self.pad_to_width(Pattern::Sequence(vec![Pattern::Choice(graphic), printable]))
            }
            (_, Value::Numbers(scalar, bits)) => self.convert_numbers(*scalar, bits),
            _ => panic!("%{} is undefined for {value:?}", self.specifier),
        }
    }

    fn pad_to_width(&self, inner: Pattern) -> Pattern {
        Pattern::Field {
            inner: Box::new(inner),
            width: self.width,
            is_left_justified: self.has_flag('-'),
        }
    }

    /// The specification does not say whether the field width applies to each component of a vector
    /// or to all of them together.
    fn convert_numbers(&self, scalar: Scalar, bits: &[u64]) -> Pattern {
        assert_eq!(
            bits.len(),
            self.vector_size.unwrap_or(1),
            "the vector specifier must match the argument"
        );
        let join_components = |element: &dyn Fn(u64) -> Pattern| {
            let patterns = bits.iter().flat_map(|&bits| [Pattern::from_text(","), element(bits)]);
            Pattern::Sequence(patterns.skip(1).collect())
        };
        let padded_each =
            join_components(&|bits| self.pad_to_width(self.convert_number(scalar, bits)));
        if self.vector_size.is_none() {
            return padded_each;
        }
        let unpadded =
            join_components(&|bits| Self { width: 0, ..*self }.convert_number(scalar, bits));
        Pattern::Choice(vec![padded_each, self.pad_to_width(unpadded)])
    }

    fn convert_number(&self, scalar: Scalar, bits: u64) -> Pattern {
        let is_vector = self.vector_size.is_some();
        let bytes = match self.length_modifier {
            "hh" => 1,
            "h" => 2,
            "hl" if is_vector => 4,
            "" if !is_vector => 4,
            "l" => 8,
            "z" | "t" if !is_vector => scalar.bytes(),
            length_modifier => panic!("the length modifier {length_modifier:?} is undefined here"),
        };
        let is_valid_length = match (is_vector, scalar.is_float()) {
            (true, _) => bytes == scalar.bytes(),
            (false, true) => self.length_modifier.is_empty(),
            (false, false) => bytes.max(4) == scalar.bytes().max(4),
        };
        assert!(
            is_valid_length,
            "the length modifier {:?} does not match {scalar}",
            self.length_modifier
        );
        match self.specifier.to_ascii_lowercase() {
            'a' | 'e' | 'f' | 'g' if scalar.is_float() => float::create_pattern(self, scalar, bits),
            'd' | 'i' | 'o' | 'u' | 'x' if !scalar.is_float() => {
                let promoted = scalar.decode_integer(bits) as u64;
                self.convert_integer(promoted, bytes)
            }
            specifier => panic!("%{specifier} is undefined for {scalar}"),
        }
    }

    fn convert_integer(&self, bits: u64, bytes: usize) -> Pattern {
        let (sign, magnitude) = match (self.specifier, sign_extend(bits, bytes)) {
            ('d' | 'i', value) => (self.get_sign(value < 0), value.unsigned_abs()),
            _ => ("", bits & (u64::MAX >> (64 - 8 * bytes))),
        };
        let digits = match self.specifier {
            _ if magnitude == 0 => String::new(),
            'o' => format!("{magnitude:o}"),
            'x' | 'X' => format!("{magnitude:x}"),
            _ => magnitude.to_string(),
        };
        let mut min_digit_count = self.precision.unwrap_or(1);
        let prefix = match self.specifier {
            _ if !self.has_flag('#') => sign,
            'x' | 'X' if magnitude != 0 => "0x",
            'x' | 'X' => "",
            'o' => {
                min_digit_count = min_digit_count.max(digits.len() + 1);
                ""
            }
            specifier => panic!("# is undefined for %{specifier}"),
        };
        self.format_number(
            prefix,
            &format!("{digits:0>min_digit_count$}"),
            self.precision.is_none(),
        )
    }
}

fn sign_extend(bits: u64, byte_count: usize) -> i64 {
    (bits << (64 - 8 * byte_count)) as i64 >> (64 - 8 * byte_count)
}
