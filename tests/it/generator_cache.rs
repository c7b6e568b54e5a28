//! A generator's land is kept while its neighbours need it, and no longer.

use crate::support::{Game, settings};
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, prelude::*, world::Chunk};
use std::{
    collections::HashSet,
    mem,
    sync::{Arc, Mutex},
};

/// Lists the columns that it fills. Its features read all the land around them, as trees do.
#[derive(Clone, Default)]
struct Listing(Arc<Mutex<Vec<ColumnPos>>>);

impl Generator for Listing {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        self.0.lock().unwrap().push(column.pos());
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        for column in BlockBox::around(area.pos().corner(0), 16).columns() {
            assert_eq!(area.block(column.corner(0)), Block::AIR);
        }
        Ok(())
    }
}

impl Listing {
    fn game(&self) -> Game {
        Game::new(settings(16).with_chunk_size(16, 16), WorldSource::generator(self.clone()))
    }

    fn take(&self) -> Vec<ColumnPos> {
        mem::take(&mut self.0.lock().unwrap())
    }
}

#[test]
fn a_column_is_filled_about_once_for_many_loaders_and_for_a_long_view() {
    for (loaders, distance) in [(1, 64), (10, 128), (60, 32), (1, 640)] {
        let listing = Listing::default();
        let mut game = listing.game();
        for number in 0..loaders {
            let at = Transform::from_xyz(number as f32 * 4096.0, 0.0, 0.0);
            game.world_mut().spawn((ChunkLoader::headless().with_distance(distance), at));
        }
        game.settle();
        let fills = listing.take();
        let columns = fills.iter().collect::<HashSet<_>>().len();
        assert!(columns >= game.count::<Chunk>());
        let per_column = fills.len() as f32 / columns as f32;
        assert!(per_column < 1.25, "{per_column} fills a column, for {loaders} loaders at {distance}");
    }
}

#[test]
fn the_land_of_a_released_area_is_let_go() {
    const ALWAYS_CACHED: usize = 768;
    let area = BlockBox::new((0, 0, 0), (639, 0, 639));
    let listing = Listing::default();
    let mut game = listing.game();
    let hold = game.hold(area);
    let columns = listing.take().iter().collect::<HashSet<_>>().len();
    game.release(hold);
    assert_eq!((game.count::<Chunk>(), game.status(|status| status.stats()).storage_bytes), (0, 0));
    // The cache is freed a little in each frame.
    (0..60).for_each(|_| game.update());

    game.hold(area);
    assert!(listing.take().len() >= columns - ALWAYS_CACHED);
}
