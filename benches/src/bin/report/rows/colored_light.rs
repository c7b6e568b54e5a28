//! A cave full of coloured lamps, against the same cave with white ones.

use crate::{
    row::{Row, ensure},
    sample::cube,
    timing::{micros_each, race, sweep, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    internals::{Columns, SubchunkMesher, Volume},
    prelude::*,
};
use noise::{NoiseFn, Perlin};

const ROUNDS: usize = 9;
const WIDTH: i32 = 32;
/// Subchunks along each edge of the cave.
const SUBCHUNKS: i32 = 3;
/// A lamp hangs wherever the cave is open on a grid this wide.
const LAMP_SPACING: i32 = 6;
/// Lamps take turns, so that the three colours overlap everywhere.
const COLORED: [&str; 3] = ["red_lamp", "green_lamp", "blue_lamp"];
const WHITE: [&str; 3] = ["lamp"; 3];

fn area() -> BlockBox {
    cube(default(), SUBCHUNKS * WIDTH)
}

/// Winding halls that no sky light reaches.
fn cave(registry: &BlockRegistry, [first, second, third]: [&str; 3]) -> Result<Volume> {
    let lamps = [registry.get(first)?, registry.get(second)?, registry.get(third)?];
    let (stone, noise, inside) =
        (registry.get("stone")?, Perlin::new(1), cube(BlockPos::new(1, 1, 1), SUBCHUNKS * WIDTH - 2));
    Ok(Volume::from_fn(area(), registry, |pos| {
        let at = pos.as_ivec3();
        if !inside.contains(pos) || noise.get((at.as_dvec3() / 13.7).to_array()) < 0.0 {
            stone
        } else if at % LAMP_SPACING == IVec3::ZERO {
            lamps[(at / LAMP_SPACING).element_sum() as usize % lamps.len()]
        } else {
            Block::AIR
        }
    }))
}

/// Returns the seconds that it took.
fn light(cave: &Volume) -> (f64, Columns) {
    let mut columns = cave.unlit(area());
    timed(move || {
        columns.first_light();
        columns.join();
        columns
    })
}

/// Lamps of one strength reach as far in any colour, so the brightest channel must equal the white light.
fn ensure_same_reach(colored: &Columns, white: &Columns) -> Result {
    let (mut lit, mut tinted) = (0_u64, 0_u64);
    for pos in area().iter() {
        let (ours, theirs) = (colored.light(pos), white.light(pos));
        ensure(ours.block() == theirs.block(), || format!("{ours:?} against {theirs:?} at {pos}"))?;
        lit += u64::from(ours.block() > 0);
        tinted += u64::from(ours != theirs);
    }
    ensure(tinted * 2 > lit, || format!("only {tinted} of {lit} lit cells have a colour"))
}

pub fn cave_of_lamps() -> Result<Vec<Row>> {
    let (registry, settings) = (BlockRegistry::default(), VoxelSettings::default());
    let caves = [cave(&registry, COLORED)?, cave(&registry, WHITE)?];
    let lighting = race::<2>(ROUNDS, |side| Ok(light(&caves[side]).0))?;
    let lit = caves.each_ref().map(|cave| light(cave).1);
    ensure_same_reach(&lit[0], &lit[1])?;

    let volumes = [0, 1].map(|side| caves[side].with_columns(&lit[side], area()));
    let corners = cube(default(), SUBCHUNKS).iter().map(|step| BlockPos::from(step.as_ivec3() * WIDTH));
    let subchunks: Vec<_> = corners.map(|corner| cube(corner, WIDTH)).collect();
    let mut mesher = SubchunkMesher::default();
    let meshing =
        race::<2>(ROUNDS, |side| Ok(sweep(&subchunks, |&area| mesher.mesh(&volumes[side], area, &settings))))?;
    let [(quads, bytes), (white_quads, white_bytes)] = volumes.each_ref().map(|volume| {
        let meshes = subchunks.iter().map(|&area| mesher.mesh(volume, area, &settings));
        meshes.fold((0, 0), |(quads, bytes), mesh| (quads + mesh.quad_count(), bytes + mesh.quad_bytes()))
    });

    let [lighting, meshing] = [lighting, meshing].map(|times| micros_each(times, subchunks.len()));
    let both = [0, 1].map(|side| lighting[side] + meshing[side]);
    let note = format!(
        "light takes {:.0} µs against {:.0}, and meshing {:.0} against {:.0}, for {quads} quads against {white_quads}",
        lighting[0], lighting[1], meshing[0], meshing[1],
    );
    Ok(vec![
        Row::ratio("colored_light_cave_vs_white", both, "µs per 32³").at_most(2.0).noting(note),
        Row::figure("colored_light_bytes_per_quad", bytes as f64 / quads as f64, "bytes")
            .beside(white_bytes as f64 / white_quads as f64)
            .at_most(16.0),
    ])
}
