use super::{
    AnvilError, AnvilErrorKind, AnvilSection, AnvilSource, Dimension,
    chunk::AnvilChunk,
    compression::pack_zlib,
    error::Parsed,
    folder::RegionPos,
    names::NAMES,
    nbt::{self, Compound},
    region::write_region,
    section::Paletted,
};
use crate::{
    access::Snapshot,
    block::StateName,
    coords::{BlockPos, ColumnPos},
};
use fastnbt::Value;
use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

/// Minecraft 1.21, whose names the shipped table uses.
pub(super) const GENERATED_VERSION: i32 = 3953;
const FIRST_WRITABLE_VERSION: i32 = 2844;

/// Writes part of a world as Minecraft region files, in the layout of 1.18 and later.
///
/// It works on a [`Snapshot`], so it can run in a task.
#[derive(Clone, Debug)]
pub struct AnvilExport {
    world: PathBuf,
    dimension: Dimension,
    original: Option<AnvilSource>,
    blocks: HashMap<String, String>,
    biomes: HashMap<String, String>,
}

impl AnvilExport {
    /// An export into the Overworld of the world folder `world`, which is created if need be.
    pub fn new(world: impl Into<PathBuf>) -> Self {
        Self {
            world: world.into(),
            dimension: Dimension::Overworld,
            original: None,
            blocks: NAMES.blocks.clone(),
            biomes: NAMES.biomes.clone(),
        }
    }

    /// Writes into another dimension.
    pub fn with_dimension(self, dimension: Dimension) -> Self {
        Self { dimension, ..self }
    }

    /// Names the source that the terrain was imported from. Its chunks then keep their data
    /// version and all their other tags, block entities included.
    pub fn with_original(self, source: AnvilSource) -> Self {
        Self { original: Some(source), ..self }
    }

    /// Gives one of the game's blocks a Minecraft state. Its own properties are added to that state's.
    pub fn map_block(mut self, name: impl Into<String>, state: impl Into<String>) -> Self {
        self.blocks.insert(name.into(), state.into());
        self
    }

    /// Gives one of the game's biomes a Minecraft name.
    pub fn map_biome(mut self, name: impl Into<String>, biome: impl Into<String>) -> Self {
        self.biomes.insert(name.into(), biome.into());
        self
    }

    /// Writes every section that the snapshot reaches into, and returns the number of chunks.
    ///
    /// If any chunk cannot be converted, nothing is written. Each region file is replaced
    /// atomically, and keeps its chunks outside the snapshot.
    pub fn write(&self, snapshot: &Snapshot) -> Result<usize, AnvilError> {
        let (folder, mut regions) = (self.dimension.region_folder(&self.world), BTreeMap::<_, BTreeMap<_, _>>::new());
        for column in snapshot.area().columns().filter(|column| !snapshot.absent.contains(column)) {
            let original = self.original.as_ref().map(|source| source.read(column, 0)).transpose()?.flatten();
            let packed = self.chunk(snapshot, column, original).and_then(|root| pack_zlib(&nbt::write(&root)?));
            let packed = packed.map_err(|kind| AnvilError {
                path: self.original.as_ref().map(|source| source.path_of(column)),
                chunk: Some(column),
                kind,
            })?;
            regions.entry(RegionPos::of(column)).or_default().insert(column, packed);
        }
        std::fs::create_dir_all(&folder).map_err(|error| AnvilErrorKind::Io(error).at(&folder, None))?;
        for (&region, chunks) in &regions {
            let path = region.path_in(&folder);
            write_region(&path, region, chunks).map_err(|kind| kind.at(&path, None))?;
        }
        Ok(regions.values().map(BTreeMap::len).sum())
    }

    fn chunk(
        &self,
        snapshot: &Snapshot,
        column: ColumnPos,
        original: Option<(Compound, AnvilChunk)>,
    ) -> Parsed<Compound> {
        let heights = snapshot.area().min().tile().0.y..=snapshot.area().max().tile().0.y;
        let (mut root, old) = original.unwrap_or_else(|| blank_chunk(column, *heights.start()));
        if old.version < FIRST_WRITABLE_VERSION {
            return Err(AnvilErrorKind::TooOldToExport(old.version));
        }
        let tagged =
            |tags: &Value| nbt::compound(Some(tags)).and_then(|tags| Some((nbt::int(tags.get("Y"))?, tags.clone())));
        let mut sections: BTreeMap<_, _> = nbt::list(root.get("sections")).iter().filter_map(tagged).collect();
        let (mut written, mut differs) = (BTreeMap::new(), false);
        for y in heights {
            let tile = snapshot.grid.tile(column.tile(y));
            let is_stored =
                old.sections.is_empty() || sections.get(&y).is_some_and(|tags| tags.contains_key("block_states"));
            let is_empty = tile.blocks.blocks().all(|block| snapshot.tables.traits(block).air);
            let Ok(level) = i8::try_from(y) else {
                is_empty.then_some(()).ok_or(AnvilErrorKind::TooLarge("Minecraft's heights run from -2048 to 2047"))?;
                continue;
            };
            if is_stored || !is_empty {
                let section = self.renamed(AnvilSection::from_tile(level, tile, &snapshot.tables, snapshot.has_sky))?;
                let light = old.light(y);
                let is_lit_alike = light[1] == tile.light[1] && (light[0] == tile.light[0] || !snapshot.has_sky);
                let is_alike = old.section(y).is_some_and(|old| {
                    old.blocks.has_same_names(&section.blocks) && old.biomes.has_same_names(&section.biomes)
                });
                differs |= !is_alike || (old.has_light && !is_lit_alike);
                sections.entry(y).or_default().extend(section.to_tags(old.version)?);
                written.insert(y, section);
            }
        }
        if differs {
            root.insert("sections".to_owned(), Value::List(sections.into_values().map(Value::Compound).collect()));
            // The game works both of these out again.
            root.insert("isLightOn".to_owned(), Value::Byte(0));
            root.remove("Heightmaps");
            if let Some(Value::List(entities)) = root.get_mut("block_entities") {
                entities.retain(|entity| !has_lost_its_block(entity, &old, &written).unwrap_or(false));
            }
        }
        Ok(root)
    }

    fn renamed(&self, mut section: AnvilSection) -> Parsed<AnvilSection> {
        rename(&mut section.blocks, |state| {
            let ours = StateName::parse(state)?;
            let mut theirs = StateName::parse(lookup(&self.blocks, ours.block)?)?;
            theirs.properties.extend(ours.properties);
            Ok(theirs.to_string())
        })?;
        rename(&mut section.biomes, |name| lookup(&self.biomes, name).map(str::to_owned))?;
        Ok(section)
    }
}

/// A name with a namespace stands for itself, unless it has been mapped.
fn lookup<'a>(table: &'a HashMap<String, String>, name: &'a str) -> Parsed<&'a str> {
    table
        .get(name)
        .map(String::as_str)
        .or(name.contains(':').then_some(name))
        .ok_or_else(|| AnvilErrorKind::Unmapped(name.to_owned()))
}

/// Two names may become one, so the palette is built anew.
fn rename(cells: &mut Paletted, new_name: impl Fn(&str) -> Parsed<String>) -> Parsed<()> {
    let names = cells.palette.iter().map(|name| new_name(name)).collect::<Parsed<Vec<_>>>()?;
    let first_use: Vec<_> = names.iter().map(|name| names.iter().take_while(|other| *other != name).count()).collect();
    *cells = Paletted::of(cells.indices.iter().map(|&index| first_use[usize::from(index)]), |index| &names[index]);
    Ok(())
}

fn blank_chunk(column: ColumnPos, lowest_section: i32) -> (Compound, AnvilChunk) {
    let root = nbt::build([
        ("DataVersion", Value::Int(GENERATED_VERSION)),
        ("Status", Value::String("minecraft:full".to_owned())),
        ("xPos", Value::Int(column.x)),
        ("yPos", Value::Int(lowest_section)),
        ("zPos", Value::Int(column.z)),
        ("LastUpdate", Value::Long(0)),
        ("InhabitedTime", Value::Long(0)),
        ("block_entities", Value::List(Vec::new())),
    ]);
    (root, AnvilChunk { version: GENERATED_VERSION, pos: Some(column), has_light: false, sections: BTreeMap::new() })
}

fn has_lost_its_block(entity: &Value, old: &AnvilChunk, new: &BTreeMap<i32, AnvilSection>) -> Option<bool> {
    let [x, y, z] = ["x", "y", "z"].map(|axis| nbt::int(nbt::compound(Some(entity))?.get(axis)));
    let pos = BlockPos::new(x?, y?, z?);
    let [before, after] = [old.section(pos.y >> 4)?, new.get(&(pos.y >> 4))?]
        .map(|section| section.blocks.name(pos.cell()).split('[').next());
    Some(before != after)
}
