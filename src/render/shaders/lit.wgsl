// A standard material, lit by the voxel light in its mesh's tag.
#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_functions::get_tag,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions,
    pbr_types,
}
#import bevy_strata::lighting::{Lighting, apply_voxel_lighting}
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> voxel_lighting: Lighting;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
#ifdef VISIBILITY_RANGE_DITHER
    pbr_functions::visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    var pbr = pbr_input_from_standard_material(in, is_front);
    pbr.material.base_color = pbr_functions::alpha_discard(pbr.material, pbr.material.base_color);
    var color = pbr.material.base_color;
    if (pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        let levels = unpack4x8unorm(get_tag(in.instance_index));
        color = apply_voxel_lighting(pbr, voxel_lighting, levels.x, levels.yzw);
    }
    color = pbr_functions::main_pass_post_lighting_processing(pbr, color);
#ifdef OIT_ENABLED
    if (pbr.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS) != 0u {
        oit_draw(in.position, color);
        discard;
    }
#endif
    return color;
}
