//! What boxes, mobs and other players look like.

use crate::{mobs, toys};
use bevy::{platform::collections::HashMap, prelude::*};
use bevy_strata::prelude::*;
use serde::{Deserialize, Serialize};

/// Gives its entity a few cuboids as children.
#[derive(Component, Reflect, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform, Visibility)]
pub enum Look {
    Toy,
    Mob,
    /// With the player's id, which picks the colour of the clothes.
    Player(u64),
}

pub fn plugin(app: &mut App) {
    app.register_type::<Look>().add_observer(add_parts);
}

/// The size, the middle and the colour of each cuboid.
fn parts(look: Look) -> Vec<(Vec3, Vec3, Color)> {
    match look {
        Look::Toy => vec![(Vec3::splat(toys::BOX_SIZE), Vec3::ZERO, Color::srgb(0.85, 0.4, 0.15))],
        Look::Mob => {
            let size = mobs::SIZE;
            let eye = |x: f32| (Vec3::splat(0.1), Vec3::new(x, size.y * 0.75, -size.z / 2.0), Color::BLACK);
            vec![(size, Vec3::Y * size.y / 2.0, Color::srgb(0.95, 0.85, 0.45)), eye(-0.15), eye(0.15)]
        }
        Look::Player(id) => {
            let clothes = Color::hsl((id % 360) as f32, 0.7, 0.5);
            vec![
                (Vec3::splat(0.45), Vec3::Y * 1.6, Color::srgb(0.85, 0.68, 0.52)),
                (Vec3::new(0.35, 0.1, 0.04), Vec3::new(0.0, 1.64, -0.23), Color::BLACK),
                (Vec3::new(0.6, 0.7, 0.3), Vec3::Y * 1.02, clothes),
                (Vec3::new(0.45, 0.67, 0.25), Vec3::Y * 0.335, clothes.darker(0.15)),
            ]
        }
    }
}

fn add_parts(
    add: On<Add, Look>,
    looks: Query<&Look>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut made: Local<HashMap<Look, Vec<(Mesh3d, MeshMaterial3d<StandardMaterial>, Transform)>>>,
    mut commands: Commands,
) {
    let Ok(&look) = looks.get(add.entity) else { return };
    let make = |(size, middle, base_color): (Vec3, Vec3, Color)| {
        let mesh = meshes.add(Cuboid::from_size(size));
        let paint = materials.add(StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() });
        (Mesh3d(mesh), MeshMaterial3d(paint), Transform::from_translation(middle))
    };
    for part in made.entry(look).or_insert_with(|| parts(look).into_iter().map(make).collect()).iter() {
        // `VoxelLit` makes it dark in a cave, and warm beside a torch.
        commands.spawn((part.clone(), VoxelLit, ChildOf(add.entity)));
    }
}
