//! Volumes on the horizon.

use super::{
    capture::{lens, view},
    picture::{Hue, Pixel},
    studio::Studio,
};
use crate::{
    horizon_volume::{Making, SLAB_BOTTOM, slab},
    support::settings,
};
use bevy::prelude::*;
use bevy_strata::prelude::*;

#[test]
fn a_picture_1500_blocks_from_a_floating_slab_shows_sky_under_it() {
    for making in Making::ALL {
        let Some(mut studio) = Studio::empty() else { return };
        // The studio's own blocks are defined only once it has opened.
        studio.insert_on_default_world(making.source("red"));
        studio.insert_resource(settings(16).with_horizon_distance(1600));
        making.finish(&mut studio, "red");

        let front = vec3(slab().min().x as f32, SLAB_BOTTOM as f32 + 2.0, 0.0);
        let camera = studio.camera(view(vec3(4.0, 30.0, 0.0), front.with_y(50.0)));
        studio.insert(camera, lens(0.08));
        let picture = studio.picture(camera, &format!("slab by {making:?}"));
        for z in [-50.0, 0.0, 50.0] {
            picture.assert_hue(front.with_z(z), Hue::Red, "the slab");
            for y in (16..SLAB_BOTTOM - 6).step_by(4) {
                assert_eq!(picture.at(vec3(front.x, y as f32 + 1.0, z)), Pixel::SKY, "{making:?} at height {y}");
            }
            assert_ne!(picture.at(vec3(front.x, 4.0, z)), Pixel::SKY, "{making:?}: there is no ground");
        }
    }
}
