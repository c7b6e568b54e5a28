//! What scenes are built from: plain blocks, textures, lights and meshes.

use super::{picture::Hue, studio::Studio};
use bevy::{
    asset::RenderAssetUsages,
    light::CascadeShadowConfigBuilder,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_strata::{block::BlockSet, generation::ChunkSource, prelude::*};
use std::time::Duration;

/// A cutout `grille` is green on the left half of each face, and a hole on the right.
const PLAIN_BLOCKS: &str = r#"(blocks: [
    (name: "red"), (name: "green"), (name: "blue"), (name: "yellow"), (name: "white"),
    (name: "grille", layer: Cutout),
])"#;

pub const PLAIN_COLORS: [(&str, Hue); 5] =
    [("red", Hue::Red), ("green", Hue::Green), ("blue", Hue::Blue), ("yellow", Hue::Yellow), ("white", Hue::White)];

pub const HOLE: [u8; 4] = [0; 4];

/// The colours of a texture that has one in each quarter, row by row.
pub const QUARTERS: [Hue; 4] = [Hue::Red, Hue::Green, Hue::Blue, Hue::Yellow];

/// What such a texture shows at `uv`, where it repeats.
pub fn quarter_at(uv: Vec2) -> Hue {
    let [right, lower] = uv.to_array().map(|along| usize::from(along.rem_euclid(1.0) >= 0.5));
    QUARTERS[2 * lower + right]
}

pub fn image((width, height): (u32, u32), mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Image {
    Image::new(
        Extent3d { width, height, depth_or_array_layers: 1 },
        TextureDimension::D2,
        (0..width * height).flat_map(|index| texel(index % width, index / width)).collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::MAIN_WORLD,
    )
}

/// A source that fills each column with a closure.
pub fn columns(fill: impl Fn(&mut ColumnBuilder) -> Result + Send + Sync + 'static) -> WorldSource {
    struct Columns<F>(F);

    impl<F: Fn(&mut ColumnBuilder) -> Result + Send + Sync + 'static> ChunkSource for Columns<F> {
        fn load(&self, column: &mut ColumnBuilder) -> Result {
            self.0(column)
        }
    }

    WorldSource::new(Columns(fill))
}

/// A sun that shines along `direction`, with one shadow cascade.
pub fn sun(direction: Vec3, shadows: bool) -> impl Bundle {
    (
        DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: shadows, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 30.0, ..default() }.build(),
        Transform::default().looking_to(direction, Vec3::Z),
    )
}

pub fn add_shader(app: &mut App, handle: &Handle<Shader>, path: &str, wgsl: &'static str) {
    let shader = Shader::from_wgsl(wgsl, path);
    app.world_mut().resource_mut::<Assets<Shader>>().insert(handle, shader).unwrap();
}

impl Studio {
    pub(super) fn define_plain_blocks(&mut self) {
        for (name, hue) in PLAIN_COLORS {
            self.paint(name, (16, 16), |_, _| hue.texel());
        }
        self.paint("grille", (16, 16), |x, _| if x < 8 { Hue::Green.texel() } else { HOLE });
        self.define(PLAIN_BLOCKS);
    }

    /// Writes the file of a texture.
    pub fn paint(&self, name: &str, size: (u32, u32), texel: impl FnMut(u32, u32) -> [u8; 4]) {
        let folder = self.assets.path().join("textures");
        std::fs::create_dir_all(&folder).unwrap();
        image(size, texel).try_into_dynamic().unwrap().save(folder.join(format!("{name}.png"))).unwrap();
    }

    pub fn define(&self, ron: &str) {
        self.world().resource::<BlockRegistry>().define(BlockSet::from_ron(ron).unwrap()).unwrap();
    }

    /// Fills the box between two corners.
    pub fn build(&mut self, from: (i32, i32, i32), to: (i32, i32, i32), state: &str) {
        self.fill(BlockBox::new(from, to), state);
    }

    /// A point `height` blocks over the ground at `(x, z)`.
    pub fn above_ground(&mut self, x: i32, z: i32, height: i32) -> Vec3 {
        let ground = self.read(|voxels| voxels.surface_height(x, z)).unwrap().unwrap();
        BlockPos::new(x, ground + height, z).center()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn add<A: Asset>(&mut self, asset: A) -> Handle<A> {
        self.world_mut().resource_mut::<Assets<A>>().add(asset)
    }

    /// Spawns an ordinary Bevy mesh.
    pub fn cuboid(&mut self, center: Vec3, size: Vec3, material: impl Into<StandardMaterial>) -> Entity {
        let (mesh, material) = (self.add(Mesh::from(Cuboid::from_size(size))), self.add(material.into()));
        self.spawn((Mesh3d(mesh), MeshMaterial3d(material), Transform::from_translation(center)))
    }

    /// Moves the paused clock on.
    pub fn pass_time(&mut self, seconds: f32) {
        self.world_mut().resource_mut::<Time<Virtual>>().advance_by(Duration::from_secs_f32(seconds));
    }

    pub fn lighting(&mut self) -> Mut<'_, VoxelLighting> {
        self.world_mut().resource_mut::<VoxelLighting>()
    }
}
