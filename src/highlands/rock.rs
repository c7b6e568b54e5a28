//! Paints a column's rock, soil, sea and ores.

use super::{
    land::{Land, SEA_LEVEL},
    materials::{LOWEST_RED_ROCK, Materials},
    shaft::Shaft,
    stencil::{Stencil, Stencils},
    strata::{Bed, bed_at},
};
use crate::{
    block::Block,
    coords::{Face, TILE},
    generation::{Canvas, cells_below},
    split_mix::{Random, hash},
    storage::{CellMask, EMPTY_LAYER, LayerMask, WORD_CELLS},
};
use bevy::math::IVec3;

/// More than any cover and its soil.
const SKIN: i32 = 5;

/// The shafts in which the beds lie alike.
struct Fold {
    uplift: i32,
    is_arid: bool,
    shafts: LayerMask,
}

fn folds(shafts: &[Shaft]) -> Vec<Fold> {
    let mut folds: Vec<Fold> = Vec::new();
    for (index, &Shaft { uplift, is_arid, .. }) in shafts.iter().enumerate() {
        let fold =
            folds.iter().position(|fold| (fold.uplift, fold.is_arid) == (uplift, is_arid)).unwrap_or(folds.len());
        if fold == folds.len() {
            folds.push(Fold { uplift, is_arid, shafts: EMPTY_LAYER });
        }
        folds[fold].shafts[index / WORD_CELLS] |= 1 << (index % WORD_CELLS);
    }
    folds
}

pub(super) fn paint_land_and_sea(canvas: &mut Canvas, shafts: &[Shaft], materials: &Materials) {
    let world = canvas.context().y_range();
    let lowest = shafts.iter().fold(i32::MAX, |lowest, shaft| lowest.min(shaft.spans[0].top));
    let highest = shafts.iter().fold(SEA_LEVEL, |highest, shaft| highest.max(shaft.highest().top));
    let mut land = Stencil::new(&(world.start..highest.min(world.end)));
    let mut skin = Stencils::new(lowest - SKIN..highest, &world);
    land.add_layers(world.start..lowest);
    for (index, shaft) in shafts.iter().enumerate() {
        for span in &shaft.spans {
            land.add(index, span.bottom.max(lowest)..span.top);
            if let Some((top, soil)) = materials.cover(span.cover) {
                let surface = span.top - 1;
                skin.add(top, index, surface..span.top);
                // The underside of an overhang stays rock.
                skin.add(soil, index, (surface - span.soil).max(span.bottom + 1)..surface);
            }
        }
    }
    let folds = folds(shafts);
    for (bottom, cells) in land.tiles() {
        paint_beds(canvas, bottom, cells, &folds, materials);
        if bottom < SEA_LEVEL {
            canvas.paint(bottom, &(cells_below(bottom, SEA_LEVEL) & !*cells), materials.water);
        }
    }
    skin.paint(canvas);
}

fn paint_beds(canvas: &mut Canvas, bottom: i32, land: &CellMask, folds: &[Fold], materials: &Materials) {
    for is_red in [false, true] {
        let has_this_rock = |fold: &&Fold| (fold.is_arid && bottom >= LOWEST_RED_ROCK) == is_red;
        if !folds.iter().any(|fold| has_this_rock(&fold)) {
            continue;
        }
        let mut beds = [CellMask::EMPTY; Bed::ALL.len()];
        for fold in folds.iter().filter(has_this_rock) {
            for up in 0..TILE {
                let layer = &mut beds[bed_at(bottom + up, fold.uplift) as usize].layers_mut()[up as usize];
                layer.iter_mut().zip(fold.shafts).for_each(|(word, shafts)| *word |= shafts);
            }
        }
        for bed in Bed::ALL {
            canvas.paint(bottom, &(beds[bed as usize] & *land), materials.rock(bed, is_red));
        }
    }
}

/// Veins take the place of common stone alone, since that is what ores look like.
pub(super) fn add_ores(canvas: &mut Canvas, land: &Land, below: i32, materials: &Materials) {
    // Each ore, the height under which its veins start, the chance of one in a tile, and its length.
    let ores: [(Block, i32, f32, u32); 5] = [
        (materials.coal_ore, 208, 0.9, 14),
        (materials.iron_ore, 128, 0.9, 9),
        (materials.copper_ore, 80, 0.7, 10),
        (materials.gold_ore, 32, 0.7, 7),
        (materials.diamond_ore, 16, 0.6, 5),
    ];
    let pos = canvas.pos();
    for bottom in canvas.bottoms_below(below) {
        let mut random = Random(hash(hash(land.seed, bottom, 3), pos.x, pos.z));
        for (ore, ceiling, chance, length) in ores {
            if bottom >= ceiling || !random.chance(chance) {
                continue;
            }
            let mut inside = || random.range(1..TILE - 1);
            let mut at = pos.corner(bottom) + IVec3::new(inside(), inside(), inside());
            for _ in 0..length {
                canvas.replace(at, materials.stone, ore);
                at = at.neighbor(Face::ALL[random.range(0..Face::ALL.len() as i32) as usize]);
            }
        }
    }
}
