//! Water and glass show through each other in the right order, for every camera.

use super::{
    capture::view,
    picture::{Hue, Picture},
    studio::Studio,
};
use bevy::{
    core_pipeline::oit::OrderIndependentTransparencySettings,
    light::{Atmosphere, atmosphere::ScatteringMedium},
    pbr::AtmosphereSettings,
    prelude::*,
    render::renderer::RenderAdapterInfo,
};
use std::io::{self, Write};

/// Where a wall of red glass, to the west, touches a wall of water.
const IN_ONE_SUBCHUNK: IVec3 = IVec3::new(8, 22, 8);
const ACROSS_TWO: IVec3 = IVec3::new(16, 38, 8);

#[derive(Clone, Copy, Debug)]
enum Side {
    Glass,
    Water,
}

impl Side {
    /// Level with the walls.
    fn view_of(self, seam: IVec3) -> Transform {
        let target = seam.as_vec3() + vec3(0.0, 0.4, 0.4);
        view(target + Vec3::X * [-6.5, 6.5][self as usize], target)
    }

    /// Whether both colours show, and the nearer one more.
    fn is_in_front(self, picture: &Picture) -> bool {
        let light = picture.center().linear();
        let (near, far) = [(light.x, light.z), (light.z, light.x)][self as usize];
        far > 0.01 && near > far * 1.2
    }
}

#[test]
fn water_and_glass_blend_back_to_front() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.insert_resource(ClearColor(Color::BLACK));
    studio.paint("clear_red", (16, 16), |_, _| [255, 0, 0, 160]);
    studio.paint("clear_blue", (16, 16), |_, _| [0, 0, 255, 160]);
    studio.define(
        r#"(
            fluids: {"water": (texture: "clear_blue", layer: Translucent, opacity: 1)},
            rules: [(names: ["red_glass"], texture: "clear_red")],
        )"#,
    );
    for IVec3 { x, y, z } in [IN_ONE_SUBCHUNK, ACROSS_TWO] {
        studio.build((x - 1, y - 1, z - 1), (x - 1, y + 1, z + 1), "red_glass");
        studio.build((x, y - 1, z - 1), (x, y + 1, z + 1), "water");
    }
    let expect = |studio: &mut Studio, camera: Entity, side: Side, case: &str| {
        studio.picture_showing(camera, &format!("{side:?} in front {case}"), |picture| side.is_in_front(picture));
    };

    let main = studio.camera(default());
    for (seam, case) in [(IN_ONE_SUBCHUNK, "in one subchunk"), (ACROSS_TWO, "across two subchunks")] {
        for side in [Side::Glass, Side::Water, Side::Glass] {
            studio.insert(main, side.view_of(seam));
            expect(&mut studio, main, side, case);
        }
    }

    let opposed = studio.camera(Side::Water.view_of(ACROSS_TWO));
    studio.world_mut().get_mut::<Camera>(opposed).unwrap().order = 1;
    expect(&mut studio, opposed, Side::Water, "for the second of two opposed cameras");
    expect(&mut studio, main, Side::Glass, "for the first of two opposed cameras");

    studio.insert(opposed, OrderIndependentTransparencySettings::default());
    for (main_side, other_side) in [(Side::Glass, Side::Water), (Side::Water, Side::Glass)] {
        studio.insert(main, main_side.view_of(IN_ONE_SUBCHUNK));
        studio.insert(opposed, other_side.view_of(IN_ONE_SUBCHUNK));
        expect(&mut studio, main, main_side, "opposite an order-independent camera");
        expect(&mut studio, opposed, other_side, "with order-independent transparency");
    }
    studio.release(opposed);

    studio.build((0, 64, 0), (15, 68, 15), "water");
    studio.insert(main, view(vec3(8.0, 65.5, 8.0), vec3(8.0, 70.0, 8.0)));
    assert!(studio.picture(main, "water from below").is_all(Hue::Blue), "the surface is not seen from under water");
}

#[test]
fn an_atmosphere_does_not_paint_over_glass() {
    let Some(mut studio) = Studio::empty() else { return };
    if studio.world().resource::<RenderAdapterInfo>().driver_info.starts_with("Mesa 22.") {
        _ = writeln!(io::stderr(), "skipped the atmosphere: it crashes Mesa 22, with or without terrain");
        return;
    }
    studio.paint("clear_red", (16, 16), |_, _| [255, 0, 0, 230]);
    studio.define(r#"(rules: [(names: ["red_glass"], texture: "clear_red")])"#);
    let medium = studio.add(ScatteringMedium::earth(16, 16));
    studio.spawn(Atmosphere::earth(medium));
    studio.spawn((DirectionalLight::default(), view(Vec3::Y, Vec3::ZERO)));
    let camera = studio.camera(view(vec3(2.0, 17.0, 8.5), vec3(8.5, 20.5, 8.5)));
    studio.insert(camera, (AtmosphereSettings::default(), Camera { clear_color: Color::BLACK.into(), ..default() }));
    let sky = studio.picture(camera, "an atmosphere").center().linear();
    studio.build((8, 20, 8), (8, 20, 8), "red_glass");
    let picture = studio.picture(camera, "glass against an atmosphere");
    let glass = picture.center().linear();
    assert!(sky.z > 0.01 && sky.z > sky.x, "the sky is {sky}");
    assert!(glass.x > glass.z * 2.0 && glass.z < sky.z / 2.0, "the glass is {glass}, and the sky {sky}");
}
