//! Ticks, a game's own rules, and the built-in behaviours.

use super::support::{Flat, GROUND, Game, Log, yard};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    access::VoxelViewMut,
    prelude::*,
    schedule::VoxelUpdate,
    simulation::{
        BlockDropped, BlockTick, FallingBlocksPlugin, FluidsPlugin, GrowthPlugin, KeepSimulated, Simulation,
        SimulationDistance, SpreadingPlugin, SupportPlugin, TickAppExt, TickKind, TickSystems, Ticks,
        VoxelSimulationPlugins, VoxelTickPlugin, open_or_close,
    },
    storage::Light,
};

/// The yard is ready to tick, with no random ticks.
fn paused(setup: impl FnOnce(&mut App)) -> Game {
    let mut game = Game::new(WorldSource::generator(Flat), |app| {
        setup(app);
        app.insert_on_default_world(Simulation::paused().with_random_tick_speed(0));
    });
    let keep = KeepSimulated(yard());
    game.spawn(keep);
    game.until(|game| game.status(|status| status.is_loaded(keep.0.grown(16)) && status.is_idle()));
    game
}

fn simulation(game: &mut Game) -> Mut<'_, Simulation> {
    let world = game.default_world();
    game.ecs().get_mut::<Simulation>(world).unwrap()
}

fn tick(game: &mut Game, ticks: u64) {
    simulation(game).step(ticks);
    game.until(|game| !simulation(game).is_stepping());
}

fn ask(game: &mut Game, f: impl FnOnce(&mut Ticks) -> Result<(), AccessError>) -> Result<(), AccessError> {
    let mut state = SystemState::<Ticks>::new(game.ecs());
    let mut ticks = state.get_mut(game.ecs()).unwrap();
    f(&mut ticks)
}

pub fn clock() {
    let own: Simulation = Simulation::default().with_rate(40.0).with_distance(Simulation::MAX_DISTANCE);
    assert_eq!((own.rate, own.distance, own.is_paused()), (40.0_f64, Simulation::MAX_DISTANCE, false));
    assert_eq!(own.with_random_tick_speed(5).random_tick_speed, 5_u32);

    let mut game = paused(|app| {
        app.add_plugins((VoxelTickPlugin::default(), SupportPlugin::default(), FallingBlocksPlugin::default()));
        app.add_plugins((FluidsPlugin::default(), SpreadingPlugin::default(), GrowthPlugin::default()));
        app.add_systems(VoxelUpdate, (|| {}).after(TickSystems));
    });
    let distance = SimulationDistance(16);
    assert_eq!(distance.0, 16_u32);
    game.spawn((ChunkLoader::headless(), distance, Transform::default()));
    tick(&mut game, 5);
    assert_eq!(simulation(&mut game).now(), 5_u64);
    simulation(&mut game).resume();
    game.until(|game| simulation(game).now() > 6);
    simulation(&mut game).pause();
    assert!(simulation(&mut game).is_paused());
}

fn start_melting(In(tick): In<BlockTick>, mut ticks: Ticks) -> Result {
    ticks.schedule(tick.pos, 5)?;
    Ok(())
}

fn melt(In(tick): In<BlockTick>, mut voxels: VoxelsMut) -> Result {
    let glass = voxels.registry().get("glass")?;
    let mut view: VoxelViewMut = tick.voxels(&mut voxels);
    view.set(tick.pos, glass)?;
    Ok(())
}

fn ring(batch: InRef<[BlockTick]>, mut voxels: VoxelsMut) -> Result {
    let lamp = voxels.registry().get("lamp")?;
    for tick in batch.iter() {
        tick.voxels(&mut voxels).set(tick.pos, lamp)?;
    }
    Ok(())
}

pub fn handlers() {
    let heard = Log::<BlockTick>::new();
    let mut game = paused(|app| {
        app.add_plugins(VoxelTickPlugin::default());
        app.on_tick(TickKind::Neighbor, "bricks", start_melting).on_tick(TickKind::Scheduled, "bricks", melt);
        app.on_ticks(TickKind::Channel("bell"), "planks", ring);
        for kind in [TickKind::Neighbor, TickKind::Scheduled, TickKind::Random] {
            let sink = heard.share();
            app.observe_ticks(kind, "cobblestone", move |tick: On<BlockTick>| sink.push(*tick.event()));
        }
    });
    let [bricks, planks, cobble] = [4, 12, 20].map(|x| BlockPos::new(x, GROUND, 4));
    game.put(bricks, "bricks");
    game.put(planks, "planks");
    game.put(cobble, "cobblestone");
    ask(&mut game, |ticks| ticks.schedule_on("bell", planks, 6)).unwrap();
    tick(&mut game, 3);
    assert!(game.has(bricks, "bricks") && game.has(planks, "planks"));
    tick(&mut game, 7);
    assert!(game.has(bricks, "glass") && game.has(planks, "lamp"));

    let (world, first) = (game.default_world(), heard.take()[0]);
    assert_eq!((first.world, first.pos, first.block), (world, cobble, game.block("cobblestone")));
    assert!(first.kind == TickKind::Neighbor && first.now <= 3_u64 && first.light.is_none());
    let (mut rolls, mut same_rolls) = (first.rolls(), first.rolls());
    let roll: f32 = rolls();
    assert!((0.0..1.0).contains(&roll) && roll == same_rolls());

    let kinds = |game: &mut Game| {
        tick(game, 3);
        heard.take().into_iter().map(|tick| tick.kind).collect::<Vec<TickKind>>()
    };
    ask(&mut game, |ticks| ticks.wake(cobble)).unwrap();
    assert_eq!(kinds(&mut game), [TickKind::Neighbor]);
    ask(&mut game, |ticks| ticks.wake_in(world, cobble)).unwrap();
    assert_eq!(kinds(&mut game), [TickKind::Neighbor]);
    ask(&mut game, |ticks| ticks.schedule_in(world, cobble, 1)).unwrap();
    assert_eq!(kinds(&mut game), [TickKind::Scheduled]);
    assert!(matches!(ask(&mut game, |ticks| ticks.wake((5000, GROUND, 0))), Err(AccessError::Unloaded(_))));

    simulation(&mut game).random_tick_speed = 4096;
    tick(&mut game, 40);
    let random = heard.take()[0];
    let light: Option<Light> = random.light;
    assert_eq!((random.kind, light.unwrap().sky()), (TickKind::Random, 15));
}

pub fn behaviors() {
    let mut game = paused(|app| {
        app.add_plugins(VoxelSimulationPlugins);
    });
    let (dropped, torch) = (game.messages::<BlockDropped>(), BlockPos::new(8, GROUND + 1, 4));
    game.put((4, GROUND + 4, 4), "sand");
    game.put((24, GROUND, 24), "water");
    game.put(torch, "torch");
    tick(&mut game, 30);
    assert!(game.has((4, GROUND, 4), "sand") && game.has(torch, "air"));
    assert!(game.read(|voxels| voxels.fluid((26, GROUND, 24))).unwrap().is_some());
    let (world, block, drops) = (game.default_world(), game.block("torch"), dropped.take());
    assert_eq!(drops, vec![BlockDropped::new(world, torch, block)]);
    assert_eq!((drops[0].world, drops[0].pos, drops[0].block), (world, torch, block));

    game.put((12, GROUND, 4), "door[half=lower]");
    game.put((12, GROUND + 1, 4), "door[half=upper]");
    assert_eq!(game.edit(|voxels| open_or_close(voxels, (12, GROUND, 4))), Ok(true));
    assert_eq!(game.edit(|voxels| open_or_close(voxels, (12, 0, 4))), Ok(false));
    assert!(game.has((12, GROUND + 1, 4), "door[half=upper,open=true]"));

    game.put((4, GROUND, 12), "grass");
    game.put((5, GROUND, 12), "dirt");
    game.put((12, GROUND, 12), "dirt");
    game.put((12, GROUND + 1, 12), "wheat");
    simulation(&mut game).random_tick_speed = 4096;
    game.until(|game| {
        tick(game, 4);
        game.has((5, GROUND, 12), "grass") && game.has((12, GROUND + 1, 12), "wheat[age=7]")
    });
}
