//! The places and hours from which the scene is shown.

use bevy::prelude::*;
use bevy_strata::sky::TimeOfDay;

pub struct Viewpoint {
    pub name: &'static str,
    key: KeyCode,
    hour: f32,
    eye: Vec3,
    target: Vec3,
}

/// What is printed on the key of each viewpoint.
const KEY_LABELS: &str = "1234567890-=P";

pub const VIEWPOINTS: [Viewpoint; 13] = [
    Viewpoint::new("sunset", KeyCode::Digit1, 17.55, vec3(1.0, 36.0, -9.0), vec3(-17.0, 36.8, 11.0)),
    Viewpoint::new("cottage", KeyCode::Digit2, 7.7, vec3(-1.0, 38.5, -4.0), vec3(-14.0, 35.5, 10.0)),
    Viewpoint::new("blocks", KeyCode::Digit3, 13.0, vec3(43.5, 47.0, 8.5), vec3(43.5, 37.5, -14.5)),
    Viewpoint::new("models", KeyCode::Digit4, 11.0, vec3(40.5, 42.5, 32.5), vec3(40.5, 33.5, 18.0)),
    Viewpoint::new("glass", KeyCode::Digit5, 12.0, vec3(-2.5, 36.5, -3.0), vec3(-7.5, 31.5, -11.5)),
    Viewpoint::new("underwater", KeyCode::Digit6, 12.0, vec3(-3.0, 29.5, -4.5), vec3(-7.5, 30.0, -11.5)),
    Viewpoint::new("cave", KeyCode::Digit7, 0.0, vec3(11.0, 13.5, 46.0), vec3(-6.0, 13.0, 44.5)),
    Viewpoint::new("crypt", KeyCode::Digit8, 0.0, vec3(42.5, 15.5, 60.5), vec3(42.5, 12.0, 45.0)),
    Viewpoint::new("materials", KeyCode::Digit9, 10.5, vec3(25.5, 36.0, 32.5), vec3(22.5, 34.0, 24.0)),
    Viewpoint::new("falls", KeyCode::Digit0, 15.5, vec3(6.0, 41.0, 7.0), vec3(19.0, 35.0, -2.0)),
    Viewpoint::new("meadows", KeyCode::Minus, 10.0, vec3(14.0, 60.0, 44.0), vec3(-18.0, 34.0, -14.0)),
    Viewpoint::new("props", KeyCode::Equal, 10.5, vec3(39.0, 36.2, 37.0), vec3(38.5, 33.8, 30.0)),
    Viewpoint::new("pack", KeyCode::KeyP, 10.5, vec3(51.5, 35.6, 36.8), vec3(50.5, 34.3, 29.5)),
];

/// An index into [`VIEWPOINTS`]. The camera goes there whenever it is set.
#[derive(Resource, Default)]
pub struct Current(pub usize);

impl Viewpoint {
    const fn new(name: &'static str, key: KeyCode, hour: f32, eye: Vec3, target: Vec3) -> Self {
        Self { name, key, hour, eye, target }
    }

    pub fn transform(&self) -> Transform {
        Transform::from_translation(self.eye).looking_at(self.target, Vec3::Y)
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Current>().add_systems(Update, jump.run_if(resource_changed::<Current>));
}

/// Lists the viewpoints on screen, and lets the number keys choose one.
pub fn menu(app: &mut App) {
    app.add_systems(Startup, spawn_menu).add_systems(Update, choose.before(jump));
}

fn jump(current: Res<Current>, mut camera: Single<&mut Transform, With<Camera3d>>, mut clock: ResMut<TimeOfDay>) {
    let viewpoint = &VIEWPOINTS[current.0];
    **camera = viewpoint.transform();
    *clock = TimeOfDay::at(viewpoint.hour).paused();
}

fn choose(keys: Res<ButtonInput<KeyCode>>, mut current: ResMut<Current>) {
    if let Some(index) = VIEWPOINTS.iter().position(|viewpoint| keys.just_pressed(viewpoint.key)) {
        current.0 = index;
    }
}

fn spawn_menu(mut commands: Commands) {
    let entries: Vec<_> =
        VIEWPOINTS.iter().zip(KEY_LABELS.chars()).map(|(view, key)| format!("{key} {}", view.name)).collect();
    commands.spawn((
        Text::new(entries.join("  ") + "\nClick to look around (Esc stops). WASD, Space and Shift fly."),
        TextFont { font_size: FontSize::Px(14.0), ..default() },
        BackgroundColor(Color::srgba(0.0, 0.0, 0.0, 0.55)),
        Node { margin: px(8).all(), ..default() },
    ));
}
