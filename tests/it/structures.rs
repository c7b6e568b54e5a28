//! A game's own structures: planning, fitting, keeping clear and finding.

use crate::support::{Game, settings};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    access::Snapshot,
    generation::NoiseTerrain,
    prefab::{Orientation, Prefab},
    prelude::*,
    structure::{Fit, Grid, Kit, Loot, Piece, Plan, Site, Structure, StructureFinder, WithStructures, WorldStructures},
};
use std::sync::Arc;

/// A structure from a closure.
struct Kind<F>(&'static str, Grid, F);

impl<F: Fn(&mut Site) -> Result + Send + Sync + 'static> Structure for Kind<F> {
    fn name(&self) -> &str {
        self.0
    }

    fn grid(&self) -> Grid {
        self.1
    }

    fn plan(&self, site: &mut Site) -> Result {
        (self.2)(site)
    }
}

fn kind(name: &'static str, grid: Grid, plan: impl Fn(&mut Site) -> Result + Send + Sync + 'static) -> impl Structure {
    Kind(name, grid, plan)
}

/// Ridges of stone, with a fern on every block that it can find.
struct Ridges;

fn ridge_top(x: i32) -> i32 {
    20 + (x.rem_euclid(16) - 8).abs() / 2
}

impl Generator for Ridges {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let stone = column.context().registry().get("stone")?;
        column.fill_to_heights(stone, |x, _| ridge_top(x) + 1);
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let (fern, corner) = (area.context().registry().get("fern")?, area.pos().corner(0));
        for pos in BlockBox::new(corner, corner + IVec3::new(15, 0, 15)).iter() {
            // It does not ask for the surface, so only the reservation can stop it.
            area.set((pos.x, ridge_top(pos.x) + 1, pos.z), fern);
        }
        Ok(())
    }
}

/// A floor under three layers of air.
fn platform(name: &str, size: (i32, i32), floor: &str, fit: Fit) -> Piece {
    let mut prefab = Prefab::new((size.0, 4, size.1)).unwrap();
    prefab.fill(prefab.area(), "air").unwrap();
    prefab.fill(BlockBox::new((0, 0, 0), (size.0 - 1, 0, size.1 - 1)), floor).unwrap();
    Piece::new(name, prefab).with_fit(fit)
}

fn level() -> Fit {
    Fit::Level { max_step: 4, foundation: "bricks".to_owned() }
}

fn hut(name: &'static str, grid: Grid) -> impl Structure {
    kind(name, grid, |site| {
        let start = site.start(0);
        site.place(&platform("hut", (7, 7), "planks", level()), start, Orientation::IDENTITY)?;
        Ok(())
    })
}

/// A road that runs as far as it may, with a hut on one side of each stretch.
fn road(grid: Grid) -> impl Structure {
    let stretch = platform("road", (3, 16), "gravel", Fit::Draped { max_step: 4 })
        .with_entrance((1, 0, 0), Face::NegZ)
        .with_exit((1, 0, 15), Face::PosZ, "roads")
        .with_exit((2, 0, 8), Face::PosX, "lots");
    let hut =
        platform("hut", (7, 5), "planks", level()).with_entrance((3, 0, 0), Face::NegZ).with_marker("loot", (1, 0, 3));
    let start = platform("start", (3, 3), "gravel", level());
    let start = start.with_exit((1, 0, 0), Face::NegZ, "roads").with_exit((1, 0, 2), Face::PosZ, "roads");
    let kit = Kit::default().with("start", 1, start).with("roads", 1, stretch).with("lots", 1, hut);
    kind("road", grid, move |site| {
        let start = site.start(0);
        site.assemble(&kit, "start", start, 99)?;
        for (seed, pos) in (0..).zip(site.markers("loot")) {
            site.attach(pos, Loot::new("hut", seed))?;
        }
        Ok(())
    })
}

fn start(generator: impl Generator) -> Game {
    Game::new(settings(16), WorldSource::generator(generator))
}

pub fn finder(game: &mut Game) -> StructureFinder {
    game.update();
    let ecs = game.world_mut();
    let mut state = SystemState::<WorldStructures>::new(ecs);
    state.get_mut(ecs).unwrap().finder().unwrap()
}

pub fn nearest(game: &mut Game, name: &str) -> Arc<Plan> {
    finder(game).nearest(name, (0, 0, 0), 4000).unwrap().expect("there is one")
}

/// Loads `area` over the world's whole height, which is 128.
pub fn survey(game: &mut Game, area: BlockBox) -> Snapshot {
    let area = BlockBox::new(BlockPos { y: 0, ..area.min() }, BlockPos { y: 127, ..area.max() });
    game.hold(area);
    game.read(|voxels| voxels.snapshot(area)).unwrap()
}

pub fn lowest_layer(area: BlockBox) -> impl Iterator<Item = BlockPos> {
    BlockBox::new(area.min(), BlockPos { y: area.min().y, ..area.max() }).iter()
}

#[test]
fn a_structure_of_500_blocks_is_whole_fitted_and_clear_of_features() {
    let mut game = start(WithStructures::new(Ridges).with(road(Grid::new(512, 256))).unwrap());
    let plan = nearest(&mut game, "road");
    let size = plan.bounds().max().as_ivec3() - plan.bounds().min().as_ivec3() + 1;
    assert!((480..=512).contains(&size.x.max(size.z)), "{size}");
    let snapshot = survey(&mut game, plan.bounds().grown(2));
    let name_at = |pos: BlockPos| snapshot.info(pos).unwrap().name();
    let (mut huts, mut foundations) = (0, 0);
    for piece in plan.pieces() {
        assert!(piece.bounds().iter().all(|pos| name_at(pos) != "fern"), "{piece:?}");
        for pos in lowest_layer(piece.bounds()) {
            if piece.name() == "road" {
                assert_eq!(name_at(BlockPos { y: ridge_top(pos.x), ..pos }), "gravel");
                continue;
            }
            assert_eq!(
                (name_at(pos), name_at(pos + IVec3::Y)),
                (if piece.name() == "hut" { "planks" } else { "gravel" }, "air")
            );
            for y in ridge_top(pos.x) + 1..pos.y {
                assert_eq!(name_at(BlockPos { y, ..pos }), "bricks");
                foundations += 1;
            }
        }
        if piece.name() == "hut" {
            assert_eq!(piece.entrance().y, ridge_top(piece.entrance().x));
            let entity = game.read(|voxels| voxels.block_entity(piece.cell((1, 0, 3)))).unwrap().unwrap();
            assert_eq!(game.world().get::<Loot>(entity), Some(&Loot::new("hut", huts)));
            huts += 1;
        }
    }
    assert!(huts >= 28, "{huts} huts");
    assert!(foundations > 0);
    assert!(snapshot.area().iter().any(|pos| name_at(pos) == "fern"));
}

#[test]
fn the_nearest_is_the_nearest_of_all() {
    let mut game = start(WithStructures::new(Ridges).with(hut("hut", Grid::new(40, 4))).unwrap());
    let (finder, mut rng) = (finder(&mut game), fastrand::Rng::with_seed(21));
    let area = BlockBox::new((-80, 0, -80), (79, 0, 79));
    // The land itself is the list to compare with: the middle of a hut is its start.
    let snapshot = survey(&mut game, area);
    let is_floor = |pos: BlockPos| snapshot.info(pos).is_ok_and(|info| info.name() == "planks");
    let is_middle =
        |pos: &BlockPos| [3, -3].into_iter().all(|step| is_floor(*pos + IVec3::new(step, 0, step))) && is_floor(*pos);
    let starts: Vec<BlockPos> =
        area.iter().map(|pos| BlockPos { y: ridge_top(pos.x), ..pos }).filter(is_middle).collect();
    assert_eq!(starts.len(), 16);
    for _ in 0..200 {
        let (from, within) = (BlockPos::new(rng.i32(-30..30), rng.i32(-99..99), rng.i32(-30..30)), rng.i32(0..50));
        let distance = |pos: BlockPos| (pos.x - from.x).pow(2) + (pos.z - from.z).pow(2);
        let expected = starts.iter().map(|&pos| distance(pos)).filter(|&distance| distance <= within * within).min();
        let found = finder.nearest("hut", from, within as u32).unwrap();
        assert_eq!(found.map(|plan| distance(plan.start())), expected, "within {within} of {from}");
    }
}

#[test]
fn a_later_kind_gives_way() {
    // Both have the same few places, so they mostly collide.
    let [first, second] = ["first", "second"].map(|name| hut(name, Grid::new(18, 4)));
    let mut game = start(WithStructures::new(Ridges).with(first).unwrap().with(second).unwrap());
    let finder = finder(&mut game);
    let mut both = 0;
    for square in 0..60 {
        let find = |name: &str| finder.nearest(name, (square * 18 + 9, 0, 9), 8).unwrap();
        let first = find("first").expect("the first kind always fits");
        if let Some(second) = find("second") {
            assert_eq!(first.bounds().intersection(second.bounds()), None);
            both += 1;
        }
    }
    assert!((1..60).contains(&both), "{both}");
}

#[test]
fn a_generator_without_a_ground_map_gets_structures_on_its_dry_land() {
    let mut game =
        start(WithStructures::new(NoiseTerrain::default()).with(hut("hut", Grid::new(96, 4).with_tries(4))).unwrap());
    let plan = nearest(&mut game, "hut");
    let mut bare = Game::new(settings(16), WorldSource::default());
    let land = survey(&mut bare, plan.bounds());
    assert!(land.info(plan.start()).unwrap().is_cube());
    assert_eq!(land.info(plan.start() + IVec3::Y).unwrap().fluid(), None);
    assert_eq!(survey(&mut game, plan.bounds()).info(plan.start()).unwrap().name(), "planks");
}

#[test]
fn mistakes_are_named() {
    let add = |grid: Grid| WithStructures::new(Ridges).with(hut("hut", grid));
    for grid in [Grid::new(600, 257), Grid::new(63, 32), Grid::new(64, 0), Grid::new(64, 8).with_tries(0)] {
        assert!(add(grid).unwrap_err().to_string().contains("`hut`"), "{grid:?}");
    }
    let grid = Grid::new(64, 16);
    assert!(add(grid).unwrap().with(hut("hut", grid)).unwrap_err().to_string().contains("rename one"));

    let broken = |name: &'static str, piece: Piece| {
        let kit = Kit::default().with("start", 1, piece);
        kind(name, grid, move |site| {
            let start = site.start(40);
            site.assemble(&kit, "start", start, 3)
        })
    };
    let rigid = |floor: &str| platform("shed", (3, 3), floor, Fit::Rigid);
    for (piece, name, within, cause) in [
        (rigid("stone"), "castle", 99, "[\"shed\"]"),
        (rigid("stone"), "shed", 20_000, "16384"),
        (rigid("no_such_block"), "shed", 99, "no_such_block"),
        (rigid("stone").with_exit((0, 0, 1), Face::NegX, "annex"), "shed", 99, "`annex`"),
        (rigid("stone").with_marker("loot", (3, 0, 0)), "shed", 99, "outside its prefab"),
    ] {
        let mut game = start(WithStructures::new(Ridges).with(broken("shed", piece)).unwrap());
        let message = finder(&mut game).nearest(name, (0, 0, 0), within).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
