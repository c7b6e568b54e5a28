// The colour of open water, by how much of it the eye looks through. It needs the depth prepass.
#define_import_path bevy_strata::water

#import bevy_pbr::view_transformations::{frag_coord_to_ndc, position_ndc_to_view}
#import bevy_strata::look::Look
#ifdef DEPTH_PREPASS
#import bevy_pbr::mesh_view_bindings::depth_prepass_texture
#endif

// The share of its opacity that a texture keeps where the water has no depth.
const SHORE_OPACITY: f32 = 0.45;

#ifdef DEPTH_PREPASS
// Depth is reversed. A pixel's farthest sample counts, or all that stands before the water would get a pale outline.
fn bed_depth(pixel: vec2<i32>) -> f32 {
    var depth = textureLoad(depth_prepass_texture, pixel, 0);
#ifdef MULTISAMPLED
    for (var index = 1; index < i32(textureNumSamples(depth_prepass_texture)); index++) {
        depth = min(depth, textureLoad(depth_prepass_texture, pixel, index));
    }
#endif
    return depth;
}
#endif

fn deepened(settings: Look, color: vec4<f32>, frag_coord: vec4<f32>) -> vec4<f32> {
#ifdef DEPTH_PREPASS
    let surface = frag_coord_to_ndc(frag_coord);
    // Where nothing was drawn the depth is 0, which is infinitely far.
    let bed = vec3(surface.xy, min(max(bed_depth(vec2<i32>(frag_coord.xy)), 1e-7), surface.z));
    let murk = 1.0 - exp(-distance(position_ndc_to_view(bed), position_ndc_to_view(surface)) / settings.clarity);
    return vec4(color.rgb * mix(settings.shallow, settings.deep, murk), mix(color.a * SHORE_OPACITY, 1.0, murk));
#else
    return color;
#endif
}
