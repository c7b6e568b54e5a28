//! What is on screen: the status line, the controls, the crosshair and notices.

use crate::{Step, aim::Target, player::Player};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{motion::CharacterState, origin::FloatingOrigin, prelude::*, sky::TimeOfDay};

const CONTROLS: &str = "\
Click          take the mouse (Esc frees it)
Mouse, arrows  look
W A S D        move
Space, Shift   jump or rise, crouch or sink
F              fly
Left click, Q  hold to break
Right click, E place
1-0, wheel     choose a block
B              throw a box
V, R           launch the boat, row it
X              blow a crater
Ctrl+Z, Ctrl+Y undo, redo
T              hurry the sun";
pub const SHADE: Color = Color::srgba(0.0, 0.0, 0.0, 0.55);
const NOTICE_SECONDS: f32 = 3.0;

/// Tells the player why nothing happened.
#[derive(Message)]
pub struct Notice(pub String);

#[derive(Component)]
struct StatusLine;

#[derive(Component)]
struct NoticeLine;

pub fn plugin(app: &mut App) {
    app.add_message::<Notice>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (show_status, show_notice).in_set(Step::Show));
}

fn label(text: impl Into<String>) -> (Text, TextFont) {
    (Text::new(text), TextFont { font_size: FontSize::Px(14.0), ..default() })
}

/// A node over the whole window, which centres its child.
fn overlay() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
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
    commands.spawn((overlay(), children![Text::new("+")]));
    let below_crosshair = Node { top: px(48), ..default() };
    commands.spawn((overlay(), children![(NoticeLine, label(""), below_crosshair, BackgroundColor(SHADE))]));
}

fn show_notice(
    mut line: Single<&mut Text, With<NoticeLine>>,
    mut notices: MessageReader<Notice>,
    time: Res<Time>,
    mut until: Local<f32>,
) {
    if let Some(notice) = notices.read().last() {
        line.0.clone_from(&notice.0);
        *until = time.elapsed_secs() + NOTICE_SECONDS;
    } else if time.elapsed_secs() > *until && !line.0.is_empty() {
        line.0.clear();
    }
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
