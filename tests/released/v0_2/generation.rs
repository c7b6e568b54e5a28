//! A generator that attaches entities, reserves room and answers questions.

use crate::support::{Purse, app_with, coins_at, default_world, load, small, state_at, store_of};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    coords::ColumnPos,
    generation::{GroundMap, RunningSource, SourceContext, Surface, WorldSources},
    prelude::*,
    store::MemoryStore,
};
use std::any::Any;

/// Stone up to y = 15.
struct Plateau;

#[derive(Default)]
struct HowHigh {
    told: Option<Surface>,
    measured: Option<Surface>,
}

impl Generator for Plateau {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let registry = column.context().registry();
        let (stone, chest, tile) = (registry.get("stone")?, registry.get("chest")?, column.pos().tile(0));
        column.set_tile_blocks(tile, &[stone; 4096]);
        column.set((1, 16, 3), chest);
        column.attach((1, 16, 3), Purse { coins: 1 })?;
        column.set((2, 16, 3), chest);
        column.attach_text((2, 16, 3), Purse::type_path(), "(coins: 2)");
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        if area.pos() != ColumnPos::new(0, 0) {
            return Ok(());
        }
        let chest = area.context().registry().get("chest")?;
        area.set((3, 16, 3), chest);
        area.attach((3, 16, 3), Purse { coins: 3 })?;
        area.set((4, 16, 3), chest);
        area.attach_text((4, 16, 3), Purse::type_path(), "(coins: 4)");

        let yard = BlockBox::new((10, 16, 10), (12, 20, 12));
        assert!(area.is_free(yard));
        area.reserve(yard);
        assert!(!area.is_free(yard.grown(1)) && area.surface(11, 11).is_none());
        area.set((11, 16, 11), chest);
        Ok(())
    }

    fn ground_map(&self, context: &SourceContext) -> Result<GroundMap<'_>> {
        let stone = context.registry().get("stone")?;
        Ok(GroundMap::new(move |_: i32, _: i32| Some(Surface::new(15, stone))))
    }

    fn answer(&self, context: &SourceContext, question: &mut dyn Any) -> Result {
        if let Some(question) = question.downcast_mut::<HowHigh>() {
            question.told = self.ground_map(context)?.at(500, -500)?;
            question.measured = GroundMap::measured(self, context).at(500, -500)?;
        }
        Ok(())
    }

    fn terrain_name(&self) -> Option<&str> {
        Some("game:plateau")
    }
}

/// Puts a question to the source of the default world.
pub fn ask(app: &mut App, question: &mut dyn Any) {
    let world = default_world(app);
    let mut sources = SystemState::<WorldSources>::new(app.world_mut());
    let source: RunningSource = sources.get_mut(app.world_mut()).unwrap().get(world).unwrap();
    source.ask(question).unwrap();
}

pub fn generator() {
    let mut app = app_with(small(), (WorldSource::generator(Plateau), WorldStore::new(MemoryStore::default()).unwrap()));
    load(&mut app, BlockBox::new((0, 0, 0), (15, 63, 15)));
    assert_eq!([(0, 15, 0), (11, 16, 11)].map(|pos| state_at(&mut app, pos)), ["stone", "air"]);
    assert_eq!([1, 2, 3, 4].map(|x| coins_at(&mut app, (x, 16, 3))), [1, 2, 3, 4].map(Some));
    assert_eq!(store_of(&mut app).terrain().as_deref(), Some("game:plateau"));

    let mut question = HowHigh::default();
    ask(&mut app, &mut question);
    assert_eq!((question.told.unwrap().y, question.measured), (15, question.told));
}
