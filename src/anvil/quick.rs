//! The quick way from a usual chunk's NBT to its tiles. [`AnvilChunk::import`] is its slow and thorough twin.

use super::{
    biomes::PLAINS,
    borrowed::{BorrowedChunk, BorrowedSection, Container, Unusual},
    chunk::AnvilChunk,
    entry_names::EntryNames,
    packing::Packing,
    planes::planes_of,
    section::{AIR, Section, StoredLight, is_air},
    status::Progress,
};
use crate::{
    block::{BlockError, BlockRegistry},
    storage::{BiomeTile, BlockTile, CountedPlanes, LightRows, Tile},
};
use std::sync::Arc;

/// A checked section, whose names no registry has seen yet.
pub(super) struct QuickSection {
    block_names: Vec<Arc<str>>,
    block_indices: CountedPlanes,
    biome_names: Vec<Arc<str>>,
    biome_indices: Vec<u16>,
    light: StoredLight,
}

/// Reads a usual chunk that has land, and has got as far as `least`.
pub(super) fn import(bytes: &[u8], least: Progress, names: &EntryNames) -> Result<AnvilChunk<QuickSection>, Unusual> {
    let BorrowedChunk { heading, sections } = BorrowedChunk::read(bytes)?;
    let mut chunk = AnvilChunk::<QuickSection>::without_sections(&heading)?;
    if chunk.progress < least || sections.iter().all(|section| section.blocks.is_none()) {
        return Err(Unusual);
    }
    for section in &sections {
        chunk.sections.insert(section.y, QuickSection::new(section, names)?);
    }
    if chunk.has_land() { Ok(chunk) } else { Err(Unusual) }
}

impl QuickSection {
    fn new(section: &BorrowedSection, names: &EntryNames) -> Result<Self, Unusual> {
        let (blocks, biomes) = (section.blocks.as_ref(), section.biomes.as_ref());
        let [sky_light, block_light] = section.light;
        Ok(Self {
            block_names: palette_of(blocks, AIR, names)?,
            block_indices: block_indices_of(blocks)?,
            biome_names: palette_of(biomes, PLAINS, names)?,
            biome_indices: biome_indices_of(biomes)?,
            light: [rows_of(sky_light)?, rows_of(block_light)?],
        })
    }
}

impl Section for QuickSection {
    fn has_blocks(&self) -> bool {
        self.block_names.iter().zip(self.block_indices.counts()).any(|(name, &cells)| cells > 0 && !is_air(name))
    }

    fn stored_light(&self) -> &StoredLight {
        &self.light
    }

    fn to_tile(&self, registry: &BlockRegistry) -> Result<Tile, BlockError> {
        let blocks = self.block_names.iter().map(|name| registry.get_or_keep(name)).collect::<Result<Vec<_>, _>>()?;
        let biomes = self.biome_names.iter().map(|name| registry.biome(name)).collect::<Result<Vec<_>, _>>()?;
        let biome_at = |patch: usize| biomes[usize::from(self.biome_indices[patch])];
        Ok(Tile {
            blocks: BlockTile::from_planes(&blocks, self.block_indices.clone()),
            biomes: BiomeTile::from_patches(core::array::from_fn(biome_at)),
            ..Tile::default()
        })
    }
}

/// A section without the container is full of `filler`.
fn palette_of(container: Option<&Container>, filler: &str, names: &EntryNames) -> Result<Vec<Arc<str>>, Unusual> {
    match container {
        Some(container) => names.of(&container.entries),
        None => Ok(vec![Arc::from(filler)]),
    }
}

fn block_indices_of(container: Option<&Container>) -> Result<CountedPlanes, Unusual> {
    let counted = match container {
        Some(Container { entries, longs }) if entries.len() > 1 => {
            let bits = Packing::BLOCKS.stored_bits(longs.len(), entries.len()).ok_or(Unusual)?;
            CountedPlanes::new(planes_of(longs, bits), entries.len())
        }
        _ => CountedPlanes::new(Vec::new(), 1),
    };
    counted.ok_or(Unusual)
}

fn biome_indices_of(container: Option<&Container>) -> Result<Vec<u16>, Unusual> {
    let Some(Container { entries, longs }) = container else { return Ok(vec![0; Packing::BIOMES.count]) };
    let longs: Vec<i64> = longs.iter().map(|&long| i64::from_be_bytes(long)).collect();
    Ok(Packing::BIOMES.unpack(&longs, entries.len())?)
}

fn rows_of(light: &[u8]) -> Result<Option<Box<LightRows>>, Unusual> {
    if light.is_empty() {
        return Ok(None);
    }
    let rows: LightRows = bytemuck::try_pod_read_unaligned(light).map_err(|_| Unusual)?;
    Ok(Some(Box::new(rows)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        anvil::{AnvilSection, nbt, palette::Paletted, version},
        coords::TILE_CELLS,
        nbt_walk::{COMPOUND, END, Field, LIST},
        storage::TILE_PATCHES,
    };
    use fastnbt::Value;

    const BLOCKS: [&str; 4] = ["air", "minecraft:cave_air", "minecraft:stone", "stone"];

    fn random_section(y: i8, rng: &mut fastrand::Rng) -> Value {
        let mut section = AnvilSection::empty(y);
        let states = [1, 2, 5, 16, 17, 40][rng.usize(..6)];
        let state = |key: usize| BLOCKS.get(key).map_or_else(|| format!("mod:b[n={key}]"), |&name| name.to_owned());
        section.blocks = Paletted::of((0..TILE_CELLS).map(|_| rng.usize(..states)), state);
        let biomes = rng.usize(1..6);
        section.biomes = Paletted::of((0..TILE_PATCHES).map(|_| rng.usize(..biomes)), |key| format!("biome_{key}"));
        for channel in &mut section.light {
            *channel = (rng.u8(..4) == 0).then(|| Box::new(core::array::from_fn(|_| rng.u64(..))));
        }
        let mut tags = section.to_tags(version::GENERATED).unwrap();
        // The lowest section always has its blocks.
        for optional in ["block_states", "biomes"] {
            if y > 0 && rng.u8(..4) == 0 {
                tags.remove(optional);
            }
        }
        Value::Compound(tags)
    }

    /// Writes compounds in the order of their names, so that a seed always gives the same bytes.
    fn encode(value: &Value) -> (u8, Vec<u8>) {
        match value {
            Value::Compound(tags) => {
                let mut names: Vec<_> = tags.keys().collect();
                names.sort_unstable();
                let mut bytes = Vec::new();
                for name in names {
                    let (tag, payload) = encode(&tags[name]);
                    Field { tag, name: name.as_bytes(), payload: &payload }.write(&mut bytes);
                }
                bytes.push(END);
                (COMPOUND, bytes)
            }
            Value::List(items) => {
                let mut bytes = vec![encode(&items[0]).0];
                bytes.extend((items.len() as u32).to_be_bytes());
                bytes.extend(items.iter().flat_map(|item| encode(item).1));
                (LIST, bytes)
            }
            plain => {
                let root = nbt::write(&nbt::build([("", plain.clone())])).unwrap();
                let [COMPOUND, 0, 0, tag, 0, 0, payload @ .., END] = &root[..] else { panic!("a root of one tag") };
                (*tag, payload.to_vec())
            }
        }
    }

    fn random_chunk(rng: &mut fastrand::Rng) -> Vec<u8> {
        let root = nbt::build([
            ("DataVersion", Value::Int(version::GENERATED)),
            ("Status", Value::String("minecraft:full".to_owned())),
            ("isLightOn", Value::Byte(rng.i8(0..2))),
            ("xPos", Value::Int(rng.i32(..))),
            ("zPos", Value::Int(rng.i32(..))),
            ("LastUpdate", Value::Long(0)),
            ("sections", Value::List((0..rng.i8(1..4)).map(|y| random_section(y, rng)).collect())),
        ]);
        let (tag, payload) = encode(&Value::Compound(root));
        let mut bytes = Vec::new();
        Field { tag, name: b"", payload: &payload }.write(&mut bytes);
        bytes
    }

    fn assert_same(quick: &AnvilChunk<QuickSection>, slow: &AnvilChunk, registry: &BlockRegistry) {
        assert_eq!((quick.version, quick.pos), (slow.version, slow.pos));
        assert_eq!((quick.progress, quick.has_light), (slow.progress, slow.has_light));
        assert!(quick.sections.keys().eq(slow.sections.keys()));
        let cells = |tile: Tile| (tile.blocks.to_dense(), tile.biomes.patches());
        for (quick, slow) in quick.sections.values().zip(slow.sections.values()) {
            assert_eq!(quick.has_blocks(), slow.has_blocks());
            assert!(quick.stored_light() == slow.stored_light());
            assert!(quick.to_tile(registry).ok().map(cells) == slow.to_tile(registry).ok().map(cells));
        }
    }

    #[test]
    fn whatever_is_read_quickly_is_read_the_same_slowly() {
        let registry = BlockRegistry::default();
        let names = EntryNames::default();
        let mut rng = fastrand::Rng::with_seed(34);
        for _ in 0..40 {
            let whole = random_chunk(&mut rng);
            for changed_bytes in (0..30).map(|round| round % 3) {
                let mut bytes = whole.clone();
                for _ in 0..changed_bytes {
                    bytes[rng.usize(..whole.len())] = rng.u8(..);
                }
                let Ok(quick) = import(&bytes, Progress::Decorated, &names) else {
                    assert!(changed_bytes > 0, "a usual chunk was turned down");
                    continue;
                };
                let slow = AnvilChunk::import(&bytes, 0, Progress::Decorated).unwrap().unwrap();
                assert_same(&quick, &slow, &registry);
            }
        }
    }
}
