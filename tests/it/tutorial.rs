//! The tutorial's game can be played and won, and its page shows the code that is compiled.

#[path = "../../examples/tutorial/berries.rs"]
pub mod berries;
#[path = "../../examples/tutorial/connection.rs"]
pub mod connection;
#[path = "../../examples/tutorial/embers.rs"]
pub mod embers;
#[path = "../../examples/tutorial/hares.rs"]
mod hares;
#[path = "../../examples/tutorial/hut.rs"]
pub mod hut;
#[path = "../../examples/tutorial/lanterns.rs"]
pub mod lanterns;
#[path = "../../examples/tutorial/menu.rs"]
mod menu;
#[path = "../../examples/tutorial/terrain.rs"]
pub mod terrain;

use crate::support::Game;
use bevy::{prelude::*, state::app::StatesPlugin, time::TimeUpdateStrategy};
use bevy_replicon_renet::netcode::NetcodeServerTransport;
use bevy_strata::{prelude::*, replication::ReplicaWorld, simulation::Simulation};
use std::{collections::BTreeSet, fs, net::SocketAddr, path::Path, time::Duration};

use berries::{RIPE, SEEDLING};
use embers::{Ember, Mine};
use hares::Hare;
use hut::{CHEST, CORNER, Chest, GOAL, LAMP};
use lanterns::LANTERNS;
use menu::Menu;

const ANY_PORT: &str = "127.0.0.1:0";
const BLUE: [u8; 3] = [5, 11, 15];
const ROSE: [u8; 3] = [15, 6, 11];

/// Marks a comment and the line after it as the example's own.
const NOT_SHOWN: &str = "// Not in the tutorial";

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap().replace("\r\n", "\n")
}

fn as_shown(file: &str) -> String {
    let lines: Vec<_> = file.lines().collect();
    let is_shown = |&index: &usize| !lines[index.saturating_sub(1)..=index].iter().any(|line| line.contains(NOT_SHOWN));
    (0..lines.len()).filter(is_shown).map(|index| format!("{}\n", lines[index])).collect()
}

#[test]
fn the_page_shows_exactly_the_files_of_the_example() {
    let page = read("docs/tutorial.md");
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let is_source = |(language, _): &(&str, &str)| language.starts_with("rust") || *language == "ron";
    let shown: BTreeSet<_> = blocks.filter(is_source).map(|(_, code)| code.to_owned()).collect();

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/tutorial");
    let paths = [folder.join("assets"), folder].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = paths.map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs" || ending == "ron"));
    let files: BTreeSet<_> = sources.map(|path| as_shown(&read(path))).collect();
    assert_eq!(files.len(), 11);
    assert_eq!(shown.symmetric_difference(&files).next(), None, "this is in only one of the two");
}

/// The game without its view, at the menu, with the land behind that loaded.
fn start(saves: &Path, address: SocketAddr) -> Game {
    let assets = AssetPlugin { file_path: "examples/tutorial/assets".to_owned(), ..default() };
    let mut game = Game::with_plugins((assets, StatesPlugin, VoxelPlugins), default(), default(), |app| {
        app.init_asset::<Mesh>()
            .init_asset::<Image>()
            .init_asset::<StandardMaterial>()
            .init_resource::<ButtonInput<KeyCode>>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
            .insert_resource(BlockFiles::new(["ember.blocks.ron"]))
            .insert_resource(connection::Address(address))
            .insert_resource(menu::SaveFolder(saves.to_owned()))
            .add_plugins((connection::plugin, terrain::plugin, hut::plugin, embers::plugin, lanterns::plugin))
            .add_plugins((berries::plugin, hares::plugin, menu::plugin));
        app.world_mut().spawn((ChunkLoader::headless().with_distance(48), Transform::default()));
    });
    game.until("the clearing is behind the menu", has_clearing);
    game
}

/// Presses a key of the menu that opens a save.
fn open(game: &mut Game, key: KeyCode) {
    tap(game, key);
    assert_eq!(game.count::<Menu>(), 0);
    game.until("the game begins", |game| game.count::<Hare>() == 2 && has_clearing(game));
}

fn has_clearing(game: &mut Game) -> bool {
    game.status(|world| world.is_loaded(terrain::clearing())) && game.count::<Chest>() == 1
}

fn address_of(host: &Game) -> SocketAddr {
    host.world().resource::<NetcodeServerTransport>().addresses()[0]
}

fn menu_text(game: &mut Game) -> String {
    let ecs = game.world_mut();
    ecs.query_filtered::<&Text, With<Menu>>().single(ecs).unwrap().0.clone()
}

fn hold(game: &mut Game, held: impl IntoIterator<Item = KeyCode>) {
    let mut keys = game.world_mut().resource_mut::<ButtonInput<KeyCode>>();
    keys.reset_all();
    held.into_iter().for_each(|key| keys.press(key));
}

fn tap(game: &mut Game, key: KeyCode) {
    hold(game, [key]);
    game.update();
    hold(game, []);
}

/// Where the entities with a `C` are.
fn places<C: Component>(game: &mut Game) -> Vec<Vec3> {
    let ecs = game.world_mut();
    ecs.query_filtered::<&Transform, With<C>>().iter(ecs).map(|transform| transform.translation).collect()
}

fn carried(game: &mut Game) -> u64 {
    let ecs = game.world_mut();
    ecs.query_filtered::<&Ember, With<Mine>>().single(ecs).unwrap().berries
}

fn in_chest(game: &mut Game) -> u64 {
    let chest = game.read(|voxels| voxels.block_entity(CORNER + CHEST)).unwrap().unwrap();
    game.world().get::<Chest>(chest).unwrap().berries
}

fn lamp_light(game: &mut Game) -> [u8; 3] {
    game.read(|voxels| voxels.light(CORNER + LAMP)).unwrap().rgb()
}

struct Party {
    host: Game,
    guest: Game,
}

impl Party {
    /// Updates both at least once, and until `done`, which gets the host and then the guest.
    fn until(&mut self, what: &str, mut done: impl FnMut(&mut Game, &mut Game) -> bool) {
        self.host.until(what, |host| {
            self.guest.update();
            done(host, &mut self.guest)
        });
    }

    fn until_both(&mut self, what: &str, mut done: impl FnMut(&mut Game) -> bool) {
        self.until(what, |host, guest| done(host) && done(guest));
    }

    fn wait(&mut self, frames: u32) {
        let mut left = frames;
        self.until("the frames have passed", |_, _| {
            left -= 1;
            left == 0
        });
    }

    /// The guest steers to within a block of `goal`, and lets its ember come to rest about there.
    fn roll_to(&mut self, goal: Vec3) {
        let mut last = places::<Mine>(&mut self.guest)[0];
        self.until(&format!("the guest is at {goal}"), |_, guest| {
            let here = places::<Mine>(guest)[0];
            // It would coast for about 15 frames' worth of its speed.
            let way = goal - (here + (here - last) * 15.0);
            let is_slow = here.distance(last) < 0.01;
            last = here;
            let keys =
                [(KeyCode::KeyD, way.x), (KeyCode::KeyA, -way.x), (KeyCode::KeyS, way.z), (KeyCode::KeyW, -way.z)];
            hold(guest, keys.into_iter().filter(|&(_, distance)| distance > 0.5).map(|(key, _)| key));
            is_slow && (goal - here).xz().length() < 1.0
        });
        hold(&mut self.guest, []);
        self.wait(60);
    }

    /// The guest plants where it is.
    fn plant(&mut self) -> BlockPos {
        let pos = BlockPos::containing(places::<Mine>(&mut self.guest)[0]);
        tap(&mut self.guest, KeyCode::Space);
        self.until_both("the bush is planted", |game| game.state_at(pos).starts_with("berry_bush"));
        pos
    }
}

#[test]
fn a_host_and_a_guest_fill_the_chest_and_the_menu_reopens_it() {
    let (saves, no_saves) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut host = start(saves.path(), ANY_PORT.parse().unwrap());
    assert!(!menu_text(&mut host).contains("winter-1"));
    open(&mut host, KeyCode::KeyN);
    // A bush then gets a tick about twice a second.
    let world = host.world_entity();
    host.world_mut().get_mut::<Simulation>(world).unwrap().random_tick_speed = 400;

    let mut guest = start(no_saves.path(), address_of(&host));
    tap(&mut guest, KeyCode::KeyJ);
    let mut party = Party { host, guest };
    party.until("the guest follows the host", |_, guest| guest.count::<ReplicaWorld>() == 1);
    party.until_both("each sees both embers and the hares", |game| {
        (game.count::<Ember>(), game.count::<Mine>(), game.count::<Hare>()) == (2, 1, 2) && has_clearing(game)
    });
    for game in [&mut party.host, &mut party.guest] {
        assert_eq!(game.state_at(CORNER + CHEST), "chest");
        assert_eq!(game.state_at(CORNER + ivec3(1, 2, 3)), "pine_trunk");
        assert_eq!(game.state_at(CORNER + ivec3(4, 8, 3)), "powder");
        assert_eq!(in_chest(game), 0);
    }
    party.until_both("the lamp shines blue", |game| lamp_light(game) == BLUE);

    // A guest may only plant.
    let ice = BlockPos::new(2, terrain::SHORE - 1, 2);
    party.guest.place(ice, "air");
    party.until_both("the ice is back", |game| game.state_at(ice) == "pond_ice");

    party.roll_to(vec3(9.5, 0.0, 5.5));
    let in_the_dark = party.plant();

    let lantern = LANTERNS[0];
    party.roll_to(vec3(5.5, 0.0, -5.5));
    party.roll_to(lantern.as_vec3() + vec3(-1.0, 0.0, 0.5));
    party.until_both("the lantern is lit", |game| game.state_at(lantern) == "paper_lantern[lit=true]");
    let bush = party.plant();
    party.until("the guest has picked berries", |_, guest| carried(guest) >= 2);
    assert_eq!(carried(&mut party.host), 0);
    assert_eq!(party.host.state_at(in_the_dark), SEEDLING);

    let burrows = places::<Hare>(&mut party.guest);
    assert!(burrows.iter().all(|hare| hare.distance(bush.center()) > 6.0));
    party.roll_to(vec3(0.5, 0.0, -9.5));
    party.until("a hare has come to the bush", |_, guest| {
        places::<Hare>(guest).iter().any(|hare| hare.distance(bush.center()) < 2.0)
    });

    let harvest = carried(&mut party.guest);
    party.roll_to((CORNER + CHEST).center() + 2.0 * Vec3::Z);
    party.until_both("the harvest is in the chest", |game| in_chest(game) == harvest && carried(game) == 0);

    // The rest of the goal is more of the same.
    let ecs = party.host.world_mut();
    ecs.query_filtered::<&mut Ember, Without<Mine>>().single_mut(ecs).unwrap().berries = GOAL;
    let total = harvest + GOAL;
    party.until_both("the lamp shines rose", |game| in_chest(game) == total && lamp_light(game) == ROSE);

    party.guest.exit();
    let mut host = party.host;
    host.until("the guest's ember is gone", |host| host.count::<Ember>() == 1);
    host.exit();
    assert_eq!(fs::read_dir(no_saves.path()).unwrap().count(), 0);

    let mut host = start(saves.path(), ANY_PORT.parse().unwrap());
    assert!(menu_text(&mut host).ends_with(&format!("1  winter-1, berries: {total}")));
    assert_eq!(in_chest(&mut host), 0);
    open(&mut host, KeyCode::Digit1);
    assert_eq!(in_chest(&mut host), total);
    assert_eq!(lamp_light(&mut host), ROSE);
    assert_eq!(host.state_at(lantern), "paper_lantern[lit=true]");
    assert_eq!(host.state_at(LANTERNS[3]), "paper_lantern[lit=false]");
    assert_eq!(host.state_at(in_the_dark), SEEDLING);
    assert!(host.state_at(bush).starts_with("berry_bush"));
}

#[test]
fn a_hare_finds_its_way_around_the_pond_and_eats_the_berries() {
    let saves = tempfile::tempdir().unwrap();
    let mut game = start(saves.path(), ANY_PORT.parse().unwrap());
    open(&mut game, KeyCode::KeyN);
    // The straight way from the western burrow leads over the ice.
    let bush = BlockPos::new(0, terrain::SHORE, 10);
    game.place(bush, RIPE);
    game.until("the bush is eaten", |game| {
        assert!(places::<Hare>(game).iter().all(|hare| hare.xz().length() > 5.0), "a hare is on the ice");
        game.state_at(bush) == SEEDLING
    });
    assert_eq!(carried(&mut game), 0);
}

#[test]
fn the_menu_stays_and_makes_no_save_if_the_address_is_taken() {
    let saves = tempfile::tempdir().unwrap();
    let taken = std::net::UdpSocket::bind(ANY_PORT).unwrap();
    let mut game = start(saves.path(), taken.local_addr().unwrap());
    tap(&mut game, KeyCode::KeyN);
    assert_eq!((game.count::<Menu>(), game.count::<TextSpan>()), (1, 1));
    assert_eq!(fs::read_dir(saves.path()).unwrap().count(), 0);
}
