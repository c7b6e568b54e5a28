use super::{
    biomes::{self, PLAINS},
    error::{AnvilError, AnvilErrorKind, Parsed, damaged},
    nbt::{self, Compound},
    packing::Packing,
    palette::Paletted,
    version,
};
use crate::{
    access::Snapshot,
    block::{BlockError, BlockRegistry, Tables},
    coords::{BlockBox, BlockPos, TILE_CELLS, cell_index, cell_offset},
    generation::ColumnBuilder,
    storage::{BiomeTile, BlockTile, Channel, LightRows, LightTile, Tile},
};
use bevy::math::UVec3;
use fastnbt::{ByteArray, Value};

pub(super) const AIR: &str = "minecraft:air";
pub(super) const LIGHT_TAGS: [&str; 2] = ["SkyLight", "BlockLight"];

/// Sky, then block light.
pub(super) type StoredLight = [Option<Box<LightRows>>; 2];

/// What loading a column needs of a section, in whatever form it was read.
pub(super) trait Section {
    /// Whether any cell is not air.
    fn has_blocks(&self) -> bool;

    fn stored_light(&self) -> &StoredLight;

    /// The blocks and biomes, without light.
    fn to_tile(&self, registry: &BlockRegistry) -> Result<Tile, BlockError>;
}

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
    pub(super) light: StoredLight,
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
    ///
    /// Names stay as they are written, so `stone` is this crate's block, as it is in [`Self::filled`].
    pub fn from_nbt(bytes: &[u8]) -> Result<Self, AnvilError> {
        let tags = nbt::parse(bytes)?;
        let unlit = Self::unlit_from_tags(&tags, version::GENERATED)?;
        Ok(Self { light: read_light(&tags)?, ..unlit })
    }

    /// Writes the section in the layout of 1.18 and later, as uncompressed NBT.
    pub fn to_nbt(&self) -> Result<Vec<u8>, AnvilError> {
        Ok(nbt::write(&self.to_tags(version::GENERATED)?)?)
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
        self.light[Channel::Sky as usize].as_deref().map(bytemuck::cast_ref)
    }

    /// Two cells to a byte, the even one in the low half.
    pub fn block_light(&self) -> Option<&[u8; 2048]> {
        self.light[Channel::Block as usize].as_deref().map(bytemuck::cast_ref)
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

    pub(super) fn unlit_from_tags(tags: &Compound, version: i32) -> Parsed<Self> {
        let y = read_y(tags).ok_or_else(|| damaged("a section has no `Y` from -128 to 127"))?;
        let in_section = |kind: AnvilErrorKind| kind.within(format_args!("section {y}"));
        let blocks = read_blocks(tags, version).map_err(in_section)?;
        let biomes = biomes::per_patch(biomes::read(tags).map_err(in_section)?);
        Ok(Self { y, blocks, biomes, light: [None, None] })
    }

    pub(super) fn to_tags(&self, version: i32) -> Parsed<Compound> {
        let mut tags = nbt::build([
            ("Y", Value::Byte(self.y)),
            ("block_states", self.blocks.to_block_states(version)?),
            ("biomes", biomes::write(&self.biomes)),
        ]);
        write_light(&self.light, &mut tags);
        Ok(tags)
    }

    fn from_tile(y: i8, tile: &Tile, tables: &Tables, has_sky: bool) -> Self {
        Self {
            y,
            blocks: Paletted::of(tile.blocks.to_dense().into_iter(), |block| tables.info(block).state()),
            biomes: Paletted::of(tile.biomes.patches().into_iter(), |biome| &tables.biomes[biome.index()].name),
            light: light_of(tile, has_sky),
        }
    }
}

impl Section for AnvilSection {
    fn has_blocks(&self) -> bool {
        let solid: Vec<bool> = self.blocks.palette.iter().map(|name| !is_air(name)).collect();
        solid.contains(&true) && self.blocks.indices.iter().any(|&index| solid[usize::from(index)])
    }

    fn stored_light(&self) -> &StoredLight {
        &self.light
    }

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

pub(super) fn read_y(section: &Compound) -> Option<i8> {
    nbt::int(section.get("Y")).and_then(|y| y.try_into().ok())
}

/// A section may hold only light, or nothing at all.
pub(super) fn stores_blocks(section: &Compound) -> bool {
    section.contains_key("block_states") || section.contains_key("Palette")
}

fn read_blocks(section: &Compound, version: i32) -> Parsed<Paletted> {
    if let Some(states) = nbt::compound(section.get("block_states")) {
        return Paletted::from_nbt(nbt::list(states.get("palette")), states.get("data"), Packing::BLOCKS, AIR)
            .map_err(|kind| kind.within("`block_states`"));
    }
    let palette = nbt::list(section.get("Palette"));
    if palette.is_empty() {
        return Ok(Paletted::uniform(AIR, Packing::BLOCKS));
    }
    let packing = Packing { spans: version < version::FIRST_UNSPANNED, ..Packing::BLOCKS };
    Paletted::from_nbt(palette, section.get("BlockStates"), packing, AIR).map_err(|kind| kind.within("`BlockStates`"))
}

pub(super) fn read_light(section: &Compound) -> Parsed<StoredLight> {
    let mut light: StoredLight = [None, None];
    for (channel, name) in light.iter_mut().zip(LIGHT_TAGS) {
        if let Some(Value::ByteArray(bytes)) = section.get(name)
            && !bytes.is_empty()
        {
            let rows = bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(bytes));
            let rows: LightRows =
                rows.map_err(|_| damaged(format!("`{name}` has {} bytes, not 2,048", bytes.len())))?;
            *channel = Some(Box::new(rows));
        }
    }
    Ok(light)
}

pub(super) fn write_light(light: &StoredLight, section: &mut Compound) {
    let array = |rows: &LightRows| Value::ByteArray(ByteArray::new(bytemuck::cast_slice(rows).to_vec()));
    for (channel, name) in light.iter().zip(LIGHT_TAGS) {
        if let Some(rows) = channel.as_deref() {
            section.insert(name.to_owned(), array(rows));
        }
    }
}

pub(super) fn light_of(tile: &Tile, has_sky: bool) -> StoredLight {
    let rows = |light: &LightTile| -> Box<LightRows> { Box::new(core::array::from_fn(|row| light.row(row))) };
    [has_sky.then(|| rows(&tile.light[Channel::Sky])), Some(rows(&tile.light[Channel::Block]))]
}

pub(super) fn is_air(name: &str) -> bool {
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
}
