//! Coloured light, in cells and on quads.

use crate::support::{SPOT, at_home, home, lit, put, read, reg, until};
use bevy::prelude::*;
use bevy_strata::{meshing::TerrainMesh, prelude::*, storage::Light};

pub fn colors() {
    let light = Light::colored(7, [1, 99, 3]);
    assert_eq!((light.red(), light.green(), light.blue(), light.block(), light.sky()), (1, 15, 3, 15, 7));
    assert_eq!(Light::new(0, 4).rgb(), [4_u8; 3]);

    let mut app = at_home();
    let registry = reg(&app);
    registry.define(BlockDefinition::new("ember").emission_rgb([12, 5, 0])).unwrap();
    put(&mut app, SPOT, "ember");
    lit(&mut app, home());
    assert_eq!(read(&mut app, |v| v.light(SPOT + IVec3::X * 2).unwrap().rgb()), [10, 3, 0]);

    app.world_mut().spawn((ChunkLoader::default().with_distance(16), Transform::from_translation(SPOT.center())));
    until(&mut app, |app| {
        let mut meshes = app.world_mut().query::<&TerrainMesh>();
        let corners: Vec<Vec3> = meshes.iter(app.world()).flat_map(|mesh| mesh.quads(&registry)).flat_map(|quad| quad.block_light_rgb).collect();
        corners.iter().any(|rgb| rgb.x > rgb.y && rgb.y > rgb.z)
    });
}
