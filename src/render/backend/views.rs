//! Keeps a list for each camera and each view of a light, and sends the lists to the GPU.

use super::scene::TerrainScene;
use crate::{
    render::{
        DrawStats, ViewStats,
        lists::{self, QUADS_PER_SIGNPOST, Role, RunList, SeenWorld, SliceTable, Stretch, Viewer},
        stats::FrameStats,
    },
    schedule::work_span,
};
use bevy::{
    camera::visibility::RenderLayers,
    core_pipeline::core_3d::Transparent3d,
    ecs::entity::EntityHashMap,
    pbr::{ExtractedPointLight, LightEntity, Shadow},
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        render_asset::RenderAssets,
        render_phase::{ViewBinnedRenderPhases, ViewSortedRenderPhases},
        render_resource::BufferId,
        renderer::RenderQueue,
        storage::GpuShaderBuffer,
        view::ExtractedView,
    },
};
use core::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};
use std::sync::Arc;

const WORD_BYTES: usize = size_of::<u32>();

/// By the view's entity in the render world.
#[derive(Resource, Default)]
pub(super) struct ViewLists(EntityHashMap<ViewList>);

impl ViewLists {
    pub fn get(&self, view: Entity) -> Option<&ViewList> {
        self.0.get(&view)
    }
}

/// All that a list depends on. It is kept for as long as this stays the same.
#[derive(PartialEq)]
struct Inputs {
    /// The camera or the light, in the main world.
    owner: Entity,
    viewer: Viewer,
    worlds: Vec<SeenWorld>,
    table_revision: u64,
}

pub(super) struct ViewList {
    inputs: Inputs,
    runs: Arc<RunList>,
    /// The buffer that has it, and its first word there.
    place: Option<(BufferId, u32)>,
    /// What has been drawn from it in this frame.
    draws: AtomicUsize,
    quads: AtomicUsize,
}

impl ViewList {
    fn build(inputs: Inputs, table: &SliceTable) -> Self {
        let runs = work_span!("voxel_build_list").in_scope(|| lists::build(&inputs.viewer, &inputs.worlds, table));
        Self { inputs, runs: Arc::new(runs), place: None, draws: default(), quads: default() }
    }

    fn is_shadow(&self) -> bool {
        self.inputs.viewer.role != Role::Camera
    }

    /// Its stretches in order, with their quads numbered as the vertex shader wants them. None while it is not sent.
    pub fn stretches(&self) -> impl Iterator<Item = (Entity, Range<u32>)> {
        self.runs.stretches.iter().filter_map(|Stretch { anchor, quads }| {
            let (_, first_word) = self.place?;
            let first_quad = first_word * QUADS_PER_SIGNPOST;
            Some((*anchor, first_quad + quads.start..first_quad + quads.end))
        })
    }

    pub fn count_draw(&self, quads: u32) {
        self.draws.fetch_add(1, Relaxed);
        self.quads.fetch_add(quads as usize, Relaxed);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<ViewLists>()
        .add_systems(Render, (build, send).chain().in_set(RenderSystems::PrepareResources))
        .add_systems(Render, report.in_set(RenderSystems::Cleanup));
}

fn build(
    mut lists: ResMut<ViewLists>,
    scene: Res<TerrainScene>,
    table: Res<SliceTable>,
    views: Query<(Entity, &ExtractedView, Option<&LightEntity>, Option<&RenderLayers>)>,
    lamps: Query<&ExtractedPointLight>,
    camera_phases: Res<ViewSortedRenderPhases<Transparent3d>>,
    shadow_phases: Res<ViewBinnedRenderPhases<Shadow>>,
) {
    let mut earlier = core::mem::take(&mut lists.0);
    for (entity, view, light, layers) in &views {
        let id = view.retained_view_entity;
        // The views of 2D cameras and of the interface have neither.
        if !camera_phases.contains_key(&id) && !shadow_phases.contains_key(&id) {
            continue;
        }
        let role = match light {
            None => Role::Camera,
            Some(LightEntity::Directional { .. }) => Role::Sun,
            Some(LightEntity::Point { light_entity, .. } | LightEntity::Spot { light_entity }) => {
                let Ok(lamp) = lamps.get(*light_entity) else { continue };
                Role::Lamp { range: lamp.range }
            }
        };
        let owner = id.main_entity.id();
        let camera = (role == Role::Camera).then_some(owner);
        let worlds = scene.seen_by(camera, layers.unwrap_or_default());
        let inputs = Inputs { owner, viewer: viewer_of(view, role), worlds, table_revision: table.revision() };
        let kept = earlier.remove(&entity).filter(|list| list.inputs == inputs);
        lists.0.insert(entity, kept.unwrap_or_else(|| ViewList::build(inputs, &table)));
    }
}

fn viewer_of(view: &ExtractedView, role: Role) -> Viewer {
    let global_from_view = view.world_from_view.affine();
    let composed = || view.clip_from_view * Mat4::from(global_from_view.inverse());
    Viewer {
        role,
        global_from_view,
        clip_from_view: view.clip_from_view,
        clip_from_global: view.clip_from_world.unwrap_or_else(composed),
        inverts_culling: view.invert_culling,
    }
}

/// Lays the lists end to end in their buffer, and writes those that are new or have moved.
fn send(
    mut lists: ResMut<ViewLists>,
    scene: Res<TerrainScene>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    queue: Res<RenderQueue>,
) {
    let Some(GpuShaderBuffer { buffer, .. }) = buffers.get(scene.list_buffer) else {
        lists.0.values_mut().for_each(|list| list.place = None);
        return;
    };
    let mut in_order: Vec<_> = lists.0.iter_mut().filter(|(_, list)| !list.runs.words.is_empty()).collect();
    // If room runs out, shadows go first.
    in_order.sort_unstable_by_key(|(view, list)| (list.is_shadow(), **view));
    let mut used_words = 0;
    let mut placed = Vec::new();
    for (_, list) in in_order {
        let end = used_words + list.runs.words.len();
        if (end * WORD_BYTES) as u64 > buffer.size() {
            warn_once!("a view has lost its terrain for a frame or more: the views together see too many quads");
            list.place = None;
            continue;
        }
        let place = Some((buffer.id(), used_words as u32));
        placed.push(Placed { first_word: used_words, words: &list.runs.words, is_sent: list.place == place });
        list.place = place;
        used_words = end;
    }
    // Each write allocates a staging buffer, which costs more than the bytes do.
    for neighbors in placed.chunk_by(|a, b| a.is_sent == b.is_sent).filter(|lists| !lists[0].is_sent) {
        let words = neighbors.iter().map(|list| list.words).collect::<Vec<_>>().concat();
        queue.write_buffer(buffer, (neighbors[0].first_word * WORD_BYTES) as u64, bytemuck::cast_slice(&words));
    }
}

struct Placed<'a> {
    first_word: usize,
    words: &'a [u32],
    is_sent: bool,
}

fn report(lists: Res<ViewLists>, scene: Res<TerrainScene>, stats: Res<DrawStats>) {
    let mut frame = FrameStats::default();
    for list in lists.0.values() {
        let entity = list.inputs.owner;
        frame.list_bytes += (list.runs.words.len() * WORD_BYTES) as u64;
        frame.views.push(ViewStats {
            entity,
            is_shadow: list.is_shadow(),
            draws: list.draws.swap(0, Relaxed),
            quads: list.quads.swap(0, Relaxed),
            awaits_cave_culling: !list.is_shadow() && scene.sights_of(entity).is_some_and(|sights| sights.is_busy),
            list: list.runs.clone(),
        });
    }
    stats.publish(frame);
}
