//! Keeps the few entities through which Bevy draws terrain.
//!
//! To Bevy an *anchor* is an ordinary mesh, which it queues in every phase of every view that shares a render layer
//! with it. Only the last draw command is ours, and draws the anchor's part of that view's list instead of the mesh.

use super::residents::{Resident, Residents};
use crate::{block::Layer, world::VoxelWorld};
use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, NoFrustumCulling, RenderLayers},
    },
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    light::NotShadowCaster,
    mesh::{Indices, PrimitiveTopology},
    pbr::wireframe::NoWireframe,
    platform::collections::HashMap,
    prelude::*,
};

/// Blocks from the origin that hold every world. Bevy's occlusion culling never hides a box that has the eye in it.
const EVERYWHERE: f32 = 2e9;

/// Marks an entity that draws one layer of one or more [`TerrainMesh`](crate::meshing::TerrainMesh)es.
///
/// It is a child of its world, and takes the world's `RenderLayers`. A world has one for each layer and each page of
/// the [`QuadPool`](super::QuadPool) in which it has quads. [`DrawStats`](super::DrawStats) tells what culling leaves
/// of them.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct TerrainDraw {
    sources: Vec<Entity>,
    /// The index of each in `sources`.
    places: EntityHashMap<usize>,
    layer: Layer,
    quad_count: usize,
}

impl TerrainDraw {
    /// The entities that have the meshes.
    pub fn sources(&self) -> &[Entity] {
        &self.sources
    }

    /// The layer it draws.
    pub fn layer(&self) -> Layer {
        self.layer
    }

    /// The number of quads it draws, before culling.
    pub fn quad_count(&self) -> usize {
        self.quad_count
    }

    fn new(layer: Layer) -> Self {
        Self { sources: Vec::new(), places: default(), layer, quad_count: 0 }
    }

    fn add(&mut self, source: Entity, quads: usize) {
        if !self.places.contains_key(&source) {
            self.places.insert(source, self.sources.len());
            self.sources.push(source);
            self.quad_count += quads;
        }
    }

    fn remove(&mut self, source: Entity, quads: usize) {
        let Some(place) = self.places.remove(&source) else { return };
        self.sources.swap_remove(place);
        if let Some(&moved) = self.sources.get(place) {
            self.places.insert(moved, place);
        }
        self.quad_count -= quads;
    }
}

/// What an anchor draws. It stays for as long as its world, and has a [`TerrainDraw`] while it has quads.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Anchor {
    pub world: Entity,
    pub page: usize,
    pub layer: Layer,
}

/// A resident that has come to an anchor, or gone from it.
struct Move {
    anchor: Anchor,
    source: Entity,
    quads: usize,
    has_joined: bool,
}

impl Move {
    fn new(resident: &Resident, has_joined: bool) -> Self {
        Self { anchor: resident.anchor(), source: resident.id.source, quads: resident.layer_mesh.len(), has_joined }
    }
}

#[derive(Resource)]
pub(super) struct Anchors {
    entities: HashMap<Anchor, Entity>,
    moves: Vec<Move>,
    mesh: Handle<Mesh>,
}

impl FromWorld for Anchors {
    fn from_world(ecs: &mut World) -> Self {
        // Bevy allocates no mesh without a vertex, and its prepass warns about one without a normal.
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO])
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y])
            .with_inserted_indices(Indices::U16(vec![0; 6]));
        Self { entities: HashMap::new(), moves: Vec::new(), mesh: ecs.resource_mut::<Assets<Mesh>>().add(mesh) }
    }
}

impl Anchors {
    pub fn note_joined(&mut self, resident: &Resident) {
        self.moves.push(Move::new(resident, true));
    }

    pub fn note_left(&mut self, resident: &Resident) {
        self.moves.push(Move::new(resident, false));
    }

    /// Forgets the anchors that have been despawned. Whatever they still had to draw joins new ones.
    fn replace_lost(&mut self, exists: impl Fn(Entity) -> bool, residents: &Residents) {
        let mut lost = Vec::new();
        self.entities.retain(|&anchor, &mut entity| {
            let is_there = exists(entity);
            if !is_there {
                lost.push(anchor);
            }
            is_there
        });
        if !lost.is_empty() {
            let orphans = residents.iter().filter(|resident| lost.contains(&resident.anchor()));
            self.moves.extend(orphans.map(|resident| Move::new(resident, true)));
        }
    }

    fn get_or_spawn(&mut self, anchor: Anchor, layers: Option<&RenderLayers>, commands: &mut Commands) -> Entity {
        *self.entities.entry(anchor).or_insert_with(|| {
            let bounds = Aabb::from_min_max(Vec3::splat(-EVERYWHERE), Vec3::splat(EVERYWHERE));
            let mut entity = commands.spawn((
                anchor,
                Mesh3d(self.mesh.clone()),
                (Transform::IDENTITY, Visibility::Inherited, ChildOf(anchor.world)),
                layers.cloned().unwrap_or_default(),
                (bounds, NoAutoAabb, NoFrustumCulling, NoWireframe),
            ));
            if anchor.layer == Layer::Translucent {
                entity.insert(NotShadowCaster);
            }
            entity.id()
        })
    }
}

/// Spawns the anchors that new residents need, and keeps each [`TerrainDraw`] up to date.
pub(super) fn update(
    mut anchors: ResMut<Anchors>,
    residents: Res<Residents>,
    mut draws: Query<Option<&mut TerrainDraw>, (With<Anchor>, Allow<Disabled>)>,
    worlds: Query<Option<&RenderLayers>, (With<VoxelWorld>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    anchors.replace_lost(|entity| draws.contains(entity), &residents);
    let mut new_draws = EntityHashMap::<TerrainDraw>::default();
    let mut shrunk = EntityHashSet::default();
    for Move { anchor, source, quads, has_joined } in core::mem::take(&mut anchors.moves) {
        let Ok(layers) = worlds.get(anchor.world) else { continue };
        let entity = anchors.get_or_spawn(anchor, layers, &mut commands);
        let draw = match draws.get_mut(entity) {
            Ok(Some(draw)) => draw.into_inner(),
            _ => new_draws.entry(entity).or_insert_with(|| TerrainDraw::new(anchor.layer)),
        };
        if has_joined {
            draw.add(source, quads);
        } else {
            draw.remove(source, quads);
            shrunk.insert(entity);
        }
    }

    for entity in shrunk {
        if matches!(draws.get(entity), Ok(Some(draw)) if draw.sources.is_empty()) {
            commands.entity(entity).try_remove::<TerrainDraw>();
        }
    }
    for (entity, draw) in new_draws {
        if !draw.sources.is_empty() {
            commands.entity(entity).try_insert(draw);
        }
    }
}

/// Gives anchors the `RenderLayers` of their world, when those change.
pub(super) fn follow_layers(
    worlds: Query<Option<Ref<RenderLayers>>, With<VoxelWorld>>,
    mut removed: RemovedComponents<RenderLayers>,
    anchors: Query<(Entity, &Anchor)>,
    mut commands: Commands,
) {
    let removed: Vec<_> = removed.read().filter(|&entity| worlds.contains(entity)).collect();
    for (entity, anchor) in &anchors {
        let Ok(layers) = worlds.get(anchor.world) else { continue };
        if layers.as_ref().is_some_and(Ref::is_changed) || removed.contains(&anchor.world) {
            commands.entity(entity).try_insert(layers.as_deref().cloned().unwrap_or_default());
        }
    }
}
