//! Three `console`s on loopback, with relays between them that lose packets.

use crate::{
    console::{ANY_LOOPBACK_PORT, Console},
    support::example,
};
use std::{
    fs,
    io::Write,
    net::{SocketAddr, UdpSocket},
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

const LOSS_PERCENT: u8 = 3;

/// Passes packets between one client and a server.
struct Relay {
    address: String,
    lost: Arc<AtomicUsize>,
    is_over: Arc<AtomicBool>,
}

impl Relay {
    fn to(server: SocketAddr, seed: u64) -> Self {
        assert!(server.ip().is_loopback());
        let socket = UdpSocket::bind(ANY_LOOPBACK_PORT).unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
        let address = socket.local_addr().unwrap().to_string();
        let relay = Self { address, lost: Arc::default(), is_over: Arc::default() };
        let (lost, is_over) = (relay.lost.clone(), relay.is_over.clone());
        thread::spawn(move || {
            let (mut rng, mut client, mut packet) = (fastrand::Rng::with_seed(seed), None, [0; 2048]);
            while !is_over.load(Relaxed) {
                let Ok((length, sender)) = socket.recv_from(&mut packet) else { continue };
                if sender != server {
                    client = Some(sender);
                }
                if rng.u8(..100) < LOSS_PERCENT {
                    lost.fetch_add(1, Relaxed);
                } else if let Some(receiver) = if sender == server { client } else { Some(server) } {
                    _ = socket.send_to(&packet[..length], receiver);
                }
            }
        });
        relay
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.is_over.store(true, Relaxed);
    }
}

#[test]
fn two_clients_end_equal_to_their_server_through_lossy_relays() {
    let folder = tempfile::tempdir().unwrap();
    let [tall, wide] = ["tall.ron", "wide.ron"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    fs::write(&tall, "(chunk_size: (16, 192, 16), seed: 99)").unwrap();
    fs::write(&wide, "(chunk_size: (32, 64, 32))").unwrap();
    let mut server = Console::start(&["--listen", ANY_LOOPBACK_PORT, "--settings", &tall]);
    let address: SocketAddr = server.ask("address").parse().unwrap();
    let relays = [1, 2].map(|seed| Relay::to(address, seed));
    let mut clients = [
        Console::start(&["--connect", &relays[0].address]),
        Console::start(&["--connect", &relays[1].address, "--settings", &wide]),
    ];

    let mut rng = fastrand::Rng::with_seed(18);
    let mut probes = Vec::new();
    // It goes on until each relay has lost some.
    while probes.len() < 120 || relays.iter().any(|relay| relay.lost.load(Relaxed) < 5) {
        let (x, y, z) = (rng.i32(-12..12) + 5000 * rng.i32(0..2), [60, 70, 180][rng.usize(..3)], rng.i32(-6..6));
        let state = ["air", "lamp", "glass", "log[axis=x]"][rng.usize(..4)];
        let editor = clients.get_mut(rng.usize(..3)).unwrap_or(&mut server);
        if rng.bool() {
            editor.order(&format!("set {x} {y} {z} {state}"));
        } else {
            editor.order(&format!("fill {x} {y} {z} {} {} {} {state}", x + 6, y + 3, z + 2));
        }
        probes.extend([format!("get {x} {y} {z}"), format!("get {} {} {z}", x - 2, y + 1)]);
    }
    clients[0].order("set 0 190 0 bricks");
    for index in [0, 1, 0] {
        clients[index].order("sync");
    }
    assert!(clients[1].ask("get 0 190 0").starts_with("bricks "));
    for probe in &probes {
        let expected = server.ask(probe);
        assert!(!expected.starts_with("error"), "{expected}");
        clients.iter_mut().for_each(|client| assert_eq!(client.ask(probe), expected, "{probe}"));
    }

    clients[1].order("set 1 190 0 planks");
    assert!(clients.iter_mut().all(Console::finish));
    assert!(server.ask("get 1 190 0").starts_with("planks "), "a client's last edit is not lost");
    assert!(server.finish());
}

#[test]
fn a_client_logs_why_an_edit_was_refused() {
    let mut server = Console::start(&["--listen", ANY_LOOPBACK_PORT]);
    let mut command = example("console");
    command.args(["--connect", &server.ask("address")]);
    let mut client = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    writeln!(client.stdin.take().unwrap(), "set 1 120 1 minecraft:oak_stairs[facing=east]\nsync").unwrap();
    let log = String::from_utf8(client.wait_with_output().unwrap().stderr).unwrap();
    assert!(log.contains("does not know that block"), "{log}");
    assert!(server.finish());
}

#[test]
fn network_commands_need_their_flags() {
    let mut console = Console::start(&[]);
    assert!(console.ask("address").contains("--listen"));
    assert!(console.ask("sync").contains("--connect"));
    let output = example("console").args(["--listen", "127.0.0.1"]).stdin(Stdio::null()).output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("cannot listen on"));
}
