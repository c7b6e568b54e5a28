// The settings that every terrain material shares. `render/look.rs` has the layout.
#define_import_path bevy_strata::look

struct Look {
    // As in `Lighting`.
    sky: vec3<f32>,
    minimum: f32,
    block: vec3<f32>,
    glow: f32,
    // The colours of the sky are as they are drawn, with no exposure to apply.
    zenith: vec3<f32>,
    reflection: f32,
    horizon: vec3<f32>,
    ripples: f32,
    sun: vec3<f32>,
    clarity: f32,
    towards_sun: vec3<f32>,
    leaf_share: f32,
    shallow: vec3<f32>,
    brightness_variation: f32,
    deep: vec3<f32>,
    hue_variation: f32,
    wind: vec3<f32>,
    holds: array<vec4<f32>, 97>,
}

// What a mirror shows of the sky. The sun's disc is left to Bevy's highlight, which knows of shadows.
fn sky_toward(settings: Look, direction: vec3<f32>) -> vec3<f32> {
    // `pow` is undefined at zero.
    let lowness = clamp(1.0 - direction.y, 1e-6, 1.0);
    let nearness = max(dot(direction, settings.towards_sun), 1e-6);
    return mix(settings.zenith, settings.horizon, pow(lowness, 6.0)) + settings.sun * (0.04 * pow(nearness, 48.0));
}
