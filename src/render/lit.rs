//! Lights a game's own meshes with the voxel light where they stand.

use super::{
    DrawSystems, lighting,
    material::{SharedBindings, embedded_shader},
};
use crate::{
    access::{ReadVoxels, VoxelView, Voxels},
    coords::{BlockBox, BlockPos},
    schedule::VoxelUpdate,
    storage::{Light, MAX_LIGHT},
    world::InWorld,
};
use bevy::{
    asset::embedded_path,
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    material::OpaqueRendererMethod,
    math::DVec3,
    mesh::MeshTag,
    pbr::{ExtendedMaterial, MaterialExtension},
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::{
            AsBindGroup, AsBindGroupError, BindGroupLayout, BindGroupLayoutEntry, BindingResources, ShaderStages,
            UnpreparedBindGroup,
        },
        renderer::RenderDevice,
        storage::{GpuShaderBuffer, ShaderBuffer},
    },
    shader::ShaderRef,
    transform::helper::TransformHelper,
};

/// As in `shaders/lit.wgsl`.
const LIGHTING_BINDING: u32 = 100;

/// Lights the meshes of an entity and its descendants as the terrain around each is lit.
///
/// It works on meshes with a [`StandardMaterial`]. While it is there, their material component is
/// replaced by one that follows the same asset, and their [`MeshTag`] carries the light.
/// It reads the default world, unless the entity has [`InWorld`].
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
pub struct VoxelLit;

#[derive(Asset, TypePath, Clone)]
struct VoxelLight {
    lighting: Handle<ShaderBuffer>,
}

impl AsBindGroup for VoxelLight {
    type Data = ();
    type Param = SRes<RenderAssets<GpuShaderBuffer>>;

    fn label() -> &'static str {
        "VoxelLight"
    }

    fn bind_group_data(&self) {}

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        buffers: &mut SystemParamItem<'_, '_, Self::Param>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let binding = (LIGHTING_BINDING, lighting::resource(&self.lighting, buffers)?);
        Ok(UnpreparedBindGroup { bindings: BindingResources(vec![binding]) })
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        vec![lighting::layout_entry(LIGHTING_BINDING, ShaderStages::FRAGMENT)]
    }
}

impl MaterialExtension for VoxelLight {
    fn fragment_shader() -> ShaderRef {
        embedded_shader(embedded_path!("shaders/lit.wgsl"))
    }
}

type LitMaterial = ExtendedMaterial<StandardMaterial, VoxelLight>;

/// A mesh's own material, and the entity whose [`VoxelLit`] took it.
#[derive(Component)]
struct Borrowed {
    material: Handle<StandardMaterial>,
    root: Entity,
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<LitMaterial>::default())
        .add_systems(VoxelUpdate, (swap_materials, measure_light).chain().in_set(DrawSystems::LitMeshes));
}

fn swap_materials(
    (roots, children): (Query<Entity, With<VoxelLit>>, Query<&Children>),
    unswapped: Query<&MeshMaterial3d<StandardMaterial>>,
    (standard, mut lit, shared): (Res<Assets<StandardMaterial>>, ResMut<Assets<LitMaterial>>, Res<SharedBindings>),
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut twins: Local<HashMap<AssetId<StandardMaterial>, Handle<LitMaterial>>>,
    mut commands: Commands,
) -> Result {
    let twin_of = |base: &StandardMaterial| LitMaterial {
        base: StandardMaterial { opaque_render_method: OpaqueRendererMethod::Forward, ..base.clone() },
        extension: VoxelLight { lighting: shared.lighting.clone() },
    };
    for event in events.read() {
        match event {
            AssetEvent::Modified { id } if let Some((twin, base)) = twins.get(id).zip(standard.get(*id)) => {
                lit.insert(twin, twin_of(base))?;
            }
            AssetEvent::Removed { id } => _ = twins.remove(id),
            _ => {}
        }
    }
    for root in &roots {
        for entity in children.iter_descendants(root).chain([root]) {
            let Ok(MeshMaterial3d(material)) = unswapped.get(entity) else { continue };
            let Some(base) = standard.get(material) else { continue };
            let twin = twins.entry(material.id()).or_insert_with(|| lit.add(twin_of(base))).clone();
            let swapped = (MeshMaterial3d(twin), Borrowed { material: material.clone(), root }, MeshTag(0));
            commands.entity(entity).try_remove::<MeshMaterial3d<StandardMaterial>>().try_insert(swapped);
        }
    }
    Ok(())
}

fn measure_light(
    mut meshes: Query<(Entity, &Borrowed, &mut MeshTag)>,
    roots: Query<Option<&InWorld>, With<VoxelLit>>,
    (voxels, transforms): (Voxels, TransformHelper),
    mut commands: Commands,
) {
    for (entity, borrowed, mut tag) in &mut meshes {
        let Ok(in_world) = roots.get(borrowed.root) else {
            let own = MeshMaterial3d(borrowed.material.clone());
            commands.entity(entity).try_remove::<(MeshMaterial3d<LitMaterial>, Borrowed, MeshTag)>().try_insert(own);
            continue;
        };
        let view = in_world.map_or(voxels.view(), |world| voxels.in_world(world.0));
        let point = transforms.compute_global_transform(entity).unwrap_or_default().translation();
        tag.set_if_neq(light_tag(view, point));
    }
}

/// The light at `point` in global space, as the shaders read it: a byte each for sky, red, green and blue.
pub(super) fn light_tag(view: VoxelView, point: Vec3) -> MeshTag {
    const STEPS_PER_LEVEL: f32 = (u8::MAX / MAX_LIGHT) as f32;
    let steps = (light_at(view, view.placement().to_local(point)) * STEPS_PER_LEVEL).round();
    MeshTag(u32::from_le_bytes(steps.to_array().map(|channel| channel as u8)))
}

/// Sky, red, green and blue light, blended between the open cells around `point`. Unknown space is under open sky.
fn light_at(view: VoxelView, point: DVec3) -> Vec4 {
    let (corner, tables) = (BlockPos::containing_exactly(point - 0.5), view.registry().tables());
    let is_open = |&pos: &BlockPos| !view.block(pos).is_ok_and(|block| tables.traits(block).opaque_cube);
    let mut sum = Vec4::ZERO;
    let mut total_weight = 0.0_f32;
    for pos in BlockBox::new(corner, corner + IVec3::ONE).iter().filter(is_open) {
        let light = view.light(pos).unwrap_or(Light::new(MAX_LIGHT, 0));
        let offset = (pos.as_ivec3().as_dvec3() + 0.5 - point).as_vec3();
        let weight = (1.0 - offset.abs()).element_product().max(1e-4);
        sum += Vec4::from([light.sky(), light.red(), light.green(), light.blue()].map(f32::from)) * weight;
        total_weight += weight;
    }
    sum / total_weight.max(1e-6)
}
