//! Writes slices into the pool's pages, and keeps the slice table in step with them.

use crate::render::{
    QuadPool,
    lists::{FaceGroups, Slice, SliceTable, write_slice},
    material::SharedBindings,
    residents::{Residents, SliceChange, SliceUpload},
};
use bevy::{
    prelude::*,
    render::{
        MainWorld, Render, RenderApp, RenderStartup, RenderSystems,
        render_asset::{RenderAssets, prepare_assets},
        render_resource::Buffer,
        renderer::RenderQueue,
        storage::GpuShaderBuffer,
    },
};
use std::sync::Arc;

#[derive(Resource, Default)]
struct Uploads {
    changes: Vec<SliceChange>,
    face_groups: Arc<FaceGroups>,
    /// The device is new, perhaps after a lost one, so its pages hold nothing.
    is_blank: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<Uploads>()
        .init_resource::<SliceTable>()
        .add_systems(RenderStartup, |mut uploads: ResMut<Uploads>| uploads.is_blank = true)
        .add_systems(ExtractSchedule, extract)
        .add_systems(Render, write.in_set(RenderSystems::PrepareAssets).after(prepare_assets::<GpuShaderBuffer>));
}

fn extract(mut main: ResMut<MainWorld>, mut uploads: ResMut<Uploads>, mut table: ResMut<SliceTable>) {
    uploads.changes.append(&mut main.resource_mut::<Residents>().outbox);
    uploads.face_groups = main.resource::<SharedBindings>().face_groups.clone();
    if let Some(pool) = main.get_resource::<QuadPool>()
        && core::mem::take(&mut uploads.is_blank)
    {
        table.clear();
        uploads.changes = main.resource::<Residents>().iter().map(|resident| resident.upload(pool)).collect();
    }
}

fn write(
    uploads: ResMut<Uploads>,
    mut table: ResMut<SliceTable>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    queue: Res<RenderQueue>,
) {
    let uploads = uploads.into_inner();
    let mut pending = PendingWrite::default();
    let mut done = 0;
    for change in &uploads.changes {
        match change {
            SliceChange::Remove(id) => table.remove(id),
            SliceChange::Put(SliceUpload { id, page, buffer, address, layer_mesh }) => {
                // Later changes may use the same range, so they all wait for a page that is not ready.
                let Some(target) = buffers.get(*buffer) else { break };
                pending.go_to(&target.buffer, *address, &queue);
                let sections = write_slice(id, layer_mesh, &uploads.face_groups, &mut pending.words);
                table.insert(Slice::new(*id, *page, *address, layer_mesh.bounds, sections));
            }
        }
        done += 1;
    }
    pending.send(&queue);
    uploads.changes.drain(..done);
}

/// Slices that lie end to end in a page, as most new ones do. Each write has a fixed cost, so they go as one.
#[derive(Default)]
struct PendingWrite<'a> {
    page: Option<&'a Buffer>,
    first_word: u32,
    words: Vec<u32>,
}

impl<'a> PendingWrite<'a> {
    /// Makes the next word land at `address`.
    fn go_to(&mut self, page: &'a Buffer, address: u32, queue: &RenderQueue) {
        let is_same_page = self.page.is_some_and(|known| known.id() == page.id());
        if !is_same_page || self.first_word + self.words.len() as u32 != address {
            self.send(queue);
            self.page = Some(page);
            self.first_word = address;
        }
    }

    fn send(&mut self, queue: &RenderQueue) {
        if let Some(page) = self.page.take() {
            queue.write_buffer(page, u64::from(self.first_word) * 4, bytemuck::cast_slice(&self.words));
        }
        self.words.clear();
    }
}
