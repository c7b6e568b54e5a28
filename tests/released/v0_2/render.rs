//! Drawing and picking. Only `textures` is called; the rest needs a GPU, and is only compiled.

use bevy::{picking::backend::HitData, prelude::*};
use bevy_strata::{
    access::RayHit,
    block::Biome,
    picking::VoxelPickingPlugin,
    prelude::*,
    render::{
        BlockCracks, BlockIcons, BlockOutline, CrackTexture, DrawStats, Icon, MapColors, ModelBiome, OnBlock, TextureImage, TextureSet,
        ViewStats, VoxelSkyColors, VoxelTextures, VoxelVariation, VoxelVariationPlugin, VoxelWater, VoxelWaterPlugin, VoxelWind,
        VoxelWindPlugin,
    },
};
use std::time::Duration;

pub fn textures() {
    let ruby = TextureSet::new(vec![Image::default(), Image::default()])
        .with_normal(Handle::<Image>::default())
        .with_roughness(0.25_f32)
        .with_metallic(Image::default())
        .with_emission(TextureImage::from("ruby_glow"))
        .with_frame_duration(Duration::from_millis(200));
    let mut textures = VoxelTextures::default();
    textures.insert("gems:ruby", ruby.clone());
    textures.insert("gems:jade", TextureSet::new(String::from("leaves")));
    assert_eq!((textures.remove("gems:ruby"), textures.remove("gems:ruby")), (Some(ruby), None));
    assert_eq!(textures.path_of("gems:ruby"), "textures/gems/ruby.png");
}

fn plugin(app: &mut App) {
    app.add_plugins((VoxelWindPlugin::default(), VoxelWaterPlugin::default(), VoxelVariationPlugin::default()))
        .add_plugins(VoxelPickingPlugin::default())
        .insert_resource(CrackTexture(Handle::default()))
        .add_systems(Startup, spawn_props)
        .add_systems(Update, (inspect_props, draw_pictures, tune_effects, count_draws));
}

fn spawn_props(mut commands: Commands) {
    commands.spawn((BlockModel(Block::AIR), ModelBiome(Biome::default()), VoxelLit));
    commands.spawn((BlockOutline::new(Color::WHITE, 0.02), OnBlock::at((1, 2, 3))));
    commands.spawn((BlockCracks(0.5), OnBlock(None)));
}

fn inspect_props(props: Query<(&BlockModel, &ModelBiome, &BlockOutline, &BlockCracks, &OnBlock)>, texture: Res<CrackTexture>) {
    for (model, biome, outline, cracks, on) in &props {
        let _: (Block, Biome, Color, f32, f32, Option<BlockPos>) = (model.0, biome.0, outline.color, outline.width, cracks.0, on.0);
    }
    let _: &Handle<Image> = &texture.0;
}

fn draw_pictures(mut icons: ResMut<BlockIcons>, colors: Res<MapColors>) {
    let large: Icon = Icon::new(Block::AIR).with_size(Icon::MAX_SIZE).with_biome(Biome::default());
    let _: [Handle<Image>; 2] = [icons.get(Block::AIR), icons.get(large)];
    if icons.is_drawn() {
        icons.clear();
    }
    let _: Color = MapColors::clone(&colors).get(Block::AIR, Biome::default());
}

fn tune_effects(mut wind: ResMut<VoxelWind>, mut water: ResMut<VoxelWater>, mut variation: ResMut<VoxelVariation>, mut sky: ResMut<VoxelSkyColors>) {
    (wind.sway, wind.leaf_share) = (Vec2::ONE, 0.5_f32);
    (water.ripples, water.reflection, water.clarity) = (0.1_f32, 0.5_f32, 4.0_f32);
    (water.shallow, water.deep) = (LinearRgba::GREEN, LinearRgba::BLUE);
    (variation.brightness, variation.hue) = (0.5_f32, 0.5_f32);
    (sky.zenith, sky.horizon, sky.sun, sky.towards_sun) = (LinearRgba::BLUE, LinearRgba::WHITE, LinearRgba::RED, Dir3::Y);
}

fn count_draws(stats: Res<DrawStats>) {
    let views: Vec<ViewStats> = stats.views();
    for view in views {
        let _: (bool, usize, usize, bool) = (view.is_shadow, view.draws, view.quads, view.awaits_cave_culling);
        let _: Option<ViewStats> = stats.camera(view.entity);
    }
}

fn picked_block(hit: &HitData) -> Option<BlockPos> {
    hit.extra_as::<RayHit>().map(|hit| hit.pos)
}
