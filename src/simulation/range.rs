//! Which columns are near enough to tick.

use super::{agenda::Agenda, control::Simulation};
use crate::{
    access::{ReadVoxels, Voxels},
    coords::{BlockBox, ColumnPos},
    schedule::{ChunkLoader, KeepLoaded},
    settings::VoxelSettings,
    streaming::WorldStatus,
    world::{DefaultWorld, InWorld},
};
use bevy::{
    ecs::{entity::EntityHashMap, lifecycle::HookContext, world::DeferredWorld},
    platform::collections::{HashMap, hash_map::Entry},
    prelude::*,
    transform::helper::TransformHelper,
};

const COLUMN_WIDTH: u32 = 16;

/// Gives one [`ChunkLoader`] another distance than [`Simulation::distance`], in blocks. With 0 it makes nothing tick.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
pub struct SimulationDistance(pub u32);

/// Keeps the columns of an area ticking, with no loader near. It serves the default world, unless the entity has
/// [`InWorld`].
///
/// It gives its entity the [`KeepLoaded`] that this takes: one more column on every side.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
#[component(on_remove = release_area)]
pub struct KeepSimulated(pub BlockBox);

fn release_area(mut ecs: DeferredWorld, context: HookContext) {
    ecs.commands().entity(context.entity).try_remove::<KeepLoaded>();
}

pub(super) fn load_kept_areas(areas: Query<(Entity, &KeepSimulated), Changed<KeepSimulated>>, mut commands: Commands) {
    for (entity, area) in &areas {
        commands.entity(entity).try_insert(KeepLoaded(area.0.grown(COLUMN_WIDTH)));
    }
}

/// The columns that one entity wants to tick.
#[derive(Clone, Copy, PartialEq)]
enum Area {
    /// Those within `distance` of the middle one, whose neighbours are all within `loaded` of it.
    Around {
        middle: ColumnPos,
        distance: u32,
        loaded: u32,
    },
    Box(BlockBox),
}

impl Area {
    fn columns(self) -> impl Iterator<Item = ColumnPos> {
        let bounds = match self {
            Self::Around { middle, distance, .. } => BlockBox::around(middle.corner(0), distance + COLUMN_WIDTH),
            Self::Box(area) => area,
        };
        bounds.columns().filter(move |&column| self.contains(column))
    }

    fn contains(self, column: ColumnPos) -> bool {
        match self {
            Self::Around { middle, distance, loaded } => {
                let steps = UVec2::new(column.x.abs_diff(middle.x), column.z.abs_diff(middle.z));
                // Loaders measure between the nearest blocks of two columns.
                let is_within = |steps: UVec2, blocks: u32| {
                    let gap = (steps.as_u64vec2() * u64::from(COLUMN_WIDTH)).map(|far| far.saturating_sub(15));
                    gap.length_squared() <= u64::from(blocks).pow(2)
                };
                is_within(steps, distance) && is_within(steps + 1, loaded)
            }
            Self::Box(area) => {
                let (min, max) = (area.min().column(), area.max().column());
                (min.x..=max.x).contains(&column.x) && (min.z..=max.z).contains(&column.z)
            }
        }
    }
}

/// The columns that anyone wants to tick.
#[derive(Default)]
pub(super) struct Range {
    loaders: EntityHashMap<Area>,
    kept: EntityHashMap<Area>,
    /// How many areas each lies in.
    wanted: HashMap<ColumnPos, u32>,
}

impl Range {
    pub fn contains(&self, column: ColumnPos) -> bool {
        self.wanted.contains_key(&column)
    }

    pub fn columns(&self) -> impl Iterator<Item = ColumnPos> {
        self.wanted.keys().copied()
    }

    /// Returns the columns that have come in or gone out.
    fn replace(&mut self, loaders: EntityHashMap<Area>, kept: EntityHashMap<Area>) -> Vec<ColumnPos> {
        let mut crossed = Vec::new();
        for (old, new) in [(&mut self.loaders, loaders), (&mut self.kept, kept)] {
            for column in only_in(&new, old) {
                let count = self.wanted.entry(column).or_insert(0);
                *count += 1;
                crossed.extend((*count == 1).then_some(column));
            }
            for column in only_in(old, &new) {
                let Entry::Occupied(mut count) = self.wanted.entry(column) else { unreachable!("it was counted") };
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                    crossed.push(column);
                }
            }
            *old = new;
        }
        crossed
    }
}

/// For each entity, the columns that its area in `these` has and its area in `those` lacks.
fn only_in(these: &EntityHashMap<Area>, those: &EntityHashMap<Area>) -> impl Iterator<Item = ColumnPos> {
    let pairs = these.iter().map(|(entity, &area)| (area, those.get(entity).copied()));
    pairs.filter(|&(area, other)| Some(area) != other).flat_map(|(area, other)| {
        area.columns().filter(move |&column| !other.is_some_and(|other| other.contains(column)))
    })
}

pub(super) fn follow_loaders(
    mut worlds: Query<(Entity, &Simulation, &mut Agenda, Has<DefaultWorld>)>,
    loaders: Query<(Entity, &ChunkLoader, Option<&SimulationDistance>, Option<&InWorld>)>,
    kept: Query<(Entity, &KeepSimulated, Option<&InWorld>)>,
    transforms: TransformHelper,
    voxels: Voxels,
    status: WorldStatus,
) {
    for (world, simulation, mut agenda, is_default) in &mut worlds {
        let Some(view_distance) = status.world(world).settings().map(|settings| settings.view_distance) else {
            continue;
        };
        let is_own = |in_world: Option<&InWorld>| in_world.map_or(is_default, |in_world| in_world.0 == world);
        let (placement, bounds) =
            (voxels.in_world(world).placement(), status.world(world).layout().map(|it| it.bounds()));
        let around = |(entity, loader, own_distance, in_world): (_, &ChunkLoader, Option<&SimulationDistance>, _)| {
            let distance = own_distance.map_or(simulation.distance, |own| own.0).min(Simulation::MAX_DISTANCE);
            let loaded = loader.distance.unwrap_or(view_distance).min(VoxelSettings::MAX_VIEW_DISTANCE);
            let pos = placement.block_at(transforms.compute_global_transform(entity).ok()?.translation());
            let is_inside = bounds.is_some_and(|bounds| bounds.contains((pos.x, bounds.min().y, pos.z)));
            let area = Area::Around { middle: pos.column(), distance, loaded };
            (is_own(in_world) && is_inside && distance > 0).then_some((entity, area))
        };
        // `KeepLoaded` reports an area that is too wide.
        let fits = |area: BlockBox| {
            let (min, max) = (area.min(), area.max());
            max.x.abs_diff(min.x).max(max.z.abs_diff(min.z)) < KeepLoaded::MAX_WIDTH
        };
        let boxes = kept.iter().filter(|&(_, area, in_world)| is_own(in_world) && fits(area.0));
        let boxes = boxes.map(|(entity, area, _)| (entity, Area::Box(area.0))).collect();
        let crossed = agenda.range.replace(loaders.iter().filter_map(around).collect(), boxes);
        agenda.review(crossed);
    }
}
