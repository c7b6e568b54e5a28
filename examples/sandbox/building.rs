//! Choosing and placing blocks.

use crate::{
    Step,
    aim::Target,
    breaking::Swing,
    hud::Notice,
    view::{Eye, has_mouse},
};
use bevy::{input::mouse::AccumulatedMouseScroll, prelude::*, window::CursorOptions};
use bevy_strata::{access::RayHit, motion::Carrier, prelude::*};
use std::error::Error;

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
    carriers: Query<&Carrier>,
    mut voxels: VoxelsMut,
    mut swings: MessageWriter<Swing>,
    mut notices: MessageWriter<Notice>,
) {
    let Some((world, hit)) = target.within_reach() else { return };
    let mut voxels = voxels.in_world_mut(world);
    let clicks = has_mouse(&cursor) && mouse.just_pressed(MouseButton::Right);
    if !clicks && !keys.just_pressed(KeyCode::KeyE) {
        return;
    }
    swings.write(Swing);
    if let Err(error) = place_block(&mut voxels, carriers.get(world).ok(), HOTBAR[selected.0].1, hit, *eye.forward()) {
        notices.write(Notice(format!("cannot build there: {error}")));
    }
}

fn place_block(
    voxels: &mut impl EditVoxels,
    boat: Option<&Carrier>,
    name: &str,
    hit: RayHit,
    view: Vec3,
) -> Result<(), Box<dyn Error>> {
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
    if boat.is_some_and(|boat| !boat.0.contains(pos)) {
        return Err("the boat can grow no further".into());
    }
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
        ("torch", _) if face.normal().y == 0 => format!("wall_torch[facing={}]", face.compass_name()),
        _ => name.to_owned(),
    }
}

/// The name of the side that is nearest to `direction`.
fn compass(direction: Vec3) -> &'static str {
    let alignment = |side: &Face| side.normal().as_vec3().dot(direction);
    let nearest = Face::SIDES.into_iter().max_by(|a, b| alignment(a).total_cmp(&alignment(b)));
    nearest.expect("there are four sides").compass_name()
}
