//! The formats of images, and how texels of four words are packed in them.

use ash::vk;
use half::f16;
use spirv::ImageFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Number {
    Float,
    Unorm,
    Snorm,
    Int,
    Uint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub(crate) code: vk::Format,
    number: Number,
    /// Of each channel, from the lowest bit up.
    bits: &'static [u32],
}

impl Format {
    pub const FLOATS: Self = Self { code: vk::Format::R32G32B32A32_SFLOAT, number: Number::Float, bits: &[32; 4] };
    pub const INTS: Self = Self { code: vk::Format::R32G32B32A32_SINT, number: Number::Int, bits: &[32; 4] };
    pub const UINTS: Self = Self { code: vk::Format::R32G32B32A32_UINT, number: Number::Uint, bits: &[32; 4] };
    pub const DEPTH: Self = Self { code: vk::Format::D32_SFLOAT, number: Number::Float, bits: &[32] };

    /// `None` for an unknown one, and for those of 64 bits.
    pub fn of(format: ImageFormat) -> Option<Self> {
        use {ImageFormat::*, Number::*, vk::Format as Code};
        let (code, number, bits): (_, _, &[u32]) = match format {
            Rgba32f => return Some(Self::FLOATS),
            Rgba32i => return Some(Self::INTS),
            Rgba32ui => return Some(Self::UINTS),
            Rg32f => (Code::R32G32_SFLOAT, Float, &[32; 2]),
            R32f => (Code::R32_SFLOAT, Float, &[32]),
            Rgba16f => (Code::R16G16B16A16_SFLOAT, Float, &[16; 4]),
            Rg16f => (Code::R16G16_SFLOAT, Float, &[16; 2]),
            R16f => (Code::R16_SFLOAT, Float, &[16]),
            R11fG11fB10f => (Code::B10G11R11_UFLOAT_PACK32, Float, &[11, 11, 10]),
            Rgba16 => (Code::R16G16B16A16_UNORM, Unorm, &[16; 4]),
            Rg16 => (Code::R16G16_UNORM, Unorm, &[16; 2]),
            R16 => (Code::R16_UNORM, Unorm, &[16]),
            Rgba8 => (Code::R8G8B8A8_UNORM, Unorm, &[8; 4]),
            Rg8 => (Code::R8G8_UNORM, Unorm, &[8; 2]),
            R8 => (Code::R8_UNORM, Unorm, &[8]),
            Rgb10A2 => (Code::A2B10G10R10_UNORM_PACK32, Unorm, &[10, 10, 10, 2]),
            Rgba16Snorm => (Code::R16G16B16A16_SNORM, Snorm, &[16; 4]),
            Rg16Snorm => (Code::R16G16_SNORM, Snorm, &[16; 2]),
            R16Snorm => (Code::R16_SNORM, Snorm, &[16]),
            Rgba8Snorm => (Code::R8G8B8A8_SNORM, Snorm, &[8; 4]),
            Rg8Snorm => (Code::R8G8_SNORM, Snorm, &[8; 2]),
            R8Snorm => (Code::R8_SNORM, Snorm, &[8]),
            Rg32i => (Code::R32G32_SINT, Int, &[32; 2]),
            R32i => (Code::R32_SINT, Int, &[32]),
            Rgba16i => (Code::R16G16B16A16_SINT, Int, &[16; 4]),
            Rg16i => (Code::R16G16_SINT, Int, &[16; 2]),
            R16i => (Code::R16_SINT, Int, &[16]),
            Rgba8i => (Code::R8G8B8A8_SINT, Int, &[8; 4]),
            Rg8i => (Code::R8G8_SINT, Int, &[8; 2]),
            R8i => (Code::R8_SINT, Int, &[8]),
            Rg32ui => (Code::R32G32_UINT, Uint, &[32; 2]),
            R32ui => (Code::R32_UINT, Uint, &[32]),
            Rgba16ui => (Code::R16G16B16A16_UINT, Uint, &[16; 4]),
            Rg16ui => (Code::R16G16_UINT, Uint, &[16; 2]),
            R16ui => (Code::R16_UINT, Uint, &[16]),
            Rgba8ui => (Code::R8G8B8A8_UINT, Uint, &[8; 4]),
            Rg8ui => (Code::R8G8_UINT, Uint, &[8; 2]),
            R8ui => (Code::R8_UINT, Uint, &[8]),
            Rgb10a2ui => (Code::A2B10G10R10_UINT_PACK32, Uint, &[10, 10, 10, 2]),
            Unknown | R64i | R64ui => return None,
        };
        Some(Self { code, number, bits })
    }

    pub(crate) fn bytes(self) -> usize {
        self.bits.iter().sum::<u32>() as usize / 8
    }

    pub(crate) fn aspect(self) -> vk::ImageAspectFlags {
        if self == Self::DEPTH { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    /// What texels become once it holds them. A channel that it lacks is 0.
    pub fn held(self, words: &[u32]) -> Vec<u32> {
        self.unpack(&self.pack(words))
    }

    pub(crate) fn pack(self, words: &[u32]) -> Vec<u8> {
        if self.bits == [32; 4] {
            return bytemuck::cast_slice(words).to_vec();
        }
        let texel = |words: &[u32]| {
            let channels = self.bits.iter().zip(words).rev();
            channels.fold(0_u128, |texel, (&bits, &word)| texel << bits | u128::from(self.narrow(word, bits)))
        };
        words.chunks(4).flat_map(|words| texel(words).to_le_bytes().into_iter().take(self.bytes())).collect()
    }

    pub(crate) fn unpack(self, bytes: &[u8]) -> Vec<u32> {
        let channels = |bytes: &[u8]| {
            let (mut texel, mut words) = (bytes.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte)), [0; 4]);
            for (word, &bits) in words.iter_mut().zip(self.bits) {
                *word = self.widen(texel as u32 & mask(bits), bits);
                texel >>= bits;
            }
            words
        };
        bytes.chunks(self.bytes()).flat_map(channels).collect()
    }

    fn narrow(self, word: u32, bits: u32) -> u32 {
        let float = f32::from_bits(word);
        mask(bits)
            & match self.number {
                Number::Float if bits == 16 => f16::from_f32(float).to_bits().into(),
                // A half with no sign, and without its last bits.
                Number::Float if bits < 16 => u32::from(f16::from_f32(float.abs()).to_bits()) >> (15 - bits),
                Number::Unorm => (float.clamp(0.0, 1.0) * mask(bits) as f32).round() as u32,
                Number::Snorm => (float.clamp(-1.0, 1.0) * mask(bits - 1) as f32).round() as i32 as u32,
                Number::Float | Number::Int | Number::Uint => word,
            }
    }

    fn widen(self, channel: u32, bits: u32) -> u32 {
        let signed = (channel << (32 - bits)) as i32 >> (32 - bits);
        match self.number {
            Number::Float if bits <= 16 => f16::from_bits((channel << (15 - bits.min(15))) as u16).to_f32().to_bits(),
            Number::Unorm => (channel as f32 / mask(bits) as f32).to_bits(),
            Number::Snorm => (signed as f32 / mask(bits - 1) as f32).max(-1.0).to_bits(),
            Number::Int => signed as u32,
            Number::Float | Number::Uint => channel,
        }
    }
}

fn mask(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn channels_are_packed_from_the_lowest_bit_up() {
        let floats = [1.0_f32, -1.0, 0.0, 1.0].map(f32::to_bits);
        for (format, packed, held) in [
            (ImageFormat::Rgba8Snorm, 0x7F00_817F_u32, [1.0_f32, -1.0, 0.0, 1.0]),
            (ImageFormat::Rgb10A2, 0xC000_03FF, [1.0, 0.0, 0.0, 1.0]),
            (ImageFormat::Rg16f, 0xBC00_3C00, [1.0, -1.0, 0.0, 0.0]),
            (ImageFormat::R11fG11fB10f, 0x3C0 << 11 | 0x3C0, [1.0, 1.0, 0.0, 0.0]),
        ] {
            let format = Format::of(format).unwrap();
            assert_eq!(format.pack(&floats), packed.to_le_bytes());
            assert_eq!(format.held(&floats), held.map(f32::to_bits));
        }
        assert_eq!(Format::of(ImageFormat::Rg8i).unwrap().held(&[u32::MAX, 257, 3, 4]), [u32::MAX, 1, 0, 0]);
    }
}
