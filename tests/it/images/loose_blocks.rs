//! Blocks on entities: how they look, how they are lit, and how many draws they take.

use super::{
    capture::{parallel_lens, view, view_down},
    picture::Hue,
    props::sun,
    studio::Studio,
};
use bevy::{
    camera::visibility::RenderLayers,
    core_pipeline::{
        core_3d::Opaque3d,
        prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
    },
    prelude::*,
    render::{RenderApp, render_phase::ViewBinnedRenderPhases, view::NoIndirectDrawing},
};
use bevy_strata::{
    block::{ModelQuad, StateModel},
    prelude::*,
    render::ModelBiome,
};

const CENTER: Vec3 = Vec3::new(8.5, 20.5, 8.5);

fn drop_block(studio: &mut Studio, state: &str, at: Vec3) -> Entity {
    let block = studio.block(state);
    studio.spawn((BlockModel(block), VoxelLit, Transform::from_translation(at)))
}

/// It looks down on [`CENTER`], and sees three blocks from top to bottom.
fn camera_above(studio: &mut Studio) -> Entity {
    let camera = studio.camera(view_down(CENTER + Vec3::Y * 4.0));
    studio.insert(camera, parallel_lens(3.0));
    camera
}

#[test]
fn a_model_looks_as_its_block_does_in_the_world() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = studio.camera(view(CENTER + vec3(1.3, 1.2, 2.0), CENTER));
    studio.insert(camera, (DepthPrepass, NormalPrepass, MotionVectorPrepass));
    for state in ["grass", "log[axis=x]", "red_flower", "leaves", "red_stained_glass"] {
        studio.place((8, 20, 8), state);
        let placed = studio.picture(camera, &format!("{state} in the world"));
        studio.place((8, 20, 8), "air");
        let nothing = studio.picture(camera, "no block");
        let model = drop_block(&mut studio, state, CENTER);
        let loose = studio.picture(camera, &format!("{state} on an entity"));
        // Opaque terrain is a sixteenth of a pixel larger.
        let (covered, unlike) = (placed.differences(&nothing, 8), placed.differences(&loose, 8));
        assert!(covered > 100 && unlike < covered / 20, "{state}: {unlike} of {covered} pixels differ");
        studio.world_mut().despawn(model);
    }
}

#[test]
fn a_model_takes_the_light_of_its_place_from_itself_or_an_ancestor() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.build((2, 18, 2), (14, 26, 14), "stone");
    studio.build((3, 19, 3), (13, 25, 13), "air");
    let (camera, white) = (camera_above(&mut studio), studio.block("white"));
    let holder = studio.spawn((Transform::from_translation(CENTER), Visibility::default()));
    studio.spawn((BlockModel(white), ChildOf(holder)));
    studio.picture(camera, "a model that is not lit").assert_hue(CENTER, Hue::White, "without `VoxelLit`");
    studio.insert(holder, VoxelLit);
    studio.picture(camera, "a model in a cave").assert_hue(CENTER, Hue::Black, "in the dark");
    for (lamp, hue) in [("red_lamp", Hue::Red), ("green_lamp", Hue::Green), ("blue_lamp", Hue::Blue)] {
        studio.place((10, 20, 8), lamp);
        studio.picture(camera, &format!("a model by a {lamp}")).assert_hue(CENTER, hue, lamp);
    }
}

#[test]
fn a_model_follows_its_block_its_definition_its_texture_and_its_biome() {
    let Some(mut studio) = Studio::empty() else { return };
    let (camera, model) = (camera_above(&mut studio), drop_block(&mut studio, "red", CENTER));
    studio.picture(camera, "a red model").assert_hue(CENTER, Hue::Red, "as spawned");

    let green = studio.block("green");
    studio.insert(model, BlockModel(green));
    studio.picture(camera, "another block").assert_hue(CENTER, Hue::Green, "another block");

    studio.paint("green", (16, 16), |_, _| Hue::Yellow.texel());
    studio.world().resource::<AssetServer>().reload("textures/green.png");
    studio.picture_showing(camera, "a reloaded texture", |picture| picture.at(CENTER).hue() == Hue::Yellow);

    studio.define(
        r##"(
            textures: {"white": (tint: Grass)},
            biomes: {"plains": (grass: "#0000ff"), "embers": (grass: "#ff0000")},
            blocks: [(name: "green", model: "torch", texture: "white")],
        )"##,
    );
    let redefined = studio.picture(camera, "a redefined block");
    redefined.assert_hue(CENTER, Hue::Blue, "the new texture, in plains");
    redefined.assert_hue(CENTER + Vec3::X * 0.3, Hue::Sky, "beside the new shape");

    let embers = studio.world().resource::<BlockRegistry>().biome("embers").unwrap();
    studio.insert(model, ModelBiome(embers));
    studio.picture(camera, "another biome").assert_hue(CENTER, Hue::Red, "in another biome");

    studio.insert(model, BlockModel(Block::AIR));
    assert!(studio.picture(camera, "a model of air").is_all(Hue::Sky), "air is drawn");
    studio.insert(model, BlockModel(green));
    studio.picture(camera, "a block after air").assert_hue(CENTER, Hue::Red, "after air");
    studio.world_mut().entity_mut(model).remove::<BlockModel>();
    assert!(studio.picture(camera, "no model").is_all(Hue::Sky), "it outlives its component");
}

#[test]
fn every_layer_of_a_model_is_drawn_and_keeps_to_its_render_layers() {
    let Some(mut studio) = Studio::empty() else { return };
    let top = |from: f32, texture: &str, layer: Layer| {
        let mut quad = ModelQuad::side(Face::PosY, Vec3::X * from, vec3(from + 0.5, 1.0, 1.0)).with_texture(texture);
        quad.layer = Some(layer);
        quad
    };
    let halves = StateModel::new(vec![top(0.0, "red", Layer::Opaque), top(0.5, "blue", Layer::Translucent)]);
    studio.world().resource::<BlockRegistry>().define_model("test:halves", halves).unwrap();
    studio.define(r#"(blocks: [(name: "halves", model: "test:halves", texture: "white")])"#);
    let (camera, model) = (camera_above(&mut studio), drop_block(&mut studio, "halves", CENTER));
    let picture = studio.picture(camera, "a model with two layers");
    picture.assert_hue(CENTER - Vec3::X * 0.25, Hue::Red, "the opaque half");
    picture.assert_hue(CENTER + Vec3::X * 0.25, Hue::Blue, "the translucent half");
    studio.insert(model, RenderLayers::layer(1));
    assert!(studio.picture(camera, "a model on another render layer").is_all(Hue::Sky), "a half has stayed behind");
}

#[test]
fn a_model_casts_a_shadow_with_its_holes_unless_it_is_translucent() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.build((4, 17, 4), (12, 17, 12), "white");
    studio.lighting().sky_brightness = 50.0;
    // The shadow of a top at y = 21 falls three blocks to the south, on the floor at y = 18.
    studio.spawn(sun(vec3(0.0, -1.0, 1.0), true));
    let shadow = vec3(8.5, 18.0, 11.5);
    let camera = studio.camera(view_down(shadow + Vec3::Y * 2.0));
    let open = studio.picture(camera, "a sunlit floor").at(shadow).brightness();
    for (state, expected) in [("red", [true, true]), ("grille", [true, false]), ("red_stained_glass", [false, false])] {
        let model = drop_block(&mut studio, state, CENTER);
        let picture = studio.picture(camera, &format!("the shadow of {state}"));
        let is_shaded = [-0.25, 0.25].map(|x| picture.at(shadow + Vec3::X * x).brightness() < open / 2.0);
        assert_eq!(is_shaded, expected, "{state}");
        studio.world_mut().despawn(model);
    }
}

/// The instances in each draw call of the opaque pass. The camera must not draw indirectly, which hides them.
fn opaque_draws(studio: &Studio) -> Vec<usize> {
    let phases = studio.app.sub_app(RenderApp).world().resource::<ViewBinnedRenderPhases<Opaque3d>>();
    let mut draws = Vec::new();
    for phase in phases.values() {
        assert!(phase.multidrawable_meshes.is_empty() && phase.non_mesh_items.is_empty());
        draws.extend(phase.batchable_meshes.values().map(|bin| bin.entities().len()));
        draws.extend(phase.unbatchable_meshes.values().flat_map(|bin| bin.entities.keys().map(|_| 1)));
    }
    draws.sort_unstable();
    draws
}

#[test]
fn a_thousand_dropped_blocks_of_one_kind_are_one_draw() {
    let Some(mut studio) = Studio::empty() else { return };
    // It is no opaque block, and lights each model differently.
    studio.place((8, 19, 8), "torch");
    let place_of = |index: i32| CENTER + vec3((index % 40) as f32 - 19.5, 0.0, (index / 40) as f32 - 12.0);
    let turned = Transform::from_rotation(Quat::from_rotation_y(0.3)).with_scale(Vec3::splat(0.7));
    for index in 0..1000 {
        let model = drop_block(&mut studio, "red", Vec3::ZERO);
        studio.insert(model, turned.with_translation(place_of(index)));
    }
    let camera = studio.camera(view_down(CENTER + Vec3::Y * 10.0));
    studio.insert(camera, (parallel_lens(32.0), NoIndirectDrawing));
    let picture = studio.picture(camera, "a thousand dropped blocks");
    (0..1000).for_each(|index| picture.assert_hue(place_of(index), Hue::Red, "a dropped block"));
    assert_eq!(opaque_draws(&studio), [1000]);

    drop_block(&mut studio, "blue", CENTER + Vec3::Y * 2.0);
    studio.picture(camera, "and one of another kind").assert_hue(CENTER, Hue::Blue, "another kind");
    assert_eq!(opaque_draws(&studio), [1, 1000]);
}
