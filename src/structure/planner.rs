//! Plans structures as columns need them, and keeps the plans.

use super::{Grid, Plan, Site, Structure, StructureError, plan::CLEARANCE, search::Search};
use crate::{
    coords::{BlockBox, BlockPos},
    generation::{ColumnBuilder, FeatureArea, Generator, GroundMap, SourceContext, Survey},
    split_mix::{Random, hash},
    sync::{Memo, lock},
};
use bevy::{platform::collections::HashMap, prelude::*};
use core::{any::Any, fmt, ops::Range};
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

/// Enough for a few kinds around each of a hundred players. Only speed depends on it.
const KEPT_PLANS: usize = 2048;
/// How far [`Generator::decorate`] may write past its column.
const FEATURE_REACH: u32 = 16;

/// A generator with structures on its land. Its features keep clear of them.
pub struct WithStructures<G> {
    generator: G,
    kinds: Vec<Kind>,
    plans: Mutex<Plans>,
}

struct Kind {
    structure: Box<dyn Structure>,
    grid: Grid,
}

/// All that a plan depends on: the index of its kind, its square, the seed and the heights.
type Key = (usize, IVec2, u64, Range<i32>);

#[derive(Default)]
struct Plans {
    by_key: HashMap<Key, Arc<Memo<Option<Arc<Plan>>>>>,
    oldest_first: VecDeque<Key>,
}

impl Plans {
    fn entry(&mut self, key: Key) -> Arc<Memo<Option<Arc<Plan>>>> {
        if let Some(entry) = self.by_key.get(&key) {
            return entry.clone();
        }
        if self.oldest_first.len() == KEPT_PLANS
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.by_key.remove(&oldest);
        }
        self.oldest_first.push_back(key.clone());
        self.by_key.entry(key).or_default().clone()
    }
}

impl<G: Generator> WithStructures<G> {
    /// `generator`, with no structures yet.
    pub fn new(generator: G) -> Self {
        Self { generator, kinds: Vec::new(), plans: Mutex::default() }
    }

    /// Adds a kind of structure. Its pieces give way to those of the kinds that were added before it.
    pub fn with(mut self, structure: impl Structure) -> Result<Self, StructureError> {
        let (name, grid) = (structure.name().to_owned(), structure.grid());
        if !grid.is_valid() {
            return Err(StructureError::Grid { name, grid });
        }
        if self.names().any(|other| other == name) {
            return Err(StructureError::DuplicateName(name));
        }
        self.kinds.push(Kind { structure: Box::new(structure), grid });
        Ok(self)
    }

    /// The generator of the land.
    pub fn generator(&self) -> &G {
        &self.generator
    }

    /// The structures whose boxes reach into `area`. It plans every square that the area touches.
    pub fn plans_in(&self, context: &SourceContext, area: BlockBox) -> Result<Vec<Arc<Plan>>> {
        self.plans_of(0..self.kinds.len(), context, area)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.kinds.iter().map(|kind| kind.structure.name())
    }

    fn nearest(&self, context: &SourceContext, search: &Search) -> Result<Option<Arc<Plan>>> {
        let Some(index) = self.names().position(|name| name == search.name) else {
            let known = self.names().map(str::to_owned).collect();
            return Err(StructureError::UnknownName { name: search.name.clone(), known }.into());
        };
        search.run(self.kinds[index].grid, |square| self.plan(index, square, context))
    }

    fn plans_of(&self, kinds: Range<usize>, context: &SourceContext, area: BlockBox) -> Result<Vec<Arc<Plan>>> {
        let mut plans = Vec::new();
        for index in kinds {
            for square in self.kinds[index].grid.squares_in(area) {
                let plan = self.plan(index, square, context)?;
                plans.extend(plan.filter(|plan| plan.bounds().intersection(area).is_some()));
            }
        }
        Ok(plans)
    }

    fn plan(&self, index: usize, square: IVec2, context: &SourceContext) -> Result<Option<Arc<Plan>>> {
        let entry = lock(&self.plans).entry((index, square, context.seed(), context.y_range()));
        // A plan waits only for those of earlier kinds, so no two wait for each other.
        let plan = entry.get_or_make(|| self.make_plan(index, square, context))?;
        Ok(Option::clone(&*plan))
    }

    fn make_plan(&self, index: usize, square: IVec2, context: &SourceContext) -> Result<Option<Arc<Plan>>> {
        let Kind { structure, grid } = &self.kinds[index];
        let seed = structure.name().bytes().fold(context.seed(), |seed, byte| hash(seed, byte.into(), 0));
        let mut starts = Random(hash(seed, square.x, square.y));
        let ground = self.generator.ground_map(context)?;
        let (heights, reach) = (context.y_range(), grid.reach as i32);
        for attempt in 0..grid.tries {
            let start = grid.draw_start(square, &mut starts);
            let (min, max) = (start - reach, start + (reach - 1));
            let extent = BlockBox::new((min.x, heights.start, min.y), (max.x, heights.end - 1, max.y));
            let random = Random(hash(starts.0, attempt as i32, 0));
            let mut site =
                Site::new(context, &ground, start, extent, random, self.plans_of(0..index, context, extent)?);
            structure.plan(&mut site)?;
            if let Some(plan) = site.into_plan(structure.name()) {
                return Ok(Some(Arc::new(plan)));
            }
        }
        Ok(None)
    }
}

impl<G: Generator> Generator for WithStructures<G> {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        self.generator.fill(column)?;
        for plan in self.plans_in(column.context(), column.bounds())? {
            plan.write_to(column);
        }
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let (context, heights) = (area.context(), area.context().y_range());
        let first = area.pos().corner(heights.start);
        let last = BlockPos { y: heights.end - 1, ..BlockBox::of_tile(first.tile()).max() };
        let reach = BlockBox::new(first, last).grown(FEATURE_REACH + CLEARANCE);
        for plan in self.plans_in(context, reach)? {
            for piece in plan.pieces().iter().filter(|piece| piece.bounds().intersection(reach).is_some()) {
                area.reserve(piece.reserved());
            }
        }
        self.generator.decorate(area)
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        self.generator.survey(survey)
    }

    fn ground_map(&self, context: &SourceContext) -> Result<GroundMap<'_>> {
        self.generator.ground_map(context)
    }

    fn answer(&self, context: &SourceContext, question: &mut dyn Any) -> Result {
        let Some(search) = question.downcast_mut::<Search>() else { return self.generator.answer(context, question) };
        search.found = self.nearest(context, search)?;
        Ok(())
    }

    fn terrain_name(&self) -> Option<&str> {
        self.generator.terrain_name()
    }
}

impl<G> fmt::Debug for WithStructures<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.kinds.iter().map(|kind| kind.structure.name()).collect();
        f.debug_struct("WithStructures").field("kinds", &names).finish_non_exhaustive()
    }
}
