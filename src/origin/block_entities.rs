//! Shows far block entities at their blocks. Their `Transform` counts from their world's own origin, so it is coarse.

use crate::{coords::Placement, world::BlockEntity};
use bevy::prelude::*;

/// From here on, an `f32` cannot name the middle of a block.
const COARSE: u32 = 1 << 23;

/// Each entity's own transform, the result, and its children.
type Tree<'w, 's> = Query<'w, 's, (&'static Transform, &'static mut GlobalTransform, Option<&'static Children>)>;

pub(super) fn place_exactly(
    mut queries: ParamSet<(Query<(Entity, &BlockEntity, &ChildOf), Changed<GlobalTransform>>, Tree)>,
) {
    let is_far = |block: &BlockEntity| block.pos().x.unsigned_abs().max(block.pos().z.unsigned_abs()) >= COARSE;
    let moved = queries.p0();
    let far = moved.iter().filter(|(_, block, child)| is_far(block) && child.parent() == block.world());
    let far: Vec<_> = far.map(|(entity, block, _)| (entity, block.world(), block.pos())).collect();

    let mut tree = queries.p1();
    for (entity, world, pos) in far {
        let Ok([(_, &world, _), (&own, ..)]) = tree.get_many([world, entity]) else { continue };
        let point = pos.as_ivec3().as_dvec3() + 0.5 + (own.translation - pos.center()).as_dvec3();
        let mut placed = world.mul_transform(own).affine();
        placed.translation = Placement::new(&world).to_global(point).as_vec3a();
        place_family(&mut tree, entity, placed.into());
    }
}

fn place_family(tree: &mut Tree, head: Entity, placed: GlobalTransform) {
    let mut pending = vec![(head, placed)];
    while let Some((entity, placed)) = pending.pop() {
        let Ok((_, mut global, children)) = tree.get_mut(entity) else { continue };
        *global = placed;
        for child in children.map(|children| children.to_vec()).unwrap_or_default() {
            if let Ok((&own, ..)) = tree.get(child) {
                pending.push((child, placed.mul_transform(own)));
            }
        }
    }
}
