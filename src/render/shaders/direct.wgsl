// The light of Bevy's lamps and suns on one side of a surface.
#define_import_path bevy_strata::direct

#import bevy_pbr::{
    clustered_forward,
    clustered_forward::ClusterableObjectIndexRanges,
    lighting,
    lighting::LightingInput,
    mesh_view_bindings::{clustered_lights, contact_shadows_settings, lights, view},
    mesh_view_types,
    pbr_functions,
    shadows,
}

// Where one side of a surface looks for its shadows.
struct Side {
    position: vec4<f32>,
    normal: vec3<f32>,
    pixel: vec2<f32>,
    depth: f32,
    receives_shadows: bool,
    // Only the side that is seen has contact shadows.
    is_front: bool,
}

fn view_depth(position: vec4<f32>) -> f32 {
    return (view.view_from_world * position).z;
}

// `shadow`, darkened by what the depth prepass has in the way of the light, if the light asks for that.
fn with_contact_shadow(shadow: f32, side: Side, to_light: vec3<f32>, is_wanted: bool) -> f32 {
#ifdef CONTACT_SHADOWS
#ifdef DEPTH_PREPASS
    let steps = contact_shadows_settings.linear_steps;
    if is_wanted && side.is_front && side.receives_shadows && steps > 0u && shadow > 0.0 {
        return shadow * pbr_functions::calculate_contact_shadow(side.position.xyz, side.pixel, to_light, steps);
    }
#endif
#endif
    return shadow;
}

fn with_contact_shadow_of_lamp(shadow: f32, side: Side, lamp: u32) -> f32 {
    let to_lamp = normalize(clustered_lights.data[lamp].position_radius.xyz - side.position.xyz);
    let is_wanted = lamp_has(lamp, mesh_view_types::POINT_LIGHT_FLAGS_CONTACT_SHADOWS_ENABLED_BIT);
    return with_contact_shadow(shadow, side, to_lamp, is_wanted);
}

fn lamp_has(lamp: u32, flag: u32) -> bool {
    return (clustered_lights.data[lamp].flags & flag) != 0u;
}

fn sun_has(sun: u32, flag: u32) -> bool {
    return (lights.directional_lights[sun].flags & flag) != 0u;
}

// A lightmap may hold a light's diffuse part already.
fn diffuses(affects_lightmapped: bool) -> bool {
#ifdef LIGHTMAP
    return affects_lightmapped;
#else
    return true;
#endif
}

// From point, spot and rectangular lights.
fn lamplight(side: Side, surface: ptr<function, LightingInput>, cluster: ClusterableObjectIndexRanges) -> vec3<f32> {
    let casts = mesh_view_types::POINT_LIGHT_FLAGS_SHADOWS_ENABLED_BIT;
    let affects_lightmapped = mesh_view_types::POINT_LIGHT_FLAGS_AFFECTS_LIGHTMAPPED_MESH_DIFFUSE_BIT;
    var sum = vec3(0.0);
    for (var index = cluster.first_point_light_index_offset; index < cluster.first_spot_light_index_offset; index++) {
        let lamp = clustered_forward::get_clusterable_object_id(index);
        var shadow = 1.0;
        if side.receives_shadows && lamp_has(lamp, casts) {
            shadow = shadows::fetch_point_shadow(lamp, side.position, side.normal, side.pixel);
        }
        shadow = with_contact_shadow_of_lamp(shadow, side, lamp);
        sum += lighting::point_light(lamp, surface, diffuses(lamp_has(lamp, affects_lightmapped)), true) * shadow;
    }
    for (var index = cluster.first_spot_light_index_offset; index < cluster.first_reflection_probe_index_offset; index++) {
        let lamp = clustered_forward::get_clusterable_object_id(index);
        var shadow = 1.0;
        if side.receives_shadows && lamp_has(lamp, casts) {
            let near = clustered_lights.data[lamp].shadow_map_near_z;
            shadow = shadows::fetch_spot_shadow(lamp, side.position, side.normal, near, side.pixel);
        }
        shadow = with_contact_shadow_of_lamp(shadow, side, lamp);
        sum += lighting::spot_light(lamp, surface, diffuses(lamp_has(lamp, affects_lightmapped))) * shadow;
    }
#ifdef AREA_LIGHT_LUTS
    for (var lamp = 0u; lamp < lights.n_rect_lights; lamp++) {
        sum += lighting::rect_light(lamp, surface, true);
    }
#endif
    return sum;
}

// From directional lights, of which only `share` arrives.
fn sunlight(side: Side, surface: ptr<function, LightingInput>, share: f32) -> vec3<f32> {
    var sum = vec3(0.0);
    let suns = select(0u, lights.n_directional_lights, share > 0.0);
    for (var sun = 0u; sun < suns; sun++) {
        var shadow = 1.0;
        if side.receives_shadows && sun_has(sun, mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) {
            shadow = shadows::fetch_directional_shadow(sun, side.position, side.normal, side.depth, side.pixel);
        }
        let touches = sun_has(sun, mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_CONTACT_SHADOWS_ENABLED_BIT);
        shadow = with_contact_shadow(shadow, side, lights.directional_lights[sun].direction_to_light, touches);

        let affects_lightmapped = sun_has(sun, mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_AFFECTS_LIGHTMAPPED_MESH_DIFFUSE_BIT);
        var light = lighting::directional_light(sun, surface, diffuses(affects_lightmapped));
#ifdef DIRECTIONAL_LIGHT_SHADOW_MAP_DEBUG_CASCADES
        light = shadows::cascade_debug_visualization(light, sun, side.depth);
#endif
        sum += light * shadow;
    }
    return sum * share;
}
