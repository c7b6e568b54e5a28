//! Generators, features, and the built-in terrain.

use crate::{
    meshes::assert_same,
    support::{Game, WIDTHS, load_orders, logged, record, recorded, settings},
};
use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, TaskPoolBuilder},
};
use bevy_strata::{
    access::Snapshot,
    coords::ColumnPos,
    generation::{ChunkSource, NoiseTerrain},
    prelude::*,
    storage::BlockStorage,
    streaming::ColumnFailed,
};
use std::{
    collections::BTreeSet,
    env,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    process::Command,
    sync::{Arc, Mutex},
};

/// Two trees in every column, whose wide crowns cross borders and each other.
struct Grove;

impl Grove {
    const GROUND: i32 = 8;
    const CROWN_Y: i32 = 14;

    fn crown(x: i32, z: i32) -> BlockBox {
        BlockBox::new((x - 4, Self::CROWN_Y, z - 4), (x + 4, Self::CROWN_Y + 2, z + 4))
    }
}

impl Generator for Grove {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        column.fill_layers(0..Self::GROUND, column.context().registry().get("dirt")?);
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let (registry, corner) = (area.context().registry(), area.pos().corner(0));
        for kind in ["leaves", "pine_leaves"] {
            let (log, leaves) = (registry.get("log")?, registry.get(kind)?);
            let (x, z) = (corner.x + area.random(0..16), corner.z + area.random(0..16));
            (Self::GROUND..Self::CROWN_Y).for_each(|y| area.set((x, y, z), log));
            Self::crown(x, z).iter().for_each(|pos| area.set(pos, leaves));
        }
        Ok(())
    }
}

/// The built-in land in one column out of every 15×15, which makes a wide sample cheap.
struct Sparse;

impl ChunkSource for Sparse {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let pos = column.pos();
        if pos.x % 15 == 0 && pos.z % 15 == 0 { NoiseTerrain::default().fill(column) } else { Ok(()) }
    }
}

/// Loads the columns of [`Sparse`] that lie up to `reach` steps from the origin.
fn sample_land(settings: VoxelSettings, reach: i32) -> (Game, Vec<ColumnPos>) {
    let mut game = Game::new(settings, WorldSource::new(Sparse));
    let steps = BlockBox::new((-reach, 0, -reach), (reach, 0, reach)).iter();
    let columns: Vec<_> = steps.map(|step| ColumnPos::new(step.x * 15, step.z * 15)).collect();
    for column in &columns {
        game.world_mut().spawn(KeepLoaded(column.corner(0).into()));
    }
    game.settle();
    (game, columns)
}

fn biome_name(voxels: &Voxels, pos: BlockPos) -> String {
    voxels.registry().biome_name(voxels.biome(pos).unwrap()).to_string()
}

/// Loads one chunk after another, and copies the 64×64 blocks around `center`.
fn load(source: WorldSource, settings: VoxelSettings, center: BlockPos, order: &[BlockPos]) -> Snapshot {
    let mut game = Game::new(settings, source);
    for &pos in order {
        game.hold(pos.into());
    }
    let area = BlockBox::new(center + IVec3::new(-32, 0, -32), center + IVec3::new(31, 127, 31));
    game.read(|voxels| voxels.snapshot(area)).unwrap()
}

fn blocks(snapshot: &Snapshot) -> Vec<Block> {
    snapshot.area().iter().map(|pos| snapshot.block(pos).unwrap()).collect()
}

fn logs(snapshot: &Snapshot) -> Vec<BlockPos> {
    snapshot.area().iter().filter(|&pos| snapshot.info(pos).unwrap().name() == "log").collect()
}

fn at_origin(source: WorldSource, settings: VoxelSettings) -> Snapshot {
    let [.., shuffled] = load_orders(BlockPos::default(), settings.chunk_size.x);
    load(source, settings, BlockPos::default(), &shuffled)
}

#[test]
fn trees_are_whole_and_the_same_at_every_width_and_in_every_load_order() {
    let (center, first) = (BlockPos::default(), at_origin(WorldSource::generator(Grove), settings(16)));
    let (trunks, expected) = (logs(&first), blocks(&first));
    assert!(trunks.len() > 100);
    for crown in trunks.iter().filter_map(|trunk| Grove::crown(trunk.x, trunk.z).intersection(first.area())) {
        assert!(crown.iter().all(|pos| first.info(pos).unwrap().name().ends_with("leaves")), "{crown:?} is cut");
    }
    for width in WIDTHS {
        for order in load_orders(center, width) {
            let found = load(WorldSource::generator(Grove), settings(width), center, &order);
            assert_same(&blocks(&found), &expected, &format!("width {width}, starting at {}", order[0]));
        }
    }
}

#[test]
fn a_built_in_forest_is_the_same_at_every_width() {
    let (mut sample, columns) = sample_land(settings(16), 3);
    let mut corners = columns.iter().map(|column| column.corner(0));
    let center = sample.read(|voxels| corners.find(|&pos| biome_name(&voxels, pos) == "forest")).unwrap();
    let forests = [0, 1, 2].map(|index| {
        let width = WIDTHS[index];
        load(WorldSource::default(), settings(width), center, &load_orders(center, width)[index])
    });
    assert!(!logs(&forests[0]).is_empty());
    assert_same(&blocks(&forests[1]), &blocks(&forests[0]), "width 32");
    assert_same(&blocks(&forests[2]), &blocks(&forests[0]), "width 64");
}

#[test]
fn the_seed_decides_the_terrain() {
    let [first, again, other] =
        [1, 1, 2].map(|seed| blocks(&at_origin(WorldSource::default(), settings(16).with_seed(seed))));
    assert_same(&again, &first, "the same seed");
    assert!(other != first);
}

/// A process has one task pool, so this test runs itself again with each size.
#[test]
fn terrain_is_the_same_on_one_thread_and_on_four() {
    const THREADS: &str = "GENERATION_TEST_THREADS";
    if let Ok(threads) = env::var(THREADS) {
        AsyncComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads.parse().unwrap()).build());
        let worlds =
            [WorldSource::default(), WorldSource::generator(Grove)].map(|source| at_origin(source, settings(16)));
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(worlds.each_ref().map(blocks));
        println!("terrain={hash}");
        return;
    }
    let [one, four] = ["1", "4"].map(|threads| {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", "generation::terrain_is_the_same_on_one_thread_and_on_four", "--nocapture"])
            .env(THREADS, threads)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8_lossy(&output.stdout);
        text.split_whitespace().find(|word| word.starts_with("terrain=")).unwrap().to_owned()
    });
    assert_eq!(one, four);
}

#[test]
fn the_sea_and_the_peaks_keep_their_limits_at_every_world_height() {
    for (height, min_y) in [(128, 0), (384, -64)] {
        let (mut game, columns) = sample_land(settings(16).with_chunk_size(16, height).with_min_y(min_y), 7);
        let (water, mut sea_tops, mut highest) = (game.block("water"), BTreeSet::new(), min_y);
        game.read(|voxels| {
            let footprint = |column: &ColumnPos| BlockBox::new(column.corner(0), column.corner(0) + ivec3(15, 0, 15));
            for pos in columns.iter().flat_map(|column| footprint(column).iter()) {
                let y = voxels.surface_height(pos.x, pos.z).unwrap().unwrap();
                sea_tops.extend((voxels.block((pos.x, y, pos.z)) == Ok(water)).then_some(y + 1));
                highest = highest.max(y);
            }
        });
        assert_eq!(sea_tops, BTreeSet::from([64]));
        assert!((90..190.min(min_y + height as i32 - 12)).contains(&highest), "the highest block is at {highest}");
    }
}

#[test]
fn the_built_in_terrain_has_every_biome_and_ore_with_caves_and_lava() {
    let (mut game, columns) = sample_land(settings(16), 10);
    let corners = || columns.iter().map(|column| column.corner(30));
    let biomes: BTreeSet<_> = game.read(|voxels| corners().map(|pos| biome_name(&voxels, pos)).collect());
    assert_eq!(Vec::from_iter(biomes), ["beach", "desert", "forest", "mountains", "ocean", "plains", "snowy_peaks"]);

    let has_cave = |voxels: &Voxels, pos: BlockPos| (10..30).any(|y| voxels.block((pos.x, y, pos.z)) == Ok(Block::AIR));
    let caves = game.read(|voxels| corners().filter(|&pos| has_cave(&voxels, pos)).count());
    assert!(caves > 0 && caves < columns.len(), "{caves} shafts meet a cave");

    let mut subchunks = game.world_mut().query::<&BlockStorage>();
    for name in ["coal_ore", "copper_ore", "iron_ore", "gold_ore", "diamond_ore", "lava", "sand", "snow", "grass"] {
        let wanted = game.block(name);
        assert!(subchunks.iter(game.world()).any(|blocks| blocks.count(|block| block == wanted) > 0), "no {name}");
    }
}

#[test]
fn a_closure_is_a_generator() {
    let source = WorldSource::from_fn(|pos| if pos.y <= pos.x { "log[axis=x]" } else { "air" });
    let mut game = Game::new(settings(16), source);
    game.hold(BlockPos::default().into());
    assert_eq!([game.state_at((9, 9, 3)), game.state_at((9, 10, 3))], ["log[axis=x]", "air"]);
}

#[test]
fn a_source_can_revise_a_column_that_has_been_stored() {
    /// The block of the floor, and the columns to report.
    #[derive(Clone)]
    struct Revising(Arc<Mutex<(&'static str, Vec<ColumnPos>)>>);

    impl ChunkSource for Revising {
        fn load(&self, column: &mut ColumnBuilder) -> Result {
            let floor = self.0.lock().unwrap().0;
            column.fill_layers(0..1, column.context().registry().get(floor)?);
            Ok(())
        }

        fn take_revised(&self) -> Vec<ColumnPos> {
            std::mem::take(&mut self.0.lock().unwrap().1)
        }
    }

    let source = Revising(Arc::new(Mutex::new(("stone", Vec::new()))));
    let mut game = Game::new(settings(16), WorldSource::new(source.clone()));
    let loader = game.loader(Vec3::splat(8.0), 16);
    game.settle();
    for floor in ["sand", "planks"] {
        *source.0.lock().unwrap() = (floor, vec![ColumnPos::default()]);
        game.settle();
        assert_eq!(game.state_at((3, 0, 3)), floor);
        game.round_trip(loader);
        assert_eq!(game.state_at((3, 0, 3)), floor);
    }
}

#[test]
fn a_generator_that_panics_or_fails_costs_only_its_own_column() {
    const BROKEN: [ColumnPos; 3] = [ColumnPos::new(0, 2), ColumnPos::new(1, 1), ColumnPos::new(3, 0)];
    struct Faulty;

    impl Generator for Faulty {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            assert!(column.pos() != BROKEN[0], "this land is meant to panic");
            let name = if column.pos() == BROKEN[1] { "no_such_ground" } else { "stone" };
            column.fill_layers(0..8, column.context().registry().get(name)?);
            Ok(())
        }

        fn decorate(&self, area: &mut FeatureArea) -> Result {
            assert!(area.pos() != BROKEN[2], "this feature is meant to panic");
            Ok(())
        }
    }

    for width in WIDTHS {
        let mut game = Game::with(settings(width), WorldSource::generator(Faulty), record::<ColumnFailed>);
        let (area, stone) = (BlockBox::new((0, 0, 0), (63, 0, 63)), game.block("stone"));
        game.hold(area);
        let mut failed: Vec<_> = recorded::<ColumnFailed>(&mut game).iter().map(|failure| failure.pos).collect();
        failed.sort();
        assert_eq!(failed, BROKEN);
        for column in area.columns() {
            let pos = column.corner(7);
            let expected = if BROKEN.contains(&column) { Err(AccessError::Damaged(pos)) } else { Ok(stone) };
            assert_eq!(game.edit(|mut voxels| voxels.set(pos, Block::AIR)), expected);
        }
    }
    for cause in ["this land is meant to panic", "no_such_ground", "this feature is meant to panic"] {
        assert_eq!(logged(cause).len(), WIDTHS.len(), "{cause}");
    }
}
