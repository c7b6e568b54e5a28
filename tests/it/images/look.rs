//! Wind, water and patches of colour.

use super::{
    capture::{parallel_lens, view, view_down},
    picture::{Hue, Picture},
    props::sun,
    studio::{Setup, Studio},
};
use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass},
    prelude::*,
};
use bevy_strata::render::{VoxelSkyColors, VoxelVariation, VoxelWater, VoxelWaterPlugin, VoxelWind};

/// The mean x of what has this hue at the height `y`, between x = 6 and x = 11.
fn middle_of(picture: &Picture, hue: Hue, y: f32) -> f32 {
    let across = (0..500).map(|step| 6.0 + step as f32 / 100.0);
    let found: Vec<f32> = across.filter(|&x| picture.at(vec3(x, y, 8.5)).hue() == hue).collect();
    assert!(!found.is_empty(), "nothing is {hue:?} at height {y}");
    found.iter().sum::<f32>() / found.len() as f32
}

fn range_of(values: impl IntoIterator<Item = f32>) -> (f32, f32) {
    values.into_iter().fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

#[test]
fn wind_bends_plants_from_the_root_and_moves_leaves_whole() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.define(
        r#"(
            textures: {"red": (waves: Never), "yellow": (waves: Whole)},
            blocks: [
                (name: "stalk", model: "cross", texture: "green", layer: Cutout),
                (name: "stake", model: "cross", texture: "red", layer: Cutout),
                (name: "bush", texture: "yellow", layer: Cutout),
            ],
        )"#,
    );
    studio.build((2, 16, 6), (14, 25, 6), "blue");
    for (pos, block) in [((7, 20, 8), "stalk"), ((9, 20, 8), "stake"), ((8, 22, 8), "bush")] {
        studio.place(pos, block);
    }
    studio.spawn(sun(Vec3::NEG_Y, true));
    let camera = studio.camera(view(vec3(8.5, 21.5, 14.0), vec3(8.5, 21.5, 8.0)));
    studio.insert(camera, (parallel_lens(4.0), DepthPrepass, MotionVectorPrepass));
    let calm = studio.picture(camera, "plants without wind");

    studio.world_mut().init_resource::<VoxelWind>();
    let mut wind = studio.world_mut().resource_mut::<VoxelWind>();
    wind.sway = Vec2::X * 0.7;
    wind.leaf_share = 1.0;
    let pictures = [0, 1, 2, 3, 4, 5].map(|step| {
        studio.pass_time(0.7);
        studio.picture(camera, &format!("plants in the wind {step}"))
    });
    let travel = |hue: Hue, y: f32| {
        let (low, high) = range_of(pictures.iter().map(|picture| middle_of(picture, hue, y)));
        high - low
    };
    let (tip, root) = (travel(Hue::Green, 20.9), travel(Hue::Green, 20.06));
    assert!(tip > 0.15 && root < tip / 3.0, "a plant's tip travels {tip}, and its root {root}");
    assert!(travel(Hue::Yellow, 22.06) > 0.1, "the bottom of a bush stands still");
    assert_eq!(travel(Hue::Red, 20.9), 0.0, "what never waves does");
    // Where a prepass had left a plant behind, nothing would be drawn at all.
    assert!(pictures.iter().all(|picture| picture.count(Hue::Sky) == 0), "the prepass and the main pass disagree");

    studio.world_mut().remove_resource::<VoxelWind>();
    assert_eq!(studio.picture(camera, "plants after the wind").differences(&calm, 0), 0);
}

/// Its fluid `pond` is white, has one frame and takes no light, so that only the settings change how it looks.
fn studio_with_pond() -> Option<Studio> {
    let mut studio =
        Studio::open(Setup { plugins: |app| _ = app.add_plugins(VoxelWaterPlugin::default()), ..default() })?;
    studio.paint("pond", (16, 16), |_, _| [255, 255, 255, 180]);
    studio
        .define(r#"(fluids: {"pond": (layer: Translucent)}, blocks: [(name: "pond", model: "none", fluid: "pond")])"#);
    let mut water = studio.world_mut().resource_mut::<VoxelWater>();
    water.shallow = LinearRgba::GREEN;
    water.deep = LinearRgba::BLUE;
    water.ripples = 0.0;
    Some(studio)
}

#[test]
fn deeper_water_hides_its_bed_and_takes_the_deep_colour() {
    const BEDS: [(i32, i32); 4] = [(0, 1), (4, 3), (8, 6), (12, 12)];
    let Some(mut studio) = studio_with_pond() else { return };
    studio.world_mut().resource_mut::<VoxelWater>().reflection = 0.0;
    studio.build((0, 10, 0), (15, 30, 15), "red");
    for (x, depth) in BEDS {
        studio.build((x, 31 - depth, 0), (x + 3, 30, 15), "pond");
    }
    let camera = studio.camera(view_down(vec3(8.0, 40.0, 8.0)));
    let colors = |picture: Picture| BEDS.map(|(x, _)| picture.at(vec3(x as f32 + 2.0, 31.0, 8.0)).linear());
    for msaa in [Msaa::Sample4, Msaa::Off] {
        studio.insert(camera, (parallel_lens(14.0), msaa));
        let seen = colors(studio.picture(camera, &format!("water of four depths with {msaa:?}")));
        let deepens = |pair: &[Vec3]| pair[1].x < pair[0].x - 0.03 && pair[1].z > pair[0].z + 0.03;
        assert!(seen.windows(2).all(deepens), "from shallow to deep, with {msaa:?}: {seen:?}");
        assert!(seen[0].y > 3.0 * seen[0].z && seen[3].z > 3.0 * seen[3].y, "with {msaa:?}: {seen:?}");
    }

    studio.world_mut().entity_mut(camera).remove::<DepthPrepass>();
    let seen = colors(studio.picture(camera, "water of four depths without a prepass"));
    assert!(seen[0].y > 0.2 && seen.iter().all(|color| color.abs_diff_eq(seen[0], 0.02)), "{seen:?}");
}

#[test]
fn water_mirrors_the_sky_at_a_low_angle_and_its_ripples_move() {
    let Some(mut studio) = studio_with_pond() else { return };
    studio.build((-16, 10, -16), (31, 10, 31), "blue");
    studio.build((-16, 11, -16), (31, 15, 31), "pond");
    let (near, far) = (vec3(8.0, 15.875, -8.5), vec3(8.0, 15.875, 20.0));
    let camera = studio.camera(view(vec3(8.0, 18.0, -12.0), vec3(8.0, 15.875, -4.0)));
    let mut sky = studio.world_mut().resource_mut::<VoxelSkyColors>();
    sky.horizon = LinearRgba::rgb(2.0, 0.0, 0.0);
    sky.zenith = LinearRgba::BLACK;

    let flat = studio.picture(camera, "flat water");
    let (low, steep) = (flat.at(far).linear().x, flat.at(near).linear().x);
    assert!(low > 0.4 && steep < 0.05, "a red horizon gives {low} at a low angle, and {steep} at a steep one");
    studio.pass_time(0.6);
    assert_eq!(studio.picture(camera, "flat water later").differences(&flat, 0), 0, "flat water moves");

    studio.world_mut().resource_mut::<VoxelWater>().ripples = VoxelWater::default().ripples;
    let rippled = studio.picture(camera, "rippled water");
    assert!(rippled.differences(&flat, 8) > 500, "ripples do not bend the reflection");
    studio.pass_time(0.6);
    assert!(studio.picture(camera, "rippled water later").differences(&rippled, 8) > 500, "the ripples stand still");
}

#[test]
fn patches_of_colour_are_soft_and_stay_on_their_world() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.paint("lawn", (16, 16), |_, _| Hue::White.texel());
    studio.define(r#"(textures: {"white": (varies: true), "lawn": (tint: Grass)}, blocks: [(name: "lawn")])"#);
    for (z, block) in [(-16, "white"), (0, "lawn"), (16, "yellow")] {
        studio.build((-16, 20, z), (31, 20, z + 15), block);
    }
    let camera = studio.camera(view_down(vec3(8.0, 60.0, 8.0)));
    studio.insert(camera, parallel_lens(48.0));
    // Row by row, for each block of a strip.
    let strip = |picture: &Picture, z: f32| -> Vec<Vec3> {
        let point = |index: i32| vec3((index % 48) as f32 - 15.75, 21.0, z + (index / 48) as f32 + 0.25);
        (0..48 * 16).map(|index| picture.at(point(index)).linear()).collect()
    };
    let spread = |colors: &[Vec3], measure: fn(&Vec3) -> f32| {
        let (low, high) = range_of(colors.iter().map(measure));
        high / low
    };
    let even = studio.picture(camera, "land without patches");
    assert!(spread(&strip(&even, -16.0), |color| color.y) < 1.02, "the land varies unasked");

    studio.world_mut().init_resource::<VoxelVariation>();
    let varied = studio.picture(camera, "land with patches");
    let (rock, lawn) = (strip(&varied, -16.0), strip(&varied, 0.0));
    assert!(spread(&rock, |color| color.y) > 1.1, "rock has one brightness");
    assert!(spread(&lawn, |color| color.x / color.y) > 1.15, "grass has one hue");
    let neighbors = rock.chunks(48).flat_map(|row| row.windows(2));
    let (_, sharpest) = range_of(neighbors.map(|pair| (pair[0].y / pair[1].y - 1.0).abs()));
    assert!(sharpest < 0.1, "a patch has an edge of {sharpest}");
    assert_eq!(strip(&varied, 16.0), strip(&even, 16.0), "a texture varies that should not");

    // Seen from straight above, nothing else changes when the world rises.
    let world = studio.world_entity();
    studio.teleport(world, Vec3::Y * 8.0);
    assert_eq!(studio.picture(camera, "patches on a lifted world").differences(&varied, 1), 0);
}
