//! Finds the rapier context of a world or a body, and reports those that cannot meet.

use super::{bodies::Bodies, ground::Ground};
use bevy::{ecs::system::SystemParam, platform::collections::HashSet, prelude::*};
use bevy_rapier3d::prelude::{DefaultRapierContext, RapierContextEntityLink, RapierContextSimulation};

#[derive(SystemParam)]
pub(super) struct Contexts<'w, 's> {
    links: Query<'w, 's, &'static RapierContextEntityLink>,
    parents: Query<'w, 's, &'static ChildOf>,
    all: Query<'w, 's, (), With<RapierContextSimulation>>,
    default_context: Query<'w, 's, Entity, With<DefaultRapierContext>>,
}

impl Contexts<'_, '_> {
    /// The context that `entity` or its nearest linked ancestor names, or else the default one, if that exists.
    pub fn of(&self, entity: Entity) -> Option<Entity> {
        let mut lineage = core::iter::once(entity).chain(self.parents.iter_ancestors::<ChildOf>(entity));
        let linked = lineage.find_map(|entity| self.links.get(entity).ok()).map(|link| link.0);
        linked.or_else(|| self.default_context.single().ok()).filter(|&context| self.all.contains(context))
    }
}

/// Warns once about each world that is linked to no context, and each context whose bodies have no world.
pub(super) fn report_mistakes(
    worlds: Query<(Entity, &Ground, Option<&RapierContextEntityLink>)>,
    bodies: Res<Bodies>,
    mut reported: Local<HashSet<Entity>>,
) {
    // An app with no world, as in a menu, has no terrain to miss.
    if worlds.is_empty() {
        return;
    }
    for (world, ground, link) in &worlds {
        if let Some(&RapierContextEntityLink(target)) = link
            && ground.context.is_none()
            && reported.insert(world)
        {
            warn!(
                "world {world} has no colliders, because its `RapierContextEntityLink` names {target}, which is not \
                 a rapier context"
            );
        }
    }
    for body in &bodies.0 {
        let has_world =
            worlds.iter().any(|(world, ground, _)| ground.context.is_some_and(|context| body.needs(world, context)));
        if let Some(context) = body.context
            && !has_world
            && reported.insert(context)
        {
            warn!(
                "body {} falls through the terrain, because its rapier context {context} has no world for it: give \
                 the body and its world the same `RapierContextEntityLink`, and check its `InWorld`",
                body.entity
            );
        }
    }
}
