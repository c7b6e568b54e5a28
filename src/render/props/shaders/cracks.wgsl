// `BlockCracks`: scales the colours of a block that is already drawn. `render/props/cracks.rs` has the tag's layout.
#import bevy_pbr::{mesh_functions, mesh_view_bindings::view}
#import bevy_strata::{props, quads, terrain}
#import bevy_strata::{props::MeshVertex, terrain::Varyings}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var stages: texture_2d<f32>;

// Middle grey in sRGB, which changes nothing.
const NEUTRAL: f32 = 0.216;
// How far cracks lie in front of their block, in blocks and as a share of the way to the eye.
const LIFT: f32 = 0.002;
const LIFT_PER_DISTANCE: f32 = 0.0005;
// Leaves are joined into long quads that bend only at their ends, so those of one block are not quite where these are.
const WAVING_LIFT: f32 = 0.08;

// Where a point lies on the side of the cell that its face is turned to most, upright.
fn on_side(point: vec3<f32>, normal: vec3<f32>) -> vec2<f32> {
    let lean = abs(normal);
    if lean.y > max(lean.x, lean.z) {
        return point.xz;
    }
    // The margin settles it for the faces of a cross, which lie right between.
    return vec2(select(point.x, point.z, lean.x > lean.z + 0.01), 1.0 - point.y);
}

@vertex
fn vertex(in: MeshVertex) -> Varyings {
    let tag = mesh_functions::get_tag(in.instance_index);
    var quad: quads::Quad;
    quad.face = quads::read_face(in.face_and_biome.x);
    quad.sky = vec4(((tag >> 8u) & 15u) * 2u);
    let cell = vec3<f32>((vec3(tag) >> vec3(12u, 18u, 24u)) & vec3(63u));
    var moved = in;
    moved.position = terrain::blown(quad, cell, in.position, terrain::time());
    var out = props::to_terrain_vertex(moved);
    out.varyings.within_quad = on_side(in.position, in.normal);

    // Along the line of sight, so that it covers the same pixels as the block.
    let to_eye = view.world_position - out.world_position;
    let way = select(normalize(to_eye), view.world_from_view[2].xyz, terrain::is_orthographic());
    var lift = LIFT;
#ifdef VOXEL_WIND
    lift = select(lift, WAVING_LIFT, (quad.face.flags & quads::WAVES_WHOLE) != 0u);
#endif
    let block_size = length(mesh_functions::get_world_from_local(in.instance_index)[0].xyz);
    out.world_position += way * (lift * block_size + LIFT_PER_DISTANCE * length(to_eye));
    return terrain::place_vertex(out);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
#ifdef VOXEL_CUTOUT
    if terrain::sample_texture(in).a < 0.5 {
        discard;
    }
#endif
    let size = textureDimensions(stages);
    let progress = mesh_functions::get_tag(in.ids.z) & 255u;
    let stage = progress * max(size.y / size.x, 1u) / 256u;
    let within = min(vec2<u32>(fract(in.within_quad) * f32(size.x)), size - 1u);
    let texel = textureLoad(stages, within + vec2(0u, stage * size.x), 0);
    let scale = mix(vec3(1.0), min(texel.rgb / NEUTRAL, vec3(2.0)), texel.a);
    // The blend scales by `rgb + 1 - a`, and a target may cut each of those off at 1.
    let kept = min(1.0, min(scale.r, min(scale.g, scale.b)));
    return vec4(scale - kept, 1.0 - kept);
}
