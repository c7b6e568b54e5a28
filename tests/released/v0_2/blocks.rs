//! What block files and definitions say besides models, and how a game reads it back.

use crate::support::{SPOT, app_with, lit, reg, small, state_at, status, until};
use bevy_strata::{
    block::{
        Behavior, BlockError, BlockFilter, BlockSet, BlockTable, Flow, Growth, Mix, PendingBlocks, Spreading, StateName, Support,
        SupportSide,
    },
    prelude::*,
};

const BLOCKS: &str = r##"(
    blocks: [
        (name: "garnet", aliases: ["red_gem"], tags: ["ore", "gem"], data: (hardness: 3.0), emission: (9, 2, 0)),
        (name: "rose_pane", layer: Translucent, opacity: 2, filter: (0, 15, 15)),
        (name: "grit", falls: true),
        (name: "mould", spreads: (onto: ["dirt", "#gem", "*_pane"], light: 9)),
        (
            name: "bean", properties: {"age": ["0", "1", "2"]}, model: "crop", layer: Cutout, collides: false, fragile: true,
            grows: (property: "age", light: 8, chance: 0.5), needs: [(side: Below, of: ["#soil"]), (side: Above)],
        ),
        (name: "hatch", properties: {"facing": ["north", "east"], "open": ["false", "true"]}, model: "door", opens: true, needs: [(side: Behind)]),
        (name: "tar_pool", model: "none", fluid: "tar", collides: false),
        (name: "thin_tar", properties: {"level": ["1", "2", "3", "4", "5", "6", "7", "8"]}, model: "none", fluid: "tar", collides: false),
    ],
    rules: [(names: ["bean[age=2]"], tags: ["ripe"], data: (hardness: 0.5))],
    fluids: {"tar": (flow: (
        source: "tar_pool", flowing: "thin_tar", reach: 3, delay: 20, search: 2, new_sources: true,
        mixes: [(with: "water", source: "obsidian", flow: "grit", below: "stone")],
    ))},
    textures: {
        "tar": (flow_speed: 0.25, roughness: 0.1, waves: Never),
        "garnet": (normal: "garnet_normal", roughness: "garnet_roughness", metallic: 0.5, emission: "garnet_glow", varies: true),
        "bean": (waves: Rooted),
        "mould": (waves: Whole, metallic: "mould_metallic"),
    },
)"##;

#[derive(serde::Deserialize)]
struct Mining {
    hardness: f32,
}

fn registry() -> BlockRegistry {
    let registry = BlockRegistry::default();
    registry.define(BlockSet::from_ron(BLOCKS).unwrap()).unwrap();
    registry
}

pub fn tags_and_data() {
    let r = registry();
    let info = |state: &str| r.info(r.get(state).unwrap());
    let garnet = info("garnet");
    assert_eq!(r.get("red_gem").unwrap(), r.get("garnet").unwrap());
    assert_eq!(garnet.tags().collect::<Vec<&str>>(), ["gem", "ore"]);
    assert!(info("bean[age=2]").has_tag("ripe") && !info("bean").has_tag("ripe") && info("dirt").has_tag("soil"));
    assert_eq!(["garnet", "bean[age=2]"].map(|state| info(state).data::<Mining>().unwrap().hardness), [3.0, 0.5]);
    assert!(info("grit").data::<Mining>().is_err());
    assert_eq!((garnet.emission_rgb(), garnet.emission(), info("rose_pane").opacity_rgb()), ([9, 2, 0], 9, [2, 15, 15]));

    for filter in [BlockFilter::from("#gem"), BlockFilter::from(String::from("gar*")), BlockFilter::new(|info| info.emission() == 9)] {
        assert!(filter.matches(&garnet) && !filter.matches(&info("stone")));
    }
    let ripe = BlockFilter::from("bean[age=2]");
    assert!(ripe.matches(&info("bean[age=2]")) && !ripe.matches(&info("bean")));

    let mut is_gem = BlockTable::<bool>::default();
    is_gem.refresh(&r, |_, info| info.has_tag("gem"));
    assert!(is_gem[r.get("garnet").unwrap()] && !is_gem[Block::AIR]);

    let opal = BlockDefinition::new("opal").alias("old_opal").tag("gem").falls(true).fragile(true);
    let opal = opal.layer(Layer::Translucent).emission_rgb([1, 2, 3]).filter([4, 5, 6]);
    let opal: Result<BlockDefinition, BlockError> = opal.data("hardness", &6.5_f32);
    r.define(opal.unwrap()).unwrap();
    let (id, opal) = (r.get("old_opal").unwrap(), info("opal"));
    assert_eq!((opal.emission_rgb(), opal.opacity_rgb(), opal.data::<Mining>().unwrap().hardness), ([1, 2, 3], [4, 5, 6], 6.5));
    assert!(opal.behavior().falls && opal.behavior().fragile);
    assert_eq!(is_gem.get(id), None);
    let has_started_over: bool = is_gem.refresh(&r, |_, info| info.has_tag("gem"));
    assert_eq!((has_started_over, is_gem.get(id)), (true, Some(&true)));
}

pub fn states() {
    let r = registry();
    let [young, middling, ripe] = ["bean", "bean[age=1]", "bean[age=2]"].map(|state| r.get(state).unwrap());
    assert_eq!((r.with_value(young, "age", 2_u8).unwrap(), r.info(ripe).property_as::<u8>("age")), (ripe, Some(2)));
    assert_eq!((r.with_next(young, "age"), r.with_next(ripe, "age")), (Some(middling), None));
    assert_eq!((r.info(r.get("hatch[facing=east]").unwrap()).facing(), r.info(ripe).facing()), (Some(Face::PosX), None));

    assert_eq!((r.get_registered("bean[age=2]"), r.get_registered("lost:block")), (Some(ripe), None));
    let kept: Block = r.get_or_keep("lost:block").unwrap();
    assert!(r.info(kept).is_placeholder() && r.get_registered("lost:block") == Some(kept));

    let name: StateName = StateName::parse("stairs[half=top, facing=east]").unwrap();
    assert_eq!((name.block, name.properties["half"]), ("stairs", "top"));
    assert_eq!(name.to_string(), "stairs[facing=east,half=top]");
    assert!(StateName::parse("stairs[half").is_err());
}

pub fn behavior() {
    let r = registry();
    let info = |state: &str| r.info(r.get(state).unwrap());
    let [grit, mould, bean, hatch]: [Behavior; 4] = ["grit", "mould", "bean", "hatch"].map(|state| info(state).behavior().clone());
    assert!(grit.falls && !grit.fragile && bean.fragile && hatch.opens && !bean.opens);
    let needs: Vec<&Support> = bean.needs.iter().chain(&hatch.needs).collect();
    assert_eq!(needs.iter().map(|need| need.side).collect::<Vec<_>>(), [SupportSide::Below, SupportSide::Above, SupportSide::Behind]);
    assert!(needs[0].of[0].matches(&info("dirt")) && needs[1].of.is_empty());
    let (spreading, growth): (Spreading, Growth) = (mould.spreads.unwrap(), bean.grows.unwrap());
    assert!(spreading.light() == 9_u8 && spreading.onto.iter().any(|filter| filter.matches(&info("rose_pane"))));
    assert_eq!((growth.property.as_str(), growth.chance, growth.light()), ("age", 0.5_f32, 8_u8));

    let flow: Flow = r.flow("tar").unwrap();
    assert_eq!((flow.source("tar"), flow.flowing("tar")), ("tar_pool".to_owned(), "thin_tar".to_owned()));
    assert_eq!((flow.reach(), flow.delay(), flow.search(), flow.new_sources), (3_u8, 20_u32, 2_u8, true));
    assert!(Flow::MAX_SEARCH >= 6_u8 && r.flow("no_such_fluid").is_none());
    let mix: &Mix = &flow.mixes[0];
    assert_eq!(mix.with, "water");
    assert_eq!([mix.source.as_deref(), mix.flow.as_deref(), mix.below.as_deref()], ["obsidian", "grit", "stone"].map(Some));
    let levels = ["tar_pool", "thin_tar[level=3]", "thin_tar[level=8]", "grit"].map(|state| info(state).fluid_level());
    assert_eq!(levels, [Some(0), Some(3), Some(Flow::FALLING), None]);
}

pub fn pending() {
    let mut app = app_with(small(), WorldSource::from_fn(|pos| if pos.y < 4 { "latecomer" } else { "air" }));
    app.world_mut().resource_mut::<PendingBlocks>().hold("game");
    app.world_mut().spawn(KeepLoaded(SPOT.into()));
    let mut frames = 0;
    until(&mut app, |_| (frames += 1, frames > 10).1);
    assert!(!app.world().resource::<PendingBlocks>().is_empty() && !status(&mut app, |s| s.default_world().is_loaded(SPOT)));
    reg(&app).define(BlockDefinition::new("latecomer")).unwrap();
    app.world_mut().resource_mut::<PendingBlocks>().release("game");
    lit(&mut app, SPOT.into());
    assert_eq!(state_at(&mut app, (3, 3, 3)), "latecomer");
}
