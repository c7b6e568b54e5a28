//! Land with volume, as the horizon samples it.

use crate::{
    generation::ask,
    support::{SPOT, app_with, block, default_world, load, run_task, small, store_of},
};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    coords::ColumnPos,
    generation::{ChunkSource, Profile, SourceContext, Span, Surface, Survey},
    horizon::{HorizonCache, Surveyor},
    prelude::*,
    store::MemoryStore,
};
use std::any::Any;

pub fn profiles() {
    let r = BlockRegistry::default();
    let [grass, dirt, log, leaves] = ["grass", "dirt", "log", "leaves"].map(|name| r.get(name).unwrap());
    let forest = r.biome("forest").unwrap();
    let mut tree = Profile::default().with(Span::ground(8, grass).over(dirt)).with(Span::post(6..12, log)).in_biome(forest);
    tree.push(Span::new(12..15, leaves));
    let spans: &[Span] = tree.spans();
    assert_eq!((spans[0].top, spans[0].block, spans[0].body, spans[0].is_post), (8, grass, dirt, false));
    assert_eq!((spans[1].bottom, spans[1].is_post, spans[2].body, tree.biome()), (8, true, leaves, forest));

    let stack: Profile = (0..1000).map(|step| Span::new(step * 2..step * 2 + 1, dirt)).collect();
    assert_eq!(stack.spans().len(), Profile::MAX_SPANS);
    assert_eq!(Profile::from(Surface::new(7, grass)).spans(), [Span::ground(8, grass)]);
}

/// Stone up to y = 7, under a deck of planks at y = 20 and 21.
struct Deck {
    answers_surveys: bool,
}

impl ChunkSource for Deck {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let registry = column.context().registry();
        let (stone, planks) = (registry.get("stone")?, registry.get("planks")?);
        column.fill_layers(0..8, stone);
        column.fill_layers(20..22, planks);
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let registry = survey.context().registry();
        let (stone, planks) = (registry.get("stone")?, registry.get("planks")?);
        let (corner, width): (IVec2, i32) = (survey.corner(), Survey::SIDE * survey.cell_size() as i32);
        if self.answers_surveys {
            survey.answer_profiles(|x, z| {
                assert!((corner.x..corner.x + width).contains(&x) && (corner.y..corner.y + width).contains(&z));
                Profile::default().with(Span::ground(8, stone)).with(Span::new(20..22, planks))
            });
        }
        Ok(())
    }

    fn poll_survey(&self, _corner: IVec2, _cell_size: u32) -> bool {
        true
    }

    fn survey_version(&self, _corner: IVec2, _cell_size: u32) -> Option<u64> {
        Some(1)
    }

    fn take_revised_surveys(&self) -> Vec<ColumnPos> {
        Vec::new()
    }

    fn answer(&self, context: &SourceContext, question: &mut dyn Any) -> Result {
        if let Some(seed) = question.downcast_mut::<u64>() {
            *seed = context.seed();
        }
        Ok(())
    }

    fn terrain_name(&self) -> Option<&str> {
        Some("game:deck")
    }
}

pub fn surveys() {
    for answers_surveys in [true, false] {
        let dir = tempfile::tempdir().unwrap();
        let cache = HorizonCache::new(dir.path()).with_limit(1 << 20);
        let store = WorldStore::new(MemoryStore::default()).unwrap();
        let mut app = app_with(small().with_seed(99), (WorldSource::new(Deck { answers_surveys }), store, cache));
        load(&mut app, SPOT.into());
        let (world, planks, corner) = (default_world(&mut app), block(&app, "planks"), IVec2::new(640, -640));

        let mut state = SystemState::<Surveyor>::new(app.world_mut());
        let (profiles, surfaces) = {
            let surveyor = state.get_mut(app.world_mut()).unwrap();
            assert!(surveyor.profiles(world, corner, 3).is_none());
            (surveyor.profiles(world, corner, 2).unwrap(), surveyor.survey(world, corner, 2).unwrap())
        };
        let profiles: Vec<Profile> = run_task(&mut app, profiles);
        let surfaces: Vec<Option<Surface>> = run_task(&mut app, surfaces);
        assert_eq!((profiles.len(), surfaces.len()), (32 * 32, 32 * 32));
        assert!(surfaces.iter().all(|surface| *surface == Some(Surface::new(21, planks))));
        if answers_surveys {
            assert_eq!(profiles[0].spans().iter().map(|span| (span.bottom, span.top)).collect::<Vec<_>>(), [(0, 8), (20, 22)]);
        } else {
            assert!(dir.path().read_dir().unwrap().next().is_some(), "what was measured is kept");
        }

        let mut seed = 0_u64;
        ask(&mut app, &mut seed);
        assert_eq!((seed, store_of(&mut app).terrain()), (99, Some("game:deck".to_owned())));
    }
}
