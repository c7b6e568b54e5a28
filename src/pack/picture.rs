//! Decodes and scales images.

use super::work::Allowance;
use png::{ColorType, Decoder, DecodingError, Transformations};
use std::io::Cursor;

const MAX_TEXELS: u64 = 1 << 24;
/// The widest texture that the renderer takes.
const MAX_WIDTH: usize = 512;

/// Red, green, blue and alpha.
pub(super) type Texel = [u8; 4];

/// It has at least one texel.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Picture {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<Texel>,
}

impl Picture {
    /// Refuses an image that is too large before it decodes any of it.
    pub fn decode(bytes: &[u8], allowance: &Allowance) -> Result<Self, String> {
        let broken = |error: DecodingError| format!("it is not a whole PNG image; save it again ({error})");
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::normalize_to_color8());
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = decoder.read_header_info().map_err(broken)?.size();
        if u64::from(width) * u64::from(height) > MAX_TEXELS {
            return Err(format!("it is {width}×{height}, which is more than the limit of {MAX_TEXELS} texels"));
        }
        allowance.take(width as usize * height as usize)?;

        let mut reader = decoder.read_info().map_err(broken)?;
        let mut samples = vec![0; reader.output_buffer_size().ok_or("it is too large for this machine")?];
        let frame = reader.next_frame(&mut samples).map_err(broken)?;
        let samples = &samples[..frame.buffer_size()];
        let texels = match frame.color_type {
            ColorType::Rgba => samples.as_chunks::<4>().0.to_vec(),
            ColorType::Rgb => samples.as_chunks::<3>().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
            ColorType::GrayscaleAlpha => samples.as_chunks::<2>().0.iter().map(|&[v, a]| [v, v, v, a]).collect(),
            ColorType::Grayscale | ColorType::Indexed => samples.iter().map(|&v| [v, v, v, 255]).collect(),
        };
        Ok(Self { width: frame.width as usize, height: frame.height as usize, texels })
    }

    pub fn from_fn(width: usize, height: usize, texel: impl Fn(usize, usize) -> Texel) -> Self {
        Self { width, height, texels: (0..width * height).map(|index| texel(index % width, index / width)).collect() }
    }

    pub fn at(&self, x: usize, y: usize) -> Texel {
        self.texels[y * self.width + x]
    }

    /// Scales it to a square that the renderer takes. UVs do not depend on its size.
    pub fn squared(self) -> Self {
        let side = square_side(self.width, self.height);
        if (self.width, self.height) == (side, side) {
            return self;
        }
        let span = |at: usize, length: usize| {
            let start = at * length / side;
            start..((at + 1) * length / side).max(start + 1)
        };
        Self::from_fn(side, side, |x, y| {
            let rows = span(y, self.height).map(|row| &self.texels[row * self.width..][span(x, self.width)]);
            mean(rows.flatten().map(|&texel| (1, texel)))
        })
    }
}

pub(super) fn square_side(width: usize, height: usize) -> usize {
    // With twice the room, texels that do not divide it evenly differ less in size.
    let fits_evenly = width.is_power_of_two() && height.is_power_of_two();
    (width.max(height).next_power_of_two() * if fits_evenly { 1 } else { 2 }).min(MAX_WIDTH)
}

/// Of weighted texels. Clear ones do not lend it their colour.
pub(super) fn mean(texels: impl IntoIterator<Item = (u64, Texel)>) -> Texel {
    let (mut color, mut alpha, mut total) = ([0_u64; 3], 0, 0);
    for (weight, texel) in texels {
        let share = weight * u64::from(texel[3]);
        color = [0, 1, 2].map(|channel| color[channel] + share * u64::from(texel[channel]));
        (alpha, total) = (alpha + share, total + weight);
    }
    let rounded = |sum: u64, count: u64| (sum + count / 2).checked_div(count).unwrap_or(0) as u8;
    [rounded(color[0], alpha), rounded(color[1], alpha), rounded(color[2], alpha), rounded(alpha, total)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_size_becomes_a_square_with_its_corners_in_place() {
        for (width, height) in [(2, 2), (16, 16), (64, 32), (48, 48), (6, 70), (1024, 1024), (1200, 20)] {
            let quarter = |right: bool, low: bool| [255 * u8::from(right), 255 * u8::from(low), 9, 255];
            let square = Picture::from_fn(width, height, |x, y| quarter(2 * x >= width, 2 * y >= height)).squared();
            let last = square.width - 1;
            assert!(square.width == square.height && square.width.is_power_of_two() && square.width <= MAX_WIDTH);
            for (x, y) in [(0, 0), (last, 0), (0, last), (last, last)] {
                assert_eq!(square.at(x, y), quarter(x > 0, y > 0), "{width}×{height}");
            }
        }
    }
}
