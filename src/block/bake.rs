//! Turns a state's style into what light, meshing and physics read.

use super::{
    BlockInfo, FaceCover, FaceDef, Form, Inner, InnerFaces, Layer, ModelFace, ShapeBox, StateName, Tables, Traits,
    catalog::Catalog,
    definition::Style,
    model::{Model, Panel, Pose, box_panels},
    tables::{BiomeEntry, FluidEntry, TextureEntry},
};
use crate::coords::Face;
use bevy::{
    color::{ColorToComponents, LinearRgba, Srgba},
    math::{Vec2, Vec3},
    platform::collections::HashMap,
};

/// A quad has 18 bits for its face.
const MAX_FACES: usize = 1 << 18;
const DEFAULT_FRICTION: f32 = 0.6;

/// Finds the faces and textures that are already in the tables.
#[derive(Default)]
pub(super) struct Known {
    faces: HashMap<[u32; size_of::<FaceDef>() / 4], u32>,
    textures: HashMap<Box<str>, u32>,
}

pub(super) struct Baker<'a> {
    pub catalog: &'a mut Catalog,
    pub tables: &'a mut Tables,
    pub known: &'a mut Known,
}

impl Baker<'_> {
    pub fn state(&mut self, state: &StateName) -> BlockInfo {
        let found = self.catalog.style(state);
        let placeholder = found.is_none();
        let style = found.unwrap_or_default();
        let layer = style.layer.unwrap_or_default();
        let model = match style.model.as_deref().unwrap_or("cube") {
            "none" => Model::default(),
            name => self.catalog.model(name).cloned().unwrap_or_else(Model::cube),
        };
        let Pose { panels, boxes, invisible_boxes } = model.pose(state);
        let is_cube = matches!(boxes[..], [only] if only.is_full());
        let mut faces = Vec::new();
        for panel in panels.iter().filter(|panel| !is_buried(panel, &boxes)) {
            let name = style.texture.as_ref().and_then(|textures| textures.on(panel.textured_as));
            let texture = if placeholder {
                Tables::PLACEHOLDER_TEXTURE
            } else {
                self.texture(name.unwrap_or(state.block), state.block)
            };
            faces.push(model_face(self.face(panel, texture, &style, 0), panel));
        }
        let form = if is_cube {
            Form::Cube(
                Face::ALL.map(|side| faces.iter().find(|face| face.facing == Some(side)).map_or(0, |face| face.id)),
            )
        } else if faces.is_empty() {
            Form::Empty
        } else {
            Form::Model(faces)
        };
        let is_model = matches!(form, Form::Model(_));
        let covers = is_model.then(|| Box::new(Face::ALL.map(|face| FaceCover::of(face, &boxes))));
        let has_cover = covers.iter().flat_map(|covers| covers.iter()).any(|cover| !cover.is_empty());
        let opaque_cube = is_cube && layer == Layer::Opaque;
        let usual = if layer == Layer::Translucent { InnerFaces::Hidden } else { InnerFaces::Both };
        let inner = match (&form, style.inner_faces.unwrap_or(usual)) {
            (Form::Cube(_), InnerFaces::Hidden) if !opaque_cube => Inner::Hidden,
            (Form::Cube(sides), InnerFaces::Shared) if !opaque_cube => {
                Inner::Shared([Face::PosX, Face::PosY, Face::PosZ].map(|side| self.two_sided(sides[side as usize])))
            }
            _ => Inner::Both,
        };
        let is_shapeless = form == Form::Empty && invisible_boxes.is_empty();
        let mut traits = Traits {
            air: is_shapeless && style.fluid.is_none(),
            opaque_cube,
            clear_cube: is_cube && !opaque_cube,
            fuses: inner != Inner::Both,
            model: is_model,
            covers: has_cover && layer == Layer::Opaque,
            shaped: has_cover && model.blocks_light,
            emission: style.emission.map_or(0, |level| level.0 as u8),
            opacity: style.opacity.map_or(if opaque_cube { 15 } else { 0 }, |level| level.0 as u8),
            ..Traits::default()
        };
        // A solid cube leaves no room for a fluid.
        let fluid = style.fluid.as_deref().filter(|_| !opaque_cube);
        if let Some(name) = fluid {
            let level = state.properties.get("level").and_then(|level| level.parse::<u8>().ok());
            traits.fluid = self.fluid(name);
            traits.fluid_drop = match level.filter(|_| is_shapeless) {
                Some(level @ 1..8) => (level + 1).min(7),
                _ => 1,
            };
            traits.opacity = traits.opacity.max(self.catalog.fluid(name).map_or(0, |fluid| fluid.opacity.0 as u8));
        }
        BlockInfo {
            state: state.to_string().into(),
            friction: style.friction.unwrap_or(DEFAULT_FRICTION),
            collides: style.collides.unwrap_or(true),
            placeholder,
            joins: style.joins.as_deref().map(Into::into),
            fluid: fluid.map(Into::into),
            traits,
            layer,
            form,
            inner,
            boxes: [boxes, invisible_boxes].concat(),
            covers,
        }
    }

    pub fn biome(&self, name: &str) -> BiomeEntry {
        let colors = self.catalog.biome(name);
        let defaults =
            [(colors.grass, [124, 189, 75]), (colors.foliage, [90, 168, 56]), (colors.water, [63, 134, 216])];
        let colors = defaults.map(|(color, [r, g, b])| color.map_or(Srgba::rgb_u8(r, g, b).into(), |color| color.0));
        BiomeEntry { name: name.into(), colors }
    }

    /// The index of a texture, whose entry is brought up to date.
    pub fn texture(&mut self, name: &str, used_by: &str) -> u32 {
        let (options, textures) = (self.catalog.texture(name), &mut self.tables.textures);
        let index = *self.known.textures.entry_ref(name).or_insert_with(|| {
            textures.push(TextureEntry { name: name.into(), used_by: used_by.into(), tint: None, frame_seconds: None });
            textures.len() as u32 - 1
        });
        let entry = &mut textures[index as usize];
        (entry.tint, entry.frame_seconds) = (options.tint, options.frame_seconds);
        index
    }

    /// The value of [`Traits::fluid`] for a fluid, whose entry is brought up to date.
    fn fluid(&mut self, name: &str) -> u8 {
        let fluid = self.catalog.fluid(name).cloned().unwrap_or_default();
        let texture = self.texture(fluid.texture.as_deref().unwrap_or(name), name);
        // The fluid glows as much as the block of the same name.
        let emission = self.catalog.block(name).and_then(|block| block.emission);
        let style = Style { emission, ..Style::default() };
        let mut faces = [0; 6];
        for panel in box_panels(Vec3::ZERO, Vec3::ONE) {
            // Sides seen from within would only hide the glass that stands in the fluid.
            let panel = Panel { two_sided: fluid.layer == Layer::Translucent && panel.normal.y != 0.0, ..panel };
            faces[panel.textured_as as usize] = self.face(&panel, texture, &style, FaceDef::FLUID);
        }
        let (entry, fluids) = (FluidEntry { name: name.into(), layer: fluid.layer, faces }, &mut self.tables.fluids);
        let index = fluids.iter().position(|known| *known.name == *name).unwrap_or(fluids.len().min(254));
        match fluids.get_mut(index) {
            Some(known) => *known = entry,
            None => fluids.push(entry),
        }
        index as u8 + 1
    }

    fn face(&mut self, panel: &Panel, texture: u32, style: &Style, flags: u32) -> u32 {
        let reversed = panel.edges[0].cross(panel.edges[1]).dot(panel.normal) < 0.0;
        self.face_id(FaceDef {
            origin: panel.origin.into(),
            texture,
            edge_u: panel.edges[0].into(),
            flags: flags
                | (FaceDef::REVERSED * u32::from(reversed))
                | (FaceDef::TWO_SIDED * u32::from(panel.two_sided))
                | (FaceDef::PLANT * u32::from(panel.is_cross)),
            edge_v: panel.edges[1].into(),
            emission: style.emission.map_or(0.0, |level| level.0 as f32 / 15.0),
            uv_edges: panel.uv_edges.map(Into::into),
            uv_origin: panel.uv_origin.into(),
            padding: [0.0; 2],
            color: style.color.map_or(LinearRgba::WHITE, |color| color.0).to_f32_array(),
        })
    }

    fn two_sided(&mut self, id: u32) -> u32 {
        let face = self.tables.faces[id as usize];
        self.face_id(FaceDef { flags: face.flags | FaceDef::TWO_SIDED, ..face })
    }

    fn face_id(&mut self, face: FaceDef) -> u32 {
        let faces = &mut self.tables.faces;
        *self.known.faces.entry(bytemuck::cast(face)).or_insert_with(|| {
            if faces.len() == MAX_FACES {
                bevy::log::error_once!(
                    "blocks have more than the limit of {MAX_FACES} distinct faces; the rest are drawn wrong"
                );
                return 0;
            }
            faces.push(face);
            faces.len() as u32 - 1
        })
    }
}

fn corners(panel: &Panel) -> [Vec3; 2] {
    [panel.origin, panel.origin + panel.edges[0] + panel.edges[1]]
}

/// Whether a panel lies against or inside one of the model's permanent boxes.
fn is_buried(panel: &Panel, boxes: &[ShapeBox]) -> bool {
    let just_outside = corners(panel).map(|corner| corner + panel.normal * 1e-3);
    let mut fixed = boxes.iter().filter(|part| part.has_volume() && part.toward.is_none());
    !panel.two_sided
        && fixed.any(|part| just_outside.iter().all(|p| p.cmpge(part.min).all() && p.cmple(part.max).all()))
}

fn model_face(id: u32, panel: &Panel) -> ModelFace {
    let (facing, [from, to]) = (Face::nearest(panel.normal), corners(panel));
    let side = f32::from(facing.is_positive());
    let lies_on_side = !panel.two_sided && from[facing.axis()] == side && to[facing.axis()] == side;
    let [u, v] = facing.plane_axes();
    ModelFace {
        id,
        facing: (!panel.two_sided).then_some(facing),
        on_side: lies_on_side.then(|| FaceCover::projection(facing, from, to)),
        toward: panel.toward,
        span: [from, to].map(|corner| Vec2::new(corner[u], corner[v]).clamp(Vec2::ZERO, Vec2::ONE)),
    }
}
