// The steps of drawing terrain, for this crate's material and for a game's own shaders:
// `pull_vertex`, `place_vertex`, `sample_surface`, and then `shade_surface` or `prepass_output`.
//
// A module cannot pass on what it imports, so the types that a game names are declared here, with all that takes them.
#define_import_path bevy_strata::terrain

#import bevy_pbr::{
    mesh_bindings::mesh,
    mesh_functions,
    mesh_view_bindings::view,
    view_transformations::position_world_to_clip,
}
#import bevy_strata::{geometry, look::Look, patterns, quads, texels}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_bindings::previous_view_uniforms
#import bevy_render::globals::Globals
#ifdef PREPASS_FRAGMENT
#import bevy_pbr::prepass_io::FragmentOutput
#endif
@group(0) @binding(1) var<uniform> globals: Globals;
#else
#import bevy_pbr::{mesh_view_bindings::globals, pbr_functions, pbr_types}
#import bevy_strata::{lighting::{Lighting, apply_voxel_lighting, brightness}, reflections, water}
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#import bevy_pbr::{mesh_view_bindings::screen_space_ambient_occlusion_texture, ssao_utils::ssao_multibounce}
#endif
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif
#endif

@group(#{MATERIAL_BIND_GROUP}) @binding(3) var<uniform> voxel_lighting: Look;
// Shaders for release 0.1 may name these two, so they stay in this module.
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var textures: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var texture_sampler: sampler;

// What the vertex shader gives the fragment shader. The fields after `uv` may change between releases.
struct Varyings {
    @builtin(position) @invariant position: vec4<f32>,
    @location(0) world_position: vec4<f32>,
    @location(1) @interpolate(flat) world_normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) within_quad: vec2<f32>,
    // Under MSAA the centre of a pixel can lie outside the quad. The two above are clamped where they are used.
    @location(4) @interpolate(perspective, centroid) tint: vec3<f32>,
    @location(5) @interpolate(flat) uv_bounds: vec4<f32>,
    // Colour, and emission.
    @location(6) @interpolate(flat) paint: vec4<f32>,
    // Red, green, blue and sky light: a byte for each corner.
    @location(7) @interpolate(flat) corners: vec4<u32>,
    // Texture cell, face flags, instance, and a byte for the openness of each corner.
    @location(8) @interpolate(flat) ids: vec4<u32>,
#ifdef MOTION_VECTOR_PREPASS
    @location(9) previous_world_position: vec4<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(10) unclipped_depth: f32,
#endif
#ifdef VOXEL_BEARINGS
    // The ways to the right of the texture, to its top, and to brighter block light: a signed byte for each axis.
    @location(11) @interpolate(flat) bearings: vec3<u32>,
#endif
#ifdef VOXEL_PATTERNS
    // In the blocks of its own world, so that patterns stay on a world that moves.
    @location(12) pattern_position: vec3<f32>,
#endif
}

// A corner of a quad. Move both positions to animate it.
struct Vertex {
    world_position: vec3<f32>,
    // Where it was a frame ago, for motion vectors.
    previous_world_position: vec3<f32>,
    // From the bottom of its block, where a plant has its root.
    height_in_block: f32,
    is_hidden: bool,
    varyings: Varyings,
}

// A point on a face, before it is lit.
struct Surface {
    color: vec4<f32>,
    normal: vec3<f32>,
    perceptual_roughness: f32,
    reflectance: f32,
    // These are in 0..1.
    emission: f32,
    sky_light: f32,
    // The brightest of `block_light_rgb`. Changing it keeps the hue.
    block_light: f32,
    openness: f32,
}

// What a texture's metallic and emission maps give a point.
struct Finish {
    metallic: f32,
    // Linear colour. White glows as the brightest texel of a lamp does.
    emissive: vec3<f32>,
}

// Bevy's clock, in seconds, in every pass.
fn time() -> f32 {
    return globals.time;
}

fn previous_time() -> f32 {
    return globals.time - globals.delta_time;
}

fn is_fluid(in: Varyings) -> bool {
    return (in.ids.y & quads::FLUID) != 0u;
}

// Whether it is part of a crossed model, such as grass or a flower.
fn is_plant(in: Varyings) -> bool {
    return (in.ids.y & quads::PLANT) != 0u;
}

// Whether its texture has the `Foliage` tint, as leaves do.
fn is_foliage(in: Varyings) -> bool {
    return ((in.ids.y >> quads::TINT_SHIFT) & 3u) == 2u;
}

fn is_horizon(in: Varyings) -> bool {
    return (in.ids.y & quads::FAR) != 0u;
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// Moves the origin instead of the quads, so that their own coordinates stay small and exact.
fn shifted(world_from_local: mat4x4<f32>, offset: vec3<f32>) -> mat4x4<f32> {
    return mat4x4(world_from_local[0], world_from_local[1], world_from_local[2], world_from_local * vec4(offset, 1.0));
}

fn pattern_origin(address: quads::QuadAddress) -> vec3<f32> {
    return patterns::wrapped(address.offset) + address.remainder;
}

// Where a point in a slice is at `seconds`, after the wind has moved it.
fn blown(quad: quads::Quad, origin: vec3<f32>, local: vec3<f32>, seconds: f32) -> vec3<f32> {
#ifdef VOXEL_WIND
    var share = select(0.0, voxel_lighting.leaf_share, (quad.face.flags & quads::WAVES_WHOLE) != 0u);
    if (quad.face.flags & quads::WAVES_ROOTED) != 0u {
        // The wind reaches as far as the sky's light.
        share = saturate(local.y - quad.cell.y) * f32(quad.sky.x) / 30.0;
    }
    if share > 0.0 && (quad.face.flags & quads::FAR) == 0u {
        return local + share * patterns::sway(voxel_lighting.wind, origin + local, seconds);
    }
#endif
    return local;
}

// Under a floating origin the first shift all but cancels the translation, which leaves digits for the second.
fn of_slice(world_from_local: mat4x4<f32>, address: quads::QuadAddress) -> mat4x4<f32> {
    return shifted(shifted(world_from_local, address.offset), address.remainder);
}

fn pull_vertex(vertex_index: u32, instance_index: u32) -> Vertex {
    var out: Vertex;
    let address = quads::find_quad(vertex_index / 4u);
    let quad = quads::read_quad(address.slice, address.index);
    let world_from_local = of_slice(mesh_functions::get_world_from_local(instance_index), address);
    let corner = geometry::find_corner(quad, world_from_local, vertex_index, instance_index, is_orthographic());
    let local = corner.in_slice;
    out.world_position = (world_from_local * vec4(blown(quad, pattern_origin(address), local, time()), 1.0)).xyz;
    out.previous_world_position = out.world_position;
#ifdef MOTION_VECTOR_PREPASS
    let previous_world_from_local = of_slice(mesh_functions::get_previous_world_from_local(instance_index), address);
    let previous_local = blown(quad, pattern_origin(address), local, previous_time());
    out.previous_world_position = (previous_world_from_local * vec4(previous_local, 1.0)).xyz;
#endif
    out.height_in_block = local.y - quad.cell.y;
    out.is_hidden = corner.is_hidden;

    let on_texture = geometry::texture_point(quad, corner, time());
    out.varyings.world_normal = corner.world_normal;
    out.varyings.uv = on_texture.uv;
    out.varyings.within_quad = corner.within;
    out.varyings.uv_bounds = on_texture.bounds;
#ifdef VOXEL_BEARINGS
    out.varyings.bearings = geometry::bearings(quad, corner, world_from_local);
#endif
#ifdef VOXEL_PATTERNS
    out.varyings.pattern_position = pattern_origin(address) + local;
#endif

    var openness = 1.0 - (vec4<f32>(quad.occlusion_or_drop) + quad.far_occlusion) * 0.22;
    if (quad.face.flags & quads::FLUID) != 0u {
        openness = vec4(1.0);
    }
    out.varyings.ids = vec4(quads::frame_cell(quad.face, time()), corner.flags, instance_index, pack4x8unorm(openness));
    out.varyings.paint = vec4(quad.face.color.rgb, quad.face.emission);
    out.varyings.tint = vec3(1.0);
#ifndef PREPASS_PIPELINE
    out.varyings.tint = quads::read_tint(address.slice, quad, local);
#endif
    out.varyings.corners = vec4(
        pack4x8unorm(vec4<f32>(quad.red) / 30.0),
        pack4x8unorm(vec4<f32>(quad.green) / 30.0),
        pack4x8unorm(vec4<f32>(quad.blue) / 30.0),
        pack4x8unorm(vec4<f32>(quad.sky) / 30.0),
    );
    return out;
}

fn place_vertex(corner: Vertex) -> Varyings {
    var out = corner.varyings;
    out.world_position = vec4(corner.world_position, 1.0);
    out.position = select(position_world_to_clip(corner.world_position), vec4(2.0, 2.0, 2.0, 1.0), corner.is_hidden);
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = vec4(corner.previous_world_position, 1.0);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
    return out;
}

fn locate_texel(in: Varyings) -> texels::Lookup {
    return texels::locate(textures, in.uv, in.uv_bounds, in.ids.x);
}

fn fetch_texel(at: texels::Lookup, cell: u32) -> vec4<f32> {
    return texels::fetch(textures, texture_sampler, at, cell);
}

// Square texels with edges one pixel soft, which never come from beyond the quad's own part of the texture.
fn sample_texture(in: Varyings) -> vec4<f32> {
    return fetch_texel(locate_texel(in), in.ids.x);
}

fn blend_corners(bytes: u32, within_quad: vec2<f32>) -> f32 {
    let values = unpack4x8unorm(bytes);
    let rows = mix(values.xz, values.yw, saturate(within_quad.x));
    return mix(rows.x, rows.y, saturate(within_quad.y));
}

// The levels of red, green and blue block light, in 0..1.
fn block_light_rgb(in: Varyings) -> vec3<f32> {
    return vec3(
        blend_corners(in.corners.x, in.within_quad),
        blend_corners(in.corners.y, in.within_quad),
        blend_corners(in.corners.z, in.within_quad),
    );
}

fn brightest(rgb: vec3<f32>) -> f32 {
    return max(rgb.r, max(rgb.g, rgb.b));
}

#ifdef VOXEL_BEARINGS
// From x to the right of the texture, y to its top, and z out of the face.
fn texture_to_world(in: Varyings, normal: vec3<f32>) -> vec3<f32> {
    let axes = mat3x3(unpack4x8snorm(in.bearings.x).xyz, unpack4x8snorm(in.bearings.y).xyz, in.world_normal);
    return normalize(axes * normal);
}
#endif

// The same point, with the land's patches of colour in its paint and its tint.
fn varied(in: Varyings) -> Varyings {
    var out = in;
#ifdef VOXEL_VARIATION
#ifndef PREPASS_PIPELINE
    if (in.ids.y & quads::VARIES) != 0u {
        let here = patterns::patches(in.pattern_position);
        let warming = vec3(1.0, 0.1, -0.6) * (here.y * voxel_lighting.hue_variation);
        // Plants go from lush to dry, where rock only hints at it.
        let is_tinted = ((in.ids.y >> quads::TINT_SHIFT) & 3u) != 0u;
        out.tint *= exp2(warming * f32(is_tinted));
        out.paint *= vec4(exp2(warming * 0.2 + here.x * voxel_lighting.brightness_variation), 1.0);
    }
#endif
#endif
    return out;
}

// Whether a point is where a hull keeps the sea out. `render/holds.rs` has the layout.
fn is_in_hold(point: vec4<f32>) -> bool {
    for (var row = 1u; row < 3u * u32(voxel_lighting.holds[0].x); row += 3u) {
        let x = dot(voxel_lighting.holds[row], point);
        let y = dot(voxel_lighting.holds[row + 1u], point);
        let z = dot(voxel_lighting.holds[row + 2u], point);
        if all(abs(vec3(x, y, z)) <= vec3(1.0)) {
            return true;
        }
    }
    return false;
}

// Discards the holes of a cutout, and the sea in a hull.
fn sample_surface(point: Varyings) -> Surface {
    let in = varied(point);
    let lookup = locate_texel(in);
    let texel = fetch_texel(lookup, in.ids.x);
    var out = Surface(vec4(texel.rgb * in.paint.rgb * in.tint, 1.0), in.world_normal, 1.0, 0.1, in.paint.a, 0.0, 0.0, 1.0);
    out.sky_light = blend_corners(in.corners.w, in.within_quad);
    out.block_light = brightest(block_light_rgb(in));
    out.openness = blend_corners(in.ids.w, in.within_quad);
#ifdef VOXEL_OPAQUE
    if (in.ids.y & quads::HAS_HOLES) == 0u {
        // Alpha is free here, and says how much of the tint a texel takes.
        out.color = vec4(texel.rgb * in.paint.rgb * mix(vec3(1.0), in.tint, saturate(texel.a * 2.0 - 1.0)), 1.0);
    } else if is_horizon(in) {
        // Stands in for the shade between leaves.
        out.color = vec4(out.color.rgb * 0.9, 1.0);
    }
#else ifdef VOXEL_CUTOUT
    if texel.a < 0.5 {
        discard;
    }
#else
#ifndef PREPASS_PIPELINE
    if is_fluid(in) && is_in_hold(in.world_position) {
        discard;
    }
#endif
    out.color.a = texel.a;
    out.perceptual_roughness = 0.2;
    out.reflectance = 0.35;
#endif
#ifdef VOXEL_MAPS
    if (in.ids.y & quads::HAS_RELIEF) != 0u {
        let relief = fetch_texel(lookup, in.ids.x + 1u);
        let lean = relief.xy * 2.0 - 1.0;
        out.normal = texture_to_world(in, vec3(lean, sqrt(max(1.0 - dot(lean, lean), 1e-4))));
        // Alpha says whether there is a roughness map.
        out.perceptual_roughness = mix(out.perceptual_roughness, relief.z, relief.a);
        out.reflectance = mix(out.reflectance, mix(0.5, 0.1, relief.z), relief.a);
    }
#endif
#ifdef VOXEL_WATER
#ifndef PREPASS_PIPELINE
    let footprint = length(fwidth(in.pattern_position.xz));
    if (in.ids.y & quads::OPEN_WATER) != 0u {
        let slope = patterns::ripples(in.pattern_position, time(), footprint) * voxel_lighting.ripples;
        out.normal = normalize(out.normal - in.world_normal + texture_to_world(in, vec3(-slope.x, slope.y, 1.0)));
        // Ripples that are too far to see still spread the sun's highlight.
        out.perceptual_roughness = mix(0.1, 0.3, saturate(footprint));
        out.color = water::deepened(voxel_lighting, out.color, in.position);
    }
#endif
#endif
    return out;
}

fn sample_finish(in: Varyings) -> Finish {
#ifdef VOXEL_MAPS
    let lookup = locate_texel(in);
    if (in.ids.y & quads::HAS_FINISH) != 0u {
        let texel = fetch_texel(lookup, in.ids.x + 1u + u32((in.ids.y & quads::HAS_RELIEF) != 0u));
        return Finish(texel.a, texel.rgb * in.paint.rgb);
    }
#endif
    return Finish(0.0, vec3(0.0));
}

#ifndef PREPASS_PIPELINE
// The final colour, with light and fog.
fn shade_surface(in: Varyings, surface: Surface) -> vec4<f32> {
    return shade_with_finish(in, surface, sample_finish(in));
}

// The same, with a metal and a glow of the caller's choice.
fn shade_with_finish(in: Varyings, surface: Surface, finish: Finish) -> vec4<f32> {
    var pbr = pbr_types::pbr_input_new();
    pbr.flags = mesh[in.ids.z].flags;
    pbr.frag_coord = in.position;
    pbr.world_position = in.world_position;
    pbr.world_normal = in.world_normal;
    pbr.is_orthographic = is_orthographic();
    pbr.N = normalize(surface.normal);
    pbr.V = pbr_functions::calculate_view(in.world_position, pbr.is_orthographic);
    pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    // Part of the occlusion darkens direct light too, or corners would vanish in the sun.
    pbr.material.base_color = vec4(surface.color.rgb * mix(1.0, surface.openness, 0.6), surface.color.a);
    pbr.material.perceptual_roughness = surface.perceptual_roughness;
    pbr.material.reflectance = vec3(surface.reflectance);
    pbr.material.metallic = finish.metallic;
    pbr.diffuse_occlusion = vec3(mix(1.0, surface.openness, 0.7));
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#ifndef VOXEL_TRANSLUCENT
    let ssao = textureLoad(screen_space_ambient_occlusion_texture, vec2<i32>(in.position.xy), 0).r;
    pbr.diffuse_occlusion = min(pbr.diffuse_occlusion, ssao_multibounce(ssao, surface.color.rgb));
#endif
#endif
    // Each colour stays as far below the brightest as it was, whatever a game's shader has made of that.
    let rgb = block_light_rgb(in);
    var block_levels = surface.block_light - (brightest(rgb) - rgb);
    var voxel = Lighting(voxel_lighting.sky, voxel_lighting.minimum, voxel_lighting.block, voxel_lighting.glow);
    var mirrored = vec3(0.0);
#ifdef VOXEL_MAPS
    if (in.ids.y & quads::HAS_RELIEF) != 0u {
        // Block light has no direction, but it comes from where it is brighter. Bumps that face there gain up to three levels.
        let facing_light = dot(pbr.N - in.world_normal, unpack4x8snorm(in.bearings.z).xyz);
        block_levels += facing_light * clamp(block_levels, vec3(0.0), vec3(0.2));
        let gloss = (1.0 - surface.perceptual_roughness) * (1.0 - surface.perceptual_roughness);
        mirrored = reflections::surroundings(voxel_lighting, pbr) * (gloss * brightness(surface.sky_light));
        // A metal shows that in place of the even sky.
        voxel.sky *= 1.0 - gloss * finish.metallic;
    }
#endif
    var color = apply_voxel_lighting(pbr, voxel, surface.sky_light, block_levels) + vec4(mirrored, 0.0);

    // Bright texels glow most, so a torch's flame outshines its stick.
    let heat = brightest(surface.color.rgb);
    let glow = surface.color.rgb * surface.emission * (0.3 + 1.7 * heat) + 2.0 * finish.emissive;
    color += vec4(glow * voxel_lighting.glow * view.exposure, 0.0);

#ifdef VOXEL_TRANSLUCENT
    if is_fluid(in) {
        var sheen = reflections::fluid_sheen(pbr, color.a, voxel_lighting.sky);
#ifdef VOXEL_WATER
        if (in.ids.y & quads::OPEN_WATER) != 0u {
            sheen = reflections::open_water_sheen(voxel_lighting, pbr, color.a, sheen);
        }
#endif
        color = reflections::with_sheen(color.rgb, sheen, brightness(surface.sky_light));
    }
#endif
    color = pbr_functions::main_pass_post_lighting_processing(pbr, color);
#ifdef VOXEL_TRANSLUCENT
#ifdef OIT_ENABLED
    oit_draw(in.position, color);
    discard;
#endif
#endif
    return color;
}
#endif

#ifdef PREPASS_FRAGMENT
fn prepass_output(in: Varyings, surface: Surface) -> FragmentOutput {
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    out.normal = vec4(normalize(surface.normal) * 0.5 + 0.5, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    let now = view.unjittered_clip_from_world * in.world_position;
    let before = previous_view_uniforms.clip_from_world * in.previous_world_position;
    out.motion_vector = (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = in.unclipped_depth;
#endif
    return out;
}
#endif
