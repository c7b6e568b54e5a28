//! The chosen block, held in front of the camera. It rises into view when it is chosen, and swings when it is used.

use crate::{
    Step,
    breaking::Swing,
    building::{HOTBAR, Selected},
    view::Eye,
};
use bevy::{light::NotShadowCaster, prelude::*};
use bevy_strata::prelude::*;
use std::f32::consts::PI;

/// It is tiny and close, so that it stays inside the player's body and never reaches into a wall.
const REST: Vec3 = Vec3::new(0.13, -0.1, -0.2);
const SIZE: f32 = 0.075;
const TURN: f32 = 0.9;
/// Where the middle of a stroke takes it.
const THRUST: Vec3 = Vec3::new(-0.04, 0.01, -0.03);
const STROKE_SECONDS: f32 = 0.25;
const RAISE_SECONDS: f32 = 0.15;

/// How much is left of each movement, from 1 to 0.
#[derive(Component, Default)]
struct Hand {
    stroke: f32,
    raise: f32,
}

pub fn plugin(app: &mut App) {
    app.add_observer(give_hand).add_systems(Update, (hold_selected, animate).chain().in_set(Step::Show));
}

fn give_hand(eye: On<Add, Eye>, mut commands: Commands) {
    commands.spawn((Hand::default(), BlockModel::default(), VoxelLit, NotShadowCaster, ChildOf(eye.entity)));
}

fn hold_selected(
    hand: Single<(&mut Hand, &mut BlockModel)>,
    selected: Res<Selected>,
    registry: Res<BlockRegistry>,
) -> Result {
    let (mut hand, mut model) = hand.into_inner();
    if model.set_if_neq(BlockModel(registry.get(HOTBAR[selected.0].1)?)) {
        hand.raise = 1.0;
    }
    Ok(())
}

fn animate(hand: Single<(&mut Hand, &mut Transform)>, mut swings: MessageReader<Swing>, time: Res<Time>) {
    let (mut hand, mut transform) = hand.into_inner();
    hand.stroke = (hand.stroke - time.delta_secs() / STROKE_SECONDS).max(0.0);
    hand.raise = (hand.raise - time.delta_secs() / RAISE_SECONDS).max(0.0);
    if swings.read().count() > 0 && hand.stroke == 0.0 {
        hand.stroke = 1.0;
    }
    let reach = (hand.stroke * PI).sin();
    *transform = Transform {
        translation: REST + THRUST * reach - Vec3::Y * SIZE * hand.raise,
        rotation: Quat::from_rotation_x(-0.6 * reach) * Quat::from_rotation_y(TURN),
        scale: Vec3::splat(SIZE),
    };
}
