//! Meshes a subchunk from a snapshot of its neighbourhood.

use super::{
    LayerMesh, LayerMeshKind,
    cubes::CubeSpace,
    even_light::EvenLight,
    greedy::MergeScratch,
    neighborhood::{Neighborhood, PaddedMask},
    quad::{Place, Shade},
    shading::Samples,
    sorting,
    staging::Staging,
};
use crate::{
    block::{Layer, Tables},
    coords::{BlockBox, TILE, TILE_CELLS},
    settings::VoxelSettings,
    simd::vectorized,
    storage::TileGrid,
};
use bevy::math::{IVec3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Quality {
    pub ambient_occlusion: bool,
    pub smooth_lighting: bool,
}

impl Quality {
    pub fn of(settings: &VoxelSettings) -> Self {
        Self { ambient_occlusion: settings.ambient_occlusion, smooth_lighting: settings.smooth_lighting }
    }

    /// Whether a face's shade depends on more than the cell in front of it.
    pub(super) fn reads_neighbors(self) -> bool {
        self.ambient_occlusion || self.smooth_lighting
    }
}

/// Scratch space, to be reused from one subchunk to the next.
pub(crate) struct Mesher {
    shades: Box<[Shade; TILE_CELLS]>,
    cubes: Box<CubeSpace>,
    samples: Samples,
    even_light: EvenLight,
    space: Box<MergeScratch>,
    staging: Staging,
    out: [Output; 3],
}

/// The packed quads of one layer.
#[derive(Default)]
pub(super) struct Output {
    pub long: Vec<[u32; 3]>,
    pub short: Vec<[u32; 2]>,
}

impl Output {
    #[inline(always)]
    pub fn push(&mut self, place: Place, face: u32, shade: Shade) {
        match place.short(face, shade) {
            Some(short) => self.short.push(short),
            None => self.long.push(place.long(face, shade)),
        }
    }

    fn len(&self) -> usize {
        self.long.len() + self.short.len()
    }
}

/// What meshing one tile works with.
pub(super) struct TileMesher<'a> {
    pub neighborhood: &'a Neighborhood<'a>,
    pub opaque: &'a PaddedMask,
    pub quality: Quality,
    /// The tile's lowest corner, within the subchunk.
    pub origin: IVec3,
    /// Of the faces that are being merged.
    pub shades: &'a mut [Shade; TILE_CELLS],
    pub samples: &'a mut Samples,
    pub even_light: &'a mut EvenLight,
    pub space: &'a mut MergeScratch,
    pub staging: &'a mut Staging,
    pub out: &'a mut [Output; 3],
}

impl Default for Mesher {
    fn default() -> Self {
        Self {
            shades: Box::new([Shade::default(); TILE_CELLS]),
            cubes: Box::new(CubeSpace::EMPTY),
            samples: Samples::new(),
            even_light: EvenLight::new(),
            space: Box::new(MergeScratch::EMPTY),
            staging: Staging::new(),
            out: Default::default(),
        }
    }
}

impl Mesher {
    /// The quads of the subchunk `area`, by layer. `grid` must reach one block past it.
    pub fn mesh(
        &mut self,
        grid: &TileGrid,
        area: BlockBox,
        tables: &Tables,
        quality: Quality,
    ) -> [Option<LayerMesh>; 3] {
        let mut bounds = [[Vec3::INFINITY, Vec3::NEG_INFINITY]; 3];
        for pos in area.tiles().filter(|&pos| grid.tile(pos).blocks.holds(|block| !tables.traits(block).air)) {
            let neighborhood = &Neighborhood::new(grid, pos, tables);
            if !neighborhood.any_nearby(|traits| !traits.opaque_cube) {
                continue;
            }
            let (origin, before) =
                (pos.origin().as_ivec3() - area.min().as_ivec3(), self.out.each_ref().map(Output::len));
            let has_models = neighborhood.middle().blocks.holds(|block| tables.traits(block).model);
            self.samples.reset();
            self.even_light.reset();
            vectorized(
                #[inline(always)]
                |_| {
                    let Self { shades, cubes, samples, even_light, space, staging, out } = self;
                    let opaque = &PaddedMask::new(neighborhood, |block| tables.traits(block).opaque_cube);
                    let mut tile = TileMesher {
                        neighborhood,
                        opaque,
                        quality,
                        origin,
                        shades,
                        samples,
                        even_light,
                        space,
                        staging,
                        out,
                    };
                    tile.cubes(cubes);
                    tile.fluids();
                    if has_models {
                        tile.models();
                    }
                },
            );
            for (layer, [min, max]) in
                bounds.iter_mut().enumerate().filter(|(layer, _)| self.out[*layer].len() > before[*layer])
            {
                // Models may lean out of their cell, and custom shaders may sway them.
                let margin = if layer == Layer::Opaque as usize && !has_models { 0.1 } else { 1.0 };
                (*min, *max) = (min.min(origin.as_vec3() - margin), max.max((origin + TILE).as_vec3() + margin));
            }
        }
        if self.out.iter().all(|out| out.len() == 0) {
            return Default::default();
        }
        let (kind, biomes) = corner_biomes(grid, area);
        Layer::ALL.map(|layer| {
            let out = &mut self.out[layer as usize];
            let needs_sorting = layer == Layer::Translucent && sorting::split_if_order_matters(out, tables);
            let layer_mesh = LayerMesh::new(kind, &out.long, &out.short, &biomes, bounds[layer as usize]);
            out.long.clear();
            out.short.clear();
            layer_mesh.map(|layer_mesh| LayerMesh { needs_sorting, ..layer_mesh })
        })
    }
}

/// The biomes at the corners of the subchunk's tiles. Tints blend between them, which keeps
/// colours smooth, and keeps biome borders from splitting quads.
fn corner_biomes(grid: &TileGrid, area: BlockBox) -> (LayerMeshKind, Vec<u32>) {
    let corners = BlockBox::new(area.min(), area.max() + IVec3::ONE).tiles();
    let biomes: Vec<u32> = corners.map(|pos| grid.tile(pos).biomes.get(0).index() as u32).collect();
    if biomes.iter().all(|&biome| biome == biomes[0]) {
        return (LayerMeshKind::Near { span: 0 }, vec![biomes[0]]);
    }
    let pairs = biomes.chunks(2).map(|pair| pair[0] | pair.get(1).map_or(0, |second| second << 16));
    (LayerMeshKind::Near { span: area.size().x as u32 / 16 }, pairs.collect())
}
