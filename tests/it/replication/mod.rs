//! Servers and clients that share nothing but a stream of bytes.

mod block_entities;
mod chaos;
mod consoles;
#[cfg(feature = "save")]
mod crashes;
mod edits;
mod flow;
mod garbage;
mod guards;
mod network;
mod origin;
mod peers;
mod replicon;
#[cfg(feature = "save")]
mod soak;
mod terrain;
