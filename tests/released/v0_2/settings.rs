//! The settings that choose and shape the built-in terrain.

use crate::support::{SPOT, app_with, load, read, store_of};
use bevy_strata::{
    highlands::{Highlands, VoxelHighlandsPlugin},
    prelude::*,
    settings::{HighlandsSettings, SettingsError, Terrain},
    store::MemoryStore,
};

const NEW_SETTINGS: &str = "(
    terrain: Highlands,
    highlands: (
        mountain_height: 120, cliff_height: 20, scale_percent: 200, tree_percent: 50, cave_percent: 0,
        village_spacing: 0, dungeon_spacing: 512,
    ),
)";

fn numbers(of: HighlandsSettings) -> [u32; 7] {
    [of.mountain_height, of.cliff_height, of.scale_percent, of.tree_percent, of.cave_percent, of.village_spacing, of.dungeon_spacing]
}

pub fn fields() {
    let plain = VoxelSettings::default();
    assert_eq!((plain.terrain, numbers(plain.highlands)), (Terrain::Noise, [150, 38, 100, 100, 100, 384, 384]));
    assert_eq!(VoxelSettings::from_ron("(terrain: Noise)").unwrap(), plain);

    let parsed = VoxelSettings::from_ron(NEW_SETTINGS).unwrap();
    assert_eq!((parsed.terrain, numbers(parsed.highlands)), (Terrain::Highlands, [120, 20, 200, 50, 0, 0, 512]));
    assert_eq!(ron::from_str::<VoxelSettings>(&ron::to_string(&parsed).unwrap()).unwrap(), parsed);
    assert!(matches!(VoxelSettings::from_ron("(highlands: (scale_percent: 0))"), Err(SettingsError::Value { .. })));
}

pub fn highlands() {
    let _ = VoxelHighlandsPlugin::default();
    let mut settings = VoxelSettings::default().with_terrain(Terrain::Highlands);
    settings.highlands.tree_percent = 0;
    let chosen = settings.highlands;
    let mut app = app_with(settings, WorldStore::new(MemoryStore::default()).unwrap());
    load(&mut app, SPOT.into());
    assert_eq!(Highlands::SEA_LEVEL, 64_i32);
    assert!(read(&mut app, |v| v.surface_height(0, 0).unwrap().unwrap()) >= Highlands::SEA_LEVEL - 1);

    let name: String = store_of(&mut app).terrain().unwrap();
    assert_eq!((Highlands::settings_of(&name), Highlands::settings_of("game:flat")), (Some(chosen), None));
    let generator: Highlands = Highlands::new(chosen).unwrap();
    assert_eq!(generator.terrain_name(), Some(name.as_str()));
    let _ = WorldSource::generator(Highlands::default());

    let mut wrong = HighlandsSettings::default();
    wrong.scale_percent = 0;
    assert!(matches!(Highlands::new(wrong), Err(SettingsError::Value { .. })));
}
