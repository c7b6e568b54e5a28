//! Draws cracks over the faces of a block.

use super::{
    OnBlock,
    material::{CrackMaterial, PropMaterials},
    mesh,
    on_block::world_of,
    pieces::{self, Piece},
};
use crate::{
    access::{ReadVoxels, Voxels},
    block::{Biome, Layer},
    coords::BlockPos,
    world::InWorld,
};
use bevy::{
    asset::uuid_handle,
    mesh::MeshTag,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

const BUILT_IN: Handle<Image> = uuid_handle!("6f1d3c52-8a47-4be9-9d20-c4a7e15b0f83");
const STAGES: u8 = 8;
/// The stage in which each texel cracks.
const PATTERN: [&[u8; 16]; 16] = [
    b"..6......5....7.",
    b"...5.....5...6..",
    b"7..5....4...65..",
    b".66.4...4..4....",
    b"....43..3.34...7",
    b".....3.2..2..66.",
    b"..7...21.12.5...",
    b".6.....00...4...",
    b"55.4.21001.3....",
    b"..4.33..1.223...",
    b"..5....2.....445",
    b".6.....2..6...6.",
    b"7.....3.45.7..7.",
    b".....43...6.....",
    b"...65..6...7....",
    b"..7.5...7.......",
];
const CRACK: [u8; 4] = [56, 56, 56, 255];
/// The edge below a crack catches the light, which is all that shows on a dark block.
const LIP: [u8; 4] = [156, 156, 156, 255];
/// The wind repeats after this many blocks. See `shaders/patterns.wgsl`.
const WIND_PERIOD: i32 = 64;

/// Cracks the block that this entity is [on](OnBlock): from 0, which is whole, to 1, which is about to break.
///
/// They lie on the faces that are drawn, spare the holes of a cutout, and wave with it. They take over the entity's
/// [`Mesh3d`] and [`MeshTag`], so an outline needs an entity of its own.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(OnBlock, MeshTag)]
#[cfg_attr(feature = "picking", require(Pickable = Pickable::IGNORE))]
pub struct BlockCracks(pub f32);

/// What all [`BlockCracks`] look like: a column of squares, one for each stage, the slightest on top.
///
/// It scales the block's colours. Middle grey and transparent texels change nothing, darker ones darken, and lighter
/// ones lighten. The default has eight stages.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
pub struct CrackTexture(pub Handle<Image>);

impl Default for CrackTexture {
    fn default() -> Self {
        Self(BUILT_IN)
    }
}

/// What the mesh of some cracks was made from.
#[derive(Component, PartialEq)]
pub(super) struct Fitted {
    pieces: Vec<Piece>,
    /// The id of a face can pass to another when this rises.
    look_revision: u64,
}

pub(super) fn plugin(app: &mut App) {
    let mut images = app.world_mut().resource_mut::<Assets<Image>>();
    images.insert(&BUILT_IN, draw_stages()).expect("an id that is a UUID has no generation to be out of date");
}

fn draw_stages() -> Image {
    let mut texels = Vec::new();
    for stage in 0..STAGES {
        let is_cracked = |x: usize, y: usize| (b'0'..=b'0' + stage).contains(&PATTERN[y][x]);
        for (x, y) in (0..16).flat_map(|y| (0..16).map(move |x| (x, y))) {
            let is_lip = y > 0 && is_cracked(x, y - 1);
            texels.extend(match (is_cracked(x, y), is_lip) {
                (true, _) => CRACK,
                (false, true) => LIP,
                (false, false) => [0; 4],
            });
        }
    }
    let size = Extent3d { width: 16, height: 16 * u32::from(STAGES), depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, texels, TextureFormat::Rgba8UnormSrgb, default())
}

pub(super) fn fit(
    mut cracks: Query<(Entity, &BlockCracks, &OnBlock, Option<&InWorld>, Option<&Fitted>, &mut MeshTag)>,
    (voxels, materials): (Voxels, Res<PropMaterials>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    for (entity, &BlockCracks(progress), on_block, in_world, fitted, mut tag) in &mut cracks {
        let (world, tables) = (world_of(&voxels, in_world), voxels.registry().tables());
        let mut wanted = Fitted { pieces: Vec::new(), look_revision: tables.look_revision };
        if let Some(pos) = on_block.0.filter(|_| progress > 0.0) {
            wanted.pieces = pieces::in_world(world, &tables, pos);
            tag.set_if_neq(tag_of(progress, world.light(pos).map_or(0, |light| light.sky()), pos));
        }
        if fitted != Some(&wanted) {
            let has_holes = wanted.pieces.iter().any(|piece| piece.layer == Layer::Cutout);
            let material = if has_holes { &materials.cutout_cracks } else { &materials.whole_cracks };
            let mesh = meshes.add(mesh::build(&tables, &wanted.pieces, Biome::default(), Vec3::ZERO));
            commands.entity(entity).try_insert((Mesh3d(mesh), MeshMaterial3d(material.clone()), wanted));
        }
    }
}

/// A byte of progress, and then what the wind depends on: 4 bits of sky light, and 6 for each axis.
fn tag_of(progress: f32, sky: u8, pos: BlockPos) -> MeshTag {
    let cell = pos.as_ivec3().rem_euclid(IVec3::splat(WIND_PERIOD)).as_uvec3();
    let progress = (progress * 256.0).min(255.0) as u32;
    MeshTag(progress | (u32::from(sky) << 8) | (cell.x << 12) | (cell.y << 18) | (cell.z << 24))
}

pub(super) fn clear(removed: On<Remove, BlockCracks>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(Mesh3d, MeshMaterial3d<CrackMaterial>, Fitted)>();
}
