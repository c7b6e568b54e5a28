//! The rules of water on a flat array, written as plainly as can be. The benchmarks race against it too.

pub const SOURCE: u8 = 0;
pub const FALLING: u8 = 8;
pub const AIR: u8 = 9;
pub const SOLID: u8 = 10;
const THINNEST: u8 = 7;
const SEARCH: usize = 4;

/// A box whose outer shell is solid.
#[derive(Clone)]
pub struct FlatWater {
    /// Levels, [`AIR`] or [`SOLID`], with x running fastest, then z.
    pub cells: Vec<u8>,
    row: usize,
    layer: usize,
    /// The cells that have changed since the last update.
    changed: Vec<usize>,
    /// For each cell, the last search that reached it.
    seen: Vec<u32>,
    searches: u32,
}

impl FlatWater {
    /// All solid.
    pub fn new([x, y, z]: [usize; 3]) -> Self {
        let count = x * y * z;
        Self { cells: vec![SOLID; count], row: x, layer: x * z, changed: Vec::new(), seen: vec![0; count], searches: 0 }
    }

    pub fn position(&self, cell: usize) -> [usize; 3] {
        [cell % self.row, cell / self.layer, cell % self.layer / self.row]
    }

    pub fn set(&mut self, [x, y, z]: [usize; 3], value: u8) {
        self.put(y * self.layer + z * self.row + x, value);
    }

    /// Updates the water beside every change, in the order of `key`. Returns whether that changed anything.
    pub fn update<K: Ord>(&mut self, key: impl Fn(&Self, usize) -> K) -> bool {
        let mut awake = Vec::new();
        for cell in std::mem::take(&mut self.changed) {
            let near = self.beside(cell).into_iter().chain([cell, cell + self.layer, cell - self.layer]);
            awake.extend(near.filter(|&cell| self.is_wet(cell)));
        }
        awake.sort_unstable_by_key(|&cell| key(self, cell));
        awake.dedup();
        awake.into_iter().for_each(|cell| self.update_cell(cell));
        !self.changed.is_empty()
    }

    fn put(&mut self, cell: usize, value: u8) {
        if std::mem::replace(&mut self.cells[cell], value) != value {
            self.changed.push(cell);
        }
    }

    fn beside(&self, cell: usize) -> [usize; 4] {
        [cell - 1, cell + 1, cell - self.row, cell + self.row]
    }

    fn is_wet(&self, cell: usize) -> bool {
        self.cells[cell] <= FALLING
    }

    fn is_passable(&self, cell: usize) -> bool {
        !matches!(self.cells[cell], SOLID | SOURCE)
    }

    fn sources_beside(&self, cell: usize) -> usize {
        self.beside(cell).into_iter().filter(|&side| self.cells[side] == SOURCE).count()
    }

    fn due(&self, cell: usize) -> u8 {
        if self.sources_beside(cell) >= 2 && !self.is_passable(cell - self.layer) {
            return SOURCE;
        }
        if self.is_wet(cell + self.layer) {
            return FALLING;
        }
        let levels =
            self.beside(cell).into_iter().filter(|&side| self.is_wet(side)).map(|side| self.cells[side] % FALLING);
        levels.min().filter(|&best| best < THINNEST).map_or(AIR, |best| best + 1)
    }

    fn steps_to_drop(&mut self, origin: usize, first: usize) -> usize {
        self.searches += 1;
        (self.seen[origin], self.seen[first]) = (self.searches, self.searches);
        let mut ring = vec![first];
        for steps in 0..=SEARCH {
            if ring.iter().any(|&cell| self.cells[cell - self.layer] != SOLID) {
                return steps;
            }
            for cell in std::mem::take(&mut ring) {
                for side in self.beside(cell) {
                    if steps < SEARCH && self.is_passable(side) && self.seen[side] != self.searches {
                        self.seen[side] = self.searches;
                        ring.push(side);
                    }
                }
            }
        }
        SEARCH + 1
    }

    fn update_cell(&mut self, cell: usize) {
        if self.cells[cell] != SOURCE {
            self.put(cell, self.due(cell));
        }
        let (level, below) = (self.cells[cell], cell - self.layer);
        if level == AIR {
            return;
        }
        let spreads_sideways = if self.cells[below] == AIR {
            self.put(below, self.due(below));
            self.sources_beside(cell) >= 3
        } else {
            level == SOURCE || self.cells[below] == SOLID
        };
        let sides = self.beside(cell);
        if spreads_sideways && level != THINNEST && sides.iter().any(|&side| self.cells[side] == AIR) {
            let walks = sides.map(|side| self.is_passable(side).then(|| self.steps_to_drop(cell, side)));
            let shortest = walks.iter().flatten().min().copied();
            for (side, walk) in sides.into_iter().zip(walks) {
                if walk == shortest && self.cells[side] == AIR {
                    self.put(side, self.due(side));
                }
            }
        }
    }
}

/// The built-in state that a value stands for.
pub fn state_of(value: u8) -> String {
    match value {
        SOURCE => "water".to_owned(),
        AIR => "air".to_owned(),
        SOLID => "stone".to_owned(),
        level => format!("flowing_water[level={level}]"),
    }
}
