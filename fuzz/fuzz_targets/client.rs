//! Feeds arbitrary bytes to a client as a server's messages. It must take them or end the connection, without a panic.
//!
//! Run it with `cargo fuzz run --sanitizer none client`.

#![no_main]

#[expect(dead_code, reason = "each target feeds one of the two peers")]
#[path = "../../tests/it/replication/peers.rs"]
mod peers;

use core::cell::RefCell;
use peers::FedClient;

thread_local! {
    static PEER: RefCell<FedClient> = RefCell::default();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    PEER.with_borrow_mut(|peer| peer.feed(bytes));
});
