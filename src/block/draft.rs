//! Baked states on their way into the tables, which take all of them or none.

use super::{
    BlockError, BlockInfo, FaceDef, Form, Inner, Tables,
    faces::{FaceKey, FaceSlots, WantedFace, key_of},
    tables::{FluidEntry, TextureEntry},
};
use bevy::platform::collections::HashMap;
use std::{collections::BTreeMap, sync::Arc};

/// Its states and fluids refer to faces by their number in `faces`, not by their id.
#[derive(Default)]
pub(super) struct Draft {
    /// Each with its index in the tables. New ones come in order.
    pub states: Vec<(usize, BlockInfo)>,
    /// By their index in the tables.
    pub fluids: BTreeMap<usize, FluidEntry>,
    /// Those that the tables lack.
    pub textures: Vec<TextureEntry>,
    pub texture_ids: HashMap<Box<str>, u32>,
    pub faces: Vec<WantedFace>,
    face_numbers: HashMap<FaceKey, u32>,
}

impl Draft {
    /// Counts one use of a face by the state that is being baked, and returns the face's number.
    pub fn use_face(&mut self, face: FaceDef) -> u32 {
        let number = *self.face_numbers.entry(key_of(face)).or_insert(self.faces.len() as u32);
        if number as usize == self.faces.len() {
            self.faces.push(WantedFace { face, uses: 0, first_user: self.states.len() });
        }
        self.faces[number as usize].uses += 1;
        number
    }

    /// Counts one more use of the face with this number, and returns the number.
    pub fn use_face_again(&mut self, number: u32) -> u32 {
        self.faces[number as usize].uses += 1;
        number
    }

    pub fn check_room(&self, tables: &Tables, slots: &FaceSlots) -> Result<(), BlockError> {
        let Some(excess) = slots.first_excess(&self.faces, &self.replaced_faces(tables)) else { return Ok(()) };
        let (_, user) = &self.states[excess.first_user];
        Err(BlockError::Definition {
            entry: format!("block `{}`", user.name()),
            problem: "it goes past the limit of 262,144 distinct faces; use fewer combinations of `model`, \
                      `texture`, `color` and `emission`"
                .to_owned(),
        })
    }

    /// Writes a draft that has room into the tables, and notes what kind of change that made.
    pub fn commit(self, tables: &mut Tables, slots: &mut FaceSlots, texture_ids: &mut HashMap<Box<str>, u32>) {
        let (released, retirements) = (self.replaced_faces(tables), slots.retirements());
        let ids = slots.exchange(&mut tables.faces, &self.faces, &released);
        // In a full table, a face can take the very slot of the one that it replaces.
        let mut look_changed = slots.retirements() != retirements;
        let mut light_changed = false;
        tables.textures.extend(self.textures);
        texture_ids.extend(self.texture_ids);
        for (index, mut fluid) in self.fluids {
            fluid.faces = fluid.faces.map(|number| ids[number as usize]);
            look_changed |= tables.fluids.get(index).is_some_and(|was| *was != fluid);
            put(&mut tables.fluids, index, fluid);
        }
        for (index, mut info) in self.states {
            renumber_faces(&mut info, &ids);
            if let Some(was) = tables.states.get(index) {
                look_changed |= !looks_alike(was, &info);
                light_changed |= !was.lights_like(&info);
            }
            tables.note_outline(&info);
            put(&mut tables.traits, index, info.traits);
            put(&mut tables.states, index, Arc::new(info));
        }
        tables.look_revision += u64::from(look_changed);
        tables.light_revision += u64::from(light_changed);
    }

    /// Each use of a face by the states and fluids that this draft replaces.
    fn replaced_faces(&self, tables: &Tables) -> Vec<u32> {
        let states = self.states.iter().filter_map(|(index, _)| tables.states.get(*index));
        let fluids = self.fluids.keys().filter_map(|index| tables.fluids.get(*index));
        states.flat_map(|info| faces_of(info)).chain(fluids.flat_map(|fluid| fluid.faces)).collect()
    }
}

/// Replaces an item, or adds the next one.
fn put<T>(list: &mut Vec<T>, index: usize, item: T) {
    if index == list.len() {
        list.push(item);
    } else {
        list[index] = item;
    }
}

pub(super) fn faces_of(info: &BlockInfo) -> Vec<u32> {
    let mut faces = match &info.form {
        Form::Empty => Vec::new(),
        Form::Cube(sides) => sides.to_vec(),
        Form::Model(faces) => faces.iter().map(|face| face.id).collect(),
    };
    if let Inner::Shared(shared) = info.inner {
        faces.extend(shared);
    }
    for variant in info.choices.iter().flat_map(|choice| &choice.variants) {
        faces.extend(variant.sides.into_iter().flatten().chain(variant.faces.iter().map(|face| face.id)));
    }
    faces
}

/// Replaces each face `n` with `ids[n]`.
pub(super) fn renumber_faces(info: &mut BlockInfo, ids: &[u32]) {
    let id_of = |number: u32| ids[number as usize];
    match &mut info.form {
        Form::Empty => {}
        Form::Cube(sides) => *sides = sides.map(id_of),
        Form::Model(faces) => {
            for face in faces {
                face.id = id_of(face.id);
            }
        }
    }
    if let Inner::Shared(shared) = &mut info.inner {
        *shared = shared.map(id_of);
    }
    for variant in info.choices.iter_mut().flat_map(|choice| &mut choice.variants) {
        variant.sides = variant.sides.map(|sides| sides.map(id_of));
        for face in &mut variant.faces {
            face.id = id_of(face.id);
        }
    }
}

fn looks_alike(a: &BlockInfo, b: &BlockInfo) -> bool {
    (&a.form, &a.boxes, a.traits, a.layer) == (&b.form, &b.boxes, b.traits, b.layer)
        && (&a.choices, &a.collision, &a.covers) == (&b.choices, &b.collision, &b.covers)
        && (a.inner, &a.joins, a.collides, a.friction) == (b.inner, &b.joins, b.collides, b.friction)
}
