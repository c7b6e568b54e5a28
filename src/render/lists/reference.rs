//! A view's quads found the plain way, one at a time and in global space, and the test that compares the two.

use super::{
    FaceGroups, ORIGIN_WORDS, QUADS_PER_SIGNPOST, Role, RunList, SeenAnchor, SeenWorld, Slice, SliceId, SliceTable,
    Viewer, WorldId, build, runs::COUNT_BITS, write_slice,
};
use crate::{
    block::{FaceDef, Layer},
    coords::{BlockPos, Face},
    meshing::{LayerMesh, LayerMeshKind, face_id_of},
    render::caves::reference::random_sight,
};
use bevy::{math::Affine3A, prelude::*};
use fastrand::Rng;
use std::collections::{HashMap, HashSet};

const PAGES: usize = 2;
/// Where a face id starts in the first word of a quad. The bits below tell the test's quads apart.
const FACE_ID_SHIFT: u32 = 26;
const BOUNDS: [Vec3; 2] = [Vec3::splat(-0.1), Vec3::splat(16.1)];

/// A face for each direction, and then a two-sided and a slanted one.
fn faces() -> Vec<FaceDef> {
    let facing = |normal: Vec3| {
        let edge_u = normal.any_orthonormal_vector();
        FaceDef { edge_u: edge_u.into(), edge_v: normal.cross(edge_u).into(), ..default() }
    };
    let mut faces: Vec<_> = Face::ALL.iter().map(|face| facing(face.normal().as_vec3())).collect();
    faces.extend([FaceDef { flags: FaceDef::TWO_SIDED, ..facing(Vec3::X) }, facing(Vec3::new(0.6, 0.8, 0.0))]);
    faces
}

/// A slice, and the face id of each of its quads in the order of the pool.
struct PlainSlice {
    slice: Slice,
    face_ids: Vec<u32>,
}

fn random_slice(world: WorldId, source: Entity, address: u32, rng: &mut Rng) -> PlainSlice {
    let most_quads = if rng.u8(..10) == 0 { 400 } else { 12 };
    let (long_count, short_count) = (rng.u32(0..most_quads), rng.u32(1..most_quads));
    let long: Vec<_> = (0..long_count).map(|serial| [serial | (rng.u32(..8) << FACE_ID_SHIFT), 0, serial]).collect();
    let short: Vec<_> = (0..short_count).map(|serial| [serial | (rng.u32(..8) << FACE_ID_SHIFT), 0]).collect();
    let wide_count = if rng.u8(..4) == 0 { rng.u32(1..most_quads) } else { 0 };
    // Wide quads are drawn from everywhere, as the two-sided face is.
    let wide: Vec<_> = (0..wide_count).map(|serial| [serial | (6 << FACE_ID_SHIFT), 0, serial, serial]).collect();
    let mesh = LayerMesh::with_wide_quads(LayerMeshKind::Near { span: 0 }, &wide, &long, &short, &[7], BOUNDS).unwrap();

    let layer = Layer::ALL[rng.usize(..3)];
    let origin = BlockPos::new(rng.i32(-4..10) * 16, rng.i32(0..10) * 16, rng.i32(-4..10) * 16);
    let id = SliceId { world, source, layer, origin, is_horizon: rng.u8(..10) == 0 };
    let mut words = Vec::new();
    let sections = write_slice(&id, &mesh, &FaceGroups::new(&faces()), &mut words);
    assert_eq!(words[..ORIGIN_WORDS], [origin.x, origin.y, origin.z].map(i32::cast_unsigned));
    let mut arranged = mesh.clone();
    arranged.words = words[ORIGIN_WORDS..].into();
    assert_eq!(arranged.wide_quads(), wide.as_slice());
    assert_eq!(arranged.long_quads().iter().collect::<HashSet<_>>(), long.iter().collect::<HashSet<_>>());
    assert_eq!(arranged.short_quads().iter().collect::<HashSet<_>>(), short.iter().collect::<HashSet<_>>());
    assert_eq!(arranged.words.last(), Some(&7), "the biomes are lost");

    let wide_ids = wide.iter().map(|quad| face_id_of(quad));
    let long_ids = arranged.long_quads().iter().map(|quad| face_id_of(quad));
    let face_ids = wide_ids.chain(long_ids).chain(arranged.short_quads().iter().map(|quad| face_id_of(quad))).collect();
    PlainSlice { slice: Slice::new(id, rng.usize(..PAGES), address, BOUNDS, sections), face_ids }
}

fn random_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn random_turn(rng: &mut Rng) -> Quat {
    Quat::from_scaled_axis(random_vector(rng) * 3.0)
}

/// Turned, stretched and perhaps mirrored, and without some of its anchors.
fn random_world(ecs: &mut World, rng: &mut Rng) -> SeenWorld {
    let scale = (random_vector(rng) * 0.4 + 1.0) * random_vector(rng).signum();
    let mut anchors = Vec::new();
    for (page, layer) in (0..PAGES).flat_map(|page| Layer::ALL.map(|layer| (page, layer))) {
        let (entity, is_blended) = (ecs.spawn_empty().id(), layer == Layer::Translucent);
        anchors.push(SeenAnchor { entity, page, layer, is_blended, moves_vertices: rng.u8(..6) == 0 });
    }
    anchors.retain(|_| rng.u8(..8) > 0);
    SeenWorld {
        id: WorldId { entity: ecs.spawn_empty().id(), restarts: 1 },
        global_from_local: Affine3A::from_scale_rotation_translation(
            scale,
            random_turn(rng),
            random_vector(rng) * 40.0,
        ),
        subchunk_width: 16,
        anchors,
        sight: rng.bool().then(|| random_sight(rng)),
    }
}

fn random_viewer(rng: &mut Rng) -> Viewer {
    let perspective = Mat4::perspective_infinite_reverse_rh(1.4, 1.5, 0.1);
    let orthographic = Mat4::orthographic_rh(-90.0, 90.0, -60.0, 60.0, 150.0, 0.0);
    let (role, clip_from_view) = [
        (Role::Camera, perspective),
        (Role::Camera, orthographic),
        (Role::Sun, orthographic),
        (Role::Lamp { range: 70.0 }, perspective),
    ][rng.usize(..4)];
    // A camera in a mirror.
    let inverts_culling = role == Role::Camera && rng.u8(..4) == 0;
    let scale = Vec3::new(if inverts_culling { -1.0 } else { 1.0 }, 1.0, 1.0);
    let global_from_view =
        Affine3A::from_scale_rotation_translation(scale, random_turn(rng), random_vector(rng) * 80.0);
    let clip_from_global = clip_from_view * Mat4::from(global_from_view.inverse());
    Viewer { role, global_from_view, clip_from_view, clip_from_global, inverts_culling }
}

/// A quad's anchor, its slice's address and its index there.
type DrawnQuad = (Entity, u32, u32);

/// Does what the vertex shader does, for each quad of the list.
fn decode(list: &RunList) -> Vec<DrawnQuad> {
    let split = |word: u32| (word >> COUNT_BITS, word % (1 << COUNT_BITS));
    let mut quads = Vec::new();
    for stretch in &list.stretches {
        for number in stretch.quads.clone() {
            let signpost = number / QUADS_PER_SIGNPOST;
            let (words_to_run, before_signpost) = split(list.words[signpost as usize]);
            let mut run = (signpost + words_to_run) as usize;
            let mut index = before_signpost + number % QUADS_PER_SIGNPOST;
            while index > split(list.words[run + 1]).1 {
                index -= split(list.words[run + 1]).1 + 1;
                run += 2;
            }
            quads.push((stretch.anchor, list.words[run], split(list.words[run + 1]).0 + index));
        }
    }
    quads
}

fn is_orthographic(viewer: &Viewer) -> bool {
    viewer.clip_from_view.w_axis.w == 1.0
}

/// The quads that a view needs, if each slice is `slack` blocks larger on every side.
fn plain_quads(viewer: &Viewer, world: &SeenWorld, plain: &PlainSlice, slack: f32) -> Vec<DrawnQuad> {
    let Slice { id, page, address, .. } = plain.slice;
    let anchor = world.anchors.iter().find(|anchor| (anchor.page, anchor.layer) == (page, id.layer));
    let Some(anchor) = anchor.filter(|_| id.world == world.id) else { return Vec::new() };
    let corners: [Vec3; 8] = core::array::from_fn(|corner| {
        let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let local = id.origin.as_ivec3().as_vec3() + Vec3::select(is_high, BOUNDS[1] + slack, BOUNDS[0] - slack);
        world.global_from_local.transform_point3(local)
    });

    let sides_passed = corners.map(|corner| {
        let clip = viewer.clip_from_global * corner.extend(1.0);
        let is_too_near = clip.z > clip.w && viewer.role != Role::Sun;
        let is_too_far = clip.z < 0.0 || matches!(viewer.role, Role::Lamp { range } if clip.w > range);
        [clip.x < -clip.w, clip.x > clip.w, clip.y < -clip.w, clip.y > clip.w, is_too_near, is_too_far]
    });
    let is_out_of_view = (0..6).any(|side| sides_passed.iter().all(|passed| passed[side]));
    let is_in_cave = !id.is_horizon && world.sight.as_ref().is_some_and(|sight| !sight.may_see(id.origin.tile().0));
    if is_out_of_view || is_in_cave {
        return Vec::new();
    }

    let (eye, back) = (viewer.global_from_view.translation, viewer.global_from_view.matrix3.z_axis);
    let may_show = |face_id: u32| {
        let Some(face) = Face::ALL.get(face_id as usize) else { return true };
        let normal = (world.global_from_local.matrix3.inverse().transpose() * face.normal().as_vec3a()).normalize();
        let faces_the_eye = match is_orthographic(viewer) {
            true => normal.dot(back) > -slack * 0.01,
            false => corners.iter().any(|&corner| normal.dot(eye - Vec3A::from(corner)) > 0.0),
        };
        faces_the_eye || anchor.moves_vertices || id.layer == Layer::Translucent
    };
    let indices = (0_u32..).zip(&plain.face_ids).filter(|&(_, &face_id)| may_show(face_id));
    indices.map(|(index, _)| (anchor.entity, address, index)).collect()
}

fn assert_blends_back_to_front(viewer: &Viewer, worlds: &[SeenWorld], slices: &[&Slice]) {
    let rank = |slice: &Slice| {
        let world = worlds.iter().find(|world| world.id == slice.id.world).unwrap();
        let center = world.global_from_local.transform_point3(slice.id.origin.as_ivec3().as_vec3() + 8.0);
        let in_view = viewer.global_from_view.inverse().transform_point3(center);
        (slice.id.is_horizon, if is_orthographic(viewer) { -in_view.z } else { in_view.length() })
    };
    for pair in slices.windows(2) {
        let (earlier, later) = (rank(pair[0]), rank(pair[1]));
        assert!((earlier.0, earlier.1 + 0.01) >= later, "{earlier:?} is drawn before {later:?}");
    }
}

#[test]
fn a_list_has_the_quads_that_a_plain_search_finds() {
    let mut rng = Rng::with_seed(6);
    let mut ecs = World::new();
    let mut total = 0;
    for _ in 0..12 {
        let worlds = [(); 2].map(|()| random_world(&mut ecs, &mut rng));
        let mut table = SliceTable::default();
        let mut slices = HashMap::new();
        for address in 0..500 {
            // Some are left over from before a restart.
            let world = WorldId { restarts: u32::from(rng.u8(..10) > 0), ..worlds[rng.usize(..2)].id };
            let plain = random_slice(world, ecs.spawn_empty().id(), address, &mut rng);
            table.insert(Slice { address: u32::MAX, ..plain.slice.clone() });
            table.insert(plain.slice.clone());
            slices.insert(address, plain);
            if let Some(removed) = slices.remove(&rng.u32(..1000)) {
                table.remove(&removed.slice.id);
            }
        }

        for _ in 0..20 {
            let viewer = random_viewer(&mut rng);
            let list = build(&viewer, &worlds, &table);
            let drawn = decode(&list);
            assert_eq!(list.sources.iter().map(|&(_, quads)| quads as usize).sum::<usize>(), drawn.len());
            let distinct: HashSet<_> = drawn.iter().copied().collect();
            assert_eq!(distinct.len(), drawn.len(), "a quad is drawn twice");
            // The two ways round differently, so a slice on a border may go either way.
            let [needed, allowed] = [-0.05, 0.05].map(|slack| {
                let pairs = worlds.iter().flat_map(|world| slices.values().map(move |plain| (world, plain)));
                pairs.flat_map(|(world, plain)| plain_quads(&viewer, world, plain, slack)).collect::<HashSet<_>>()
            });
            assert_eq!(needed.difference(&distinct).next(), None, "it is missing for {viewer:?}");
            assert_eq!(distinct.difference(&allowed).next(), None, "it is needless for {viewer:?}");
            if viewer.role == Role::Camera {
                let in_order = drawn.iter().map(|(_, address, _)| &slices[address].slice);
                let blended: Vec<_> = in_order.filter(|slice| slice.id.layer == Layer::Translucent).collect();
                assert_blends_back_to_front(&viewer, &worlds, &blended);
            }
            total += drawn.len();
        }
    }
    assert!(total > 50_000, "the views saw only {total} quads");
}
