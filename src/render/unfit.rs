//! Keeps texture files off a GPU that cannot hold them.
//!
//! Terrain reads its files on the CPU, but Bevy uploads every image, and ends the app if that fails. Loading them all
//! for the CPU alone would take them from a game that also shows them in its interface.

use super::textures::TextureArray;
use bevy::{asset::RenderAssetUsages, prelude::*, render::renderer::RenderDevice};

/// It must run after a frame's asset events are written, and before Bevy extracts the images that they name.
pub(super) fn keep_off_the_gpu(
    array: Res<TextureArray>,
    device: Res<RenderDevice>,
    mut images: ResMut<Assets<Image>>,
    mut events: MessageReader<AssetEvent<Image>>,
) {
    for event in events.read() {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } = *event
            && let Some(image) = images.get_mut_untracked(id)
            && !fits(image, &device)
            && array.has_file(id)
        {
            image.asset_usage = RenderAssetUsages::MAIN_WORLD;
        }
    }
}

fn fits(image: &Image, device: &RenderDevice) -> bool {
    let has_format = device.features().contains(image.texture_descriptor.format.required_features());
    has_format && image.size().max_element() <= device.limits().max_texture_dimension_2d
}
