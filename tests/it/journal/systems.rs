//! One system can hear of a change and edit.

use super::{GROUND, loaded};
use bevy::prelude::*;
use bevy_strata::{access::VoxelChanges, journal::Cause, prelude::*};

#[test]
fn a_system_reads_the_journal_and_gets_its_own_edits_in_its_next_run() {
    #[derive(Resource, Default)]
    struct Heard(Vec<(i32, Cause)>);

    fn drop_sand(mut changes: VoxelChanges, mut voxels: VoxelsMut, mut heard: ResMut<Heard>) {
        let sand = voxels.registry().get("sand").unwrap();
        for entry in changes.read().unwrap() {
            for cell in entry.change.cells().filter(|cell| cell.new == sand) {
                heard.0.push((cell.pos.y, entry.cause));
                let below = cell.pos + IVec3::NEG_Y;
                if voxels.block(below) == Ok(Block::AIR) {
                    let mut voxels = voxels.with_cause(Cause::Tick);
                    voxels.set(cell.pos, Block::AIR).unwrap();
                    voxels.set(below, sand).unwrap();
                }
            }
        }
    }

    let (mut game, _) = loaded(16);
    game.init_resource::<Heard>().add_systems(Update, drop_sand);
    game.place((0, GROUND + 2, 0), "sand");
    let expected = [(GROUND + 2, Cause::Game), (GROUND + 1, Cause::Tick), (GROUND, Cause::Tick)];
    for frames in 1..6 {
        game.update();
        assert_eq!(game.world().resource::<Heard>().0, expected[..expected.len().min(frames)]);
    }
    assert_eq!([0, 1, 2].map(|up| game.state_at((0, GROUND + up, 0))), ["sand", "air", "air"]);
}

#[test]
fn a_system_edits_beside_both_messages_and_the_status() {
    fn cap_planks(
        mut blocks: MessageReader<BlockChanged>,
        mut areas: MessageReader<AreaChanged>,
        status: WorldStatus,
        mut voxels: VoxelsMut,
    ) {
        let [planks, lamp] = ["planks", "lamp"].map(|state| voxels.registry().get(state).unwrap());
        let placed = blocks.read().filter(|changed| changed.new == planks).map(|changed| changed.pos);
        for pos in placed.chain(areas.read().map(|changed| changed.area.max())) {
            assert!(status.default_world().is_loaded(pos));
            voxels.set(pos + IVec3::Y, lamp).unwrap();
        }
    }

    let (mut game, _) = loaded(16);
    game.add_systems(Update, cap_planks);
    game.place((0, 20, 0), "planks");
    game.fill(BlockBox::new((4, 20, 4), (6, 20, 6)), "planks");
    game.update();
    assert_eq!([(0, 21, 0), (6, 21, 6)].map(|pos| game.state_at(pos)), ["lamp", "lamp"]);
}

#[test]
fn the_status_shows_an_edit_within_the_system_that_makes_it() {
    const POS: BlockPos = BlockPos::new(0, GROUND - 1, 0);
    let dig = |status: WorldStatus, mut voxels: VoxelsMut| {
        let look = || [status.default_world().is_lit(POS), status.default_world().is_idle()];
        let before = look();
        voxels.set(POS, Block::AIR).unwrap();
        [before, look()]
    };
    let (mut game, _) = loaded(16);
    let dig = game.world_mut().register_system(dig);
    assert_eq!(game.world_mut().run_system(dig).unwrap(), [[true, true], [false, false]]);
}

#[test]
fn a_later_system_hears_the_edits_of_two_others_in_their_order_and_frame() {
    #[derive(Resource, Default)]
    struct Heard(Vec<i32>);

    let dig = |x: i32| move |mut voxels: VoxelsMut| _ = voxels.set((x, GROUND - 1, 0), Block::AIR).unwrap();
    let listen = |mut changes: MessageReader<BlockChanged>, mut heard: ResMut<Heard>| {
        heard.0.extend(changes.read().map(|changed| changed.pos.x));
    };
    let (mut game, _) = loaded(16);
    game.init_resource::<Heard>().add_systems(Update, (dig(2), dig(1), listen).chain());
    game.update();
    assert_eq!(game.world().resource::<Heard>().0, [2, 1]);
}
