//! Formats: which bits of a pixel hold which component, and in which encoding.

use clvet_core::Scalar;
use std::fmt;

/// Red, green, blue and alpha. A depth is the first component.
pub type Color = [f64; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    R,
    A,
    Rg,
    Ra,
    Rgba,
    Bgra,
    Argb,
    Abgr,
    Intensity,
    Luminance,
    Rx,
    Rgx,
    Rgb,
    Rgbx,
    Srgb,
    Srgbx,
    Srgba,
    Sbgra,
    Depth,
}

impl Order {
    /// The name that follows `CL_` and `CLK_`.
    pub fn name(self) -> &'static str {
        self.get_properties().0
    }

    /// The name, and the component that each channel holds, in memory order.
    fn get_properties(self) -> (&'static str, &'static [usize]) {
        match self {
            Self::R => ("R", &[0]),
            Self::A => ("A", &[3]),
            Self::Rg => ("RG", &[0, 1]),
            Self::Ra => ("RA", &[0, 3]),
            Self::Rgba => ("RGBA", &[0, 1, 2, 3]),
            Self::Bgra => ("BGRA", &[2, 1, 0, 3]),
            Self::Argb => ("ARGB", &[3, 0, 1, 2]),
            Self::Abgr => ("ABGR", &[3, 2, 1, 0]),
            Self::Intensity => ("INTENSITY", &[0]),
            Self::Luminance => ("LUMINANCE", &[0]),
            Self::Rx => ("Rx", &[0]),
            Self::Rgx => ("RGx", &[0, 1]),
            Self::Rgb => ("RGB", &[0, 1, 2]),
            Self::Rgbx => ("RGBx", &[0, 1, 2]),
            Self::Srgb => ("sRGB", &[0, 1, 2]),
            Self::Srgbx => ("sRGBx", &[0, 1, 2]),
            Self::Srgba => ("sRGBA", &[0, 1, 2, 3]),
            Self::Sbgra => ("sBGRA", &[2, 1, 0, 3]),
            Self::Depth => ("DEPTH", &[0]),
        }
    }

    pub fn is_srgb(self) -> bool {
        matches!(self, Self::Srgb | Self::Srgbx | Self::Srgba | Self::Sbgra)
    }

    /// The number of components, starting with red, that have the value of the first channel.
    pub fn replica_count(self) -> usize {
        match self {
            Self::Intensity => 4,
            Self::Luminance => 3,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    Unorm8,
    Unorm16,
    Snorm8,
    Snorm16,
    Int8,
    Int16,
    Int32,
    Uint8,
    Uint16,
    Uint32,
    Half,
    Float,
    Unorm565,
    Unorm555,
    Unorm101010,
    Unorm101010A2,
    UnormA2101010,
    Unorm10x6,
    Unorm12x4,
    Unorm14x2,
    Uint10x6,
    Uint12x4,
    Uint14x2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Unorm,
    Snorm,
    Srgb,
    Int,
    Uint,
    Float,
}

/// The shift and the width of a field in a word.
type Field = (u32, u32);

impl DataType {
    /// The types that give each channel a whole word.
    pub const FULL_WORD: [Self; 12] = {
        use DataType::*;
        [Unorm8, Unorm16, Snorm8, Snorm16, Int8, Int16, Int32, Uint8, Uint16, Uint32, Half, Float]
    };

    /// The types that use the top bits of a word.
    pub const PARTIAL_WORD: [Self; 6] = {
        use DataType::*;
        [Unorm10x6, Unorm12x4, Unorm14x2, Uint10x6, Uint12x4, Uint14x2]
    };

    /// The name that follows `CL_` and `CLK_`.
    pub fn name(self) -> &'static str {
        self.get_properties().0
    }

    /// The name, the encoding, the size of a word in bytes, and its fields. A word with several
    /// fields is a whole pixel.
    fn get_properties(self) -> (&'static str, Encoding, usize, &'static [Field]) {
        use Encoding::*;
        match self {
            Self::Unorm8 => ("UNORM_INT8", Unorm, 1, &[(0, 8)]),
            Self::Unorm16 => ("UNORM_INT16", Unorm, 2, &[(0, 16)]),
            Self::Snorm8 => ("SNORM_INT8", Snorm, 1, &[(0, 8)]),
            Self::Snorm16 => ("SNORM_INT16", Snorm, 2, &[(0, 16)]),
            Self::Int8 => ("SIGNED_INT8", Int, 1, &[(0, 8)]),
            Self::Int16 => ("SIGNED_INT16", Int, 2, &[(0, 16)]),
            Self::Int32 => ("SIGNED_INT32", Int, 4, &[(0, 32)]),
            Self::Uint8 => ("UNSIGNED_INT8", Uint, 1, &[(0, 8)]),
            Self::Uint16 => ("UNSIGNED_INT16", Uint, 2, &[(0, 16)]),
            Self::Uint32 => ("UNSIGNED_INT32", Uint, 4, &[(0, 32)]),
            Self::Half => ("HALF_FLOAT", Float, 2, &[(0, 16)]),
            Self::Float => ("FLOAT", Float, 4, &[(0, 32)]),
            Self::Unorm565 => ("UNORM_SHORT_565", Unorm, 2, &[(11, 5), (5, 6), (0, 5)]),
            Self::Unorm555 => ("UNORM_SHORT_555", Unorm, 2, &[(10, 5), (5, 5), (0, 5)]),
            Self::Unorm101010 => ("UNORM_INT_101010", Unorm, 4, &[(20, 10), (10, 10), (0, 10)]),
            Self::Unorm101010A2 => {
                ("UNORM_INT_101010_2", Unorm, 4, &[(22, 10), (12, 10), (2, 10), (0, 2)])
            }
            Self::UnormA2101010 => {
                ("UNORM_INT_2_101010_EXT", Unorm, 4, &[(30, 2), (20, 10), (10, 10), (0, 10)])
            }
            Self::Unorm10x6 => ("UNORM_INT10X6_EXT", Unorm, 2, &[(6, 10)]),
            Self::Unorm12x4 => ("UNORM_INT12X4_EXT", Unorm, 2, &[(4, 12)]),
            Self::Unorm14x2 => ("UNORM_INT14X2_EXT", Unorm, 2, &[(2, 14)]),
            Self::Uint10x6 => ("UNSIGNED_INT10X6_EXT", Uint, 2, &[(6, 10)]),
            Self::Uint12x4 => ("UNSIGNED_INT12X4_EXT", Uint, 2, &[(4, 12)]),
            Self::Uint14x2 => ("UNSIGNED_INT14X2_EXT", Uint, 2, &[(2, 14)]),
        }
    }

    pub fn encoding(self) -> Encoding {
        self.get_properties().1
    }

    fn is_packed(self) -> bool {
        self.get_properties().3.len() > 1
    }
}

/// One field of a pixel. Its bits, as an unsigned number, are its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    /// 0 for red to 3 for alpha.
    pub component: usize,
    pub encoding: Encoding,
    pub bits: u32,
    shift: u32,
    offset: usize,
    word_bytes: usize,
}

impl Channel {
    /// The mask of a code's bits.
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    fn read_word(self, pixel: &[u8]) -> u32 {
        match pixel[self.offset..][..self.word_bytes] {
            [a] => a.into(),
            [a, b] => u16::from_ne_bytes([a, b]).into(),
            ref word => bytemuck::pod_read_unaligned(word),
        }
    }

    pub fn get(self, pixel: &[u8]) -> u32 {
        self.read_word(pixel) >> self.shift & self.mask()
    }

    /// Stores the low bits of `code`.
    pub fn set(self, pixel: &mut [u8], code: u32) {
        let word = self.read_word(pixel) & !(self.mask() << self.shift)
            | (code & self.mask()) << self.shift;
        let bytes = &mut pixel[self.offset..][..self.word_bytes];
        match self.word_bytes {
            1 => bytes[0] = word as u8,
            2 => bytes.copy_from_slice(&(word as u16).to_ne_bytes()),
            _ => bytes.copy_from_slice(&word.to_ne_bytes()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub order: Order,
    pub data_type: DataType,
    /// The ignored channel of an order such as `Rx` occupies a word.
    pub padded: bool,
}

impl Format {
    pub const fn new(order: Order, data_type: DataType) -> Self {
        Self { order, data_type, padded: false }
    }

    /// Every format that has a defined layout.
    pub fn all() -> Vec<Self> {
        use {DataType::*, Order::*};
        let families: [(&[Order], &[DataType]); 7] = [
            (
                &[R, A, Rg, Ra, Rgba, Bgra, Argb, Abgr, Intensity, Luminance, Rx, Rgx],
                &DataType::FULL_WORD,
            ),
            (&[Rgb, Rgbx], &[Unorm565, Unorm555, Unorm101010]),
            (&[Rgba], &[Unorm101010A2]),
            (&[Abgr], &[UnormA2101010]),
            (&[R, Rg, Rgba], &DataType::PARTIAL_WORD),
            (&[Srgb, Srgbx, Srgba, Sbgra], &[Unorm8]),
            (&[Depth], &[Unorm16, Float]),
        ];
        families.into_iter().flat_map(|(orders, types)| Self::product(orders, types)).collect()
    }

    /// The Cartesian product of `orders` and `types`.
    pub fn product(orders: &[Order], types: &[DataType]) -> Vec<Self> {
        orders
            .iter()
            .flat_map(|&order| types.iter().map(move |&data_type| Self::new(order, data_type)))
            .collect()
    }

    /// The label in subcase names, such as `rgba_unorm_int8`.
    pub fn label(self) -> String {
        [self.order.name(), "_", self.data_type.name()].concat().to_ascii_lowercase()
    }

    /// Whether the format has an ignored channel that may or may not occupy a word.
    pub fn may_be_padded(self) -> bool {
        matches!(self.order, Order::Rx | Order::Rgx | Order::Srgbx)
    }

    /// The size of a pixel.
    pub fn bytes(self) -> usize {
        let channel_count = self.order.get_properties().1.len() + usize::from(self.padded);
        self.data_type.get_properties().2
            * if self.data_type.is_packed() { 1 } else { channel_count }
    }

    pub fn channels(self) -> Vec<Channel> {
        let (_, encoding, word_bytes, fields) = self.data_type.get_properties();
        let create_channel = |(index, &component): (usize, &usize)| {
            let (word, (shift, bits)) =
                if self.data_type.is_packed() { (0, fields[index]) } else { (index, fields[0]) };
            let encoding =
                if self.order.is_srgb() && component < 3 { Encoding::Srgb } else { encoding };
            Channel { component, encoding, bits, shift, offset: word * word_bytes, word_bytes }
        };
        self.order.get_properties().1.iter().enumerate().map(create_channel).collect()
    }

    /// The 32-bit type of the colors that kernels read and write in this format.
    pub fn scalar(self) -> Scalar {
        match self.data_type.encoding() {
            Encoding::Int => Scalar::I32,
            Encoding::Uint => Scalar::U32,
            _ => Scalar::F32,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "CL_{} CL_{}", self.order.name(), self.data_type.name())
    }
}
