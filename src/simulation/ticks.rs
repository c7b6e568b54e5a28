//! Asking for ticks.

use super::control::Simulation;
use crate::{access::AccessError, coords::BlockPos, streaming::WorldStatus, world::DefaultWorld};
use bevy::{ecs::system::SystemParam, prelude::*};

/// Asks for ticks, from a handler or from any other system. It can be used beside `VoxelsMut`.
///
/// In a handler it addresses the world that is ticking, and elsewhere the default world.
/// What it asks for unloads, saves and returns with the block's column. A world without a
/// [`Simulation`], such as a client's, ignores it.
#[derive(SystemParam)]
pub struct Ticks<'w, 's> {
    ticking: Res<'w, TickingWorld>,
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    requests: Query<'w, 's, &'static mut Requests, With<Simulation>>,
    status: WorldStatus<'w, 's>,
}

/// The world whose handlers are running.
#[derive(Resource, Default)]
pub(super) struct TickingWorld(pub Option<Entity>);

/// What has been asked for, and is not yet on the agenda.
#[derive(Component, Default)]
pub(super) struct Requests(pub Vec<(BlockPos, Request)>);

pub(super) enum Request {
    Wake,
    Tick { channel: Option<&'static str>, delay: u32 },
}

impl Ticks<'_, '_> {
    /// Gives the block at `pos` a [scheduled tick](super::TickKind::Scheduled) after `delay` ticks, which is at least 1.
    ///
    /// A block waits for one at a time, and of two the sooner counts. If another block has its place by then, the tick
    /// is dropped.
    pub fn schedule(&mut self, pos: impl Into<BlockPos>, delay: u32) -> Result<(), AccessError> {
        self.ask(self.world(), pos.into(), Request::Tick { channel: None, delay })
    }

    /// [`Self::schedule`] in any world.
    pub fn schedule_in(&mut self, world: Entity, pos: impl Into<BlockPos>, delay: u32) -> Result<(), AccessError> {
        self.ask(world, pos.into(), Request::Tick { channel: None, delay })
    }

    /// [`Self::schedule`] for a [channel](super::TickKind::Channel). The tick belongs to the position, whichever block
    /// is there by then, and a position can wait on several channels.
    pub fn schedule_on(
        &mut self,
        channel: &'static str,
        pos: impl Into<BlockPos>,
        delay: u32,
    ) -> Result<(), AccessError> {
        self.ask(self.world(), pos.into(), Request::Tick { channel: Some(channel), delay })
    }

    /// Gives `pos` and its six neighbours a [neighbour update](super::TickKind::Neighbor), as an edit there would.
    pub fn wake(&mut self, pos: impl Into<BlockPos>) -> Result<(), AccessError> {
        self.ask(self.world(), pos.into(), Request::Wake)
    }

    /// [`Self::wake`] in any world.
    pub fn wake_in(&mut self, world: Entity, pos: impl Into<BlockPos>) -> Result<(), AccessError> {
        self.ask(world, pos.into(), Request::Wake)
    }

    fn world(&self) -> Entity {
        self.ticking.0.or_else(|| self.default_world.single().ok()).unwrap_or(Entity::PLACEHOLDER)
    }

    fn ask(&mut self, world: Entity, pos: BlockPos, request: Request) -> Result<(), AccessError> {
        let status = self.status.world(world);
        let bounds = status.layout().ok_or(AccessError::Unloaded(pos))?.bounds();
        if !bounds.contains(pos) {
            return Err(AccessError::OutOfBounds { pos, bounds });
        }
        if !status.is_loaded(pos) {
            return Err(AccessError::Unloaded(pos));
        }
        if let Ok(mut requests) = self.requests.get_mut(world) {
            requests.0.push((pos, request));
        }
        Ok(())
    }
}
