// Finds and decodes the quads of the pool. The layouts are in `meshing/quad.rs`, `meshing/layer_mesh.rs`,
// `render/lists/layout.rs`, `render/lists/runs.rs` and `render/tables.rs`.
#define_import_path bevy_strata::quads

const REVERSED: u32 = 1u;
const TWO_SIDED: u32 = 2u;
const FLUID: u32 = 4u;
const PLANT: u32 = 8u;
const RUNNING: u32 = 16u;
const TRIANGLE: u32 = 1u << 7u;
const UNSHADED: u32 = 1u << 8u;
const TINT_SHIFT: u32 = 12u;
const HAS_HOLES: u32 = 1u << 14u;
const HAS_RELIEF: u32 = 1u << 15u;
const HAS_FINISH: u32 = 1u << 16u;
const VARIES: u32 = 1u << 17u;
const WAVES_ROOTED: u32 = 1u << 18u;
const WAVES_WHOLE: u32 = 1u << 19u;
// The vertex shader sets these two. The second is the top of a fluid, seen from above.
const FAR: u32 = 1u << 20u;
const OPEN_WATER: u32 = 1u << 21u;
// The last byte is a fluid's speed, in sixteenths of a block a second.
const SPEED_SHIFT: u32 = 24u;

const HEADER_WORDS: u32 = 3u;
const SPAN_BITS: u32 = 3u;
const SPAN_MASK: u32 = 7u;
const ORIGIN_WORDS: u32 = 3u;
const FACE_ROWS: u32 = 6u;

const QUADS_PER_SIGNPOST: u32 = 32u;
const COUNT_BITS: u32 = 8u;
const COUNT_MASK: u32 = 255u;

struct Face {
    origin: vec3<f32>,
    first_cell: u32,
    edge_u: vec3<f32>,
    flags: u32,
    edge_v: vec3<f32>,
    emission: f32,
    uv_u: vec2<f32>,
    uv_v: vec2<f32>,
    uv_origin: vec2<f32>,
    frames: f32,
    frame_seconds: f32,
    color: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<storage, read> pool: array<u32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var<storage, read> tables: array<vec4<u32>>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var<storage, read> lists: array<u32>;

struct Quad {
    face: Face,
    cell: vec3<f32>,
    // In edges of the face.
    size: vec2<f32>,
    // Blocks per cell.
    scale: vec3<f32>,
    // One value for each corner. Light is in half levels.
    sky: vec4<u32>,
    red: vec4<u32>,
    green: vec4<u32>,
    blue: vec4<u32>,
    occlusion_or_drop: vec4<u32>,
    far_biome: u32,
    // The mean over the blocks that a far quad stands for.
    far_occlusion: f32,
}

struct QuadAddress {
    slice: u32,
    index: u32,
    // The slice's origin in its world.
    offset: vec3<f32>,
    // What an `f32` has no digits for of that, far out.
    remainder: vec3<f32>,
}

// Takes the number of a quad among those of all lists.
fn find_quad(number: u32) -> QuadAddress {
    let signpost = number / QUADS_PER_SIGNPOST;
    let directions = lists[signpost];
    var run = signpost + (directions >> COUNT_BITS);
    var index = (directions & COUNT_MASK) + number % QUADS_PER_SIGNPOST;
    var extent = lists[run + 1u];
    // Every run has a quad, so the count only keeps a damaged list from hanging the GPU.
    for (var passed = 0u; (passed < QUADS_PER_SIGNPOST) && (index > (extent & COUNT_MASK)); passed++) {
        index -= (extent & COUNT_MASK) + 1u;
        run += 2u;
        extent = lists[run + 1u];
    }
    let start = lists[run];
    let origin = bitcast<vec3<i32>>(vec3(pool[start], pool[start + 1u], pool[start + 2u]));
    let offset = vec3<f32>(origin);
    let remainder = vec3<f32>(origin - vec3<i32>(offset));
    return QuadAddress(start + ORIGIN_WORDS, (extent >> COUNT_BITS) + index, offset, remainder);
}

fn read_floats(row: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(tables[row]);
}

fn read_face(id: u32) -> Face {
    let row = 1u + id * FACE_ROWS;
    var face: Face;
    face.origin = bitcast<vec3<f32>>(tables[row].xyz);
    face.first_cell = tables[row].w;
    face.edge_u = bitcast<vec3<f32>>(tables[row + 1u].xyz);
    face.flags = tables[row + 1u].w;
    let edge_and_emission = read_floats(row + 2u);
    face.edge_v = edge_and_emission.xyz;
    face.emission = edge_and_emission.w;
    let uv_edges = read_floats(row + 3u);
    face.uv_u = uv_edges.xy;
    face.uv_v = uv_edges.zw;
    let origin_and_animation = read_floats(row + 4u);
    face.uv_origin = origin_and_animation.xy;
    face.frames = origin_and_animation.z;
    face.frame_seconds = origin_and_animation.w;
    face.color = read_floats(row + 5u);
    return face;
}

// The cell of a face's colour at `time`. The cells of its maps follow.
fn frame_cell(face: Face, time: f32) -> u32 {
    let frame = u32(time / face.frame_seconds) % u32(face.frames);
    return face.first_cell + frame * (1u + countOneBits(face.flags & (HAS_RELIEF | HAS_FINISH)));
}

// The ways to the right and to the top of a face's texture, at any length.
fn texture_axes(face: Face) -> mat2x3<f32> {
    let winding = sign(face.uv_u.x * face.uv_v.y - face.uv_u.y * face.uv_v.x);
    let right = face.edge_u * face.uv_v.y - face.edge_v * face.uv_u.y;
    let up = face.edge_u * face.uv_v.x - face.edge_v * face.uv_u.x;
    return mat2x3(right * winding, up * winding);
}

// How much a quad's block light rises along each of its sides, in levels.
fn block_light_rise(quad: Quad) -> vec2<f32> {
    let halves = vec4<f32>(max(quad.red, max(quad.green, quad.blue)));
    return vec2(dot(halves, vec4(-1.0, 1.0, -1.0, 1.0)), dot(halves, vec4(-1.0, -1.0, 1.0, 1.0))) / 4.0;
}

// `kind` is the tint, plus one.
fn read_biome_color(biome: u32, kind: u32) -> vec3<f32> {
    return read_floats(tables[0].x + biome * 3u + kind - 1u).rgb;
}

fn read_quad(slice: u32, index: u32) -> Quad {
    let kind = pool[slice + 2u];
    let is_far = (kind >> 31u) == 1u;
    // Wide quads come first, then long ones, then short ones.
    let first_long = select(kind >> SPAN_BITS, 0u, is_far);
    let first_short = first_long + pool[slice + 1u];
    let at = slice + HEADER_WORDS + index * 2u + min(index, first_short) + min(index, first_long);
    let place = pool[at];
    let look = pool[at + 1u];
    var quad: Quad;
    quad.face = read_face((place >> 26u) | ((look & 0xfffu) << 6u));
    if is_far {
        let heights = pool[at + 2u];
        let extent = vec3<f32>(vec3((place >> 10u) & 15u, (heights >> 12u) & 0xfffu, (place >> 14u) & 15u) + 1u);
        let cell_size = f32(kind & 0xffffu);
        quad.cell = vec3<f32>(vec3(place & 31u, heights & 0xfffu, (place >> 5u) & 31u));
        quad.size = vec2(dot(quad.face.edge_u, extent), dot(quad.face.edge_v, extent));
        quad.scale = vec3(cell_size, 1.0, cell_size);
        if (heights >> 31u) == 1u {
            // A post is the one block in the middle of its cell.
            quad.cell = quad.cell * quad.scale + floor(quad.scale / 2.0);
            quad.scale = vec3(1.0);
        }
        quad.sky = vec4(((place >> 18u) & 15u) * 2u);
        quad.red = vec4(((place >> 22u) & 15u) * 2u);
        quad.green = vec4((look >> 28u) * 2u);
        quad.blue = vec4(((heights >> 24u) & 15u) * 2u);
        quad.far_occlusion = f32((heights >> 28u) & 7u) / 4.0;
        quad.occlusion_or_drop = vec4(u32((quad.face.flags & FLUID) != 0u));
        quad.far_biome = (look >> 12u) & 0xffffu;
        quad.face.flags |= FAR;
        return quad;
    }
    quad.cell = vec3<f32>((vec3(place) >> vec3(0u, 6u, 12u)) & vec3(63u));
    quad.size = vec2<f32>((vec2(place) >> vec2(18u, 22u)) & vec2(15u)) + 1.0;
    quad.scale = vec3(1.0);
    quad.occlusion_or_drop = (vec4(look) >> vec4(12u, 15u, 18u, 21u)) & vec4(7u);
    var light = vec4((((look >> 24u) & 15u) << 1u) | ((look >> 28u) << 6u));
    if index < first_short {
        let low = pool[at + 2u];
        light = vec4(low, low >> 10u, low >> 20u, (low >> 30u) | ((look >> 24u) << 2u));
    }
    quad.sky = light & vec4(31u);
    let block = (light >> vec4(5u)) & vec4(31u);
    quad.red = block;
    quad.green = block;
    quad.blue = block;
    if index < first_long {
        // Each colour has whole levels, and a corner's half goes to the highest. See `meshing/wide_shade.rs`.
        let colors = vec4(pool[at + 3u]) >> vec4(0u, 8u, 16u, 24u);
        let red = block >> vec4(1u);
        let green = colors & vec4(15u);
        let blue = (colors >> vec4(4u)) & vec4(15u);
        let highest = max(red, max(green, blue));
        let halves = block & vec4(1u);
        quad.red = red * 2u + select(vec4(0u), halves, red == highest);
        quad.green = green * 2u + select(vec4(0u), halves, green == highest);
        quad.blue = blue * 2u + select(vec4(0u), halves, blue == highest);
    }
    return quad;
}

// The biome colour of a quad at `position`, blended between the corners of the tile there.
fn read_tint(slice: u32, quad: Quad, position: vec3<f32>) -> vec3<f32> {
    let kind = (quad.face.flags >> TINT_SHIFT) & 3u;
    if kind == 0u {
        return vec3(1.0);
    }
    if (quad.face.flags & FAR) != 0u {
        return read_biome_color(quad.far_biome, kind);
    }
    let span = pool[slice + 2u] & SPAN_MASK;
    let wide_quads = pool[slice + 2u] >> SPAN_BITS;
    let biomes = slice + HEADER_WORDS + (pool[slice] + wide_quads) * 2u + pool[slice + 1u];
    if span == 0u {
        return read_biome_color(pool[biomes], kind);
    }
    let tile = vec3<u32>(quad.cell) >> vec3(4u);
    let within = saturate(position / 16.0 - vec3<f32>(tile));
    var tint = vec3(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let side = (vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u);
        let at = tile + side;
        let index = (at.y * (span + 1u) + at.z) * (span + 1u) + at.x;
        let biome = (pool[biomes + index / 2u] >> (index % 2u * 16u)) & 0xffffu;
        let weights = mix(1.0 - within, within, vec3<f32>(side));
        tint += read_biome_color(biome, kind) * (weights.x * weights.y * weights.z);
    }
    return tint;
}
