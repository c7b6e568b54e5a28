//! Red, green and blue block light, and the blocks that filter it.

use super::light_in;
use crate::{
    meshes::quads,
    support::{Game, WIDTHS, flat, load_orders, settings},
};
use bevy::prelude::*;
use bevy_strata::{block::BlockSet, meshing::TerrainMesh, prelude::*, storage::Light};
use fastrand::Rng;
use std::collections::{HashMap, VecDeque};

const MORE_BLOCKS: &str = r#"(blocks: [
    (name: "ember", texture: "glass", layer: Translucent, emission: (13, 7, 2)),
    (name: "haze", texture: "glass", layer: Translucent, opacity: 2, filter: (0, 3, 6)),
    (name: "shade", texture: "glass", layer: Translucent, filter: 15),
])"#;

/// A state, with what it gives and what it takes of red, green and blue.
type Optics = (&'static str, [u8; 3], [u8; 3]);

const AIR: Optics = ("air", [0; 3], [0; 3]);
const STONE: Optics = ("stone", [0; 3], [15; 3]);
const SOURCES: [Optics; 6] = [
    ("torch", [14; 3], [0; 3]),
    ("lamp", [15; 3], [15; 3]),
    ("red_lamp", [15, 0, 0], [15; 3]),
    ("green_lamp", [0, 15, 0], [15; 3]),
    ("blue_lamp", [0, 0, 15], [15; 3]),
    ("ember", [13, 7, 2], [0; 3]),
];
const FILLINGS: [Optics; 9] = [
    AIR,
    AIR,
    STONE,
    ("red_glass", [0; 3], [0; 3]),
    ("red_stained_glass", [0; 3], [0, 15, 15]),
    ("cyan_stained_glass", [0; 3], [15, 0, 0]),
    ("yellow_stained_glass", [0; 3], [0, 0, 15]),
    ("haze", [0; 3], [2, 3, 6]),
    ("shade", [0; 3], [15; 3]),
];

/// A world of air without a sky.
fn void(width: u32) -> Game {
    Game::with(settings(width).with_chunk_size(width, 64).with_sky(false), flat(0), |app| {
        app.world().resource::<BlockRegistry>().define(BlockSet::from_ron(MORE_BLOCKS).unwrap()).unwrap();
    })
}

fn rgb_at(game: &mut Game, pos: impl Into<BlockPos>) -> [u8; 3] {
    let pos: BlockPos = pos.into();
    game.read(|voxels| voxels.light(pos)).unwrap().rgb()
}

/// The level of one colour in each cell that has any, in a world that is air but for `placed`.
fn plain_flood(placed: &HashMap<BlockPos, Optics>, color: usize) -> HashMap<BlockPos, u8> {
    let mut levels = HashMap::new();
    let mut offers: VecDeque<_> = placed.iter().map(|(&pos, (_, gives, _))| (pos, gives[color])).collect();
    while let Some((pos, level)) = offers.pop_front() {
        if level > levels.get(&pos).copied().unwrap_or(0) {
            levels.insert(pos, level);
            for next in Face::ALL.map(|face| pos.neighbor(face)) {
                let (_, _, takes) = placed.get(&next).unwrap_or(&AIR);
                offers.push_back((next, level.saturating_sub(takes[color].max(1))));
            }
        }
    }
    levels
}

#[track_caller]
fn assert_equals_plain_floods(game: &mut Game, area: BlockBox, placed: &HashMap<BlockPos, Optics>, context: &str) {
    let floods = [0, 1, 2].map(|color| plain_flood(placed, color));
    for (pos, light) in area.iter().zip(light_in(game, area)) {
        let rgb = floods.each_ref().map(|levels| levels.get(&pos).copied().unwrap_or(0));
        assert_eq!((light.rgb(), Some(light.block())), (rgb, rgb.into_iter().max()), "at {pos}, {context}");
    }
}

#[test]
fn each_channel_equals_a_plain_flood_after_seeded_edits() {
    // Four chunks meet in it at every width, and no light from it reaches the floor or the ceiling.
    let edited = BlockBox::new((-10, 22, -10), (9, 41, 9));
    let lit = edited.grown(15);
    for width in WIDTHS {
        let mut rng = Rng::with_seed(width.into());
        let mut game = void(width);
        let hold = game.hold(lit);
        let mut placed = HashMap::new();
        let mut lamps: Vec<BlockPos> = Vec::new();
        for round in 0..4 {
            for step in 0..20 {
                let anywhere = BlockPos::new(rng.i32(-10..10), rng.i32(22..42), rng.i32(-10..10));
                let source = SOURCES[rng.usize(..SOURCES.len())];
                let filling = FILLINGS[rng.usize(..FILLINGS.len())];
                let (area, optics): (BlockBox, Optics) = match (rng.u8(..6), rng.choice(&lamps).copied()) {
                    // Too large to be followed cell by cell.
                    _ if (round, step) == (2, 0) => (edited, FILLINGS[7]),
                    (0, Some(lamp)) => (lamp.into(), source),
                    (1, Some(lamp)) => (lamp.into(), filling),
                    (0..=3, _) => {
                        lamps.push(anywhere);
                        (anywhere.into(), source)
                    }
                    _ => (BlockBox::around(anywhere, rng.u32(1..5)).intersection(edited).unwrap(), filling),
                };
                game.fill(area, optics.0);
                placed.extend(area.iter().map(|pos| (pos, optics)));
                (0..rng.u8(..3)).for_each(|_| game.update());
            }
            game.settle();
            assert_equals_plain_floods(&mut game, lit, &placed, &format!("width {width}, round {round}"));
        }
        game.release(hold);
        game.hold(lit);
        assert_equals_plain_floods(&mut game, lit, &placed, &format!("width {width}, loaded again"));
        game.assert_consistent();
    }
}

#[test]
fn colour_and_white_cross_borders_in_every_load_order() {
    struct Placed(HashMap<BlockPos, Optics>);

    impl Generator for Placed {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            for (&pos, (state, ..)) in &self.0 {
                let block = column.context().registry().get(state)?;
                column.set(pos, block);
            }
            Ok(())
        }
    }

    // A white lamp shines through a window in the next chunk, and colours come from the other two.
    let window = BlockBox::new((1, 27, -9), (1, 33, -1)).iter().map(|pos| (pos, FILLINGS[4]));
    let lamps = [((-3, 30, -4), SOURCES[1]), ((-6, 31, 5), SOURCES[3]), ((12, 32, 0), SOURCES[4])];
    let placed: HashMap<_, _> = window.chain(lamps.map(|(pos, lamp)| (BlockPos::from(pos), lamp))).collect();
    for width in WIDTHS {
        for order in load_orders(BlockPos::default(), width) {
            let settings = settings(width).with_chunk_size(width, 64).with_sky(false);
            let mut game = Game::new(settings, WorldSource::generator(Placed(placed.clone())));
            for pos in order {
                game.hold(pos.into());
            }
            let area = BlockBox::new((-22, 26, -22), (28, 36, 22));
            assert_equals_plain_floods(&mut game, area, &placed, &format!("width {width}"));
        }
    }
}

#[test]
fn a_lamp_can_change_its_colour_alone() {
    let (mut game, lamp) = (void(16), BlockPos::new(15, 30, 15));
    let beside = lamp + IVec3::X;
    game.hold(BlockBox::around(lamp, 16));
    for (state, gives, _) in SOURCES {
        game.place(lamp, state);
        game.update();
        assert_eq!(rgb_at(&mut game, beside), gives.map(|level| level.saturating_sub(1)), "{state}");
    }
    let ember = BlockDefinition::new("ember").emission_rgb([2, 7, 13]);
    game.world().resource::<BlockRegistry>().define(ember).unwrap();
    game.until("the new colour shows", |game| rgb_at(game, beside) == [1, 6, 12]);
}

#[test]
fn stained_glass_leaves_sky_light_alone() {
    let mut game = Game::new(settings(16), flat(8));
    game.hold(BlockBox::around((0, 20, 0), 16));
    game.fill(BlockBox::new((-3, 20, -3), (3, 20, 3)), "blue_stained_glass");
    game.settle();
    assert_eq!(game.read(|voxels| voxels.light((0, 10, 0))), Ok(Light::new(15, 0)));
}

#[test]
fn quads_show_colour_in_sixteen_bytes_and_give_them_back() {
    let sizes = |game: &mut Game| {
        let ecs = game.world_mut();
        let mut meshes = ecs.query::<&TerrainMesh>();
        meshes.iter(ecs).fold((0, 0), |(count, bytes), mesh| (count + mesh.quad_count(), bytes + mesh.quad_bytes()))
    };
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(8));
        game.loader(Vec3::ZERO, 32);
        game.settle();
        game.place((-2, 8, 0), "torch");
        game.settle();
        let (white_quads, white_sizes) = (quads(&mut game, |_| true), sizes(&mut game));

        game.place((3, 8, 0), "blue_lamp");
        game.settle();
        let (count, bytes) = sizes(&mut game);
        assert!(bytes > white_sizes.1 && bytes <= 16 * count, "{count} quads take {bytes} bytes");
        let corners: Vec<_> =
            quads(&mut game, |_| true).into_iter().flat_map(|(_, quad)| quad.block_light_rgb).collect();
        assert!(corners.iter().any(|rgb| rgb.z > rgb.x + 4.0), "no corner is blue");
        assert!(corners.iter().all(|rgb| rgb.x == rgb.y && rgb.z >= rgb.x));

        game.place((3, 8, 0), "air");
        game.settle();
        assert_eq!(sizes(&mut game), white_sizes, "width {width}");
        let after = quads(&mut game, |_| true);
        assert!(white_quads.iter().all(|quad| after.contains(quad)), "width {width}");
    }
}

#[test]
fn coloured_light_that_a_source_supplies_is_kept() {
    struct Aurora;

    impl Generator for Aurora {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            column.fill_light(|pos| Light::colored(7, [pos.y as u8, 9, 0]));
            Ok(())
        }
    }

    let shaft = BlockBox::new((-1, 14, 0), (-1, 16, 0));
    let mut game = Game::new(settings(32), WorldSource::generator(Aurora));
    game.hold(shaft);
    assert_eq!(light_in(&mut game, shaft), [14, 15, 15].map(|red| Light::colored(7, [red, 9, 0])));
}

#[test]
fn wrong_levels_are_refused_by_name() {
    for (field, words) in [
        ("emission: (15, 16, 0)", "`emission` is 16"),
        ("filter: [0, 0, -1]", "`filter` is -1"),
        ("emission: (15, 0)", "three in brackets"),
        ("filter: \"red\"", "three in brackets"),
    ] {
        let set = BlockSet::from_ron(&format!("(blocks: [(name: \"gem\", {field})])"));
        let error = set.and_then(|set| BlockRegistry::default().define(set)).unwrap_err().to_string();
        assert!(error.contains(words) && error.contains("gem"), "{field}: {error}");
    }
}
