//! The scalar and vector types of OpenCL C, which oracles and cases both speak of.

use std::fmt;

/// The numbers of components that a type can have.
pub const WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Self; 11] = [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64];
    pub const INTEGERS: [Self; 8] = [I8, U8, I16, U16, I32, U32, I64, U64];
    pub const FLOATS: [Self; 3] = [F16, F32, F64];

    /// The name in OpenCL C, such as `uint`.
    pub fn c_name(self) -> &'static str {
        [
            "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
            "double",
        ][self as usize]
    }

    /// The name in the names of cases, such as `u32`.
    pub fn label(self) -> &'static str {
        ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"][self as usize]
    }

    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            I8 | U8 => 1,
            I16 | U16 | F16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        8 * self.bytes() as u32
    }

    /// Ones in the bits that the type has.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    #[inline]
    pub const fn is_signed_integer(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// The signed integer of the same size.
    pub fn signed(self) -> Self {
        Self::INTEGERS[2 * self.bytes().ilog2() as usize]
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Self {
        Self::INTEGERS[2 * self.bytes().ilog2() as usize + 1]
    }

    /// The line that a program needs before it uses the type.
    pub fn pragma(self) -> &'static str {
        match self {
            F16 => "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n",
            F64 => "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
            _ => "",
        }
    }

    /// Formats a constant expression of this type with exactly these `bits`.
    pub fn literal(self, bits: u64) -> String {
        crate::format_literal(self, bits, crate::LiteralStyle::BitCast)
    }

    /// The value of the integer of this type that has these `bits`.
    #[inline]
    pub fn decode_integer(self, bits: u64) -> i128 {
        let unused_bits = 64 - self.bits();
        match self.is_signed_integer() {
            true => ((bits << unused_bits) as i64 >> unused_bits).into(),
            false => (bits & self.mask()).into(),
        }
    }

    /// The value of the floating-point number of this type that has these `bits`.
    #[inline]
    pub fn decode_float(self, bits: u64) -> f64 {
        match self {
            F16 => half::f16::from_bits(bits as u16).to_f64(),
            F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    pub const fn times(self, width: usize) -> Type {
        Type { scalar: self, width }
    }
}

/// As in OpenCL C.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.c_name())
    }
}

/// A vector, or with width 1 a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub width: usize,
}

impl Type {
    /// The number of components that it occupies in memory: 4 for a width of 3.
    pub const fn slots(self) -> usize {
        self.width.next_power_of_two()
    }

    /// Its size and its alignment.
    pub const fn bytes(self) -> usize {
        self.slots() * self.scalar.bytes()
    }

    /// What follows a name such as `vload`: the width, or nothing for a scalar.
    pub fn suffix(self) -> String {
        if self.width == 1 { String::new() } else { self.width.to_string() }
    }
}

/// As in OpenCL C.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.scalar, self.suffix())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_spelled_and_sized_as_in_opencl_c() {
        assert_eq!((F16.times(3).to_string(), F16.times(3).bytes()), ("half3".into(), 8));
        assert_eq!(U8.times(1).to_string(), "uchar");
        assert_eq!((F64.signed(), I16.unsigned()), (I64, U16));
        assert_eq!((I8.decode_integer(0x1ff), U8.decode_integer(0x1ff)), (-1, 255));
    }
}
