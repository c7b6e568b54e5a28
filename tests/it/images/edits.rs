//! Edits reach the screen at once, and leave nothing behind in the renderer.

use super::{
    capture::{view, view_down},
    picture::Hue,
    studio::Studio,
};
use crate::support::logged;
use bevy::{
    prelude::*,
    render::{RenderApp, storage::ShaderBuffer},
};
use bevy_strata::render::{QuadPool, TerrainDraw};

#[test]
fn edits_show_in_their_own_frame_and_leave_nothing_behind() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = studio.camera(view(vec3(0.5, 16.5, -3.0), vec3(0.5, 16.5, 0.5)));
    last_blocks_come_and_go(&mut studio, camera);
    bounds_grow_with_the_mesh(&mut studio, camera);
    churn_returns_to_the_baseline(&mut studio, camera);
}

fn last_blocks_come_and_go(studio: &mut Studio, camera: Entity) {
    let empty = studio.picture(camera, "empty world");
    for block in ["water", "grille", "red"] {
        studio.place((0, 16, 0), block);
        let settled = studio.picture(camera, &format!("lone {block}"));
        assert!(settled.differences(&empty, 8) > 100, "a lone {block} is not drawn");

        studio.place((0, 16, 0), "air");
        assert_eq!(studio.frame(camera, "removed").differences(&empty, 0), 0, "{block} outlives its removal");
        assert_eq!(studio.count::<TerrainDraw>(), 0, "removing the last {block} leaves something to draw");
        studio.place((0, 16, 0), block);
        assert_eq!(studio.frame(camera, "placed").differences(&settled, 0), 0, "{block} is late on screen");
    }
    let freed = logged("Use-after-free");
    assert!(freed.is_empty(), "an empty mesh reached the GPU: {freed:?}");
}

fn bounds_grow_with_the_mesh(studio: &mut Studio, camera: Entity) {
    // The subchunk's only block is behind the camera.
    studio.insert(camera, view(vec3(15.5, 31.5, 11.0), vec3(15.5, 31.5, 15.5)));
    assert!(studio.picture(camera, "far corner before").is_all(Hue::Sky), "the corner is not empty");
    studio.place((15, 31, 15), "blue");
    assert_eq!(
        studio.frame(camera, "far corner after").center().hue(),
        Hue::Blue,
        "a block in the far corner is culled"
    );
}

fn census(studio: &Studio) -> [(&'static str, usize); 7] {
    let (ecs, pool) = (studio.world(), studio.world().resource::<QuadPool>());
    [
        ("entities", ecs.entities().count_spawned() as usize),
        ("render entities", studio.sub_app(RenderApp).world().entities().count_spawned() as usize),
        ("meshes", ecs.resource::<Assets<Mesh>>().len()),
        ("images", ecs.resource::<Assets<Image>>().len()),
        ("buffers", ecs.resource::<Assets<ShaderBuffer>>().len()),
        ("used bytes", pool.used_bytes()),
        ("reserved bytes", pool.capacity_bytes()),
    ]
}

fn churn_returns_to_the_baseline(studio: &mut Studio, camera: Entity) {
    let (loader, home) = (studio.first_loader, Vec3::splat(8.0));
    studio.build((-16, 3, -16), (31, 3, 31), "red");
    studio.insert(camera, view_down(vec3(8.0, 14.0, 8.0)));
    // Each frame remeshes 18 subchunks.
    let mut churn = |frames: usize| {
        for block in ["green", "water", "grille", "air"].into_iter().cycle().take(frames) {
            for index in 0..18 {
                studio.place((index % 3 * 16 - 8, index / 9 * 32 + 4, index / 3 % 3 * 16 - 8), block);
            }
            studio.update();
        }
        for place in [home + Vec3::X * 3000.0, home] {
            studio.teleport(loader, place);
            studio.settle();
        }
        assert!(studio.picture(camera, "after a round trip").is_all(Hue::Red), "the floor did not come back");
        // Screenshot entities and dropped assets take a few frames to go.
        (0..4).for_each(|_| studio.update());
        census(studio)
    };
    // The first round spawns the anchors of all layers, which stay.
    let baseline = churn(4);
    assert_eq!(churn(60), baseline, "over a thousand remeshes and a round trip changed the counts");
}
