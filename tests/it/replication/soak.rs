//! A seeded run of a server with fluids, mobs, clients that come and go, and origins that shift.
//!
//! It reads the whole process's log and memory, so it runs in a process of its own. It makes one visit to a site for
//! each checkpoint, or as many as fit into `SOAK_SECONDS`.

use super::network::{GROUND, HOME, Label, Network, around, low, peer};
use crate::{
    footprint::Footprints,
    support::{flat, logged, recorded},
};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    motion::CharacterState,
    navigation::{FollowerStatus, PathFollower, VoxelNavigationPlugin},
    origin::{AbsolutePosition, FloatingOrigin, OriginFocus, OriginShifted, VoxelOriginPlugin},
    prelude::*,
    replication::{EditRefused, RemoteServer},
    simulation::{Simulation, VoxelSimulationPlugins},
};
use fastrand::Rng;
use std::{
    env,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

const SOAK_TEST: &str = "replication::soak::nothing_breaks_or_grows_on_a_busy_server";
const SAVE_VARIABLE: &str = "BEVY_STRATA_TEST_SOAK_SAVE";

const CHECKPOINTS: u32 = 6;
const FRAMES_PER_VISIT: u32 = 150;
const FRAMES_PER_CHECK: u32 = 50;
const HEIGHT: i32 = 64;
/// Each is far enough from the others to shift the origin of a client that goes there.
const SITES: [BlockPos; 3] =
    [BlockPos::new(8, GROUND, 8), BlockPos::new(5128, GROUND, 8), BlockPos::new(-102_392, GROUND, 2056)];
/// From the middle of a site. It is above all other edits.
const SPRING: IVec3 = IVec3::new(6, 6, 6);
const MOBS_PER_SITE: usize = 4;
/// This client lasts the whole run, and stays at the site for a whole visit. The others are guests.
const REGULAR: usize = 0;
const MOST_CLIENTS: usize = 3;
const STATES: [&str; 7] = ["air", "air", "air", "lamp", "planks", "sand", "water"];

#[derive(Debug, Default)]
struct Tally {
    visits: usize,
    edits: u64,
    guests: u64,
    dropped_links: u64,
    mob_arrivals: u64,
}

/// How often the server's origin has moved.
#[derive(Resource, Default)]
struct Shifts(u64);

struct Soak {
    network: Network,
    rng: Rng,
    /// When a mob needs a goal depends on other threads, which must not change what `rng` decides.
    goal_rng: Rng,
    /// Each mob and its site.
    mobs: Vec<(Entity, BlockPos)>,
    tally: Tally,
}

/// The middle of a block's floor.
fn feet_at(pos: BlockPos) -> DVec3 {
    pos.as_ivec3().as_dvec3() + DVec3::new(0.5, 0.0, 0.5)
}

fn spot_near(site: BlockPos, rng: &mut Rng) -> BlockPos {
    site + IVec3::new(rng.i32(-6..=6), 0, rng.i32(-6..=6))
}

impl Soak {
    fn new(store: WorldStore) -> Self {
        let mut server = peer(low(16), flat(GROUND), |app| {
            app.add_plugins((VoxelSimulationPlugins, VoxelNavigationPlugin::default(), VoxelOriginPlugin::default()))
                .insert_on_default_world((store, Simulation::paused()))
                .init_resource::<Shifts>()
                .add_observer(|_: On<OriginShifted>, mut shifts: ResMut<Shifts>| shifts.0 += 1);
        });
        let mut mobs = Vec::new();
        for site in SITES.repeat(MOBS_PER_SITE) {
            let mob = server.world_mut().spawn((PathFollower::default(), AbsolutePosition::new(feet_at(site)))).id();
            mobs.push((mob, site));
        }
        let mut soak = Self {
            network: Network::new(server),
            rng: Rng::with_seed(24),
            goal_rng: Rng::with_seed(25),
            mobs,
            tally: default(),
        };
        soak.join(SITES[0]);
        soak
    }

    fn join(&mut self, site: BlockPos) {
        let index = self.network.join_with(low(16), HOME, |app| _ = app.add_plugins(VoxelOriginPlugin::default()));
        self.send_client(index, site);
    }

    fn send_client(&mut self, index: usize, site: BlockPos) {
        let client = &mut self.network.clients[index];
        client.game.world_mut().entity_mut(client.loader).insert((OriginFocus, AbsolutePosition::new(feet_at(site))));
    }

    fn is_connected(&self, index: usize) -> bool {
        self.network.clients[index].connection.is_some()
    }

    /// Brings every client to `site` and up to date, and compares it with the server.
    fn gather(&mut self, site: BlockPos) {
        let clients = 0..self.network.clients.len();
        for index in clients.clone() {
            self.send_client(index, site);
            self.network.clients[index].delay = 1;
            if !self.is_connected(index) {
                self.network.connect(index);
            }
        }
        let area = around(site.center(), HEIGHT);
        self.network.until("the site is loaded and still", |network| {
            network.server.status(|status| status.is_loaded(area)) && !network.server.simulation().is_stepping()
        });
        self.network.settle();
        for index in clients {
            self.network.assert_equal(index, area);
        }
    }

    /// An app that does not have the place loaded just then makes no edit.
    fn edit(&mut self, site: BlockPos) {
        let pos = spot_near(site, &mut self.rng) + IVec3::Y * self.rng.i32(0..3);
        let index = self.rng.usize(..self.network.clients.len());
        let game = if self.rng.u8(..4) == 0 { &mut self.network.server } else { self.network.game(index) };
        let block = game.block(STATES[self.rng.usize(..STATES.len())]);
        match game.edit(|mut voxels| voxels.set(pos, block).map(drop)) {
            Ok(()) => self.tally.edits += 1,
            Err(AccessError::Unloaded(_) | AccessError::NoWorld) => {}
            Err(error) => panic!("an edit was refused: {error}"),
        }
    }

    fn label(&mut self, site: BlockPos) {
        let pos = spot_near(site, &mut self.rng);
        let label = Label { icon: self.network.server.block("lamp"), number: self.rng.u32(..) };
        self.network.server.edit(|mut voxels| voxels.attach(pos, label)).unwrap();
    }

    fn add_guest(&mut self, site: BlockPos) {
        self.join(site);
        self.tally.guests += 1;
    }

    fn remove_guest(&mut self, index: usize) {
        if self.is_connected(index) {
            self.network.disconnect(index);
        }
        self.network.clients.remove(index);
    }

    fn disturb_guest(&mut self) {
        if self.network.clients.len() == 1 {
            return;
        }
        let index = self.rng.usize(REGULAR + 1..self.network.clients.len());
        match self.rng.u8(..8) {
            0 => self.remove_guest(index),
            1..4 if self.is_connected(index) => {
                self.network.disconnect(index);
                self.tally.dropped_links += 1;
            }
            1..4 => self.network.connect(index),
            4..6 => self.network.clients[index].delay = self.rng.u64(..8),
            _ => {
                let site = SITES[self.rng.usize(..SITES.len())];
                self.send_client(index, site);
            }
        }
    }

    fn shift_server(&mut self) {
        let site = SITES[self.rng.usize(..SITES.len())];
        self.network.server.world_mut().resource_mut::<FloatingOrigin>().move_to(feet_at(site));
    }

    /// Gives a new goal to each mob that has come to a stop.
    fn herd_mobs(&mut self) {
        for &(mob, site) in &self.mobs {
            let mut follower = self.network.server.world_mut().get_mut::<PathFollower>(mob).unwrap();
            let status = follower.status();
            self.tally.mob_arrivals += u64::from(status == FollowerStatus::Arrived);
            if !matches!(status, FollowerStatus::Searching | FollowerStatus::Walking) {
                follower.go_to(feet_at(spot_near(site, &mut self.goal_rng)));
            }
        }
    }

    fn frame(&mut self, site: BlockPos) {
        match self.rng.u8(..100) {
            0..30 => self.edit(site),
            30..35 => self.label(site),
            35..42 => self.disturb_guest(),
            42..44 if self.network.clients.len() < MOST_CLIENTS => self.add_guest(site),
            44..48 => self.shift_server(),
            48..50 => {
                let world = self.network.server.world_entity();
                self.network.server.world_mut().get_mut::<WorldStore>(world).unwrap().request_save();
            }
            _ => {}
        }
        self.herd_mobs();
        self.network.server.simulation().step(1);
        self.network.steps(1);
        for client in &mut self.network.clients {
            assert_eq!(client.game.world().get_resource::<RemoteServer>().and_then(RemoteServer::fault), None);
            // The harness would keep these for ever, which looks like a leak.
            client.up.transcript.clear();
            client.down.transcript.clear();
            recorded::<EditRefused>(&mut client.game.app);
        }
    }

    fn assert_consistent(&mut self) {
        self.network.server.assert_consistent();
        self.network.clients.iter_mut().for_each(|client| client.game.assert_consistent());
        let ecs = self.network.server.world_mut();
        for (state, shown) in ecs.query::<(&CharacterState, &AbsolutePosition)>().iter(ecs) {
            // It is shown between its last two steps.
            assert!(shown.get().distance(state.position) < 8.0, "a mob is shown at {shown:?}, but is at {state:?}");
        }
    }

    /// Clears the next site, plays there, and leaves the server with no client and no land.
    fn visit(&mut self) {
        let site = SITES[self.tally.visits % SITES.len()];
        self.tally.visits += 1;
        self.gather(site);
        let yard = BlockBox::new(site + IVec3::new(-16, 0, -16), site + IVec3::new(16, SPRING.y, 16));
        self.network.server.fill(yard, "air");
        self.network.server.place(site + SPRING, "water");
        self.add_guest(site);
        for frame in 1..=FRAMES_PER_VISIT {
            self.frame(site);
            if frame.is_multiple_of(FRAMES_PER_CHECK) {
                self.assert_consistent();
            }
        }
        self.gather(site);
        let below_spring = self.network.game(REGULAR).state_at(site + SPRING + IVec3::NEG_Y);
        assert!(below_spring.contains("water"), "the spring has not run: {below_spring} is below it");

        while self.network.clients.len() > 1 {
            self.remove_guest(REGULAR + 1);
        }
        self.network.disconnect(REGULAR);
        self.network
            .until("the land has unloaded", |network| network.server.status(|status| status.stats().chunks == 0));
        self.network.server.settle();
    }
}

fn run_soak(save: &Path) {
    let length = Duration::from_secs(env::var("SOAK_SECONDS").map_or(0, |seconds| seconds.parse().unwrap()));
    let (mut soak, started) = (Soak::new(WorldStore::open(save).unwrap()), Instant::now());
    let mut footprints = Footprints::default();
    for checkpoint in 1..=CHECKPOINTS {
        soak.visit();
        while started.elapsed() < length * checkpoint / CHECKPOINTS {
            soak.visit();
        }
        let footprint = footprints.take(soak.network.server.world().entity_count() as usize);
        println!("{:>5} s: {footprint}, {:?}", started.elapsed().as_secs(), soak.tally);
    }

    let errors = logged("ERROR");
    assert!(errors.is_empty(), "{errors:#?}");
    let (tally, shifts) = (&soak.tally, soak.network.server.world().resource::<Shifts>().0);
    let counts = [tally.edits, tally.guests, tally.dropped_links, tally.mob_arrivals, shifts];
    assert!(!counts.contains(&0), "{tally:?}, {shifts} shifts");
    footprints.assert_level();
}

#[test]
fn nothing_breaks_or_grows_on_a_busy_server() {
    if let Some(save) = env::var_os(SAVE_VARIABLE) {
        return run_soak(Path::new(&save));
    }
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("soak.strata");
    let mut process = Command::new(env::current_exe().unwrap())
        .args(["--exact", SOAK_TEST, "--nocapture"])
        .env(SAVE_VARIABLE, &save)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // Printed from here, the lines are captured like those of any test.
    for line in BufReader::new(process.stdout.take().unwrap()).lines() {
        println!("{}", line.unwrap());
    }
    assert!(process.wait().unwrap().success(), "the soak has failed");
    assert!(save.exists(), "no test is named {SOAK_TEST}");
}
