//! Which of several features gets a block.

use crate::support::{Game, WIDTHS, settings};
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, prelude::*};

/// The first column carves a room across its border. Then it and its neighbour grow leaves in and around that.
struct RoomAndLeaves;

fn room() -> BlockBox {
    BlockBox::new((12, 5, 2), (19, 10, 5))
}

impl Generator for RoomAndLeaves {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let stone = column.context().registry().get("stone")?;
        column.fill_layers(0..8, stone);
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let leaves = area.context().registry().get("leaves")?;
        if area.pos() == ColumnPos::new(0, 0) {
            room().iter().for_each(|pos| area.set(pos, Block::AIR));
        }
        if room().columns().any(|column| column == area.pos()) {
            room().grown(1).iter().for_each(|pos| area.set_if_air(pos, leaves));
        }
        Ok(())
    }
}

#[test]
fn set_if_air_spares_the_land_and_the_air_that_a_feature_has_carved() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width), WorldSource::generator(RoomAndLeaves));
        game.hold(room().grown(1));
        for pos in room().grown(1).iter() {
            let around = if pos.y < 8 { "stone" } else { "leaves" };
            assert_eq!(game.state_at(pos), if room().contains(pos) { "air" } else { around }, "{pos}");
        }
    }
}
