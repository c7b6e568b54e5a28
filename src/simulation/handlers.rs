//! The game's systems and observers, and which blocks each is for.

use super::{
    tick::{BlockTick, TickKind},
    ticks::TickingWorld,
};
use crate::{
    access::{ReadVoxels, Voxels},
    block::{Block, BlockFilter, BlockInfo, BlockRegistry, BlockTable},
};
use bevy::{
    ecs::{
        error::ErrorContext,
        observer::IntoEntityObserver,
        system::{RegisteredSystemError, SystemId, SystemState},
    },
    prelude::*,
};
use smallvec::SmallVec;
use std::sync::Arc;

/// Says what happens when blocks tick. Where several handlers are for one block, they run in the order of adding.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::{prelude::*, simulation::*}};
/// fn melt(In(tick): In<BlockTick>, mut voxels: VoxelsMut) -> Result {
///     if tick.light.is_some_and(|light| light.block() > 11) {
///         let water = voxels.registry().get("water")?;
///         tick.voxels(&mut voxels).set(tick.pos, water)?;
///     }
///     Ok(())
/// }
///
/// App::new().on_tick(TickKind::Random, "ice", melt);
/// ```
pub trait TickAppExt: sealed::Sealed {
    /// Runs `system` for each tick of a kind that these blocks get. Its commands are applied before the next.
    fn on_tick<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        system: impl IntoSystem<In<BlockTick>, (), M> + 'static,
    ) -> &mut Self;

    /// [`Self::on_tick`] for up to 64 ticks at a time, which is much faster. They are of one world, and at least one.
    ///
    /// Handling one may change the block of the next, which its `block` then does not show.
    fn on_ticks<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        system: impl IntoSystem<InRef<'static, [BlockTick]>, (), M> + 'static,
    ) -> &mut Self;

    /// [`Self::on_tick`] for an observer of [`BlockTick`].
    fn observe_ticks<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        observer: impl IntoEntityObserver<M>,
    ) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for bevy::app::App {}
}

impl TickAppExt for App {
    fn on_tick<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        system: impl IntoSystem<In<BlockTick>, (), M> + 'static,
    ) -> &mut Self {
        let action = Action::Each(self.world_mut().register_system(system));
        add(self, Handler { kind, blocks: blocks.into(), action })
    }

    fn on_ticks<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        system: impl IntoSystem<InRef<'static, [BlockTick]>, (), M> + 'static,
    ) -> &mut Self {
        let action = Action::Batch(self.world_mut().register_system(system));
        add(self, Handler { kind, blocks: blocks.into(), action })
    }

    fn observe_ticks<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        observer: impl IntoEntityObserver<M>,
    ) -> &mut Self {
        let listener = self.world_mut().spawn(Name::new("Tick listener")).observe(observer).id();
        add(self, Handler { kind, blocks: blocks.into(), action: Action::Trigger(listener) })
    }
}

fn add(app: &mut App, handler: Handler) -> &mut App {
    let mut handlers = app.world_mut().get_resource_or_init::<Handlers>();
    handlers.all.push(handler);
    handlers.by_block = default();
    app
}

struct Handler {
    kind: TickKind,
    blocks: BlockFilter,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Each(SystemId<In<BlockTick>>),
    Batch(SystemId<InRef<'static, [BlockTick]>>),
    Trigger(Entity),
}

#[derive(Resource, Default)]
pub(super) struct Handlers {
    all: Vec<Handler>,
    by_block: BlockTable<Interest>,
    /// Changes whenever a block that had random ticks may have lost them, or the reverse.
    pub revision: u32,
}

/// Who wants to hear of one state.
struct Interest {
    info: Arc<BlockInfo>,
    /// Indices of handlers.
    handlers: SmallVec<[usize; 4]>,
    in_neighbors: bool,
    in_chance: bool,
}

impl Handlers {
    /// Takes in new and redefined states. The other methods need that first.
    pub fn refresh(&mut self, registry: &BlockRegistry) {
        let has_started_over = self.by_block.refresh(registry, |block, info| {
            let handlers: SmallVec<_> =
                (0..self.all.len()).filter(|&index| self.all[index].blocks.matches(info)).collect();
            let has = |kind| handlers.iter().any(|&index: &usize| self.all[index].kind == kind);
            let (in_neighbors, in_chance) = (has(TickKind::Neighbor), has(TickKind::Random));
            Interest { info: registry.info(block), handlers, in_neighbors, in_chance }
        });
        self.revision = self.revision.wrapping_add(has_started_over.into());
    }

    pub fn wants_neighbor_updates(&self, block: Block) -> bool {
        self.by_block[block].in_neighbors
    }

    pub fn wants_random_ticks(&self, block: Block) -> bool {
        self.by_block[block].in_chance
    }

    pub fn info(&self, block: Block) -> &BlockInfo {
        &self.by_block[block].info
    }

    /// The kind of tick on a channel, if anything listens to it.
    pub fn channel(&self, name: &str) -> Option<TickKind> {
        self.all.iter().map(|handler| handler.kind).find(|kind| matches!(kind, TickKind::Channel(own) if *own == name))
    }

    fn is_for(&self, index: usize, tick: &BlockTick) -> bool {
        self.by_block[tick.block].handlers.contains(&index) && self.all[index].kind == tick.kind
    }
}

/// Hands batches of ticks to their handlers.
pub(super) struct Dispatcher {
    reader: SystemState<(Voxels<'static, 'static>, ResMut<'static, Handlers>)>,
}

impl FromWorld for Dispatcher {
    fn from_world(ecs: &mut World) -> Self {
        Self { reader: SystemState::new(ecs) }
    }
}

impl Dispatcher {
    /// `batch` is of one world, and its blocks have just been read.
    pub fn dispatch(&mut self, ecs: &mut World, batch: &[BlockTick]) {
        let Some(first) = batch.first() else { return };
        ecs.resource_mut::<TickingWorld>().0 = Some(first.world);
        let mut may_be_stale = false;
        for index in 0..ecs.resource::<Handlers>().all.len() {
            let handlers = ecs.resource::<Handlers>();
            let action = handlers.all[index].action;
            let own: Vec<_> = batch.iter().copied().filter(|tick| handlers.is_for(index, tick)).collect();
            let group_size = if matches!(action, Action::Batch(_)) { batch.len() } else { 1 };
            for group in own.chunks(group_size) {
                let group = if may_be_stale { &self.read_again(ecs, index, group) } else { group };
                run(ecs, action, group);
                may_be_stale = true;
            }
        }
        ecs.resource_mut::<TickingWorld>().0 = None;
    }

    /// Leaves out the ticks whose blocks an earlier handler has turned into something that this one is not for.
    fn read_again(&mut self, ecs: &mut World, index: usize, ticks: &[BlockTick]) -> Vec<BlockTick> {
        let (voxels, mut handlers) = self.reader.get_mut(ecs).expect("the core's plugins are added");
        handlers.refresh(voxels.registry());
        let current =
            |tick: &BlockTick| Some(BlockTick { block: voxels.in_world(tick.world).block(tick.pos).ok()?, ..*tick });
        ticks.iter().filter_map(current).filter(|tick| handlers.is_for(index, tick)).collect()
    }
}

fn run(ecs: &mut World, action: Action, ticks: &[BlockTick]) {
    let Some(&first) = ticks.first() else { return };
    let failure = match action {
        Action::Each(system) => failure_of(ecs.run_system_with(system, first)),
        Action::Batch(system) => failure_of(ecs.run_system_with(system, ticks)),
        Action::Trigger(listener) => {
            ecs.trigger(BlockTick { listener, ..first });
            ecs.flush();
            None
        }
    };
    if let Some(error) = failure {
        let name = format!("the handler of a {:?} tick at {}", first.kind, first.pos).into();
        ecs.fallback_error_handler()(error, ErrorContext::System { name, last_run: ecs.last_change_tick() });
    }
}

fn failure_of<I: SystemInput>(outcome: Result<(), RegisteredSystemError<I>>) -> Option<BevyError> {
    match outcome {
        Ok(()) | Err(RegisteredSystemError::Skipped(_)) => None,
        Err(RegisteredSystemError::Failed(error)) => Some(error),
        Err(other) => Some(other.to_string().into()),
    }
}
