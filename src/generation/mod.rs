//! Where terrain comes from: generators, the built-in terrain, and other sources.
//!
//! Sources work on 16×16 columns, so their terrain is the same at every chunk width.

mod attached;
mod builder;
mod cache;
mod canvas;
mod features;
mod generated;
mod noise_terrain;
mod random;
mod remote;
mod source;
mod survey;
mod world_source;

pub use builder::{ColumnBuilder, SourceContext};
pub use features::FeatureArea;
pub use noise_terrain::NoiseTerrain;
pub use remote::RemoteSource;
pub use source::{ChunkSource, Generator};
pub use survey::{Surface, Survey};
pub use world_source::WorldSource;

#[cfg(feature = "internals")]
pub(crate) use noise_terrain::noise_alone;
pub(crate) use source::guarded;
