//! Puts together the model of each state that the registry asks about.

use super::{
    blockstate::{Blockstate, Choices, Placement},
    lineage::Fault,
    look::{Look, Workshop, clearness},
    name::Kind,
    vanilla,
};
use crate::{
    block::{Layer, ModelQuad, ModelState, ModelVariant, StateModel},
    sync::lock,
};
use bevy::{
    log::error,
    math::bounding::{Aabb3d, BoundingVolume},
    platform::collections::HashMap,
};
use std::sync::{Arc, Mutex};

/// As many as a [`StateModel`] may have.
const MAX_BOXES: usize = 256;

pub(super) struct Library {
    pub blocks: HashMap<String, Blockstate<Arc<Look>>>,
    workshop: Workshop,
    /// The models that block files have asked for. Few do, so each is built when it is first wanted.
    named: Mutex<HashMap<String, Option<StateModel>>>,
}

impl Library {
    pub fn new(blocks: HashMap<String, Blockstate<Arc<Look>>>, workshop: Workshop) -> Self {
        Self { blocks, workshop, named: Mutex::default() }
    }

    pub fn block_model(&self, block: &str, state: ModelState) -> Option<StateModel> {
        let parts = self.blocks.get(block)?.select(&|key: &str| state.property(key))?;
        Some(assemble(block, &parts))
    }

    pub fn named_model(&self, name: &str) -> Option<StateModel> {
        // Another source may have it.
        if !self.workshop.models.contains_key(name) {
            return None;
        }
        let build = || {
            let placement = Placement { model: name.to_owned(), quarter_turns: [0; 3], locks_uvs: false };
            let look = self.workshop.build(&placement).map_err(|fault| log_fault(name, fault)).ok()?;
            Some(assemble(name, &[&vec![(1, Arc::new(look))]]))
        };
        let mut named = lock(&self.named);
        named.entry(name.to_owned()).or_insert_with(build).clone()
    }
}

fn log_fault(model: &str, fault: Fault) {
    let cause = match fault {
        Fault::Unreadable(problem) => problem.to_string(),
        Fault::Missing(kind, name) => format!("no pack has {}; add it", kind.path_of(&name)),
        Fault::InModel(name, cause) => format!("{}: {cause}", Kind::Model.path_of(&name)),
    };
    error!("a block cannot use the model `{model}`: {cause}");
}

fn assemble(name: &str, parts: &[&Choices<Arc<Look>>]) -> StateModel {
    let looks = parts.iter().flat_map(|choices| choices.iter()).filter(|(_, look)| !look.quads.is_empty());
    let layer = looks.map(|(_, look)| look.layer).min_by_key(clearness).unwrap_or_default();
    let mut model = StateModel::default().with_layer(layer);
    model.blocks_light = vanilla::blocks_light(name);
    let (mut solids, mut sheets) = (Vec::new(), Vec::new());
    for choices in parts {
        model = model.with_part(choices.iter().map(|(weight, look)| ModelVariant::new(*weight, quads_in(layer, look))));
        // A state has one shape, wherever it stands.
        if let Some((_, look)) = choices.first() {
            solids.extend_from_slice(&look.solids);
            sheets.extend(look.sheets);
        }
    }
    let solids = fewest(solids);
    let outline = fewest([solids.as_slice(), sheets.as_slice()].concat());
    model.with_outline(outline).with_collision(solids)
}

/// The quads of a look, for a block of this layer.
fn quads_in(layer: Layer, look: &Look) -> Arc<[ModelQuad]> {
    if look.layer == layer {
        return look.quads.clone();
    }
    let with_own_layer = |mut quad: ModelQuad| {
        quad.layer = quad.layer.or(Some(look.layer));
        quad
    };
    look.quads.iter().cloned().map(with_own_layer).collect()
}

/// Leaves out each box that another holds. Too many become one.
fn fewest(boxes: Vec<Aabb3d>) -> Vec<Aabb3d> {
    if boxes.len() > MAX_BOXES {
        return boxes.into_iter().reduce(|all, next| all.merge(&next)).into_iter().collect();
    }
    let mut kept: Vec<Aabb3d> = Vec::new();
    for next in boxes {
        if !kept.iter().any(|earlier| earlier.contains(&next)) {
            kept.retain(|earlier| !next.contains(earlier));
            kept.push(next);
        }
    }
    kept
}
