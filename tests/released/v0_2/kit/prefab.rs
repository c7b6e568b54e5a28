//! Prefabs: building, turning and placing them.

use super::support::{Flat, GROUND, Game, yard};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    access::{AreaCopy, BlockEntityData, EditBatch},
    block::BlockError,
    prefab::{BlockMap, BlockRun, Orientation, Prefab, PrefabError, PrefabState, Stamp, VoxelPrefabPlugin},
    prelude::*,
};
use std::ops::Range;

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Coins(u32);

/// A floor of 3 by 2 planks. On it are a log, a chest, air, and one unset cell.
pub fn porch() -> Prefab {
    let mut prefab: Prefab = Prefab::new((3, 2, 2)).unwrap();
    prefab.fill(prefab.area(), "air").unwrap();
    prefab.fill(BlockBox::new((0, 0, 0), (2, 0, 1)), "planks").unwrap();
    prefab.set((0, 1, 0), "log[axis=x]").unwrap();
    prefab.set((2, 1, 1), "chest").unwrap();
    prefab.unset(BlockBox::new((1, 1, 1), (1, 1, 1))).unwrap();
    prefab
}

pub fn texts(prefab: &Prefab) -> Vec<(BlockPos, String)> {
    prefab.cells().map(|(pos, state)| (pos, state.text().to_owned())).collect()
}

pub fn orientations() {
    const RIGHT: Orientation = Orientation::turned(1);
    let size = IVec3::new(3, 2, 2);
    assert_eq!((RIGHT.quarter_turns(), RIGHT.is_mirrored(), Orientation::MIRROR_X.is_mirrored()), (1, false, true));
    assert_eq!((RIGHT.face(Face::NegZ), RIGHT.vector(IVec3::NEG_Z)), (Face::PosX, IVec3::X));
    assert_eq!(Orientation::turning(Face::NegZ, Face::PosX), Some(RIGHT));
    assert_eq!(Orientation::turning(Face::NegZ, Face::PosY), None);
    assert_eq!(Orientation::MIRROR_Z.face(Face::NegZ), Face::PosZ);
    assert_eq!((RIGHT.size(size), RIGHT.cell((0, 1, 0), size)), (IVec3::new(2, 2, 3), BlockPos::new(1, 1, 0)));
    assert_eq!(RIGHT.area(BlockBox::new((0, 0, 0), (2, 0, 0)), size), BlockBox::new((1, 0, 0), (1, 0, 2)));
    let moved: Transform = RIGHT.transform(Transform::from_xyz(0.0, 0.0, -1.0));
    assert!(moved.translation.abs_diff_eq(Vec3::X, 1e-5));
    let state: Result<String, BlockError> = RIGHT.state("stairs[facing=north]");
    assert_eq!(state.unwrap(), "stairs[facing=east]");
    let all: [Orientation; 8] = Orientation::ALL;
    assert!(all.into_iter().all(|turn| turn.then(turn.inverse()) == Orientation::IDENTITY));
}

pub fn cells() {
    let mut prefab = porch().with_offset(IVec3::NEG_X);
    assert_eq!((prefab.size(), prefab.offset(), prefab.cells().count()), (IVec3::new(3, 2, 2), IVec3::NEG_X, 11));
    let log: &PrefabState = prefab.get((0, 1, 0)).unwrap();
    assert_eq!((log.text(), log.name(), log.property("axis")), ("log[axis=x]", "log", Some("x")));
    assert!(prefab.get((1, 1, 1)).is_none() && prefab.states().any(|state| state.name() == "chest"));

    let turned: Prefab = prefab.oriented(Orientation::turned(1)).unwrap();
    assert_eq!(turned.get((1, 1, 0)).unwrap().text(), "log[axis=z]");
    let foreign: Prefab =
        prefab.map_states(|state| (state.name() != "air").then(|| format!("mod:{}", state.text()))).unwrap();
    assert_eq!(foreign.cells().count(), 8);

    let registry = BlockRegistry::default();
    assert!(matches!(foreign.stamp(&registry), Err(PrefabError::Unmapped { .. })));
    let map: BlockMap = BlockMap::default().name("mod:log", "log").skip("mod:chest").fallback("bricks");
    let stamp: Stamp = foreign.stamp_with(&registry, &map).unwrap();
    assert_eq!(stamp.get((0, 1, 0)), Some(registry.get("log[axis=x]").unwrap()));
    assert_eq!([stamp.get((0, 0, 0)), stamp.get((2, 1, 1))], [Some(registry.get("bricks").unwrap()), None]);

    assert!(matches!(Prefab::new((0, 1, 1)), Err(PrefabError::Size(size)) if size.x == 0_i64));
    assert!(matches!(prefab.set((0, 0, 0), "log[axis"), Err(PrefabError::Block(_))));
    match prefab.set((3, 0, 0), "stone") {
        Err(PrefabError::Outside { pos, size, .. }) => assert_eq!((pos, size), (BlockPos::new(3, 0, 0), prefab.size())),
        other => panic!("{other:?}"),
    }
}

pub fn pasting() {
    let mut game = Game::in_yard(|app| {
        app.add_plugins(VoxelPrefabPlugin::default()).register_type::<Coins>();
    });
    let (registry, mut prefab) = (game.registry(), porch());
    prefab.attach((2, 1, 1), Coins(7), &registry).unwrap();
    let data: BlockEntityData = prefab.entities().next().unwrap().1.clone();
    prefab.attach_copy((0, 1, 0), data).unwrap();

    let stamp: Stamp = prefab.stamp(&registry).unwrap().oriented(Orientation::turned(1));
    let (corner, chest) = (BlockPos::new(4, GROUND, 4), BlockPos::new(4, GROUND + 1, 6));
    let bounds: BlockBox = stamp.bounds(corner);
    assert_eq!(bounds, BlockBox::new(corner, (5, GROUND + 1, 6)));
    assert_eq!((stamp.orientation(), stamp.size()), (Orientation::turned(1), IVec3::new(2, 2, 3)));
    assert_eq!(stamp.prefab().size(), prefab.size());
    let entities: Vec<(BlockPos, BlockEntityData)> = stamp.entities(corner, bounds).collect();
    assert!(entities.len() == 2 && entities.iter().any(|entity| entity.0 == chest));

    game.put((4, GROUND + 1, 5), "lamp");
    let changed: Result<u64, AccessError> = game.edit(|voxels| stamp.paste(voxels, corner));
    assert_eq!(changed, Ok(8));
    assert!(game.has((5, GROUND + 1, 4), "log[axis=z]") && game.has((4, GROUND + 1, 5), "lamp"));
    game.until(|game| game.attached::<Coins>(chest) == Some(Coins(7)));
    let runs: Vec<BlockRun> = stamp.runs(corner, bounds).collect();
    assert_eq!(runs.iter().flat_map(|run| run.cells()).count(), 11);
    for run in runs {
        let (x, z, heights, block): (i32, i32, Range<i32>, Block) = (run.x, run.z, run.heights.clone(), run.block);
        assert_eq!(game.read(|voxels| voxels.block((x, heights.start, z))), Ok(block));
    }

    let mut state = SystemState::<Voxels>::new(game.ecs());
    let ecs: &World = game.app.world();
    let copy: AreaCopy = AreaCopy::of(ecs, &state.get(ecs).unwrap(), bounds).unwrap();
    let (whole, blocks) = (Prefab::from_copy(&copy).unwrap(), Prefab::from_snapshot(copy.blocks()).unwrap());
    assert_eq!((whole.entities().count(), blocks.entities().count()), (2, 0));
    assert_eq!(texts(&whole), texts(&blocks));
    assert_eq!(whole.get((0, 1, 1)).unwrap().name(), "lamp");

    // In the ground, its air would carve.
    let batch: EditBatch = stamp.without_air().to_batch((20, 2, 20));
    assert_eq!(game.edit(|voxels| voxels.apply(&batch)), Ok(8));
}

struct Porches(Prefab);

impl Generator for Porches {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        Generator::fill(&Flat, column)?;
        let stamp = self.0.stamp(column.context().registry())?;
        stamp.write_to(column, (15, GROUND, 15));
        stamp.write_part_to(column, (2, GROUND, 2), BlockBox::new((0, GROUND, 0), (15, GROUND, 15)));
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        if area.pos() == BlockPos::new(0, 0, 0).column() {
            let stamp = self.0.stamp(area.context().registry())?;
            stamp.place_in(area, (15, GROUND, 8));
        }
        Ok(())
    }
}

pub fn generating() {
    let mut game = Game::new(WorldSource::generator(Porches(porch())), |_| {});
    game.load(yard());
    for z in [8, 15] {
        assert!(game.has((15, GROUND + 1, z), "log[axis=x]") && game.has((17, GROUND + 1, z + 1), "chest"));
    }
    assert!(game.has((2, GROUND, 2), "planks") && game.has((2, GROUND + 1, 2), "air"));
}

/// Never called.
fn as_an_asset(server: Res<AssetServer>, prefabs: Res<Assets<Prefab>>) {
    let handle: Handle<Prefab> = server.load("porch.schem");
    let _: Option<&Prefab> = prefabs.get(&handle);
}
