//! The messages. They are encoded by position, so any change to them or to the codec needs a new version.

mod runs;
mod wire;

pub(super) use runs::{Heights, Runs};
pub(super) use wire::{Wire, frame};

use super::error::{ProtocolError, Refusal};
use crate::coords::{BlockPos, ChunkLayout, ColumnPos};
use bevy::{math::DVec3, prelude::*};
use serde::{Deserialize, Serialize};

/// Peers of different versions refuse each other.
pub const PROTOCOL_VERSION: u32 = 1;

/// Blocks along the edge of a column.
pub(super) const COLUMN_WIDTH: i32 = 16;
/// A loader at the end of the world asks for a little that lies past it.
const FARTHEST_COLUMN: u32 = (ChunkLayout::MAX_COORDINATE / COLUMN_WIDTH) as u32 + 1024;

/// Names a world until it starts over. Messages about an id that is gone may still be under way, and are ignored.
pub(super) type WorldId = u32;
/// Of a column's encoded bytes, which depend on nothing but its blocks and biomes.
pub(super) type ContentHash = [u8; 8];
/// Each component's type path and text.
pub(super) type Components = Vec<(String, String)>;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ToServer {
    /// It comes first in both directions, because the wire itself sends it.
    Goodbye(String),
    /// How many bytes the client has acted on in all.
    Ack(u64),
    Viewpoint {
        world: WorldId,
        pos: BlockPos,
    },
    /// Asks for a column, and for its changes from then on.
    Want {
        world: WorldId,
        column: ColumnPos,
        cached: Option<ContentHash>,
    },
    Release {
        world: WorldId,
        column: ColumnPos,
    },
    Request(Request),
    WantPatch {
        world: WorldId,
        area: PatchArea,
    },
    Sync(u32),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ToClient {
    Goodbye(String),
    /// Gives the next number to a block, for `Edits`.
    BlockName(String),
    Edits {
        world: WorldId,
        column: ColumnPos,
        runs: Runs,
    },
    /// A `BlockEntity` follows for each of `block_entities`, and the column has no others.
    Column {
        world: WorldId,
        column: ColumnPos,
        content: Content,
        block_entities: Vec<BlockPos>,
    },
    /// All that the client may know of it. Without components, it is gone.
    BlockEntity {
        world: WorldId,
        pos: BlockPos,
        components: Components,
    },
    /// Answers the oldest open request. The edits that it made have come before.
    Verdict(Result<(), Refusal>),
    Synced(u32),
    World(WorldFacts),
    Placement {
        world: WorldId,
        pose: Pose,
    },
    WorldGone(WorldId),
    /// Without bytes, the client may not see it from where it is.
    Patch {
        world: WorldId,
        area: PatchArea,
        bytes: Option<Vec<u8>>,
    },
    /// Columns on the client's horizon have changed.
    FarEdits {
        world: WorldId,
        columns: Vec<ColumnPos>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Request {
    pub world: WorldId,
    /// What the numbers in the runs stand for.
    pub names: Vec<String>,
    pub columns: Vec<(ColumnPos, Runs)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Content {
    Encoded(Vec<u8>),
    /// It is the one that the client has offered from its cache.
    Cached(ContentHash),
    /// The server could not load it.
    Failed,
}

/// The seed is not among them: it would give away all the land that the client may not see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct WorldFacts {
    pub id: WorldId,
    /// It stays the same when the world starts over.
    pub key: u64,
    pub name: String,
    pub is_default: bool,
    pub heights: Heights,
    pub has_sky: bool,
    pub view_distance: u32,
    pub horizon_distance: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Pose {
    /// In absolute space, because each app has a floating origin of its own.
    pub position: [f64; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
}

/// One patch of the horizon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct PatchArea {
    pub corner: [i32; 2],
    pub cell_size: u32,
}

impl Pose {
    /// `position` takes the place of the transform's own translation.
    pub fn of(transform: &GlobalTransform, position: DVec3) -> Self {
        let (scale, rotation, _) = transform.to_scale_rotation_translation();
        Self { position: position.to_array(), rotation: rotation.to_array(), scale: scale.to_array() }
    }

    /// None unless it can be inverted.
    pub fn to_transform(self, origin: DVec3) -> Option<Transform> {
        let rotation = Quat::from_vec4(Vec4::from_array(self.rotation).try_normalize()?);
        let translation = (DVec3::from(self.position) - origin).as_vec3();
        let transform = Transform { translation, rotation, scale: self.scale.into() };
        (transform.is_finite() && transform.scale.element_product().is_normal()).then_some(transform)
    }
}

pub(super) fn check_column(column: ColumnPos) -> Result<(), ProtocolError> {
    let is_near = column.x.unsigned_abs().max(column.z.unsigned_abs()) <= FARTHEST_COLUMN;
    if is_near { Ok(()) } else { Err(ProtocolError::malformed(format!("column {column} lies outside every world"))) }
}
