//! A chunk's first meshes. The task that joins its light makes them too, which saves a task and a frame.

use super::{
    queue::MeshQueue,
    recipe::{Built, Recipe},
};
use crate::{
    block::Tables,
    coords::ChunkPos,
    schedule::{Demand, Interest},
    world::{Surroundings, WorldView},
};
use std::sync::Arc;

/// What it takes to mesh a chunk that is not ready yet.
pub(crate) struct MeshOrder {
    chunk: ChunkPos,
    recipe: Recipe,
}

/// What a [`MeshOrder`] gave.
pub(crate) struct FirstMeshes {
    order: MeshOrder,
    subchunks: Vec<Built>,
}

impl MeshOrder {
    /// The light in `surroundings` must be joined.
    pub fn fulfill(self, surroundings: &Surroundings) -> FirstMeshes {
        FirstMeshes { subchunks: self.recipe.build_chunk(self.chunk, surroundings), order: self }
    }
}

impl MeshQueue {
    /// None if the chunk needs no meshes, or must wait its turn behind others.
    pub fn order(
        &mut self,
        chunk: ChunkPos,
        tables: Arc<Tables>,
        demand: &Demand,
        view: WorldView,
        max_tasks: usize,
    ) -> Option<MeshOrder> {
        // Without the meshing plugin there is never a look.
        let has_room = self.look.is_some() && self.chunk_jobs.len() < max_tasks && !self.is_congested();
        let is_wanted = has_room && demand.need(chunk).meshes == Interest::Wanted;
        is_wanted.then(|| MeshOrder { chunk, recipe: self.recipe(tables, demand, view) })
    }

    /// Takes the meshes of a chunk that is becoming ready. If they are of no use, it gets others in the usual way.
    pub fn accept(&mut self, FirstMeshes { order, subchunks }: FirstMeshes, demand: &Demand) {
        let MeshOrder { chunk, recipe } = order;
        if self.look == Some(recipe.look()) && demand.need(chunk).meshes == Interest::Wanted {
            self.chunks.begin(chunk, recipe.layout);
            self.chunk_jobs.add_finished(chunk, subchunks);
        }
    }
}
