//! Chooses the channels to light. Where all light is white, one pass does the work of three.

use crate::{
    block::Tables,
    storage::{Channel, LightTile, Tile},
};

/// A pass over [`Channel::Block`] has come upon coloured light, or upon a block that gives or filters a colour.
/// It must have left nothing behind.
#[derive(Debug)]
pub(super) struct MetColor;

/// Calls `pass` for each channel that must be lit.
///
/// White is tried first, so land without colour is never searched for it. A pass that has touched only white light
/// and colourless blocks would have done just the same for red, green and blue.
pub(super) fn for_each_channel(has_sky: bool, mut pass: impl FnMut(Channel) -> Result<(), MetColor>) {
    if has_sky {
        pass(Channel::Sky).expect("colour does not touch sky light");
    }
    if pass(Channel::Block).is_err() {
        for color in Channel::COLORS {
            pass(color).expect("only white light gives up");
        }
    }
}

/// Whether a pass over white light must give up on reaching the tile.
#[inline(always)]
pub(super) fn has_color(tile: &Tile, tables: &Tables) -> bool {
    tile.light.is_colored() || tile.blocks.holds(|block| tables.traits(block).colors_light)
}

/// The light that a pass starts from in a tile.
#[inline(always)]
pub(super) fn levels_to_spread(tile: &Tile, channel: Channel) -> &LightTile {
    // In a white tile, red is all of the block light. In any other the white pass is thrown away, and does not need
    // the brightest of the three worked out.
    &tile.light[if channel == Channel::Block { Channel::Red } else { channel }]
}
