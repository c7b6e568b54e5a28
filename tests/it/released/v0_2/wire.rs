//! A conversation between the release's server and client, with every kind of message.
//!
//! Today's client and server each take their part in it. They get the other side's recorded messages, and each waits
//! until they have said what their own side had said before it. So the timing of tasks does not matter.

use super::frozen_or_made;
use crate::{
    meshes::{extent, quads},
    released::checksums,
    support::{Game, record, recorded, settings},
};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    generation::RemoteSource,
    horizon::VoxelHorizonPlugin,
    meshing::TerrainMesh,
    prelude::*,
    replication::{
        Audience, ClientAccess, EditRefused, EditRequest, PROTOCOL_VERSION, ProtocolError, Refusal, RemoteClient,
        RemoteServer, ReplicaWorld, ReplicateAppExt, ServerStats, SharedWorld, VoxelReplicationPlugin,
    },
};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, time::Duration};

const NAME: &str = "protocol_1.conversation";
const RELEASED_VERSION: u32 = 1;
const GREETING_BYTES: usize = 8;
// The first bytes of a client's messages. `SYNC` is the last kind.
const ACK: u8 = 1;
const SYNC: u8 = 7;
// The first bytes of a server's messages. `FAR_EDITS` is the last kind.
const WORLD: u8 = 7;
const PLACEMENT: u8 = 8;
const PATCH: u8 = 10;
const FAR_EDITS: u8 = 11;

const HOME: Vec3 = Vec3::new(8.5, 120.5, 8.5);
/// It is there before the client joins.
const SIGN: BlockPos = BlockPos::new(-5, 122, 20);
const CHEST: BlockPos = BlockPos::new(5, 122, 5);
const GUARDED: BlockPos = BlockPos::new(7, 121, 7);
/// Out of the client's view.
const OUTPOST: BlockPos = BlockPos::new(-120, 64, 8);
const TOWER_TOP: i32 = 100;
const FAREWELL: &str = "closing time";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Act {
    Join,
    /// The server edits, and gives a chest a public and a private component.
    Build,
    /// The client asks for one edit that is made, and for three that are refused.
    Ask,
    Visit,
    Leave,
    /// The columns come from the client's cache.
    Return,
    /// The server builds on the client's horizon.
    RaiseTower,
    LaunchShip,
    /// The ship and the chest go.
    Clear,
}

const ACTS: [Act; 9] = [
    Act::Join,
    Act::Build,
    Act::Ask,
    Act::Visit,
    Act::Leave,
    Act::Return,
    Act::RaiseTower,
    Act::LaunchShip,
    Act::Clear,
];

/// A greeting or a message, as it lay in the stream.
#[derive(Serialize, Deserialize)]
enum Line {
    Client(Vec<u8>),
    Server(Vec<u8>),
}

/// The file is this, in the encoding of `postcard`.
#[derive(Serialize, Deserialize)]
struct Conversation {
    acts: Vec<Vec<Line>>,
    clients_farewell: Vec<u8>,
    servers_farewell: Vec<u8>,
}

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "game"]
struct Notice {
    text: String,
    icon: Block,
}

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "game"]
struct Savings(u32);

fn notice(game: &Game) -> Notice {
    Notice { text: "défense d'entrer".to_owned(), icon: game.block("log[axis=z]") }
}

fn home_area() -> BlockBox {
    BlockBox::new((-16, 0, -16), (31, 127, 31))
}

fn outpost_area() -> BlockBox {
    BlockBox::new((-128, 0, 0), (-113, 127, 15))
}

fn tower_area() -> BlockBox {
    BlockBox::new((80, 0, 0), (95, 127, 15))
}

fn ship_placement() -> Transform {
    Transform::from_xyz(3.0, 140.0, -2.0).with_rotation(Quat::from_rotation_y(0.5))
}

fn peer(seed: u64, source: WorldSource) -> Game {
    let settings = settings(16).with_seed(seed).with_view_distance(17).with_horizon_distance(96);
    Game::with_plugins(VoxelPlugins.set(VoxelHorizonPlugin::without_renderer()), settings, source, |app| {
        app.add_plugins(VoxelReplicationPlugin::default())
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)))
            .replicate_block_component::<Notice>()
            .replicate_private_block_component::<Savings>();
        record::<EditRefused>(app);
    })
}

fn guard(mut request: On<EditRequest>) {
    if request.edits().iter().any(|&(pos, _)| pos == GUARDED) {
        request.refuse("it is guarded");
    }
}

fn new_server() -> Game {
    let mut server = peer(7, WorldSource::default());
    server.world_mut().add_observer(guard);
    server.hold(home_area());
    server.hold(tower_area());
    server.place(SIGN, "planks");
    let contents = notice(&server);
    server.edit(|mut voxels| voxels.attach(SIGN, contents)).unwrap();
    server.settle();
    server.world_mut().spawn((RemoteClient::default(), ClientAccess::default().with_speed(f32::INFINITY)));
    server
}

fn new_client() -> Game {
    let mut client = peer(0, WorldSource::new(RemoteSource::default()));
    client.world().resource::<BlockRegistry>().define(BlockDefinition::new("marble")).unwrap();
    client.world_mut().spawn((ChunkLoader::default(), Transform::from_translation(HOME)));
    client.update();
    client.insert_resource(RemoteServer::default());
    client
}

fn only<C: Component>(game: &mut Game) -> Entity {
    let ecs = game.world_mut();
    ecs.query_filtered::<Entity, With<C>>().single(ecs).unwrap()
}

fn remote_client(server: &mut Game) -> Mut<'_, RemoteClient> {
    let entity = only::<RemoteClient>(server);
    server.world_mut().get_mut::<RemoteClient>(entity).unwrap()
}

fn remote_server(client: &mut Game) -> Mut<'_, RemoteServer> {
    client.world_mut().resource_mut::<RemoteServer>()
}

fn build_floor(game: &mut Game) {
    game.fill(BlockBox::new((-2, 118, 6), (3, 119, 9)), "planks");
}

fn act_on_server(act: Act, server: &mut Game) {
    match act {
        Act::Build => {
            server.fill(BlockBox::new((10, 110, 10), (20, 112, 12)), "bricks");
            server.place((0, 127, 0), "log[axis=x]");
            server.place(CHEST, "chest");
            let audience = Audience(vec![only::<RemoteClient>(server)]);
            let contents = (notice(server), Savings(42), audience);
            server.edit(|mut voxels| voxels.attach(CHEST, contents)).unwrap();
        }
        Act::RaiseTower => {
            let area = tower_area();
            server.fill(area, "air");
            server.fill(BlockBox::new(area.min(), BlockPos { y: TOWER_TOP - 1, ..area.max() }), "bricks");
        }
        Act::LaunchShip => {
            let ship = (VoxelWorld::new(settings(16)), Name::new("ship"), SharedWorld, ship_placement());
            server.world_mut().spawn((ship, WorldSource::default()));
        }
        Act::Clear => {
            let ship = only::<SharedWorld>(server);
            server.world_mut().despawn(ship);
            server.place(CHEST, "air");
        }
        Act::Join | Act::Ask | Act::Visit | Act::Leave | Act::Return => {}
    }
}

fn act_on_client(act: Act, client: &mut Game) {
    match act {
        Act::Ask => {
            build_floor(client);
            client.place((8, 60, 8), "glass");
            client.place((9, 121, 9), "marble");
            client.place(GUARDED, "glass");
        }
        Act::Visit | Act::Return => _ = client.world_mut().spawn(KeepLoaded(OUTPOST.into())),
        Act::Leave => {
            let hold = only::<KeepLoaded>(client);
            client.world_mut().despawn(hold);
        }
        Act::Join | Act::Build | Act::RaiseTower | Act::LaunchShip | Act::Clear => {}
    }
}

/// The checksums of the home and of the outpost after the last act, from a world that has no peer.
fn right_ending() -> [[u32; 2]; 2] {
    let mut game = new_server();
    game.hold(outpost_area());
    ACTS.into_iter().for_each(|act| act_on_server(act, &mut game));
    build_floor(&mut game);
    ending(&mut game)
}

fn ending(game: &mut Game) -> [[u32; 2]; 2] {
    [home_area(), outpost_area()].map(|area| checksums(game, area))
}

fn shows_tower(client: &mut Game) -> bool {
    quads(client, TerrainMesh::is_horizon).into_iter().any(|(origin, quad)| {
        let [low, high] = extent(origin, &quad);
        let is_over_it = (low.x..high.x).contains(&88) && (low.z..high.z).contains(&8);
        is_over_it && quad.normal.y > 0.5 && high.y == TOWER_TOP && &*quad.texture == "bricks"
    })
}

fn assert_client_after(act: Act, client: &mut Game) {
    match act {
        Act::Join => {
            let sign = client.read(|voxels| voxels.block_entity(SIGN)).unwrap().unwrap();
            assert_eq!(client.world().get::<Notice>(sign), Some(&notice(client)));
            assert!(!quads(client, TerrainMesh::is_horizon).is_empty() && !shows_tower(client));
        }
        Act::Build => {
            let chest = client.read(|voxels| voxels.block_entity(CHEST)).unwrap().unwrap();
            assert_eq!(client.world().get::<Notice>(chest), Some(&notice(client)));
            assert_eq!(client.world().get::<Savings>(chest), Some(&Savings(42)));
        }
        Act::Ask => {
            let refusals: Vec<_> = recorded::<EditRefused>(client).into_iter().map(|it| it.refusal).collect();
            assert_eq!(refusals, [Refusal::OutOfReach, Refusal::UnknownBlock, Refusal::Game("it is guarded".into())]);
            assert_eq!(remote_server(client).open_requests(), 0);
        }
        Act::Visit | Act::Leave | Act::Return => {
            assert_eq!(client.status(|status| status.is_loaded(OUTPOST)), act != Act::Leave);
        }
        Act::RaiseTower => assert!(shows_tower(client)),
        Act::LaunchShip => {
            let ecs = client.world_mut();
            let mut ships = ecs.query_filtered::<(&Name, &Transform), (With<ReplicaWorld>, Without<DefaultWorld>)>();
            let (name, transform) = ships.single(ecs).unwrap();
            assert_eq!(name.as_str(), "ship");
            assert!(transform.to_matrix().abs_diff_eq(ship_placement().to_matrix(), 1e-4), "{transform:?}");
        }
        Act::Clear => assert_eq!([client.count::<VoxelWorld>(), client.count::<Savings>()], [1, 0]),
    }
}

/// Cuts what a peer has given into its greeting and its messages.
fn messages(mut bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut messages = Vec::new();
    while !bytes.is_empty() {
        let (length, rest) = postcard::take_from_bytes::<u32>(bytes).unwrap();
        let end = if bytes.starts_with(b"STRA") { GREETING_BYTES } else { bytes.len() - rest.len() + length as usize };
        messages.push(bytes[..end].to_vec());
        bytes = &bytes[end..];
    }
    messages
}

/// A message without its length. The first byte is its kind, which for a greeting is none of the others.
fn body(message: &[u8]) -> &[u8] {
    postcard::take_from_bytes::<u32>(message).unwrap().1
}

/// The part of a server's message that must never differ. An entity's id, a rounded pose and the survey itself may.
fn gist(message: &[u8]) -> &[u8] {
    let body = body(message);
    match body[0] {
        WORLD | PLACEMENT => &body[..2],
        PATCH => {
            let (_, survey) = postcard::take_from_bytes::<(u8, u32, [i32; 2], u32)>(body).unwrap();
            &body[..body.len() - survey.len()]
        }
        _ => body,
    }
}

fn acknowledgement(total: u64) -> Vec<u8> {
    let body = postcard::to_stdvec(&(ACK, total)).unwrap();
    postcard::to_stdvec(&body).unwrap()
}

/// Carries the bytes each way, around one frame of the server. Returns whether there were none, and that is idle.
fn exchange(server: &mut Game, client: &mut Game, lines: &mut Vec<Line>) -> bool {
    let up = remote_server(client).take_outgoing();
    remote_client(server).receive(&up);
    server.update();
    let down = remote_client(server).take_outgoing();
    remote_server(client).receive(&down);
    assert_eq!(remote_client(server).fault(), None);
    assert_eq!(remote_server(client).fault(), None);
    lines.extend(messages(&up).into_iter().map(Line::Client));
    lines.extend(messages(&down).into_iter().map(Line::Server));
    up.is_empty() && down.is_empty() && server.is_idle()
}

/// Has this build's server and client play all the acts.
fn converse() -> Conversation {
    let (mut server, mut client, mut acts) = (new_server(), new_client(), Vec::new());
    for act in ACTS {
        let mut lines = Vec::new();
        act_on_server(act, &mut server);
        act_on_client(act, &mut client);
        for _ in 0..2 {
            remote_server(&mut client).sync();
            client.until(&format!("{act:?} is over"), |client| {
                exchange(&mut server, client, &mut lines)
                    && remote_server(client).is_synced()
                    && client.is_idle()
                    && (act != Act::RaiseTower || shows_tower(client))
            });
        }
        assert_client_after(act, &mut client);
        acts.push(lines);
    }

    let (mut from_client, mut from_server) = (HashSet::new(), HashSet::new());
    for line in acts.iter().flatten() {
        match line {
            Line::Client(message) => from_client.insert(body(message)[0]),
            Line::Server(message) => from_server.insert(body(message)[0]),
        };
    }
    assert!((1..=SYNC).all(|kind| from_client.contains(&kind)), "the client has sent only {from_client:?}");
    assert!((1..=FAR_EDITS).all(|kind| from_server.contains(&kind)), "the server has sent only {from_server:?}");
    assert!(server.world().resource::<ServerStats>().columns_cached > 0);

    remote_server(&mut client).disconnect(FAREWELL);
    remote_client(&mut server).disconnect(FAREWELL);
    let clients_farewell = remote_server(&mut client).take_outgoing();
    let servers_farewell = remote_client(&mut server).take_outgoing();
    Conversation { acts, clients_farewell, servers_farewell }
}

/// Runs the client until it has said `message`. `said` is all that it has said in this act.
fn await_from_client(client: &mut Game, said: &mut HashSet<Vec<u8>>, act: Act, message: &[u8]) {
    if said.contains(message) {
        return;
    }
    client.until(&format!("the client says {message:?} in {act:?}"), |client| {
        let mut remote = remote_server(client);
        assert_eq!(remote.fault(), None);
        said.extend(messages(&remote.take_outgoing()));
        said.contains(message)
    });
}

/// Returns the client's [`ending`].
fn replay_to_client(conversation: &Conversation) -> [[u32; 2]; 2] {
    let mut client = new_client();
    for (act, lines) in ACTS.into_iter().zip(&conversation.acts) {
        let mut said = HashSet::new();
        act_on_client(act, &mut client);
        for line in lines {
            match line {
                Line::Server(message) => remote_server(&mut client).receive(message),
                // These follow the frames, so only the last one of an act is certain.
                Line::Client(message) if body(message)[0] == ACK => {}
                Line::Client(message) => {
                    if body(message)[0] == SYNC {
                        remote_server(&mut client).sync();
                    }
                    await_from_client(&mut client, &mut said, act, message);
                }
            }
        }
        let total = remote_server(&mut client).bytes_received();
        await_from_client(&mut client, &mut said, act, &acknowledgement(total));
        client.until("the client has caught up", |client| remote_server(client).is_synced() && client.is_idle());
        assert_client_after(act, &mut client);
    }
    client.assert_consistent();

    remote_server(&mut client).receive(&conversation.servers_farewell);
    client.until("the client has left", |client| remote_server(client).fault().is_some());
    assert_eq!(remote_server(&mut client).fault(), Some(&ProtocolError::ClosedByPeer(FAREWELL.to_owned())));
    ending(&mut client)
}

/// Returns the server's [`ending`].
fn replay_to_server(conversation: &Conversation) -> [[u32; 2]; 2] {
    let (mut server, mut has_greeted) = (new_server(), false);
    for (act, lines) in ACTS.into_iter().zip(&conversation.acts) {
        let mut said = HashSet::<Vec<u8>>::new();
        act_on_server(act, &mut server);
        for line in lines {
            match line {
                // They count the bytes of the recorded server, so this one gets its own.
                Line::Client(message) if body(message)[0] == ACK => {}
                Line::Client(message) => {
                    remote_client(&mut server).receive(message);
                    has_greeted = true;
                }
                Line::Server(message) if said.contains(gist(message)) => {}
                Line::Server(message) => {
                    let start = &message[..message.len().min(24)];
                    server.until(&format!("the server says what begins with {start:?} in {act:?}"), |server| {
                        let mut remote = remote_client(server);
                        assert_eq!(remote.fault(), None);
                        said.extend(messages(&remote.take_outgoing()).iter().map(|message| gist(message).to_vec()));
                        if has_greeted {
                            let total = remote.bytes_sent();
                            remote.receive(&acknowledgement(total));
                        }
                        said.contains(gist(message))
                    });
                }
            }
        }
        server.settle();
    }
    server.hold(outpost_area());

    remote_client(&mut server).receive(&conversation.clients_farewell);
    server.until("the client has left", |server| remote_client(server).fault().is_some());
    assert_eq!(remote_client(&mut server).fault(), Some(&ProtocolError::ClosedByPeer(FAREWELL.to_owned())));
    ending(&mut server)
}

fn assert_replays(conversation: &Conversation) {
    assert_eq!(conversation.acts.len(), ACTS.len());
    let expected = right_ending();
    assert_eq!(replay_to_client(conversation), expected, "on the client");
    assert_eq!(replay_to_server(conversation), expected, "on the server");
}

#[test]
fn this_builds_own_conversation_replays() {
    assert_replays(&converse());
}

#[test]
fn a_client_and_a_server_understand_the_released_ones() {
    assert_eq!(
        PROTOCOL_VERSION, RELEASED_VERSION,
        "peers of different versions only refuse each other, so this build no longer plays with release 0.2; say so \
         in the changelog, and have this test expect `ProtocolError::Version` from the recorded greetings"
    );
    let file = frozen_or_made(NAME, || postcard::to_stdvec(&converse()).unwrap());
    assert_replays(&postcard::from_bytes::<Conversation>(&file).unwrap());
}
