//! Reads MagicaVoxel files.

mod chunks;
mod scene;

use super::Parsed;
use crate::prefab::{Prefab, PrefabError, PrefabState};
use bevy::math::I64Vec3;
use chunks::VoxFile;
use std::sync::Arc;

pub(super) const MAGIC: &[u8] = b"VOX ";

pub(super) fn read(bytes: &[u8]) -> Parsed<Prefab> {
    let file = VoxFile::parse(bytes)?;
    let instances = scene::visible_instances(&file)?;
    let voxels = || instances.iter().flat_map(|instance| instance.voxels());
    let bounds = voxels().map(|(pos, _)| (pos, pos)).reduce(|(low, high), (pos, _)| (low.min(pos), high.max(pos)));
    let (low, high): (I64Vec3, I64Vec3) =
        bounds.ok_or_else(|| PrefabError::Unsupported("it has no visible voxel".to_owned()))?;
    let mut prefab = Prefab::of_declared_size(high - low + 1)?;

    let palette = Arc::make_mut(&mut prefab.palette);
    for (&color, &material) in file.colors.iter().zip(&file.materials) {
        palette.push(Some(PrefabState::of_color(color, material)))?;
    }
    // Shaft by shaft, from the bottom up. The sort is stable, so the later of two voxels in one cell still wins.
    let mut cells: Vec<_> = voxels().map(|(pos, entry)| ((pos - low).as_u16vec3(), entry)).collect();
    cells.sort_by_key(|(pos, _)| (pos.z, pos.x, pos.y));
    let shafts = Arc::make_mut(&mut prefab.shafts);
    for stack in cells.chunk_by(|(a, _), (b, _)| (a.x, a.z) == (b.x, b.z)) {
        let shaft = shafts.shaft_mut(stack[0].0.x.into(), stack[0].0.z.into());
        for &(pos, entry) in stack {
            let y = i32::from(pos.y);
            shaft.paint(y..y + 1, Some(u16::from(entry)));
        }
    }
    Ok(prefab)
}
