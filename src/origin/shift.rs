//! Decides when the origin moves, and moves everything else the other way.

use super::{FloatingOrigin, IgnoresOrigin, OriginFocus, OriginShifted, position::Root};
use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    math::{Affine3A, DVec3},
    prelude::*,
    transform::helper::TransformHelper,
};

pub(super) fn follow_focus(
    foci: Query<Entity, With<OriginFocus>>,
    (parents, ignoring): (Query<&ChildOf>, Query<(), With<IgnoresOrigin>>),
    transforms: TransformHelper,
    mut origin: ResMut<FloatingOrigin>,
) {
    // A shift would not bring one that ignores it any nearer.
    let followed = foci.iter().filter(|&focus| !ignoring.contains(parents.root_ancestor::<ChildOf>(focus)));
    let points = followed.filter_map(|focus| Some(transforms.compute_global_transform(focus).ok()?.translation()));
    let corners = points.filter(|point| point.is_finite()).map(|point| (point, point));
    let Some((min, max)) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return };
    let middle = origin.to_absolute(min.midpoint(max));
    let distance = (middle - origin.destination).xz().abs().max_element();
    if distance > f64::from(origin.focus_range.max(FloatingOrigin::STEP)) {
        origin.move_to(middle);
    }
}

/// Global transforms move too, so that the systems before the next propagation see one consistent space.
pub(super) fn shift(
    mut roots: Query<Root, (Without<ChildOf>, Without<IgnoresOrigin>, Allow<Disabled>)>,
    mut descendants: Query<(Entity, &mut GlobalTransform), (With<ChildOf>, Allow<Disabled>)>,
    ignoring: Query<Entity, (With<IgnoresOrigin>, Without<ChildOf>, Allow<Disabled>)>,
    children: Query<&Children, Allow<Disabled>>,
    mut origin: ResMut<FloatingOrigin>,
    mut commands: Commands,
) {
    let offset = origin.position - origin.destination;
    if offset == DVec3::ZERO {
        return;
    }
    origin.position = origin.destination;
    for mut root in &mut roots {
        let translation = root.translation() + offset;
        root.put_at(translation, &mut commands);
    }

    let offset = offset.as_vec3();
    let staying: EntityHashSet = ignoring.iter().flat_map(|root| children.iter_descendants::<Children>(root)).collect();
    for (entity, mut global) in &mut descendants {
        if !staying.contains(&entity) {
            let old = global.affine();
            *global = GlobalTransform::from(Affine3A { translation: old.translation + Vec3A::from(offset), ..old });
        }
    }
    commands.trigger(OriginShifted { offset });
}
