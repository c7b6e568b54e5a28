//! Turns an image into square layers with mipmaps.

use bevy::prelude::*;

/// The widest texture.
const MAX_WIDTH: u32 = 512;
/// Far enough above the shader's cut at one half that filtering does not eat the edges.
const KEPT_ALPHA: f32 = 0.6;

/// Square frames, one after another, in linear colour or the numbers of a map.
#[derive(Clone)]
pub(super) struct Frames {
    pub width: u32,
    texels: Vec<Vec4>,
}

impl Frames {
    /// The frames of all images in turn, whose texels `read` gives.
    pub fn from_images(images: &[Image], read: fn(&Image) -> Result<Vec<Vec4>, String>) -> Result<Self, String> {
        let first_width = images.first().ok_or("it has no frames; supply at least one")?.width();
        let mut texels = Vec::new();
        for image in images {
            let UVec2 { x: width, y: height } = image.size();
            if !width.is_power_of_two() || width > MAX_WIDTH || height == 0 || height % width != 0 {
                return Err(format!(
                    "it is {width}×{height}, but must be a square, or a column of squares, whose width is a power of two up to {MAX_WIDTH}"
                ));
            }
            if width != first_width {
                return Err(format!("its frames are {first_width} and {width} wide, but must all have one width"));
            }
            texels.extend(read(image)?);
        }
        Ok(Self { width: first_width, texels })
    }

    pub fn even(texel: Vec4) -> Self {
        Self { width: 1, texels: vec![texel] }
    }

    pub fn checkered([a, b]: [LinearRgba; 2]) -> Self {
        Self { width: 2, texels: [a, b, b, a].map(LinearRgba::to_vec4).into() }
    }

    pub fn count(&self) -> u32 {
        self.texels.len() as u32 / self.width.pow(2)
    }

    /// The texel at `index` of a frame that is scaled up to `width`. The frames repeat.
    pub fn texel(&self, frame: u32, width: u32, index: u32) -> Vec4 {
        let zoom = width / self.width;
        let row = frame % self.count() * self.width + index / width / zoom;
        self.texels[(row * self.width + index % width / zoom) as usize]
    }

    /// Whether it is a cutout: some texels are holes, and the rest are solid.
    pub fn has_holes(&self) -> bool {
        self.texels.iter().any(|texel| texel.w < 0.1) && self.texels.iter().all(|texel| texel.w < 0.1 || texel.w > 0.9)
    }

    /// Each frame at `width`, followed by its mipmaps, as 8-bit sRGB.
    pub fn layers(&self, width: u32) -> Vec<u8> {
        let (has_holes, zoom, mut out) = (self.has_holes(), width / self.width, Vec::new());
        for frame in self.texels.chunks(self.width.pow(2) as usize) {
            let coverage = frame.iter().filter(|texel| texel.w >= 0.5).count() as f32 / frame.len() as f32;
            // Filtering reads the colour of holes too, so they take that of the whole frame.
            let fill = blend(frame.iter().copied()).with_w(0.0);
            let texel = |index: u32| frame[(index / width / zoom * self.width + index % width / zoom) as usize];
            let mut level: Vec<_> = (0..width * width).map(texel).collect();
            while !level.is_empty() {
                let gain = if has_holes { gain_for(coverage, &level) } else { 1.0 };
                for &texel in &level {
                    let texel = if texel.w == 0.0 { fill } else { texel.with_w((texel.w * gain).min(1.0)) };
                    out.extend(Srgba::from(LinearRgba::from_vec4(texel)).to_u8_array());
                }
                level = halve(&level, |square| blend(square.into_iter()));
            }
        }
        out
    }
}

/// Adds a square and its mipmaps to `out` as 8-bit sRGB, with alpha as a channel like any other.
pub(super) fn plain_mipmaps(mut level: Vec<Vec4>, out: &mut Vec<[u8; 4]>) {
    while !level.is_empty() {
        out.extend(level.iter().map(|&texel| Srgba::from(LinearRgba::from_vec4(texel)).to_u8_array()));
        level = halve(&level, |square| square.into_iter().sum::<Vec4>() / 4.0);
    }
}

/// The mean, in which each colour counts as much as it is opaque.
fn blend(texels: impl ExactSizeIterator<Item = Vec4>) -> Vec4 {
    let count = texels.len() as f32;
    let sum: Vec4 = texels.map(|texel| texel.with_w(1.0) * texel.w).sum();
    (sum.truncate() / sum.w.max(1e-6)).extend(sum.w / count)
}

fn halve(level: &[Vec4], mean: impl Fn([Vec4; 4]) -> Vec4) -> Vec<Vec4> {
    let width = level.len().isqrt();
    let corners = (0..width / 2).flat_map(|y| (0..width / 2).map(move |x| 2 * (y * width + x)));
    corners.map(|corner| mean([0, 1, width, width + 1].map(|step| level[corner + step]))).collect()
}

/// What to multiply alpha by so that at least `coverage` of the level stays solid.
fn gain_for(coverage: f32, level: &[Vec4]) -> f32 {
    let mut alphas: Vec<_> = level.iter().map(|texel| texel.w).collect();
    let last_solid = ((coverage * level.len() as f32).ceil() as usize).clamp(1, level.len()) - 1;
    let faintest = *alphas.select_nth_unstable_by(last_solid, |a, b| b.total_cmp(a)).1;
    (KEPT_ALPHA / faintest.max(0.1)).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mipmaps_of_sparse_leaves_keep_their_coverage_and_colour() {
        let mut rng = fastrand::Rng::with_seed(5);
        let texels: Vec<_> =
            (0..256).map(|_| if rng.u8(..3) == 0 { Vec4::new(0.0, 1.0, 0.0, 1.0) } else { Vec4::X }).collect();
        let coverage = texels.iter().filter(|texel| texel.w > 0.5).count() as f32 / 256.0;
        let bytes = Frames { width: 16, texels }.layers(32);
        let mut rest = bytes.as_chunks::<4>().0;
        for width in [32, 16, 8, 4, 2, 1] {
            let level = rest.split_off(..width * width).unwrap();
            assert!(level.iter().all(|texel| texel[..3] == [0, 255, 0]), "a hole's colour bled at width {width}");
            let solid = level.iter().filter(|texel| texel[3] >= 128).count() as f32 / level.len() as f32;
            assert!(solid >= coverage, "{solid} of width {width} is solid");
        }
        assert!(rest.is_empty());
    }
}
