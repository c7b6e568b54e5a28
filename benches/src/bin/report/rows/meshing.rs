//! Meshing, on one thread. Each subchunk counts with its best time, so both sides have warm caches.

use crate::{
    peers::meshers::{AoSafe, Cube, FastMesh, PeerMesher, WIDTH},
    row::{Row, ensure},
    sample::{Sample, cube},
    timing::{mean_micros, race, seconds},
};
use bevy::{platform::collections::HashMap, prelude::*};
use bevy_strata::{
    internals::{SubchunkMesher, Volume},
    meshing::Quad,
    prelude::*,
};

const ROUNDS: usize = 15;

/// Subchunks that hold nothing but cubes, which all three meshers must give the same faces.
struct Cubes {
    volume: Volume,
    subchunks: Vec<BlockBox>,
}

impl Cubes {
    /// The sample without plants and other models. Fluids and leaves become see-through cubes.
    fn of_sample() -> Result<Self> {
        let sample = Sample::shared()?;
        let volume = Volume::replacing(&sample.snapshot, &sample.registry, |block| match sample.registry.info(block) {
            info if info.is_cube() && info.layer() == Layer::Opaque => block,
            info if info.is_cube() || info.fluid().is_some() => sample.see_through,
            _ => Block::AIR,
        });
        let subchunks = sample.subchunks(WIDTH as i32).filter(|&area| !volume.is_air(area)).collect();
        Ok(Self { volume, subchunks })
    }

    fn checkerboard() -> Result<Self> {
        let (registry, area) = (&Sample::shared()?.registry, cube(BlockPos::default(), WIDTH as i32));
        let blocks = [registry.get("stone")?, Block::AIR];
        let volume = Volume::from_fn(area, registry, |pos| blocks[(pos.as_ivec3().element_sum() & 1) as usize]);
        Ok(Self { volume, subchunks: vec![area] })
    }

    fn race<Peer: PeerMesher>(&self, key: &str, settings: &VoxelSettings) -> Result<Row> {
        let Sample { registry, see_through, .. } = Sample::shared()?;
        let mut cubes: HashMap<_, _> =
            registry.blocks().enumerate().map(|(kind, block)| (block, Cube::opaque(kind))).collect();
        cubes.extend([(Block::AIR, Cube::AIR), (*see_through, Cube::SEE_THROUGH)]);
        let (mut mesher, mut peer) = (SubchunkMesher::default(), Peer::default());
        let (mut times, mut our_quads, mut their_quads, mut faces) = (Vec::new(), 0, 0, 0);
        for &area in &self.subchunks {
            peer.prepare(|offset| cubes[&self.volume.block(area.min() + offset)]);
            times.push(race::<2>(ROUNDS, |side| {
                Ok(if side == 0 {
                    seconds(|| mesher.mesh(&self.volume, area, settings))
                } else {
                    seconds(|| peer.mesh())
                })
            })?);
            let (ours, theirs) = (mesher.mesh(&self.volume, area, settings).quads(registry), peer.quad_areas());
            let (our_area, their_area) = (ours.iter().map(quad_area).sum::<u64>(), theirs.iter().sum::<u64>());
            ensure(our_area == their_area, || format!("{our_area} faces against {their_area} at {}", area.min()))?;
            our_quads += ours.len();
            their_quads += theirs.len();
            faces += our_area;
        }
        let count = times.len();
        ensure(count > 0, || "the input has no whole subchunk".to_owned())?;
        Ok(Row::ratio(key, mean_micros(&times), "µs per 32³").noting(format!(
            "{count} subchunks, the same {faces} faces on both sides, in {our_quads} quads against {their_quads}"
        )))
    }
}

/// In block faces.
pub fn quad_area(quad: &Quad) -> u64 {
    let [first, second, _, last] = quad.corners;
    (first.distance(second) * first.distance(last)).round() as u64
}

fn geometry_only() -> VoxelSettings {
    let mut settings = VoxelSettings::default();
    (settings.ambient_occlusion, settings.smooth_lighting) = (false, false);
    settings
}

pub fn full() -> Result<Vec<Row>> {
    Ok(vec![Cubes::of_sample()?.race::<AoSafe>("mesh_full_vs_bgm_ao", &default())?.at_most(1.0)])
}

pub fn geometry() -> Result<Vec<Row>> {
    Ok(vec![Cubes::of_sample()?.race::<FastMesh>("mesh_geometry_vs_fast_mesh", &geometry_only())?.at_most(1.0)])
}

pub fn checkerboard() -> Result<Vec<Row>> {
    let cubes = Cubes::checkerboard()?;
    Ok(vec![
        cubes.race::<AoSafe>("checkerboard_full_vs_bgm_ao", &default())?,
        cubes.race::<FastMesh>("checkerboard_geometry_vs_fast_mesh", &geometry_only())?,
    ])
}

/// The sample as a game shows it, cut at each width.
pub fn every_width() -> Result<Vec<Row>> {
    let (sample, settings, mut mesher) = (Sample::shared()?, VoxelSettings::default(), SubchunkMesher::default());
    let volume = Volume::of(&sample.snapshot);
    let row = |width: i32| -> Result<Row> {
        let (mut times, mut quads) = (Vec::new(), 0);
        for area in sample.subchunks(width).filter(|&area| !volume.is_air(area)) {
            times.push(race::<1>(ROUNDS, |_| Ok(seconds(|| mesher.mesh(&volume, area, &settings))))?);
            quads += mesher.mesh(&volume, area, &settings).quad_count();
        }
        ensure(quads > 0, || format!("the input has no quads at width {width}"))?;
        let ([micros], count) = (mean_micros(&times), times.len());
        let nanos_per_quad = micros * 1e3 * count as f64 / quads as f64;
        Ok(Row::figure(format!("mesh_{width}_us"), micros, "µs per subchunk")
            .noting(format!("{count} subchunks with their plants, models and fluids; {nanos_per_quad:.0} ns per quad")))
    };
    [16, 32, 64].into_iter().map(row).collect()
}
