//! Real files, against what an independent decoder found in them.

use super::cells_of;
use crate::support::sample_path;
use bevy::math::IVec3;
use bevy_strata::{
    prefab::{NbtData, Prefab, PrefabState, VoxMaterial},
    prelude::*,
};
use serde::Deserialize;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

type Counts = BTreeMap<String, u64>;

/// One entry of `expected.json`.
#[derive(Deserialize)]
struct Expected {
    size: [i32; 3],
    unset: u64,
    counts: Counts,
    probes: Vec<(i32, i32, i32, Option<String>)>,
    facts: Facts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Facts {
    offset: Option<[i32; 3]>,
    we_offset: Option<[i32; 3]>,
    block_entities: Vec<(i32, i32, i32)>,
    materials: Vec<(u8, String, String)>,
    other_palette_counts: Vec<Counts>,
}

/// A state as the decoder spells it.
fn spelled(state: &PrefabState) -> String {
    state.property("rgb").filter(|_| state.name() == "vox:color").unwrap_or(state.text()).to_owned()
}

fn counts(prefab: &Prefab) -> Counts {
    let mut by_text: BTreeMap<&str, (&PrefabState, u64)> = BTreeMap::new();
    for (_, state) in prefab.cells() {
        by_text.entry(state.text()).or_insert((state, 0)).1 += 1;
    }
    by_text.into_values().map(|(state, count)| (spelled(state), count)).collect()
}

fn materials(prefab: &Prefab) -> BTreeSet<(String, String)> {
    let special = prefab.states().filter(|state| state.material() != VoxMaterial::Diffuse);
    special.map(|state| (spelled(state), format!("_{:?}", state.material()).to_lowercase())).collect()
}

fn entities(prefab: &Prefab) -> Vec<(BlockPos, NbtData)> {
    prefab.entities().map(|(pos, data)| (pos, NbtData::of(data).unwrap())).collect()
}

#[test]
fn every_sample_reads_as_expected_and_survives_a_schem() {
    let Some(folder) = sample_path("PREFAB_SAMPLES") else { return };
    let listed = fs::read(folder.join("../expected.json")).unwrap();
    let listed: BTreeMap<String, Expected> = serde_json::from_slice(&listed).unwrap();
    assert_eq!(listed.len(), folder.read_dir().unwrap().count());
    for (name, Expected { size, unset, counts: expected_counts, probes, facts }) in listed {
        let variants = Prefab::variants_from_bytes(&fs::read(folder.join(&name)).unwrap());
        let variants = variants.unwrap_or_else(|error| panic!("{name}: {error}"));
        let prefab = &variants[0];
        assert_eq!(prefab.size().to_array(), size, "{name}");
        assert_eq!(counts(prefab), expected_counts, "{name}");
        assert_eq!(prefab.area().volume() - prefab.cells().count() as u64, unset, "{name}");
        for (x, y, z, state) in probes {
            assert_eq!(prefab.get((x, y, z)).map(spelled), state, "{name} at {x} {y} {z}");
        }
        assert_eq!(prefab.offset(), IVec3::from_array(facts.we_offset.or(facts.offset).unwrap_or_default()), "{name}");
        assert_eq!(variants[1..].iter().map(counts).collect::<Vec<_>>(), facts.other_palette_counts, "{name}");
        let expected_materials: BTreeSet<_> = facts.materials.into_iter().map(|(_, rgb, kind)| (rgb, kind)).collect();
        assert_eq!(materials(prefab), expected_materials, "{name}");
        let positions = facts.block_entities.into_iter().map(BlockPos::from);
        assert!(prefab.entities().map(|(pos, _)| pos).eq(positions), "{name}");
        assert!(
            entities(prefab).iter().all(|(_, data)| data.id().contains(':') || name.ends_with(".litematic")),
            "{name}"
        );

        if prefab.area().volume() < 1 << 20 {
            let again = Prefab::from_bytes(&prefab.to_schem().unwrap()).unwrap();
            assert!(cells_of(&again) == cells_of(prefab) && entities(&again) == entities(prefab), "{name}");
        }
    }
}
