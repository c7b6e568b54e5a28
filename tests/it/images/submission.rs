//! A few entities draw all terrain, and submit only the quads that a view may see.

use super::{
    capture::{lens, view, view_down},
    picture::{Hue, Picture},
    props::sun,
    studio::{Setup, Studio},
};
use crate::support::{flat, settings};
use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass},
    prelude::*,
    render::{occlusion_culling::OcclusionCulling, view::NoIndirectDrawing},
};
use bevy_strata::{
    prelude::*,
    render::{DrawStats, QuadPool, TerrainDraw},
    world::Chunk,
};

/// The number of entities that draw terrain, and of the quads that they have.
fn census(studio: &mut Studio) -> (usize, usize) {
    let ecs = studio.world_mut();
    let quads: Vec<_> = ecs.query::<&TerrainDraw>().iter(ecs).map(TerrainDraw::quad_count).collect();
    (quads.len(), quads.iter().sum())
}

/// Opaque quads overlap by a sixteenth of a pixel, and there the order of drawing decides which one shows.
#[track_caller]
fn assert_alike(picture: &Picture, first: &Picture) {
    let differences = picture.differences(first, 0);
    assert!(differences <= first.pixels().count() / 2000, "{differences} pixels have changed");
}

#[test]
fn a_landscape_takes_a_few_draws_and_looks_the_same_however_bevy_batches() {
    for width in [16, 32] {
        let setup = Setup { settings: settings(width).with_view_distance(80), source: default(), ..default() };
        let Some(mut studio) = Studio::open(setup) else { return };
        let eye = studio.above_ground(8, 8, 30);
        let outlook = view(eye, eye + vec3(-1.0, -0.6, -0.4));
        let light = studio.spawn(sun(vec3(1.0, -0.8, 0.1), true));
        let camera = studio.camera(outlook);
        studio.insert(camera, (lens(0.8), DepthPrepass, MotionVectorPrepass));
        let first = studio.picture(camera, &format!("a landscape at width {width}"));
        let (all, bytes) = (census(&mut studio), studio.world().resource::<QuadPool>().used_bytes());
        assert!(first.count(Hue::Sky) < first.pixels().count() / 2, "there is little to see");
        assert_eq!(all.1, studio.status(|status| status.stats().quads), "quads are lost or kept twice");
        assert!(all.0 <= 3, "{} entities draw three layers", all.0);

        let submitted = studio.submitted(camera);
        let listed: usize = submitted.meshes().map(|(_, quads)| quads).sum();
        assert!((1..all.1 / 2).contains(&listed), "{listed} of {} quads are in view", all.1);
        assert!((listed..=2 * listed).contains(&submitted.quads), "two passes over {listed} quads: {submitted:?}");
        assert!(submitted.draws <= 5, "{submitted:?}");
        let views = studio.world().resource::<DrawStats>().views();
        let shadows: Vec<_> = views.iter().filter(|view| view.is_shadow).collect();
        assert!(matches!(shadows[..], [only] if only.entity == light && only.draws <= 2), "{shadows:?}");

        // Right after the way back, cave culling has no result that holds.
        studio.teleport(camera, eye + Vec3::X * 5000.0);
        studio.submitted(camera);
        studio.teleport(camera, eye);
        studio.world_mut().resource_mut::<VoxelSettings>().grouping_distance = 0;
        for frame in studio.film(camera, 4, |_, _| {}) {
            assert_alike(&frame, &first);
        }
        assert_eq!((census(&mut studio), studio.world().resource::<QuadPool>().used_bytes()), (all, bytes));

        studio.insert(camera, OcclusionCulling);
        assert_alike(&studio.picture(camera, "with occlusion culling"), &first);
        studio.release(camera);
        let direct = studio.camera(outlook);
        studio.insert(direct, (lens(0.8), DepthPrepass, MotionVectorPrepass, NoIndirectDrawing));
        assert_alike(&studio.picture(direct, "without indirect drawing"), &first);
    }
}

#[test]
fn faces_that_point_away_are_not_submitted() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.place((8, 24, 8), "red");
    let block = vec3(8.5, 24.5, 8.5);
    let camera = studio.camera(default());
    // They are left out by subchunk, so from over its middle only the bottom is known to point away.
    for (eye, faces) in [(vec3(8.5, 34.0, 8.5), 5), (vec3(18.0, 34.0, 18.0), 3), (vec3(-2.0, 24.5, -2.0), 4)] {
        studio.insert(camera, view(eye, block));
        studio.picture(camera, &format!("{faces} faces")).assert_hue(block, Hue::Red, "a lone block");
        let submitted = studio.submitted(camera);
        assert_eq!((submitted.draws, submitted.quads), (1, faces), "from {eye}");
    }
    studio.insert(camera, view(vec3(8.5, 34.0, 8.5), vec3(8.5, 40.0, 8.5)));
    assert_eq!(studio.submitted(camera).draws, 0, "what is behind the camera is drawn");
}

#[test]
fn a_moved_or_mirrored_world_shows_edits_at_once() {
    for scale in [Vec3::splat(2.0), vec3(-2.0, 2.0, 2.0)] {
        let setup = Setup { source: flat(8), loader: vec3(32.0, 0.0, 32.0), ..default() };
        let Some(mut studio) = Studio::open(setup) else { return };
        let placement =
            Transform::from_xyz(500.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(0.5)).with_scale(scale);
        let world = studio.world_entity();
        studio.insert(world, placement);
        let loader = studio.first_loader;
        studio.teleport(loader, placement * vec3(32.0, 0.0, 32.0));
        let camera = studio.camera(view_down(placement * vec3(32.0, 120.0, 32.0)));
        let floor = studio.picture(camera, &format!("a floor at scale {}", scale.x));
        assert_ne!(floor.center().hue(), Hue::Sky, "the floor is inside out at scale {scale}");

        let edits = [(52, 20, "red", Hue::Red), (20, 52, "blue", Hue::Blue), (52, 20, "green", Hue::Green)];
        for (x, z, block, hue) in edits {
            studio.build((x, 8, z), (x + 5, 8, z + 5), block);
            let top = placement * vec3(x as f32 + 3.0, 9.0, z as f32 + 3.0);
            studio.frame(camera, "an edit in a moved world").assert_hue(top, hue, "the edit is late or misplaced");
        }
    }
}

#[test]
fn terrain_outlives_the_entities_that_draw_it() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.build((0, 15, 0), (15, 15, 15), "red");
    let camera = studio.camera(view_down(vec3(8.0, 20.0, 8.0)));
    assert!(studio.picture(camera, "a floor").is_all(Hue::Red), "the floor is not drawn");
    let before = census(&mut studio);
    let ecs = studio.world_mut();
    let anchor = ecs.query_filtered::<Entity, With<TerrainDraw>>().single(ecs).unwrap();
    ecs.despawn(anchor);
    assert!(studio.picture(camera, "a floor with a new anchor").is_all(Hue::Red), "the floor is gone");
    assert_eq!(census(&mut studio), before);
}

#[test]
fn a_child_of_a_chunk_is_drawn_and_hides_with_its_world() {
    let Some(mut studio) = Studio::empty() else { return };
    let ecs = studio.world_mut();
    let chunk = ecs.query_filtered::<Entity, With<Chunk>>().iter(ecs).next().unwrap();
    let mesh =
        studio.cuboid(Vec3::ZERO, Vec3::ONE, StandardMaterial { unlit: true, ..Color::srgb(0.0, 1.0, 0.0).into() });
    studio.insert(mesh, ChildOf(chunk));
    studio.update();
    let place = studio.world().get::<GlobalTransform>(mesh).unwrap().translation();
    let camera = studio.camera(view_down(place + Vec3::Y * 5.0));
    assert_eq!(studio.picture(camera, "a child of a chunk").center().hue(), Hue::Green);
    let world = studio.world_entity();
    studio.insert(world, Visibility::Hidden);
    assert!(studio.picture(camera, "a child of a hidden chunk").is_all(Hue::Sky), "it does not hide with its world");
}
