//! Decides which quads each view draws, and in which order. Nothing here touches the ECS or the GPU.
//!
//! A *slice* is one layer of one mesh, as it lies in the pool. A *run* is some consecutive quads of a slice, and a
//! view's *list* has all the runs that it draws.

mod builder;
mod facing;
mod layout;
mod outlook;
mod runs;
mod slices;
mod vantage;

#[cfg(test)]
mod reference;

pub(super) use builder::{SeenAnchor, SeenWorld, build};
pub(super) use facing::FaceGroups;
pub(super) use layout::{ORIGIN_WORDS, write_slice};
pub(super) use outlook::{Role, Viewer};
pub(super) use runs::{QUADS_PER_SIGNPOST, RunList, Stretch};
pub(super) use slices::{Slice, SliceId, SliceTable, WorldId};
