//! A slow, obvious twin of [`BlockRegistry::define`] that rebuilds everything, and counts of the real one's work.

use super::{
    Block, BlockDefinition, BlockInfo, BlockRegistry, BlockSet, FaceDef, StateName, Tables,
    catalog::Catalog,
    contents::Contents,
    definition::{Style, Styled},
    draft::{faces_of, renumber_faces},
};
use crate::coords::Face;
use fastrand::Rng;
use std::{collections::BTreeSet, sync::Arc};

const NAMES: [&str; 8] = ["stone", "water", "slab", "oil", "ore_a", "ore_b", "mod:ore_c", "lamp"];
const PROPERTIES: [&str; 3] = ["{}", r#"{"lit": ["no", "yes"]}"#, r#"{"lit": ["yes"], "type": ["top", "bottom"]}"#];
const SELECTORS: [&str; 6] = ["*", "ore_*", "*:*", "stone", "ore_a[lit=yes]", "oil"];
const STYLES: [&str; 12] = [
    "emission: 3",
    "emission: 9, opacity: 2",
    r##"color: "#ff0000""##,
    r##"color: "#00ff00", texture: "moss""##,
    r#"model: "slab""#,
    r#"model: "post""#,
    r#"model: "invisible""#,
    r#"model: "none", fluid: "oil""#,
    r#"model: "none", fluid: "tar""#,
    r#"layer: Translucent, fluid: "water""#,
    "layer: Cutout, inner_faces: Shared",
    "friction: 0.1",
];

/// The sets in force, each file in the place where it first came.
struct Twin(Vec<BlockSet>);

impl Twin {
    fn define(&mut self, set: BlockSet) {
        match self.0.iter_mut().find(|old| old.file.is_some() && old.file == set.file) {
            Some(old) => *old = set,
            None => self.0.push(set),
        }
    }

    fn weakest_first(&self) -> Vec<&BlockSet> {
        let mut sets: Vec<&BlockSet> = self.0.iter().collect();
        sets.sort_by_key(|set| !set.fallback);
        sets
    }

    fn block(&self, name: &str) -> Option<&BlockDefinition> {
        self.weakest_first().into_iter().flat_map(|set| &set.blocks).rfind(|block| block.name == name)
    }

    fn style(&self, state: &StateName) -> Option<Style> {
        let (mut style, block) = (Style::default(), self.block(state.block));
        if let Some(block) = block {
            block.apply_to(&mut style);
        }
        for set in self.weakest_first().into_iter().filter(|set| !set.fallback || block.is_none()) {
            for rule in set.rules.iter().filter(|rule| rule.selects(state)) {
                rule.apply_to(&mut style);
            }
        }
        (block.is_some() || style.texture.is_some() || style.model.is_some()).then_some(style)
    }

    /// New contents that have seen only the sets in force, and have no states yet.
    fn rebuild(&self) -> Contents {
        let mut catalog = Catalog::default();
        for set in self.weakest_first() {
            catalog.swap_in(Arc::new(set.clone()));
        }
        let mut contents = Contents::new();
        contents.catalog = catalog;
        contents
    }
}

fn random_set(rng: &mut Rng) -> BlockSet {
    fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
        from[rng.usize(..from.len())]
    }
    let mut sections = vec![format!("fallback: {}", rng.u8(..6) == 0)];
    let blocks = (0..rng.u8(..3)).map(|_| {
        let (name, properties, style) = (pick(rng, &NAMES), pick(rng, &PROPERTIES), pick(rng, &STYLES));
        format!(r#"(name: "{name}", properties: {properties}, {style})"#)
    });
    sections.push(format!("blocks: [{}]", blocks.collect::<Vec<_>>().join(", ")));
    let (selector, style, fluid) = (pick(rng, &SELECTORS), pick(rng, &STYLES), pick(rng, &["oil", "tar", "water"]));
    let (model, texture, amount) = (pick(rng, &["post", "slab", "cube"]), pick(rng, &["moss", "stone"]), rng.u8(1..4));
    let extras = [
        format!(r#"rules: [(names: ["{selector}"], {style})]"#),
        format!(r#"models: {{"{model}": (blocks_light: true, parts: [(to: (16, {amount}, 16))])}}"#),
        format!(r#"fluids: {{"{fluid}": (texture: "{texture}", opacity: {amount})}}"#),
        format!(r#"textures: {{"{texture}": (frame_seconds: {amount}.0)}}"#),
    ];
    sections.extend(extras.into_iter().filter(|_| rng.u8(..3) == 0));
    let mut set = BlockSet::from_ron(&format!("({})", sections.join(", "))).unwrap();
    set.file = [None, Some("a"), Some("b"), Some("c")][rng.usize(..4)].map(Into::into);
    set
}

/// All about a state, with each id replaced by what it stands for.
fn describe(tables: &Tables, block: Block) -> String {
    let mut info = BlockInfo::clone(tables.info(block));
    assert_eq!(info.traits, *tables.traits(block));
    let fluid = usize::from(info.traits.fluid).checked_sub(1).map(|slot| &tables.fluids[slot]);
    let resolve = |id: u32| {
        let face = tables.faces[id as usize];
        let texture = &tables.textures[face.texture as usize];
        (FaceDef { texture: 0, ..face }, texture.name.clone(), texture.options.clone())
    };
    let fluid_faces = fluid.into_iter().flat_map(|fluid| fluid.faces);
    let faces: Vec<_> = faces_of(&info).into_iter().chain(fluid_faces).map(resolve).collect();
    renumber_faces(&mut info, &vec![0; tables.faces.len()]);
    info.traits.fluid = 0;
    format!("{info:?} {faces:?} {:?}", fluid.map(|fluid| (&fluid.name, fluid.layer)))
}

/// The states that random sets can define or give a look.
fn watched(registry: &BlockRegistry) -> Vec<Block> {
    let is_watched = |name: &str| NAMES.contains(&name) || ["flowing_water", "fence"].contains(&name);
    registry.blocks().filter(|&block| is_watched(registry.info(block).name())).collect()
}

fn assert_same(registry: &BlockRegistry, twin: &Twin, context: &str) {
    let (tables, mut rebuilt) = (registry.tables(), twin.rebuild());
    for block in watched(registry) {
        let state = StateName::parse(tables.info(block).state()).unwrap();
        assert_eq!(format!("{:?}", rebuilt.catalog.style(&state)), format!("{:?}", twin.style(&state)), "{context}");
        let fresh = rebuilt.register(&state).unwrap();
        assert_eq!(describe(&tables, block), describe(&rebuilt.tables, fresh), "{context}");
    }
    for block in NAMES.into_iter().filter_map(|name| twin.block(name)) {
        let default = block.states().next().unwrap().to_string();
        assert_eq!(registry.info(registry.get(&block.name).unwrap()).state(), default, "{context}");
    }
    let of_fluids = tables.fluids.iter().flat_map(|fluid| fluid.faces);
    let in_use: BTreeSet<u32> = tables.states.iter().flat_map(|info| faces_of(info)).chain(of_fluids).collect();
    assert_eq!(registry.read().face_slots.in_use(), in_use.len(), "{context}");
}

fn assert_revisions_follow(before: &Tables, after: &Tables, context: &str) {
    let light = |info: &BlockInfo| {
        let levels = (info.emission_rgb(), info.opacity(), info.opacity_rgb());
        (levels, info.is_air(), Face::ALL.map(|face| info.light_cover(face)))
    };
    let pairs = || before.states.iter().zip(&after.states);
    let light_changed = pairs().any(|(was, is)| light(was) != light(is));
    assert_eq!(after.light_revision > before.light_revision, light_changed, "{context}");
    if pairs().any(|(was, is)| was.form != is.form || was.traits != is.traits) {
        assert!(after.look_revision > before.look_revision, "{context}");
    }
}

#[test]
fn any_series_of_sets_equals_a_rebuild() {
    for seed in 0..12 {
        let (mut rng, registry) = (Rng::with_seed(seed), BlockRegistry::default());
        let mut twin = Twin(vec![BlockSet::from_ron(include_str!("../../assets/default.blocks.ron")).unwrap()]);
        for step in 0..40 {
            registry.get_or_keep(NAMES[rng.usize(..NAMES.len())]).unwrap();
            let (set, before, context) = (random_set(&mut rng), registry.tables(), format!("seed {seed}, step {step}"));
            match registry.define(set.clone()) {
                Ok(()) => twin.define(set),
                Err(_) => assert!(Arc::ptr_eq(&before, &registry.tables()), "{context}"),
            }
            assert_same(&registry, &twin, &context);
            assert_revisions_follow(&before, &registry.tables(), &context);
        }
    }
}

/// How many states 1,000 calls of `step` bake. They must not copy the tables either.
fn states_baked_by(step: impl Fn(&BlockRegistry, &str)) -> usize {
    let registry = BlockRegistry::default();
    let (before, tables) = (registry.read().states_baked, Arc::as_ptr(&registry.tables()));
    for number in 0..1000 {
        step(&registry, &format!("block_{number}"));
        assert_eq!(Arc::as_ptr(&registry.tables()), tables);
    }
    registry.read().states_baked - before
}

#[test]
fn single_definitions_bake_only_their_own_states() {
    assert_eq!(states_baked_by(|registry, name| registry.define(BlockDefinition::new(name)).unwrap()), 1000);
    let with_properties = |registry: &BlockRegistry, name: &str| {
        registry.define(BlockDefinition::new(name).property("age", ["0", "1", "2"])).unwrap();
    };
    assert_eq!(states_baked_by(with_properties), 3000);
    let placeholder_first = |registry: &BlockRegistry, name: &str| {
        registry.get_or_keep(name).unwrap();
        registry.define(BlockDefinition::new(name)).unwrap();
    };
    assert_eq!(states_baked_by(placeholder_first), 2000);
}

#[test]
fn a_rule_and_a_repeated_model_bake_no_other_block() {
    let whole_set = |registry: &BlockRegistry, name: &str| {
        let ron = format!(
            r#"(
                blocks: [(name: "{name}", model: "post")],
                rules: [(names: ["{name}"], emission: 3)],
                models: {{"post": (parts: [(to: (4, 16, 4))])}},
            )"#
        );
        registry.define(BlockSet::from_ron(&ron).unwrap()).unwrap();
    };
    assert_eq!(states_baked_by(whole_set), 1000);
}
