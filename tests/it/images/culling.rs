//! Cave culling draws less, and shows the same.

use super::{
    capture::{lens, view},
    picture::Hue,
    props::sun,
    studio::{Setup, Studio},
};
use crate::support::settings;
use bevy::{camera::visibility::VisibleEntities, prelude::*};
use bevy_strata::{
    meshing::TerrainMesh,
    prelude::*,
    render::{NoCaveCulling, TerrainDraw},
};
use std::any::TypeId;

fn visible_quads(studio: &Studio, camera: Entity, below: i32) -> usize {
    let visible = studio.world().get::<VisibleEntities>(camera).unwrap().iter(TypeId::of::<Mesh3d>());
    let is_low = |draw: &&TerrainDraw| studio.world().get::<TerrainMesh>(draw.sources()[0]).unwrap().origin().y < below;
    visible
        .filter_map(|&entity| studio.world().get::<TerrainDraw>(entity))
        .filter(is_low)
        .map(TerrainDraw::quad_count)
        .sum()
}

/// Runs `look` with culling and then without, and counts the quads drawn each time.
fn with_and_without<T>(studio: &mut Studio, camera: Entity, look: impl Fn(&mut Studio, bool) -> T) -> [(T, usize); 2] {
    [true, false].map(|culls| {
        if culls {
            studio.world_mut().entity_mut(camera).remove::<NoCaveCulling>();
        } else {
            studio.insert(camera, NoCaveCulling);
        }
        (look(studio, culls), visible_quads(studio, camera, i32::MAX))
    })
}

#[test]
fn cave_culling_leaves_the_picture_unchanged() {
    let setup = Setup { settings: settings(16).with_view_distance(48), source: WorldSource::default(), ..default() };
    let Some(mut studio) = Studio::open(setup) else { return };
    let surface = studio.above_ground(8, 8, 8);
    // A lit cave with a tunnel out of it, and a sealed one beside them.
    studio.build((-14, 8, -14), (30, 40, 30), "stone");
    studio.build((2, 18, 2), (13, 24, 13), "air");
    studio.build((14, 19, 6), (28, 21, 9), "air");
    studio.build((18, 18, 18), (28, 24, 28), "air");
    studio.place((10, 18, 4), "lamp");
    studio.place((26, 18, 8), "lamp");
    // A box behind the surface camera, which is seen only by its shadow.
    let top = surface.y as i32;
    studio.build((-6, top + 6, 4), (-1, top + 8, 12), "stone");
    studio.spawn(sun(vec3(1.0, -0.8, 0.1), true));
    let camera = studio.camera(default());
    studio.insert(camera, lens(1.2));

    for (place, eye, ahead) in [
        ("the surface", surface, vec3(1.0, -0.7, 0.2)),
        ("the surface, looking back", surface, vec3(-0.4, -0.5, -1.0)),
        ("a cave", vec3(4.0, 21.0, 8.0), vec3(1.0, 0.0, 0.2)),
    ] {
        studio.insert(camera, view(eye, eye + ahead));
        let [(culled, drawn), (whole, in_frustum)] = with_and_without(&mut studio, camera, |studio, culls| {
            studio.picture(camera, &format!("{place}, culling {culls}"))
        });
        assert!(whole.count(Hue::Sky) < whole.pixels().count() / 2, "there is little to see from {place}");
        assert_eq!(culled.differences(&whole, 0), 0, "culling changes the picture from {place}");
        assert!(drawn < in_frustum, "culling drops none of {in_frustum} quads from {place}");
    }
}

#[cfg(feature = "anvil")]
#[test]
fn cave_culling_drops_half_of_the_jungle() {
    let Some(samples) = crate::support::samples() else { return };
    let jungle = bevy_strata::anvil::AnvilSource::open(samples.join("1.21-jungle")).unwrap();
    // From the middle of the sample's finished chunks, this reaches all of them.
    let settings = jungle.settings().with_view_distance(160);
    let setup = Setup { settings, source: WorldSource::new(jungle), loader: vec3(88.0, 0.0, 72.0), ..default() };
    let Some(mut studio) = Studio::open(setup) else { return };
    let camera = studio.camera(default());
    studio.insert(camera, lens(70_f32.to_radians()));

    // In all, and underground: drawn, and in the frustum.
    let mut quads = [[0; 2]; 2];
    for (x, z) in [48, 88, 128].into_iter().flat_map(|x| [32, 72, 112].map(|z| (x, z))) {
        let eye = studio.above_ground(x, z, 2);
        for heading in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
            studio.insert(camera, view(eye, eye + heading - Vec3::Y * 0.3));
            let counts = with_and_without(&mut studio, camera, |studio, _| {
                studio.update();
                visible_quads(studio, camera, 48)
            });
            for (side, (underground, all)) in counts.into_iter().enumerate() {
                quads[0][side] += all;
                quads[1][side] += underground;
            }
        }
    }
    let [all, underground] = quads.map(|[drawn, in_frustum]| 100.0 - 100.0 * drawn as f32 / in_frustum as f32);
    println!("in 36 views, cave culling drops {all:.1}% of the quads, and {underground:.1}% of those below y = 48");
    assert!((50.0..100.0).contains(&all) && underground >= 90.0, "{quads:?}");
}
