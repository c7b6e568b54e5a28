//! The hotbar, and breaking and placing blocks.

use crate::{
    Step,
    aim::Target,
    view::{Eye, has_mouse},
};
use bevy::{input::mouse::AccumulatedMouseScroll, prelude::*, window::CursorOptions};
use bevy_strata::{access::RayHit, prelude::*};

pub const HOTBAR: [(KeyCode, &str); 10] = [
    (KeyCode::Digit1, "planks"),
    (KeyCode::Digit2, "bricks"),
    (KeyCode::Digit3, "log"),
    (KeyCode::Digit4, "slab"),
    (KeyCode::Digit5, "stairs"),
    (KeyCode::Digit6, "fence"),
    (KeyCode::Digit7, "glass"),
    (KeyCode::Digit8, "torch"),
    (KeyCode::Digit9, "water"),
    (KeyCode::Digit0, "sand"),
];

/// An index into [`HOTBAR`].
#[derive(Resource, Default)]
pub struct Selected(pub usize);

pub fn plugin(app: &mut App) {
    app.init_resource::<Selected>().add_systems(Update, (select, build).chain().in_set(Step::Act));
}

fn select(keys: Res<ButtonInput<KeyCode>>, scroll: Res<AccumulatedMouseScroll>, mut selected: ResMut<Selected>) {
    if let Some(slot) = HOTBAR.iter().position(|&(key, _)| keys.just_pressed(key)) {
        selected.0 = slot;
    } else if scroll.delta.y != 0.0 {
        let step = if scroll.delta.y < 0.0 { 1 } else { HOTBAR.len() - 1 };
        selected.0 = (selected.0 + step) % HOTBAR.len();
    }
}

fn build(
    eye: Single<&GlobalTransform, With<Eye>>,
    cursor: Single<&CursorOptions>,
    mouse: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
    target: Res<Target>,
    selected: Res<Selected>,
    mut voxels: VoxelsMut,
) {
    let Some((world, hit)) = target.within_reach() else { return };
    let mut voxels = voxels.in_world_mut(world);
    let used = |button, key| (has_mouse(&cursor) && mouse.just_pressed(button)) || keys.just_pressed(key);
    let outcome = if used(MouseButton::Left, KeyCode::KeyQ) {
        break_block(&mut voxels, hit)
    } else if used(MouseButton::Right, KeyCode::KeyE) {
        place_block(&mut voxels, HOTBAR[selected.0].1, hit, *eye.forward())
    } else {
        return;
    };
    if let Err(error) = outcome {
        warn!("cannot build there: {error}");
    }
}

fn break_block(voxels: &mut impl EditVoxels, hit: RayHit) -> Result {
    // A waterlogged block leaves its water behind.
    let remains = voxels.registry().get(voxels.registry().info(hit.block).fluid().unwrap_or("air"))?;
    voxels.set(hit.pos, remains)?;
    Ok(())
}

fn place_block(voxels: &mut impl EditVoxels, name: &str, hit: RayHit, view: Vec3) -> Result {
    let (Some(face), registry) = (hit.face, voxels.registry()) else { return Ok(()) };
    let placement = voxels.placement();
    let (height, view) = (placement.to_local(hit.point).y as f32, placement.vector_to_local(view).as_vec3());
    // Plants and torches give way, rather than being built on.
    let (pos, state) = if registry.info(hit.block).is_solid() {
        let pos = hit.pos.neighbor(face);
        (pos, oriented(name, face, height - pos.y as f32, view))
    } else {
        (hit.pos, oriented(name, Face::PosY, 0.0, view))
    };
    let mut block = registry.get(&state)?;
    let (old, new) = (registry.info(voxels.block(pos)?), registry.info(block));
    if old.is_solid() {
        return Ok(());
    }
    if old.fluid() == Some("water") && new.property("waterlogged").is_some() {
        block = registry.with_property(block, "waterlogged", "true")?;
    }
    voxels.set(pos, block)?;
    Ok(())
}

/// The state of a block that is put against `face`, at `height` within its cell, by someone looking along `view`.
fn oriented(name: &str, face: Face, height: f32, view: Vec3) -> String {
    let half = if height > 0.5 { "top" } else { "bottom" };
    match (name, face) {
        ("log", Face::NegX | Face::PosX) => "log[axis=x]".to_owned(),
        ("log", Face::NegZ | Face::PosZ) => "log[axis=z]".to_owned(),
        ("slab", _) => format!("slab[type={half}]"),
        ("stairs", _) => format!("stairs[facing={},half={half}]", compass(view)),
        ("torch", _) if face.normal().y == 0 => format!("wall_torch[facing={}]", compass(face.normal().as_vec3())),
        _ => name.to_owned(),
    }
}

fn compass(direction: Vec3) -> &'static str {
    match (direction.x.abs() > direction.z.abs(), direction.x > 0.0, direction.z > 0.0) {
        (true, true, _) => "east",
        (true, false, _) => "west",
        (false, _, true) => "south",
        (false, _, false) => "north",
    }
}
