//! The surfaces of a tile, found cell by cell and joined by parry itself, to test the fast way against.

use super::{
    Role, build_shapes,
    fills::{EMPTY, FULL, Fill, IRREGULAR, Kind, fill_of, solid_eighths},
};
use crate::{
    block::{BlockRegistry, Tables},
    coords::{BlockBox, Face, TILE_CELLS, TilePos, cell_offset},
    storage::{BlockTile, CellMask, Tile, TileGrid},
};
use bevy::math::{IVec3, Vec3};
use bevy_rapier3d::parry::shape::{VoxelState, Voxels};
use std::collections::{BTreeMap, HashSet};

struct Scene<'a> {
    grid: TileGrid,
    tile: TilePos,
    tables: &'a Tables,
}

impl Scene<'_> {
    fn fill(&self, at: IVec3) -> Fill {
        fill_of(self.tables.info(self.grid.block(self.tile.origin() + at)))
    }

    fn kind(&self, at: IVec3) -> Option<Kind> {
        let neighbors = Face::ALL.map(|face| self.fill(at + face.normal()));
        match self.fill(at) {
            EMPTY => None,
            IRREGULAR => Some(Kind::Boxes),
            FULL if neighbors == [FULL; 6] => None,
            FULL if !neighbors.iter().any(|fill| (1..FULL).contains(fill)) => Some(Kind::Cubes),
            _ => Some(Kind::Halves),
        }
    }

    /// The cells of each kind and friction.
    fn groups(&self) -> BTreeMap<(Kind, u32), CellMask> {
        let mut groups = BTreeMap::new();
        for cell in 0..TILE_CELLS {
            if let Some(kind) = self.kind(cell_offset(cell)) {
                let friction = self.tables.info(self.grid.block(self.tile.block(cell))).friction();
                groups.entry((kind, friction.to_bits())).or_insert(CellMask::EMPTY).set(cell, true);
            }
        }
        groups
    }

    fn voxels(&self, cells: &CellMask, kind: Kind, scale: Vec3) -> Voxels {
        let size = if kind == Kind::Cubes { scale.abs() } else { scale.abs() / 2.0 };
        let parts_of = |&at: &IVec3| -> Vec<IVec3> {
            match (kind, self.fill(at)) {
                (Kind::Cubes, FULL) => vec![at],
                (Kind::Cubes, _) => Vec::new(),
                (_, fill) => solid_eighths(fill).map(|eighth| at * 2 + eighth).collect(),
            }
        };
        let mirror = |key: IVec3| IVec3::select(scale.cmplt(Vec3::ZERO), IVec3::NEG_ONE - key, key);
        let keys = |cells: &[IVec3]| -> Vec<IVec3> { cells.iter().flat_map(parts_of).map(mirror).collect() };

        let members: Vec<IVec3> = cells.cells().map(cell_offset).collect();
        let mut seen: HashSet<IVec3> = members.iter().copied().collect();
        let neighbors = members.iter().flat_map(|&at| Face::ALL.map(|face| at + face.normal()));
        let shell: Vec<IVec3> = neighbors.filter(|&at| seen.insert(at)).collect();
        let shell = keys(&shell);
        let mut voxels = Voxels::new(size, &keys(&members));
        if !shell.is_empty() {
            voxels.combine_voxel_states(&mut Voxels::new(size, &shell), IVec3::ZERO);
        }
        voxels
    }
}

/// The id and place of each voxel, and which of its sides are joined.
fn contents(voxels: &Voxels) -> Vec<(usize, IVec3, VoxelState)> {
    let mut contents: Vec<_> =
        voxels.voxels().map(|voxel| (voxel.linear_id.flat_id(), voxel.grid_coords, voxel.state)).collect();
    contents.sort_unstable_by_key(|&(id, ..)| id);
    contents
}

#[test]
fn masks_give_the_surfaces_that_are_found_cell_by_cell() {
    const RARE_BLOCKS: [&str; 7] = ["air", "ice", "water", "slab", "slab[type=top]", "stairs[facing=north]", "fence"];

    let mut rng = fastrand::Rng::with_seed(35);
    let registry = BlockRegistry::default();
    let rare = RARE_BLOCKS.map(|name| registry.get(name).unwrap());
    let common = ["stone", "stone", "air"].map(|name| registry.get(name).unwrap());
    let tables = registry.tables();
    for scale in [Vec3::ONE, Vec3::new(-1.0, 2.0, 0.5), Vec3::NEG_ONE].repeat(15) {
        let tile = TilePos(IVec3::new(rng.i32(-9..9), rng.i32(-9..9), rng.i32(-9..9)));
        let random_tile = |_: TilePos| {
            let usual = common[rng.usize(..common.len())];
            let rare_share: f32 = [0.0, 0.002, 0.05, 0.7][rng.usize(..4)];
            let block = |_: usize| if rng.f32() < rare_share { rare[rng.usize(..rare.len())] } else { usual };
            Some(Tile { blocks: BlockTile::from_fn(block), ..Tile::default() })
        };
        let grid = TileGrid::gather(BlockBox::of_tile(tile).grown(1), random_tile).unwrap();
        let scene = Scene { grid, tile, tables: &tables };

        let mut surfaces = build_shapes(&scene.grid, tile, &tables, scale);
        surfaces.retain(|shape| !matches!(shape.role, Role::ForCasts));
        let groups = scene.groups();
        assert_eq!(surfaces.len(), groups.len());
        for (shape, ((kind, bits), cells)) in surfaces.iter().zip(groups) {
            assert!(matches!(shape.role, Role::Surface { friction } if friction.to_bits() == bits));
            assert_eq!(shape.cells, cells);
            if kind != Kind::Boxes {
                let found = shape.collider.raw.as_voxels().unwrap();
                let expected = scene.voxels(&cells, kind, scale);
                assert_eq!((found.voxel_size(), found.domain()), (expected.voxel_size(), expected.domain()));
                assert!(contents(found) == contents(&expected), "{kind:?} at scale {scale}");
            }
        }
    }
}

#[test]
fn colliders_have_the_boxes_that_reach_out_of_the_cell_and_the_tile() {
    let registry = BlockRegistry::default();
    let pillar = r#"(
        models: {"tall": (parts: [()], collision: [(to: (16, 24, 16))])},
        blocks: [(name: "tall_cube", model: "tall")],
    )"#;
    registry.define(crate::block::BlockSet::from_ron(pillar).unwrap()).unwrap();
    for (name, top) in [("fence", 16.0), ("tall_fence", 16.5), ("tall_cube", 16.5)] {
        let (block, tile) = (registry.get(name).unwrap(), TilePos(IVec3::ZERO));
        let only = |cell: usize| if cell_offset(cell) == IVec3::new(8, 15, 8) { block } else { Default::default() };
        let filled = |_: TilePos| Some(Tile { blocks: BlockTile::from_fn(only), ..Tile::default() });
        let grid = TileGrid::gather(BlockBox::of_tile(tile).grown(1), filled).unwrap();
        let shapes = build_shapes(&grid, tile, &registry.tables(), Vec3::ONE);
        assert_eq!(shapes.len(), 2, "one for bodies, and one for casts");
        for shape in shapes {
            let found = shape.collider.raw.compute_local_aabb().maxs.y;
            assert!((found - top).abs() < 0.01, "{name} ends at {found}");
        }
    }
}
