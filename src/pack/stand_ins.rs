//! Our own models for the parents that packs take from the game. A pack that has one of these names replaces it.

use super::{
    model::{CENTER, Element, ElementFace, ModelFile, Slot, rotation_about},
    name::VANILLA,
};
use crate::coords::Face::{self, NegX, NegY, NegZ, PosX, PosY, PosZ};
use bevy::{math::Vec3, platform::collections::HashMap};
use std::sync::LazyLock;

/// The slot for each side: west, east, down, up, north, south. An empty one leaves the face out.
type Slots = [&'static str; 6];

const CAPPED: Slots = ["side", "side", "bottom", "top", "side", "side"];
const COLUMN: Slots = ["side", "side", "end", "end", "side", "side"];
const PLAIN: Slots = ["texture"; 6];
const WHOLE: [f32; 4] = [0.0, 0.0, 16.0, 16.0];
const MIRRORED: [f32; 4] = [16.0, 0.0, 0.0, 16.0];
const UPSIDE_DOWN: [f32; 4] = [0.0, 16.0, 16.0, 0.0];

static STAND_INS: LazyLock<HashMap<String, ModelFile>> = LazyLock::new(|| {
    let models = [cubes(), plants(), steps(), barriers(), doors(), trapdoors(), fittings()].into_iter().flatten();
    let model = |(name, elements): Named| {
        let is_flat_lit = elements.iter().any(|element| !element.is_shaded) || name.starts_with("door");
        let ambient_occlusion = is_flat_lit.then_some(false);
        let model = ModelFile { slots: spare_slots(&name), elements, ambient_occlusion, ..ModelFile::default() };
        (format!("{VANILLA}block/{name}"), model)
    };
    let empty = ["block/block", "block/thin_block", "block/air", "builtin/entity", "builtin/generated"];
    models.map(model).chain(empty.map(|name| (format!("{VANILLA}{name}"), ModelFile::default()))).collect()
});

pub(super) fn stand_in(name: &str) -> Option<&'static ModelFile> {
    STAND_INS.get(name)
}

type Named = (String, Vec<Element>);

fn named(name: impl Into<String>, elements: impl Into<Vec<Element>>) -> Named {
    (name.into(), elements.into())
}

/// The cubes are children of `cube` in the game, so a model can override one of their sides by its name.
fn spare_slots(name: &str) -> Vec<(String, Slot)> {
    let Some((_, slots)) = CUBES.iter().find(|(cube, _)| *cube == name) else { return Vec::new() };
    let slot = |side: Face| {
        let target = format!("#{}", slots[side as usize]);
        (side.compass_name().to_owned(), Slot { target, is_translucent: false })
    };
    let mut slots = Vec::from(Face::ALL.map(slot));
    slots.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    slots
}

const CUBES: [(&str, Slots); 8] = [
    ("cube_all", ["all"; 6]),
    ("cube_mirrored_all", ["all"; 6]),
    ("cube_column", COLUMN),
    ("cube_column_horizontal", COLUMN),
    ("cube_bottom_top", CAPPED),
    ("cube_top", ["side", "side", "side", "top", "side", "side"]),
    ("orientable_with_bottom", ["side", "side", "bottom", "top", "front", "side"]),
    ("orientable", ["side", "side", "top", "top", "front", "side"]),
];

/// A box whose faces are culled where they lie on the block's border.
fn solid(from: [i8; 3], to: [i8; 3], slots: Slots) -> Element {
    let [from, to] = [from, to].map(|corner| Vec3::from_array(corner.map(f32::from)));
    let face = |side: Face| {
        let outward = side.normal().as_vec3();
        let reach = (from - CENTER).dot(outward).max((to - CENTER).dot(outward));
        let (texture, cull) = (format!("#{}", slots[side as usize]), (reach == 8.0).then_some(side));
        ElementFace { side, texture, uv: None, quarter_turns: 0, cull, is_tinted: false }
    };
    let faces = Face::ALL.into_iter().filter(|&side| !slots[side as usize].is_empty()).map(face).collect();
    Element { from, to, rotation: None, is_shaded: true, glow: 0, faces }
}

fn cube(slots: Slots) -> Element {
    solid([0; 3], [16; 3], slots)
}

impl Element {
    fn with(mut self, sides: &[Face], change: impl Fn(&mut ElementFace)) -> Self {
        self.faces.iter_mut().filter(|face| sides.contains(&face.side)).for_each(change);
        self
    }

    fn showing(self, sides: &[Face], uv: [f32; 4]) -> Self {
        self.with(sides, |face| face.uv = Some(uv))
    }

    fn tinted(self) -> Self {
        self.with(&Face::ALL, |face| face.is_tinted = true)
    }

    fn without(mut self, side: Face) -> Self {
        self.faces.retain(|face| face.side != side);
        self
    }
}

fn cubes() -> Vec<Named> {
    let by_side = || cube(Face::ALL.map(Face::compass_name));
    let element = |name: &str| match name {
        "cube_mirrored_all" => by_side().showing(&Face::ALL, MIRRORED),
        "cube_column_horizontal" => by_side().with(&[PosY], |face| face.quarter_turns = 2),
        _ => by_side(),
    };
    let mut models = Vec::from(CUBES.map(|(name, _)| named(name, [element(name)])));
    models.extend([
        named("cube", [by_side()]),
        named("cube_mirrored", [element("cube_mirrored_all")]),
        named("leaves", [cube(["all"; 6]).tinted()]),
        named("cube_tinted_top", [cube(CAPPED).with(&[PosY], |face| face.is_tinted = true)]),
        named("orientable_vertical", [cube(["side", "side", "side", "front", "side", "side"])]),
    ]);
    models
}

fn plants() -> Vec<Named> {
    let sheet = |from: [i8; 3], to: [i8; 3], slot: &'static str| {
        let slots = if from[0] == to[0] { [slot, slot, "", "", "", ""] } else { ["", "", "", "", slot, slot] };
        Element { is_shaded: false, ..solid(from, to, slots).showing(&Face::ALL, WHOLE) }
    };
    let cross = [([0, 0, 8], [16, 16, 8], Vec3::X), ([8, 0, 0], [8, 16, 16], Vec3::Z)].map(|(from, to, along)| {
        let (sheet, rotation) = (sheet(from, to, "cross"), Some(rotation_about(CENTER, Vec3::Y * 45.0, true)));
        Element { from: sheet.from + along * 0.8, to: sheet.to - along * 0.8, rotation, ..sheet }
    });
    let rows = [4, 12].map(|at| [sheet([at, -1, 0], [at, 15, 16], "crop"), sheet([0, -1, at], [16, 15, at], "crop")]);
    vec![named("tinted_cross", cross.clone().map(Element::tinted)), named("cross", cross), named("crop", rows.concat())]
}

fn steps() -> Vec<Named> {
    let slab = || solid([0; 3], [16, 8, 16], CAPPED);
    let step = |from: [i8; 3], to: [i8; 3]| solid(from, to, CAPPED).without(NegY);
    vec![
        named("slab", [slab()]),
        named("slab_top", [solid([0, 8, 0], [16; 3], CAPPED)]),
        named("stairs", [slab(), step([8, 8, 0], [16; 3])]),
        named("outer_stairs", [slab(), step([8; 3], [16; 3])]),
        named("inner_stairs", [slab(), step([8, 8, 0], [16; 3]), step([0, 8, 8], [8, 16, 16]).without(PosX)]),
    ]
}

fn barriers() -> Vec<Named> {
    let bar = |y: i8| solid([7, y, 0], [9, y + 3, 9], PLAIN).without(PosZ);
    let wall_side = |height: i8| solid([5, 0, 0], [11, height, 8], ["wall"; 6]).without(PosZ);
    let pane = |from_z: i8, to_z: i8, slots: Slots| [solid([7, 0, from_z], [9, 16, to_z], slots)];
    vec![
        named("fence_post", [solid([6, 0, 6], [10, 16, 10], PLAIN)]),
        named("fence_side", [bar(6), bar(12)]),
        named("template_wall_post", [solid([4, 0, 4], [12, 16, 12], ["wall"; 6])]),
        named("template_wall_side", [wall_side(14)]),
        named("template_wall_side_tall", [wall_side(16)]),
        named("template_glass_pane_post", pane(7, 9, ["", "", "edge", "edge", "", ""])),
        named("template_glass_pane_side", pane(0, 7, ["pane", "pane", "edge", "edge", "edge", ""])),
        named("template_glass_pane_side_alt", pane(9, 16, ["pane", "pane", "edge", "edge", "", "edge"])),
        named("template_glass_pane_noside", pane(7, 9, ["", "", "", "", "pane", ""])),
        named("template_glass_pane_noside_alt", pane(7, 9, ["", "pane", "", "", "", ""])),
    ]
}

/// The texture has its hinges on the left, and both sides show them at the same end.
fn doors() -> Vec<Named> {
    let mut models = Vec::new();
    for (half, end, inner_end) in [("bottom", NegY, PosY), ("top", PosY, NegY)] {
        for (form, hinges_north) in [("left", true), ("left_open", false), ("right", false), ("right_open", true)] {
            let (west, east) = if hinges_north { (WHOLE, MIRRORED) } else { (MIRRORED, WHOLE) };
            let row = if end == PosY { 0.0 } else { 13.0 };
            let door = solid([0; 3], [3, 16, 16], [half; 6])
                .without(inner_end)
                .showing(&[NegX], west)
                .showing(&[PosX], east)
                .showing(&[NegZ, PosZ], [0.0, 0.0, 3.0, 16.0])
                .showing(&[end], [0.0, row, 16.0, row + 3.0])
                .with(&[end], |face| face.quarter_turns = 1);
            models.push(named(format!("door_{half}_{form}"), [door]));
        }
    }
    models
}

/// The first row of an orientable one's texture stays at its hinges.
fn trapdoors() -> Vec<Named> {
    let rim = [0.0, 0.0, 16.0, 3.0];
    let shut = |y: i8| solid([0, y, 0], [16, y + 3, 16], PLAIN).showing(&Face::SIDES, rim);
    let open = solid([0, 0, 13], [16; 3], PLAIN)
        .showing(&[NegX, PosX, NegY, PosY], rim)
        .with(&[NegX, PosX], |face| face.quarter_turns = 1);
    let mut models = Vec::new();
    for (form, element, flipped) in
        [("bottom", shut(0), vec![PosY]), ("top", shut(13), vec![PosY]), ("open", open, vec![NegZ, PosZ])]
    {
        models.push(named(format!("template_trapdoor_{form}"), [element.clone()]));
        models.push(named(format!("template_orientable_trapdoor_{form}"), [element.showing(&flipped, UPSIDE_DOWN)]));
    }
    models
}

fn fittings() -> Vec<Named> {
    let plate = solid([1, 0, 1], [15, 1, 15], PLAIN);
    vec![
        named("carpet", [solid([0; 3], [16, 1, 16], ["wool"; 6])]),
        named("pressure_plate_down", [Element { to: plate.to.with_y(0.5), ..plate.clone() }]),
        named("pressure_plate_up", [plate]),
        named("button", [solid([5, 0, 6], [11, 2, 10], PLAIN)]),
        named("button_pressed", [solid([5, 0, 6], [11, 1, 10], PLAIN)]),
        named("rail_flat", [solid([0, 1, 0], [16, 1, 16], ["", "", "rail", "rail", "", ""])]),
        named("template_farmland", [solid([0; 3], [16, 15, 16], ["dirt", "dirt", "dirt", "top", "dirt", "dirt"])]),
        named("template_single_face", [solid([0; 3], [16, 16, 0], ["", "", "", "", "texture", ""])]),
    ]
}
