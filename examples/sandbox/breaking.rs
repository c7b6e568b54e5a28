//! Holding the button cracks the block under the crosshair, until it breaks.

use crate::{
    Step,
    aim::{OnTarget, Target},
    held,
    view::has_mouse,
};
use bevy::{prelude::*, window::CursorOptions};
use bevy_strata::{access::RayHit, prelude::*, render::BlockCracks};

const SOLID_SECONDS: f32 = 0.6;
/// For plants and torches.
const FRAIL_SECONDS: f32 = 0.25;
/// However slow the frames are, five of them show cracks.
const MOST_PER_FRAME: f32 = 0.18;

/// The player strikes or places a block.
#[derive(Message)]
pub struct Swing;

/// What the player is doing to a block.
#[derive(Default)]
struct Effort {
    /// The click that takes the mouse does not count, however long it is held.
    has_clicked: bool,
    aimed_at: Option<(Entity, BlockPos, Block)>,
}

pub fn plugin(app: &mut App) {
    app.add_message::<Swing>().add_systems(Update, strike.in_set(Step::Act));
    app.world_mut().spawn((BlockCracks(0.0), OnTarget));
}

fn strike(
    mut cracks: Single<&mut BlockCracks>,
    cursor: Single<&CursorOptions>,
    (mouse, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    (target, time): (Res<Target>, Res<Time>),
    mut voxels: VoxelsMut,
    mut swings: MessageWriter<Swing>,
    mut effort: Local<Effort>,
) {
    let clicks = has_mouse(&cursor) && mouse.just_pressed(MouseButton::Left);
    effort.has_clicked = clicks || (effort.has_clicked && mouse.pressed(MouseButton::Left));
    let is_striking = effort.has_clicked || held(&keys, KeyCode::KeyQ);
    if is_striking {
        swings.write(Swing);
    }

    let struck = target.within_reach().filter(|_| is_striking);
    let aimed_at = struck.map(|(world, hit)| (world, hit.pos, hit.block));
    if effort.aimed_at != aimed_at {
        effort.aimed_at = aimed_at;
        cracks.0 = 0.0;
    }
    let Some((world, hit)) = struck else { return };
    let seconds = if voxels.registry().info(hit.block).is_solid() { SOLID_SECONDS } else { FRAIL_SECONDS };
    cracks.0 += (time.delta_secs() / seconds).min(MOST_PER_FRAME);
    if cracks.0 >= 1.0 {
        cracks.0 = 0.0;
        if let Err(error) = break_block(&mut voxels.in_world_mut(world), hit) {
            warn!("cannot break that: {error}");
        }
    }
}

fn break_block(voxels: &mut impl EditVoxels, hit: RayHit) -> Result {
    // A waterlogged block leaves its water behind.
    let remains = voxels.registry().get(voxels.registry().info(hit.block).fluid().unwrap_or("air"))?;
    voxels.set(hit.pos, remains)?;
    Ok(())
}
