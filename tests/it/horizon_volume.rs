//! What the horizon shows under its highest surface, its light, and its cache.

use crate::{
    horizon::{GROUND, skyline, top, with_horizon},
    meshes::{extent, quads},
    support::{Game, flat, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    generation::{Profile, Span, Survey},
    horizon::HorizonCache,
    meshing::{Quad, TerrainMesh},
    prelude::*,
    store::MemoryStore,
};
use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::SystemTime,
};
use tempfile::tempdir;

/// The height of the underside of the slab, which is four blocks thick.
pub const SLAB_BOTTOM: i32 = 80;

/// It begins 1,500 blocks from the origin, give or take a column.
pub fn slab() -> BlockBox {
    BlockBox::new((1504, SLAB_BOTTOM, -64), (1567, SLAB_BOTTOM + 3, 63))
}

/// The ways in which a slab can come to float over a plain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Making {
    Survey,
    Fill,
    Edits,
}

impl Making {
    pub const ALL: [Self; 3] = [Self::Survey, Self::Fill, Self::Edits];

    pub fn source(self, block: &'static str) -> WorldSource {
        match self {
            Self::Survey => WorldSource::generator(Surveyed(Filled(block))),
            Self::Fill => WorldSource::generator(Filled(block)),
            Self::Edits => WorldSource::generator(Surveyed(Filled("air"))),
        }
    }

    /// Builds the slab, unless the source has it, and settles with its chunks unloaded.
    pub fn finish(self, game: &mut Game, block: &str) {
        if self == Self::Edits {
            let hold = game.hold(slab());
            game.fill(slab(), block);
            game.settle();
            game.release(hold);
        }
        game.settle();
    }
}

struct Filled(&'static str);

impl Generator for Filled {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let registry = column.context().registry().clone();
        column.fill_layers(0..GROUND, registry.get("stone")?);
        if column.bounds().intersection(slab()).is_some() {
            column.fill_layers(SLAB_BOTTOM..SLAB_BOTTOM + 4, registry.get(self.0)?);
        }
        Ok(())
    }
}

struct Surveyed(Filled);

impl Generator for Surveyed {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        self.0.fill(column)
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let registry = survey.context().registry();
        let ground = Span::ground(GROUND, registry.get("stone")?);
        let floating = Span::new(SLAB_BOTTOM..SLAB_BOTTOM + 4, registry.get(self.0.0)?);
        survey.answer_profiles(|x, z| {
            let is_under_slab = slab().contains((x, SLAB_BOTTOM, z));
            [ground].into_iter().chain(is_under_slab.then_some(floating)).collect::<Profile>()
        });
        Ok(())
    }
}

/// The far quads with this texture, each with its lowest and highest corner.
fn far_quads(game: &mut Game, texture: &str) -> Vec<([IVec3; 2], Quad)> {
    let all = quads(game, TerrainMesh::is_horizon).into_iter();
    all.filter(|(_, quad)| &*quad.texture == texture).map(|(origin, quad)| (extent(origin, &quad), quad)).collect()
}

/// The far top of the plain at one x and z.
fn plain_at(game: &mut Game, x: i32, z: i32) -> Quad {
    let is_there = |&([low, high], ref quad): &([IVec3; 2], Quad)| {
        quad.normal.y > 0.5 && high.y == GROUND && (low.x..high.x).contains(&x) && (low.z..high.z).contains(&z)
    };
    far_quads(game, "stone").into_iter().find(is_there).expect("the plain has a hole").1
}

/// A plain that `build` has changed around the origin, seen from 120 blocks away.
fn built(settings: VoxelSettings, build: impl FnOnce(&mut Game)) -> Game {
    let mut game = with_horizon(settings.with_horizon_distance(192), flat(GROUND));
    let loader = game.loader(Vec3::splat(24.0), 48);
    game.settle();
    build(&mut game);
    game.settle();
    game.teleport(loader, vec3(-90.0, 0.0, 0.0));
    game.world_mut().entity_mut(loader).insert(ChunkLoader::default().with_distance(16));
    game.settle();
    game
}

#[test]
fn a_floating_slab_has_an_underside_and_land_below_however_it_was_made() {
    for making in Making::ALL {
        let mut game = with_horizon(settings(16).with_horizon_distance(1600), making.source("bricks"));
        game.loader(Vec3::ZERO, 32);
        making.finish(&mut game, "bricks");
        assert_eq!(skyline(&mut game, 1520, 5), [top(GROUND, "stone"), top(SLAB_BOTTOM + 4, "bricks")], "{making:?}");
        let bricks = far_quads(&mut game, "bricks");
        assert!(bricks.iter().all(|([low, _], _)| low.y >= SLAB_BOTTOM), "{making:?}");
        assert!(bricks.iter().any(|(_, quad)| quad.normal.y < -0.5), "{making:?}");
    }
}

#[test]
fn land_is_lit_under_glass_and_darkens_away_from_the_edge_of_a_roof() {
    for roof in ["glass", "bricks"] {
        let mut game = built(settings(16), |game| game.fill(BlockBox::new((4, 30, 4), (43, 30, 43)), roof));
        assert_eq!(skyline(&mut game, 24, 24), [top(GROUND, "stone"), top(31, roof)]);
        let layer = if roof == "glass" { Layer::Translucent } else { Layer::Opaque };
        assert!(far_quads(&mut game, roof).iter().all(|([low, _], quad)| low.y >= 30 && quad.layer == layer));
        for x in (0..24).step_by(2) {
            let near = if roof == "glass" { 15 } else { (18 - x).clamp(0, 15) };
            assert_eq!(plain_at(&mut game, x, 24).sky_light[0], near as f32, "{roof} at {x}");
        }
    }
}

#[test]
fn a_built_tree_has_a_trunk_one_block_wide_and_a_cave_costs_nothing() {
    let mut game = built(settings(16), |game| {
        game.fill(BlockBox::new((18, 14, 18), (23, 17, 23)), "leaves");
        game.fill(BlockBox::new((21, GROUND, 21), (21, 15, 21)), "log");
        game.fill(BlockBox::new((30, 1, 30), (40, 3, 40)), "air");
    });
    let trunk = far_quads(&mut game, "log_side");
    assert_eq!(trunk.len(), 4);
    for ([low, high], _) in trunk {
        assert!(low.cmpge(ivec3(21, GROUND, 21)).all() && high.cmple(ivec3(22, 14, 22)).all(), "{low} to {high}");
    }
    assert_eq!(skyline(&mut game, 18, 18), [top(GROUND, "stone"), top(18, "leaves")]);
    assert_eq!(skyline(&mut game, 35, 35), [top(GROUND, "stone")]);
}

#[test]
fn a_bridge_of_slabs_shows_and_lamps_light_the_land_in_their_colour() {
    let mut game = built(settings(16), |game| {
        game.fill(BlockBox::new((0, 20, 5), (40, 20, 5)), "stone_slab");
        game.place((30, GROUND, 30), "red_lamp");
    });
    let heights: Vec<_> = skyline(&mut game, 20, 5).into_iter().map(|(y, _)| y).collect();
    assert_eq!(heights, [GROUND, 21]);
    let reds: Vec<_> = (32..50).step_by(2).map(|x| plain_at(&mut game, x, 30).block_light_rgb[0]).collect();
    assert!(reds[0].x >= 10.0 && reds[8].x == 0.0 && reds.is_sorted_by(|a, b| a.x >= b.x), "{reds:?}");
    assert!(reds.iter().all(|light| light.y == 0.0 && light.z == 0.0), "{reds:?}");
}

#[test]
fn steps_are_occluded_and_the_sky_shines_only_where_the_settings_say_so() {
    for (has_occlusion, has_sky) in [(true, true), (false, true), (true, false)] {
        let mut settings = settings(16).with_sky(has_sky);
        settings.ambient_occlusion = has_occlusion;
        let mut game = built(settings, |game| game.fill(BlockBox::new((8, GROUND, 8), (23, GROUND, 23)), "bricks"));
        for (_, quad) in far_quads(&mut game, "bricks") {
            assert_eq!(quad.occlusion, [u8::from(has_occlusion && quad.normal.y == 0.0); 4]);
            assert_eq!(quad.sky_light, [if has_sky { 15.0 } else { 0.0 }; 4]);
        }
        assert_eq!(far_quads(&mut game, "bricks").len(), 5);
    }
}

#[test]
fn the_far_trees_of_the_built_in_terrain_stand_where_the_real_ones_will() {
    let settings = settings(16).with_chunk_size(16, 256).with_horizon_distance(192);
    let mut game = with_horizon(settings, WorldSource::default());
    game.loader(Vec3::ZERO, 16);
    game.hold(BlockBox::new((-144, 0, -144), (144, 255, 144)));
    let sides = ["log_side", "birch_side"].map(|texture| far_quads(&mut game, texture)).concat();
    let western = sides.into_iter().filter(|(_, quad)| quad.normal.x < -0.5).map(|([low, _], _)| low);
    let trunks: HashSet<_> = western.filter(|low| low.xz().abs().max_element() < 140).collect();
    // A post stands in the middle of its cell, and the ground may slope across that.
    let mut has_log = |post: IVec3| {
        BlockBox::new(post - ivec3(2, 0, 2), post + ivec3(1, 1, 1)).iter().any(|pos| game.state_at(pos).contains("log"))
    };
    let real = trunks.iter().filter(|&&post| has_log(post)).count();
    assert!(trunks.len() >= 10 && real * 10 >= trunks.len() * 9, "{real} of {} are real", trunks.len());
}

/// Flat stone of some height, under a name. It counts the columns that it fills.
struct Named(&'static str, i32, Arc<AtomicUsize>);

impl Generator for Named {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        self.2.fetch_add(1, Ordering::Relaxed);
        column.fill_layers(0..self.1, column.context().registry().get("stone")?);
        Ok(())
    }

    fn terrain_name(&self) -> Option<&str> {
        Some(self.0)
    }
}

fn cached(source: WorldSource, cache: HorizonCache, at: Vec3, store: Option<&MemoryStore>) -> Game {
    let mut game = with_horizon(settings(16).with_horizon_distance(192), source);
    game.insert_on_default_world(cache);
    if let Some(store) = store {
        game.insert_on_default_world(WorldStore::new(store.clone()).unwrap());
    }
    game.loader(at, 16);
    game.settle();
    game
}

/// Each file with its size and the time at which it was written.
fn files(folder: &Path) -> BTreeMap<PathBuf, (u64, SystemTime)> {
    let describe = |file: fs::DirEntry| {
        let metadata = file.metadata().unwrap();
        (file.path(), (metadata.len(), metadata.modified().unwrap()))
    };
    fs::read_dir(folder).unwrap().flatten().map(describe).collect()
}

#[test]
fn a_cache_spares_the_columns_until_the_terrain_changes_or_its_files_are_damaged() {
    let folder = tempdir().unwrap();
    let columns_for = |name: &'static str, height: i32| {
        let count = Arc::new(AtomicUsize::new(0));
        let source = WorldSource::generator(Named(name, height, count.clone()));
        let mut game = cached(source, HorizonCache::new(folder.path()), Vec3::ZERO, None);
        assert_eq!(skyline(&mut game, 150, 3), [top(height, "stone")]);
        count.load(Ordering::Relaxed)
    };
    let (cold, warm) = (columns_for("first", 8), columns_for("first", 8));
    assert!(warm * 4 < cold, "{warm} columns against {cold}");
    assert!(columns_for("second", 9) > warm * 4);
    for (index, path) in files(folder.path()).into_keys().enumerate() {
        let mut bytes = fs::read(&path).unwrap();
        let place = index * 97 % bytes.len();
        bytes[place] ^= 1;
        fs::write(path, if index % 2 == 0 { &bytes[..] } else { &bytes[..place] }).unwrap();
    }
    assert!(columns_for("second", 9) > warm * 4);
    assert!(columns_for("second", 9) * 4 < cold);
}

#[test]
fn a_cache_keeps_to_its_limit_and_to_its_own_files() {
    let folder = tempdir().unwrap();
    let other = folder.path().join("notes.txt");
    fs::write(&other, "mine").unwrap();
    let source = WorldSource::generator(Named("plain", 8, default()));
    cached(source, HorizonCache::new(folder.path()).with_limit(40_000), Vec3::ZERO, None);
    let files = files(folder.path());
    let bytes: u64 = files.values().map(|(size, _)| size).sum();
    assert!(files.contains_key(&other) && (20_000..=60_000).contains(&bytes), "{bytes} bytes");
}

#[test]
fn the_cache_of_a_save_is_read_until_its_columns_change() {
    let (folder, store) = (tempdir().unwrap(), MemoryStore::default());
    let open = |at: Vec3| cached(flat(GROUND), HorizonCache::new(folder.path()), at, Some(&store));
    for y in [40, 50] {
        let mut builder = open(Vec3::ZERO);
        builder.place((5, y, 5), "bricks");
        builder.exit();

        let expected = [top(GROUND, "stone"), top(41, "bricks"), top(51, "bricks")];
        let expected = &expected[..if y == 40 { 2 } else { 3 }];
        assert_eq!(skyline(&mut open(Vec3::X * 150.0), 5, 5), expected);
        let written = files(folder.path());
        assert_eq!(skyline(&mut open(Vec3::X * 150.0), 5, 5), expected);
        assert!(!written.is_empty() && files(folder.path()) == written, "it was measured again");
    }
}

#[cfg(feature = "anvil")]
#[test]
fn the_cache_of_a_minecraft_world_is_read_until_its_region_changes() {
    use bevy_strata::anvil::{AnvilExport, AnvilSource};

    let (folder, world) = (tempdir().unwrap(), tempdir().unwrap());
    let area = BlockBox::new((0, 0, 0), (15, 127, 15));
    for height in [10, 20] {
        let mut game = Game::new(settings(16), flat(height));
        game.hold(area);
        let snapshot = game.read(|voxels| voxels.snapshot(area)).unwrap();
        AnvilExport::new(world.path()).with_overwrite(true).write(&snapshot).unwrap();

        let heights = || -> Vec<i32> {
            let source = WorldSource::new(AnvilSource::open(world.path()).unwrap());
            let mut game = cached(source, HorizonCache::new(folder.path()), Vec3::X * 150.0, None);
            skyline(&mut game, 5, 5).into_iter().map(|(y, _)| y).collect()
        };
        assert_eq!(heights(), [height]);
        let written = files(folder.path());
        assert_eq!(heights(), [height]);
        assert!(!written.is_empty() && files(folder.path()) == written, "it was measured again");
    }
}
