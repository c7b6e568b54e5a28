//! Feeds arbitrary bytes to a server as a client's messages. It must take them or end the connection, without a panic.
//!
//! Run it with `cargo fuzz run --sanitizer none server`.

#![no_main]

#[expect(dead_code, reason = "each target feeds one of the two peers")]
#[path = "../../tests/it/replication/peers.rs"]
mod peers;

use core::cell::RefCell;
use peers::FedServer;

thread_local! {
    static PEER: RefCell<FedServer> = RefCell::default();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    PEER.with_borrow_mut(|peer| peer.feed(bytes));
});
