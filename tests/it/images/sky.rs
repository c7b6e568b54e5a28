//! The sky at each time of day, the look inside fluids, and cameras that differ in both.

use super::{
    capture::view,
    picture::{Picture, Pixel},
    props::columns,
    studio::{Setup, Studio},
};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    render::VoxelSkyColors,
    sky::{NoSky, Sky, TimeOfDay},
};

const GROUND: i32 = 16;
const EYE: Vec3 = Vec3::new(8.0, 20.0, 8.0);

/// White ground, under `depth` blocks of water and a cloudless sky whose colours reach the picture unchanged.
fn open(depth: i32) -> Option<Studio> {
    let source = columns(move |column| {
        let blocks = column.context().registry();
        let (white, water) = (blocks.get("white")?, blocks.get("water")?);
        column.fill_layers(0..GROUND + depth, water);
        column.fill_layers(0..GROUND, white);
        Ok(())
    });
    let plugins = |app: &mut App| {
        let mut sky = Sky::default();
        (sky.saturation, sky.shadows) = (1.0, false);
        for palette in [&mut sky.day, &mut sky.dusk, &mut sky.night] {
            palette.cloud.alpha = 0.0;
        }
        app.add_plugins(VoxelSkyPlugins).insert_resource(sky);
    };
    Studio::open(Setup { source, plugins, ..default() })
}

impl Studio {
    /// Returns the way to the sun or the moon.
    fn set_hour(&mut self, hour: f32) -> Vec3 {
        self.insert_resource(TimeOfDay::at(hour));
        self.update();
        *self.world().resource::<VoxelSkyColors>().towards_sun
    }

    fn look_along(&mut self, camera: Entity, direction: Vec3, name: &str) -> Picture {
        self.insert(camera, view(EYE, EYE + direction));
        self.picture(camera, name)
    }

    fn sky(&mut self) -> Mut<'_, Sky> {
        self.world_mut().resource_mut::<Sky>()
    }
}

#[track_caller]
fn assert_all(picture: &Picture, color: LinearRgba, what: &str) {
    let expected = color.to_vec3().min(Vec3::ONE);
    let stray = picture.pixels().find(|pixel| !pixel.linear().abs_diff_eq(expected, 0.02));
    assert_eq!(stray, None, "{what} should be {expected}");
}

#[test]
fn noon_dusk_and_night_each_have_their_sky_and_their_light() {
    let Some(mut studio) = open(0) else { return };
    let camera = studio.camera(view(EYE, EYE + Vec3::Y));

    let sun = studio.set_hour(12.0);
    let zenith = studio.look_along(camera, Vec3::Y, "noon zenith").center().linear();
    assert!(zenith.z > 2.0 * zenith.y && zenith.y > 2.0 * zenith.x, "the noon sky is not blue: {zenith}");
    let around_sun = studio.look_along(camera, sun, "noon sun");
    assert_eq!(around_sun.center(), Pixel([255; 3]), "there is no sun where the light comes from");
    assert!(around_sun.pixel(0, 0).linear().x < 0.5, "the sun has no edge");
    let noon_ground = studio.look_along(camera, Vec3::NEG_Y, "noon ground").center().linear();
    assert!(noon_ground.min_element() > 0.8, "the ground is not sunlit: {noon_ground}");

    studio.sky().day.cloud.alpha = 1.0;
    let clouded = studio.look_along(camera, vec3(-1.0, 0.6, -1.0), "noon clouds");
    let clouds = clouded.pixels().filter(|&pixel| pixel == Pixel([255; 3])).count();
    assert!((1..clouded.pixels().count()).contains(&clouds), "clouds cover {clouds} pixels");

    let sun = studio.set_hour(17.9);
    let west = studio.look_along(camera, sun.with_y(0.17), "dusk sky").center().linear();
    assert!(west.x > west.y && west.y > west.z && west.x > 2.0 * west.z, "the sunset is not orange: {west}");
    let dusk_ground = studio.look_along(camera, Vec3::NEG_Y, "dusk ground").center().linear();
    assert!(dusk_ground.x > 1.2 * dusk_ground.z && dusk_ground.x < 0.5, "dusk is not dim and warm: {dusk_ground}");

    let moon = studio.set_hour(0.0);
    assert!(studio.look_along(camera, moon, "moon").center().brightness() > 0.9, "there is no moon");
    let night_ground = studio.look_along(camera, Vec3::NEG_Y, "night ground").center().linear();
    assert!(night_ground.z > 1.5 * night_ground.x, "the night is not blue: {night_ground}");
    assert!((0.03..0.2).contains(&night_ground.z), "the night is black or bright: {night_ground}");
    let stars: usize = [vec3(0.0, 1.0, -1.0), vec3(-1.0, 1.0, 0.0), Vec3::Y]
        .into_iter()
        .map(|direction| studio.look_along(camera, direction, "stars"))
        .map(|picture| picture.pixels().filter(|pixel| pixel.brightness() > 0.08).count())
        .sum();
    assert!((1..100).contains(&stars), "{stars} pixels of the night sky are bright");
}

#[test]
fn each_camera_sees_the_fluid_that_it_is_in() {
    let Some(mut studio) = open(64) else { return };
    let fluids = Sky::default().fluids;
    let diver = studio.camera(view(EYE, EYE + Vec3::Y));
    let above = EYE.with_y(90.0);
    let flyer = studio.camera(view(above, above + Vec3::Y));
    assert_all(&studio.picture(diver, "under water"), fluids["water"].color, "deep water");
    let open_sky = studio.picture(flyer, "over water").center();
    assert!(open_sky.linear().z > 0.9 && open_sky != Pixel::SKY, "the diver has taken the sky: {open_sky:?}");

    studio.set_hour(0.0);
    let by_night = studio.picture(diver, "under water at night").center().linear();
    assert!(by_night.z < 0.05 && by_night.z > by_night.x, "water is not dark blue at night: {by_night}");

    studio.build((4, GROUND, 4), (11, 27, 11), "lava");
    assert_all(&studio.picture(diver, "in lava"), fluids["lava"].color, "lava, even at night,");
}

#[test]
fn colours_can_be_replaced_and_cameras_and_worlds_can_do_without() {
    let Some(mut studio) = open(0) else { return };
    let color = LinearRgba::rgb(0.6, 0.1, 0.4);
    let mut sky = studio.sky();
    (sky.day.zenith, sky.day.horizon, sky.day.glow) = (color, color, LinearRgba::BLACK);
    sky.clear_share = 0.0;
    let [camera, other] = [(); 2].map(|()| studio.camera(view(EYE, EYE + Vec3::Y)));
    studio.insert(other, NoSky);
    assert_all(&studio.picture(camera, "own colours"), color, "the sky");
    assert!(studio.picture(other, "no sky").pixels().all(|pixel| pixel == Pixel::SKY), "NoSky has a sky");

    // The ground meets the sky without an edge.
    let level = studio.look_along(camera, Vec3::X, "fog");
    let [near, misty, far] = [12.0, 22.0, 36.0].map(|away| level.at(vec3(EYE.x + away, GROUND as f32, EYE.z)).linear());
    assert!(near.y > 0.7 && misty.y < near.y && misty.y > far.y, "fog does not thicken: {near}, {misty}, {far}");
    assert!(far.abs_diff_eq(color.to_vec3(), 0.02), "the fog does not end in the sky: {far}");

    let meshes = studio.count::<Mesh3d>();
    studio.release(camera);
    assert_eq!(studio.count::<Mesh3d>(), meshes - 1, "a camera leaves its dome behind");
    studio.world_mut().entity_mut(other).remove::<NoSky>();
    assert_all(&studio.picture(other, "late sky"), color, "the sky of a camera that gets it late");

    studio.world_mut().resource_mut::<VoxelSettings>().has_sky = false;
    assert_all(&studio.picture(other, "skyless"), Sky::default().skyless.color, "a world without a sky");
}
