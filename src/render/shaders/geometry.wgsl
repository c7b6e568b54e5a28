// Where a corner of a quad lies, in its slice and on its texture.
#define_import_path bevy_strata::geometry

#import bevy_pbr::{mesh_functions, mesh_view_bindings::view, view_transformations::position_world_to_clip}
#import bevy_strata::{patterns, quads}

// How many times as fast as on a slope a fluid runs down a fall.
const FALL_SPEEDUP: f32 = 3.0;
// Further than any quad's texture reaches.
const UNBOUNDED: f32 = 64.0;

struct Corner {
    // In its slice, before the wind has moved it.
    in_slice: vec3<f32>,
    // From 0 to 1 along each of the quad's `sides`.
    within: vec2<f32>,
    sides: mat2x3<f32>,
    lengths: vec2<f32>,
    // How far a fluid's surface lies below the top of its cell here.
    drop: f32,
    is_top: bool,
    world_normal: vec3<f32>,
    // Those of the face, and `OPEN_WATER`.
    flags: u32,
    is_hidden: bool,
}

struct TexturePoint {
    uv: vec2<f32>,
    // The quad's own part of the texture.
    bounds: vec4<f32>,
}

fn find_corner(
    quad: quads::Quad,
    world_from_local: mat4x4<f32>,
    vertex_index: u32,
    instance_index: u32,
    is_orthographic: bool,
) -> Corner {
    let face = quad.face;
    let is_reversed = (face.flags & quads::REVERSED) != 0u;
    let normal = normalize(cross(face.edge_u, face.edge_v)) * select(1.0, -1.0, is_reversed);
    var world_normal = mesh_functions::mesh_normal_local_to_world(normal, instance_index);

    let ring = vec2(((vertex_index + 1u) >> 1u) & 1u, (vertex_index >> 1u) & 1u);
    // A mirror reverses the winding, and the GPU would take the fronts of faces for their backs.
    let is_mirrored = dot(cross(world_from_local[0].xyz, world_from_local[1].xyz), world_from_local[2].xyz) < 0.0;
    let corner = select(ring, ring.yx, is_reversed != is_mirrored);
    var within = vec2<f32>(corner);
    if (face.flags & quads::TRIANGLE) != 0u {
        // The far corner falls onto its neighbour, which leaves one of the two triangles no area.
        within.x *= 1.0 - within.y;
    }
    let sides = mat2x3(face.edge_u * quad.size.x * quad.scale, face.edge_v * quad.size.y * quad.scale);
    let lengths = vec2(length(sides[0]), length(sides[1]));
    var origin = (quad.cell + face.origin) * quad.scale;
    var drop = 0.0;
    var flags = face.flags;
    var is_hidden = false;
    if (face.flags & quads::FLUID) != 0u {
        drop = f32(quad.occlusion_or_drop[corner.x + 2u * corner.y]) / 8.0;
    }

#ifdef VOXEL_OPAQUE
    // A sixteenth of a pixel more closes the gaps where a corner meets the edge of a longer quad.
    let depth = position_world_to_clip((world_from_local * vec4(origin + sides * within, 1.0)).xyz).w;
    let margin = abs(depth) / (view.clip_from_view[1].y * view.viewport.w * 8.0 * length(world_from_local[0].xyz));
    within += (within * 2.0 - 1.0) * min(margin, 0.03 * quad.scale.x) / lengths;
#else
    if (face.flags & quads::FLUID) != 0u && normal.y < 0.5 {
        // Keeps it from fighting with the side of a waterlogged block.
        origin -= normal * 0.002;
    }
    // Decided at one point for all four corners.
    let drops = vec4<f32>(quad.occlusion_or_drop) * f32((face.flags & quads::FLUID) != 0u);
    let middle = origin + sides * vec2(0.5) - vec3(0.0, dot(drops, vec4(1.0 / 32.0)), 0.0);
    let to_eye = select(view.world_position - (world_from_local * vec4(middle, 1.0)).xyz, view.world_from_view[2].xyz, is_orthographic);
    if dot(world_normal, to_eye) < 0.0 {
        is_hidden = (face.flags & quads::TWO_SIDED) == 0u;
        world_normal = -world_normal;
    } else if (face.flags & quads::FLUID) != 0u && normal.y > 0.5 {
        flags |= quads::OPEN_WATER;
    }
    if (face.flags & quads::PLANT) != 0u {
        // Lit as the ground is, from whichever side it is seen.
        world_normal = normalize(world_from_local[1].xyz);
    }
#endif
    if (face.flags & quads::UNSHADED) != 0u {
        world_normal = normalize(world_from_local[1].xyz);
    }

    let in_slice = origin + sides * within - vec3(0.0, drop, 0.0);
    return Corner(in_slice, within, sides, lengths, drop, normal.y > 0.5, world_normal, flags, is_hidden);
}

// How fast a fluid runs along each edge of its face, in blocks a second.
fn current(quad: quads::Quad, is_top: bool) -> vec2<f32> {
    let speed = f32(quad.face.flags >> quads::SPEED_SHIFT) / 16.0;
    if is_top {
        return patterns::downhill(vec4<f32>(quad.occlusion_or_drop)) * speed;
    }
    return vec2(0.0, select(0.0, -FALL_SPEEDUP * speed, (quad.face.flags & quads::RUNNING) != 0u));
}

fn texture_point(quad: quads::Quad, corner: Corner, seconds: f32) -> TexturePoint {
    let face = quad.face;
    let repeats = corner.lengths / vec2(length(face.edge_u), length(face.edge_v));
    let uv_sides = mat2x2(face.uv_u * repeats.x, face.uv_v * repeats.y);
    let uv_low = face.uv_origin + min(uv_sides[0], vec2(0.0)) + min(uv_sides[1], vec2(0.0));
    var out: TexturePoint;
    out.uv = face.uv_origin + uv_sides * corner.within;
    out.bounds = vec4(uv_low, uv_low + abs(uv_sides[0]) + abs(uv_sides[1]));
    if (face.flags & quads::FLUID) != 0u {
        let velocity = current(quad, corner.is_top);
        if any(velocity != vec2(0.0)) {
            // A low side cuts its texture off. Squeezed, it would run slower than the sides beside it.
            let cut = face.uv_v * select(corner.drop, 0.0, corner.is_top);
            out.uv -= cut + fract(mat2x2(face.uv_u, face.uv_v) * velocity * seconds);
            // The texture now repeats across the quad's edges, and bounds would smear it.
            out.bounds = vec4(vec2(-UNBOUNDED), vec2(UNBOUNDED));
        }
    }
    return out;
}

// Packs the way that `along` points in the world. It has the length `size`, unless `along` has none.
fn bearing(world_from_local: mat4x4<f32>, along: vec3<f32>, size: f32) -> u32 {
    let turned = world_from_local * vec4(along, 0.0);
    return pack4x8snorm(turned * (size / max(length(turned), 1e-12)));
}

// The ways to the right of the texture, to its top, and to brighter block light.
fn bearings(quad: quads::Quad, corner: Corner, world_from_local: mat4x4<f32>) -> vec3<u32> {
    let axes = quads::texture_axes(quad.face);
    let rise = quads::block_light_rise(quad) / corner.lengths;
    return vec3(
        bearing(world_from_local, axes[0], 1.0),
        bearing(world_from_local, axes[1], 1.0),
        bearing(world_from_local, corner.sides * (rise / corner.lengths), min(length(rise), 1.0)),
    );
}
