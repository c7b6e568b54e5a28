// Waving leaves and rippling water, for the `custom_shader` example.
#import bevy_strata::terrain
#import bevy_strata::terrain::{Varyings, Vertex}

// Its x and z are the wind, in blocks of sway.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> wind: vec4<f32>;

// It depends on position alone, so that quads which share a corner move together.
fn sway(corner: Vertex, time: f32) -> vec3<f32> {
    let at = corner.world_position;
    let gust = sin(time * 1.7 + at.x * 0.6 + at.z * 0.4) + 0.4 * sin(time * 3.1 + at.y * 1.3 + at.z);
    if terrain::is_plant(corner.varyings) {
        return wind.xyz * gust * corner.height_in_block;
    }
    let is_near_leaves = terrain::is_foliage(corner.varyings) && !terrain::is_horizon(corner.varyings);
    return wind.xyz * gust * select(0.0, 0.4, is_near_leaves);
}

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> Varyings {
    var corner = terrain::pull_vertex(vertex_index, instance_index);
    corner.previous_world_position += sway(corner, terrain::previous_time());
    corner.world_position += sway(corner, terrain::time());
    return terrain::place_vertex(corner);
}

#ifndef PREPASS_PIPELINE
@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    var surface = terrain::sample_surface(in);
    if terrain::is_fluid(in) {
        let at = in.world_position.xz;
        let time = terrain::time();
        let slope = cos(at * 2.3 + at.yx * 0.9 + time * 2.0) + 0.6 * cos(at.yx * 3.7 - at * 1.7 - time * 2.9);
        surface.normal += vec3(slope.x, 0.0, slope.y) * 0.06;
    }
    return terrain::shade_surface(in, surface);
}
#endif
