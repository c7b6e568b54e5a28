//! The render world's copy of the worlds and their anchors. They are few, so it is made afresh in each frame.

use crate::{
    render::{
        anchors::Anchor,
        caves::{CameraSights, Sights},
        extension::Shading,
        lists::{SeenAnchor, SeenWorld, WorldId},
        material::SharedBindings,
    },
    world::ChunkMap,
};
use bevy::{
    asset::UntypedAssetId,
    camera::visibility::RenderLayers,
    ecs::entity::EntityHashSet,
    light::NotShadowCaster,
    math::Affine3A,
    prelude::*,
    render::{Extract, RenderApp, storage::ShaderBuffer},
};

#[derive(Resource, Default)]
pub(super) struct TerrainScene {
    worlds: Vec<SceneWorld>,
    sights: Sights,
    /// Those of all anchors, hidden or not.
    pub materials: Vec<UntypedAssetId>,
    /// The anchors that belong in the translucent phase, hidden or not.
    pub blended: EntityHashSet,
    pub list_buffer: AssetId<ShaderBuffer>,
}

struct SceneWorld {
    id: WorldId,
    global_from_local: Affine3A,
    subchunk_width: u32,
    /// Those that are not hidden.
    anchors: Vec<SceneAnchor>,
}

struct SceneAnchor {
    seen: SeenAnchor,
    layers: RenderLayers,
    casts_shadows: bool,
}

impl TerrainScene {
    pub fn sights_of(&self, camera: Entity) -> Option<&CameraSights> {
        self.sights.0.get(&camera)
    }

    /// What a view on `layers` draws. That of a light has no `camera`.
    pub fn seen_by(&self, camera: Option<Entity>, layers: &RenderLayers) -> Vec<SeenWorld> {
        let sights = camera.and_then(|camera| self.sights_of(camera));
        let mut seen = Vec::new();
        for world in &self.worlds {
            let anchors: Vec<_> = world
                .anchors
                .iter()
                .filter(|anchor| anchor.layers.intersects(layers) && (camera.is_some() || anchor.casts_shadows))
                .map(|anchor| anchor.seen)
                .collect();
            if anchors.is_empty() {
                continue;
            }
            seen.push(SeenWorld {
                id: world.id,
                global_from_local: world.global_from_local,
                subchunk_width: world.subchunk_width,
                anchors,
                sight: sights.and_then(|sights| sights.by_world.get(&world.id.entity)).cloned(),
            });
        }
        seen
    }
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp).init_resource::<TerrainScene>().add_systems(ExtractSchedule, extract);
}

fn extract(
    mut scene: ResMut<TerrainScene>,
    worlds: Extract<Query<(Entity, &ChunkMap, &GlobalTransform)>>,
    anchors: Extract<
        Query<(Entity, &Anchor, &Shading, &InheritedVisibility, Option<&RenderLayers>, Has<NotShadowCaster>)>,
    >,
    sights: Extract<Res<Sights>>,
    shared: Extract<Res<SharedBindings>>,
) {
    *scene = TerrainScene { sights: Sights(sights.0.clone()), list_buffer: shared.lists.id(), ..default() };
    for (entity, map, transform) in worlds.iter() {
        let Some(active) = &map.active else { continue };
        scene.worlds.push(SceneWorld {
            id: WorldId { entity, restarts: active.restarts },
            global_from_local: transform.affine(),
            subchunk_width: active.layout.width(),
            anchors: Vec::new(),
        });
    }
    scene.worlds.sort_unstable_by_key(|world| world.id.entity);

    for (entity, anchor, shading, visibility, layers, casts_no_shadows) in anchors.iter() {
        let Shading { material, is_blended, moves_vertices } = *shading;
        scene.materials.push(material);
        if is_blended {
            scene.blended.insert(entity);
        }
        if visibility.get()
            && let Ok(index) = scene.worlds.binary_search_by_key(&anchor.world, |world| world.id.entity)
        {
            scene.worlds[index].anchors.push(SceneAnchor {
                seen: SeenAnchor { entity, page: anchor.page, layer: anchor.layer, is_blended, moves_vertices },
                layers: layers.cloned().unwrap_or_default(),
                casts_shadows: !casts_no_shadows,
            });
        }
    }
}
