//! Meshing, on one thread. Each side sweeps all the subchunks, and counts with its best sweep.

use crate::{
    peers::meshers::{AoSafe, Cube, FastMesh, PeerMesher, WIDTH},
    row::{Row, ensure},
    sample::{Sample, cube},
    timing::{micros_each, race, sweep},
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
        let prepare = |area: &BlockBox| Peer::prepare(|offset| cubes[&self.volume.block(area.min() + offset)]);
        let inputs: Vec<Peer::Input> = self.subchunks.iter().map(prepare).collect();
        let count = inputs.len();
        ensure(count > 0, || "the input has no whole subchunk".to_owned())?;

        let (mut mesher, mut peer) = (SubchunkMesher::default(), Peer::default());
        let times = race::<2>(ROUNDS, |side| {
            Ok(if side == 0 {
                sweep(&self.subchunks, |&area| mesher.mesh(&self.volume, area, settings))
            } else {
                sweep(&inputs, |input| peer.mesh(input))
            })
        })?;

        let (mut our_quads, mut their_quads, mut faces) = (0, 0, 0);
        for (&area, input) in self.subchunks.iter().zip(&inputs) {
            peer.mesh(input);
            let (ours, theirs) = (mesher.mesh(&self.volume, area, settings).quads(registry), peer.quad_areas());
            let (our_area, their_area) = (ours.iter().map(quad_area).sum::<u64>(), theirs.iter().sum::<u64>());
            ensure(our_area == their_area, || format!("{our_area} faces against {their_area} at {}", area.min()))?;
            our_quads += ours.len();
            their_quads += theirs.len();
            faces += our_area;
        }
        Ok(Row::ratio(key, micros_each(times, count), "µs per 32³").noting(format!(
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
    let cubes = Cubes::of_sample()?;
    let passages = race::<1>(ROUNDS, |_| Ok(sweep(&cubes.subchunks, |&area| cubes.volume.find_passages(area))))?;
    let [passages] = micros_each(passages, cubes.subchunks.len());
    Ok(vec![
        cubes.race::<AoSafe>("mesh_full_vs_bgm_ao", &default())?.at_most(0.5),
        Row::figure("mesh_passages_us", passages, "µs per 32³")
            .noting("finding the passages for cave culling, which the row above leaves out"),
    ])
}

pub fn geometry() -> Result<Vec<Row>> {
    Ok(vec![Cubes::of_sample()?.race::<FastMesh>("mesh_geometry_vs_fast_mesh", &geometry_only())?.at_most(0.7)])
}

/// The sample as a game shows it, against the same subchunks as the peers get them.
pub fn models() -> Result<Vec<Row>> {
    let (sample, settings, mut mesher) = (Sample::shared()?, VoxelSettings::default(), SubchunkMesher::default());
    let volumes = [Volume::of(&sample.snapshot), Cubes::of_sample()?.volume];
    let subchunks: Vec<_> = sample.subchunks(WIDTH as i32).filter(|&area| !volumes[0].is_air(area)).collect();
    let times = race::<2>(ROUNDS, |side| Ok(sweep(&subchunks, |&area| mesher.mesh(&volumes[side], area, &settings))))?;

    let [with_models, cubes_alone] = volumes
        .each_ref()
        .map(|volume| subchunks.iter().map(|&area| mesher.mesh(volume, area, &settings).quad_count()).sum::<usize>());
    let count = subchunks.len();
    let note = format!("the same {count} subchunks, in {with_models} quads against {cubes_alone}");
    ensure(cubes_alone > 0 && with_models > cubes_alone, || format!("the models add nothing: {note}"))?;
    Ok(vec![Row::ratio("mesh_models_vs_cubes", micros_each(times, count), "µs per 32³").at_most(1.3).noting(note)])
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
        let subchunks: Vec<_> = sample.subchunks(width).filter(|&area| !volume.is_air(area)).collect();
        let time = race::<1>(ROUNDS, |_| Ok(sweep(&subchunks, |&area| mesher.mesh(&volume, area, &settings))))?;
        let quads: usize = subchunks.iter().map(|&area| mesher.mesh(&volume, area, &settings).quad_count()).sum();
        ensure(quads > 0, || format!("the input has no quads at width {width}"))?;
        let count = subchunks.len();
        let [micros] = micros_each(time, count);
        let nanos_per_quad = micros * 1e3 * count as f64 / quads as f64;
        Ok(Row::figure(format!("mesh_{width}_us"), micros, "µs per subchunk")
            .noting(format!("{count} subchunks with their plants, models and fluids; {nanos_per_quad:.0} ns per quad")))
    };
    [16, 32, 64].into_iter().map(row).collect()
}
