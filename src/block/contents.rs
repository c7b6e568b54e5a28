//! What the registry holds behind its lock, and how a new set or state changes it.

use super::{
    Biome, Block, BlockError, BlockInfo, BlockSet, StateName, Tables,
    bake::{Baker, biome_entry, texture_entry},
    catalog::{Catalog, MAX_STATES, Swap},
    draft::Draft,
    faces::FaceSlots,
    names::StateNames,
    state::{MAX_NAME_BYTES, is_word},
    supplied::Supplied,
};
use bevy::platform::collections::HashMap;
use std::{collections::BTreeSet, sync::Arc};

#[derive(Default)]
pub(super) struct Contents {
    pub catalog: Catalog,
    /// Changed in place, or copied first if a snapshot of it is alive.
    pub tables: Arc<Tables>,
    pub names: StateNames,
    pub biomes: HashMap<Box<str>, Biome>,
    pub face_slots: FaceSlots,
    texture_ids: HashMap<Box<str>, u32>,
    #[cfg(test)]
    pub states_baked: usize,
}

impl Contents {
    /// Holds only the placeholder texture and the default biome.
    pub fn new() -> Self {
        let mut contents = Self::default();
        revise(&mut contents.tables).textures.push(texture_entry(&contents.catalog, "", ""));
        contents.texture_ids.insert("".into(), Tables::PLACEHOLDER_TEXTURE);
        contents.biome("plains").expect("an empty registry has room");
        contents
    }

    pub fn find(&mut self, text: &str, must_be_defined: bool) -> Result<Block, BlockError> {
        let state = StateName::parse(text)?;
        let present_name = self.catalog.renamed(state.block).map(|block| block.name.clone());
        let state = StateName { block: present_name.as_deref().unwrap_or(state.block), ..state };
        if must_be_defined && self.catalog.style(&state).is_none() && self.catalog.supplied.for_state(&state).is_none()
        {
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

    pub fn biome(&mut self, name: &str) -> Result<Biome, BlockError> {
        if let Some(&biome) = self.biomes.get(name) {
            return Ok(biome);
        }
        if !is_word(name) || name.len() > MAX_NAME_BYTES {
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
        revise(&mut self.tables).biomes.push(biome_entry(&self.catalog, name));
        self.biomes.insert(name.into(), biome);
        Ok(biome)
    }

    /// Adds a set, or on an error changes nothing.
    pub fn define(&mut self, set: &Arc<BlockSet>) -> Result<(), BlockError> {
        let swap = self.catalog.swap_in(set.clone());
        if let Err(error) = self.bake_swap(&swap) {
            self.catalog.undo(&swap);
            return Err(error);
        }
        self.catalog.keep(&swap);
        revise(&mut self.tables).definitions += 1;
        for changed in swap.sets() {
            self.refresh_defaults(changed);
            self.refresh_colors(changed);
        }
        Ok(())
    }

    /// Changes what code has supplied, and bakes the states that pass `is_reached` again.
    ///
    /// On an error `swap` is called once more, which must undo it.
    pub fn resupply(
        &mut self,
        is_reached: impl Fn(&BlockInfo) -> bool,
        mut swap: impl FnMut(&mut Supplied),
    ) -> Result<(), BlockError> {
        let stale: BTreeSet<Block> =
            self.tables.blocks().filter(|&block| is_reached(self.tables.info(block))).collect();
        swap(&mut self.catalog.supplied);
        if let Err(error) = self.bake(&stale, &[]) {
            swap(&mut self.catalog.supplied);
            return Err(error);
        }
        revise(&mut self.tables).definitions += 1;
        Ok(())
    }

    pub fn register(&mut self, state: &StateName) -> Result<Block, BlockError> {
        if let Some(block) = self.names.exact(state) {
            return Ok(block);
        }
        let index = self.tables.states.len();
        if index == MAX_STATES {
            return Err(BlockError::Full(state.to_string()));
        }
        self.bake(&BTreeSet::new(), core::slice::from_ref(state))?;
        Ok(Block(index as u16))
    }

    fn bake_swap(&mut self, swap: &Swap) -> Result<(), BlockError> {
        self.catalog.check(swap)?;
        let (set, room) = (&swap.new.set, MAX_STATES - self.tables.states.len());
        let states = set.blocks.iter().flat_map(|block| block.states());
        let new: Vec<StateName> = states.filter(|state| self.names.exact(state).is_none()).take(room + 1).collect();
        if let Some(too_many) = new.get(room) {
            return Err(BlockError::Full(too_many.to_string()));
        }
        let stale = self.reached_by(swap);
        self.bake(&stale, &new).map_err(|error| set.locate(error))
    }

    /// The registered states whose style a swap may have changed.
    fn reached_by(&self, swap: &Swap) -> BTreeSet<Block> {
        if swap.reaches_all {
            return (0..self.tables.states.len() as u16).map(Block).collect();
        }
        let mut reached = BTreeSet::new();
        for set in swap.sets() {
            for block in &set.blocks {
                reached.extend(self.names.states_of(&block.name).iter().copied());
            }
            for selector in set.rules.iter().flat_map(|rule| &rule.names) {
                reached.extend(self.names.named_by(selector));
            }
        }
        reached
    }

    /// Bakes `stale` again and registers `new`, or on an error changes nothing.
    fn bake(&mut self, stale: &BTreeSet<Block>, new: &[StateName]) -> Result<(), BlockError> {
        let (tables, first_new) = (&*self.tables, self.tables.states.len());
        let mut baker =
            Baker { catalog: &mut self.catalog, tables, texture_ids: &self.texture_ids, draft: Draft::default() };
        for &block in stale {
            baker.add(block.index(), &StateName::parse(tables.info(block).state())?);
        }
        for (index, state) in (first_new..).zip(new) {
            baker.add(index, state);
        }
        let draft = baker.draft;
        #[cfg(test)]
        {
            self.states_baked += draft.states.len();
        }
        draft.check_room(tables, &self.face_slots)?;
        draft.commit(revise(&mut self.tables), &mut self.face_slots, &mut self.texture_ids);
        for (index, state) in (first_new..).zip(new) {
            self.names.insert(state, Block(index as u16));
        }
        Ok(())
    }

    fn refresh_defaults(&mut self, changed: &BlockSet) {
        for name in changed.blocks.iter().map(|block| block.name.as_str()) {
            let bare = StateName { block: name, ..StateName::default() };
            let default = match self.catalog.block(name) {
                Some(block) => block.completed(bare),
                None => bare,
            };
            self.names.set_default(&default);
        }
        let aliases = changed.blocks.iter().flat_map(|block| &block.aliases);
        for alias in aliases.filter(|alias| self.catalog.renamed(alias).is_some()) {
            self.names.stop_finding(alias);
        }
    }

    /// States hold no copy of a texture's options or a biome's colours, so those need no baking.
    fn refresh_colors(&mut self, changed: &BlockSet) {
        let tables = revise(&mut self.tables);
        for &id in changed.textures.keys().filter_map(|name| self.texture_ids.get(name.as_str())) {
            let entry = &mut tables.textures[id as usize];
            *entry = texture_entry(&self.catalog, &entry.name, &entry.used_by);
        }
        for biome in changed.biomes.keys().filter_map(|name| self.biomes.get(name.as_str())) {
            let entry = &mut tables.biomes[biome.index()];
            *entry = biome_entry(&self.catalog, &entry.name);
        }
    }
}

fn revise(tables: &mut Arc<Tables>) -> &mut Tables {
    let tables = Arc::make_mut(tables);
    tables.revision += 1;
    tables
}
