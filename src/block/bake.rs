//! Turns a state's style into what light, meshing and physics read.

use super::{
    Behavior, BlockInfo, ColorLevels, FaceDef, Form, Inner, InnerFaces, Layer, ModelQuad, StateName, Tables, Traits,
    catalog::Catalog,
    draft::Draft,
    figure::{Figure, Paint},
    panel::Panel,
    supplied::Look,
    tables::{BiomeEntry, FluidEntry, TextureEntry},
};
use crate::coords::Face;
use bevy::{color::Srgba, math::Vec3, platform::collections::HashMap};

const DEFAULT_FRICTION: f32 = 0.6;

/// Bakes states into a [`Draft`], and leaves the tables alone.
pub(super) struct Baker<'a> {
    pub catalog: &'a mut Catalog,
    pub tables: &'a Tables,
    pub texture_ids: &'a HashMap<Box<str>, u32>,
    pub draft: Draft,
}

impl Baker<'_> {
    /// Bakes `state` for the place `index` in the tables.
    pub fn add(&mut self, index: usize, state: &StateName) {
        let info = self.state(state);
        self.draft.states.push((index, info));
    }

    fn state(&mut self, state: &StateName) -> BlockInfo {
        let Look { style, pose, is_placeholder } = self.catalog.look(state);
        let layer = style.layer.or(pose.model.layer).unwrap_or_default();
        let Figure { form, choices, covers } = self.figure(&pose, &Paint { block: state.block, style: &style, layer });
        let (is_cube, is_model) = (matches!(form, Form::Cube(_)), matches!(form, Form::Model(_)));
        let variants = || choices.iter().flat_map(|choice| &choice.variants);
        let covers = is_model.then(|| Box::new(covers));
        let has_cover = covers.iter().flat_map(|covers| covers.iter()).any(|cover| !cover.is_empty());
        let has_full_cover = covers.iter().flat_map(|covers| covers.iter()).any(|cover| cover.is_full());
        let opaque_cube = is_cube && layer == Layer::Opaque;
        let usual = if layer == Layer::Translucent { InnerFaces::Hidden } else { InnerFaces::Both };
        let inner = match (&form, style.inner_faces.unwrap_or(usual)) {
            (Form::Cube(_), InnerFaces::Hidden) if !opaque_cube => Inner::Hidden,
            (Form::Cube(sides), InnerFaces::Shared) if !opaque_cube => {
                Inner::Shared([Face::PosX, Face::PosY, Face::PosZ].map(|side| self.two_sided(sides[side as usize])))
            }
            _ => Inner::Both,
        };
        let is_shapeless = form == Form::Empty && pose.outline.is_empty() && pose.collision.is_empty();
        let mut traits = Traits {
            air: is_shapeless && style.fluid.is_none(),
            opaque_cube,
            clear_cube: is_cube && !opaque_cube,
            fuses: inner != Inner::Both,
            model: is_model || variants().any(|variant| !variant.faces.is_empty()),
            varied_cube: variants().any(|variant| variant.sides.is_some()),
            covers: has_cover && layer == Layer::Opaque,
            covers_a_side: has_full_cover && layer == Layer::Opaque,
            shaped: has_cover && pose.model.blocks_light,
            emission: style.emission.unwrap_or_default().brightest(),
            opacity: style.opacity.map_or(if opaque_cube { 15 } else { 0 }, |level| level.0 as u8),
            ..Traits::default()
        };
        // A solid cube leaves no room for a fluid.
        let fluid = style.fluid.as_deref().filter(|_| !opaque_cube);
        let level = state.properties.get("level").and_then(|level| level.parse::<u8>().ok());
        let fluid_level = level.filter(|_| is_shapeless).unwrap_or(0);
        if let Some(name) = fluid {
            traits.fluid = self.fluid(name);
            traits.fluid_drop = match fluid_level {
                level @ 1..8 => (level + 1).min(7),
                _ => 1,
            };
            traits.opacity = traits.opacity.max(self.catalog.fluid(name).map_or(0, |fluid| fluid.opacity.0 as u8));
        }
        let losses = style.filter.unwrap_or_default().levels().map(|loss| loss.max(traits.opacity));
        traits.emissions = ColorLevels::new(traits.emission, style.emission.unwrap_or_default().levels());
        traits.opacities = ColorLevels::new(traits.opacity, losses);
        traits.colors_light = !traits.emissions.is_white() || !traits.opacities.is_white();
        let mut tags = style.tags;
        tags.sort_unstable();
        tags.dedup();
        BlockInfo {
            state: state.to_string().into(),
            friction: style.friction.unwrap_or(DEFAULT_FRICTION),
            collides: style.collides.unwrap_or(true),
            placeholder: is_placeholder,
            model: style.model.as_deref().map(Into::into),
            joins: style.joins.as_deref().map(Into::into),
            fluid: fluid.map(Into::into),
            fluid_level,
            tags,
            data: style.data,
            data_file: style.data_file,
            behavior: Behavior {
                falls: style.falls.unwrap_or(false),
                fragile: style.fragile.unwrap_or(false),
                opens: style.opens.unwrap_or(false),
                needs: style.needs.unwrap_or_default(),
                spreads: style.spreads,
                grows: style.grows,
            },
            traits,
            layer,
            form,
            choices,
            inner,
            boxes: pose.outline,
            collision: pose.collision,
            covers,
        }
    }

    /// The index that a texture has in the tables, or will have.
    pub fn texture(&mut self, name: &str, used_by: &str) -> u32 {
        if let Some(&id) = self.texture_ids.get(name).or_else(|| self.draft.texture_ids.get(name)) {
            return id;
        }
        let id = (self.tables.textures.len() + self.draft.textures.len()) as u32;
        self.draft.textures.push(texture_entry(self.catalog, name, used_by));
        self.draft.texture_ids.insert(name.into(), id);
        id
    }

    /// The value of [`Traits::fluid`] for a fluid.
    fn fluid(&mut self, name: &str) -> u8 {
        let slot = self.fluid_slot(name);
        let is_baked = self.draft.fluids.contains_key(&slot);
        if !is_baked {
            let entry = self.fluid_entry(name);
            self.draft.fluids.insert(slot, entry);
        }
        u8::try_from(slot + 1).expect("the catalog holds at most 255 fluids")
    }

    /// The fluid's own slot, or else the first that no fluid of the catalog has.
    fn fluid_slot(&self, name: &str) -> usize {
        let entry_at = |slot: usize| self.draft.fluids.get(&slot).or(self.tables.fluids.get(slot));
        let entries = || (0..).map_while(entry_at);
        let own = entries().position(|entry| *entry.name == *name);
        own.unwrap_or_else(|| entries().take_while(|entry| self.catalog.fluid(&entry.name).is_some()).count())
    }

    fn fluid_entry(&mut self, name: &str) -> FluidEntry {
        let fluid = self.catalog.fluid(name).cloned().unwrap_or_default();
        let texture = self.texture(fluid.texture.as_deref().unwrap_or(name), name);
        let emission = self.catalog.glow(name).unwrap_or_default().brightest();
        let mut faces = [0; 12];
        for side in Face::ALL {
            // Sides seen from within would only hide the glass that stands in the fluid.
            let two_sided = fluid.layer == Layer::Translucent && side.axis() == 1;
            let quad = ModelQuad { two_sided, emission, ..ModelQuad::side(side, Vec3::ZERO, Vec3::ONE) };
            let face = Panel::cut_from(&quad).next().expect("a side has an area").face_def(&quad, texture);
            for is_running in [false, true] {
                let runs_down = is_running && side.axis() != 1;
                let flags = face.flags | FaceDef::FLUID | (FaceDef::RUNNING * u32::from(runs_down));
                faces[FluidEntry::index_of(side, is_running)] = self.draft.use_face(FaceDef { flags, ..face });
            }
        }
        FluidEntry { name: name.into(), layer: fluid.layer, faces }
    }

    fn two_sided(&mut self, number: u32) -> u32 {
        let face = self.draft.faces[number as usize].face;
        self.draft.use_face(FaceDef { flags: face.flags | FaceDef::TWO_SIDED, ..face })
    }
}

pub(super) fn biome_entry(catalog: &Catalog, name: &str) -> BiomeEntry {
    let colors = catalog.biome(name);
    let defaults = [(colors.grass, [124, 189, 75]), (colors.foliage, [90, 168, 56]), (colors.water, [63, 134, 216])];
    let colors = defaults.map(|(color, [r, g, b])| color.map_or(Srgba::rgb_u8(r, g, b).into(), |color| color.0));
    BiomeEntry { name: name.into(), colors }
}

pub(super) fn texture_entry(catalog: &Catalog, name: &str, used_by: &str) -> TextureEntry {
    TextureEntry { name: name.into(), used_by: used_by.into(), options: catalog.texture(name).into() }
}
