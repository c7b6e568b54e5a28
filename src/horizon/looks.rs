//! How the horizon draws each block.

use crate::{
    block::{Block, Form, Layer, ModelFace, Tables},
    coords::Face,
    storage::MAX_LIGHT,
};
use serde::{Deserialize, Serialize};

/// Blocks of one kind that touch make one span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    /// An opaque cube, or a model that closes a side, as slabs and stairs do.
    Solid,
    /// A cutout that dims light. It is drawn without holes, since nothing is drawn inside it.
    Foliage,
    /// Any other cube.
    Glass,
    Fluid,
    /// It is not drawn, but its light is.
    Lamp,
}

impl Kind {
    /// None for what the horizon leaves out.
    #[inline]
    pub fn of(block: Block, tables: &Tables) -> Option<Self> {
        if !tables.contains(block) {
            return None;
        }
        let traits = tables.traits(block);
        if traits.opaque_cube || traits.covers {
            Some(Self::Solid)
        } else if traits.clear_cube {
            let is_foliage = traits.opacity > 0 && tables.info(block).layer() == Layer::Cutout;
            Some(if is_foliage { Self::Foliage } else { Self::Glass })
        } else if traits.fluid > 0 {
            Some(Self::Fluid)
        } else {
            (traits.emission > 0).then_some(Self::Lamp)
        }
    }
}

pub(super) struct Look {
    pub kind: Kind,
    /// An index into the table of faces for each [`Face`].
    pub faces: [u32; 6],
    /// That of glass or a fluid. All else is drawn opaque.
    pub layer: Layer,
    /// All light ends in what is solid.
    pub opacity: u8,
    pub emission: [u8; 3],
}

impl Look {
    fn of(block: Block, tables: &Tables) -> Option<Self> {
        let kind = Kind::of(block, tables)?;
        let (info, traits) = (tables.info(block), tables.traits(block));
        let (faces, layer) = match (kind, &info.form) {
            (Kind::Fluid, _) => {
                // The traits count fluids from 1.
                let fluid = &tables.fluids[usize::from(traits.fluid) - 1];
                (Face::ALL.map(|face| fluid.face(face, false)), fluid.layer)
            }
            (Kind::Lamp, _) => ([0; 6], info.layer()),
            (_, Form::Cube(faces)) => (*faces, info.layer()),
            (_, Form::Model(faces)) => (cube_like(faces, tables)?, info.layer()),
            (_, Form::Empty) => return None,
        };
        let layer = if matches!(kind, Kind::Glass | Kind::Fluid) { layer } else { Layer::Opaque };
        let opacity = if kind == Kind::Solid { MAX_LIGHT } else { traits.opacity };
        Some(Self { kind, faces, layer, opacity, emission: info.emission_rgb() })
    }
}

/// The faces of a cube that looks like the model from above. Only whole faces can be stretched over a cell.
fn cube_like(model: &[ModelFace], tables: &Tables) -> Option<[u32; 6]> {
    let paint_of = |id: u32| (tables.faces[id as usize].texture, tables.faces[id as usize].color);
    let paint = paint_of(model.iter().find(|face| face.facing == Some(Face::PosY))?.id);
    tables.blocks().filter(|&block| tables.traits(block).opaque_cube).find_map(|block| match tables.info(block).form {
        Form::Cube(faces) if paint_of(faces[Face::PosY as usize]) == paint => Some(faces),
        _ => None,
    })
}

/// The looks of one patch, numbered as they are needed.
#[derive(Default)]
pub(super) struct Looks {
    list: Vec<Look>,
    /// By block. None until it is asked for.
    numbers: Vec<Option<Option<u16>>>,
    /// Whether any of them gives light.
    pub has_lamps: bool,
}

impl Looks {
    /// None if the block does not show.
    #[inline]
    pub fn number(&mut self, block: Block, tables: &Tables) -> Option<u16> {
        self.numbers.get(block.index()).copied().flatten().unwrap_or_else(|| self.add(block, tables))
    }

    #[cold]
    fn add(&mut self, block: Block, tables: &Tables) -> Option<u16> {
        let number = Look::of(block, tables).map(|look| {
            self.has_lamps |= look.emission != [0; 3];
            self.list.push(look);
            (self.list.len() - 1) as u16
        });
        self.numbers.resize(self.numbers.len().max(block.index() + 1), None);
        self.numbers[block.index()] = Some(number);
        number
    }

    #[inline]
    pub fn get(&self, number: u16) -> &Look {
        &self.list[usize::from(number)]
    }
}
