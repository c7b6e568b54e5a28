//! Positions in `f64`, and their exchange with transforms.

use super::FloatingOrigin;
use crate::world::Remainder;
use bevy::{ecs::query::QueryData, math::DVec3, prelude::*};

/// A root entity's position in absolute space, which no shift of the [`FloatingOrigin`] changes.
///
/// Insert it or [set](Self::set) it to put the entity there. Otherwise it follows the entity's `Transform`. Both happen
/// before and after `Update`. The default only follows, and does not move the entity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
pub struct AbsolutePosition {
    point: DVec3,
    /// Whether the `Transform` has yet to follow it.
    is_new: bool,
}

impl AbsolutePosition {
    /// Puts its entity at `point`.
    pub fn new(point: DVec3) -> Self {
        Self { point, is_new: true }
    }

    /// Where the entity is, or is about to be put.
    pub fn get(&self) -> DVec3 {
        self.point
    }

    /// Teleports the entity.
    pub fn set(&mut self, point: DVec3) {
        *self = Self::new(point);
    }
}

/// All that says where a root entity is.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Root {
    entity: Entity,
    transform: &'static mut Transform,
    global: &'static mut GlobalTransform,
    remainder: Option<&'static mut Remainder>,
}

impl RootItem<'_, '_> {
    /// In global space.
    pub(super) fn translation(&self) -> DVec3 {
        Remainder::restore(self.remainder.as_deref(), self.transform.translation)
    }

    pub(super) fn put_at(&mut self, translation: DVec3, commands: &mut Commands) {
        let remainder = Remainder::of(translation);
        self.transform.translation = remainder.rounded;
        *self.global = GlobalTransform::from(*self.transform);
        if let Some(old) = &mut self.remainder {
            **old = remainder;
        } else if !remainder.is_zero() {
            commands.entity(self.entity).try_insert(remainder);
        }
    }
}

pub(super) fn exchange(
    mut roots: Query<(Root, &mut AbsolutePosition), Without<ChildOf>>,
    children: Query<Entity, (Added<AbsolutePosition>, With<ChildOf>)>,
    origin: Res<FloatingOrigin>,
    mut commands: Commands,
) {
    for (mut root, mut position) in &mut roots {
        if position.is_new && position.point.is_finite() {
            root.put_at(position.point - origin.position, &mut commands);
            position.is_new = false;
        } else {
            if position.is_new {
                warn!("{} is not moved, because its AbsolutePosition {} is not finite", root.entity, position.point);
            }
            position.set_if_neq(AbsolutePosition { point: origin.position + root.translation(), is_new: false });
        }
    }
    if let Some(child) = children.iter().next() {
        warn_once!("the AbsolutePosition of {child} has no effect, because it has a parent; put it on the root");
    }
}
