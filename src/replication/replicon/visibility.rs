//! Shows each of the game's entities only to the clients that hold its column.

use super::tell_clients;
use crate::{
    access::{ReadVoxels, Voxels},
    coords::ColumnPos,
    replication::{ClientAccess, RemoteClient, Sight},
    world::{DefaultWorld, InWorld},
};
use bevy::{
    ecs::entity::{Entities, EntityHashMap},
    prelude::*,
};
use bevy_replicon::{
    prelude::*,
    server::visibility::{client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry},
    shared::replication::registry::ReplicationRegistry,
};

/// Sends a `Replicated` entity to every client, wherever it is.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
pub struct SeenEverywhere;

#[derive(Resource)]
struct ColumnFilter {
    bit: FilterBit,
    /// Each entity's world and column, as the clients were last told.
    places: EntityHashMap<(Entity, ColumnPos)>,
    /// What each client held then, and where it saw from.
    clients: EntityHashMap<(u64, Sight)>,
}

pub fn plugin(app: &mut App) {
    // An app may have left out replicon's server.
    if !app.world().contains_resource::<FilterRegistry>() {
        return;
    }
    let bit = app.world_mut().resource_scope(|ecs, mut filters: Mut<FilterRegistry>| {
        ecs.resource_scope(|ecs, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<Entity>(ecs, &mut registry, ScopeLifetime::WhileVisible)
        })
    });
    app.insert_resource(ColumnFilter { bit, places: default(), clients: default() }).add_systems(
        PostUpdate,
        filter.run_if(in_state(ServerState::Running)).after(tell_clients).before(ServerSystems::Send),
    );
}

/// It looks again only at entities that have changed their column, and at clients whose columns have changed.
fn filter(
    state: ResMut<ColumnFilter>,
    placed: Query<(Entity, &GlobalTransform, Option<&InWorld>), (With<Replicated>, Without<SeenEverywhere>)>,
    mut clients: Query<(Entity, &RemoteClient, &ClientAccess, &mut ClientVisibility)>,
    default_world: Query<Entity, With<DefaultWorld>>,
    voxels: Voxels,
    entities: &Entities,
) {
    let ColumnFilter { bit, places, clients: known } = state.into_inner();
    let default_world = default_world.single().unwrap_or(Entity::PLACEHOLDER);
    let mut freed: Vec<_> =
        places.extract_if(|&entity, _| !placed.contains(entity)).map(|(entity, _)| entity).collect();
    freed.retain(|&entity| entities.contains(entity));

    let mut placements = EntityHashMap::new();
    let mut moved = Vec::new();
    for (entity, transform, in_world) in &placed {
        let world = in_world.map_or(default_world, |in_world| in_world.0);
        let placement = placements.entry(world).or_insert_with(|| voxels.in_world(world).placement());
        let place = (world, placement.block_at(transform.translation()).column());
        if places.insert(entity, place) != Some(place) {
            moved.push((entity, place));
        }
    }

    known.retain(|&client, _| clients.contains(client));
    for (id, client, access, mut visibility) in &mut clients {
        freed.iter().for_each(|&entity| visibility.set(entity, *bit, true));
        let mut decide = |entity: Entity, (world, column): (Entity, ColumnPos)| {
            // A client needs its own character before it can know where to load.
            let is_own = entity == id || access.sight == Sight::Around(entity);
            visibility.set(entity, *bit, is_own || client.holds(world, column));
        };
        let now = (client.holdings_revision(), access.sight);
        if known.insert(id, now) == Some(now) {
            moved.iter().for_each(|&(entity, place)| decide(entity, place));
        } else {
            places.iter().for_each(|(&entity, &place)| decide(entity, place));
        }
    }
}
