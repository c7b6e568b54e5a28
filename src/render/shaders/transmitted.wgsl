// The light that comes through a material, as Bevy has it, with the sky's share dimmed.
#define_import_path bevy_strata::transmitted

#import bevy_pbr::{
    ambient,
    clustered_forward::ClusterableObjectIndexRanges,
    lighting,
    lighting::{LAYER_BASE, LightingInput},
    mesh_types::MESH_FLAGS_TRANSMITTED_SHADOW_RECEIVER_BIT,
    pbr_functions,
    pbr_types,
    pbr_types::PbrInput,
}
#import bevy_render::maths::E
#import bevy_strata::direct::{Side, lamplight, sunlight}
#ifdef ENVIRONMENT_MAP
#import bevy_pbr::environment_map
#endif
#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
#import bevy_pbr::transmission
#endif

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

// As Bevy describes the far side: matte, and with no reflection of its own.
fn back_surface(in: PbrInput) -> LightingInput {
    var back: LightingInput;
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
    return back;
}

#ifdef ENVIRONMENT_MAP
// The environment map as it is seen from the far side.
fn environment_behind(in: PbrInput, cluster: ClusterableObjectIndexRanges) -> environment_map::EnvironmentMapLight {
    let material = in.material;
    var back: LightingInput;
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
    var probes = cluster;
    return environment_map::environment_map_light(&back, &probes, false);
}
#endif

#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
// The picture behind the surface, with `fallback` wherever the picture does not have it.
fn refracted(in: PbrInput, depth: f32, fallback: vec3<f32>) -> vec3<f32> {
    let material = in.material;
    let clear_color = material.base_color.rgb * material.specular_transmission;
    return transmission::specular_transmissive_light(
        in.world_position,
        in.frag_coord.xyz,
        depth,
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

// Only `sun_share` of directional light arrives, and `openness` of ambient light and environment maps.
fn light_through(in: PbrInput, front: Side, cluster: ClusterableObjectIndexRanges, sun_share: f32, openness: f32) -> vec3<f32> {
    var sum = vec3(0.0);
#ifdef STANDARD_MATERIAL_DIFFUSE_TRANSMISSION
    let receives_shadows = front.receives_shadows && (in.flags & MESH_FLAGS_TRANSMITTED_SHADOW_RECEIVER_BIT) != 0u;
    let back = Side(far_side(in), -front.normal, front.pixel, front.depth, receives_shadows, false);
    var surface = back_surface(in);
    sum += lamplight(back, &surface, cluster) + sunlight(back, &surface, sun_share);
    sum += ambient::ambient_light(back.position, -in.N, -in.V, 1.0, scattered_color(in), vec3(0.0), 1.0, vec3(1.0)) * openness;
#endif
    var fallback = vec3(0.0);
#ifdef ENVIRONMENT_MAP
    let behind = environment_behind(in, cluster);
    sum += behind.diffuse * scattered_color(in) * openness;
    fallback = behind.specular * openness;
#endif
#ifdef STANDARD_MATERIAL_SPECULAR_TRANSMISSION
    // What the picture shows has had voxel light applied already.
    sum += refracted(in, front.depth, fallback);
#endif
    return sum * unabsorbed(in);
}
