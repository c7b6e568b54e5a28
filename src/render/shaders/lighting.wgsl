// Combines voxel light with Bevy's lights.
#define_import_path bevy_strata::lighting

#import bevy_pbr::{
    lighting,
    lighting::{LAYER_BASE, LAYER_CLEARCOAT},
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{contact_shadows_settings, lights, view},
    mesh_view_types::{DIRECTIONAL_LIGHT_FLAGS_CONTACT_SHADOWS_ENABLED_BIT, DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT},
    pbr_functions,
    pbr_types::PbrInput,
    shadows,
}
#ifdef LIGHTMAP
#import bevy_pbr::mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_AFFECTS_LIGHTMAPPED_MESH_DIFFUSE_BIT
#endif
#ifdef STANDARD_MATERIAL_DIFFUSE_OR_SPECULAR_TRANSMISSION
#import bevy_strata::transmitted::{sunlight_through, surroundings_through}
#endif

// `VoxelLighting`, with each colour multiplied by its brightness.
struct Lighting {
    sky: vec3<f32>,
    minimum: f32,
    block: vec3<f32>,
    glow: f32,
}

// From a light level in 0..1. Each of the 15 steps takes a fifth off.
fn brightness(level: f32) -> f32 {
    let darkest = pow(0.8, 15.0);
    return max(pow(0.8, 15.0 * (1.0 - level)) - darkest, 0.0) / (1.0 - darkest);
}

// From the levels of red, green and blue. Only what all three share takes the colour of white block light, or a blue
// lamp would be dim wherever torches are warm.
fn block_illumination(voxel: Lighting, levels: vec3<f32>) -> vec3<f32> {
    let rgb = vec3(brightness(levels.r), brightness(levels.g), brightness(levels.b));
    let white = min(rgb.r, min(rgb.g, rgb.b));
    return voxel.block * white + voxel.glow * (rgb - white);
}

fn diffuse_color(in: PbrInput) -> vec3<f32> {
    let material = in.material;
    return pbr_functions::calculate_diffuse_color(
        material.base_color.rgb,
        material.metallic,
        material.specular_transmission,
        material.diffuse_transmission,
    );
}

// The part of Bevy's result that is directional light reflected by the surface.
fn sunlight(in: PbrInput) -> vec3<f32> {
    let roughness = in.material.perceptual_roughness;
    let facing = max(dot(in.N, in.V), 0.0001);
    var surface: lighting::LightingInput;
    surface.layers[LAYER_BASE].NdotV = facing;
    surface.layers[LAYER_BASE].N = in.N;
    surface.layers[LAYER_BASE].R = reflect(-in.V, in.N);
    surface.layers[LAYER_BASE].perceptual_roughness = roughness;
    surface.layers[LAYER_BASE].roughness = lighting::perceptualRoughnessToRoughness(roughness);
    surface.P = in.world_position.xyz;
    surface.V = in.V;
    surface.diffuse_color = diffuse_color(in);
    surface.metallic = in.material.metallic;
    surface.F0_dielectric = pbr_functions::calculate_F0_dielectric(in.material.reflectance);
    surface.F0_metallic = in.material.base_color.rgb;
    surface.F_ab = lighting::F_AB(roughness, facing);
#ifdef STANDARD_MATERIAL_CLEARCOAT
    let coat_roughness = in.material.clearcoat_perceptual_roughness;
    surface.layers[LAYER_CLEARCOAT].NdotV = max(dot(in.clearcoat_N, in.V), 0.0001);
    surface.layers[LAYER_CLEARCOAT].N = in.clearcoat_N;
    surface.layers[LAYER_CLEARCOAT].R = reflect(-in.V, in.clearcoat_N);
    surface.layers[LAYER_CLEARCOAT].perceptual_roughness = coat_roughness;
    surface.layers[LAYER_CLEARCOAT].roughness = lighting::perceptualRoughnessToRoughness(coat_roughness);
    surface.clearcoat_strength = in.material.clearcoat;
#endif
#ifdef STANDARD_MATERIAL_ANISOTROPY
    surface.anisotropy = in.anisotropy_strength;
    surface.Ta = in.anisotropy_T;
    surface.Ba = in.anisotropy_B;
#endif
    let depth = (view.view_from_world * in.world_position).z;
    var sum = vec3(0.0);
    for (var light = 0u; light < lights.n_directional_lights; light++) {
        var shadow = 1.0;
        let casts = (lights.directional_lights[light].flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
        if casts && (in.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u {
            shadow = shadows::fetch_directional_shadow(light, in.world_position, in.world_normal, depth, in.frag_coord.xy);
        }
#ifdef CONTACT_SHADOWS
#ifdef DEPTH_PREPASS
        let steps = contact_shadows_settings.linear_steps;
        let sun = lights.directional_lights[light];
        let touches = steps > 0u && (sun.flags & DIRECTIONAL_LIGHT_FLAGS_CONTACT_SHADOWS_ENABLED_BIT) != 0u;
        if touches && (in.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u && shadow > 0.0 {
            let from_point = in.world_position.xyz;
            shadow *= pbr_functions::calculate_contact_shadow(from_point, in.frag_coord.xy, sun.direction_to_light, steps);
        }
#endif
#endif
#ifdef LIGHTMAP
        let diffuses = (lights.directional_lights[light].flags & DIRECTIONAL_LIGHT_FLAGS_AFFECTS_LIGHTMAPPED_MESH_DIFFUSE_BIT) != 0u;
#else
        let diffuses = true;
#endif
        sum += lighting::directional_light(light, &surface, diffuses) * shadow;
    }
    return sum * view.exposure;
}

// Takes the place of Bevy's `apply_pbr_lighting`. `sky` and `block` are light levels in 0..1.
fn apply_voxel_lighting(in: PbrInput, voxel: Lighting, sky: f32, block: vec3<f32>) -> vec4<f32> {
    let openness = brightness(sky);
    var dimmed = in;
    dimmed.diffuse_occlusion *= openness;
    dimmed.specular_occlusion *= openness;
    let lit = pbr_functions::apply_pbr_lighting(dimmed);
    var color = lit.rgb;

    // Shadow maps end somewhere and Bevy has no input that dims the sun, so it is taken out again.
    let buried = 1.0 - smoothstep(0.15, 0.9, sky);
    if buried > 0.0 {
        color = max(color - sunlight(in) * buried, vec3(0.0));
    }
#ifdef STANDARD_MATERIAL_DIFFUSE_OR_SPECULAR_TRANSMISSION
    if openness < 1.0 {
        color = max(color - sunlight_through(in) * buried - surroundings_through(in) * (1.0 - openness), vec3(0.0));
    }
#endif

    // Faces differ by direction even with no sun, so that shapes can be read.
    let exposure_to_sky = 0.75 + 0.25 * in.N.y - 0.12 * in.N.x * in.N.x;
    let from_sky = (voxel.sky * openness + voxel.minimum) * exposure_to_sky;
    let from_blocks = block_illumination(voxel, block) * (0.5 + 0.5 * exposure_to_sky);
    // Metals have no diffuse colour, but would mirror these surroundings.
    let reflected = diffuse_color(in) + in.material.base_color.rgb * in.material.metallic;
    color += reflected * in.diffuse_occlusion * (from_sky + from_blocks) * view.exposure;
    return vec4(color, lit.a);
}
