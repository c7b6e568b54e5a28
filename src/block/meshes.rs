//! Makes quads of Bevy's meshes, and loads those that models name.

use super::{
    BlockError, BlockInfo, BlockRegistry, ModelQuad, VoxelBlockSystems,
    asset::define_files,
    catalog::{Catalog, Section},
    model_quad::project,
    state_model::MAX_QUADS,
    supplied::{exchange, placeholder_quads},
};
use crate::coords::Face;
use bevy::{
    asset::{AssetPath, LoadState},
    mesh::{MeshVertexAttribute, VertexAttributeValues},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use wgpu_types::PrimitiveTopology;

impl ModelQuad {
    /// The triangles of a mesh, with two that make a parallelogram joined into one quad.
    ///
    /// It reads positions, the first UVs and colours. Each quad is flat, and has the mean colour of its corners.
    /// Without UVs, the texture lies as it would on a cube.
    pub fn from_mesh(mesh: &Mesh) -> Result<Vec<Self>, BlockError> {
        quads_of(mesh).map_err(|problem| BlockError::Definition { entry: "a mesh".to_owned(), problem })
    }
}

fn quads_of(mesh: &Mesh) -> Result<Vec<ModelQuad>, String> {
    if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
        return Err("it must be a list of triangles; export it triangulated".to_owned());
    }
    let values = |attribute: MeshVertexAttribute| mesh.try_attribute_option(attribute).ok().flatten();
    let Some(VertexAttributeValues::Float32x3(positions)) = values(Mesh::ATTRIBUTE_POSITION) else {
        return Err("it has no positions; keep its data with `RenderAssetUsages::MAIN_WORLD`".to_owned());
    };
    let uvs = match values(Mesh::ATTRIBUTE_UV_0) {
        Some(VertexAttributeValues::Float32x2(uvs)) if uvs.len() == positions.len() => Some(uvs),
        _ => None,
    };
    let colors = match values(Mesh::ATTRIBUTE_COLOR) {
        Some(VertexAttributeValues::Float32x4(colors)) if colors.len() == positions.len() => Some(colors),
        _ => None,
    };
    let listed = mesh.try_indices().ok();
    if listed.map_or(positions.len(), |indices| indices.len()) > 3 * MAX_QUADS {
        return Err("it has more than the limit of 16,384 triangles; simplify it".to_owned());
    }
    let indices: Vec<usize> = listed.map_or_else(|| (0..positions.len()).collect(), |indices| indices.iter().collect());
    if indices.iter().any(|&index| index >= positions.len()) {
        return Err("an index points past its vertices; export it again".to_owned());
    }

    let mut quads: Vec<ModelQuad> = Vec::new();
    for &vertices in indices.as_chunks::<3>().0 {
        let corners = vertices.map(|index| Vec3::from(positions[index]));
        let facing = Face::nearest((corners[1] - corners[0]).cross(corners[2] - corners[0]));
        let uv = |index: usize| uvs.map_or(project(facing, positions[index].into()), |uvs| uvs[index].into());
        let mut triangle = ModelQuad::triangle(corners, vertices.map(uv));
        if let Some(colors) = colors {
            let sum: Vec4 = vertices.into_iter().map(|index| Vec4::from(colors[index])).sum();
            triangle.color = LinearRgba::from_vec4(sum / 3.0);
        }
        if let Some(last) = quads.last_mut()
            && let Some(both) = joined(last, &triangle)
        {
            *last = both;
        } else {
            quads.push(triangle);
        }
    }
    Ok(quads)
}

/// The parallelogram that two triangles make, if they do.
fn joined(first: &ModelQuad, second: &ModelQuad) -> Option<ModelQuad> {
    const TOLERANCE: f32 = 1e-5;

    if !first.is_triangle() || first.color != second.color {
        return None;
    }
    let has = |corner: Vec3, uv: Vec2| {
        let mut vertices = second.corners.into_iter().zip(second.uvs);
        vertices.any(|(own, own_uv)| own.abs_diff_eq(corner, TOLERANCE) && own_uv.abs_diff_eq(uv, TOLERANCE))
    };
    // Each corner of the first may be the one that the second lacks.
    [[0, 1, 2], [1, 2, 0], [2, 0, 1]].into_iter().find_map(|order: [usize; 3]| {
        let ([a, b, d], [uv_a, uv_b, uv_d]) = (order.map(|at| first.corners[at]), order.map(|at| first.uvs[at]));
        let (c, uv_c) = (b + d - a, uv_b + uv_d - uv_a);
        let fits = has(b, uv_b) && has(c, uv_c) && has(d, uv_d) && first.normal().dot(second.normal()) > 0.0;
        fits.then(|| ModelQuad { corners: [a, b, c, d], uvs: [uv_a, uv_b, uv_c, uv_d], ..first.clone() })
    })
}

pub(super) fn plugin(app: &mut App) {
    let is_possible = resource_exists::<Assets<Mesh>>;
    app.add_systems(PreUpdate, supply_meshes.run_if(is_possible).after(define_files).in_set(VoxelBlockSystems));
}

/// The meshes that models name.
#[derive(Default)]
struct NamedMeshes {
    /// How many definitions the registry had when they were listed.
    definitions: u64,
    /// By path. A path that cannot be loaded has none.
    handles: HashMap<String, Option<Handle<Mesh>>>,
    /// The paths that the registry has neither quads nor a placeholder for.
    awaited: HashSet<String>,
}

fn supply_meshes(
    registry: Res<BlockRegistry>,
    server: Res<AssetServer>,
    meshes: Res<Assets<Mesh>>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut named: Local<NamedMeshes>,
) {
    named.start_loading(&registry, &server);
    if named.handles.is_empty() {
        events.clear();
        return;
    }
    let changed: HashSet<AssetId<Mesh>> = events.read().filter_map(changed_mesh).collect();
    let NamedMeshes { handles, awaited, .. } = &mut *named;
    for (path, handle) in handles.iter() {
        let Some(handle) = handle else { continue };
        if !awaited.contains(path) && !changed.contains(&handle.id()) {
            continue;
        }
        let quads = match (meshes.get(handle), server.load_state(handle)) {
            (Some(mesh), _) => quads_of(mesh),
            (None, LoadState::Failed(error)) => Err(format!("{error}; add the file, or correct `mesh`")),
            (None, _) => continue,
        };
        awaited.remove(path);
        registry.supply_mesh(path, quads);
    }
}

fn changed_mesh(event: &AssetEvent<Mesh>) -> Option<AssetId<Mesh>> {
    if let AssetEvent::Added { id } | AssetEvent::Modified { id } = *event { Some(id) } else { None }
}

impl NamedMeshes {
    fn start_loading(&mut self, registry: &BlockRegistry, server: &AssetServer) {
        let definitions = registry.read().tables.definitions;
        if core::mem::replace(&mut self.definitions, definitions) == definitions {
            return;
        }
        let uses = registry.read().catalog.mesh_uses();
        for (_, path) in uses {
            if self.handles.contains_key(&path) {
                continue;
            }
            let handle = load(&path, server).map_err(|problem| registry.supply_mesh(&path, Err(problem))).ok();
            self.awaited.extend(handle.is_some().then(|| path.clone()));
            self.handles.insert(path, handle);
        }
    }
}

fn load(path: &str, server: &AssetServer) -> Result<Handle<Mesh>, String> {
    let path = AssetPath::try_parse(path).map_err(|error| error.to_string())?;
    let extension = path.path().extension().unwrap_or_default();
    if path.label().is_none() && (extension == "gltf" || extension == "glb") {
        return Err("it names a whole file; add a label such as `#Mesh0/Primitive0`".to_owned());
    }
    let handle: Handle<Mesh> = server.load(path.into_owned());
    // Bevy answers a path that it forbids with its default handle.
    if matches!(handle, Handle::Uuid(..)) {
        return Err("it is outside the asset folder; move it, or set `AssetPlugin::unapproved_path_mode`".to_owned());
    }
    Ok(handle)
}

impl BlockRegistry {
    /// A mesh that cannot be used is logged, and drawn as a placeholder.
    fn supply_mesh(&self, path: &str, quads: Result<Vec<ModelQuad>, String>) {
        let mut other = Some(quads.unwrap_or_else(|problem| {
            error!("the mesh \"{path}\" of a block model is drawn as a placeholder: {problem}");
            placeholder_quads(vec3(-0.5, 0.0, -0.5)).into()
        }));
        let mut contents = self.write();
        if contents.catalog.supplied.meshes.get(path) == other.as_ref() {
            return;
        }
        let uses = contents.catalog.mesh_uses();
        let models: HashSet<&str> =
            uses.iter().filter(|(_, mesh)| mesh == path).map(|(model, _)| model.as_str()).collect();
        let uses_it = |info: &BlockInfo| models.contains(info.model.as_deref().unwrap_or("cube"));
        if let Err(error) = contents.resupply(uses_it, |supplied| exchange(&mut supplied.meshes, path, &mut other)) {
            error!("the mesh \"{path}\" is not used: {error}");
        }
    }
}

impl Catalog {
    /// The name of each model with the path of each of its meshes.
    fn mesh_uses(&self) -> Vec<(String, String)> {
        let mut uses = Vec::new();
        for name in self.claims(Section::Models).names() {
            let meshes = self.model(name).into_iter().flat_map(|model| model.meshes());
            uses.extend(meshes.map(|path| (name.to_owned(), path.to_owned())));
        }
        uses
    }
}
