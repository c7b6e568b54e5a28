//! Light across borders, as chunks load and as blocks change.

mod colors;

use crate::{
    meshes::assert_same,
    model::Model,
    support::{Game, WIDTHS, flat, load_orders, settings},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, storage::Light};

fn light_in(game: &mut Game, area: BlockBox) -> Vec<Light> {
    let snapshot = game.read(|voxels| voxels.snapshot(area)).unwrap();
    area.iter().map(|pos| snapshot.light(pos).unwrap()).collect()
}

#[test]
fn light_crosses_a_border_in_one_frame_and_goes_with_its_source() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width).with_sky(false), flat(8));
        let torch = BlockPos::new(width as i32 - 1, 40, 5);
        let around = BlockBox::around(torch, 16);
        game.hold(around);
        game.place(torch, "torch");
        game.update();
        for (pos, light) in around.iter().zip(light_in(&mut game, around)) {
            let steps = (pos.as_ivec3() - torch.as_ivec3()).abs().element_sum() as u8;
            assert_eq!((light.block(), light.sky()), (14_u8.saturating_sub(steps), 0), "at {pos}");
        }
        game.place(torch, "air");
        game.update();
        assert!(light_in(&mut game, around).into_iter().all(|light| light == Light::default()));
    }
}

#[test]
fn a_bulk_fill_lights_like_its_single_edits() {
    for width in WIDTHS {
        let (area, around) = (BlockBox::new((-2, 14, -2), (1, 16, 1)), BlockBox::around((0, 20, 0), 18));
        let [mut bulk, mut single] = [(); 2].map(|()| Game::new(settings(width), flat(8)));
        bulk.hold(around);
        single.hold(around);
        for state in ["lamp", "water", "stone", "torch", "air"] {
            let before = light_in(&mut bulk, around);
            bulk.fill(area, state);
            bulk.settle();
            for pos in area.iter() {
                single.place(pos, state);
                single.update();
            }
            let after = light_in(&mut bulk, around);
            assert!(after != before);
            assert_same(&after, &light_in(&mut single, around), state);
        }
    }
}

#[test]
fn the_middle_of_a_roof_is_dark_in_every_load_order() {
    struct Roof;

    impl Generator for Roof {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            let stone = column.context().registry().get("stone")?;
            column.fill_layers(0..8, stone);
            BlockBox::new((-16, 40, -16), (16, 40, 16)).iter().for_each(|pos| column.set(pos, stone));
            Ok(())
        }
    }

    for width in WIDTHS {
        for order in load_orders(BlockPos::default(), width) {
            let mut game = Game::new(settings(width), WorldSource::generator(Roof));
            for pos in order {
                game.hold(pos.into());
            }
            let beneath = BlockBox::new((-20, 39, -20), (20, 39, 20));
            for (pos, light) in beneath.iter().zip(light_in(&mut game, beneath)) {
                let steps_from_open_sky = (17 - pos.x.abs().max(pos.z.abs())).max(0) as u8;
                assert_eq!(light.sky(), 15_u8.saturating_sub(steps_from_open_sky), "at {pos}, width {width}");
            }
        }
    }
}

#[test]
fn a_huge_edit_is_relit_in_the_background_along_with_edits_made_meanwhile() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width).with_chunk_size(width, 64), flat(8));
        let bounds = BlockBox::new((-48, 0, -48), (47, 63, 47));
        let mut model = Model::new(&game, bounds, 8);
        game.hold(bounds);
        for (area, state) in [
            (BlockBox::new((-30, 30, -30), (30, 34, 30)), "stone"),
            (BlockBox::new((-1, 12, -1), (0, 12, 0)), "lamp"),
            (BlockBox::new((-25, 2, -25), (25, 10, 25)), "water"),
            (BlockBox::new((10, 30, 10), (10, 34, 10)), "glass"),
        ] {
            let block = game.block(state);
            model.paint(area, |_, _| block);
            game.fill(area, state);
            game.update();
            if area.volume() > 10_000 {
                assert!(game.status(|status| status.is_loaded(area) && !status.is_lit(area)));
                assert_eq!(game.state_at(area.max()), state);
            }
        }
        game.until("the light has settled", |game| game.status(|status| status.is_lit(bounds)));
        model.assert_matches(&mut game, &format!("width {width}"));
    }
}

#[test]
fn steady_scattered_edits_hold_up_neither_streaming_nor_distant_status() {
    let mut game = Game::new(settings(16), flat(16));
    let (busy, beside, far) =
        (BlockBox::new((0, 0, 0), (47, 127, 47)), BlockPos::new(50, 0, 20), BlockPos::new(500, 0, 0));
    game.hold(busy);
    game.hold(far.into());
    let mut blocks = ["planks", "air"].map(|name| game.block(name));
    let mut scatter = |game: &mut Game| {
        blocks.reverse();
        for pos in BlockBox::new((0, 0, 0), (2, 7, 2)).iter() {
            game.edit(|mut voxels| voxels.set(pos.as_ivec3() * 16 + 5, blocks[1])).unwrap();
        }
    };
    scatter(&mut game);
    game.world_mut().spawn(KeepLoaded(beside.into()));
    game.until("the chunk beside the edits is ready", |game| {
        scatter(game);
        assert!(game.status(|status| status.is_lit(far) && !status.is_lit(busy)));
        game.status(|status| status.is_loaded(beside))
    });
}

#[test]
fn light_that_a_source_supplies_is_kept() {
    struct Dusk;

    impl Generator for Dusk {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            column.fill_light(|pos| Light::new(7, pos.y as u8));
            Ok(())
        }
    }

    let (mut game, shaft) =
        (Game::new(settings(32), WorldSource::generator(Dusk)), BlockBox::new((-1, 14, 0), (-1, 16, 0)));
    game.hold(shaft);
    assert_eq!(light_in(&mut game, shaft), [14, 15, 15].map(|level| Light::new(7, level)));
}
