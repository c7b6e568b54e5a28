// Reads the cells of the texture array. The layout is in `render/textures/layout.rs`.
#define_import_path bevy_strata::texels

#import bevy_pbr::mesh_view_bindings::view

const SIZE_SHIFT: u32 = 29u;
const INDEX_MASK: u32 = 0x1fffffffu;
// The base-2 logarithm of the narrowest cell's width.
const FEWEST_HALVINGS: u32 = 4u;
const MOST_TAPS: f32 = 4.0;

// A place in a texture, and how far it moves from pixel to pixel.
struct Lookup {
    uv: vec2<f32>,
    along_x: vec2<f32>,
    along_y: vec2<f32>,
}

fn cell_width(textures: texture_2d_array<f32>, cell: u32) -> u32 {
#ifdef VOXEL_PACKED
    return 1u << ((cell >> SIZE_SHIFT) + FEWEST_HALVINGS);
#else
    return textureDimensions(textures).x;
#endif
}

// Square texels with edges one pixel soft, which never come from beyond `bounds`. It takes derivatives, so all pixels
// must call it. A texture's maps share the result.
fn locate(textures: texture_2d_array<f32>, uv: vec2<f32>, bounds: vec4<f32>, cell: u32) -> Lookup {
    let size = f32(cell_width(textures, cell));
    let along_x = dpdx(uv);
    let along_y = dpdy(uv);
    let footprint = abs(along_x) + abs(along_y);
    let nearest_edge = round(uv * size);
    let blend = clamp((uv * size - nearest_edge) / clamp(footprint * size, vec2(1e-5), vec2(1.0)), vec2(-0.5), vec2(0.5));
    let inset = min(max(footprint, vec2(1.0 / size)), min(bounds.zw - bounds.xy, vec2(1.0))) / 2.0;
    let sharp = min(max((nearest_edge + blend) / size, bounds.xy + inset), bounds.zw - inset);
    let bias = exp2(view.mip_bias);
    return Lookup(sharp, along_x * bias, along_y * bias);
}

#ifdef VOXEL_PACKED
// Repeats the cell, and keeps half a texel of this mipmap away from its neighbours.
fn fetch_level(textures: texture_2d_array<f32>, filtering: sampler, cell: u32, uv: vec2<f32>, level: f32) -> vec4<f32> {
    let width = cell_width(textures, cell);
    let across = textureDimensions(textures).x / width;
    let index = cell & INDEX_MASK;
    let corner = vec2<f32>(vec2(index % across, index / across % across));
    let inset = f32(1u << u32(level)) / f32(2u * width);
    let within = clamp(fract(uv), vec2(inset), vec2(1.0 - inset));
    return textureSampleLevel(textures, filtering, (corner + within) / f32(across), index / (across * across), level);
}

// The sampler would blend neighbouring cells, so the mipmaps and the anisotropy are worked out here.
fn fetch(textures: texture_2d_array<f32>, filtering: sampler, at: Lookup, cell: u32) -> vec4<f32> {
    let spans = vec2(length(at.along_x), length(at.along_y)) * f32(cell_width(textures, cell));
    let longest = max(spans.x, spans.y);
    let smear = select(at.along_y, at.along_x, spans.x > spans.y);
    let taps = clamp(round(longest / max(min(spans.x, spans.y), 1.0)), 1.0, MOST_TAPS);
    let last_level = f32((cell >> SIZE_SHIFT) + FEWEST_HALVINGS);
    let detail = clamp(log2(max(longest / taps, 1.0)), 0.0, last_level);
    let level = floor(detail);
    var sum = vec4(0.0);
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        let uv = at.uv + smear * (tap / taps - 0.5);
        var texel = fetch_level(textures, filtering, cell, uv, level);
        if detail > level {
            texel = mix(texel, fetch_level(textures, filtering, cell, uv, level + 1.0), detail - level);
        }
        sum += texel;
    }
    return sum / taps;
}
#else
fn fetch(textures: texture_2d_array<f32>, filtering: sampler, at: Lookup, cell: u32) -> vec4<f32> {
    return textureSampleGrad(textures, filtering, at.uv, cell, at.along_x, at.along_y);
}
#endif
