//! Seeded damage to real conversations, through the entry points of the fuzz targets.

use super::{
    network::{Network, peer},
    peers::{FedClient, FedServer, Sign, framed, greeting, settings},
};
use crate::support::flat;
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    replication::{ProtocolError, ReplicateAppExt},
};

const ROUNDS: usize = 200;
/// The first bytes of messages that cannot simply be replayed in another connection.
const ACK: u8 = 1;
const WANT_PATCH: u8 = 6;
const VERDICT: u8 = 5;
const WORLD: u8 = 7;

fn messages(transcript: &[u8], left_out: &[u8]) -> Vec<Vec<u8>> {
    let (mut rest, mut messages) = (&transcript[greeting(0).len()..], Vec::new());
    while !rest.is_empty() {
        let (message, after) = postcard::take_from_bytes::<Vec<u8>>(rest).unwrap();
        messages.push(message);
        rest = after;
    }
    messages.retain(|message| !left_out.contains(&message[0]));
    messages
}

/// What a client and its server say while both build.
fn conversation() -> [Vec<Vec<u8>>; 2] {
    let mut network = Network::new(peer(settings(), flat(4), |app| _ = app.replicate_block_component::<Sign>()));
    network.join(settings(), Vec3::splat(8.0));
    let loader = network.clients[0].loader;
    network.game(0).world_mut().entity_mut(loader).insert(ChunkLoader::default());
    network.settle();
    for step in 0..8 {
        let sign = Sign { text: format!("sign {step}"), icon: network.server.block("log[axis=z]") };
        network.game(0).fill(BlockBox::new((step, 5, 3), (step + 2, 6, 9)), ["lamp", "glass"][step as usize % 2]);
        network.server.place((step, 9, 1), "planks");
        network.server.edit(|mut voxels| voxels.attach((step, 9, 1), sign)).unwrap();
        network.steps(2);
    }
    network.settle();
    let client = &network.clients[0];
    let mut from_client = messages(&client.up.transcript, &[ACK]);
    // Sent all at once, they could be more than may be open.
    let mut patches = 0;
    from_client.retain(|message| {
        patches += usize::from(message[0] == WANT_PATCH);
        message[0] != WANT_PATCH || patches <= 2
    });
    [from_client, messages(&client.down.transcript, &[VERDICT, WORLD])]
}

/// Each kind of message is as likely to be damaged as any other.
fn damaged(messages: &[Vec<u8>], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut messages = messages.to_vec();
    let mut kinds: Vec<u8> = messages.iter().map(|message| message[0]).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let kind = kinds[rng.usize(..kinds.len())];
    let mut of_kind: Vec<_> = messages.iter_mut().filter(|message| message[0] == kind).collect();
    let victim = of_kind.swap_remove(rng.usize(..of_kind.len()));
    let place = rng.usize(..victim.len());
    match rng.u8(..6) {
        0 => victim.truncate(place),
        1 => *victim = core::iter::repeat_with(|| rng.u8(..16)).take(place + 1).collect(),
        2 => _ = victim.splice(place..=place, [0xff, 0xff, 0xff, 0xff, 0x0f]),
        3 => victim[place] = rng.u8(..),
        _ => victim[place] ^= 1 << rng.u8(..7),
    }
    messages.iter().flat_map(|message| framed(message)).collect()
}

fn assert_survives(messages: &[Vec<u8>], mut feed: impl FnMut(&[u8]) -> Option<ProtocolError>) {
    let whole: Vec<u8> = messages.iter().flat_map(|message| framed(message)).collect();
    assert_eq!(feed(&whole), None);
    let mut rng = fastrand::Rng::with_seed(18);
    let refused = (0..ROUNDS).filter(|_| feed(&damaged(messages, &mut rng)).is_some()).count();
    assert!((ROUNDS / 10..ROUNDS).contains(&refused), "{refused} were refused");
    assert_eq!(feed(&whole), None);
}

#[test]
fn a_server_survives_a_broken_client() {
    let ([from_client, _], mut server) = (conversation(), FedServer::default());
    assert_survives(&from_client, |bytes| server.feed(bytes));
}

#[test]
fn a_client_survives_a_broken_server() {
    let ([_, from_server], mut client) = (conversation(), FedClient::default());
    assert_survives(&from_server, |bytes| client.feed(bytes));
}
