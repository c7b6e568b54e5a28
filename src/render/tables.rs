//! Sends the registry's faces and biome colours to the GPU.
//!
//! They share a buffer, which leaves one more to a game's shaders. It has rows of four words: one that starts with the
//! first row of the colours, six for each face, and three for each biome.

use super::{lists::FaceGroups, material::SharedBindings, textures::TextureArray};
use crate::block::{BlockRegistry, FaceDef, Tables};
use bevy::{prelude::*, render::storage::ShaderBuffer};
use std::sync::Arc;

/// These follow the flags of [`FaceDef`], as in `shaders/quads.wgsl`. Two bits hold the tint, plus one.
const TINT_SHIFT: u32 = 4;
const HAS_HOLES: u32 = 64;
const ROW_BYTES: usize = 16;
const DEFAULT_FRAME_SECONDS: f32 = 0.1;

/// A face with its texture looked up: `texture` is its first layer, and `padding` its animation.
fn resolve(face: &FaceDef, tables: &Tables, array: &TextureArray) -> FaceDef {
    let (entry, slot) = (&tables.textures[face.texture as usize], array.slot(face.texture));
    // A placeholder must stay loud.
    let tint = entry.tint.filter(|_| !slot.is_placeholder()).map_or(0, |tint| tint as u32 + 1);
    FaceDef {
        texture: slot.first_layer,
        flags: face.flags | tint << TINT_SHIFT | (HAS_HOLES * u32::from(slot.has_holes)),
        padding: [slot.frames as f32, entry.frame_seconds.unwrap_or(DEFAULT_FRAME_SECONDS)],
        color: if slot.is_placeholder() { [1.0; 4] } else { face.color },
        ..*face
    }
}

pub(super) fn upload(
    registry: Res<BlockRegistry>,
    array: Res<TextureArray>,
    mut shared: ResMut<SharedBindings>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut uploaded: Local<Option<(u64, u64)>>,
) -> Result {
    let tables = registry.tables();
    let revisions = (tables.revision, array.revision);
    if uploaded.replace(revisions) == Some(revisions) {
        return Ok(());
    }
    let faces: Vec<_> = tables.faces.iter().map(|face| resolve(face, &tables, &array)).collect();
    let biomes: Vec<_> = tables.biomes.iter().flat_map(|biome| biome.colors.map(LinearRgba::to_f32_array)).collect();
    let first_biome_row = 1 + size_of_val(faces.as_slice()) / ROW_BYTES;
    let header = [first_biome_row as u32, 0, 0, 0];
    let parts: [&[u8]; 3] =
        [bytemuck::cast_slice(&header), bytemuck::cast_slice(&faces), bytemuck::cast_slice(&biomes)];
    let bytes = parts.concat();

    let mut buffer = ShaderBuffer::new(&bytes, default());
    // A buffer of the same size is rewritten in place, so spare room spares the materials.
    let size = bytes.len().max(4096).next_power_of_two() as u64;
    buffer.resize(size);
    let id = shared.tables.id();
    shared.replacements += u64::from(buffers.get(id).is_none_or(|old| old.buffer_description.size != size));
    buffers.insert(id, buffer)?;
    shared.face_groups = Arc::new(FaceGroups::new(&tables.faces));
    Ok(())
}
