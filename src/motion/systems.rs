//! Steps the characters of all worlds, and shows where they are.

use super::{
    Aboard, BlockShapes, Carrier, Character, CharacterInput, CharacterState, CharacterWorlds, Halt, Mover,
    boarding::{Passage, Site},
    memory::{Memory, News},
};
use crate::{
    access::{ReadVoxels, Voxels},
    coords::Placement,
    origin::{AbsolutePosition, FloatingOrigin},
    schedule::{BudgetStage, FrameClock},
    world::{InWorld, VoxelWorld},
};
use bevy::{ecs::entity::EntityHashMap, math::DVec3, prelude::*, transform::helper::TransformHelper};

const MOVING: BudgetStage = BudgetStage::new("characters");

/// What it takes to show a character between two steps.
#[derive(Component, Default)]
pub(super) struct Trail {
    from: DVec3,
    /// A character that is no longer here has been teleported.
    pub to: DVec3,
    /// Its world, and that world's heading in the last frame.
    heading: Option<(Entity, f32)>,
}

/// Where a world is now. Its `GlobalTransform` is from the last frame.
pub(super) fn placement_of(world: Entity, transforms: &TransformHelper) -> Placement {
    Placement::new(&transforms.compute_global_transform(world).unwrap_or_default())
}

pub(super) fn start_at_transforms(
    new: Query<(Entity, &Transform, Option<&AbsolutePosition>), (With<Character>, Without<CharacterState>)>,
    worlds: CharacterWorlds,
    transforms: TransformHelper,
    origin: Option<Res<FloatingOrigin>>,
    mut commands: Commands,
) {
    for (entity, transform, absolute) in &new {
        let Some(world) = worlds.of(entity) else { continue };
        let exact = absolute.zip(origin.as_ref()).map(|(absolute, origin)| absolute.get() - origin.position());
        let position = placement_of(world, &transforms).to_local(exact.unwrap_or(transform.translation.as_dvec3()));
        commands.entity(entity).try_insert(CharacterState::at(position));
    }
}

pub(super) fn step_characters(
    mut characters: Query<(
        Entity,
        (&Character, &CharacterInput, &mut CharacterState, &mut Trail, &mut Memory),
        (Option<&Aboard>, Option<&InWorld>, Option<&Halt>),
    )>,
    worlds: Query<(Entity, Option<&Carrier>, Option<&InWorld>), With<VoxelWorld>>,
    homes: CharacterWorlds,
    transforms: TransformHelper,
    voxels: Voxels,
    time: Res<Time>,
    clock: Res<FrameClock>,
    mut shapes: Local<BlockShapes>,
    mut last_placements: Local<EntityHashMap<Placement>>,
    mut news: Local<EntityHashMap<News>>,
    mut commands: Commands,
) {
    if characters.is_empty() {
        last_placements.clear();
        news.clear();
        return;
    }
    shapes.refresh(voxels.registry());
    let mut sites = Vec::new();
    for (world, carrier, in_world) in &worlds {
        let now = placement_of(world, &transforms);
        let before = last_placements.get(&world).copied().unwrap_or(now);
        let mover = Mover::sharing(voxels.in_world(world), &shapes, carrier.map(|carrier| carrier.0));
        sites.push(Site { world, moves_through: carrier.and(homes.home(in_world)), mover, before, now });
    }
    *last_placements = sites.iter().map(|site| (site.world, site.now)).collect();
    let news_of = |site: &Site| {
        let last = news.remove(&site.world).unwrap_or_default();
        (site.world, last.following(site.world, voxels.in_world(site.world), &site.mover))
    };
    *news = sites.iter().map(news_of).collect();

    let seconds = time.delta_secs_f64();
    clock.charge(MOVING, || {
        for (entity, (character, &input, mut state, mut trail, mut memory), (aboard, in_world, halt)) in &mut characters
        {
            let index_of = |world: Entity| sites.iter().position(|site| site.world == world);
            let home = homes.home(in_world).and_then(index_of);
            let Some(site) = aboard.map_or(home, |aboard| index_of(aboard.0)) else {
                if aboard.is_some() {
                    // Its carrier is gone, so it starts again from where it was last shown.
                    commands.entity(entity).try_remove::<(Aboard, CharacterState)>();
                }
                continue;
            };
            let mut passage = Passage { site, from: state.position, state: *state };
            let Site { world, mover, .. } = &mut sites[site];
            let outcome =
                memory.lend(mover, &news[&*world], |mover| mover.step(character, &mut passage.state, input, seconds));
            if outcome.err() != halt.copied() {
                report(commands.entity(entity), outcome);
            }
            if let (Ok(()), Some(home)) = (outcome, home) {
                passage = passage.among(&mut sites, home, character, seconds);
            }
            if passage.site != site && Some(passage.site) == home {
                commands.entity(entity).try_remove::<Aboard>();
            } else if passage.site != site {
                commands.entity(entity).try_insert(Aboard(sites[passage.site].world));
            }
            (trail.from, trail.to) = (passage.from, passage.state.position);
            state.set_if_neq(passage.state);
        }
    });
}

fn report(mut character: EntityCommands, outcome: Result<(), Halt>) {
    let Err(halt) = outcome else {
        character.try_remove::<Halt>();
        return;
    };
    if !matches!(halt, Halt::Unloaded | Halt::Buried) {
        warn!("{} cannot move: {halt}", character.id());
    }
    character.try_insert(halt);
}

pub(super) fn place_characters(
    mut transforms: ParamSet<(TransformHelper, Query<(Entity, &CharacterState, &mut Trail, &mut Transform)>)>,
    all_worlds: Query<Entity, With<VoxelWorld>>,
    worlds: CharacterWorlds,
    mut absolutes: Query<&mut AbsolutePosition>,
    origin: Option<Res<FloatingOrigin>>,
    time: Res<Time<Fixed>>,
) {
    let placements: EntityHashMap<(Placement, f32)> = {
        let helper = transforms.p0();
        let placed = all_worlds.iter().map(|world| (world, placement_of(world, &helper)));
        placed.map(|(world, placement)| (world, (placement, heading_of(&placement)))).collect()
    };
    let progress = time.overstep_fraction_f64().min(1.0);
    for (entity, state, mut trail, mut transform) in &mut transforms.p1() {
        let Some(world) = worlds.of(entity) else { continue };
        let Some(&(placement, heading)) = placements.get(&world) else { continue };
        let from = if state.position == trail.to { trail.from } else { state.position };
        let exact = placement.to_global(from + (state.position - from) * progress);
        let translation = exact.as_vec3();
        if !translation.is_finite() {
            continue;
        }
        if let (Some(origin), Ok(mut absolute)) = (&origin, absolutes.get_mut(entity)) {
            absolute.set(origin.position() + exact);
        }
        let mut placed = transform.with_translation(translation);
        if let Some((last_world, last_heading)) = trail.heading.replace((world, heading))
            && last_world == world
            && last_heading != heading
        {
            placed.rotation = (Quat::from_rotation_y(heading - last_heading) * placed.rotation).normalize();
        }
        transform.set_if_neq(placed);
    }
}

/// How far a world is turned about the vertical. A character turns with it, but stays upright.
fn heading_of(placement: &Placement) -> f32 {
    let south = placement.vector_to_global(DVec3::Z);
    south.x.atan2(south.z) as f32
}
