//! Holds remeshing of single tiles to meshing of the whole subchunk.

use super::{biomes::CornerBiomes, layer_mesh::LayerMesh, mesher::Mesher, quality::Quality};
use crate::{
    block::{Block, BlockRegistry, Layer},
    coords::{BlockBox, BlockPos, TilePos},
    light::reference::Scene,
    storage::{BiomeTile, CellMask, Tile, TileGrid},
};
use bevy::{math::IVec3, platform::collections::HashSet};
use fastrand::Rng;

const QUALITIES: [Quality; 4] = [
    Quality { ambient_occlusion: true, smooth_lighting: true },
    Quality { ambient_occlusion: true, smooth_lighting: false },
    Quality { ambient_occlusion: false, smooth_lighting: true },
    Quality { ambient_occlusion: false, smooth_lighting: false },
];

/// A subchunk whose meshes come from splicing alone, one on top of the other.
struct Spliced {
    area: BlockBox,
    quality: Quality,
    layers: [Option<LayerMesh>; 3],
    mesher: Mesher,
}

impl Spliced {
    fn new(scene: &Scene, area: BlockBox, quality: Quality) -> Self {
        let mut mesher = Mesher::default();
        let layers = mesher.mesh(&snapshot(scene), area, &scene.tables, quality);
        Self { area, quality, layers, mesher }
    }

    /// Remeshes those of `dirty` that are in the subchunk, and checks the result.
    fn remesh(&mut self, scene: &Scene, dirty: &[TilePos], context: &str) {
        let grid = snapshot(scene);
        let around = |pos: TilePos| {
            TileGrid::gather(BlockBox::of_tile(pos).grown(1), |near| Some(grid.tile(near).clone())).unwrap()
        };
        let tiles: Vec<_> =
            dirty.iter().filter(|pos| self.area.contains(pos.origin())).map(|&pos| (pos, around(pos))).collect();
        let biomes = CornerBiomes::of(&grid, self.area);
        self.layers = self.mesher.remesh_tiles(&self.layers, &tiles, self.area, &biomes, &scene.tables, self.quality);
        let whole = self.mesher.mesh(&grid, self.area, &scene.tables, self.quality);
        assert_eq!(self.layers, whole, "{context}, in {:?} with {:?}", self.area, self.quality);
    }

    fn needs_sorting(&self) -> Option<bool> {
        self.layers[Layer::Translucent as usize].as_ref().map(|mesh| mesh.needs_sorting)
    }
}

/// The scene under enough sky for the widest subchunk.
fn snapshot(scene: &Scene) -> TileGrid {
    let grid = scene.grid();
    let tile_at = |pos: TilePos| Some(if pos.0.y < 3 { grid.tile(pos).clone() } else { Tile::outside(true) });
    TileGrid::gather(cube(0, 64).grown(1), tile_at).unwrap()
}

fn cube(min: i32, width: i32) -> BlockBox {
    BlockBox::new(IVec3::splat(min), IVec3::splat(min + width - 1))
}

fn scatter_biomes(scene: &mut Scene, registry: &BlockRegistry, rng: &mut Rng) {
    let biomes = ["plains", "desert", "forest"].map(|name| registry.biome(name).unwrap());
    for tile in scene.columns.iter_mut().flat_map(|(_, column)| &mut column.tiles) {
        tile.biomes = BiomeTile::Uniform(biomes[rng.usize(..biomes.len())]);
    }
}

/// Edits and relights. Returns, in no order, the tiles within one block of any changed block or light.
fn edit(scene: &mut Scene, edits: Vec<(BlockPos, Block)>, rng: &mut Rng) -> Vec<TilePos> {
    let before = snapshot(scene);
    scene.edit(edits, true);
    let after = snapshot(scene);
    let mut dirty = HashSet::<TilePos>::default();
    for pos in cube(0, 64).tiles() {
        let [old, new] = [before.tile(pos), after.tile(pos)];
        let relit = old.light.difference(&new.light);
        let changed = old.blocks.difference(&new.blocks) | relit;
        for offset in BlockBox::around((0, 0, 0), 1).iter().map(BlockPos::as_ivec3) {
            if !(changed & CellMask::bordering(offset)).is_empty() {
                dirty.insert(pos.offset(offset));
            }
        }
    }
    let mut dirty: Vec<_> = cube(0, 64).tiles().filter(|pos| dirty.contains(pos)).collect();
    rng.shuffle(&mut dirty);
    dirty
}

#[test]
fn random_edits_splice_to_the_whole_mesh() {
    let registry = Scene::registry();
    for (seed, quality) in (0..6).zip(QUALITIES.into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let mut scene = Scene::random(&registry, &mut rng, true);
        if seed >= 4 {
            scene.add_colors(&registry, &mut rng);
        }
        scene.light_in_chunks(4);
        scatter_biomes(&mut scene, &registry, &mut rng);
        let areas = [cube(16, 16), cube(16, 32), cube(0, 64)];
        let mut subchunks = areas.map(|area| Spliced::new(&scene, area, quality));
        for round in 0..6 {
            let edits = scene.random_edits(&mut rng);
            let dirty = edit(&mut scene, edits, &mut rng);
            if round == 3 {
                scatter_biomes(&mut scene, &registry, &mut rng);
            }
            for subchunk in &mut subchunks {
                subchunk.remesh(&scene, &dirty, &format!("seed {seed}, round {round}"));
            }
        }
    }
}

#[test]
fn one_tile_can_change_the_sorting_and_the_bounds_of_all() {
    let registry = Scene::registry();
    let lake = BlockBox::new((2, 2, 2), (60, 3, 60));
    let spot = BlockBox::new((8, 8, 8), (9, 8, 9));
    let far_spot = BlockBox::new((24, 24, 24), (24, 24, 24));
    // What is filled with what, and whether the translucent layer then needs sorting, if there is one.
    let steps = [
        (spot, "stone", None),
        (far_spot, "slab", None),
        (far_spot, "stone", None),
        (far_spot, "air", None),
        (lake, "water", Some(false)),
        (spot, "glass", Some(true)),
        (far_spot, "red_glass", Some(true)),
        (spot, "blue_lamp", Some(true)),
        (spot, "torch", Some(true)),
        (far_spot, "air", Some(false)),
        (lake, "air", None),
        (spot, "air", None),
    ];
    let mut rng = Rng::with_seed(5);
    let mut scene = Scene::empty(&registry, true);
    scene.light_in_chunks(4);
    scatter_biomes(&mut scene, &registry, &mut rng);
    let mut subchunks = Vec::new();
    for width in [32, 64] {
        subchunks.extend(QUALITIES.map(|quality| Spliced::new(&scene, cube(0, width), quality)));
    }
    for (step, (area, name, needs_sorting)) in steps.into_iter().enumerate() {
        let block = registry.get(name).unwrap();
        let dirty = edit(&mut scene, area.iter().map(|pos| (pos, block)).collect(), &mut rng);
        for subchunk in &mut subchunks {
            subchunk.remesh(&scene, &dirty, &format!("step {step}"));
            assert_eq!(subchunk.needs_sorting(), needs_sorting, "step {step}");
        }
    }
    assert!(subchunks.iter().all(|subchunk| subchunk.layers.iter().all(Option::is_none)));
}
