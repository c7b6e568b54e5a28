//! Assembles the cells of all textures into one array.

use super::{
    cells::{Cells, MAX_TEXELS, Makeup, chain_length},
    layout::{Layout, Place, Run},
};
use crate::render::mipmaps::Frames;
use bevy::{
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension},
};
use std::sync::Arc;

/// The two colours of the placeholder's squares.
pub(super) const PLACEHOLDER_COLORS: [LinearRgba; 2] = [LinearRgba::rgb(1.0, 0.0, 1.0), LinearRgba::BLACK];
pub(super) const PENDING_COLOR: LinearRgba = LinearRgba::rgb(0.2, 0.2, 0.2);

/// What a texture is drawn as.
#[derive(Clone)]
pub(super) enum Shown {
    Pending,
    Placeholder,
    Cells(Arc<Cells>),
}

/// Where a texture is in the array.
#[derive(Clone, Copy)]
pub(in crate::render) struct Slot {
    pub first_cell: u32,
    pub makeup: Makeup,
}

#[derive(Clone, Copy)]
pub(super) struct Gpu {
    pub max_layers: u32,
    pub anisotropy: u16,
}

pub(super) struct Atlas {
    pub image: Image,
    pub is_packed: bool,
    /// One for each texture.
    pub slots: Vec<Slot>,
    /// The first texture that went past [`MAX_TEXELS`].
    pub first_excess: Option<usize>,
}

impl Slot {
    /// These two come first in every layout.
    const PLACEHOLDER: Self = Self::stand_in(0);
    pub(super) const PENDING: Self = Self::stand_in(1);

    const fn stand_in(first_cell: u32) -> Self {
        let makeup =
            Makeup { frames: 1, has_holes: false, has_relief: false, has_finish: false, has_emission_map: false };
        Self { first_cell, makeup }
    }

    pub fn is_placeholder(self) -> bool {
        self.first_cell == Self::PLACEHOLDER.first_cell
    }
}

fn run_of(cells: &Cells) -> Run {
    Run { width: cells.width, count: cells.count() }
}

pub(super) fn assemble(textures: &[Shown], gpu: Gpu) -> Atlas {
    let placeholder = Cells::without_maps(&Frames::checkered(PLACEHOLDER_COLORS));
    let pending = Cells::without_maps(&Frames::even(PENDING_COLOR.to_vec4()));
    let mut members = vec![&placeholder, &pending];
    let (mut room, mut first_excess) = (MAX_TEXELS, None);
    // For each texture, the index of the member that it shows.
    let mut shown_members = Vec::with_capacity(textures.len());
    for (index, shown) in textures.iter().enumerate() {
        shown_members.push(match shown {
            Shown::Cells(cells) if run_of(cells).texels() <= room => {
                room -= run_of(cells).texels();
                members.push(cells.as_ref());
                members.len() - 1
            }
            Shown::Cells(_) => {
                first_excess = first_excess.or(Some(index));
                Slot::PLACEHOLDER.first_cell as usize
            }
            Shown::Placeholder => Slot::PLACEHOLDER.first_cell as usize,
            Shown::Pending => Slot::PENDING.first_cell as usize,
        });
    }

    let runs: Vec<Run> = members.iter().map(|cells| run_of(cells)).collect();
    let layout = Layout::new(&runs, gpu.max_layers);
    let slot_of = |member: usize| Slot { first_cell: layout.firsts[member], makeup: members[member].makeup };
    let slots = shown_members.into_iter().map(slot_of).collect();
    Atlas { image: paint(&members, &layout, gpu), is_packed: layout.is_packed, slots, first_excess }
}

fn paint(members: &[&Cells], layout: &Layout, gpu: Gpu) -> Image {
    let levels = members.iter().map(|cells| cells.width.ilog2() + 1).fold(1, u32::max);
    let layer_length = level_start(layout.side, levels);
    let mut texels = vec![[0_u8; 4]; layer_length * layout.layers as usize];
    for (cells, &first) in members.iter().zip(&layout.firsts) {
        for (chain, cell) in cells.texels.chunks(chain_length(cells.width)).zip(first..) {
            let place = layout.place(cell);
            let layer = &mut texels[place.layer as usize * layer_length..][..layer_length];
            copy_cell(chain, cells.width, &place, layer, layout.side);
        }
    }

    let size = Extent3d { width: layout.side, height: layout.side, depth_or_array_layers: layout.layers };
    let mut image = Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, default());
    image.data = Some(texels.into_flattened());
    image.texture_descriptor.mip_level_count = levels;
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..default() });
    // The sampler's anisotropy would reach into the next cell of a packed layer.
    let anisotropy_clamp = if layout.is_packed { 1 } else { gpu.anisotropy };
    // Anisotropy needs linear filtering; the shader keeps texels sharp up close.
    let mut sampler = ImageSamplerDescriptor { anisotropy_clamp, ..ImageSamplerDescriptor::linear() };
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// The texels before a mipmap of a square that is `width` wide.
fn level_start(width: u32, level: u32) -> usize {
    (0..level).map(|larger| ((width >> larger) as usize).pow(2)).sum()
}

/// Copies each mipmap of a cell into that of its layer. Where the place is wider than the cell, texels are repeated.
fn copy_cell(chain: &[[u8; 4]], own_width: u32, place: &Place, layer: &mut [[u8; 4]], side: u32) {
    for level in 0..=place.width.ilog2() {
        let (width, corner) = (place.width >> level, place.corner >> level);
        let source_width = width.min(own_width);
        let zoom = (width / source_width) as usize;
        let source = &chain[level_start(own_width, (own_width / source_width).ilog2())..];
        let target = &mut layer[level_start(side, level)..];
        for y in 0..width {
            let source_row = &source[y as usize / zoom * source_width as usize..];
            let row = &mut target[((corner.y + y) * (side >> level) + corner.x) as usize..][..width as usize];
            for (stretch, &texel) in row.chunks_mut(zoom).zip(source_row) {
                stretch.fill(texel);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::texels;

    fn noise(rng: &mut fastrand::Rng) -> Frames {
        let width = 4 << rng.u32(..5);
        let size = Extent3d { width, height: width * rng.u32(1..4), depth_or_array_layers: 1 };
        let bytes = (0..size.width * size.height).flat_map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]).collect();
        let image = Image::new(size, TextureDimension::D2, bytes, TextureFormat::Rgba8UnormSrgb, default());
        Frames::from_images(&[image], texels::read).unwrap()
    }

    #[test]
    fn each_place_holds_its_frame_as_if_it_were_made_at_that_width() {
        let mut rng = fastrand::Rng::with_seed(6);
        let originals: Vec<Frames> = (0..12).map(|_| noise(&mut rng)).collect();
        let shown: Vec<Shown> = originals.iter().map(|color| Shown::Cells(Cells::without_maps(color).into())).collect();
        for (max_layers, is_packed) in [(256, false), (8, true), (4, true)] {
            let atlas = assemble(&shown, Gpu { max_layers, anisotropy: 1 });
            assert_eq!(atlas.is_packed, is_packed);
            let (side, levels) = (atlas.image.width(), atlas.image.texture_descriptor.mip_level_count);
            let layout = Layout { side, layers: max_layers, is_packed, firsts: Vec::new() };
            let array = atlas.image.data.as_ref().unwrap().as_chunks::<4>().0;
            for (original, slot) in originals.iter().zip(&atlas.slots) {
                let mut found: Vec<u8> = Vec::new();
                for Place { layer, corner, width } in (0..original.count()).map(|n| layout.place(slot.first_cell + n)) {
                    for level in 0..=width.ilog2() {
                        let start = layer as usize * level_start(side, levels) + level_start(side, level);
                        for index in 0..(width >> level).pow(2) {
                            let at = (corner >> level) + UVec2::new(index % (width >> level), index / (width >> level));
                            found.extend(array[start + (at.y * (side >> level) + at.x) as usize]);
                        }
                    }
                }
                let expected = original.layers(layout.place(slot.first_cell).width);
                assert_eq!(found.len(), expected.len());
                assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "in {max_layers} layers");
            }
        }
    }
}
