//! An entity's transform in the frame of its world, which may have moved by the time the entity returns.

use crate::{
    coords::{BlockPos, ColumnPos, Placement},
    origin::FloatingOrigin,
    store::schema::PoseV2,
    world::Remainder,
};
use bevy::{math::DVec3, prelude::*};

impl PoseV2 {
    /// None if the entity has no transform, or one that is not finite.
    pub(super) fn of(ecs: &World, entity: Entity, world: Entity) -> Option<Self> {
        let own = *ecs.get::<Transform>(entity)?;
        let of_global = |global: Transform| {
            let missing = missing_from_root(ecs, entity) - missing_from_root(ecs, world);
            Self::of_global(global, missing, global_transform(ecs, world))
        };
        let pose = match parent_of(ecs, entity) {
            Some(parent) if parent == world => Self::new(own.translation.as_dvec3(), own.rotation, own.scale, true),
            Some(_) => of_global(global_transform(ecs, entity).compute_transform()),
            None => of_global(own),
        };
        pose.is_finite().then_some(pose)
    }

    fn new(position: DVec3, rotation: Quat, scale: Vec3, is_child: bool) -> Self {
        Self { position: position.to_array(), rotation: rotation.to_array(), scale: scale.to_array(), is_child }
    }

    fn of_global(entity: Transform, missing: DVec3, world: GlobalTransform) -> Self {
        let (scale, rotation, _) = world.to_scale_rotation_translation();
        let position = Placement::new(&world).to_local(entity.translation.as_dvec3() + missing);
        Self::new(position, rotation.inverse() * entity.rotation, entity.scale / scale, false)
    }

    /// The transforms of an entity that returns to `world` in this pose.
    pub(super) fn transforms(&self, ecs: &World, world: Entity) -> (Transform, GlobalTransform) {
        let translation = self.translation(ecs, world).as_vec3();
        let world = global_transform(ecs, world);
        let position = DVec3::from_array(self.position);
        let local = Transform {
            translation: position.as_vec3(),
            rotation: Quat::from_array(self.rotation),
            scale: Vec3::from_array(self.scale),
        };
        if self.is_child {
            return (local, world.mul_transform(local));
        }
        let (scale, rotation, _) = world.to_scale_rotation_translation();
        let placed = Transform { translation, rotation: rotation * local.rotation, scale: scale * local.scale };
        (placed, placed.into())
    }

    /// What its `Transform` would lose of this pose, in an app whose origin may come nearer.
    pub(super) fn remainder(&self, ecs: &World, world: Entity) -> Option<Remainder> {
        let is_kept = !self.is_child && ecs.contains_resource::<FloatingOrigin>();
        is_kept.then(|| Remainder::of(self.translation(ecs, world))).filter(|remainder| !remainder.is_zero())
    }

    /// In global space.
    fn translation(&self, ecs: &World, world: Entity) -> DVec3 {
        Placement::new(&global_transform(ecs, world)).to_global(self.position) + missing_from_root(ecs, world)
    }

    pub(in crate::store) fn is_finite(&self) -> bool {
        DVec3::from_array(self.position).is_finite() && self.rotation.iter().chain(&self.scale).all(|x| x.is_finite())
    }

    pub(super) fn block(&self) -> BlockPos {
        BlockPos::containing_exactly(DVec3::from_array(self.position))
    }

    pub(in crate::store) fn column(&self) -> ColumnPos {
        self.block().column()
    }
}

fn parent_of(ecs: &World, entity: Entity) -> Option<Entity> {
    ecs.get::<ChildOf>(entity).map(ChildOf::parent)
}

/// The entity, its parent, and so on.
pub(super) fn lineage(ecs: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    core::iter::successors(Some(entity), move |&child| parent_of(ecs, child))
}

/// What the floating origin has rounded off the translation of the entity's root.
fn missing_from_root(ecs: &World, entity: Entity) -> DVec3 {
    let root = lineage(ecs, entity).last().unwrap_or(entity);
    ecs.get::<Transform>(root).map_or(DVec3::ZERO, |own| Remainder::missing_from(ecs.get(root), own.translation))
}

/// The component is a frame old, and is not set at all on a new entity.
fn global_transform(ecs: &World, entity: Entity) -> GlobalTransform {
    let transforms = lineage(ecs, entity).filter_map(|entity| ecs.get::<Transform>(entity));
    transforms.fold(GlobalTransform::IDENTITY, |below, &above| GlobalTransform::from(above) * below)
}
