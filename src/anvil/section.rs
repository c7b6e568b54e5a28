use super::{
    AnvilError, AnvilErrorKind,
    error::{Parsed, damaged},
    nbt::{self, Compound},
    packing::Packing,
};
use crate::{
    access::Snapshot,
    block::{BlockError, BlockRegistry, StateName, Tables},
    coords::{BlockBox, BlockPos, TILE_CELLS, cell_index, cell_offset},
    generation::ColumnBuilder,
    storage::{BiomeTile, BlockTile, LightRows, LightTile, Tile},
    store::Names,
};
use bevy::math::UVec3;
use fastnbt::{ByteArray, LongArray, Value};

pub(super) const AIR: &str = "minecraft:air";
const PLAINS: &str = "minecraft:plains";
const MAX_PALETTE: usize = 4096;
const FIRST_UNSPANNED_VERSION: i32 = 2529;
/// From here on, palette entries are `{id, properties}`.
const FIRST_LOWERCASE_VERSION: i32 = 5023;
const LIGHT_TAGS: [&str; 2] = ["SkyLight", "BlockLight"];

/// 16³ blocks as Minecraft stores them, with blocks and biomes by name.
///
/// Cells are numbered `y * 256 + z * 16 + x`. Positions are taken modulo 16.
///
/// ```
/// # use {bevy::math::UVec3, bevy_strata::anvil::*};
/// let hill = AnvilSection::from_heights(-4, "minecraft:stone", |x, _| x as i32 - 64, true);
/// let read = AnvilSection::from_nbt(&hill.to_nbt()?)?;
/// assert_eq!(read.block(UVec3::new(5, 4, 0)), "minecraft:stone");
/// assert_eq!(read, hill);
/// # Ok::<(), AnvilError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnvilSection {
    y: i8,
    pub(super) blocks: Paletted,
    pub(super) biomes: Paletted,
    /// Sky, then block light.
    pub(super) light: [Option<Box<LightRows>>; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Paletted {
    pub palette: Vec<String>,
    pub indices: Vec<u16>,
}

impl Paletted {
    /// The palette lists the names in order of first use.
    pub fn of<K: core::hash::Hash + Eq + Copy, N: AsRef<str>>(
        cells: impl Iterator<Item = K>,
        name: impl Fn(K) -> N,
    ) -> Self {
        let mut names = Names::default();
        let indices = cells.map(|key| names.number(key, name(key).as_ref()) as u16).collect();
        Self { palette: names.list, indices }
    }

    fn uniform(name: &str, packing: Packing) -> Self {
        Self { palette: vec![name.to_owned()], indices: vec![0; packing.count] }
    }

    pub fn name(&self, cell: usize) -> &str {
        &self.palette[usize::from(self.indices[cell])]
    }

    pub fn has_same_names(&self, other: &Self) -> bool {
        (0..self.indices.len()).all(|cell| self.name(cell) == other.name(cell))
    }

    fn from_nbt(palette: &[Value], data: Option<&Value>, packing: Packing) -> Parsed<Self> {
        if palette.len() > MAX_PALETTE {
            return Err(AnvilErrorKind::TooLarge("a palette may have at most 4,096 entries"));
        }
        let longs = if let Some(Value::LongArray(longs)) = data { Some(&longs[..]) } else { None };
        Ok(Self {
            indices: packing.unpack(longs, palette.len())?,
            palette: palette.iter().map(read_entry).collect::<Parsed<_>>()?,
        })
    }

    fn to_nbt(&self, packing: Packing, entry: impl Fn(&str) -> Parsed<Value>) -> Parsed<Value> {
        let palette = self.palette.iter().map(|name| entry(name)).collect::<Parsed<_>>()?;
        let mut tags = nbt::build([("palette", Value::List(palette))]);
        tags.extend(
            packing
                .pack(&self.indices, self.palette.len())
                .map(|longs| ("data".to_owned(), Value::LongArray(LongArray::new(longs)))),
        );
        Ok(Value::Compound(tags))
    }
}

/// Told apart by shape, because the forms changed in the middle of a series of snapshots.
fn read_entry(entry: &Value) -> Parsed<String> {
    let tags = nbt::compound(Some(entry));
    let tag = |names: &[&str]| names.iter().find_map(|name| tags?.get(*name));
    let block =
        entry.as_str().or(nbt::text(tag(&["Name", "id", ""]))).ok_or_else(|| damaged("a palette entry has no name"))?;
    let properties = nbt::compound(tag(&["Properties", "properties"])).into_iter().flatten();
    let properties = properties.map(|(key, value)| Some((key.as_str(), value.as_str()?))).collect::<Option<_>>();
    Ok(StateName { block, properties: properties.ok_or_else(|| damaged("a block property is not a string"))? }
        .to_string())
}

fn write_entry(state: &str, version: i32) -> Parsed<Value> {
    let [name, properties] =
        if version >= FIRST_LOWERCASE_VERSION { ["id", "properties"] } else { ["Name", "Properties"] };
    let state = StateName::parse(state)?;
    let mut tags = nbt::build([(name, Value::String(state.block.to_owned()))]);
    let values: Compound =
        state.properties.iter().map(|(&key, &value)| (key.to_owned(), Value::String(value.to_owned()))).collect();
    tags.extend((!values.is_empty()).then(|| (properties.to_owned(), Value::Compound(values))));
    Ok(Value::Compound(tags))
}

impl AnvilSection {
    /// A section of one block, in the plains. With a sky, air has sky light 15 and anything else 0.
    pub fn filled(y: i8, block: &str, has_sky: bool) -> Self {
        Self::from_heights(y, block, |_, _| i32::MAX, has_sky)
    }

    /// A section that holds `block` below the world height `height(x, z)`, and air from there up.
    pub fn from_heights(y: i8, block: &str, height: impl Fn(u32, u32) -> i32, has_sky: bool) -> Self {
        let name_at = |cell| {
            let at = cell_offset(cell);
            if i32::from(y) * 16 + at.y < height(at.x as u32, at.z as u32) { block } else { AIR }
        };
        let blocks = Paletted::of((0..TILE_CELLS).map(name_at), |name| name);
        let sky_row = |row: usize| {
            (0..16).fold(0, |bits, x| bits | (15 * u64::from(is_air(blocks.name(row * 16 + x)))) << (x * 4))
        };
        let sky = has_sky.then(|| Box::new(core::array::from_fn(sky_row)));
        Self { y, blocks, biomes: Paletted::uniform(PLAINS, Packing::BIOMES), light: [sky, None] }
    }

    /// The section of a snapshot that contains `pos`, under the names that the registry has.
    /// None if `pos` is outside the snapshot, or past Minecraft's heights of -2048 to 2047.
    pub fn from_snapshot(snapshot: &Snapshot, pos: impl Into<BlockPos>) -> Option<Self> {
        let tile = Some(pos.into()).filter(|&pos| snapshot.area().contains(pos))?.tile();
        Some(Self::from_tile(tile.0.y.try_into().ok()?, snapshot.grid.tile(tile), &snapshot.tables, snapshot.has_sky))
    }

    /// Writes the blocks and biomes into a column, unless the section is outside the world's height.
    pub fn write_to(&self, column: &mut ColumnBuilder) -> Result<(), BlockError> {
        let (tile, registry) = (column.pos().tile(self.y.into()), column.context().registry());
        if column.bounds().intersection(BlockBox::of_tile(tile)).is_some() {
            column.set_tile(tile.0.y, self.to_tile(registry)?);
        }
        Ok(())
    }

    /// Reads a section in the layout of 1.18 and later, from uncompressed NBT.
    pub fn from_nbt(bytes: &[u8]) -> Result<Self, AnvilError> {
        Ok(Self::from_tags(&nbt::parse(bytes)?, super::export::GENERATED_VERSION)?)
    }

    /// Writes the section in the layout of 1.18 and later, as uncompressed NBT.
    pub fn to_nbt(&self) -> Result<Vec<u8>, AnvilError> {
        Ok(nbt::write(&self.to_tags(super::export::GENERATED_VERSION)?)?)
    }

    /// Its height, counted in sections.
    pub fn y(&self) -> i8 {
        self.y
    }

    /// The states that [`Self::block_indices`] point to.
    pub fn block_palette(&self) -> &[String] {
        &self.blocks.palette
    }

    /// One for each of the 4,096 cells.
    pub fn block_indices(&self) -> &[u16] {
        &self.blocks.indices
    }

    /// The names that [`Self::biome_indices`] point to.
    pub fn biome_palette(&self) -> &[String] {
        &self.biomes.palette
    }

    /// One for each of the 64 patches of 4×4×4 blocks.
    pub fn biome_indices(&self) -> &[u16] {
        &self.biomes.indices
    }

    /// Two cells to a byte, the even one in the low half.
    pub fn sky_light(&self) -> Option<&[u8; 2048]> {
        self.light[0].as_deref().map(bytemuck::cast_ref)
    }

    /// Two cells to a byte, the even one in the low half.
    pub fn block_light(&self) -> Option<&[u8; 2048]> {
        self.light[1].as_deref().map(bytemuck::cast_ref)
    }

    /// The state at `local`.
    pub fn block(&self, local: UVec3) -> &str {
        self.blocks.name(cell_index(local.as_ivec3()))
    }

    /// The biome at the block `local`.
    pub fn biome(&self, local: UVec3) -> &str {
        self.biomes.name(BiomeTile::patch_of(cell_index(local.as_ivec3())))
    }

    pub(super) fn empty(y: i8) -> Self {
        Self {
            y,
            blocks: Paletted::uniform(AIR, Packing::BLOCKS),
            biomes: Paletted::uniform(PLAINS, Packing::BIOMES),
            light: [None, None],
        }
    }

    pub(super) fn has_blocks(&self) -> bool {
        let solid: Vec<bool> = self.blocks.palette.iter().map(|name| !is_air(name)).collect();
        solid.contains(&true) && self.blocks.indices.iter().any(|&index| solid[usize::from(index)])
    }

    pub(super) fn from_tags(tags: &Compound, version: i32) -> Parsed<Self> {
        let y = nbt::int(tags.get("Y"))
            .and_then(|y| y.try_into().ok())
            .ok_or_else(|| damaged("a section has no valid `Y`"))?;
        let mut section = Self::empty(y);
        let paletted =
            |tags: &Compound, packing| Paletted::from_nbt(nbt::list(tags.get("palette")), tags.get("data"), packing);
        if let Some(states) = nbt::compound(tags.get("block_states")) {
            section.blocks = paletted(states, Packing::BLOCKS)?;
        } else if let palette @ [_, ..] = nbt::list(tags.get("Palette")) {
            let packing = Packing { spans: version < FIRST_UNSPANNED_VERSION, ..Packing::BLOCKS };
            section.blocks = Paletted::from_nbt(palette, tags.get("BlockStates"), packing)?;
        }
        if let Some(biomes) = nbt::compound(tags.get("biomes")) {
            section.biomes = paletted(biomes, Packing::BIOMES)?;
        }
        for (light, name) in section.light.iter_mut().zip(LIGHT_TAGS) {
            if let Some(Value::ByteArray(bytes)) = tags.get(name)
                && !bytes.is_empty()
            {
                let rows = bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(bytes));
                *light = Some(Box::new(
                    rows.map_err(|_| damaged(format!("`{name}` has {} bytes, not 2,048", bytes.len())))?,
                ));
            }
        }
        Ok(section)
    }

    pub(super) fn to_tags(&self, version: i32) -> Parsed<Compound> {
        let mut tags = nbt::build([
            ("Y", Value::Byte(self.y)),
            ("block_states", self.blocks.to_nbt(Packing::BLOCKS, |state| write_entry(state, version))?),
            ("biomes", self.biomes.to_nbt(Packing::BIOMES, |name| Ok(Value::String(name.to_owned())))?),
        ]);
        let array = |rows: &LightRows| Value::ByteArray(ByteArray::new(bytemuck::cast_slice(rows).to_vec()));
        tags.extend(
            self.light
                .iter()
                .zip(LIGHT_TAGS)
                .filter_map(|(light, name)| Some((name.to_owned(), array(light.as_ref()?)))),
        );
        Ok(tags)
    }

    pub(super) fn from_tile(y: i8, tile: &Tile, tables: &Tables, has_sky: bool) -> Self {
        let rows = |light: &LightTile| Box::new(core::array::from_fn(|row| light.row(row)));
        Self {
            y,
            blocks: Paletted::of(tile.blocks.to_dense().into_iter(), |block| tables.info(block).state()),
            biomes: Paletted::of(tile.biomes.patches().into_iter(), |biome| &tables.biomes[biome.index()].name),
            light: [has_sky.then(|| rows(&tile.light[0])), Some(rows(&tile.light[1]))],
        }
    }

    /// The blocks and biomes, without light.
    fn to_tile(&self, registry: &BlockRegistry) -> Result<Tile, BlockError> {
        let blocks = registry.get_or_keep_all(&self.blocks.palette)?;
        let biomes = self.biomes.palette.iter().map(|name| registry.biome(name)).collect::<Result<Vec<_>, _>>()?;
        Ok(Tile {
            blocks: if let [only] = blocks[..] {
                BlockTile::Uniform(only)
            } else {
                BlockTile::from_fn(|cell| blocks[usize::from(self.blocks.indices[cell])])
            },
            biomes: BiomeTile::from_patches(core::array::from_fn(|patch| {
                biomes[usize::from(self.biomes.indices[patch])]
            })),
            ..Tile::default()
        })
    }
}

fn is_air(name: &str) -> bool {
    matches!(name, AIR | "minecraft:cave_air" | "minecraft:void_air" | "air")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_state_has_no_data_and_fills_a_section_below_zero() {
        let section = AnvilSection::filled(-4, "minecraft:deepslate[axis=y]", false);
        let tags = nbt::parse(&section.to_nbt().unwrap()).unwrap();
        assert!(
            !nbt::compound(tags.get("block_states")).unwrap().contains_key("data") && !tags.contains_key("SkyLight")
        );
        let read = AnvilSection::from_nbt(&section.to_nbt().unwrap()).unwrap();
        assert_eq!((read.y(), read.block(UVec3::splat(15))), (-4, "minecraft:deepslate[axis=y]"));
        assert_eq!(AnvilSection::filled(9, AIR, true).sky_light(), Some(&[255; 2048]));
    }

    #[test]
    fn every_form_of_palette_entry_is_read() {
        let text = |text: &str| Value::String(text.to_owned());
        let properties = Value::Compound(nbt::build([("b", text("2")), ("a", text("1"))]));
        let compounds =
            [nbt::build([("", text("m:x"))]), nbt::build([("id", text("m:x")), ("properties", properties)])];
        let read =
            [text("m:x")].into_iter().chain(compounds.map(Value::Compound)).map(|entry| read_entry(&entry).unwrap());
        assert!(read.eq(["m:x", "m:x", "m:x[a=1,b=2]"]));
    }
}
