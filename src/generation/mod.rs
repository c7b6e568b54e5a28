//! Where terrain comes from: generators, the noise terrain, and other sources.
//!
//! Sources work on 16×16 columns, so their terrain is the same at every chunk width.

mod attached;
mod builder;
mod built_in;
mod cache;
mod canvas;
mod features;
mod generated;
mod ground;
mod materials;
mod noise_terrain;
mod profile;
mod remote;
mod running;
mod source;
mod survey;
mod world_source;

pub use builder::{ColumnBuilder, SourceContext};
pub use features::FeatureArea;
pub use ground::GroundMap;
pub use noise_terrain::NoiseTerrain;
pub use profile::{Profile, Span};
pub use remote::RemoteSource;
pub use running::{RunningSource, WorldSources};
pub use source::{ChunkSource, Generator};
pub use survey::{Surface, Survey};
pub use world_source::WorldSource;

pub(crate) use built_in::MakeHighlands;
pub(crate) use canvas::{Canvas, cells_below};
pub(crate) use materials::declare_materials;
#[cfg(feature = "internals")]
pub(crate) use noise_terrain::noise_alone;
pub(crate) use source::guarded;
