//! Builds the list of one view.

use super::{
    facing::Facing,
    outlook::{Outlook, Role, Viewer},
    runs::{RunList, RunWriter},
    slices::{Region, Slice, SliceTable, WorldId},
    vantage::Vantage,
};
use crate::{block::Layer, render::caves::Sight};
use bevy::{
    math::{Affine3A, FloatOrd},
    prelude::*,
};

/// A world, with what one view draws of it.
#[derive(Clone, PartialEq)]
pub(in crate::render) struct SeenWorld {
    pub id: WorldId,
    pub global_from_local: Affine3A,
    pub subchunk_width: u32,
    /// A slice whose anchor is not among them is left out.
    pub anchors: Vec<SeenAnchor>,
    /// Without one, no cave is hidden.
    pub sight: Option<Sight>,
}

/// The entity that draws a world's slices of one layer in one page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct SeenAnchor {
    pub entity: Entity,
    pub page: usize,
    pub layer: Layer,
    /// Its slices are drawn back to front, among those of all other blended anchors.
    pub is_blended: bool,
    /// Its shader may turn quads, so that those which face away come into view.
    pub moves_vertices: bool,
}

/// A slice that is in view.
struct Pick<'a> {
    slice: &'a Slice,
    anchor: Entity,
    facing: Facing,
}

impl Pick<'_> {
    fn write(&self, writer: &mut RunWriter) {
        writer.push_slice(self.anchor, self.slice, self.slice.sections.ranges(self.facing));
    }
}

/// An anchor that is not blended gets at most one stretch, which runs roughly from front to back.
pub(in crate::render) fn build(viewer: &Viewer, worlds: &[SeenWorld], table: &SliceTable) -> RunList {
    let by_world: Vec<_> = worlds.iter().map(|world| pick_slices(viewer, world, table)).collect();
    let mut writer = RunWriter::with_capacity(by_world.iter().flatten().map(Vec::len).sum());
    let mut blended = Vec::new();
    for (world, by_anchor) in worlds.iter().zip(by_world) {
        let vantage = Vantage::new(viewer, world.global_from_local);
        for (anchor, picks) in world.anchors.iter().zip(by_anchor) {
            if anchor.is_blended && viewer.role == Role::Camera {
                let rank = |slice: &Slice| blending_rank(viewer, world, &vantage, slice);
                blended.extend(picks.into_iter().map(|pick| (rank(pick.slice), pick)));
            } else {
                picks.iter().for_each(|pick| pick.write(&mut writer));
            }
        }
    }
    blended.sort_by_key(|(rank, _)| *rank);
    blended.iter().for_each(|(_, pick)| pick.write(&mut writer));
    writer.finish()
}

/// The slices in view, for each of the world's anchors.
fn pick_slices<'a>(viewer: &Viewer, world: &SeenWorld, table: &'a SliceTable) -> Vec<Vec<Pick<'a>>> {
    let vantage = Vantage::new(viewer, world.global_from_local);
    let outlook = Outlook::new(viewer, vantage.global_from_near);
    let bounds_of = |region: &Region| vantage.bounds(region.corner, region.bounds);
    let mut regions: Vec<_> = table.regions(world.id).filter(|region| outlook.touches(bounds_of(region))).collect();
    // What is drawn first spares shading what it covers.
    regions.sort_by_cached_key(|region| FloatOrd(vantage.depth_of(viewer, bounds_of(region).center())));

    let mut by_anchor: Vec<Vec<Pick>> = world.anchors.iter().map(|_| Vec::new()).collect();
    for region in regions {
        let is_all_in_view = outlook.contains(bounds_of(region));
        let corner = vantage.point(region.corner);
        for slice in &region.slices {
            let bounds = slice.bounds.moved(corner);
            if is_in_hidden_cave(slice, world) || !(is_all_in_view || outlook.touches(bounds)) {
                continue;
            }
            let draws_it = |anchor: &SeenAnchor| anchor.page == slice.page && anchor.layer == slice.id.layer;
            let Some(index) = world.anchors.iter().position(draws_it) else { continue };
            let anchor = &world.anchors[index];
            let facing = if anchor.moves_vertices { Facing::ALL } else { outlook.facing(bounds) };
            by_anchor[index].push(Pick { slice, anchor: anchor.entity, facing });
        }
    }
    by_anchor
}

fn is_in_hidden_cave(slice: &Slice, world: &SeenWorld) -> bool {
    !slice.id.is_horizon && world.sight.as_ref().is_some_and(|sight| !sight.may_see_any(slice.tiles))
}

/// Lower ranks are drawn first. The horizon lies behind all near terrain, wherever the centre of a patch is.
fn blending_rank(viewer: &Viewer, world: &SeenWorld, vantage: &Vantage, slice: &Slice) -> (bool, FloatOrd) {
    let center = if slice.id.is_horizon {
        vantage.bounds(slice.id.corner(), slice.bounds).center()
    } else {
        vantage.point(slice.id.origin.as_ivec3()) + world.subchunk_width as f32 / 2.0
    };
    (!slice.id.is_horizon, FloatOrd(-vantage.depth_of(viewer, center)))
}
