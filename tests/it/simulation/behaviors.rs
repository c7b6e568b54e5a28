//! Falling, support, spreading, growth and doors.

use super::{GROUND, in_yard, yard};
use crate::support::{Game, record, recorded};
use bevy_strata::{prelude::*, simulation::*};

fn dropped(game: &mut Game) -> Vec<String> {
    let registry = game.world().resource::<BlockRegistry>().clone();
    recorded::<BlockDropped>(game).iter().map(|it| registry.info(it.block).name().to_owned()).collect()
}

#[test]
fn a_stack_falls_in_order_and_is_whole_after_every_tick() {
    let mut game = in_yard(|_| {});
    let stack = ["sand", "gravel", "sand", "sand", "gravel"];
    (30..).zip(stack).for_each(|(y, name)| game.place((-1, y, 0), name));
    for _ in 0..70 {
        game.tick(1);
        assert_eq!(game.things_in(yard()).len(), stack.len());
    }
    assert_eq!(
        game.things_in(yard()),
        (GROUND..).zip(stack).map(|(y, it)| ((-1, y, 0).into(), it.into())).collect::<Vec<_>>()
    );
}

#[test]
fn sand_sinks_through_water_and_crushes_a_plant() {
    let mut game = in_yard(record::<BlockDropped>);
    game.fill(BlockBox::new((0, 2, 0), (0, GROUND - 1, 0)), "water");
    game.place((5, GROUND, 0), "fern");
    [0, 5].into_iter().for_each(|x| game.place((x, GROUND + 3, 0), "sand"));
    game.tick(30);
    assert_eq!([game.state_at((0, 2, 0)), game.state_at((5, GROUND, 0))], ["sand", "sand"]);
    assert_eq!((game.count_of("water"), dropped(&mut game)), (5, vec!["fern".to_owned()]));
}

#[test]
fn sand_rests_on_the_floor_of_the_world() {
    let mut game = in_yard(|_| {});
    game.fill(BlockBox::new((0, 0, 0), (0, GROUND, 0)), "air");
    game.place((0, 5, 0), "sand");
    game.tick(30);
    assert_eq!(game.state_at((0, 0, 0)), "sand");
}

#[test]
fn what_loses_its_support_drops_off() {
    let mut game = in_yard(record::<BlockDropped>);
    let post = BlockPos::new(0, GROUND, 0);
    game.place(post, "planks");
    game.fill(BlockBox::new((0, GROUND + 1, 0), (0, GROUND + 3, 0)), "cactus");
    for side in Face::SIDES {
        game.place(post.neighbor(side), &format!("wall_torch[facing={}]", side.compass_name()));
    }
    game.tick(10);
    assert_eq!(game.things_in(yard()).len(), 8);
    game.place(post, "air");
    game.tick(10);
    assert_eq!((game.things_in(yard()), dropped(&mut game).len()), (vec![], 7));
}

#[test]
fn grass_spreads_only_to_open_dirt_in_light() {
    let mut game = in_yard(|_| {});
    game.simulation().random_tick_speed = 2048;
    game.fill(BlockBox::new((-3, GROUND, -3), (3, GROUND, 3)), "dirt");
    game.place((0, GROUND, 0), "grass");
    game.place((2, GROUND + 1, 2), "stone");
    game.fill(BlockBox::new((20, 3, 0), (22, 3, 0)), "dirt");
    game.fill(BlockBox::new((20, 4, 0), (22, 4, 0)), "air");
    game.place((20, 3, 0), "grass");
    game.tick(300);
    assert_eq!(game.count_of("grass"), 48 + 1);
    assert_eq!([game.state_at((2, GROUND, 2)), game.state_at((21, 3, 0))], ["dirt", "dirt"]);
}

#[test]
fn grass_that_has_long_had_no_room_spreads_once_an_edit_gives_it_some() {
    // The dirt lies in the next column, and what covers it in the tile above that.
    let (grass, dirt) = (BlockPos::new(-1, 14, 3), BlockPos::new(0, 15, 3));
    let mut game = in_yard(|_| {});
    game.simulation().random_tick_speed = 4096;
    game.place(grass, "grass");
    game.place(dirt, "dirt");
    game.place(dirt.neighbor(Face::PosY), "stone");
    game.tick(100);
    assert_eq!(game.state_at(dirt), "dirt");
    game.place(dirt.neighbor(Face::PosY), "air");
    game.tick(100);
    assert_eq!(game.state_at(dirt), "grass");
}

#[test]
fn wheat_grows_in_light_from_nine_up() {
    let mut game = in_yard(|_| {});
    game.simulation().random_tick_speed = 4096;
    game.fill(BlockBox::new((1, 2, 0), (12, 2, 0)), "dirt");
    game.fill(BlockBox::new((1, 3, 0), (12, 3, 0)), "wheat");
    game.place((0, 3, 0), "lamp");
    game.tick(60);
    for x in 1..=12 {
        assert_eq!(game.state_at((x, 3, 0)), if 15 - x >= 9 { "wheat[age=7]" } else { "wheat[age=0]" }, "{x}");
    }
}

#[test]
fn the_halves_of_a_door_open_and_break_together() {
    for used in [0, 1] {
        let mut game = in_yard(|_| {});
        let halves = [GROUND, GROUND + 1].map(|y| BlockPos::new(0, y, 0));
        game.place(halves[0], "door[half=lower]");
        game.place(halves[1], "door[half=upper]");
        for open in ["open=true", "open=false"] {
            assert_eq!(game.edit(|mut voxels| open_or_close(&mut voxels, halves[used])), Ok(true));
            game.tick(3);
            assert!(halves.iter().all(|&pos| game.state_at(pos).contains(open)));
        }
        assert_eq!(game.edit(|mut voxels| open_or_close(&mut voxels, (0, 0, 0))), Ok(false));
        game.place(halves[used], "air");
        game.tick(3);
        assert_eq!(game.things_in(yard()), []);
    }
}
