//! The second built-in terrain, its structures, and the setting that chooses it.

use crate::{
    meshes::assert_same,
    structures::{finder, lowest_layer, nearest, survey},
    support::{Game, load_orders, settings},
};
use bevy::{ecs::system::SystemState, prelude::*, tasks::block_on};
use bevy_strata::{
    access::Snapshot,
    coords::ColumnPos,
    generation::{Profile, Survey},
    highlands::Highlands,
    horizon::Surveyor,
    prelude::*,
    settings::Terrain,
    store::MemoryStore,
    structure::{Fit, Loot},
};
use std::collections::{BTreeSet, HashMap};

/// The seed, the floor and the height of a world, and the checksums of its blocks and of its biomes.
const PINNED: [(u64, i32, u32, [u32; 2]); 4] = [
    (7, 0, 256, [1072014516, 1597208658]),
    (1, 0, 128, [2292321972, 3045703394]),
    (42, -64, 384, [3156515658, 3449780861]),
    (u64::MAX, 48, 64, [1279550755, 3969419916]),
];
/// The same checksums around the nearest village and the nearest dungeon.
const PINNED_STRUCTURES: [[u32; 2]; 2] = [[3457472562, 2861468696], [432414436, 2345720183]];

fn highlands(width: u32) -> Game {
    Game::new(settings(width).with_terrain(Terrain::Highlands), WorldSource::default())
}

/// By name, since ids depend on the order in which states were first needed.
fn states(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.area().iter().map(|pos| snapshot.info(pos).unwrap().state()).collect()
}

fn checksums(snapshots: &[Snapshot], registry: &BlockRegistry) -> [u32; 2] {
    let (mut blocks, mut biomes) = (crc32fast::Hasher::new(), crc32fast::Hasher::new());
    for snapshot in snapshots {
        blocks.update(states(snapshot).join("\n").as_bytes());
        for pos in lowest_layer(snapshot.area()) {
            biomes.update(registry.biome_name(snapshot.biome(pos).unwrap()).as_bytes());
        }
    }
    [blocks.finalize(), biomes.finalize()]
}

/// Whole columns, near and far, on both sides of zero.
fn scattered_columns(seed: u64, floor: i32, height: u32, count: i32) -> (Vec<Snapshot>, BlockRegistry) {
    let settings = settings(16).with_chunk_size(16, height).with_min_y(floor).with_seed(seed);
    let mut game = Game::new(settings.with_terrain(Terrain::Highlands), WorldSource::default());
    let far = [(0, 0), (-1, -1), (1_000_003, -2_000_001), (-30_000_000, -29_999_999)];
    let columns = far.into_iter().chain((1..=count).map(|step| (step * 37 - 400, 290 - step * step)));
    let whole = |column: ColumnPos| {
        BlockBox::new(column.corner(floor), column.corner(floor) + IVec3::new(15, height as i32 - 1, 15))
    };
    let areas: Vec<_> = columns.map(|(x, z)| whole(ColumnPos::new(x, z))).collect();
    game.world_mut().spawn_batch(areas.clone().into_iter().map(KeepLoaded));
    game.settle();
    let snapshots = areas.into_iter().map(|area| game.read(|voxels| voxels.snapshot(area)).unwrap()).collect();
    (snapshots, game.world().resource::<BlockRegistry>().clone())
}

/// Saves hold only edited columns, so this must hold on every platform, for good.
#[test]
fn highlands_never_changes_by_one_block() {
    let land = PINNED.map(|(seed, floor, height, _)| {
        let (snapshots, registry) = scattered_columns(seed, floor, height, 12);
        (seed, floor, height, checksums(&snapshots, &registry))
    });
    let mut game = highlands(16);
    let structures = ["village", "dungeon"].map(|name| {
        let start = nearest(&mut game, name).start();
        let snapshot = survey(&mut game, BlockBox::around(start, 32));
        checksums(&[snapshot], game.world().resource::<BlockRegistry>())
    });
    assert!((land, structures) == (PINNED, PINNED_STRUCTURES), "found {land:?} and {structures:?}");
}

#[test]
fn it_has_strata_woods_and_caverns_with_colored_light() {
    let (snapshots, registry) = scattered_columns(7, 0, 256, 70);
    let (mut blocks, mut biomes, mut has_colored_air) = (BTreeSet::new(), BTreeSet::new(), false);
    for snapshot in &snapshots {
        biomes.insert(registry.biome_name(snapshot.biome(snapshot.area().min()).unwrap()));
        for pos in snapshot.area().iter() {
            let block = snapshot.block(pos).unwrap();
            blocks.insert(block);
            if block == Block::AIR && pos.y < 48 {
                let [red, green, blue] = snapshot.light(pos).unwrap().rgb();
                has_colored_air |= red != green || green != blue;
            }
        }
    }
    for name in ["limestone", "granite", "shale", "water", "grass", "pine_leaves", "leaves"] {
        assert!(blocks.contains(&registry.get(name).unwrap()), "no {name}");
    }
    assert!(biomes.len() >= 7, "only {biomes:?}");
    assert!(has_colored_air);
}

#[test]
fn a_village_is_the_same_in_every_load_order_and_at_every_width() {
    let mut first = highlands(16);
    let plan = nearest(&mut first, "village");
    assert!(plan.bounds().columns().count() >= 9);
    let area = BlockBox::around(plan.start(), 32);
    let expected = survey(&mut first, area);
    let [forward, reversed, shuffled] = load_orders(plan.start(), 16);
    for (width, order) in [(16, &forward), (16, &reversed), (16, &shuffled), (32, &reversed), (64, &shuffled)] {
        let mut game = highlands(width);
        for &pos in order {
            game.hold(pos.into());
        }
        assert_same(
            &states(&survey(&mut game, area)),
            &states(&expected),
            &format!("width {width}, from {}", order[0]),
        );
    }
}

#[test]
fn a_village_has_no_plant_indoors_and_no_house_afloat() {
    for seed in [7, 8, 9] {
        let mut game = Game::new(settings(16).with_seed(seed), WorldSource::generator(Highlands::default()));
        let plan = nearest(&mut game, "village");
        let snapshot = survey(&mut game, plan.bounds().grown(8));
        let info = |pos: BlockPos| snapshot.info(pos).unwrap();
        let is_plant = |pos: BlockPos| info(pos).has_tag("plant") || info(pos).has_tag("leaves");
        assert!(snapshot.area().iter().any(is_plant));
        let mut chests = 0;
        for house in plan.pieces().iter().filter(|piece| matches!(piece.fit(), Fit::Level { .. })) {
            assert_eq!(house.bounds().iter().find(|&pos| is_plant(pos)), None, "in a {}", house.name());
            let floor = house.bounds().min().y;
            for run in house.runs(house.bounds()).filter(|run| run.heights.start == floor) {
                let under = BlockPos::new(run.x, floor - 1, run.z);
                assert!(info(under).is_cube(), "a {} floats over {under} with seed {seed}", house.name());
            }
            for chest in house.bounds().iter().filter(|&pos| info(pos).name() == "chest") {
                let entity = game.read(|voxels| voxels.block_entity(chest)).unwrap().expect("a chest has loot");
                assert_eq!(game.world().get::<Loot>(entity).unwrap().table, "village");
                chests += 1;
            }
        }
        assert!(chests >= 5);
    }
}

/// The horizon's cells in all patches that `area` reaches into, by the x and z of their middles.
fn far_cells(game: &mut Game, area: BlockBox, size: i32) -> HashMap<IVec2, Profile> {
    let (world, width) = (game.world_entity(), Survey::SIDE * size);
    let corner_of = |pos: BlockPos| IVec2::new(pos.x, pos.z).map(|along| along - along.rem_euclid(width));
    let ecs = game.world_mut();
    let mut state = SystemState::<Surveyor>::new(ecs);
    let surveyor = state.get_mut(ecs).unwrap();
    let mut cells = HashMap::new();
    for corner in lowest_layer(area).map(corner_of) {
        let middle_of = |index: i32| corner + IVec2::new(index % Survey::SIDE, index / Survey::SIDE) * size + size / 2;
        if !cells.contains_key(&middle_of(0)) {
            let profiles = block_on(surveyor.profiles(world, corner, size as u32).unwrap());
            cells.extend((0..).map(middle_of).zip(profiles));
        }
    }
    cells
}

/// The names of the cubes in one layer of `area`. Stairs and slabs count as the cube that they are named after.
fn cubes_at(snapshot: &Snapshot, area: BlockBox, y: i32) -> Vec<&str> {
    let layer = area.iter().filter(|pos| pos.y == y).map(|pos| snapshot.info(pos).unwrap());
    let cubes = layer.filter_map(|info| {
        let name = info.name();
        name.strip_suffix("_stairs").or(name.strip_suffix("_slab")).or(info.is_cube().then_some(name))
    });
    cubes.collect()
}

#[test]
fn far_houses_have_the_roofs_walls_and_eaves_of_the_real_ones() {
    let mut game = highlands(16);
    let plan = nearest(&mut game, "village");
    let snapshot = survey(&mut game, plan.bounds());
    let registry = game.world().resource::<BlockRegistry>().clone();
    let level = plan.pieces().iter().filter(|piece| matches!(piece.fit(), Fit::Level { .. }));
    let houses: Vec<BlockBox> = level.map(|piece| piece.bounds()).collect();
    let mut eaves = 0;
    for size in [2, 4, 8] {
        let mut walls = 0;
        for (middle, profile) in far_cells(&mut game, plan.bounds(), size) {
            let (first, last) = (middle - size / 2, middle + (size / 2 - 1));
            let cell = BlockBox::new((first.x, 0, first.y), (last.x, 127, last.y));
            // Only a house that has the cell to itself and stands in its middle decides all that is above its floor.
            let parts: Vec<BlockBox> = houses.iter().filter_map(|house| house.intersection(cell)).collect();
            let [part] = parts[..] else { continue };
            let (floor, spans) = (part.min().y, profile.spans());
            if !part.contains((middle.x, floor, middle.y)) {
                continue;
            }
            let place = format!("in the cell {size} wide at {middle}: {spans:?}");
            assert!(spans[0].bottom == 0 && spans[0].top <= floor + 1, "no land {place}");

            for y in floor + 1..128 {
                let real = cubes_at(&snapshot, part, y);
                let span = spans.iter().find(|span| (span.bottom..span.top).contains(&y));
                assert_eq!(span.is_none(), real.is_empty(), "{real:?} at {y} {place}");
                let Some(span) = span else { continue };
                // In a full profile, a span may stand in for a thin one under it.
                if y == span.top - 1 || spans.len() < Profile::MAX_SPANS {
                    let (top, side) = (registry.info(span.block), registry.info(span.body));
                    assert!(real.contains(&top.name()) && real.contains(&side.name()), "{real:?} at {y} {place}");
                    // Between the windows and the first beam, a wall hides the chimney behind it.
                    if y == floor + 3 && real.contains(&"plaster") {
                        assert!(["plaster", "dark_log"].contains(&side.name()), "{} {place}", side.name());
                        walls += 1;
                    }
                }
            }
            let is_at_rim = (part.min().x, part.min().z) != (first.x, first.y);
            let is_open_below = cubes_at(&snapshot, part, floor + 2).is_empty();
            eaves += usize::from(is_at_rim && is_open_below && spans.last().unwrap().top > floor + 4);
        }
        assert!(walls > 0, "no wall in cells {size} wide");
    }
    assert!(eaves > 0);
}

#[test]
fn every_chest_of_a_dungeon_can_be_reached_from_its_ruin() {
    let mut game = highlands(16);
    let plan = nearest(&mut game, "dungeon");
    let snapshot = survey(&mut game, plan.bounds());
    let is_inside = |pos: BlockPos| plan.pieces().iter().any(|piece| piece.bounds().contains(pos));
    let door = plan.start() + IVec3::new(1, 1, 0);
    let (mut reached, mut next) = (BTreeSet::from([door]), vec![door]);
    while let Some(pos) = next.pop() {
        for neighbor in Face::ALL.map(|face| pos.neighbor(face)) {
            if is_inside(neighbor) && !snapshot.info(neighbor).unwrap().is_cube() && reached.insert(neighbor) {
                next.push(neighbor);
            }
        }
    }
    let is_chest = |pos: &BlockPos| snapshot.info(*pos).unwrap().name() == "chest" && is_inside(*pos);
    let chests: Vec<BlockPos> = plan.bounds().iter().filter(is_chest).collect();
    assert!(!chests.is_empty());
    for chest in chests {
        assert!(reached.contains(&chest), "the chest at {chest} is walled in");
        let entity = game.read(|voxels| voxels.block_entity(chest)).unwrap().expect("a chest has loot");
        assert_eq!(game.world().get::<Loot>(entity).unwrap().table, "dungeon");
    }
}

fn origin(game: &mut Game) -> String {
    states(&survey(game, BlockBox::around((0, 0, 0), 4))).join(" ")
}

#[test]
fn the_setting_changes_a_running_world_but_not_a_source_of_its_own() {
    let mut game = Game::new(settings(16), WorldSource::default());
    let mut own = Game::new(settings(16), WorldSource::generator(Highlands::default()));
    let (noise, expected) = (origin(&mut game), origin(&mut own));
    assert!(noise != expected);
    for (terrain, expected) in [(Terrain::Highlands, &expected), (Terrain::Noise, &noise)] {
        game.world_mut().resource_mut::<VoxelSettings>().terrain = terrain;
        assert!(origin(&mut game) == *expected, "{terrain:?}");
    }
}

#[test]
fn a_save_keeps_the_terrain_and_the_numbers_that_made_it() {
    let (noise, plain) = (settings(16), settings(16).with_terrain(Terrain::Highlands));
    let mut custom = plain.clone();
    (custom.highlands.cave_percent, custom.highlands.village_spacing) = (200, 0);
    for (made_with, opened_with) in [(&noise, &plain), (&plain, &noise), (&custom, &plain)] {
        let store = MemoryStore::default();
        let [first, second] = [made_with, opened_with].map(|settings| {
            let mut game = Game::with(settings.clone(), WorldSource::default(), |app| {
                app.insert_on_default_world(WorldStore::new(store.clone()).unwrap());
            });
            let blocks = origin(&mut game);
            let has_villages = finder(&mut game).nearest("village", (0, 0, 0), 1).is_ok();
            game.hold(BlockBox::around((40, 127, 40), 0));
            game.place((40, 127, 40), "stone");
            game.exit();
            (blocks, has_villages)
        });
        assert!(first == second, "made with {made_with:?}");
        let name = WorldStore::new(store).unwrap().terrain().unwrap();
        let expected = (made_with.terrain == Terrain::Highlands).then_some(made_with.highlands);
        assert_eq!(Highlands::settings_of(&name), expected, "{name}");
    }
}
