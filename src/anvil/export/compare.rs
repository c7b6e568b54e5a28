//! Finds how a snapshot differs from the chunk that it is exported into.

use super::{
    arms,
    base::{Base, Changes, Origin},
    naming::Naming,
};
use crate::{
    access::Snapshot,
    anvil::{
        biomes::{self, PATCH_EDGE},
        error::{AnvilErrorKind, Parsed, damaged},
        nbt::Compound,
        palette::Paletted,
        section::{self, AIR, AnvilSection},
        version,
    },
    block::{Block, BlockInfo},
    coords::{BlockBox, BlockPos, ColumnPos, TilePos},
    storage::Channel,
};
use bevy::math::IVec3;
use fastnbt::Value;

pub(super) struct Comparison<'a> {
    pub snapshot: &'a Snapshot,
    pub naming: &'a Naming,
    pub column: ColumnPos,
    pub base: &'a Base,
    /// Reads the base of another column, for a fence on the border.
    pub base_next_door: &'a dyn Fn(ColumnPos) -> Option<Base>,
}

/// What all the cells of a section that hold one block share.
struct Kind<'a> {
    info: &'a BlockInfo,
    has_arms: bool,
    /// For each entry of the stored palette, whether it is this block.
    is_stored_as: Vec<bool>,
    /// Its index in the new palette, once a cell has needed that.
    written_as: Option<u16>,
}

impl Comparison<'_> {
    pub fn changes(&self) -> Parsed<Changes> {
        let (area, mut changes) = (self.snapshot.area(), Changes::default());
        for y in area.min().tile().0.y..=area.max().tile().0.y {
            let pos = self.column.tile(y);
            let is_filled = |block| !self.snapshot.tables.traits(block).air;
            match i8::try_from(y) {
                Ok(level) => self.compare_section(pos, level, &mut changes)?,
                Err(_) if self.snapshot.grid.tile(pos).blocks.blocks().any(is_filled) => {
                    return Err(AnvilErrorKind::TooLarge("Minecraft's heights run from -2048 to 2047"));
                }
                Err(_) => {}
            }
        }
        Ok(changes)
    }

    fn compare_section(&self, pos: TilePos, level: i8, changes: &mut Changes) -> Parsed<()> {
        let (y, is_blank) = (pos.0.y, self.base.origin == Origin::Blank);
        let (no_tags, no_section) = (Compound::new(), AnvilSection::empty(level));
        let stored = self.base.stored_sections().filter(|tags| section::read_y(tags) == Some(level)).last();
        let stored = stored.unwrap_or(&no_tags);
        let old = self.base.chunk.section(y).unwrap_or(&no_section);
        // A blank chunk has nothing to keep, so it takes whole sections.
        let whole = BlockBox::of_tile(pos);
        let asked = whole.intersection(self.snapshot.area()).expect("the snapshot reaches into this section");
        let cells = if is_blank { whole } else { asked };

        let blocks = self.blocks(cells, &old.blocks)?;
        let writes_blocks = is_blank || !blocks.has_same_names(&old.blocks);
        if !writes_blocks && !section::stores_blocks(stored) {
            return Ok(());
        }
        let mut tags = Compound::new();
        let patches = self.changed_patches(pos, cells, &old.biomes)?;
        if !patches.is_empty() || (writes_blocks && !stored.contains_key("biomes")) {
            tags.insert("biomes".to_owned(), self.biomes(stored, &patches)?);
        }
        if writes_blocks {
            let blocks = blocks.compacted();
            tags.insert("block_states".to_owned(), blocks.to_block_states(self.base.chunk.version)?);
            changes.blocks.insert(y, blocks);
        }
        if is_blank {
            section::write_light(&section::light_of(self.snapshot.grid.tile(pos), self.snapshot.has_sky), &mut tags);
        }
        if !tags.is_empty() {
            tags.insert("Y".to_owned(), Value::Byte(level));
            changes.tags.insert(y, tags);
        }
        changes.has_other_light |= self.has_other_light(pos);
        Ok(())
    }

    /// The `old` blocks, with the snapshot's in `cells`.
    fn blocks(&self, cells: BlockBox, old: &Paletted) -> Parsed<Paletted> {
        let (mut blocks, version) = (old.clone(), self.base.chunk.version);
        let tile = &self.snapshot.grid.tile(cells.min().tile()).blocks;
        let mut kinds: Vec<_> = tile.palette().map(|(block, _)| self.kind_of(block, old)).collect();
        let kind_of_cell = tile.indices();
        for pos in cells.iter() {
            let kind = &mut kinds[usize::from(kind_of_cell[pos.cell()])];
            if self.base.origin == Origin::LeftOut && kind.info.is_air() {
                continue;
            }
            let is_as_stored = kind.is_stored_as[usize::from(old.indices[pos.cell()])];
            // Between two stored blocks, the game's own choice of arms stands.
            let counts = |neighbor| !is_as_stored || self.is_edited(neighbor);
            let sides = if kind.has_arms { arms::unstated(self.snapshot, pos, counts) } else { Vec::new() };
            let index = if !sides.is_empty() {
                blocks.index_of(&arms::add(&self.naming.state(kind.info.state(), version)?, &sides)?)
            } else if is_as_stored {
                continue;
            } else if let Some(index) = kind.written_as {
                index
            } else {
                *kind.written_as.insert(blocks.index_of(&self.naming.state(kind.info.state(), version)?))
            };
            blocks.indices[pos.cell()] = index;
        }
        Ok(blocks)
    }

    fn kind_of(&self, block: Block, old: &Paletted) -> Kind<'_> {
        let info = self.snapshot.tables.info(block);
        let is_renamed = self.naming.blocks.contains_key(info.name());
        let is_stored_as = old.palette.iter().map(|name| !is_renamed && name == info.state()).collect();
        Kind { info, has_arms: arms::can_have(info), is_stored_as, written_as: None }
    }

    /// Whether the export puts another block at `pos` than is stored there.
    fn is_edited(&self, pos: BlockPos) -> bool {
        if !self.snapshot.area().contains(pos) {
            return false;
        }
        let state = self.snapshot.tables.info(self.snapshot.grid.block(pos)).state();
        let differs = |base: &Base| {
            state != base.chunk.section(pos.tile().0.y).map_or(AIR, |section| section.blocks.name(pos.cell()))
        };
        if pos.column() == self.column {
            differs(self.base)
        } else {
            (self.base_next_door)(pos.column()).is_none_or(|base| differs(&base))
        }
    }

    /// The patches that lie wholly in `cells` and have another biome, each with its name.
    fn changed_patches(&self, pos: TilePos, cells: BlockBox, old: &Paletted) -> Parsed<Vec<(usize, &str)>> {
        let mut changed = Vec::new();
        if self.base.origin == Origin::LeftOut {
            return Ok(changed);
        }
        for (patch, biome) in self.snapshot.grid.tile(pos).biomes.patches().into_iter().enumerate() {
            let corner = pos.origin() + biomes::patch_corner(patch);
            let is_inside = cells.contains(corner) && cells.contains(corner + IVec3::splat(PATCH_EDGE - 1));
            let name: &str = &self.snapshot.tables.biomes[biome.index()].name;
            let is_as_stored = name == old.name(patch) && !self.naming.biomes.contains_key(name);
            if is_inside && !is_as_stored {
                let name = self.naming.biome(name)?;
                if name != old.name(patch) {
                    changed.push((patch, name));
                }
            }
        }
        Ok(changed)
    }

    /// The biomes of the `stored` section with these patches changed, in the grid that its chunk uses.
    fn biomes(&self, stored: &Compound, patches: &[(usize, &str)]) -> Parsed<Value> {
        let is_per_block = self.base.stored_sections().any(biomes::shows_one_per_block);
        let mut grid = biomes::read(stored)?;
        if is_per_block {
            grid = biomes::per_block(grid);
        }
        for &(patch, name) in patches {
            biomes::set_patch(&mut grid, patch, name);
        }
        let (grid, stated) = (grid.compacted(), self.base.chunk.version);
        // A single biome is written the same way in either grid.
        if stated > version::NEWEST_KNOWN && !is_per_block && grid.palette.len() > 1 && !self.shows_patches() {
            return Err(version::blame(stated, damaged("no section shows how fine its `biomes` are")));
        }
        Ok(biomes::write(&grid))
    }

    /// Whether some section has several biomes, in a chunk that does not show one for each block.
    fn shows_patches(&self) -> bool {
        self.base.chunk.sections.values().any(|section| section.biomes.palette.len() > 1)
    }

    fn has_other_light(&self, pos: TilePos) -> bool {
        if !self.base.chunk.has_light {
            return false;
        }
        let stored = self.base.chunk.light(pos.0.y);
        let live = &self.snapshot.grid.tile(pos).light;
        let compares_sky = self.snapshot.has_sky && self.base.chunk.stores_sky_light();
        stored[Channel::Block] != live[Channel::Block] || (compares_sky && stored[Channel::Sky] != live[Channel::Sky])
    }
}
