//! What block files say of fluids, in the form that the hot loop needs.

use crate::{
    block::{Block, BlockInfo, BlockRegistry, BlockTable, Flow},
    coords::Face,
};
use bevy::{platform::collections::HashMap, prelude::*};

pub(super) const SOURCE: u8 = 0;
pub(super) const FALLING: u8 = Flow::FALLING;
const LEVELS: usize = FALLING as usize + 1;

/// Counts the fluids that the states have named so far.
pub(super) type FluidId = u8;

#[derive(Resource, Default)]
pub(super) struct Rules {
    cells: BlockTable<Cell>,
    /// Written with `cells`, so it has every porous state that they have.
    waterlogging: HashMap<Block, Waterlogging>,
    /// By id. None for one that does not flow.
    fluids: Vec<Option<Fluid>>,
    names: Vec<String>,
}

pub(super) struct Fluid {
    pub id: FluidId,
    pub delay: u32,
    pub search: u8,
    pub new_sources: bool,
    /// By level.
    pub blocks: [Block; LEVELS],
    /// By level: the level that a cell beside it gets, or none if it reaches no further.
    pub thinner: [Option<u8>; LEVELS],
    pub reactions: Vec<Reaction>,
}

/// A [`Mix`](crate::block::Mix).
pub(super) struct Reaction {
    pub with: FluidId,
    pub source: Option<Block>,
    pub flow: Option<Block>,
    pub below: Option<Block>,
}

/// What a state is to fluids.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub room: Room,
    pub fluid: Option<FluidId>,
    pub level: u8,
    /// A bit for each face that its shape closes. A wall has none, so that asking seldom takes a branch.
    closed: u8,
    /// The fluid that is here, or else the one that it is waterlogged with.
    own_fluid: Option<FluidId>,
    admits_any: bool,
}

/// The two states of a waterloggable block.
#[derive(Clone, Copy)]
pub(super) struct Waterlogging {
    pub dry: Block,
    pub wet: Block,
}

/// What fluid can do in a cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Room {
    /// Nothing. If the block holds a fluid, as kelp does, that is a source for good.
    None,
    /// It is air or bare fluid.
    Free,
    /// It washes the block away.
    Fragile,
    /// The block is waterloggable.
    Porous,
}

impl Cell {
    /// What cannot be read.
    pub const WALL: Self =
        Self { room: Room::None, fluid: None, level: SOURCE, closed: 0, own_fluid: None, admits_any: false };

    #[inline(always)]
    pub fn is_open(self, face: Face) -> bool {
        self.closed & (1 << face as u8) == 0
    }

    /// Whether `fluid` is here, or could come.
    #[inline(always)]
    pub fn admits(self, fluid: FluidId) -> bool {
        self.admits_any | (self.own_fluid == Some(fluid))
    }

    #[inline(always)]
    pub fn level_of(self, fluid: FluidId) -> Option<u8> {
        (self.fluid == Some(fluid)).then_some(self.level)
    }
}

impl Rules {
    pub fn refresh(&mut self, registry: &BlockRegistry) {
        let has_started_over = self.cells.refresh(registry, |block, info| {
            let states = waterlogging_of(block, info, registry);
            if let Some(states) = states {
                self.waterlogging.insert(block, states);
            }
            describe(info, states, registry, &mut self.names)
        });
        if has_started_over {
            self.fluids.clear();
        }
        if self.fluids.len() < self.names.len() {
            while let Some(name) = self.names.get(self.fluids.len()).cloned() {
                self.fluids.push(registry.flow(&name).and_then(|flow| bake(&name, &flow, registry, &mut self.names)));
            }
            // Baking may have registered states.
            self.refresh(registry);
        }
    }

    #[inline(always)]
    pub fn cell(&self, block: Block) -> Cell {
        self.cells[block]
    }

    /// The two states of a block that is [`Room::Porous`].
    pub fn waterlogging(&self, block: Block) -> Option<Waterlogging> {
        self.waterlogging.get(&block).copied()
    }

    /// The fluid in a block, if that flows.
    pub fn fluid_in(&self, block: Block) -> Option<&Fluid> {
        self.fluid(self.cell(block).fluid?)
    }

    #[inline]
    pub fn fluid(&self, id: FluidId) -> Option<&Fluid> {
        self.fluids[usize::from(id)].as_ref()
    }
}

fn id_of(name: &str, names: &mut Vec<String>) -> FluidId {
    let index = names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    });
    FluidId::try_from(index).expect("the registry has at most 255 fluids")
}

fn waterlogging_of(block: Block, info: &BlockInfo, registry: &BlockRegistry) -> Option<Waterlogging> {
    info.property("waterlogged")?;
    let [dry, wet] = [false, true].map(|is_wet| registry.with_value(block, "waterlogged", is_wet).ok());
    Some(Waterlogging { dry: dry?, wet: wet? })
}

fn describe(info: &BlockInfo, states: Option<Waterlogging>, registry: &BlockRegistry, names: &mut Vec<String>) -> Cell {
    let fluid = info.fluid().map(|name| id_of(name, names));
    let soaked_in = states.and_then(|states| registry.info(states.wet).fluid().map(|name| id_of(name, names)));
    let room = match soaked_in {
        Some(_) => Room::Porous,
        None if !info.has_shape() => Room::Free,
        None if info.behavior().fragile && fluid.is_none() => Room::Fragile,
        None if fluid.is_none() => return Cell::WALL,
        None => Room::None,
    };
    let closes = |face: &Face| room != Room::Fragile && info.closes(*face);
    let closed = Face::ALL.into_iter().filter(closes).fold(0, |closed, face| closed | 1 << face as u8);
    let (level, own_fluid) = (info.fluid_level().unwrap_or(SOURCE), fluid.or(soaked_in));
    Cell { room, fluid, level, closed, own_fluid, admits_any: own_fluid.is_none() }
}

/// None if a later file has redefined the fluid's blocks so that it cannot flow.
fn bake(name: &str, flow: &Flow, registry: &BlockRegistry, names: &mut Vec<String>) -> Option<Fluid> {
    let get = |state: &str| registry.get(state).inspect_err(|error| error!("fluid `{name}`: `flow`: {error}")).ok();
    let mut blocks = [get(&flow.source(name))?; LEVELS];
    for (level, block) in blocks.iter_mut().enumerate().skip(1) {
        *block = get(&format!("{}[level={level}]", flow.flowing(name)))?;
    }
    // The steps of a shorter reach are spread over the same levels, so that the surface slopes all the way down.
    let steps = flow.reach() + 1;
    let thinner = core::array::from_fn(|level| {
        let next_step = (level as u8 % FALLING * steps).div_ceil(FALLING) + 1;
        (next_step < steps).then(|| next_step * FALLING / steps)
    });
    let reactions = flow.mixes.iter().map(|mix| {
        let [source, flow, below] = [&mix.source, &mix.flow, &mix.below].map(|state| get(state.as_ref()?));
        Reaction { with: id_of(&mix.with, names), source, flow, below }
    });
    let (reactions, id) = (reactions.collect(), id_of(name, names));
    let (delay, search, new_sources) = (flow.delay(), flow.search(), flow.new_sources);
    Some(Fluid { id, delay, search, new_sources, blocks, thinner, reactions })
}
