//! Checks meshes and cuts against the same cells, taken a block at a time.

use super::{
    cells::{CELLS, Profiles, beside, place_of},
    coverage::Coverage,
    cutting::{Walls, cut},
    scene::{Scene, Style},
};
use crate::{
    block::{Block, BlockRegistry, Form, Tables},
    coords::{BlockBox, Face},
    generation::{Profile, Span},
    meshing::{FarQuad, LayerMesh},
};
use bevy::math::{IVec2, Vec3Swizzles};

const STYLE: Style = Style { floor: -8, ceiling: 24, has_sky: true, has_occlusion: true };
const CELL_SIZE: i32 = 4;

/// One face of one cell, a block high: its x, its height over the floor, its z, and its face id.
type Unit = ([i32; 3], u32);

fn units(mesh: &Option<LayerMesh>) -> Vec<Unit> {
    let mut units = Vec::new();
    for quad in mesh.iter().flat_map(LayerMesh::long_quads).map(|words| FarQuad::unpack(words)) {
        let bounds = mesh.as_ref().unwrap().bounds;
        assert!(bounds[0].y < quad.cell.y as f32 && (quad.cell.y + quad.extent.y) as f32 <= bounds[1].y);
        let area = BlockBox::new(quad.cell, quad.cell + quad.extent - 1);
        units.extend(area.iter().map(|pos| ([pos.x, pos.y, pos.z], quad.face)));
    }
    units.sort_unstable();
    units
}

fn unit(cell: usize, y: i32, block: Block, face: Face, tables: &Tables) -> Unit {
    let Form::Cube(faces) = tables.info(block).form else { panic!("it is no cube") };
    ([place_of(cell).x, y - STYLE.floor, place_of(cell).y], faces[face as usize])
}

fn random_cells(seed: u64, registry: &BlockRegistry) -> Vec<Profile> {
    let blocks = ["stone", "dirt", "leaves", "glass"].map(|name| registry.get(name).unwrap());
    let mut rng = fastrand::Rng::with_seed(seed);
    let (roughness, kinds) = ([1_i32, 2, 9][seed as usize % 3], 1 + seed as usize % blocks.len());
    let mut random_profile = || {
        let mut profile = Profile::default();
        if rng.u8(..40) > 0 {
            profile.push(Span::ground(rng.i32(0..roughness), blocks[0]));
        }
        for level in 0..rng.i32(0..=roughness.min(4)) {
            let bottom = level * 7 + rng.i32(0..roughness);
            profile.push(Span::new(bottom..bottom + 1 + rng.i32(0..roughness), blocks[rng.usize(..kinds)]));
        }
        profile.within(&(STYLE.floor..STYLE.ceiling))
    };
    (0..CELLS).map(|_| random_profile()).collect()
}

fn scene_of(cells: &[Profile], tables: &Tables) -> Scene {
    Scene::new(&Profiles::pack(cells), CELL_SIZE, STYLE, tables)
}

#[test]
fn a_mesh_has_each_face_that_nothing_hides() {
    let registry = BlockRegistry::default();
    let glass = registry.get("glass").unwrap();
    for seed in 0..12 {
        let (cells, tables) = (random_cells(seed, &registry), registry.tables());
        let block_at = |cell: usize, y: i32| {
            let span = cells[cell].spans().iter().find(|span| (span.bottom..span.top).contains(&y));
            span.map(|span| span.block)
        };
        let (mut opaque, mut clear) = (Vec::new(), Vec::new());
        for (cell, y) in (0..CELLS).flat_map(|cell| (STYLE.floor..STYLE.ceiling).map(move |y| (cell, y))) {
            let Some(block) = block_at(cell, y) else { continue };
            for face in Face::ALL.into_iter().filter(|face| y + face.normal().y >= STYLE.floor) {
                let next = beside(cell, face).map(|next| block_at(next, y + face.normal().y));
                if block == glass && next == Some(None) {
                    clear.push(unit(cell, y, block, face, &tables));
                } else if block != glass && next.flatten().is_none_or(|next| next == glass) {
                    opaque.push(unit(cell, y, block, face, &tables));
                }
            }
        }
        opaque.sort_unstable();
        clear.sort_unstable();
        let [first, _, last] = scene_of(&cells, &tables).mesh();
        assert!(units(&first) == opaque && units(&last) == clear, "seed {seed}");
    }
}

/// Land of all sorts that is mostly plain ground, some of it under water, trees, roofs or lamps.
fn random_land(seed: u64, registry: &BlockRegistry) -> Vec<Profile> {
    let [grass, stone, leaves, log, water, glass, torch] =
        ["grass", "stone", "leaves", "log", "water", "glass", "torch"].map(|name| registry.get(name).unwrap());
    let mut rng = fastrand::Rng::with_seed(seed);
    let (roughness, rarity) = (rng.i32(1..14), rng.u32(5..200));
    let mut random_profile = || {
        let top = rng.i32(0..roughness);
        let ground = [Span::ground(top, grass).over(stone), Span::ground(top, leaves)][usize::from(rng.u8(..9) == 0)];
        let mut profile = Profile::from_iter((rng.u32(..rarity) > 0).then_some(ground));
        profile.push(Span::new(top..if rng.u32(..rarity) == 0 { rng.i32(0..9) } else { roughness / 2 }, water));
        let above = top + rng.i32(0..4);
        match rng.u32(..rarity) {
            0 => profile.push(Span::new(top..top + 1, torch)),
            1 => profile.push(Span::new(above..above + 2, glass)),
            2 => profile = profile.with(Span::post(top..above, log)).with(Span::new(above..above + 3, leaves)),
            3 => profile.push(Span::new(above..above + 2, stone)),
            _ => {}
        }
        profile.within(&(STYLE.floor..STYLE.ceiling))
    };
    (0..CELLS).map(|_| random_profile()).collect()
}

#[test]
fn plain_ground_gets_the_faces_that_any_cell_would() {
    // Occlusion is the mean over a quad, so it is compared only where neither mesh has merged the face.
    let faces_of = |mesh: &Option<LayerMesh>| {
        let mut faces = Vec::new();
        for quad in mesh.iter().flat_map(LayerMesh::long_quads).map(|words| FarQuad::unpack(words)) {
            let occlusion = (quad.extent.xz() == IVec2::ONE).then_some(quad.occlusion);
            for pos in BlockBox::new(quad.cell, quad.cell + quad.extent - 1).iter() {
                faces.push((([pos.x, pos.y, pos.z], quad.face, quad.sky, quad.block_light, quad.is_post), occlusion));
            }
        }
        faces.sort_unstable();
        faces
    };
    let registry = BlockRegistry::default();
    for seed in 0..16 {
        let scene = scene_of(&random_land(seed, &registry), &registry.tables());
        assert!((0..CELLS).any(|cell| scene.ground(cell).is_some()), "seed {seed}");
        for (fast, slow) in scene.mesh().iter().zip(&scene.mesh_with(&[None; CELLS])) {
            let (fast, slow) = (faces_of(fast), faces_of(slow));
            assert_eq!(fast.len(), slow.len(), "seed {seed}");
            for ((face, occlusion), (expected, its_occlusion)) in fast.into_iter().zip(slow) {
                assert_eq!(face, expected, "seed {seed}");
                assert!(occlusion.zip(its_occlusion).is_none_or(|(a, b)| a == b), "{face:?} with seed {seed}");
            }
        }
    }
}

#[test]
fn cutting_equals_meshing_what_is_left_with_walls_for_the_near_terrain() {
    let registry = BlockRegistry::default();
    let dirt = registry.get("dirt").unwrap();
    for seed in 0..24 {
        let (cells, tables) = (random_cells(seed, &registry), registry.tables());
        let cells_per_chunk = 1 << (seed / 6);
        let chunk_of = |place: IVec2| place.div_euclid(IVec2::splat(cells_per_chunk));
        let is_shown = |chunk: IVec2| fastrand::Rng::with_seed(seed + (chunk.x * 99 + chunk.y + 999) as u64).bool();
        let is_covered = |place| is_shown(chunk_of(place));
        let real_heights = |place: IVec2| place.x % 5..6 + place.y % 7;
        let real_edge = |place: IVec2, _: Face, _: i32| Profile::from_iter([Span::new(real_heights(place), dirt)]);

        let (mut scene, coverage) = (scene_of(&cells, &tables), Coverage::new(chunk_of, is_shown));
        // The walls come by way of other chunks, of which some stay.
        let mut earlier = coverage.clone();
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..20 {
            earlier.set(IVec2::new(rng.i32(-9..40), rng.i32(-9..40)), rng.i32(1..9), || rng.bool());
        }
        let mut walls = Walls::default();
        scene.move_walls(&mut walls, [&Coverage::NONE, &earlier], &tables, real_edge);
        scene.move_walls(&mut walls, [&earlier, &coverage], &tables, real_edge);
        let [opaque, ..] = cut(&scene.mesh(), CELL_SIZE, &coverage, &walls);

        let left_of = |cell: usize| if is_covered(place_of(cell)) { Profile::default() } else { cells[cell].clone() };
        let left: Vec<_> = (0..CELLS).map(left_of).collect();
        let mut expected = units(&scene_of(&left, &tables).mesh()[0]);
        for (cell, side) in (0..CELLS).flat_map(|cell| Face::SIDES.map(|side| (cell, side))) {
            let place = place_of(cell);
            if is_covered(place) && !is_covered(place + side.normal().xz()) {
                expected.extend(real_heights(place).map(|y| unit(cell, y, dirt, side, &tables)));
            }
        }
        expected.sort_unstable();
        assert!(units(&opaque) == expected, "seed {seed}");
    }
}
