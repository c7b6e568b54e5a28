//! Carries the pool's writes to the GPU.

use super::{QuadPool, pool::Write, proxies::Proxies, residents::Residents};
use bevy::{
    prelude::*,
    render::{
        MainWorld, Render, RenderApp, RenderStartup, RenderSystems,
        render_asset::{RenderAssets, prepare_assets},
        renderer::RenderQueue,
        storage::GpuShaderBuffer,
    },
};

#[derive(Resource, Default)]
struct Uploads {
    writes: Vec<Write>,
    /// The device is new, perhaps after a lost one, so its pages hold nothing.
    is_blank: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Uploads>()
        .add_systems(RenderStartup, |mut uploads: ResMut<Uploads>| uploads.is_blank = true)
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, write.in_set(RenderSystems::PrepareAssets).after(prepare_assets::<GpuShaderBuffer>));
}

fn extract(mut main: ResMut<MainWorld>, mut uploads: ResMut<Uploads>) {
    main.try_resource_scope(|main, mut pool: Mut<QuadPool>| {
        if core::mem::take(&mut uploads.is_blank) {
            uploads.writes.clear();
            pool.writes.clear();
            for resident in main.resource::<Residents>().iter() {
                pool.write(&resident.lease, resident.layer_mesh.words.clone());
            }
            for directory in main.resource::<Proxies>().directories() {
                pool.write(&directory.lease, directory.words.clone());
            }
        }
        uploads.writes.append(&mut pool.writes);
    });
}

fn write(mut uploads: ResMut<Uploads>, buffers: Res<RenderAssets<GpuShaderBuffer>>, queue: Res<RenderQueue>) {
    uploads.writes.retain(|write| {
        let Some(page) = buffers.get(write.buffer) else { return true };
        queue.write_buffer(&page.buffer, u64::from(write.first_word) * 4, bytemuck::cast_slice(&write.words));
        false
    });
}
