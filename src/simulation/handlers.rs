//! The game's systems and observers, and which blocks each is for.

use super::{
    tick::{BlockTick, TickKind},
    ticks::TickingWorld,
};
use crate::{
    access::{BlockCursor, ReadVoxels, VoxelView, Voxels},
    block::{Block, BlockFilter, BlockInfo, BlockRegistry, BlockTable},
    coords::BlockPos,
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
        add(self, Handler { kind, blocks: blocks.into(), action, precondition: None })
    }

    fn on_ticks<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        system: impl IntoSystem<InRef<'static, [BlockTick]>, (), M> + 'static,
    ) -> &mut Self {
        let action = Action::Batch(self.world_mut().register_system(system));
        add(self, Handler { kind, blocks: blocks.into(), action, precondition: None })
    }

    fn observe_ticks<M>(
        &mut self,
        kind: TickKind,
        blocks: impl Into<BlockFilter>,
        observer: impl IntoEntityObserver<M>,
    ) -> &mut Self {
        let listener = self.world_mut().spawn(Name::new("Tick listener")).observe(observer).id();
        add(self, Handler { kind, blocks: blocks.into(), action: Action::Trigger(listener), precondition: None })
    }
}

fn add(app: &mut App, handler: Handler) -> &mut App {
    let mut handlers = app.world_mut().get_resource_or_init::<Handlers>();
    handlers.all.push(handler);
    handlers.by_block = default();
    app
}

/// Whether a random tick of the block at a position could change anything. It may depend only on blocks, and read up
/// to 16 to each side.
pub(super) type Precondition = fn(&mut Vicinity, BlockPos) -> bool;

/// [`TickAppExt::on_ticks`] for random ticks, of which it is spared those that fail `precondition`.
pub(super) fn on_random_ticks_where<M>(
    app: &mut App,
    blocks: BlockFilter,
    precondition: Precondition,
    system: impl IntoSystem<InRef<'static, [BlockTick]>, (), M> + 'static,
) {
    let action = Action::Batch(app.world_mut().register_system(system));
    add(app, Handler { kind: TickKind::Random, blocks, action, precondition: Some(precondition) });
}

/// What a [`Precondition`] reads.
pub(super) struct Vicinity<'a> {
    blocks: BlockCursor<VoxelView<'a>>,
    handlers: &'a Handlers,
}

impl<'a> Vicinity<'a> {
    pub fn new(voxels: VoxelView<'a>, handlers: &'a Handlers) -> Self {
        Self { blocks: BlockCursor::new(voxels), handlers }
    }

    pub fn info(&mut self, pos: BlockPos) -> Option<&'a BlockInfo> {
        let handlers = self.handlers;
        self.blocks.block(pos).map(|block| handlers.info(block))
    }

    /// Whether any handler could make use of a random tick at `pos`.
    pub fn can_act(&mut self, pos: BlockPos) -> bool {
        let precondition = self.blocks.block(pos).and_then(|block| self.handlers.by_block[block].precondition);
        precondition.is_none_or(|holds| holds(self, pos))
    }
}

/// A rule for so many blocks that a [`BlockTick`] for each would cost more than the rule does.
pub(super) struct BulkRule {
    pub blocks: BlockFilter,
    pub channel: &'static str,
    /// For a block whose neighbour updates only ever ask for a tick on the channel: the delay of that tick.
    pub fixed_delay: FixedDelay,
    /// Handles the neighbour updates of the other blocks.
    pub on_neighbor: SystemId<InRef<'static, [BlockTick]>>,
    /// Gets the positions that are due on the channel, whatever their blocks are by then.
    pub on_due: SystemId<InRef<'static, [BlockPos]>>,
}

type FixedDelay = fn(&BlockInfo, &BlockRegistry) -> Option<u32>;

struct Bulk {
    channel: &'static str,
    fixed_delay: FixedDelay,
    /// The index of the handler that fixed delays spare.
    on_neighbor: usize,
    on_due: SystemId<InRef<'static, [BlockPos]>>,
}

impl BulkRule {
    /// An app can have one.
    pub fn add_to(self, app: &mut App) {
        let Self { blocks, channel, fixed_delay, on_neighbor, on_due } = self;
        add(app, Handler { kind: TickKind::Neighbor, blocks, action: Action::Batch(on_neighbor), precondition: None });
        let mut handlers = app.world_mut().resource_mut::<Handlers>();
        let on_neighbor = handlers.all.len() - 1;
        handlers.bulk = Some(Bulk { channel, fixed_delay, on_neighbor, on_due });
    }
}

struct Handler {
    kind: TickKind,
    blocks: BlockFilter,
    action: Action,
    precondition: Option<Precondition>,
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
    bulk: Option<Bulk>,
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
    fixed_delay: Option<u32>,
    /// That of its only handler of random ticks.
    precondition: Option<Precondition>,
}

impl Handlers {
    /// Takes in new and redefined states. The other methods need that first.
    pub fn refresh(&mut self, registry: &BlockRegistry) {
        let has_started_over = self.by_block.refresh(registry, |block, info| {
            let mut handlers: SmallVec<[usize; 4]> =
                (0..self.all.len()).filter(|&index| self.all[index].blocks.matches(info)).collect();
            let mut fixed_delay = None;
            if let Some(bulk) = self.bulk.as_ref().filter(|bulk| handlers.contains(&bulk.on_neighbor)) {
                fixed_delay = (bulk.fixed_delay)(info, registry);
                handlers.retain(|index| fixed_delay.is_none() || *index != bulk.on_neighbor);
            }
            let has = |kind| handlers.iter().any(|&index: &usize| self.all[index].kind == kind);
            let (in_neighbors, in_chance) = (has(TickKind::Neighbor), has(TickKind::Random));
            let mut by_chance = handlers.iter().map(|&index| &self.all[index]).filter(|it| it.kind == TickKind::Random);
            let precondition = match (by_chance.next(), by_chance.next()) {
                (Some(only), None) => only.precondition,
                _ => None,
            };
            Interest { info: registry.info(block), handlers, in_neighbors, in_chance, fixed_delay, precondition }
        });
        self.revision = self.revision.wrapping_add(has_started_over.into());
    }

    #[inline]
    pub fn wants_neighbor_updates(&self, block: Block) -> bool {
        self.by_block[block].in_neighbors
    }

    /// See [`BulkRule::fixed_delay`].
    #[inline]
    pub fn fixed_delay(&self, block: Block) -> Option<u32> {
        self.by_block[block].fixed_delay
    }

    pub fn reacts_to_neighbors(&self, block: Block) -> bool {
        self.wants_neighbor_updates(block) || self.fixed_delay(block).is_some()
    }

    pub fn bulk_channel(&self) -> Option<&'static str> {
        self.bulk.as_ref().map(|bulk| bulk.channel)
    }

    /// This one needs no refresh: a state that is newer than the last may want anything.
    #[inline]
    pub fn may_want_random_ticks(&self, block: Block) -> bool {
        self.by_block.get(block).is_none_or(|interest| interest.in_chance)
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

/// What one step hands to handlers.
#[derive(Default)]
pub(super) struct Batch {
    /// Their blocks have just been read.
    pub ticks: Vec<BlockTick>,
    /// What is due on the channel of the [`BulkRule`].
    pub bulk: Vec<BlockPos>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.ticks.is_empty() && self.bulk.is_empty()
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
    /// Leaves `batch` empty.
    pub fn dispatch(&mut self, ecs: &mut World, world: Entity, batch: &mut Batch) {
        if batch.is_empty() {
            return;
        }
        ecs.resource_mut::<TickingWorld>().0 = Some(world);
        if !batch.ticks.is_empty() {
            self.dispatch_ticks(ecs, &batch.ticks);
        }
        if let Some(first) = batch.bulk.first()
            && let Some(&Bulk { channel, on_due, .. }) = ecs.resource::<Handlers>().bulk.as_ref()
            && let Some(error) = failure_of(ecs.run_system_with(on_due, &batch.bulk[..]))
        {
            report(ecs, error, TickKind::Channel(channel), *first);
        }
        ecs.resource_mut::<TickingWorld>().0 = None;
        batch.ticks.clear();
        batch.bulk.clear();
    }

    fn dispatch_ticks(&mut self, ecs: &mut World, batch: &[BlockTick]) {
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
        report(ecs, error, first.kind, first.pos);
    }
}

fn report(ecs: &World, error: BevyError, kind: TickKind, pos: BlockPos) {
    let name = format!("the handler of a {kind:?} tick at {pos}").into();
    ecs.fallback_error_handler()(error, ErrorContext::System { name, last_run: ecs.last_change_tick() });
}

fn failure_of<I: SystemInput>(outcome: Result<(), RegisteredSystemError<I>>) -> Option<BevyError> {
    match outcome {
        Ok(()) | Err(RegisteredSystemError::Skipped(_)) => None,
        Err(RegisteredSystemError::Failed(error)) => Some(error),
        Err(other) => Some(other.to_string().into()),
    }
}
