//! Turns LabPBR maps, and those of the older layout, into the renderer's.

use super::{
    animation::{Beat, Reel},
    picture::{Picture, Texel},
    work::Allowance,
};
use crate::render::TextureSet;
use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use core::time::Duration;

const TICK: Duration = Duration::from_millis(50);
/// In the green of a specular map.
const FIRST_METAL: u8 = 230;

/// A texture and its maps, as a pack has them.
pub(super) struct Maps {
    pub color: Reel,
    pub normal: Option<Reel>,
    pub specular: Option<Reel>,
    pub emissive: Option<Reel>,
}

/// The same as the renderer wants them. Each has no frame, one, or as many as the beat.
pub(super) struct Frames {
    color: Vec<Picture>,
    /// Blue is the occlusion, which the renderer does not read.
    normal: Vec<Picture>,
    /// Red is the share that glows, green the roughness and blue what is metal.
    finish: Vec<Picture>,
    emission: Vec<Picture>,
    beat: Beat,
}

impl Maps {
    pub fn play(mut self, texels: &Allowance) -> Result<Frames, String> {
        self.decode_channels();
        let reels = [Some(&self.color), self.normal.as_ref(), self.specular.as_ref(), self.emissive.as_ref()];
        let reels: Vec<&Reel> = reels.into_iter().flatten().collect();
        let beat = Beat::shared_by(&reels);
        reels.iter().try_for_each(|reel| texels.take(reel.cost(beat)))?;

        let play = |reel: Option<Reel>| reel.map_or_else(Vec::new, |reel| reel.play(beat));
        let (mut color, normal, finish) = (self.color.play(beat), play(self.normal), play(self.specular));
        let mut emission = play(self.emissive);
        if emission.is_empty() && has_any(&finish, |[glow, ..]| glow > 0) {
            let glowing = |[r, g, b, alpha]: Texel, [glow, ..]: Texel| [r, g, b, times(alpha, glow)];
            emission = combined(&color, &finish, texels, glowing)?;
        }
        if has_any(&normal, |[_, _, open, _]| open < 255) {
            let shaded = |[r, g, b, alpha]: Texel, [_, _, open, _]: Texel| {
                // The share is one of light, and the colour is sRGB.
                let kept = (Srgba::gamma_function_inverse(f32::from(open) / 255.0) * 255.0).round() as u8;
                [times(r, kept), times(g, kept), times(b, kept), alpha]
            };
            color = combined(&color, &normal, texels, shaded)?;
        }
        Ok(Frames { color, normal, finish, emission, beat })
    }

    /// Before any scaling or fading, since a blend of two codes is a third one.
    fn decode_channels(&mut self) {
        let holds_z = self.normal.as_ref().is_some_and(|normal| holds_z(&normal.picture.texels));
        if let Some(normal) = &mut self.normal {
            // A blue of 0 throughout was never painted.
            let has_occlusion = !holds_z && normal.picture.texels.iter().any(|texel| texel[2] > 0);
            for texel in &mut normal.picture.texels {
                let [right, down, open, _height] = *texel;
                *texel = [right, 255 - down, if has_occlusion { open } else { 255 }, 255];
            }
        }
        if let Some(specular) = &mut self.specular {
            let texels = &mut specular.picture.texels;
            let is_older = holds_z && texels.iter().all(|&[_, green, _, alpha]| green <= 2 && alpha == 255);
            for texel in texels {
                let [smoothness, reflectance, blue, emission] = *texel;
                let glow = match emission {
                    _ if is_older => blue,
                    255 => 0,
                    _ => (u16::from(emission) * 255 / 254) as u8,
                };
                *texel = [glow, 255 - smoothness, if reflectance >= FIRST_METAL { 255 } else { 0 }, 255];
            }
        }
    }
}

/// Whether blue completes each normal to a length of 1, as in the older layout. Nothing declares which one a pack has.
fn holds_z(texels: &[Texel]) -> bool {
    let signed = |channel: u8| f32::from(channel) / 127.5 - 1.0;
    let excess = |&[x, y, z, _]: &Texel| (Vec3::from_array([x, y, z].map(signed)).length() - 1.0).abs();
    let is_close = texels.iter().map(excess).sum::<f32>() < 0.05 * texels.len() as f32;
    // A flat map fits both layouts.
    is_close && texels.iter().any(|texel| (128..240).contains(&texel[2]))
}

fn has_any(frames: &[Picture], test: impl Fn(Texel) -> bool) -> bool {
    frames.iter().any(|frame| frame.texels.iter().any(|&texel| test(texel)))
}

fn times(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}

/// With the frames of the longer and the size of the larger. Neither may be empty.
fn combined(
    first: &[Picture],
    second: &[Picture],
    texels: &Allowance,
    combine: impl Fn(Texel, Texel) -> Texel,
) -> Result<Vec<Picture>, String> {
    let (side, count) = (first[0].width.max(second[0].width), first.len().max(second.len()));
    texels.take(count * side * side)?;
    let frame = |(a, b): (&Picture, &Picture)| {
        Picture::from_fn(side, side, |x, y| {
            let [a, b] = [a, b].map(|picture| picture.at(x * picture.width / side, y * picture.width / side));
            combine(a, b)
        })
    };
    Ok(first.iter().cycle().zip(second.iter().cycle()).take(count).map(frame).collect())
}

impl Frames {
    pub fn into_set(self) -> TextureSet {
        let mut set = TextureSet::new(images(self.color, TextureFormat::Rgba8UnormSrgb));
        if !self.normal.is_empty() {
            set = set.with_normal(images(self.normal, TextureFormat::Rgba8Unorm));
        }
        if has_any(&self.finish, |[_, _, metal, _]| metal > 0) {
            set = set.with_metallic(images(self.finish.clone(), TextureFormat::Rgba8Unorm));
        }
        if !self.finish.is_empty() {
            set = set.with_roughness(images(self.finish, TextureFormat::Rgba8Unorm));
        }
        if !self.emission.is_empty() {
            set = set.with_emission(images(self.emission, TextureFormat::Rgba8UnormSrgb));
        }
        if self.beat.frames > 1 {
            set = set.with_frame_duration(TICK.mul_f64(self.beat.period as f64 / self.beat.frames as f64));
        }
        set
    }
}

fn images(frames: Vec<Picture>, format: TextureFormat) -> Vec<Image> {
    let image = |frame: Picture| {
        let size = Extent3d { width: frame.width as u32, height: frame.height as u32, depth_or_array_layers: 1 };
        Image::new(size, TextureDimension::D2, frame.texels.into_flattened(), format, RenderAssetUsages::MAIN_WORLD)
    };
    frames.into_iter().map(image).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::animation::Timeline;

    const COLOR: Texel = [200, 100, 50, 255];

    fn played(normal: [Texel; 4], specular: [Texel; 4]) -> Frames {
        let reel = |texels: [Texel; 4]| Reel {
            picture: Picture { width: 2, height: 2, texels: texels.into() },
            timeline: Timeline::still(),
        };
        let (normal, specular) = (Some(reel(normal)), Some(reel(specular)));
        Maps { color: reel([COLOR; 4]), normal, specular, emissive: None }.play(&Allowance::new(99, "texels")).unwrap()
    }

    fn channel(frames: &[Picture], channel: usize) -> Vec<u8> {
        frames[0].texels.iter().map(|texel| texel[channel]).collect()
    }

    #[test]
    fn lab_pbr_codes_become_normals_roughness_metal_and_glow() {
        let frames = played(
            [[128, 128, 255, 255], [218, 128, 255, 255], [128, 218, 255, 255], [128, 128, 128, 128]],
            [[0, 10, 64, 255], [230, 231, 0, 255], [100, 229, 255, 0], [30, 10, 0, 254]],
        );
        assert_eq!(channel(&frames.normal, 0), [128, 218, 128, 128]);
        assert_eq!(channel(&frames.normal, 1), [127, 127, 37, 127]);
        assert_eq!(channel(&frames.finish, 1), [255, 25, 155, 225]);
        assert_eq!(channel(&frames.finish, 2), [0, 255, 0, 0]);
        assert_eq!(channel(&frames.emission, 3), [0, 0, 0, 255]);
        assert_eq!(frames.emission[0].texels[3], COLOR);
        assert_eq!(channel(&frames.color, 0), [200, 200, 200, 147]);
    }

    #[test]
    fn the_older_layout_has_no_occlusion_and_glows_by_its_blue() {
        let frames = played(
            [[128, 128, 255, 255], [218, 128, 218, 255], [128, 37, 218, 255], [128, 128, 255, 255]],
            [[90, 0, 0, 255], [90, 1, 255, 255], [90, 0, 100, 255], [90, 0, 0, 255]],
        );
        assert_eq!(frames.color[0].texels, [COLOR; 4]);
        assert_eq!(channel(&frames.emission, 3), [0, 255, 100, 0]);
    }
}
