//! A game's own structure: planning, building and finding it.

use super::support::{Flat, GROUND, Game};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    block::BlockError,
    generation::{SourceContext, Surface},
    prefab::{BlockMap, BlockRun, Orientation, Prefab, PrefabError},
    prelude::*,
    structure::{
        Fit, Grid, Kit, Loot, Piece, PlacedPiece, Plan, Site, Structure, StructureError, StructureFinder,
        WithStructures, WorldStructures,
    },
};
use std::sync::Arc;

const GRID: Grid = Grid::new(64, 24).with_tries(2);

fn solid(size: (i32, i32, i32), state: &str) -> Prefab {
    let mut prefab = Prefab::new(size).unwrap();
    prefab.fill(prefab.area(), state).unwrap();
    prefab
}

/// A trail with a deck beside it, and a cellar under its start.
struct Camp(Grid);

impl Structure for Camp {
    fn name(&self) -> &str {
        "camp"
    }

    fn grid(&self) -> Grid {
        self.0
    }

    fn plan(&self, site: &mut Site) -> Result {
        let trail: Piece = Piece::new("trail", solid((1, 1, 9), "gravel"))
            .with_fit(Fit::Draped { max_step: 4 })
            .with_entrance((0, 0, 0), Face::NegZ)
            .with_exit((0, 0, 8), Face::PosZ, "trails")
            .with_exit((0, 0, 4), Face::PosX, "decks")
            .at_most(1);
        let mut deck = solid((5, 3, 5), "air");
        deck.fill(BlockBox::new((0, 0, 0), (4, 0, 4)), "planks")?;
        deck.set((2, 1, 3), "chest")?;
        let deck = Piece::new("deck", deck)
            .with_fit(Fit::Level { max_step: 3, foundation: "cobblestone".to_owned() })
            .with_entrance((2, 0, 0), Face::NegZ)
            .with_marker("chest", (2, 1, 3));
        let cellar = Piece::mapped("cellar", solid((3, 2, 3), "mod:wall"), BlockMap::default().fallback("bricks"));

        let (context, extent, start): (&SourceContext, BlockBox, BlockPos) =
            (site.context(), site.extent(), site.start(1));
        let ground: Option<Surface> = site.ground(start.x, start.z)?;
        assert!(extent.contains(start) && ground.unwrap().block == context.registry().get("stone")?);
        assert!(site.chance(1.0) && !site.chance(0.0));

        let (aloft, turn) = (site.start(30), Orientation::IDENTITY);
        let buried = cellar.clone().with_fit(Fit::Buried { cover: 2 });
        assert!(site.place(&buried, aloft, turn)?.is_none());
        let placed: Option<&PlacedPiece> = site.place(&cellar.with_fit(Fit::Rigid), aloft, turn)?;
        assert_eq!(placed.unwrap().entrance(), aloft);
        site.clear();
        assert!(site.pieces().is_empty());

        let kit: Kit = Kit::default().with("trails", 1, trail).with("decks", 1, deck);
        site.assemble(&kit, "trails", start, 4)?;
        site.place(&buried, start, turn)?;
        let chests: Vec<BlockPos> = site.markers("chest");
        for chest in chests {
            let seed: i32 = site.random(10..20);
            site.attach(chest, Loot::new("camp", seed as u32))?;
        }
        Ok(())
    }
}

fn camps() -> WithStructures<Flat> {
    WithStructures::new(Flat).with(Camp(GRID)).unwrap()
}

/// Builds the camps itself, from their plans.
struct Copyist(WithStructures<Flat>);

impl Generator for Copyist {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let land: &Flat = self.0.generator();
        Generator::fill(land, column)?;
        let area = column.bounds();
        let plans: Vec<Arc<Plan>> = self.0.plans_in(column.context(), area)?;
        for piece in plans.iter().flat_map(|plan| plan.pieces()) {
            let runs: Vec<BlockRun> = piece.runs(area).collect();
            runs.into_iter().for_each(|run| column.fill_run(run.x, run.z, run.heights, run.block));
        }
        Ok(())
    }
}

fn finders(game: &mut Game) -> [Option<StructureFinder>; 2] {
    let world = game.default_world();
    let mut state = SystemState::<WorldStructures>::new(game.ecs());
    let structures = state.get_mut(game.ecs()).unwrap();
    [structures.finder(), structures.finder_in(world)]
}

pub fn plans() {
    assert_eq!([GRID.spacing, GRID.reach, GRID.tries], [64_u32, 24, 2]);
    let mut game = Game::new(WorldSource::generator(camps()), |app| {
        app.register_type::<Loot>();
    });
    game.until(|game| finders(game).iter().all(Option::is_some));
    let [finder, same] = finders(&mut game).map(Option::unwrap);
    let plan: Arc<Plan> = finder.nearest("camp", (0, 0, 0), 200).unwrap().unwrap();
    assert_eq!(same.nearest("camp", plan.start(), 1).unwrap().unwrap().bounds(), plan.bounds());
    assert!(finder.nearest("castle", (0, 0, 0), 200).is_err());
    assert!(finder.nearest("camp", (0, 0, 0), StructureFinder::MAX_DISTANCE + 1).is_err());

    let pieces: &[PlacedPiece] = plan.pieces();
    let kinds: Vec<(&str, bool)> = pieces.iter().map(|piece| (piece.name(), piece.fit().is_on_surface())).collect();
    assert_eq!(kinds, vec![("trail", true), ("deck", true), ("cellar", false)]);
    assert_eq!((plan.name(), plan.start(), plan.start().y), ("camp", pieces[0].entrance(), GROUND - 1));
    let chest: BlockPos = pieces[1].cell((2, 1, 3));
    assert!(pieces[1].bounds().contains(chest) && plan.bounds().contains(chest));

    let mut copy = Game::new(WorldSource::generator(Copyist(camps())), |_| {});
    for game in [&mut game, &mut copy] {
        game.load(plan.bounds());
        assert!(game.has(plan.start(), "gravel") && game.has(pieces[1].entrance(), "planks"));
        assert!(game.has(pieces[2].entrance(), "bricks"));
    }
    game.until(|game| game.attached::<Loot>(chest).is_some());
    let loot: Loot = game.attached(chest).unwrap();
    assert!(loot.table == "camp" && (10_u32..20).contains(&loot.seed));
}

pub fn errors() {
    assert!(matches!(camps().with(Camp(GRID)), Err(StructureError::DuplicateName(name)) if name == "camp"));
    match WithStructures::new(Flat).with(Camp(Grid::new(8, 24))) {
        Err(StructureError::Grid { name, grid, .. }) => assert_eq!((name.as_str(), grid), ("camp", Grid::new(8, 24))),
        other => panic!("{other:?}"),
    }
}

/// Never called.
fn causes(error: StructureError) {
    match error {
        StructureError::UnknownName { name, known, .. } => drop::<(String, Vec<String>)>((name, known)),
        StructureError::TooFar(distance) => _ = std::convert::identity::<u32>(distance),
        StructureError::UnknownPool(pool) => drop::<String>(pool),
        StructureError::TooManyPieces => {}
        StructureError::Outside { piece, pos, .. } => drop::<(String, BlockPos)>((piece, pos)),
        StructureError::Blocks { piece, cause, .. } => drop::<(String, PrefabError)>((piece, cause)),
        StructureError::Foundation { piece, cause, .. } => drop::<(String, BlockError)>((piece, cause)),
        _ => {}
    }
}
