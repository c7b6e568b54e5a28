// Turns a vertex of `render/props/mesh.rs` into one of terrain, so that the same fragment shaders draw both.
#define_import_path bevy_strata::props

#import bevy_pbr::mesh_functions
#import bevy_strata::{geometry, quads, terrain}

struct MeshVertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) face_and_biome: vec2<u32>,
}

// It has no light yet, and nothing occludes it.
fn to_terrain_vertex(in: MeshVertex) -> terrain::Vertex {
    let face = quads::read_face(in.face_and_biome.x);
    let world_from_local = mesh_functions::get_world_from_local(in.instance_index);
    var out: terrain::Vertex;
    out.world_position = (world_from_local * vec4(in.position, 1.0)).xyz;
    out.previous_world_position = out.world_position;
#ifdef MOTION_VECTOR_PREPASS
    let previous_world_from_local = mesh_functions::get_previous_world_from_local(in.instance_index);
    out.previous_world_position = (previous_world_from_local * vec4(in.position, 1.0)).xyz;
#endif

    let is_lit_as_ground = (face.flags & (quads::PLANT | quads::UNSHADED)) != 0u;
    let normal = select(in.normal, vec3(0.0, 1.0, 0.0), is_lit_as_ground);
    out.varyings.world_normal = mesh_functions::mesh_normal_local_to_world(normal, in.instance_index);
#ifdef VOXEL_BEARINGS
    let axes = quads::texture_axes(face);
    let right = geometry::bearing(world_from_local, axes[0], 1.0);
    out.varyings.bearings = vec3(right, geometry::bearing(world_from_local, axes[1], 1.0), 0u);
#endif

    let lowest_uv = face.uv_origin + min(face.uv_u, vec2(0.0)) + min(face.uv_v, vec2(0.0));
    out.varyings.uv = in.uv;
    out.varyings.uv_bounds = vec4(lowest_uv, lowest_uv + abs(face.uv_u) + abs(face.uv_v));
    // Patches of colour belong to places in a world.
    let flags = face.flags & ~quads::VARIES;
    out.varyings.ids = vec4(quads::frame_cell(face, terrain::time()), flags, in.instance_index, pack4x8unorm(vec4(1.0)));
    out.varyings.paint = vec4(face.color.rgb, face.emission);
    out.varyings.tint = vec3(1.0);
    let tint = (face.flags >> quads::TINT_SHIFT) & 3u;
    if tint != 0u {
        out.varyings.tint = quads::read_biome_color(in.face_and_biome.y, tint);
    }
    return out;
}
