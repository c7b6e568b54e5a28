//! What a peer may not exceed. This crate's own peers stay below each in ordinary play.

const MEBIBYTE: usize = 1 << 20;

/// The bytes of one message from a client.
pub const CLIENT_MESSAGE_BYTES: usize = MEBIBYTE;
/// The bytes of one message from a server.
pub const SERVER_MESSAGE_BYTES: usize = 16 * MEBIBYTE;
/// The bytes from a client that may wait to be read.
pub const CLIENT_UNREAD_BYTES: usize = 4 * MEBIBYTE;
/// The bytes from a server that may wait to be read.
pub const SERVER_UNREAD_BYTES: usize = 64 * MEBIBYTE;
/// The work that a client may cause in a second. Its further messages wait.
///
/// A byte and an edited block each count as 1, a message as 32, and a patch of the horizon as 4,096.
pub const WORK_PER_SECOND: u32 = 1 << 20;
/// The columns that a client may ask to hold, over all worlds: a view of about 1,500 blocks.
pub const COLUMNS: usize = 32_768;
/// The squares of 64×64 blocks that a client which sees everywhere may keep loaded in a world.
pub const REGIONS: usize = 2048;
/// The blocks of one request. A client sends a larger edit as several.
pub const REQUEST_BLOCKS: usize = 65_536;
/// A client's requests that may wait for their verdicts. It holds further ones back.
pub const OPEN_REQUESTS: usize = 1024;
/// The patches of a world's horizon that a client may wait for.
pub const OPEN_PATCHES: usize = 32;
/// The worlds that a server may share.
pub const WORLDS: usize = 1024;
/// The text of one block entity's replicated components. A larger one is not sent.
pub const BLOCK_ENTITY_BYTES: usize = MEBIBYTE;
/// The text of all the block entities that a client holds in one world.
pub const HELD_BLOCK_ENTITY_BYTES: usize = 256 * MEBIBYTE;
