use super::{
    cache::HorizonCache, caves::close_caves, looks::Kind, outline::Outline, sampling::Sampler, tree::PatchPos,
};
use crate::{
    block::Tables,
    coords::ColumnPos,
    generation::{Profile, Surface},
    streaming::Stream,
    world::{Provenance, Terrain},
};
use bevy::{ecs::system::SystemParam, prelude::*, tasks::futures_lite::future::yield_now};

/// Samples worlds as the horizon does, edits included: for a map, or for another app's horizon.
///
/// It needs neither a renderer nor loaded chunks.
#[derive(SystemParam)]
pub struct Surveyor<'w, 's> {
    terrain: Terrain<'w, 's>,
    worlds: Query<'w, 's, (&'static Stream, Option<&'static HorizonCache>)>,
}

impl Surveyor<'_, '_> {
    /// The work of sampling 32×32 cells from `corner` on, x running fastest. Spawn it as a task.
    ///
    /// None unless the world is running, `cell_size` is a power of two from 2 to 1,024, and `corner` is a multiple of
    /// 32 cells that is within 100,000 blocks of the world's bounds.
    pub fn profiles(
        &self,
        world: Entity,
        corner: IVec2,
        cell_size: u32,
    ) -> Option<impl Future<Output = Vec<Profile>> + Send + use<>> {
        let patch = PatchPos::at(corner, cell_size)?;
        let (stream, cache) = self.worlds.get(world).ok()?;
        let (view, inputs) = (self.terrain.view(world)?, stream.inputs()?);
        let is_inside = |pos: ColumnPos| patch.holds(pos);
        let is_modified = |pos| view.column_state(pos).is_some_and(|state| state.provenance == Provenance::Modified);
        let chunks = view.map.chunks.keys().copied().filter(|&chunk| is_inside(view.layout.first_column(chunk)));
        let modified = chunks.flat_map(|chunk| view.layout.columns(chunk)).filter(|&pos| is_modified(pos));
        let live: Vec<_> = modified.filter_map(|pos| Some((pos, view.column(pos)?))).collect();
        let mut stored = if inputs.keeps_edits() { inputs.store.columns(is_inside) } else { Vec::new() };
        stored.retain(|&pos| view.column_state(pos).is_none());
        let sampler = Sampler { inputs: inputs.clone(), cache: cache.cloned() };
        Some(async move {
            let mut cells = sampler.cells(patch).await;
            let mut outlines = sampler.outlines(stored).await;
            let (floor, tables) = (sampler.inputs.context.y_range().start, sampler.inputs.context.registry.tables());
            for (pos, column) in live {
                outlines.push((pos, Outline::of(&column, floor, &tables)));
                yield_now().await;
            }
            if !outlines.is_empty() {
                outlines.iter().for_each(|(pos, outline)| outline.overlay(*pos, patch, &mut cells, &tables));
                close_caves(&mut cells, patch.cell_size(), floor, &tables);
            }
            cells
        })
    }

    /// [`Self::profiles`], as seen from above.
    pub fn survey(
        &self,
        world: Entity,
        corner: IVec2,
        cell_size: u32,
    ) -> Option<impl Future<Output = Vec<Option<Surface>>> + Send + use<>> {
        let profiles = self.profiles(world, corner, cell_size)?;
        let registry = self.worlds.get(world).ok()?.0.inputs()?.context.registry.clone();
        Some(async move {
            let profiles = profiles.await;
            let tables = registry.tables();
            profiles.iter().map(|profile| surface_of(profile, &tables)).collect::<Vec<_>>()
        })
    }
}

fn surface_of(profile: &Profile, tables: &Tables) -> Option<Surface> {
    let mut fluid = None;
    for span in profile.spans().iter().rev() {
        let (y, block) = (span.top - 1, span.block);
        match Kind::of(block, tables) {
            Some(Kind::Fluid) => fluid = fluid.or(Some((y, block))),
            Some(Kind::Lamp) | None => {}
            Some(_) => return Some(Surface { y, block, fluid, biome: profile.biome() }),
        }
    }
    None
}
