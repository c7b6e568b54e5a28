//! Reads the colours of an image.

use bevy::{image::TextureAccessError, prelude::*, render::render_resource::TextureFormat};

/// Every texel, row by row, in linear colour.
pub(super) fn read(image: &Image) -> Result<Vec<Vec4>, String> {
    read_as(image, |color| color.to_linear().to_vec4())
}

/// The same for a map, whose numbers are no colours, also if it was loaded as sRGB.
pub(super) fn read_stored(image: &Image) -> Result<Vec<Vec4>, String> {
    read_as(image, |color| match color {
        Color::Srgba(stored) => stored.to_vec4(),
        linear => linear.to_linear().to_vec4(),
    })
}

fn read_as(image: &Image, convert: impl Fn(Color) -> Vec4) -> Result<Vec<Vec4>, String> {
    let UVec2 { x: width, y: height } = image.size();
    let texel = |index| color_at(image, index % width, index / width).map(&convert);
    let texels: Result<Vec<Vec4>, TextureAccessError> = (0..width * height).map(texel).collect();
    texels.map_err(|error| format!("{error}; it must load uncompressed, with `RenderAssetUsages::MAIN_WORLD`"))
}

/// Bevy has no sRGB format for a 16-bit PNG, and holds grey with alpha as red with green.
fn color_at(image: &Image, x: u32, y: u32) -> Result<Color, TextureAccessError> {
    let color = image.get_color_at(x, y)?;
    let LinearRgba { red, green, blue, alpha } = color.to_linear();
    Ok(match image.texture_descriptor.format {
        TextureFormat::Rgba16Unorm | TextureFormat::R16Uint => Color::srgba(red, green, blue, alpha),
        TextureFormat::Rg16Uint => Color::srgba(red, red, red, green),
        _ => color,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::render::render_resource::{Extent3d, TextureDimension};

    fn one_texel(format: TextureFormat, bytes: Vec<u8>) -> Image {
        let size = Extent3d { width: 1, height: 1, depth_or_array_layers: 1 };
        Image::new(size, TextureDimension::D2, bytes, format, default())
    }

    #[test]
    fn sixteen_bits_give_the_colours_of_eight() {
        let cases: [(TextureFormat, &[u8], [u8; 4]); 3] = [
            (TextureFormat::Rgba16Unorm, &[200, 100, 50, 128], [200, 100, 50, 128]),
            (TextureFormat::R16Uint, &[100], [100, 100, 100, 255]),
            (TextureFormat::Rg16Uint, &[100, 30], [100, 100, 100, 30]),
        ];
        for (format, channels, rgba) in cases {
            // A byte written twice is the same share of 16 bits.
            let deep = one_texel(format, channels.iter().flat_map(|&byte| [byte, byte]).collect());
            let plain = one_texel(TextureFormat::Rgba8UnormSrgb, rgba.to_vec());
            let [deep, plain] = [deep, plain].map(|image| read(&image).unwrap()[0]);
            assert!(deep.abs_diff_eq(plain, 1e-4), "{format:?} gives {deep}, and 8 bits give {plain}");
        }
    }

    #[test]
    fn an_image_without_texels_says_what_it_needs() {
        let mut image = one_texel(TextureFormat::Rgba8UnormSrgb, vec![0; 4]);
        image.data = None;
        assert!(read(&image).unwrap_err().contains("MAIN_WORLD"));
    }
}
