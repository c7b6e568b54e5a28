//! Keeps the replicated components of every block entity as text, ready for any client.

use super::peer::RemoteClient;
use crate::{
    coords::{BlockPos, ColumnPos},
    replication::{
        Part,
        components::{Audience, ComponentKinds},
        limits,
        protocol::Components,
    },
    schedule::{BudgetStage, FrameClock, Step},
    store::ComponentText,
    unique_queue::UniqueQueue,
    world::BlockEntity,
};
use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use std::collections::BTreeMap;

const PUBLISHING: BudgetStage = BudgetStage::new("publish_block_entities");

/// The block entities that have changed since they were last published.
#[derive(Resource, Default)]
pub struct Unpublished(UniqueQueue<Entity>);

#[derive(Resource, Default)]
pub struct Published {
    /// By world and column.
    columns: HashMap<(Entity, ColumnPos), BTreeMap<BlockPos, Record>>,
    /// The world and the position of each, for when it has been despawned.
    places: EntityHashMap<(Entity, BlockPos)>,
}

struct Record {
    entity: Entity,
    public: Components,
    private: Components,
    audience: Vec<Entity>,
}

pub fn watch_component<C: Component>(app: &mut App) {
    app.add_systems(PostUpdate, note_changes::<C>.in_set(Part::NoteChanges).ambiguous_with(Part::NoteChanges));
}

fn note_changes<C: Component>(
    changed: Query<Entity, (With<BlockEntity>, With<C>, Or<(Changed<C>, Changed<Audience>)>)>,
    mut removed: RemovedComponents<C>,
    mut without_audience: RemovedComponents<Audience>,
    published: Res<Published>,
    mut unpublished: ResMut<Unpublished>,
) {
    let lessened = removed.read().chain(without_audience.read()).filter(|entity| published.places.contains_key(entity));
    unpublished.0.push_all(lessened.chain(changed.iter()));
}

pub fn publish(ecs: &mut World, clients: &mut QueryState<(Entity, &mut RemoteClient)>, texts: Local<ComponentText>) {
    if ecs.resource::<Unpublished>().is_empty() {
        return;
    }
    let clock = ecs.resource::<FrameClock>().clone();
    clock.run(PUBLISHING, || {
        let Some(entity) = ecs.resource_mut::<Unpublished>().0.pop() else { return Step::Idle };
        let place = ecs.get::<BlockEntity>(entity).map(|owner| (owner.world(), owner.pos()));
        let new = place.and_then(|_| Record::of(ecs, entity, &texts));
        let mut published = ecs.resource_mut::<Published>();
        let Some((world, pos)) = place.or_else(|| published.places.get(&entity).copied()) else { return Step::Worked };
        let old = published.take(world, pos, entity, new.is_some());

        for (id, client) in clients.iter_mut(ecs) {
            let views = client.into_inner().views.values_mut();
            for view in views.filter(|view| view.world == world && view.holds(pos.column())) {
                if !looks_the_same(old.as_ref(), new.as_ref(), id) {
                    view.stale_block_entities.push(pos);
                }
            }
        }
        if let Some(new) = new {
            ecs.resource_mut::<Published>().insert(world, pos, new);
        }
        Step::Worked
    });
}

fn looks_the_same(old: Option<&Record>, new: Option<&Record>, client: Entity) -> bool {
    match (old, new) {
        // A new entity must be sent even if it is like the old, whose block may have taken the client's with it.
        (Some(old), Some(new)) => old.entity == new.entity && old.seen_by(client).eq(new.seen_by(client)),
        (Some(only), None) | (None, Some(only)) => only.seen_by(client).next().is_none(),
        (None, None) => true,
    }
}

impl Unpublished {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Record {
    /// None if there is nothing to send.
    fn of(ecs: &World, entity: Entity, texts: &ComponentText) -> Option<Self> {
        let audience = ecs.get::<Audience>(entity).map_or_else(Vec::new, |audience| audience.0.clone());
        let mut record = Self { entity, public: Vec::new(), private: Vec::new(), audience };
        let mut bytes = 0;
        for kind in &ecs.resource::<ComponentKinds>().0 {
            match (kind.write)(ecs, entity, texts) {
                Some(Ok(text)) if bytes + text.len() <= limits::BLOCK_ENTITY_BYTES => {
                    bytes += text.len();
                    let list = if kind.is_private { &mut record.private } else { &mut record.public };
                    list.push((kind.path.to_owned(), text));
                }
                Some(Ok(_)) => error_once!("clients do not get a {}: its block entity exceeds 1 MiB", kind.path),
                Some(Err(error)) => error_once!("clients do not get a {}: {error}", kind.path),
                None => {}
            }
        }
        (record.public.len() + record.private.len() > 0).then_some(record)
    }

    fn seen_by(&self, client: Entity) -> impl Iterator<Item = &(String, String)> {
        let private = if self.audience.contains(&client) { self.private.as_slice() } else { &[] };
        self.public.iter().chain(private)
    }
}

impl Published {
    /// Those of a column that have anything for this client.
    pub fn positions(&self, world: Entity, column: ColumnPos, client: Entity) -> Vec<BlockPos> {
        let records = self.columns.get(&(world, column)).into_iter().flatten();
        records.filter(|(_, record)| record.seen_by(client).next().is_some()).map(|(&pos, _)| pos).collect()
    }

    pub fn components(&self, world: Entity, pos: BlockPos, client: Entity) -> Components {
        let record = self.columns.get(&(world, pos.column())).and_then(|records| records.get(&pos));
        record.map_or_else(Vec::new, |record| record.seen_by(client).cloned().collect())
    }

    /// Takes out the record at a place, if it is that of `entity`, or if `entity` is to replace it.
    fn take(&mut self, world: Entity, pos: BlockPos, entity: Entity, is_replacing: bool) -> Option<Record> {
        let records = self.columns.get_mut(&(world, pos.column()))?;
        if records.get(&pos)?.entity != entity && !is_replacing {
            return None;
        }
        let record = records.remove(&pos)?;
        if records.is_empty() {
            self.columns.remove(&(world, pos.column()));
        }
        self.places.remove(&record.entity);
        Some(record)
    }

    fn insert(&mut self, world: Entity, pos: BlockPos, record: Record) {
        self.places.insert(record.entity, (world, pos));
        self.columns.entry((world, pos.column())).or_default().insert(pos, record);
    }
}
