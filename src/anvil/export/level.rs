//! The `level.dat` that makes a folder of regions a world in the game's list.

use crate::{
    access::Snapshot,
    anvil::{
        compression::pack_gzip,
        error::Parsed,
        folder::Dimension,
        nbt::{self, Compound},
        version,
    },
    atomic_file::replace_file,
    coords::BlockPos,
};
use fastnbt::Value;
use std::{path::Path, time::SystemTime};

pub(super) const FILE: &str = "level.dat";
/// The game restores a missing `level.dat` from this copy.
const BACKUP: &str = "level.dat_old";
/// The game lists only the worlds whose `version` is this or the one before it.
const ANVIL_FORMAT: i32 = 19133;
const CREATIVE: i32 = 1;
const NOON: i64 = 6000;

/// What the game is told about a new world.
pub(super) struct Level<'a> {
    /// None stands for the name of the folder.
    pub name: Option<&'a str>,
    pub dimension: &'a Dimension,
    pub snapshot: &'a Snapshot,
}

impl Level<'_> {
    /// Writes the file, unless the folder is a world already.
    pub fn write_if_missing(&self, world: &Path) -> Parsed<()> {
        if world.join(FILE).try_exists()? || world.join(BACKUP).try_exists()? {
            return Ok(());
        }
        // The path may be `.`, or end in `..`.
        let folder = world.canonicalize()?;
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let root = nbt::build([("Data", Value::Compound(self.data(self.name.unwrap_or(&folder_name))))]);
        Ok(replace_file(&world.join(FILE), &pack_gzip(&nbt::write(&root)?)?)?)
    }

    fn data(&self, name: &str) -> Compound {
        let spawn = self.spawn();
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let release = [
            ("Id", Value::Int(version::GENERATED)),
            ("Name", text(version::GENERATED_RELEASE)),
            ("Series", text("main")),
            ("Snapshot", flag(false)),
        ];
        let packs = [("Enabled", Value::List(vec![text("vanilla")])), ("Disabled", Value::List(Vec::new()))];
        let mut data = nbt::build([
            ("version", Value::Int(ANVIL_FORMAT)),
            ("DataVersion", Value::Int(version::GENERATED)),
            ("Version", compound(release)),
            ("LevelName", text(name)),
            ("LastPlayed", Value::Long(now.as_millis() as i64)),
            ("GameType", Value::Int(CREATIVE)),
            ("allowCommands", flag(true)),
            ("DayTime", Value::Long(NOON)),
            // Without it, the game chooses a spawn point of its own.
            ("initialized", flag(true)),
            ("SpawnX", Value::Int(spawn.x)),
            ("SpawnY", Value::Int(spawn.y)),
            ("SpawnZ", Value::Int(spawn.z)),
            ("GameRules", compound([("spawnRadius", text("0"))])),
            ("DataPacks", compound(packs)),
            ("DragonFight", compound([])),
            ("WorldGenSettings", self.generation()),
        ]);
        if *self.dimension != Dimension::Overworld {
            // The spawn point is in the Overworld, where nothing has been written.
            let feet = [f64::from(spawn.x) + 0.5, f64::from(spawn.y), f64::from(spawn.z) + 0.5];
            let player =
                [("Dimension", text(&self.dimension.id())), ("Pos", Value::List(feet.map(Value::Double).into()))];
            data.insert("Player".to_owned(), compound(player));
        }
        data
    }

    /// On the highest block in the middle of the area.
    fn spawn(&self) -> BlockPos {
        let (min, max) = (self.snapshot.area().min(), self.snapshot.area().max());
        let (x, z) = (min.x.midpoint(max.x), min.z.midpoint(max.z));
        let is_filled = |&y: &i32| self.snapshot.info((x, y, z)).is_ok_and(|info| !info.is_air());
        BlockPos::new(x, (min.y..=max.y).rev().find(is_filled).unwrap_or(max.y) + 1, z)
    }

    /// Void around the export, since the game's own land would meet it in cliffs.
    fn generation(&self) -> Value {
        let nether_biomes = [("type", text("minecraft:multi_noise")), ("preset", text("minecraft:nether"))];
        let end_biomes = [("type", text("minecraft:the_end"))];
        let mut dimensions = nbt::build([
            ("minecraft:overworld", void()),
            ("minecraft:the_nether", noise("minecraft:the_nether", "minecraft:nether", compound(nether_biomes))),
            ("minecraft:the_end", noise("minecraft:the_end", "minecraft:end", compound(end_biomes))),
        ]);
        dimensions.entry(self.dimension.id()).or_insert_with(void);
        compound([
            ("seed", Value::Long(0)),
            ("generate_features", flag(false)),
            ("bonus_chest", flag(false)),
            ("dimensions", Value::Compound(dimensions)),
        ])
    }
}

/// An empty dimension with the Overworld's height and sky.
fn void() -> Value {
    let air = compound([("block", text("minecraft:air")), ("height", Value::Int(1))]);
    let settings = compound([
        ("layers", Value::List(vec![air])),
        ("biome", text("minecraft:the_void")),
        ("features", flag(false)),
        ("lakes", flag(false)),
        ("structure_overrides", Value::List(Vec::new())),
    ]);
    let generator = compound([("type", text("minecraft:flat")), ("settings", settings)]);
    compound([("type", text("minecraft:overworld")), ("generator", generator)])
}

/// One of the game's own dimensions, as the game generates it.
fn noise(kind: &str, settings: &str, biomes: Value) -> Value {
    let generator = [("type", text("minecraft:noise")), ("settings", text(settings)), ("biome_source", biomes)];
    compound([("type", text(kind)), ("generator", compound(generator))])
}

fn compound<const N: usize>(tags: [(&str, Value); N]) -> Value {
    Value::Compound(nbt::build(tags))
}

fn text(text: &str) -> Value {
    Value::String(text.to_owned())
}

fn flag(is_set: bool) -> Value {
    Value::Byte(is_set.into())
}
