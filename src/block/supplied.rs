//! Models that do not come from block files, and which model a state ends up with.

use super::{
    BlockError, BlockInfo, BlockRegistry, ModelQuad, ModelSource, ModelState, StateModel, StateName, catalog::Catalog,
    definition::Style, model::Model, part::Materials, pose::Pose,
};
use crate::coords::Face;
use bevy::{
    log::error,
    math::Vec3,
    platform::collections::{HashMap, HashSet},
};
use core::mem;
use std::sync::Arc;

type Sources = Vec<(String, Arc<dyn ModelSource>)>;

#[derive(Default)]
pub(super) struct Supplied {
    /// By key. A later one wins.
    sources: Sources,
    models: HashMap<String, StateModel>,
    /// By asset path.
    pub meshes: HashMap<String, Vec<ModelQuad>>,
    /// The errors that have been logged, so that a block does not repeat one for each of its states.
    reported: HashSet<String>,
}

/// What a state is baked from.
pub(super) struct Look {
    pub style: Style,
    pub pose: Pose,
    pub is_placeholder: bool,
}

impl BlockRegistry {
    /// Adds a model that blocks can name, in the place of any other of that name. On an error it changes nothing.
    ///
    /// ```
    /// # use {bevy::prelude::*, bevy_strata::{block::*, prelude::*}};
    /// let registry = BlockRegistry::default();
    /// let sides = Face::ALL.map(|face| ModelQuad::side(face, Vec3::ZERO, vec3(1.0, 0.1, 1.0)));
    /// registry.define_model("mat", StateModel::new(sides))?;
    /// registry.define(BlockDefinition::new("doormat").model("mat").texture("hay"))?;
    /// assert_eq!(registry.quads(registry.get("doormat")?).len(), 6);
    /// # Ok::<(), BlockError>(())
    /// ```
    pub fn define_model(&self, name: &str, model: StateModel) -> Result<(), BlockError> {
        model.check_limits().map_err(|problem| BlockError::Definition { entry: format!("model `{name}`"), problem })?;
        let mut other = Some(model);
        let uses_it = |info: &BlockInfo| info.model.as_deref() == Some(name);
        self.write().resupply(uses_it, |supplied| exchange(&mut supplied.models, name, &mut other))
    }

    /// Lets `source` give models to states, both to those that exist and to those yet to come.
    ///
    /// It takes the place of the source with the same key, or else overrides all others. Every state is baked again,
    /// and worlds show the new looks. On an error it changes nothing.
    pub fn set_model_source(&self, key: &str, source: impl ModelSource) -> Result<(), BlockError> {
        let source: Arc<dyn ModelSource> = Arc::new(source);
        self.change_sources(|sources| match sources.iter().position(|(own, _)| own == key) {
            Some(index) => sources[index].1 = source,
            None => sources.push((key.to_owned(), source)),
        })
    }

    /// Takes back the source with this key, if there is one.
    pub fn remove_model_source(&self, key: &str) -> Result<(), BlockError> {
        self.change_sources(|sources| sources.retain(|(own, _)| own != key))
    }

    fn change_sources(&self, change: impl FnOnce(&mut Sources)) -> Result<(), BlockError> {
        let mut contents = self.write();
        let mut other = contents.catalog.supplied.sources.clone();
        change(&mut other);
        contents.catalog.supplied.reported.clear();
        contents.resupply(|_| true, |supplied| mem::swap(&mut supplied.sources, &mut other))
    }
}

/// Swaps the entry `name` with `other`, either of which may be absent.
pub(super) fn exchange<T>(map: &mut HashMap<String, T>, name: &str, other: &mut Option<T>) {
    *other = match other.take() {
        Some(value) => map.insert(name.to_owned(), value),
        None => map.remove(name),
    };
}

/// A cube of the placeholder texture, with its lowest corner at `min`.
pub(super) fn placeholder_quads(min: Vec3) -> [ModelQuad; 6] {
    Face::ALL.map(|face| ModelQuad::side(face, min, min + 1.0).with_texture(""))
}

impl Supplied {
    pub fn has_model(&self, name: &str) -> bool {
        self.models.contains_key(name)
    }

    pub fn for_state(&self, state: &StateName) -> Option<StateModel> {
        // Everything relies on air being empty.
        let mut sources = self.sources.iter().rev().filter(|_| state.block != "air");
        sources.find_map(|(_, source)| source.for_state(ModelState(state)))
    }
}

impl Catalog {
    pub fn look(&mut self, state: &StateName) -> Look {
        let (style, pose) = match self.sourced(state) {
            Some((style, model)) => (style, model.check_limits().map(|()| Some(Pose::from(model)))),
            None => match self.style(state) {
                Some(style) => {
                    let pose = self.named_pose(&style, state);
                    (style, pose)
                }
                None => (Style::default(), Ok(None)),
            },
        };
        let pose = pose.unwrap_or_else(|problem| {
            let message = format!("block `{}` is drawn as a placeholder, because of its model: {problem}", state.block);
            if self.supplied.reported.insert(message.clone()) {
                error!("{message}");
            }
            None
        });
        let is_placeholder = pose.is_none();
        let pose = pose.unwrap_or_else(|| StateModel::new(placeholder_quads(Vec3::ZERO)).into());
        Look { style, pose, is_placeholder }
    }

    /// The model that a source has for the state, and the style that goes with it, unless a file insists on its own.
    fn sourced(&mut self, state: &StateName) -> Option<(Style, StateModel)> {
        let model = self.supplied.for_state(state)?;
        let (firm, _) = self.add_up(state, |set| !set.fallback);
        if firm.texture.is_some() || firm.model.is_some() {
            return None;
        }
        let (all, _) = self.add_up(state, |_| true);
        let layer = firm.layer.or(model.layer).or(all.layer);
        Some((Style { model: None, texture: None, color: firm.color, layer, ..all }, model))
    }

    /// The model that `style` names. None if a source may yet bring it.
    fn named_pose(&self, style: &Style, state: &StateName) -> Result<Option<Pose>, String> {
        let name = style.model.as_deref().unwrap_or("cube");
        let textures = Face::ALL.map(|face| style.texture_on(face, state.block));
        let materials = Materials { textures, meshes: &self.supplied.meshes };
        if name == "none" {
            return Ok(Some(Pose::default()));
        }
        if let Some(model) = self.supplied.models.get(name) {
            return Ok(Some(model.clone().into()));
        }
        if let Some(model) = self.model(name) {
            let pose = model.pose(state, &materials);
            // The rest was checked with its file, but a mesh was not known then.
            if let Some(mesh) = model.meshes().next() {
                pose.model
                    .check_limits()
                    .map_err(|problem| format!("`{name}`, with the mesh \"{mesh}\": {problem}"))?;
            }
            return Ok(Some(pose));
        }
        if name == "cube" {
            return Ok(Some(Model::cube().pose(state, &materials)));
        }
        let sources = &self.supplied.sources;
        match sources.iter().rev().find_map(|(_, source)| source.named(name, ModelState(state))) {
            Some(model) => {
                model.check_limits().map(|()| Some(model.into())).map_err(|problem| format!("`{name}`: {problem}"))
            }
            None if sources.is_empty() => Ok(None),
            None => Err(format!("nothing has one named `{name}`; correct `model`, or add the pack that has it")),
        }
    }
}
