// Centres the sky on the view, and colours it at its vertices. `dome_mesh.rs` says what those hold.
#import bevy_pbr::{forward_io::Vertex, mesh_view_bindings::view, pbr_functions, pbr_types}

const STAR: u32 = 1u;
const CLOUD: u32 = 2u;
const SUN: u32 = 3u;
const MOON: u32 = 4u;

// Shares of the dome's radius, which put the parts in front of each other. All lie beyond the end of the fog.
const STAR_DEPTH: f32 = 0.99;
const CLOUD_DEPTH: f32 = 0.985;
const DISC_DEPTH: f32 = 0.96;

struct Paint {
    // The third column of a frame points at its disc, and the other two are radii of it.
    sun_frame: mat3x3<f32>,
    moon_frame: mat3x3<f32>,
    zenith: vec4<f32>,
    horizon: vec4<f32>,
    glow: vec4<f32>,
    cloud: vec4<f32>,
    sun: vec4<f32>,
    moon: vec4<f32>,
    starlight: f32,
    radius: f32,
    is_open: u32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> paint: Paint;

struct Varyings {
    @builtin(position) position: vec4<f32>,
    @location(0) color: vec3<f32>,
}

// The bare sky. At and below the horizon it has exactly the colour of the fog.
fn gradient(direction: vec3<f32>) -> vec3<f32> {
    if paint.is_open == 0u || direction.y <= 0.0 {
        return paint.horizon.rgb;
    }
    // `pow` is undefined at zero.
    let nearness = max(dot(direction, paint.sun_frame[2]), 1e-6);
    let lowness = max(1.0 - direction.y, 1e-6);
    let glow = (0.3 * pow(nearness, 6.0) + 0.7 * pow(nearness, 64.0)) * smoothstep(0.0, 0.08, direction.y);
    let height = (1.0 - pow(lowness, 6.0)) * smoothstep(-0.1, 0.1, direction.y);
    return mix(paint.horizon.rgb, paint.zenith.rgb, height) + paint.glow.rgb * glow;
}

fn place(direction: vec3<f32>, depth: f32, color: vec3<f32>) -> Varyings {
    // Only the view's rotation applies, so the sky is as steady far from the origin as near it.
    let in_view = view.view_from_world * vec4(direction * depth * paint.radius, 0.0);
    return Varyings(view.clip_from_view * vec4(in_view.xyz, 1.0), color);
}

// A part that does not show shrinks to a point.
fn nowhere() -> Varyings {
    return Varyings(vec4(0.0, 0.0, 0.0, 1.0), vec3(0.0));
}

// A star or a cloud, which covers the gradient by `opacity`.
fn veil(direction: vec3<f32>, depth: f32, color: vec3<f32>, opacity: f32, strength: f32) -> Varyings {
    if paint.is_open == 0u || opacity <= 0.0 {
        return nowhere();
    }
    return place(direction, depth, mix(gradient(direction), color, opacity * strength));
}

// The sun or the moon, cut off at the horizon.
fn disc(frame: mat3x3<f32>, on_disc: vec3<f32>, color: vec3<f32>) -> Varyings {
    let has_set = frame[2].y + length(frame[0]) <= 0.0;
    if paint.is_open == 0u || has_set {
        return nowhere();
    }
    let corner = frame * on_disc;
    return place(normalize(vec3(corner.x, max(corner.y, 0.0), corner.z)), DISC_DEPTH, color);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let part = u32(in.uv.x);
    let direction = normalize(in.position);
    if part == STAR {
        return veil(direction, STAR_DEPTH, vec3(1.0), paint.starlight, in.uv.y);
    } else if part == CLOUD {
        return veil(direction, CLOUD_DEPTH, paint.cloud.rgb, paint.cloud.a, in.uv.y);
    } else if part == SUN {
        return disc(paint.sun_frame, in.position, paint.sun.rgb);
    } else if part == MOON {
        return disc(paint.moon_frame, in.position, paint.moon.rgb);
    }
    return place(direction, 1.0, gradient(direction));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    // A fresh input has no fog, so this only tonemaps and dithers, as it does for the terrain.
    var pbr = pbr_types::pbr_input_new();
    pbr.frag_coord = in.position;
    return pbr_functions::main_pass_post_lighting_processing(pbr, vec4(in.color, 1.0));
}
