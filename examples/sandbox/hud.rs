//! What is on screen: the status line, the controls, the crosshair and the hotbar.

use crate::{
    Step,
    aim::Target,
    building::{HOTBAR, Selected},
    player::Player,
};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{motion::CharacterState, origin::FloatingOrigin, prelude::*, sky::TimeOfDay};

const CONTROLS: &str = "\
Click          take the mouse (Esc frees it)
Mouse, arrows  look
W A S D        move
Space, Shift   jump or rise, crouch or sink
F              fly
Left click, Q  break
Right click, E place
1-0, wheel     choose a block
B              throw a box
V, R           launch the boat, row it
X              blow a crater
Ctrl+Z, Ctrl+Y undo, redo
T              hurry the sun";
const SHADE: Color = Color::srgba(0.0, 0.0, 0.0, 0.55);

#[derive(Component)]
struct StatusLine;

/// Shows this entry of [`HOTBAR`].
#[derive(Component)]
struct Slot(usize);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (show_status, show_selection).in_set(Step::Show));
}

fn label(text: impl Into<String>) -> (Text, TextFont) {
    (Text::new(text), TextFont { font_size: FontSize::Px(14.0), ..default() })
}

/// A node over the whole window, which centres its children from left to right.
fn overlay(align_items: AlignItems) -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        padding: px(8).all(),
        column_gap: px(4),
        justify_content: JustifyContent::Center,
        align_items,
        ..default()
    }
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        Node {
            position_type: PositionType::Absolute,
            flex_direction: FlexDirection::Column,
            align_items: AlignItems::Start,
            padding: px(8).all(),
            row_gap: px(4),
            ..default()
        },
        children![
            (StatusLine, label("Loading the world"), BackgroundColor(SHADE)),
            (label(CONTROLS), BackgroundColor(SHADE)),
        ],
    ));
    commands.spawn((overlay(AlignItems::Center), children![Text::new("+")]));
    commands.spawn(overlay(AlignItems::End)).with_children(|hotbar| {
        for (index, (_, name)) in HOTBAR.iter().enumerate() {
            hotbar.spawn((
                Slot(index),
                Node { padding: px(8).all(), border: px(2).all(), ..default() },
                BackgroundColor(SHADE),
                children![label(format!("{} {name}", (index + 1) % 10))],
            ));
        }
    });
}

fn show_status(
    mut line: Single<&mut Text, With<StatusLine>>,
    player: Single<(&Transform, &CharacterState), With<Player>>,
    origin: Res<FloatingOrigin>,
    clock: Res<TimeOfDay>,
    target: Res<Target>,
    registry: Res<BlockRegistry>,
) {
    let (transform, state) = *player;
    let DVec3 { x, y, z } = origin.to_absolute(transform.translation);
    let aim = target.within_reach().map(|(_, hit)| format!(" | {} at {}", registry.info(hit.block).state(), hit.pos));
    line.0 = format!("{x:.1} {y:.1} {z:.1} | {:?} | {}{}", state.stance, *clock, aim.unwrap_or_default());
}

fn show_selection(mut slots: Query<(&Slot, &mut BorderColor)>, selected: Res<Selected>) {
    for (slot, mut border) in &mut slots {
        border.set_if_neq(BorderColor::all(if slot.0 == selected.0 { Color::WHITE } else { Color::NONE }));
    }
}
