//! The floating origin.

use crate::support::{Log, app_with, flat, lit, read, small, take, until};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    origin::{AbsolutePosition, FloatingOrigin, IgnoresOrigin, OriginFocus, OriginShifted, OriginSystems, VoxelOriginPlugin},
    prelude::*,
};

fn translation(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().translation
}

pub fn shifts() {
    let mut app = app_with(small(), flat());
    let offsets = Log::<Vec3>::default();
    let sink = offsets.clone();
    app.add_plugins(VoxelOriginPlugin::default())
        .add_systems(PostUpdate, (|| {}).after(OriginSystems))
        .add_observer(move |shifted: On<OriginShifted>| sink.lock().unwrap().push(shifted.offset));
    let mut origin = app.world_mut().resource_mut::<FloatingOrigin>();
    (origin.focus_range, origin.body_range) = (2048.0_f32, 65_536.0_f32);

    let start = DVec3::new(8.0, 20.0, 8.0);
    let focus = app.world_mut().spawn((OriginFocus, AbsolutePosition::new(start), ChunkLoader::headless().with_distance(16))).id();
    let overlay = app.world_mut().spawn((IgnoresOrigin, Transform::from_xyz(1.0, 2.0, 3.0))).id();
    until(&mut app, |app| translation(app, focus) == start.as_vec3());

    let far = DVec3::new(100_000_000.125, 20.0, -99_999_999.125);
    let ground = BlockPos::containing_exactly(far.with_y(9.0));
    app.world_mut().get_mut::<AbsolutePosition>(focus).unwrap().set(far);
    lit(&mut app, ground.into());
    let (eye, origin) = (translation(&app, focus), app.world().resource::<FloatingOrigin>().clone());
    assert!(eye.abs().max_element() <= origin.focus_range);
    assert_eq!((origin.to_absolute(eye), origin.to_global(far)), (far, eye));
    assert_eq!(app.world().get::<AbsolutePosition>(focus).unwrap().get(), far);
    assert_eq!(take(&offsets).iter().map(|offset| offset.as_dvec3()).sum::<DVec3>(), -origin.position());
    assert_eq!(translation(&app, overlay), Vec3::new(1.0, 2.0, 3.0));
    assert_eq!(read(&mut app, |v| v.raycast(Ray3d::new(eye, Dir3::NEG_Y), 30.0).hit().unwrap().pos), ground);

    let beside = origin.position() + DVec3::X * f64::from(FloatingOrigin::STEP);
    app.world_mut().resource_mut::<FloatingOrigin>().move_to(beside);
    until(&mut app, |app| app.world().resource::<FloatingOrigin>().position() == beside);
    assert_eq!(translation(&app, focus), eye - Vec3::X * FloatingOrigin::STEP);
}
