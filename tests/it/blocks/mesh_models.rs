//! Models made of Bevy's meshes.

use super::{define, info};
use crate::support::{Game, flat, logged, settings};
use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    prelude::*,
};
use bevy_strata::{block::ModelQuad, prelude::*};
use std::{fs, io};

/// Stands in for the glTF loader: every file holds a cube of half a block, around the origin.
#[derive(TypePath)]
struct CrateLoader;

impl AssetLoader for CrateLoader {
    type Asset = Mesh;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, _: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> io::Result<Mesh> {
        Ok(Cuboid::from_length(0.5).into())
    }

    fn extensions(&self) -> &[&str] {
        &["crate"]
    }
}

fn area(quad: &ModelQuad) -> f32 {
    let [a, b, c, d] = quad.corners;
    (c - a).cross(d - b).length() / 2.0
}

#[test]
fn quads_have_the_surface_of_their_mesh() {
    let meshes: [Mesh; 4] =
        [Cuboid::default().into(), Sphere::default().into(), Cylinder::default().into(), Cone::default().into()];
    for mesh in &meshes {
        let expected: f32 = mesh.triangles().unwrap().map(|triangle| triangle.area()).sum();
        let quads = ModelQuad::from_mesh(mesh).unwrap();
        assert!((quads.iter().map(area).sum::<f32>() - expected).abs() < 1e-3);
        assert!(quads.iter().all(|quad| quad.normal().dot(quad.corners[0]) >= 0.0), "one faces inward");
    }
    assert_eq!(ModelQuad::from_mesh(&meshes[0]).unwrap().len(), 6, "pairs of triangles are joined");
    let too_fine = ModelQuad::from_mesh(&Sphere::default().mesh().uv(200, 100));
    assert!(too_fine.unwrap_err().to_string().contains("16,384"));
}

#[test]
fn a_part_shows_its_mesh_once_that_has_loaded_and_follows_its_changes() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("small.crate"), "").unwrap();
    let assets = AssetPlugin {
        file_path: folder.path().to_str().unwrap().to_owned(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut game = Game::with_plugins((assets, VoxelPlugins), settings(16), flat(8), |app| {
        app.init_asset::<Mesh>().register_asset_loader(CrateLoader);
    });
    let registry = game.world().resource::<BlockRegistry>().clone();
    let ron = r#"(
        blocks: [(name: "prop", model: "prop", texture: "planks"), (name: "lost", model: "lost")],
        models: {
            "prop": (parts: [(mesh: "small.crate", scale: 0.5, offset: (0, 2, 0), to: (16, 2, 16))]),
            "lost": (parts: [(mesh: "lost_prop.crate")]),
        },
    )"#;
    define(&registry, ron).unwrap();
    let (prop, lost) = (game.block("prop"), game.block("lost"));
    assert!(registry.quads(prop).is_empty() && info(&registry, "prop").is_solid());

    let highest = || registry.quads(prop).iter().flat_map(|quad| quad.corners).fold(Vec3::ZERO, Vec3::max);
    game.until("both meshes are settled", |_| !registry.quads(prop).is_empty() && !registry.quads(lost).is_empty());
    assert_eq!(highest(), vec3(0.625, 0.25, 0.625));
    assert_eq!(registry.quads(prop)[0].texture.as_deref(), Some("planks"));
    assert_eq!(registry.quads(lost)[0].texture.as_deref(), Some(""));
    assert!(logged("lost_prop.crate").iter().any(|line| line.contains("correct `mesh`")));

    let handle: Handle<Mesh> = game.world().resource::<AssetServer>().load("small.crate");
    game.world_mut().resource_mut::<Assets<Mesh>>().insert(&handle, Mesh::from(Cuboid::from_length(1.0))).unwrap();
    game.until("the new mesh shows", |_| highest() == vec3(0.75, 0.375, 0.75));
}
