// The vertices of a `BlockModel`, in every pass. Its tag has a byte each for sky, red, green and blue light.
#import bevy_pbr::mesh_functions::get_tag
#import bevy_strata::{props, terrain}
#import bevy_strata::{props::MeshVertex, terrain::Varyings}

@vertex
fn vertex(in: MeshVertex) -> Varyings {
    var out = props::to_terrain_vertex(in);
    let levels = (vec4(get_tag(in.instance_index)) >> vec4(8u, 16u, 24u, 0u)) & vec4(255u);
    // The same byte for all four corners.
    out.varyings.corners = levels * 0x01010101u;
#ifdef PREPASS_PIPELINE
#ifdef VOXEL_TRANSLUCENT
    // Glass casts no shadow in the world either.
    out.is_hidden = true;
#endif
#endif
    return terrain::place_vertex(out);
}
