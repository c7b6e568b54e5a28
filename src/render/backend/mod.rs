//! All that runs in the render world. The calls into the internals of Bevy's renderer are here, and in the materials.
//!
//! In each frame [`upload`] brings the pool and the slice table up to date, [`scene`] copies the anchors, [`views`]
//! builds and sends the lists, and [`draw`] and [`phase`] draw them.

mod draw;
mod phase;
mod scene;
mod upload;
mod views;

use super::DrawStats;
use bevy::{
    pbr::Material,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems, erased_render_asset::prepare_erased_assets, render_asset::prepare_assets,
        storage::GpuShaderBuffer, texture::GpuImage,
    },
};
use core::hash::Hash;

pub(super) fn plugin(app: &mut App) {
    let stats = app.world().resource::<DrawStats>().clone();
    app.sub_app_mut(RenderApp).insert_resource(stats);
    app.add_plugins((upload::plugin, scene::plugin, views::plugin, draw::plugin, phase::plugin));
}

/// Bevy does not order these, and a material that is prepared first would bind last frame's buffers.
pub(super) fn prepare_after_bindings<M: Material<Data: Clone + Eq + Hash>>(app: &mut App) {
    let fence = (|| {}).after(prepare_assets::<GpuShaderBuffer>).after(prepare_assets::<GpuImage>);
    let materials = prepare_erased_assets::<MeshMaterial3d<M>>;
    app.sub_app_mut(RenderApp).add_systems(Render, fence.before(materials).in_set(RenderSystems::PrepareAssets));
}
