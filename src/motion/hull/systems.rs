//! Keeps each carrier's blocks loaded, and its [`Hull`] up to date.

use super::{
    Hull,
    survey::{Stuff, survey},
};
use crate::{
    access::{ReadVoxels, Voxels},
    block::BlockTable,
    journal::{Change, Entry, JournalCursor},
    motion::Carrier,
    schedule::{BudgetStage, FrameClock, KeepLoaded, spawn_task},
    world::InWorld,
};
use bevy::{
    prelude::*,
    tasks::{Task, futures::check_ready},
};

const SNAPSHOTS: BudgetStage = BudgetStage::new("hulls");

#[derive(Component)]
pub(super) struct Surveyor {
    /// Keeps the carrier's box loaded. The carrier's own `InWorld` names the world that it moves through.
    loader: Entity,
    cursor: JournalCursor,
    is_outdated: bool,
    task: Option<Task<Hull>>,
}

pub(super) fn begin(add: On<Add, Carrier>, mut commands: Commands) {
    let carrier = add.entity;
    commands.queue(move |ecs: &mut World| {
        if ecs.get::<Carrier>(carrier).is_some() {
            let loader = ecs.spawn((InWorld(carrier), ChildOf(carrier))).id();
            ecs.entity_mut(carrier).insert(Surveyor { loader, cursor: default(), is_outdated: true, task: None });
        }
    });
}

pub(super) fn end(remove: On<Remove, Carrier>, surveyors: Query<&Surveyor>, mut commands: Commands) {
    if let Ok(surveyor) = surveyors.get(remove.entity) {
        commands.entity(surveyor.loader).try_despawn();
        commands.entity(remove.entity).try_remove::<(Surveyor, Hull)>();
    }
}

pub(super) fn measure(
    mut carriers: Query<(Entity, &Carrier, &mut Surveyor, Option<&Hull>)>,
    loaders: Query<&KeepLoaded>,
    voxels: Voxels,
    clock: Res<FrameClock>,
    mut table: Local<BlockTable<Stuff>>,
    mut commands: Commands,
) {
    let are_redefined = table.refresh(voxels.registry(), |_, info| Stuff::of(info));
    for (entity, carrier, mut surveyor, hull) in &mut carriers {
        let world = voxels.in_world(entity);
        let (Some(layout), Some(journal)) = (world.layout(), world.journal()) else { continue };
        let Some(area) = carrier.area(layout) else {
            warn_once!(
                "world {entity} has no hull, so it neither floats nor carries bodies; the box of its Carrier must lie \
                 in the world, and be at most {} blocks along each axis",
                Carrier::MAX_SIZE
            );
            continue;
        };
        if !loaders.get(surveyor.loader).is_ok_and(|loaded| loaded.0 == area) {
            commands.entity(surveyor.loader).try_insert(KeepLoaded(area));
            surveyor.is_outdated = true;
        }
        let is_edited = journal.read(&mut surveyor.cursor).map_or(true, |entries| entries.iter().any(changes_blocks));
        surveyor.is_outdated |= is_edited || are_redefined;

        if let Some(measured) = surveyor.task.as_mut().and_then(check_ready) {
            surveyor.task = None;
            if hull != Some(&measured) {
                commands.entity(entity).try_insert(measured);
            }
        }
        if surveyor.is_outdated
            && surveyor.task.is_none()
            && let Ok(blocks) = clock.charge(SNAPSHOTS, || world.snapshot(area))
        {
            let table = BlockTable::clone(&table);
            surveyor.task = Some(spawn_task(async move { survey(&blocks, &table) }));
            surveyor.is_outdated = false;
        }
    }
}

fn changes_blocks(entry: &Entry) -> bool {
    matches!(entry.change, Change::Cell(_) | Change::Tile(_) | Change::Reset)
}
