//! Sends the registry's faces and biome colours to the GPU.
//!
//! They share a buffer, which leaves one more to a game's shaders. It has rows of four words: one that starts with the
//! first row of the colours, six for each face, and three for each biome.

use super::{
    lists::FaceGroups,
    material::SharedBindings,
    textures::{Slot, TextureArray},
};
use crate::block::{BlockRegistry, FaceDef, Tables, TextureOptions, Tint, Waving};
use bevy::{prelude::*, render::storage::ShaderBuffer};
use std::sync::Arc;

/// These follow the flags of [`FaceDef`], as in `shaders/quads.wgsl`. Two bits hold the tint, plus one.
const TINT_SHIFT: u32 = 12;
const HAS_HOLES: u32 = 1 << 14;
const HAS_RELIEF: u32 = 1 << 15;
const HAS_FINISH: u32 = 1 << 16;
const VARIES: u32 = 1 << 17;
const WAVES_ROOTED: u32 = 1 << 18;
const WAVES_WHOLE: u32 = 1 << 19;
/// The last byte holds the flow speed.
const SPEED_SHIFT: u32 = 24;
const SPEED_STEPS_PER_BLOCK: f32 = 16.0;

const ROW_BYTES: usize = 16;
const LEAST_BUFFER_BYTES: usize = 4096;
const DEFAULT_FRAME_SECONDS: f32 = 0.1;
/// In blocks a second.
const DEFAULT_FLOW_SPEED: f32 = 0.75;

/// A face with its texture looked up: `texture` is its first cell, and `padding` its animation.
fn resolve(face: &FaceDef, tables: &Tables, array: &TextureArray) -> FaceDef {
    let (options, slot) = (&tables.textures[face.texture as usize].options, array.slot(face.texture));
    let frame_seconds = array.frame_seconds(face.texture).or(options.frame_seconds);
    FaceDef {
        texture: slot.first_cell,
        flags: face.flags | texture_flags(face, options, slot),
        // A map says which texels glow, so the others must not.
        emission: if slot.makeup.has_emission_map { 0.0 } else { face.emission },
        padding: [slot.makeup.frames as f32, frame_seconds.unwrap_or(DEFAULT_FRAME_SECONDS)],
        color: if slot.is_placeholder() { [1.0; 4] } else { face.color },
        ..*face
    }
}

fn texture_flags(face: &FaceDef, options: &TextureOptions, slot: Slot) -> u32 {
    // A placeholder must stay loud.
    if slot.is_placeholder() {
        return 0;
    }
    let tint = face.tint().or(options.tint);
    let waving = match options.waves {
        Some(waving) => waving,
        None if face.has(FaceDef::PLANT) => Waving::Rooted,
        None if tint == Some(Tint::Foliage) => Waving::Whole,
        None => Waving::Never,
    };
    let switches = [
        (HAS_HOLES, slot.makeup.has_holes),
        (HAS_RELIEF, slot.makeup.has_relief),
        (HAS_FINISH, slot.makeup.has_finish),
        (VARIES, options.varies.unwrap_or(matches!(tint, Some(Tint::Grass | Tint::Foliage)))),
        (WAVES_ROOTED, waving == Waving::Rooted),
        (WAVES_WHOLE, waving == Waving::Whole),
    ];
    let tint = tint.map_or(0, |tint| tint as u32 + 1);
    let speed = (options.flow_speed.unwrap_or(DEFAULT_FLOW_SPEED) * SPEED_STEPS_PER_BLOCK).ceil() as u32;
    let fields = (tint << TINT_SHIFT) | (speed << SPEED_SHIFT);
    switches.into_iter().fold(fields, |flags, (flag, is_on)| flags | (flag * u32::from(is_on)))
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
    let size = bytes.len().max(LEAST_BUFFER_BYTES).next_power_of_two() as u64;
    buffer.resize(size);
    let id = shared.tables.id();
    shared.replacements += u64::from(buffers.get(id).is_none_or(|old| old.buffer_description.size != size));
    buffers.insert(id, buffer)?;
    shared.face_groups = Arc::new(FaceGroups::new(&tables.faces));
    Ok(())
}
