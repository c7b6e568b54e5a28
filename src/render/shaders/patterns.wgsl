// What differs from place to place and moves with time: wind, currents, ripples and patches of colour.
//
// Each repeats after `PERIOD` blocks and after the hour at which Bevy's clock starts over, so neither shows a seam.
#define_import_path bevy_strata::patterns

const PERIOD: f32 = 4096.0;
const TURN: f32 = 6.283185307;
// A current that is further than this from an axis runs diagonally: the tangent of 22.5 degrees.
const OFF_AXIS: f32 = 0.414;
// Near enough to the length of a diagonal's side, and a whole number of blocks in an hour at every speed.
const DIAGONAL_SHARE: f32 = 2.0 / 3.0;

// A slice's origin, brought near that of its world so that patterns stay exact at any distance.
fn wrapped(origin: vec3<f32>) -> vec3<f32> {
    return origin - floor(origin / PERIOD) * vec3(PERIOD, 0.0, PERIOD);
}

// A GPU's sine is only good near zero.
fn wave(turns: f32) -> f32 {
    return sin(TURN * fract(turns));
}

// `crests` counts those in 64 blocks along each axis.
fn travelling(at: vec3<f32>, time: f32, crests: vec3<f32>, hertz: f32) -> f32 {
    return wave(dot(at, crests / 64.0) - time * hertz);
}

// How far the wind pushes a point. It depends on position alone, so that quads which share a corner move together.
fn sway(wind: vec3<f32>, at: vec3<f32>, time: f32) -> vec3<f32> {
    let gust = 0.65 + 0.35 * travelling(at, time, vec3(2.0, 0.0, 1.0), 0.15);
    let swing = travelling(at, time, vec3(5.0, 2.0, 3.0), 0.4);
    let flutter = travelling(at, time, vec3(-13.0, 9.0, 17.0), 0.95);
    let sideways = travelling(at, time, vec3(11.0, -7.0, -6.0), 0.65);
    return (wind * (0.25 + 0.55 * swing + 0.2 * flutter) + vec3(-wind.z, 0.0, wind.x) * (0.3 * sideways)) * gust;
}

// The way down a fluid's surface, along its two edges, from how far each corner has dropped. It is one of eight, at one
// speed however steep, so that the quads of a stream keep their texture in one piece.
fn downhill(drops: vec4<f32>) -> vec2<f32> {
    let descent = vec2(dot(drops, vec4(-1.0, 1.0, -1.0, 1.0)), dot(drops, vec4(-1.0, -1.0, 1.0, 1.0)));
    let steepest = max(abs(descent.x), abs(descent.y));
    let way = sign(descent) * step(vec2(steepest * OFF_AXIS), abs(descent));
    return way * select(1.0, DIAGONAL_SHARE, way.x * way.y != 0.0);
}

// The slope of one train of ripples. It fades before a pixel, which is `footprint` blocks wide, could no longer show it.
fn ripple(at: vec2<f32>, time: f32, footprint: f32, crests: vec2<f32>, hertz: f32) -> vec2<f32> {
    let shown = saturate(1.5 - footprint * length(crests) / 16.0);
    return normalize(crests) * (shown * wave(dot(at, crests / 64.0) - time * hertz));
}

// The slope of open water along x and z, mostly within -1..1.
fn ripples(position: vec3<f32>, time: f32, footprint: f32) -> vec2<f32> {
    // Bends the crests, which would otherwise make a lattice.
    let bend = vec2(
        travelling(position, time, vec3(3.0, 0.0, 7.0), 0.05),
        travelling(position, time, vec3(-8.0, 0.0, 5.0), 0.075),
    );
    let at = position.xz + 0.7 * bend;
    let swell = ripple(at, time, footprint, vec2(7.0, 4.0), 0.2) + ripple(at, time, footprint, vec2(-5.0, 13.0), 0.275);
    let chop = ripple(at, time, footprint, vec2(27.0, -10.0), 0.4) + ripple(at, time, footprint, vec2(19.0, 41.0), 0.5);
    let glitter = ripple(at, time, footprint, vec2(-71.0, 29.0), 0.7) + ripple(at, time, footprint, vec2(83.0, 67.0), 0.85);
    return 0.25 * swell + 0.35 * chop + 0.25 * glitter;
}

// Two numbers in -1..1 for a point of a lattice that has `count` of them in a period.
fn scatter(point: vec2<i32>, count: u32) -> vec2<f32> {
    let place = bitcast<vec2<u32>>(point) & vec2(count - 1u);
    var bits = (place.x + place.y * count + count * count) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return unpack2x16snorm(bits ^ (bits >> 16u));
}

fn value_noise(at: vec2<f32>, spacing: f32) -> vec2<f32> {
    let count = u32(round(PERIOD / spacing));
    let point = vec2<i32>(floor(at / spacing));
    let within = smoothstep(vec2(0.0), vec2(1.0), fract(at / spacing));
    let north = mix(scatter(point, count), scatter(point + vec2(1, 0), count), within.x);
    let south = mix(scatter(point + vec2(0, 1), count), scatter(point + vec2(1, 1), count), within.x);
    return mix(north, south, within.y);
}

// How much lighter and how much warmer the land is here, each in -1..1.
fn patches(position: vec3<f32>) -> vec2<f32> {
    // Height shifts the plane, so that cliffs have patches too.
    let at = position.xz + position.y * vec2(1.3, -1.1);
    return 0.25 * value_noise(at, 128.0) + 0.4 * value_noise(at, 32.0) + 0.35 * value_noise(at + 3.0, 8.0);
}
