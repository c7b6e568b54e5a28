//! What a living world costs: at rest, and in a flood.

#[path = "../../../../../tests/it/simulation/flat_array.rs"]
mod flat_array;

use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{Pace, best_of, percentile, seconds},
};
use bevy::prelude::*;
use bevy_strata::{
    access::EditBatch,
    prelude::*,
    schedule::{FrameBudget, FrameClock},
    simulation::*,
};
use flat_array::{AIR, FALLING, FlatWater, SOLID, SOURCE, state_of};

const WATER_DELAY: u64 = 5;

fn living(settings: VoxelSettings, source: WorldSource) -> Game {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, VoxelSimulationPlugins));
    let mut game = Game::in_app(app, settings, source);
    game.app.insert_on_default_world(Simulation::paused());
    game
}

fn simulation(game: &mut Game) -> Result<Mut<'_, Simulation>> {
    let ecs = game.app.world_mut();
    Ok(ecs.query::<&mut Simulation>().single_mut(ecs)?)
}

/// The seconds that the simulation's stages took in the frame before the last update.
fn stage_seconds(game: &Game) -> f64 {
    let reports = game.app.world().resource::<FrameClock>().last_frame();
    reports
        .iter()
        .filter(|it| matches!(it.stage.name(), "ticks" | "store_ticks"))
        .map(|it| it.spent.as_secs_f64())
        .sum()
}

/// Runs ticks at full speed, and returns the seconds that their stages took.
fn run_ticks(game: &mut Game, ticks: u64) -> Result<f64> {
    game.app.update();
    simulation(game)?.step(ticks);
    game.app.update();
    let mut spent = 0.0;
    Pace::Brisk.until(|| {
        let has_ended = !simulation(game)?.is_stepping();
        game.app.update();
        spent += stage_seconds(game);
        Ok(has_ended)
    })?;
    Ok(spent)
}

/// The microseconds of the median frame's stages, with one tick in each frame.
fn micros_per_tick(game: &mut Game) -> Result<f64> {
    run_ticks(game, 20)?;
    let mut times = (0..400).map(|_| run_ticks(game, 1).map(|seconds| seconds * 1e6)).collect::<Result<Vec<_>>>()?;
    Ok(percentile(&mut times, 0.5))
}

/// The nearest place along x where the built-in terrain has both an ocean and grass in reach of the ticks.
fn find_coast(game: &mut Game) -> Result<(usize, usize)> {
    let loader = game.app.world_mut().spawn(ChunkLoader::default().with_distance(128)).id();
    for _ in 0..40 {
        game.settle(Pace::Brisk)?;
        let middle = BlockPos::containing(game.app.world().get::<Transform>(loader).ok_or("no loader")?.translation);
        let near = BlockBox::new(middle + IVec3::new(-64, 0, -64), middle + IVec3::new(64, 127, 64));
        let mut count = |name| game.voxels(|voxels| Ok(voxels.find(near, |info| info.name() == name)?.count()));
        let (water, grass) = (count("water")?, count("grass")?);
        if water > 50_000 && grass > 2_000 {
            game.app.world_mut().entity_mut(loader).insert(ChunkLoader::default());
            game.settle(Pace::Brisk)?;
            return Ok((water, grass));
        }
        game.move_east(loader, 128.0)?;
    }
    Err("no coast was found".into())
}

pub fn settled() -> Result<Vec<Row>> {
    let budget = FrameBudget::default().time.as_secs_f64() * 1e6;
    let row = |view: u32| -> Result<Row> {
        let mut game = living(VoxelSettings::default().with_view_distance(view), WorldSource::default());
        let (water, grass) = find_coast(&mut game)?;
        let note =
            format!("a coast with {water} cells of water and {grass} of grass within 64 blocks; one tick a frame");
        Ok(Row::ratio(format!("tick_settled_view_{view}"), [micros_per_tick(&mut game)?, budget], "µs")
            .at_most(0.01)
            .noting(note))
    };
    [128, 1024].into_iter().map(row).collect()
}

struct Bare;

impl Generator for Bare {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        column.fill_layers(0..4, column.context().registry().get("stone")?);
        Ok(())
    }
}

pub fn random_without_takers() -> Result<Vec<Row>> {
    let time = |distance: u32, speed: u32| {
        let mut game = living(VoxelSettings::default().with_view_distance(distance + 32), WorldSource::generator(Bare));
        *simulation(&mut game)? = Simulation::paused().with_distance(distance).with_random_tick_speed(speed);
        game.load_view(Pace::Brisk)?;
        run_ticks(&mut game, 20)?;
        best_of(20, || Ok(run_ticks(&mut game, 1000)? * 1e3))
    };
    let note = "a tick of 3,300 columns of stone at 1,000 times the usual speed, against the same with none";
    Ok(vec![
        Row::ratio("tick_random_without_takers", [time(512, 3000)?, time(512, 0)?], "µs").at_most(1.25).noting(note),
    ])
}

const SIZE: [usize; 3] = [386, 60, 258];
const CORNER: IVec3 = IVec3::new(-193, 4, -129);

/// Six stepped pyramids, and the springs on their slopes.
fn pyramids() -> (FlatWater, Vec<[usize; 3]>) {
    let mut land = FlatWater::new(SIZE);
    let height = |x: usize, z: usize| 1 + (64 - (x % 128).abs_diff(64).max((z % 128).abs_diff(64))) * 3 / 4;
    for (x, z) in (1..SIZE[0] - 1).flat_map(|x| (1..SIZE[2] - 1).map(move |z| (x, z))) {
        (height(x, z)..SIZE[1] - 1).for_each(|y| land.set([x, y, z], AIR));
    }
    land.update(|_, cell| cell);
    // Water that finds a drop spreads no further sideways, so it takes many springs to cover a slope.
    let is_spring = |x: usize, z: usize| (x + 2 * z).is_multiple_of(3) && height(x, z) % 8 == 0;
    let places = (1..SIZE[0] - 1).flat_map(|x| (1..SIZE[2] - 1).map(move |z| (x, z)));
    (land, places.filter(|&(x, z)| is_spring(x, z)).map(|(x, z)| [x, height(x, z), z]).collect())
}

fn world_pos(at: [usize; 3]) -> BlockPos {
    (CORNER + IVec3::from(at.map(|at| at as i32))).into()
}

/// A game that shows `land`, with the springs just placed.
fn about_to_flood(land: &FlatWater, springs: &[[usize; 3]]) -> Result<Game> {
    let mut game = living(VoxelSettings::default().with_view_distance(256), WorldSource::generator(Bare));
    game.app.world_mut().spawn(KeepSimulated(BlockBox::new(world_pos([0; 3]), world_pos(SIZE))));
    game.load_view(Pace::Brisk)?;
    let (stone, water, mut batch) =
        (game.registry().get("stone")?, game.registry().get("water")?, EditBatch::default());
    let solid = (0..land.cells.len()).filter(|&cell| land.cells[cell] == SOLID).map(|cell| land.position(cell));
    // Without its lid, the flood lies in daylight.
    solid.filter(|at| at[1] < SIZE[1] - 1).for_each(|at| batch.set(world_pos(at), stone));
    game.voxels(|mut voxels| voxels.apply(&batch))?;
    run_ticks(&mut game, 2)?;
    let mut batch = EditBatch::default();
    springs.iter().for_each(|&at| batch.set(world_pos(at), water));
    game.voxels(|mut voxels| voxels.apply(&batch))?;
    game.settle(Pace::Brisk)?;
    Ok(game)
}

pub fn flood() -> Result<Vec<Row>> {
    let (land, springs) = pyramids();
    let (mut flooded, mut updates) = (land.clone(), 0);
    let plain = best_of(3, || {
        (flooded, updates) = (land.clone(), 1);
        springs.iter().for_each(|&at| flooded.set(at, SOURCE));
        Ok(seconds(|| {
            while flooded.update(|_, cell| cell) {
                updates += 1;
            }
        }))
    })?;
    let wet: Vec<_> = (0..land.cells.len()).filter(|&cell| flooded.cells[cell] <= FALLING).collect();
    ensure(wet.len() >= 100_000, || format!("only {} cells are flooded", wet.len()))?;
    let ensure_flooded = |game: &mut Game| {
        let blocks = (0..=FALLING).map(|level| game.registry().get(&state_of(level))).collect::<Result<Vec<_>, _>>()?;
        let wrong = game.voxels(|voxels| {
            let is_right = |cell: usize| {
                voxels.block(world_pos(land.position(cell))) == Ok(blocks[usize::from(flooded.cells[cell])])
            };
            Ok(wet.iter().filter(|&&cell| !is_right(cell)).count())
        })?;
        ensure(wrong == 0, || format!("{wrong} cells differ from the flat array's"))
    };

    let ours = best_of(3, || {
        let mut game = about_to_flood(&land, &springs)?;
        let spent = run_ticks(&mut game, updates * WATER_DELAY)?;
        ensure_flooded(&mut game).map(|()| spent)
    })?;

    let mut game = about_to_flood(&land, &springs)?;
    game.app.insert_resource(FrameBudget::default());
    let (mut frames, end) = (Vec::new(), simulation(&mut game)?.now() + updates * WATER_DELAY);
    simulation(&mut game)?.resume();
    let took = Pace::Display.until(|| {
        frames.push(game.frame() * 1e3);
        Ok(simulation(&mut game)?.now() >= end && game.is_settled()?)
    })?;
    ensure_flooded(&mut game)?;
    let (budget, due) = (FrameBudget::default().time.as_secs_f64() * 1e3, (updates * WATER_DELAY) as f64 / 20.0);
    Ok(vec![
        Row::ratio("flood_vs_flat_array", [ours * 1e3, plain * 1e3], "ms")
            .at_most(3.0)
            .noting(format!("{} cells in {updates} updates, with equal levels; without light and meshes", wet.len())),
        Row::ratio("flood_p99_vs_budget", [percentile(&mut frames, 0.99), budget], "ms").at_most(1.25).noting(format!(
            "with light and meshes; worst {:.2} ms; {due:.1} s of simulated time took {took:.1} s",
            percentile(&mut frames, 1.0)
        )),
    ])
}
