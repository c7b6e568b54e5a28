//! Meshes a subchunk, or some of its tiles, from a snapshot of the blocks and light around them.

use super::{
    assembly::{Assembler, AssemblyInputs, FreshLayer},
    biomes::CornerBiomes,
    buffer::QuadBuffer,
    face_shade::{COLORED, WHITE},
    footprint::Footprint,
    layer_mesh::LayerMesh,
    neighborhood::Neighborhood,
    quality::Quality,
    tile_scratch::{LightScratch, TileScratch},
    tile_set::{LocalTile, TileSet},
};
use crate::{
    block::{Layer, Tables},
    coords::{BlockBox, TILE_CELLS, TilePos},
    storage::{TileGrid, Tiles},
};
use smallvec::SmallVec;

/// Scratch space, to be reused from one subchunk to the next.
#[derive(Default)]
pub(crate) struct Mesher {
    white: LightScratch<WHITE>,
    /// Made when it is first needed.
    colored: Option<LightScratch<COLORED>>,
    scratch: TileScratch,
    assembler: Assembler,
    /// By layer, the quads of the tiles that the current call has meshed.
    out: [QuadBuffer; 3],
    /// By layer, the tiles that `out` has quads of.
    footprints: [Footprint; 3],
}

impl Mesher {
    /// The quads of the subchunk `area`, by layer. `grid` must reach one block past it.
    pub fn mesh(
        &mut self,
        grid: &impl Tiles,
        area: BlockBox,
        tables: &Tables,
        quality: Quality,
    ) -> [Option<LayerMesh>; 3] {
        self.clear();
        for pos in area.tiles() {
            self.mesh_tile(grid, pos, area, tables, quality);
        }
        // Most subchunks are all air or all rock, and need no biomes.
        if self.out.iter().all(QuadBuffer::is_empty) {
            return Default::default();
        }
        let biomes = &CornerBiomes::of(grid, area);
        // With no old mesh, nothing asks which tiles are fresh.
        let fresh_tiles = TileSet::default();
        let inputs = AssemblyInputs { fresh_tiles, has_several_tiles: tile_count(area) > 1, biomes, tables };
        Layer::ALL.map(|layer| self.assemble(layer, None, &inputs))
    }

    /// What [`Self::mesh`] gives for the subchunk `area`, if only `tiles` look different from `old`.
    ///
    /// `old` is an earlier result for the same subchunk, block looks and quality; all None if it had no
    /// quads. `tiles` may come in any order, and each grid must reach one block past its tile. `biomes`
    /// are those of the whole subchunk, which neither the grids nor an empty `old` can tell.
    pub fn remesh_tiles(
        &mut self,
        old: &[Option<LayerMesh>; 3],
        tiles: &[(TilePos, TileGrid)],
        area: BlockBox,
        biomes: &CornerBiomes,
        tables: &Tables,
        quality: Quality,
    ) -> [Option<LayerMesh>; 3] {
        let mut ordered: SmallVec<[&(TilePos, TileGrid); 8]> = tiles.iter().collect();
        ordered.sort_unstable_by_key(|(pos, _)| local_tile(*pos, area));
        ordered.dedup_by_key(|entry| entry.0);
        let keeps_old_tiles = ordered.len() < tile_count(area);

        self.clear();
        let mut fresh_tiles = TileSet::default();
        for (pos, grid) in ordered {
            fresh_tiles.set(local_tile(*pos, area), true);
            self.mesh_tile(grid, *pos, area, tables, quality);
        }
        let inputs = AssemblyInputs { fresh_tiles, has_several_tiles: tile_count(area) > 1, biomes, tables };
        Layer::ALL.map(|layer| {
            let old = if keeps_old_tiles { old[layer as usize].as_ref() } else { None };
            self.assemble(layer, old, &inputs)
        })
    }

    fn clear(&mut self) {
        self.out.iter_mut().for_each(QuadBuffer::clear);
        self.footprints = Default::default();
    }

    /// Adds the quads of one tile of the subchunk `area`. Tiles must come in the order of [`LocalTile`].
    fn mesh_tile(&mut self, grid: &impl Tiles, pos: TilePos, area: BlockBox, tables: &Tables, quality: Quality) {
        let blocks = &grid.tile(pos).blocks;
        let is_all_air = !blocks.holds(|block| !tables.traits(block).air);
        if is_all_air {
            return;
        }
        let neighborhood = &Neighborhood::new(grid, pos, tables);
        let is_buried = !neighborhood.any_nearby(|traits| !traits.opaque_cube);
        if is_buried {
            return;
        }
        let tile = local_tile(pos, area);
        let origin = tile.origin();
        let has_models = blocks.holds(|block| tables.traits(block).model | tables.traits(block).varied_cube);
        let counts_before = self.out.each_ref().map(QuadBuffer::len);
        // Both ways give the same quads for white light, so colour that a tile does not show never changes its mesh.
        if neighborhood.has_colored_light() {
            let light = self.colored.get_or_insert_default();
            self.scratch.run_passes(light, neighborhood, origin, quality, has_models, &mut self.out);
        } else {
            self.scratch.run_passes(&mut self.white, neighborhood, origin, quality, has_models, &mut self.out);
        }
        for layer in Layer::ALL {
            let index = layer as usize;
            if self.out[index].len() > counts_before[index] {
                // Models may lean out of their cell, and custom shaders may sway leaves and water.
                let overhangs = has_models || layer != Layer::Opaque;
                self.footprints[index].add(tile, overhangs);
            }
        }
    }

    fn assemble(&mut self, layer: Layer, old: Option<&LayerMesh>, inputs: &AssemblyInputs) -> Option<LayerMesh> {
        let fresh = FreshLayer { layer, quads: &self.out[layer as usize], footprint: self.footprints[layer as usize] };
        self.assembler.assemble(&fresh, old, inputs)
    }
}

fn local_tile(pos: TilePos, area: BlockBox) -> LocalTile {
    debug_assert!(area.contains(pos.origin()), "the tile is in the subchunk");
    LocalTile::containing(pos.origin().as_ivec3() - area.min().as_ivec3())
}

fn tile_count(area: BlockBox) -> usize {
    area.size().element_product() as usize / TILE_CELLS
}
