// The sky's share of the light that Bevy lets through a material. Bevy applies no occlusion to it.
#define_import_path bevy_strata::transmitted

#import bevy_pbr::{
    ambient,
    clustered_forward,
    lighting,
    lighting::LAYER_BASE,
    mesh_types::{MESH_FLAGS_SHADOW_RECEIVER_BIT, MESH_FLAGS_TRANSMITTED_SHADOW_RECEIVER_BIT},
    mesh_view_bindings::{lights, view},
    mesh_view_types,
    pbr_functions,
    pbr_types,
    pbr_types::PbrInput,
    shadows,
}
#import bevy_render::maths::E
#ifdef ENVIRONMENT_MAP
#import bevy_pbr::environment_map
#endif
#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
#import bevy_pbr::transmission
#endif

fn view_depth(in: PbrInput) -> f32 {
    return (view.view_from_world * in.world_position).z;
}

fn far_side(in: PbrInput) -> vec4<f32> {
    return in.world_position - vec4(in.world_normal, 0.0) * in.material.thickness;
}

fn scattered_color(in: PbrInput) -> vec3<f32> {
    let material = in.material;
    let entering = (1.0 - material.metallic) * (1.0 - material.specular_transmission);
    return material.base_color.rgb * entering * material.diffuse_transmission;
}

// The share of light that the inside of the material does not absorb.
fn unabsorbed(in: PbrInput) -> vec3<f32> {
    var share = vec3(1.0);
#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
    if (in.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ATTENUATION_ENABLED_BIT) != 0u {
        let extinction = pow(1.0 - in.material.attenuation_color.rgb, vec3<f32>(E)) / in.material.attenuation_distance;
        share = exp(-in.material.thickness * extinction);
    }
#endif
    return share;
}

// From directional lights behind the surface.
fn sunlight_through(in: PbrInput) -> vec3<f32> {
    var sum = vec3(0.0);
#ifdef STANDARD_MATERIAL_DIFFUSE_TRANSMISSION
    // As Bevy describes the far side: matte, and with no reflection of its own.
    var back: lighting::LightingInput;
    back.layers[LAYER_BASE].NdotV = 1.0;
    back.layers[LAYER_BASE].N = -in.N;
    back.layers[LAYER_BASE].perceptual_roughness = 1.0;
    back.layers[LAYER_BASE].roughness = 1.0;
    back.P = far_side(in).xyz;
    back.V = -in.V;
    back.diffuse_color = scattered_color(in);
    back.F_ab = vec2(0.1);
#ifdef STANDARD_MATERIAL_ANISOTROPY
    back.anisotropy = in.anisotropy_strength;
    back.Ta = in.anisotropy_T;
    back.Ba = in.anisotropy_B;
#endif
    let receiver = MESH_FLAGS_SHADOW_RECEIVER_BIT | MESH_FLAGS_TRANSMITTED_SHADOW_RECEIVER_BIT;
    for (var light = 0u; light < lights.n_directional_lights; light++) {
        let sun_flags = lights.directional_lights[light].flags;
        let casts = (sun_flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u;
        var shadow = 1.0;
        if casts && (in.flags & receiver) == receiver {
            shadow = shadows::fetch_directional_shadow(light, far_side(in), -in.world_normal, view_depth(in), in.frag_coord.xy);
        }
#ifdef LIGHTMAP
        let diffuses = (sun_flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_AFFECTS_LIGHTMAPPED_MESH_DIFFUSE_BIT) != 0u;
#else
        let diffuses = true;
#endif
        sum += lighting::directional_light(light, &back, diffuses) * shadow;
    }
#endif
    return sum * unabsorbed(in) * view.exposure;
}

#ifdef ENVIRONMENT_MAP
// The environment map as it is seen from the far side.
fn environment_behind(in: PbrInput) -> environment_map::EnvironmentMapLight {
    let material = in.material;
    var back: lighting::LightingInput;
    back.layers[LAYER_BASE].NdotV = 1.0;
    back.layers[LAYER_BASE].N = -in.N;
    back.layers[LAYER_BASE].R = -normalize(in.V + refract(in.V, -in.N, 1.0 / material.ior) * material.thickness);
    back.layers[LAYER_BASE].perceptual_roughness = material.perceptual_roughness;
    back.layers[LAYER_BASE].roughness = lighting::perceptualRoughnessToRoughness(material.perceptual_roughness);
    back.P = in.world_position.xyz;
    back.V = in.V;
    back.diffuse_color = vec3(1.0);
    back.F0_dielectric = vec3(1.0);
    back.F_ab = vec2(0.1);
    let cluster = clustered_forward::view_fragment_cluster_index(in.frag_coord.xy, view_depth(in), in.is_orthographic);
    var probes = clustered_forward::unpack_clusterable_object_index_ranges(cluster);
    return environment_map::environment_map_light(&back, &probes, false);
}
#endif

#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
// The picture behind the surface, with `fallback` wherever the picture does not have it.
fn refracted(in: PbrInput, fallback: vec3<f32>) -> vec3<f32> {
    let material = in.material;
    let clear_color = material.base_color.rgb * material.specular_transmission;
    return transmission::specular_transmissive_light(
        in.world_position,
        in.frag_coord.xyz,
        view_depth(in),
        in.N,
        in.V,
        pbr_functions::calculate_F0(material.base_color.rgb, material.metallic, material.reflectance),
        material.ior,
        material.thickness,
        material.perceptual_roughness,
        clear_color,
        fallback * clear_color,
    );
}
#endif

// From ambient light and environment maps behind the surface.
fn surroundings_through(in: PbrInput) -> vec3<f32> {
    var sum = vec3(0.0);
#ifdef STANDARD_MATERIAL_DIFFUSE_TRANSMISSION
    sum += ambient::ambient_light(far_side(in), -in.N, -in.V, 1.0, scattered_color(in), vec3(0.0), 1.0, vec3(1.0));
#endif
#ifdef ENVIRONMENT_MAP
    let behind = environment_behind(in);
    sum += behind.diffuse * scattered_color(in);
#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
    // What the picture shows has had voxel light applied already, so only the fallback counts.
    sum += refracted(in, behind.specular) - refracted(in, vec3(0.0));
#endif
#endif
    return sum * unabsorbed(in) * view.exposure;
}
