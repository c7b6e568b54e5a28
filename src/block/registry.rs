use super::{
    BlockError, BlockInfo, BlockSet, StateName, Tables,
    bake::{Baker, Known},
    catalog::{Catalog, MAX_STATES},
    state::is_word,
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A block state: a small id that the [`BlockRegistry`] gives a name and a look.
///
/// Ids never change while the app runs, but differ between runs. Store and send names instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect)]
#[reflect(opaque, Debug, PartialEq, Hash, Default)]
pub struct Block(u16);

/// A biome: a small id that the [`BlockRegistry`] gives a name and colours. The default is `plains`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect)]
#[reflect(opaque, Debug, PartialEq, Hash, Default)]
pub struct Biome(u16);

impl Block {
    /// The block named `air`.
    pub const AIR: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    #[cfg(test)]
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

#[derive(Default)]
struct Contents {
    catalog: Catalog,
    known: Known,
    tables: Arc<Tables>,
    blocks: HashMap<Box<str>, Block>,
    biomes: HashMap<Box<str>, Biome>,
}

impl Default for BlockRegistry {
    fn default() -> Self {
        let mut contents = Contents::default();
        contents.baker().texture("", "");
        contents.biome("plains").expect("an empty registry has room");
        let registry = Self(Arc::new(RwLock::new(contents)));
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
        let known = self.read().blocks.get(state).copied();
        known.map_or_else(|| self.write().find(state, true), Ok)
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
    pub fn define(&self, set: impl Into<BlockSet>) -> Result<(), BlockError> {
        self.write().define(Arc::new(set.into()))
    }

    /// Whether a set from this file has been defined.
    pub(crate) fn has_file(&self, file: &str) -> bool {
        self.read().catalog.has_file(file.as_ref())
    }

    /// Like [`Self::get`], but keeps a state that nothing defines, under its name, as a placeholder.
    pub(crate) fn get_or_keep(&self, state: &str) -> Result<Block, BlockError> {
        let known = self.read().blocks.get(state).copied();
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

    fn read(&self) -> RwLockReadGuard<'_, Contents> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Contents> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Contents {
    fn baker(&mut self) -> Baker<'_> {
        let tables = Arc::make_mut(&mut self.tables);
        tables.revision += 1;
        Baker { catalog: &mut self.catalog, tables, known: &mut self.known }
    }

    fn find(&mut self, text: &str, must_be_defined: bool) -> Result<Block, BlockError> {
        let state = StateName::parse(text)?;
        if must_be_defined && self.catalog.style(&state).is_none() {
            return Err(BlockError::Unknown(state.block.to_owned()));
        }
        let name = match self.catalog.block(state.block) {
            Some(block) => match block.objection(&state) {
                Some(problem) if must_be_defined => return Err(BlockError::State { state: text.to_owned(), problem }),
                Some(_) => state.to_string(),
                None => block.completed(state.clone()).to_string(),
            },
            None => state.to_string(),
        };
        self.register(&StateName::parse(&name)?)
    }

    fn register(&mut self, state: &StateName) -> Result<Block, BlockError> {
        let name = state.to_string();
        if let Some(&block) = self.blocks.get(name.as_str()) {
            return Ok(block);
        }
        if self.tables.states.len() == MAX_STATES {
            return Err(BlockError::Full(name));
        }
        let block = Block(self.tables.states.len() as u16);
        let mut baker = self.baker();
        let info = baker.state(state);
        baker.tables.traits.push(info.traits);
        baker.tables.states.push(Arc::new(info));
        self.blocks.insert(name.into(), block);
        Ok(block)
    }

    fn biome(&mut self, name: &str) -> Result<Biome, BlockError> {
        if let Some(&biome) = self.biomes.get(name) {
            return Ok(biome);
        }
        if !is_word(name) || name.len() > super::state::MAX_NAME_BYTES {
            let entry = format!("biome `{}`", name.chars().take(120).collect::<String>());
            return Err(BlockError::Definition {
                entry,
                problem: "its name must be one word of at most 1,024 bytes".to_owned(),
            });
        }
        if self.tables.biomes.len() == MAX_STATES {
            return Err(BlockError::Full(name.to_owned()));
        }
        let biome = Biome(self.tables.biomes.len() as u16);
        let baker = self.baker();
        let entry = baker.biome(name);
        baker.tables.biomes.push(entry);
        self.biomes.insert(name.into(), biome);
        Ok(biome)
    }

    fn define(&mut self, set: Arc<BlockSet>) -> Result<(), BlockError> {
        let catalog = self.catalog.with(set.clone())?;
        let states = || set.blocks.iter().flat_map(|block| block.states());
        let mut new = states().filter(|state| !self.blocks.contains_key(state.to_string().as_str()));
        if let Some(too_many) = new.nth(MAX_STATES - self.tables.states.len()) {
            return Err(BlockError::Full(too_many.to_string()));
        }
        self.catalog = catalog;
        self.restyle()?;
        self.index_names();
        states().try_for_each(|state| self.register(&state).map(drop))?;
        self.index_names();
        Ok(())
    }

    /// Bakes every existing state and biome again, and notes what kind of change that made.
    fn restyle(&mut self) -> Result<(), BlockError> {
        let old = self.tables.clone();
        let mut baker = self.baker();
        let (mut look_changed, mut light_changed) = (false, false);
        for (index, was) in old.states.iter().enumerate() {
            let now = baker.state(&StateName::parse(was.state())?);
            let light = |info: &BlockInfo| {
                let faces = crate::coords::Face::ALL.map(|face| info.light_cover(face));
                (info.emission(), info.opacity(), info.is_air(), faces)
            };
            light_changed |= light(was) != light(&now);
            look_changed |= (&was.form, &was.boxes, was.traits, was.layer)
                != (&now.form, &now.boxes, now.traits, now.layer)
                || (was.inner, &was.joins, was.collides, was.friction)
                    != (now.inner, &now.joins, now.collides, now.friction);
            baker.tables.traits[index] = now.traits;
            baker.tables.states[index] = Arc::new(now);
        }
        baker.tables.biomes = old.biomes.iter().map(|biome| baker.biome(&biome.name)).collect();
        look_changed |= !baker.tables.fluids.starts_with(&old.fluids);
        baker.tables.look_revision += u64::from(look_changed);
        baker.tables.light_revision += u64::from(light_changed);
        Ok(())
    }

    /// Lets each bare name stand for its default state, which spares the usual look-up the write lock.
    fn index_names(&mut self) {
        let states = || self.tables.states.iter().enumerate().map(|(index, info)| (info, Block(index as u16)));
        let is_default = |info: &BlockInfo| {
            let default = self.catalog.block(info.name()).and_then(|block| block.states().next());
            default.is_some_and(|default| default.to_string() == info.state())
        };
        let bare = states().filter(|(info, _)| is_default(info)).map(|(info, block)| (info.name().into(), block));
        self.blocks = states().map(|(info, block)| (info.state.clone(), block)).chain(bare).collect();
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
            (r#"(models: {"m": (parts: [(to: (17, 1, 1))])})"#, ["`m`", "part 1", "0 to 16"]),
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
