//! Light computed from a real world's blocks, against the light that the game stored.

use super::{columns_box, import, open};
use crate::{network::contents::Contents, support::samples};
use bevy_strata::coords::ColumnPos;

/// Counts the cells that are not trivially dark or sunlit, and every mismatch.
#[derive(Default)]
struct Score {
    graded: u64,
    wrong: u64,
}

impl Score {
    fn add(&mut self, stored: u8, computed: u8, is_graded: bool) {
        self.graded += u64::from(is_graded || stored != computed);
        self.wrong += u64::from(stored != computed);
    }

    fn percent_right(&self) -> f64 {
        100.0 - 100.0 * self.wrong as f64 / self.graded.max(1) as f64
    }
}

/// Compares the 3×3 chunks around each center, all of whose neighbours are finished and lit.
fn assert_relit_like_the_game(sample: &str, centers: &[(i32, i32)], least_percent: f64) {
    let Some(folder) = samples() else { return };
    let source = open(&folder.join(sample));
    let mut games = [false, true].map(|relight| import(&source.clone().with_relight(relight), 16));
    let (mut sky, mut block, mut examples) = (Score::default(), Score::default(), Vec::new());
    for &(x, z) in centers {
        let area = columns_box(ColumnPos::new(x - 1, z - 1), ColumnPos::new(x + 1, z + 1));
        let [file, relit] = games.each_mut().map(|game| Contents::of(game, area).snapshot);
        for pos in area.iter() {
            let (stored, computed) = (file.light(pos).unwrap(), relit.light(pos).unwrap());
            sky.add(stored.sky(), computed.sky(), (1..15).contains(&stored.sky()));
            block.add(stored.block(), computed.block(), stored.block() > 0);
            if stored != computed && examples.len() < 20 {
                let [stored, computed] = [stored, computed].map(|light| (light.sky(), light.block()));
                examples.push(format!("{pos} {}: {computed:?}, not {stored:?}", file.info(pos).unwrap().state()));
            }
        }
    }
    for (channel, score) in [("sky", &sky), ("block", &block)] {
        let Score { graded, wrong } = score;
        println!(
            "{sample}, {channel} light: {wrong} of {graded} graded cells differ, {:.3}% match",
            score.percent_right()
        );
    }
    assert!(block.graded > 0 && (sky.graded > 0) == source.settings().has_sky);
    assert!(sky.percent_right().min(block.percent_right()) >= least_percent, "{}", examples.join("\n"));
}

#[test]
fn the_jungle_is_exact() {
    assert_relit_like_the_game("1.21-jungle", &[(6, 4), (9, 2), (7, 7), (3, 6), (3, 2)], 100.0);
}

#[test]
fn the_builds_are_exact() {
    assert_relit_like_the_game("1.20.5-builds", &[(2, 3), (2, 10), (2, 6), (12, 19)], 100.0);
}

#[test]
fn the_nether_is_exact() {
    assert_relit_like_the_game("1.21.1-nether", &[(3, 4)], 100.0);
}

// The stored light of the next two has faults of its own.

#[test]
fn the_birch_forest_matches_on_nearly_every_graded_cell() {
    assert_relit_like_the_game("1.19.4-birch", &[(8, 7), (4, 3), (7, 4), (4, 6), (3, 9)], 99.5);
}

#[test]
fn the_taiga_matches_on_nearly_every_graded_cell() {
    assert_relit_like_the_game("1.18.1-taiga", &[(-8, 9), (-8, 6), (-5, 3), (-10, 3), (-5, 9), (-4, 6)], 99.5);
}
