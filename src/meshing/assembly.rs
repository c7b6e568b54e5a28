//! Makes a layer mesh out of freshly meshed tiles and the tiles that an older mesh already has.
//!
//! Tiles are meshed in order and no quad crosses a tile's border. So each list of quads is sorted by
//! tile, and a binary search finds a tile's quads without an index.

use super::{
    biomes::CornerBiomes,
    buffer::QuadBuffer,
    footprint::Footprint,
    layer_mesh::{LayerMesh, LayerMeshKind, Unsplit},
    quad::{LongQuad, cell_of},
    sorting::{order_matters, split},
    tile_set::{LocalTile, TileSet},
};
use crate::block::{Layer, Tables};
use std::sync::Arc;

/// What the freshly meshed tiles give to one layer.
pub(super) struct FreshLayer<'a> {
    pub layer: Layer,
    pub quads: &'a QuadBuffer,
    pub footprint: Footprint,
}

/// What the three layers of a subchunk share.
pub(super) struct AssemblyInputs<'a> {
    pub fresh_tiles: TileSet,
    pub has_several_tiles: bool,
    pub biomes: &'a CornerBiomes,
    pub tables: &'a Tables,
}

/// Scratch space, to be reused from one layer to the next.
#[derive(Default)]
pub(super) struct Assembler {
    spliced: QuadBuffer,
    single_faces: QuadBuffer,
}

impl Assembler {
    /// The mesh with `fresh` for the fresh tiles, and `old` for all others. None if it has no quads.
    pub fn assemble(
        &mut self,
        fresh: &FreshLayer,
        old: Option<&LayerMesh>,
        inputs: &AssemblyInputs,
    ) -> Option<LayerMesh> {
        let mut quads = fresh.quads;
        let mut footprint = fresh.footprint;
        if let Some(old) = old {
            splice_merged_quads(old, fresh.quads, &inputs.fresh_tiles, &mut self.spliced);
            quads = &self.spliced;
            footprint = old.footprint.spliced(&fresh.footprint, &inputs.fresh_tiles);
        }
        if quads.is_empty() {
            return None;
        }
        let needs_sorting = fresh.layer == Layer::Translucent && order_matters(quads, inputs.tables);
        if !needs_sorting {
            return Some(pack(quads, footprint, inputs.biomes));
        }

        let faces = &mut self.single_faces;
        faces.clear();
        let faces_from_long = match old.and_then(single_faces_of) {
            _ if !quads.wide.is_empty() => split_all(quads, inputs.tables, &mut faces.wide),
            Some(old_faces) => splice_single_faces(old_faces, fresh.quads, inputs, &mut faces.long),
            None => split_all(quads, inputs.tables, &mut faces.long),
        };
        let mut mesh = pack(faces, footprint, inputs.biomes);
        mesh.needs_sorting = true;
        // A subchunk of one tile is always remeshed whole.
        if inputs.has_several_tiles {
            mesh.unsplit = Some(Arc::new(Unsplit { quads: quads.clone(), faces_from_long }));
        }
        Some(mesh)
    }
}

fn pack(QuadBuffer { wide, long, short }: &QuadBuffer, footprint: Footprint, biomes: &CornerBiomes) -> LayerMesh {
    let kind = LayerMeshKind::Near { span: biomes.span };
    let mut mesh = LayerMesh::with_wide_quads(kind, wide, long, short, &biomes.words, footprint.bounds())
        .expect("there are quads");
    mesh.footprint = footprint;
    mesh
}

/// Fills `out` with the quads of the whole layer, as they are before any split into single faces.
fn splice_merged_quads(old: &LayerMesh, fresh: &QuadBuffer, tiles: &TileSet, out: &mut QuadBuffer) {
    let (old_wide, old_long, old_short) = match old.unsplit.as_ref().map(|unsplit| &unsplit.quads) {
        Some(quads) => (quads.wide.as_slice(), quads.long.as_slice(), quads.short.as_slice()),
        None => (old.wide_quads(), old.long_quads(), old.short_quads()),
    };
    out.clear();
    splice(old_wide, &fresh.wide, tiles, &mut out.wide);
    splice(old_long, &fresh.long, tiles, &mut out.long);
    splice(old_short, &fresh.short, tiles, &mut out.short);
}

/// A layer that is split into single faces. Each of the two lists is in tile order.
struct SingleFaces<'a> {
    from_long: &'a [LongQuad],
    from_short: &'a [LongQuad],
}

/// None if the mesh is not split into long quads. Wide ones are split anew each time.
fn single_faces_of(mesh: &LayerMesh) -> Option<SingleFaces<'_>> {
    let unsplit = mesh.unsplit.as_ref().filter(|unsplit| unsplit.quads.wide.is_empty())?;
    let (from_long, from_short) = mesh.long_quads().split_at(unsplit.faces_from_long);
    Some(SingleFaces { from_long, from_short })
}

/// Fills the empty `out` with the single faces of `quads`, and returns how many lie before those of the short ones.
fn split_all<const WORDS: usize>(quads: &QuadBuffer, tables: &Tables, out: &mut Vec<[u32; WORDS]>) -> usize {
    split(&quads.wide, tables, out);
    split(&quads.long, tables, out);
    let faces_from_long = out.len();
    split(&quads.short, tables, out);
    faces_from_long
}

/// Does what [`split_all`] would for the whole layer, but splits only the fresh quads and copies the rest.
fn splice_single_faces(
    old: SingleFaces,
    fresh: &QuadBuffer,
    inputs: &AssemblyInputs,
    out: &mut Vec<LongQuad>,
) -> usize {
    let mut fresh_faces: Vec<LongQuad> = Vec::new();
    let boundary = split_all(fresh, inputs.tables, &mut fresh_faces);
    let (fresh_from_long, fresh_from_short) = fresh_faces.split_at(boundary);
    splice(old.from_long, fresh_from_long, &inputs.fresh_tiles, out);
    let faces_from_long = out.len();
    splice(old.from_short, fresh_from_short, &inputs.fresh_tiles, out);
    faces_from_long
}

/// Adds `old` to `out`, with the quads of `tiles` replaced by those of `fresh`. Both must be in tile order.
fn splice<const WORDS: usize>(
    mut old: &[[u32; WORDS]],
    mut fresh: &[[u32; WORDS]],
    tiles: &TileSet,
    out: &mut Vec<[u32; WORDS]>,
) {
    let tile_of = |quad: &[u32; WORDS]| LocalTile::containing(cell_of(quad));
    for tile in tiles.iter() {
        let stale_start = old.partition_point(|quad| tile_of(quad) < tile);
        let stale_end = old.partition_point(|quad| tile_of(quad) <= tile);
        out.extend_from_slice(&old[..stale_start]);
        old = &old[stale_end..];

        let fresh_end = fresh.partition_point(|quad| tile_of(quad) <= tile);
        out.extend_from_slice(&fresh[..fresh_end]);
        fresh = &fresh[fresh_end..];
    }
    debug_assert!(fresh.is_empty(), "every fresh quad lies in one of the tiles");
    out.extend_from_slice(old);
}
