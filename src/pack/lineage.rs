//! A model with its parents, and what it inherits from them.

use super::{
    PackProblem,
    model::{Element, ModelFile},
    name::{Kind, full_name},
    stand_ins::stand_in,
};
use crate::block::Layer;
use bevy::platform::collections::HashMap;

/// The longest chain of parents, or of slots that name slots.
pub(super) const MAX_DEPTH: usize = 64;

/// Every model file that has been read.
pub(super) type Models = HashMap<String, Result<ModelFile, PackProblem>>;

/// Why a model cannot be built.
#[derive(Clone, Debug)]
pub(super) enum Fault {
    Unreadable(PackProblem),
    Missing(Kind, String),
    /// The name of a model, and what is wrong with it.
    InModel(String, String),
}

/// The child comes first.
pub(super) struct Lineage<'a>(Vec<(&'a str, &'a ModelFile)>);

impl<'a> Lineage<'a> {
    pub fn of(name: &'a str, models: &'a Models) -> Result<Self, Fault> {
        let (mut chain, mut next) = (Vec::<(&str, &ModelFile)>::new(), Some(name));
        while let Some(ancestor) = next {
            if chain.len() == MAX_DEPTH || chain.iter().any(|(seen, _)| *seen == ancestor) {
                let cause = format!("`parent` leads in a loop, or more than {MAX_DEPTH} deep, at \"{ancestor}\"");
                return Err(Fault::InModel(name.to_owned(), cause));
            }
            let file = match models.get(ancestor) {
                Some(read) => read.as_ref().map_err(|problem| Fault::Unreadable(problem.clone()))?,
                None => stand_in(ancestor).ok_or_else(|| Fault::Missing(Kind::Model, ancestor.to_owned()))?,
            };
            chain.push((ancestor, file));
            next = file.parent.as_deref();
        }
        Ok(Self(chain))
    }

    /// Those of the nearest model that has any, and its name.
    pub fn elements(&self) -> (&'a str, &'a [Element]) {
        let (name, file) = self.0.iter().copied().find(|(_, file)| !file.elements.is_empty()).unwrap_or(self.0[0]);
        (name, file.elements.as_slice())
    }

    pub fn layer(&self) -> Option<Layer> {
        self.0.iter().find_map(|(_, file)| file.layer)
    }

    pub fn has_ambient_occlusion(&self) -> bool {
        self.0.iter().find_map(|(_, file)| file.ambient_occlusion).unwrap_or(true)
    }

    /// The full name of the texture that a face refers to, and whether its slot makes it translucent.
    pub fn texture(&self, reference: &str) -> Result<(String, bool), Fault> {
        let fault = |cause: String| Fault::InModel(self.0[0].0.to_owned(), cause);
        let (mut slot, mut is_translucent) = (reference.trim_start_matches('#'), false);
        for _ in 0..MAX_DEPTH {
            let target = match self.0.iter().find_map(|(_, file)| file.slot(slot)) {
                Some(found) => {
                    is_translucent |= found.is_translucent;
                    found.target.as_str()
                }
                None if slot == reference => reference,
                None => return Err(fault(format!("`textures` lacks the slot `{slot}`, which a face uses; add it"))),
            };
            match target.strip_prefix('#') {
                Some(next) => slot = next,
                None => {
                    let name = full_name(target).map_err(|cause| fault(format!("`textures`: `{slot}`: {cause}")))?;
                    return Ok((name, is_translucent));
                }
            }
        }
        Err(fault(format!("`textures`: the slot `{slot}` leads in a loop; give it a texture")))
    }
}
