// The entry points of the terrain material, for the main pass, the prepasses and shadows.
#import bevy_strata::terrain
#import bevy_strata::terrain::Varyings
#ifdef PREPASS_FRAGMENT
#import bevy_pbr::prepass_io::FragmentOutput
#endif

@vertex
fn vertex(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> Varyings {
    return terrain::place_vertex(terrain::pull_vertex(vertex_index, instance_index));
}

#ifndef PREPASS_PIPELINE
@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    return terrain::shade_surface(in, terrain::sample_surface(in));
}
#else ifdef PREPASS_FRAGMENT
@fragment
fn fragment(in: Varyings) -> FragmentOutput {
    return terrain::prepass_output(in, terrain::sample_surface(in));
}
#else
// Only depth is written, and cutouts need their holes in it.
@fragment
fn fragment(in: Varyings) {
    let surface = terrain::sample_surface(in);
}
#endif
