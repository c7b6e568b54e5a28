//! The text on screen: statistics, controls, and a bar that shows loading.

use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore, FrameTimeDiagnosticsPlugin},
    input::common_conditions::input_just_pressed,
    prelude::*,
    time::common_conditions::on_real_timer,
};
use bevy_strata::{origin::AbsolutePosition, prelude::*, sky::TimeOfDay, streaming::VoxelDiagnosticsPlugin};
use std::time::Duration;

const CONTROLS: &str = "Click: look around   Esc: free the mouse   WASD: move   Space, Shift: up, down\n\
                        Ctrl: faster   Q, E: time of day   F1: hide this text";
const REFRESH: Duration = Duration::from_millis(200);
const SHADE: Color = Color::srgba(0.0, 0.0, 0.0, 0.45);
const MEBIBYTE: f64 = 1024.0 * 1024.0;

/// Shows the overlay. F1 hides it.
pub struct OverlayPlugin;

#[derive(Component)]
struct Overlay;

#[derive(Component)]
struct Statistics;

#[derive(Component)]
struct LoadingLabel;

#[derive(Component)]
struct LoadingBar;

impl Plugin for OverlayPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((FrameTimeDiagnosticsPlugin::default(), VoxelDiagnosticsPlugin::default()))
            .add_systems(Startup, spawn_overlay)
            .add_systems(Update, (show_statistics, show_loading).run_if(on_real_timer(REFRESH)))
            .add_systems(Update, toggle.run_if(input_just_pressed(KeyCode::F1)));
    }
}

fn panel(text: &str, place: Node) -> impl Bundle + use<> {
    let node = Node { position_type: PositionType::Absolute, padding: UiRect::all(px(8)), ..place };
    (node, BackgroundColor(SHADE), Text::new(text), TextFont::from_font_size(14.0_f32))
}

fn spawn_overlay(mut commands: Commands) {
    commands.spawn((
        Overlay,
        Node { width: percent(100), height: percent(100), ..default() },
        children![
            (Statistics, panel("", Node { left: px(10), top: px(14), ..default() })),
            (LoadingLabel, panel("Loading", Node { right: px(10), top: px(14), ..default() })),
            panel(CONTROLS, Node { left: px(10), bottom: px(10), ..default() }),
            (LoadingBar, Node { height: px(4), ..default() }, BackgroundColor(Color::WHITE)),
        ],
    ));
}

fn toggle(mut overlay: Single<&mut Visibility, With<Overlay>>) {
    overlay.toggle_inherited_hidden();
}

fn show_loading(
    status: WorldStatus,
    label: Single<(&mut Text, &mut Visibility), With<LoadingLabel>>,
    mut bar: Single<&mut Node, With<LoadingBar>>,
) {
    let (progress, (mut text, mut visibility)) = (status.default_world().progress(), label.into_inner());
    let done = (progress.fraction() * 100.0).floor();
    text.0 = format!("Loading {done}%");
    *visibility = if progress.is_complete() { Visibility::Hidden } else { Visibility::Inherited };
    bar.width = Val::Percent(if progress.is_complete() { 0.0 } else { done });
}

fn show_statistics(
    diagnostics: Res<DiagnosticsStore>,
    camera: Single<&AbsolutePosition, With<Camera3d>>,
    clock: Res<TimeOfDay>,
    mut text: Single<&mut Text, With<Statistics>>,
) {
    type Voxel = VoxelDiagnosticsPlugin;
    let value = |path: DiagnosticPath| diagnostics.get(&path).and_then(|found| found.smoothed()).unwrap_or(0.0);
    let at = camera.get();
    text.0 = [
        format!("{:.0} fps, {:.1} ms on voxels", value(FrameTimeDiagnosticsPlugin::FPS), value(Voxel::UPDATE_TIME)),
        format!("at {:.1}, {:.1}, {:.1}, time {}", at.x, at.y, at.z, *clock),
        format!("{:.0} chunks in {:.1} MiB", value(Voxel::CHUNKS), value(Voxel::STORAGE_BYTES) / MEBIBYTE),
        format!("{:.0} quads in {:.1} MiB", value(Voxel::QUADS), value(Voxel::QUAD_BYTES) / MEBIBYTE),
        format!(
            "queues: {:.0} to load, {:.0} to light, {:.0} to mesh",
            value(Voxel::LOAD_QUEUE),
            value(Voxel::LIGHT_QUEUE),
            value(Voxel::MESH_QUEUE)
        ),
    ]
    .join("\n");
}
