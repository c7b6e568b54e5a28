//! The commands that travel through the world: `ray` and `drop`.

use crate::{
    Outcome,
    server::{STEPS_PER_SECOND, Server},
};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::{Collider, Damping, RigidBody, Velocity},
    origin::{AbsolutePosition, FloatingOrigin},
    physics::WaitingForGround,
    prelude::*,
};

const LONGEST_RAY: f64 = 4096.0;
/// A ray loads this much of its path at a time.
const STRETCH: u16 = 32;

const HIGHEST_DROP: f64 = 1024.0;
/// Limits the fall to about 20 blocks a second, which is too slow to pass through a floor in one step.
const AIR_DRAG: f32 = 0.5;
/// The time that a box gets to come to rest is that of falling to the floor this slowly, and then some.
const SLOWEST_FALL: f32 = 15.0;
const SECONDS_TO_SETTLE: f32 = 60.0;
/// A box is at rest once it has stayed within this distance of one pose for half a second.
const STILLNESS: f32 = 0.0005;

/// Replies with the first block along a ray.
pub fn cast_ray(server: &mut Server, origin: DVec3, direction: DVec3, range: f64) -> Outcome<String> {
    if !(0.0..=LONGEST_RAY).contains(&range) {
        return Err(format!("RANGE must be from 0 to {LONGEST_RAY}").into());
    }
    // Scaled first, so that its length neither overflows nor vanishes.
    let direction = (direction / direction.abs().max_element()).try_normalize().ok_or("the direction is zero")?;
    for travelled in (0..=range as u32).step_by(STRETCH.into()).map(f64::from) {
        // Stretches overlap, so that none but the first can begin inside a block.
        let (start, length) = (origin + direction * travelled, (range - travelled).min(f64::from(STRETCH + 1)));
        let path = BlockBox::new(start.floor().as_ivec3(), (start + direction * length).floor().as_ivec3());
        let Some(area) = path.grown(1).intersection(server.layout.bounds()) else { continue };
        server.load(area)?;
        match server.voxels(|voxels| voxels.raycast_local(start, direction, length, |_, info| info.has_shape())) {
            RayResult::Hit(hit) => {
                let BlockPos { x, y, z } = hit.pos;
                let face = hit.face.map_or_else(|| "inside".to_owned(), |face| face.to_string());
                return Ok(format!("{x} {y} {z} {face} {}", decimal(travelled + f64::from(hit.distance))));
            }
            RayResult::Unloaded { pos, .. } => return Err(AccessError::Damaged(pos).into()),
            _ => {}
        }
    }
    Ok("miss".to_owned())
}

/// Replies with where the centre of a unit box comes to rest.
pub fn drop_box(server: &mut Server, center: DVec3) -> Outcome<String> {
    let heights = server.layout.y_range();
    let (lowest, highest) = (f64::from(heights.start), f64::from(heights.end) + HIGHEST_DROP);
    if !(lowest..=highest).contains(&center.y) {
        return Err(format!("a box can only be dropped with y from {lowest} to {highest}").into());
    }
    let below = BlockPos { y: heights.start, ..BlockPos::containing_exactly(center) };
    server.load(below.into())?;
    server.voxels(|voxels| voxels.block(below))?;

    // Rapier's positions are `f32`, so the origin comes to the box.
    server.app.world_mut().resource_mut::<FloatingOrigin>().move_to(center);
    let drag = Damping { linear_damping: AIR_DRAG, angular_damping: AIR_DRAG };
    let parts =
        (RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), Velocity::zero(), drag, AbsolutePosition::new(center));
    let body = server.app.world_mut().spawn(parts).id();
    let rest = follow(server, body, center.y as f32);
    server.app.world_mut().despawn(body);
    let rest = server.app.world().resource::<FloatingOrigin>().to_absolute(rest?);
    Ok(rest.to_array().map(decimal).join(" "))
}

fn follow(server: &mut Server, body: Entity, height: f32) -> Outcome<Vec3> {
    let floor = server.layout.y_range().start as f32;
    let seconds = ((height - floor) / SLOWEST_FALL + SECONDS_TO_SETTLE) as u32;
    let (mut anchor, mut still_steps) = (Transform::from_xyz(0.0, height, 0.0), 0);
    for _ in 0..seconds * STEPS_PER_SECOND {
        server.update();
        server.until(|server| server.app.world().get::<WaitingForGround>(body).is_none())?;
        let pose = *server.app.world().get::<Transform>(body).ok_or("the box is gone")?;
        if pose.translation.y < floor - 1.0 {
            return Err("the box fell out of the world".into());
        }
        let is_still = pose.translation.abs_diff_eq(anchor.translation, STILLNESS)
            && pose.rotation.abs_diff_eq(anchor.rotation, STILLNESS);
        (anchor, still_steps) = if is_still { (anchor, still_steps + 1) } else { (pose, 0) };
        if still_steps >= STEPS_PER_SECOND / 2 {
            return Ok(pose.translation);
        }
    }
    Err(format!("the box did not come to rest in {seconds} simulated seconds").into())
}

/// Three places, and never a negative zero.
pub fn decimal(value: f64) -> String {
    format!("{:.3}", (value * 1000.0).round() / 1000.0 + 0.0)
}
