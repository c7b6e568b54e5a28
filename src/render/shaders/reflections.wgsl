// The sky, as polished blocks and fluids mirror it.
#define_import_path bevy_strata::reflections

#import bevy_pbr::{mesh_view_bindings::view, pbr_functions, pbr_types}
#import bevy_strata::look::{Look, sky_toward}

// How a fluid's surface looks from the eye's angle.
struct Sheen {
    opacity: f32,
    // The share of the light that comes from `sky`.
    mirrored: f32,
    sky: vec3<f32>,
}

// What a polished surface mirrors: the sky, and below the horizon some dull ground.
fn surroundings(settings: Look, pbr: pbr_types::PbrInput) -> vec3<f32> {
    let ray = reflect(-pbr.V, pbr.N);
    let ground = settings.sky * (0.6 * view.exposure);
    let blur = 0.05 + pbr.material.perceptual_roughness;
    let seen = mix(ground, sky_toward(settings, ray), saturate(0.5 + ray.y / blur));
    let material = pbr.material;
    let head_on = pbr_functions::calculate_F0(material.base_color.rgb, material.metallic, material.reflectance);
    let grazing = pow(clamp(1.0 - dot(pbr.N, pbr.V), 1e-6, 1.0), 5.0);
    return seen * mix(head_on, vec3(1.0), grazing) * pbr.diffuse_occlusion;
}

fn facing(pbr: pbr_types::PbrInput) -> f32 {
    return saturate(dot(pbr.N, pbr.V));
}

// At a low angle the eye looks through more of a fluid, and sees the sky mirrored in it.
fn fluid_sheen(pbr: pbr_types::PbrInput, alpha: f32, even_sky: vec3<f32>) -> Sheen {
    let opacity = 1.0 - pow(max(1.0 - alpha, 1e-4), 1.0 / (0.25 + 0.75 * facing(pbr)));
    return Sheen(opacity, 0.6 * pow(1.0 - facing(pbr), 5.0), even_sky * vec3(0.9, 1.4, 2.2) * view.exposure);
}

// What `VoxelWater` makes of the `plain` sheen of a fluid's top.
fn open_water_sheen(settings: Look, pbr: pbr_types::PbrInput, alpha: f32, plain: Sheen) -> Sheen {
    var out = plain;
    let ray = reflect(-pbr.V, pbr.N);
    // A ray that a ripple turns down meets the next one, and goes up after all.
    out.sky = sky_toward(settings, vec3(ray.x, abs(ray.y), ray.z));
    out.mirrored = settings.reflection * mix(0.04, 1.0, pow(1.0 - facing(pbr), 5.0));
#ifdef DEPTH_PREPASS
    // The depth was measured along the ray, so it has the angle in it.
    out.opacity = alpha;
#endif
    return out;
}

fn with_sheen(color: vec3<f32>, sheen: Sheen, sky_brightness: f32) -> vec4<f32> {
    let alpha = mix(sheen.opacity, 1.0, sheen.mirrored);
    return vec4(mix(color * sheen.opacity, sheen.sky * sky_brightness, sheen.mirrored) / max(alpha, 1e-4), alpha);
}
