//! Cave culling draws less, and shows the same.

use super::{
    capture::{lens, view, view_down},
    picture::Hue,
    props::sun,
    studio::{Setup, Studio},
};
use crate::support::settings;
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_strata::{meshing::TerrainMesh, prelude::*, render::NoCaveCulling};

/// Counts those of the subchunks that start lower than `below`.
fn submitted_quads(studio: &mut Studio, camera: Entity, below: i32) -> usize {
    let submitted = studio.submitted(camera);
    let is_low = |source: Entity| studio.world().get::<TerrainMesh>(source).unwrap().origin().y < below;
    submitted.meshes().filter(|&(source, _)| is_low(source)).map(|(_, quads)| quads).sum()
}

/// The quads of those same subchunks, whichever way they face.
fn quads_in_view(studio: &mut Studio, camera: Entity, below: i32) -> usize {
    let sources: EntityHashSet = studio.submitted(camera).meshes().map(|(source, _)| source).collect();
    let meshes = sources.into_iter().map(|source| studio.world().get::<TerrainMesh>(source).unwrap());
    meshes.filter(|mesh| mesh.origin().y < below).map(TerrainMesh::quad_count).sum()
}

/// Runs `look` with culling and then without, and counts the quads in view each time.
fn with_and_without<T>(studio: &mut Studio, camera: Entity, look: impl Fn(&mut Studio, bool) -> T) -> [(T, usize); 2] {
    [true, false].map(|culls| {
        if culls {
            studio.world_mut().entity_mut(camera).remove::<NoCaveCulling>();
        } else {
            studio.insert(camera, NoCaveCulling);
        }
        // The look is taken with culling at work, not while it still draws everything.
        let quads = quads_in_view(studio, camera, i32::MAX);
        (look(studio, culls), quads)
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

#[test]
fn a_stale_walk_hides_nothing_after_a_jump_or_an_edit() {
    let Some(mut studio) = Studio::open(Setup { settings: settings(16).with_sky(false), ..default() }) else { return };
    studio.lighting().minimum_brightness = 650.0;
    // A cave with a red floor, under a shaft with a lid.
    studio.build((-16, 0, -16), (31, 63, 31), "blue");
    studio.build((2, 18, 2), (13, 24, 13), "air");
    studio.build((2, 17, 2), (13, 17, 13), "red");
    studio.build((7, 25, 7), (9, 62, 9), "air");
    let (outside, inside) = (vec3(8.5, 80.0, 8.5), vec3(8.5, 23.0, 8.5));
    let camera = studio.camera(view_down(outside));
    studio.insert(camera, lens(0.2));
    assert!(studio.picture(camera, "a closed cave").is_all(Hue::Blue), "the ground is not drawn");
    assert_eq!(submitted_quads(&mut studio, camera, 48), 0, "a closed cave is drawn");

    studio.teleport(camera, inside);
    assert!(studio.frame(camera, "a jump into a cave").is_all(Hue::Red), "the cave is late after a jump");

    studio.teleport(camera, outside);
    assert_eq!(submitted_quads(&mut studio, camera, 48), 0, "the cave is still drawn after leaving it");
    studio.build((7, 63, 7), (9, 63, 9), "air");
    assert_eq!(studio.frame(camera, "an opened cave").center().hue(), Hue::Red, "the cave is late after an edit");
}

#[cfg(feature = "anvil")]
#[test]
fn culling_drops_half_of_the_jungle() {
    let Some(samples) = crate::support::samples() else { return };
    let jungle = bevy_strata::anvil::AnvilSource::open(samples.join("1.21-jungle")).unwrap();
    // From the middle of the sample's finished chunks, this reaches all of them.
    let settings = jungle.settings().with_view_distance(160);
    let setup = Setup { settings, source: WorldSource::new(jungle), loader: vec3(88.0, 0.0, 72.0), ..default() };
    let Some(mut studio) = Studio::open(setup) else { return };
    let camera = studio.camera(default());
    studio.insert(camera, lens(70_f32.to_radians()));

    // Each with cave culling, and without.
    let [mut in_view, mut underground, mut submitted] = [[0; 2]; 3];
    for (x, z) in [48, 88, 128].into_iter().flat_map(|x| [32, 72, 112].map(|z| (x, z))) {
        let eye = studio.above_ground(x, z, 2);
        for heading in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
            studio.insert(camera, view(eye, eye + heading - Vec3::Y * 0.3));
            let counts = with_and_without(&mut studio, camera, |studio, _| {
                (quads_in_view(studio, camera, 48), submitted_quads(studio, camera, i32::MAX))
            });
            for (side, ((low, sent), all)) in counts.into_iter().enumerate() {
                in_view[side] += all;
                underground[side] += low;
                submitted[side] += sent;
            }
        }
    }
    let dropped = |[left, in_frustum]: [usize; 2]| 100.0 - 100.0 * left as f32 / in_frustum as f32;
    let [by_caves, underground, in_all] = [in_view, underground, [submitted[0], in_view[1]]].map(dropped);
    println!(
        "in 36 views, cave culling drops {by_caves:.1}% of the quads, and {underground:.1}% of those below y = 48; \
         with those that face away, {in_all:.1}% are not submitted"
    );
    assert!((50.0..100.0).contains(&in_all) && underground >= 90.0, "{in_view:?} in view, {submitted:?} submitted");
}
