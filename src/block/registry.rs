use super::{BlockError, BlockInfo, BlockSet, Flow, StateName, Tables, catalog::MAX_STATES, contents::Contents};
use bevy::prelude::*;
use core::fmt::Display;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A block state: a small id that the [`BlockRegistry`] gives a name and a look.
///
/// Ids never change while the app runs, but differ between runs. Store and send names instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect)]
#[reflect(opaque, Debug, PartialEq, Hash, Default)]
pub struct Block(pub(super) u16);

/// A biome: a small id that the [`BlockRegistry`] gives a name and colours. The default is `plains`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect)]
#[reflect(opaque, Debug, PartialEq, Hash, Default)]
pub struct Biome(pub(super) u16);

impl Block {
    /// The block named `air`.
    pub const AIR: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    pub(crate) fn from_index(index: u16) -> Self {
        Self(index)
    }
}

impl Biome {
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// Every block state and biome, shared by all worlds. It starts with the built-in set.
///
/// It only grows and is safe to use from any thread. A clone is a handle to the same registry.
#[derive(Resource, Clone)]
pub struct BlockRegistry(Arc<RwLock<Contents>>);

impl Default for BlockRegistry {
    fn default() -> Self {
        let registry = Self(Arc::new(RwLock::new(Contents::new())));
        BlockSet::from_ron(include_str!("../../assets/default.blocks.ron"))
            .and_then(|set| registry.define(set))
            .expect("the built-in block set is valid");
        registry
    }
}

impl BlockRegistry {
    /// Finds a state such as `"stone"` or `"log[axis=x]"`. Properties left out take their defaults.
    ///
    /// A name that no block has, but that a rule gives a look, is registered on first use.
    pub fn get(&self, state: &str) -> Result<Block, BlockError> {
        let known = self.read().names.find(state);
        known.map_or_else(|| self.write().find(state, true), Ok)
    }

    /// Finds a registered state by the name that [`BlockInfo::state`] gives it. Unlike [`Self::get`], it never adds to
    /// the registry, so the name may come from anybody.
    pub fn get_registered(&self, state: &str) -> Option<Block> {
        self.read().names.find(state)
    }

    /// Everything about a state.
    ///
    /// # Panics
    /// If `block` came from another registry.
    pub fn info(&self, block: Block) -> Arc<BlockInfo> {
        self.read().tables.info(block).clone()
    }

    /// The state that is `block` with one property changed.
    pub fn with_property(&self, block: Block, key: &str, value: &str) -> Result<Block, BlockError> {
        let info = self.read().tables.states.get(block.index()).cloned().ok_or(BlockError::Foreign)?;
        let mut state = StateName::parse(info.state())?;
        state.properties.insert(key, value);
        self.get(&state.to_string())
    }

    /// [`Self::with_property`] for a number, a `bool` or a game's own type.
    pub fn with_value(&self, block: Block, key: &str, value: impl Display) -> Result<Block, BlockError> {
        self.with_property(block, key, &value.to_string())
    }

    /// The state whose property `key` has the next value in its definition. None after the last, or without one.
    pub fn with_next(&self, block: Block, key: &str) -> Option<Block> {
        let next = {
            let contents = self.read();
            let info = contents.tables.states.get(block.index())?;
            let values = contents.catalog.block(info.name())?.properties.get(key)?;
            values.iter().skip_while(|value| Some(value.as_str()) != info.property(key)).nth(1)?.clone()
        };
        self.with_property(block, key, &next).ok()
    }

    /// How the fluid of this name flows, if it does.
    pub fn flow(&self, fluid: &str) -> Option<Flow> {
        self.read().catalog.fluid(fluid)?.flow.clone()
    }

    /// Every state registered so far.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + use<> {
        (0..self.read().tables.states.len() as u16).map(Block)
    }

    /// Finds a biome, and registers it with the default colours if it is new.
    pub fn biome(&self, name: &str) -> Result<Biome, BlockError> {
        let known = self.read().biomes.get(name).copied();
        known.map_or_else(|| self.write().biome(name), Ok)
    }

    /// The name of a biome.
    ///
    /// # Panics
    /// If `biome` came from another registry.
    pub fn biome_name(&self, biome: Biome) -> Arc<str> {
        self.read().tables.biomes[biome.index()].name.clone()
    }

    /// Adds a set of blocks, or on an error changes nothing.
    ///
    /// A name that exists is redefined: its states keep their ids, and worlds show the new look.
    /// What looks like a mistake, such as a rule that matches no block, is logged as a warning.
    pub fn define(&self, set: impl Into<BlockSet>) -> Result<(), BlockError> {
        let set = Arc::new(set.into());
        self.define_quietly(&set)?;
        self.log_warnings(&set);
        Ok(())
    }

    pub(super) fn define_quietly(&self, set: &Arc<BlockSet>) -> Result<(), BlockError> {
        self.write().define(set)
    }

    pub(super) fn log_warnings(&self, set: &BlockSet) {
        let warnings = self.read().catalog.warnings(set);
        for warning in warnings {
            match &set.file {
                Some(file) => warn!("{}: {warning}", file.display()),
                None => warn!("a block set from code: {warning}"),
            }
        }
    }

    /// Whether a set from this file has been defined.
    pub(crate) fn has_file(&self, file: &str) -> bool {
        self.read().catalog.has_file(file.as_ref())
    }

    /// Like [`Self::get`], but keeps a state that nothing defines, under its name, as a placeholder.
    pub fn get_or_keep(&self, state: &str) -> Result<Block, BlockError> {
        let known = self.read().names.find(state);
        known.map_or_else(|| self.write().find(state, false), Ok)
    }

    /// [`Self::get_or_keep`] for a list that comes from outside.
    pub(crate) fn get_or_keep_all(&self, states: &[String]) -> Result<Vec<Block>, BlockError> {
        match states.get(MAX_STATES) {
            Some(too_many) => Err(BlockError::Full(too_many.chars().take(120).collect())),
            None => states.iter().map(|state| self.get_or_keep(state)).collect(),
        }
    }

    pub(crate) fn tables(&self) -> Arc<Tables> {
        self.read().tables.clone()
    }

    pub(super) fn read(&self) -> RwLockReadGuard<'_, Contents> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn write(&self) -> RwLockWriteGuard<'_, Contents> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        block::{BlockDefinition, Form, Layer},
        coords::Face,
    };

    #[test]
    fn the_built_in_set_has_the_stated_light() {
        let registry = BlockRegistry::default();
        assert_eq!(registry.get("air").unwrap(), Block::AIR);
        for (name, emission, opacity, layer) in [
            ("stone", 0, 15, Layer::Opaque),
            ("glass", 0, 0, Layer::Translucent),
            ("leaves", 0, 1, Layer::Cutout),
            ("torch", 14, 0, Layer::Cutout),
            ("lamp", 15, 15, Layer::Opaque),
            ("slab[type=double]", 0, 15, Layer::Opaque),
            ("slab[waterlogged=true]", 0, 1, Layer::Opaque),
        ] {
            let info = registry.info(registry.get(name).unwrap());
            assert_eq!((info.emission(), info.opacity(), info.layer()), (emission, opacity, layer), "{name}");
        }
    }

    #[test]
    fn a_log_turns_its_rings_with_its_axis() {
        let registry = BlockRegistry::default();
        let log = registry.get("log").unwrap();
        for (axis, end, bark) in
            [("x", Face::PosX, Face::PosY), ("y", Face::PosY, Face::NegZ), ("z", Face::NegZ, Face::PosX)]
        {
            let info = registry.info(registry.with_property(log, "axis", axis).unwrap());
            let (Form::Cube(faces), tables) = (&info.form, registry.tables()) else { panic!("a log is a cube") };
            let texture =
                |face: Face| &*tables.textures[tables.faces[faces[face as usize] as usize].texture as usize].name;
            assert_eq!((texture(end), texture(bark)), ("log_top", "log_side"));
        }
    }

    #[test]
    fn ids_survive_redefinition_and_placeholders_come_alive() {
        let registry = BlockRegistry::default();
        let (stone, marble) = (registry.get("stone").unwrap(), registry.get_or_keep("marble").unwrap());
        assert!(registry.info(marble).is_placeholder());
        let before = registry.tables();
        registry
            .define(BlockSet::from_iter(["marble", "stone"].map(|name| BlockDefinition::new(name).emission(3))))
            .unwrap();
        assert_eq!((registry.get("stone").unwrap(), registry.get("marble").unwrap()), (stone, marble));
        assert!(!registry.info(marble).is_placeholder());
        assert_eq!(registry.info(stone).emission(), 3);
        assert!(registry.tables().light_revision > before.light_revision);
    }

    #[test]
    fn errors_name_the_entry_and_the_fix_and_change_nothing() {
        let registry = BlockRegistry::default();
        let count = registry.blocks().len();
        let values: Vec<String> = (0..256).map(|n| n.to_string()).collect();
        let crowded = format!(r#"(blocks: [(name: "x", properties: {{"a": {values:?}, "b": {values:?}}})])"#);
        for (ron, words) in [
            (r#"(blocks: [(name: "ok"), (name: "x", emission: 16)])"#, ["`x`", "emission", "0 to 15"]),
            (r#"(blocks: [(name: "x", model: "blob")])"#, ["`x`", "blob", "models"]),
            (r#"(blocks: [(name: "x", texture: (top: "a"))])"#, ["`x`", "texture", "side"]),
            (r#"(blocks: [(name: "x", glow: 3)])"#, ["line 1", "glow", "emission"]),
            (r#"(models: {"m": (parts: [(to: (33, 1, 1))])})"#, ["`m`", "part 1", "-16 to 32"]),
            (&crowded, ["`x`", "properties", "65,535"]),
        ] {
            let message = BlockSet::from_ron(ron).and_then(|set| registry.define(set)).unwrap_err().to_string();
            assert!(words.iter().all(|word| message.contains(word)), "{message}");
        }
        assert_eq!(registry.blocks().len(), count);
        assert!(registry.get("log[axis=w]").unwrap_err().to_string().contains("y, x, z"));
        assert!(matches!(registry.get("stoen"), Err(BlockError::Unknown(_))));
    }
}
