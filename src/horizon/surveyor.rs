use super::{
    sampling::{ColumnSurface, sample_cells, sample_stored},
    tree::PatchPos,
};
use crate::{
    coords::ColumnPos,
    generation::Surface,
    streaming::Stream,
    world::{Provenance, Terrain},
};
use bevy::{ecs::system::SystemParam, prelude::*, tasks::futures_lite::future::yield_now};

/// Samples worlds from above as the horizon does, edits included: for a map, or for another app's horizon.
///
/// It needs neither a renderer nor loaded chunks.
#[derive(SystemParam)]
pub struct Surveyor<'w, 's> {
    terrain: Terrain<'w, 's>,
    streams: Query<'w, 's, &'static Stream>,
}

impl Surveyor<'_, '_> {
    /// The work of sampling 32×32 cells from `corner` on, x running fastest. Spawn it as a task.
    ///
    /// None unless the world is running, `cell_size` is a power of two from 2 to 1,024, and `corner` is a multiple of
    /// 32 cells that is within 100,000 blocks of the world's bounds.
    pub fn survey(
        &self,
        world: Entity,
        corner: IVec2,
        cell_size: u32,
    ) -> Option<impl Future<Output = Vec<Option<Surface>>> + Send + use<>> {
        let patch = PatchPos::at(corner, cell_size)?;
        let (view, inputs) = (self.terrain.view(world)?, self.streams.get(world).ok()?.inputs()?.clone());
        let is_inside = |pos: ColumnPos| PatchPos::containing(pos, patch.level) == patch;
        let is_modified = |pos| view.column_state(pos).is_some_and(|state| state.provenance == Provenance::Modified);
        let chunks = view.map.chunks.keys().copied().filter(|&chunk| is_inside(view.layout.first_column(chunk)));
        let modified = chunks.flat_map(|chunk| view.layout.columns(chunk)).filter(|&pos| is_modified(pos));
        let live: Vec<_> = modified.filter_map(|pos| Some((pos, view.column(pos)?))).collect();
        let mut stored = if inputs.keeps_edits() { inputs.store.columns(is_inside) } else { Vec::new() };
        stored.retain(|&pos| view.column_state(pos).is_none());
        Some(async move {
            let mut cells = sample_cells(&inputs, patch).await;
            for (pos, surface) in sample_stored(&inputs, stored).await {
                surface.overlay(pos, patch, &mut cells);
            }
            let (floor, tables) = (inputs.context.y_range().start, inputs.context.registry.tables());
            for (pos, column) in live {
                ColumnSurface::of(&column.tiles, floor, &tables).overlay(pos, patch, &mut cells);
                yield_now().await;
            }
            cells
        })
    }
}
