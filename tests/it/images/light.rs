//! Voxel light, and Bevy's lights and shadows on terrain.

use super::{
    capture::{view, view_down},
    picture::{Hue, Picture},
    props::sun,
    studio::Studio,
};
use crate::support::{record, recorded};
use bevy::{ecs::change_detection::Tick, light::EnvironmentMapLight, pbr::ScreenSpaceTransmission, prelude::*};
use bevy_strata::{meshing::TerrainMesh, prelude::*, render::VoxelMaterial};

/// Brighter than the least light that a cave gets, and far dimmer than any lamp or sun here.
pub const DARK: f32 = 0.03;

/// Builds a sealed white room with its floor at y = 12 and its roof at y = 31, and puts a camera under the ceiling.
pub fn sealed_room(studio: &mut Studio) -> Entity {
    studio.build((0, 10, 0), (15, 30, 15), "white");
    studio.build((2, 12, 2), (13, 28, 13), "air");
    studio.camera(view_down(vec3(8.0, 27.0, 8.0)))
}

fn brightest(picture: &Picture) -> f32 {
    picture.pixels().map(|pixel| pixel.brightness()).fold(0.0, f32::max)
}

/// When each mesh was last replaced.
fn mesh_ticks(studio: &mut Studio) -> Vec<(Entity, Tick)> {
    let ecs = studio.world_mut();
    ecs.query::<(Entity, Ref<TerrainMesh>)>().iter(ecs).map(|(entity, mesh)| (entity, mesh.last_changed())).collect()
}

#[test]
fn voxel_light_follows_the_day_the_torches_and_the_roof() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = sealed_room(&mut studio);
    let (near, far) = (vec3(5.5, 12.0, 8.5), vec3(12.5, 12.0, 4.5));

    let noon = studio.spawn(sun(vec3(0.2, -1.0, 0.1), false));
    studio.insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() });
    let cave = studio.picture(camera, "cave under a sun without shadows");
    assert!(brightest(&cave) < DARK, "sun or ambient light gets into a sealed cave: {}", brightest(&cave));
    studio.insert_resource(GlobalAmbientLight::NONE);

    let crate_top = vec3(6.5, 13.0, 6.5);
    let parent = studio.spawn((Transform::default(), Visibility::default()));
    let child = studio.cuboid(crate_top - Vec3::Y * 0.4, Vec3::splat(0.8), Color::WHITE);
    studio.insert(child, ChildOf(parent));
    let unmarked = studio.picture(camera, "crate in a cave").at(crate_top).brightness();
    assert!(unmarked > 0.3, "Bevy's sun should reach an ordinary mesh anywhere: {unmarked}");
    studio.insert(child, Transform::default());
    studio.insert(parent, (VoxelLit, Transform::from_translation(crate_top - Vec3::Y * 0.4)));
    let marked = studio.picture(camera, "voxel-lit crate in a cave").at(crate_top).brightness();
    assert!(marked < DARK, "a VoxelLit mesh is lit in a dark cave: {marked}");
    studio.release(noon);

    studio.place((4, 12, 8), "torch");
    let torchlit = studio.picture(camera, "torch");
    let [by_torch, in_corner, on_crate] = [near, far, crate_top].map(|point| torchlit.at(point).brightness());
    assert!(by_torch > 0.2 && by_torch > in_corner * 3.0, "torchlight is {by_torch} nearby and {in_corner} far off");
    assert!(on_crate > DARK * 2.0, "the torch does not light a VoxelLit mesh: {on_crate}");

    let (roof, crate_on_roof) = (vec3(11.0, 31.0, 11.0), vec3(8.0, 32.0, 8.0));
    studio.teleport(parent, crate_on_roof - Vec3::Y * 0.4);
    let outside = studio.camera(view_down(vec3(8.0, 42.0, 8.0)));
    let day = studio.picture(outside, "day");
    let by_day = mesh_ticks(&mut studio);
    record::<AssetEvent<VoxelMaterial>>(&mut studio);
    studio.lighting().sky_brightness = 100.0;
    studio.lighting().sky_color = Color::srgb(0.0, 0.0, 1.0);
    let night = studio.picture(outside, "night");
    for (what, point) in [("terrain", roof), ("a VoxelLit mesh", crate_on_roof)] {
        let (day, night) = (day.at(point), night.at(point));
        assert!(day.brightness() > 0.3 && day.hue() == Hue::White, "{what} by day is {day:?}");
        assert!(
            night.brightness() < day.brightness() / 3.0 && night.hue() == Hue::Blue,
            "{what} by night is {night:?}"
        );
    }
    assert_eq!(studio.picture(camera, "torch at night").at(near), torchlit.at(near), "night changes torchlight");
    assert_eq!(mesh_ticks(&mut studio), by_day, "nightfall remeshed the terrain");
    assert_eq!(recorded::<AssetEvent<VoxelMaterial>>(&mut studio), [], "nightfall touched the material");
}

/// One material for each term that Bevy adds to plain diffuse and specular light.
fn layered_materials() -> [(&'static str, StandardMaterial); 4] {
    let coated = StandardMaterial { clearcoat: 1.0, clearcoat_perceptual_roughness: 0.5, ..Color::BLACK.into() };
    [
        ("clearcoat", coated),
        ("anisotropy", StandardMaterial { anisotropy_strength: 0.8, metallic: 1.0, ..default() }),
        ("diffuse transmission", StandardMaterial { diffuse_transmission: 0.8, ..default() }),
        ("specular transmission", StandardMaterial { specular_transmission: 1.0, ..default() }),
    ]
}

#[test]
fn no_layer_of_a_material_lets_the_sky_into_a_cave() {
    /// From the floor of the room to its roof.
    const CLIMB: Vec3 = Vec3::new(0.0, 19.0, 0.0);
    let Some(mut studio) = Studio::empty() else { return };
    let camera = sealed_room(&mut studio);
    // Whatever is bright is then lit by Bevy alone.
    studio.lighting().sky_brightness = 0.0;
    studio.insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() });
    let light = studio.spawn(DirectionalLight { illuminance: 10_000.0, ..default() });

    let parent = studio.spawn((VoxelLit, Transform::default(), Visibility::default()));
    let mut tops = Vec::new();
    for (x, (what, material)) in [5.0, 7.0, 9.0, 11.0].into_iter().zip(layered_materials()) {
        let cube = studio.cuboid(vec3(x, 12.5, 8.0), Vec3::ONE, material);
        studio.insert(cube, ChildOf(parent));
        tops.push((what, vec3(x, 13.0, 8.0)));
    }
    let assert_dark = |studio: &mut Studio, camera: Entity, source: &str| {
        let cave = studio.picture(camera, &format!("layered materials and {source}"));
        for &(what, top) in tops.iter().chain(&[("terrain", vec3(8.0, 12.0, 5.0))]) {
            let brightness = cave.at(top).brightness();
            assert!(brightness < DARK, "{what} is lit by {source} in a sealed cave: {brightness}");
        }
    };
    for (source, direction) in [("a sun behind it", Vec3::Y), ("a sun in front", Vec3::NEG_Y)] {
        studio.insert(light, Transform::default().looking_to(direction, Vec3::Z));
        assert_dark(&mut studio, camera, source);
    }

    let eye = studio.world().get::<Transform>(camera).unwrap().translation;
    studio.teleport(parent, CLIMB);
    studio.teleport(camera, eye + CLIMB);
    let outside = studio.picture(camera, "layered materials under the sky");
    for &(what, top) in &tops {
        let brightness = outside.at(top + CLIMB).brightness();
        assert!(brightness > DARK * 3.0, "{what} is dark under the open sky: {brightness}");
    }

    studio.teleport(parent, Vec3::ZERO);
    // A new camera, because Bevy goes on showing the last picture that one has had behind its clear materials.
    let camera = studio.camera(view_down(eye));
    let sky = EnvironmentMapLight::solid_color(&mut studio.world_mut().resource_mut::<Assets<Image>>(), Color::WHITE);
    // With no steps, clear materials show the environment map in place of the picture behind them.
    let no_steps = ScreenSpaceTransmission { steps: 0, ..default() };
    studio.insert(camera, (EnvironmentMapLight { intensity: 2000.0, ..sky }, no_steps));
    assert_dark(&mut studio, camera, "an environment map");
}

/// `VoxelLit` sums the parts of Bevy's lighting itself, so Bevy's own shader is its twin.
#[test]
fn under_the_open_sky_a_voxel_lit_material_gets_the_same_light_from_bevy_as_a_plain_one() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.lighting().sky_brightness = 0.0;
    studio.lighting().minimum_brightness = 0.0;
    studio.insert_resource(GlobalAmbientLight { brightness: 100.0, ..default() });
    let camera = studio.camera(view(vec3(8.0, 24.0, 14.0), vec3(8.0, 20.0, 8.0)));
    let sky = EnvironmentMapLight::solid_color(&mut studio.world_mut().resource_mut::<Assets<Image>>(), Color::WHITE);
    let no_steps = ScreenSpaceTransmission { steps: 0, ..default() };
    studio.insert(camera, (EnvironmentMapLight { intensity: 100.0, ..sky }, no_steps));
    studio.spawn(sun(vec3(0.6, -1.0, 0.2), true));
    let lamp = PointLight { intensity: 50_000.0, shadow_maps_enabled: true, ..default() };
    studio.spawn((lamp, Transform::from_xyz(7.0, 20.2, 6.0)));
    studio.spawn((SpotLight { intensity: 100_000.0, ..default() }, view_down(vec3(10.0, 23.0, 8.0))));

    let parent = studio.spawn((Transform::default(), Visibility::default()));
    let glowing = StandardMaterial { emissive: LinearRgba::rgb(0.1, 0.0, 0.0), ..default() };
    let floor = studio.cuboid(vec3(8.0, 19.0, 8.0), vec3(10.0, 1.0, 6.0), glowing);
    studio.insert(floor, ChildOf(parent));
    for (x, (_, material)) in [5.0, 7.0, 9.0, 11.0].into_iter().zip(layered_materials()) {
        let cube = studio.cuboid(vec3(x, 20.1, 8.0), Vec3::ONE, material);
        studio.insert(cube, ChildOf(parent));
    }
    let plain = studio.picture(camera, "materials lit by Bevy");
    assert!(plain.at(vec3(8.0, 19.5, 10.0)).brightness() > DARK * 3.0, "the scene is dark");

    studio.insert(parent, VoxelLit);
    studio.until("the materials are swapped", |game| game.count::<MeshMaterial3d<StandardMaterial>>() == 0);
    let voxel_lit = studio.picture(camera, "materials lit by the voxel shader");
    assert_eq!(voxel_lit.differences(&plain, 2), 0);
}

#[test]
fn terrain_casts_and_receives_shadows() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.lighting().sky_brightness = 100.0;
    studio.build((0, 15, 0), (15, 15, 15), "white");
    // What casts the shadows hangs above the camera's view.
    studio.build((3, 24, 7), (4, 24, 8), "white");
    studio.build((6, 24, 7), (6, 24, 8), "grille");
    studio.cuboid(vec3(9.5, 24.0, 8.0), vec3(1.5, 0.5, 2.0), Color::WHITE);
    studio.build((12, 24, 7), (13, 24, 8), "white");
    studio.cuboid(vec3(13.0, 16.1, 8.0), vec3(2.0, 0.2, 3.0), Color::WHITE);
    let camera = studio.camera(view(vec3(8.0, 22.0, 19.0), vec3(8.0, 16.0, 8.0)));
    let light = studio.spawn(sun(Vec3::NEG_Y, false));
    let unshadowed = studio.picture(camera, "sun without shadows");
    studio.insert(light, sun(Vec3::NEG_Y, true));
    let shadowed = studio.picture(camera, "sun with shadows");

    for (what, point, is_shadowed) in [
        ("open ground", vec3(8.0, 16.0, 11.0), false),
        ("ground under a block", vec3(4.0, 16.0, 8.0), true),
        ("ground under the solid half of a cutout", vec3(6.25, 16.0, 8.0), true),
        ("ground under the hole in a cutout", vec3(6.75, 16.0, 8.0), false),
        ("ground under a mesh", vec3(9.5, 16.0, 8.0), true),
        ("a mesh under a block", vec3(13.0, 16.2, 8.0), true),
    ] {
        let (without, with) = (unshadowed.at(point).brightness(), shadowed.at(point).brightness());
        assert!(without > 0.3, "the sun does not light {what}: {without}");
        let is_right = if is_shadowed { with < without * 0.5 } else { with > without * 0.85 };
        assert!(is_right, "shadows take {what} from {without} to {with}");
    }
}

#[test]
fn point_and_spot_lights_shine_in_a_cave() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = sealed_room(&mut studio);
    studio.build((6, 12, 5), (6, 14, 5), "white");
    let (red, green) = (Color::srgb(1.0, 0.0, 0.0), Color::srgb(0.0, 1.0, 0.0));
    studio.spawn((
        PointLight { color: red, intensity: 150_000.0, range: 10.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(4.5, 14.0, 5.5),
    ));
    studio.spawn((
        SpotLight { color: green, intensity: 200_000.0, inner_angle: 0.3, outer_angle: 0.4, ..default() },
        view_down(vec3(11.0, 16.0, 11.5)),
    ));
    let picture = studio.picture(camera, "point and spot lights");
    picture.assert_hue(vec3(4.5, 12.0, 8.5), Hue::Red, "the floor by a red point light");
    picture.assert_hue(vec3(11.0, 12.0, 11.5), Hue::Green, "the floor under a green spot light");
    let (behind_pillar, beside_cone) = (picture.at(vec3(8.0, 12.0, 5.5)), picture.at(vec3(8.0, 12.0, 12.5)));
    assert!(behind_pillar.brightness() < DARK, "the point light shines through a pillar: {behind_pillar:?}");
    assert!(beside_cone.linear().y < DARK, "the spot light shines outside its cone: {beside_cone:?}");
}
