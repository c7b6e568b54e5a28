// Combines voxel light with Bevy's lights.
//
// Shadow maps end somewhere, and `apply_pbr_lighting` has no input that dims the sun in a cave. Taking the sun out of its
// result would inline the shadow filter twice, which is slow to compile on DirectX 12. So Bevy's parts are summed here.
#define_import_path bevy_strata::lighting

#import bevy_pbr::{
    ambient,
    clustered_forward,
    clustered_forward::ClusterableObjectIndexRanges,
    lighting,
    lighting::{LAYER_BASE, LAYER_CLEARCOAT, LightingInput},
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::{lights, view},
    pbr_functions,
    pbr_types::PbrInput,
}
#import bevy_strata::direct::{Side, lamplight, sunlight, view_depth}
#ifdef ENVIRONMENT_MAP
#import bevy_pbr::environment_map
#endif
#ifdef IRRADIANCE_VOLUME
#import bevy_pbr::irradiance_volume
#endif
#ifdef STANDARD_MATERIAL_DIFFUSE_OR_SPECULAR_TRANSMISSION
#import bevy_strata::transmitted::light_through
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

// The side that is seen, as Bevy's lights take it.
fn front_surface(in: PbrInput) -> LightingInput {
    let roughness = in.material.perceptual_roughness;
    let facing = max(dot(in.N, in.V), 0.0001);
    var surface: LightingInput;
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
    return surface;
}

// From ambient light and light probes, dimmed by `openness`, and from a lightmap.
fn indirect_light(in: PbrInput, surface: LightingInput, cluster: ClusterableObjectIndexRanges, openness: f32) -> vec3<f32> {
    let occlusion = in.diffuse_occlusion * openness;
    var probes = cluster;
    var sum = vec3(0.0);
    // Only the best source gives diffuse light: a lightmap, an irradiance volume, or an environment map.
    var has_diffuse = false;
    var takes_ambient = true;
#ifdef LIGHTMAP
    sum += in.lightmap_light * surface.diffuse_color;
    has_diffuse = true;
    takes_ambient = lights.ambient_light_affects_lightmapped_meshes != 0u;
#else ifdef IRRADIANCE_VOLUME
    sum += irradiance_volume::irradiance_volume_light(surface.P, in.N, &probes) * surface.diffuse_color * occlusion;
    has_diffuse = true;
#endif
#ifdef ENVIRONMENT_MAP
    var mirror = surface;
#ifdef STANDARD_MATERIAL_ANISOTROPY
    pbr_functions::bend_normal_for_anisotropy(&mirror);
#endif
    let mirrored = environment_map::environment_map_light(&mirror, &probes, has_diffuse);
    sum += mirrored.diffuse * occlusion + mirrored.specular * (in.specular_occlusion * openness);
#endif
    if takes_ambient {
        let material = in.material;
        sum += ambient::ambient_light(
            in.world_position,
            in.N,
            in.V,
            surface.layers[LAYER_BASE].NdotV,
            surface.diffuse_color,
            pbr_functions::calculate_F0(material.base_color.rgb, material.metallic, material.reflectance),
            material.perceptual_roughness,
            occlusion,
        );
    }
    return sum;
}

fn emitted_light(in: PbrInput) -> vec3<f32> {
    let material = in.material;
    var emitted = material.emissive.rgb * material.base_color.a;
#ifdef STANDARD_MATERIAL_CLEARCOAT
    emitted *= 1.0 - material.clearcoat * lighting::F_Schlick(0.04, 1.0, max(dot(in.clearcoat_N, in.V), 0.0001));
#endif
    return emitted * mix(1.0, view.exposure, material.emissive.a);
}

// With both shares at 1, this is the result of `apply_pbr_lighting`.
fn bevy_light(in: PbrInput, sun_share: f32, openness: f32) -> vec3<f32> {
    let depth = view_depth(in.world_position);
    let cluster_index = clustered_forward::view_fragment_cluster_index(in.frag_coord.xy, depth, in.is_orthographic);
    let cluster = clustered_forward::unpack_clusterable_object_index_ranges(cluster_index);
    let receives_shadows = (in.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u;
    let front = Side(in.world_position, in.world_normal, in.frag_coord.xy, depth, receives_shadows, true);
    var surface = front_surface(in);

    var sum = lamplight(front, &surface, cluster) + sunlight(front, &surface, sun_share);
    sum += indirect_light(in, surface, cluster, openness);
#ifdef STANDARD_MATERIAL_DIFFUSE_OR_SPECULAR_TRANSMISSION
    sum += light_through(in, front, cluster, sun_share, openness);
#endif
    let color = vec4(sum * view.exposure + emitted_light(in), 1.0);
    return clustered_forward::cluster_debug_visualization(color, depth, in.is_orthographic, cluster, cluster_index).rgb;
}

// Takes the place of Bevy's `apply_pbr_lighting`. `sky` and `block` are light levels in 0..1.
fn apply_voxel_lighting(in: PbrInput, voxel: Lighting, sky: f32, block: vec3<f32>) -> vec4<f32> {
    let openness = brightness(sky);
    var color = bevy_light(in, smoothstep(0.15, 0.9, sky), openness);

    // Faces differ by direction even with no sun, so that shapes can be read.
    let exposure_to_sky = 0.75 + 0.25 * in.N.y - 0.12 * in.N.x * in.N.x;
    let from_sky = (voxel.sky * openness + voxel.minimum) * exposure_to_sky;
    let from_blocks = block_illumination(voxel, block) * (0.5 + 0.5 * exposure_to_sky);
    // Metals have no diffuse colour, but would mirror these surroundings.
    let reflected = diffuse_color(in) + in.material.base_color.rgb * in.material.metallic;
    color += reflected * in.diffuse_occlusion * (from_sky + from_blocks) * view.exposure;
    return vec4(color, in.material.base_color.a);
}
