//! Tunnels, caverns and lava.

use super::{
    cave_fields::CaveFields,
    land::SEA_LEVEL,
    lattice::{SQUARES_PER_EDGE, STEP, blend, blend_row},
    materials::Materials,
    strata::Relief,
};
use crate::{
    block::Block,
    coords::{TILE, cell_at, row_of},
    generation::canvas::{Canvas, cells_below},
    storage::CellMask,
};
use bevy::math::{Vec3A, Vec4};

/// Both are in units of noise, not in blocks.
const TUNNEL_RADIUS: f32 = 0.075;
const CAVERN_THRESHOLD: f32 = 0.5;
/// Rock left under the sea and its shores, so that no water hangs over a cave.
pub(super) const ROOF: i32 = 6;
/// Only above this height may a cave break through the roof.
pub(super) const HIGHEST_SHORE: i32 = SEA_LEVEL + 2;
/// Lava fills caves for this many blocks above the floor, but only below [`LAVA_CEILING`].
const LAVA_DEPTH: i32 = 10;
const LAVA_CEILING: i32 = 10;

#[inline]
pub(super) fn is_hollow(fields: Vec3A) -> bool {
    let is_tunnel = fields.x * fields.x + fields.y * fields.y < TUNNEL_RADIUS * TUNNEL_RADIUS;
    is_tunnel || fields.z > CAVERN_THRESHOLD
}

/// The samples at the corners of a cube of the lattice: the lower four, then the upper four.
type Cube = [[Vec3A; 4]; 2];

/// Whether any blend of the cube's corners can be hollow.
#[inline(always)]
fn may_be_hollow(cube: &Cube) -> bool {
    let corners = cube.as_flattened();
    let low = corners.iter().copied().fold(corners[0], Vec3A::min);
    let high = corners.iter().copied().fold(corners[0], Vec3A::max);
    // The best case has the tunnel fields nearest to zero, and the cavern field at its highest.
    let nearest_to_zero = Vec3A::ZERO.max(low).min(high);
    is_hollow(nearest_to_zero.with_z(high.z))
}

/// One field along the four edges of a cube that run east: north and south below, then north and south above.
struct Edges([[Vec4; 2]; 2]);

impl Edges {
    #[inline(always)]
    fn of(cube: &Cube, field: usize) -> Self {
        let of_square = |[north_west, north_east, south_west, south_east]: &[Vec3A; 4]| {
            [blend_row(north_west[field], north_east[field]), blend_row(south_west[field], south_east[field])]
        };
        Self([of_square(&cube[0]), of_square(&cube[1])])
    }

    /// The field along the row that is `dy` blocks up and `dz` blocks south in the cube.
    #[inline(always)]
    fn row(&self, dy: usize, dz: usize) -> Vec4 {
        let [[lower_north, lower_south], [upper_north, upper_south]] = self.0;
        blend(blend(lower_north, lower_south, dz), blend(upper_north, upper_south, dz), dy)
    }
}

/// [`is_hollow`] for four cells at once, as a bit for each.
#[inline(always)]
fn hollow_bits(first_tunnel: Vec4, second_tunnel: Vec4, cavern: Vec4) -> u16 {
    let off_center = first_tunnel * first_tunnel + second_tunnel * second_tunnel;
    let is_tunnel = off_center.cmplt(Vec4::splat(TUNNEL_RADIUS * TUNNEL_RADIUS));
    let is_cavern = cavern.cmpgt(Vec4::splat(CAVERN_THRESHOLD));
    (is_tunnel | is_cavern).bitmask() as u16
}

/// Adds the hollow cells of a cube to `hollow`. `[x, y, z]` is the cube's lowest corner within its tile.
#[inline(always)]
fn mark_hollow(cube: &Cube, [x, y, z]: [usize; 3], hollow: &mut CellMask) {
    let first_tunnel = Edges::of(cube, 0);
    let second_tunnel = Edges::of(cube, 1);
    let cavern = Edges::of(cube, 2);
    let rows = hollow.rows_mut();
    for dz in 0..STEP {
        for dy in 0..STEP {
            let bits = hollow_bits(first_tunnel.row(dy, dz), second_tunnel.row(dy, dz), cavern.row(dy, dz));
            rows[row_of(cell_at(0, y + dy, z + dz))] |= bits << x;
        }
    }
}

/// The `(x, z)` pairs of a square, x running fastest.
#[inline(always)]
fn square(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side * side).map(move |index| (index % side, index / side))
}

/// The first height at which caves hold air.
pub(super) fn lava_surface(floor: i32) -> i32 {
    (floor + LAVA_DEPTH).min(LAVA_CEILING)
}

/// The cells of a tile that a cave may take.
fn carvable(relief: &Relief, bottom: i32) -> CellMask {
    let above_shores = !cells_below(bottom, HIGHEST_SHORE + 1);
    relief.buried(bottom, ROOF) | (relief.buried(bottom, 0) & above_shores)
}

/// Samples the noise at every fourth block, and interpolates only where a cave is possible.
pub(super) fn carve(canvas: &mut Canvas, relief: &Relief, materials: &Materials) {
    let mut fields = CaveFields::new(canvas.context().seed(), canvas.pos());
    let floor = canvas.context().y_range().start;

    let mut below = fields.at(floor);
    for bottom in canvas.bottoms_below(relief.highest()) {
        let mut hollow = CellMask::EMPTY;
        let layers_with_land = (relief.highest() - bottom).min(TILE) as usize;
        for y in (0..layers_with_land).step_by(STEP) {
            let above = fields.at(bottom + (y + STEP) as i32);
            for (square_x, square_z) in square(SQUARES_PER_EDGE) {
                let cube: Cube = [below.corners(square_x, square_z), above.corners(square_x, square_z)];
                if may_be_hollow(&cube) {
                    mark_hollow(&cube, [square_x * STEP, y, square_z * STEP], &mut hollow);
                }
            }
            below = above;
        }
        let caves = hollow & carvable(relief, bottom);
        let flooded = cells_below(bottom, lava_surface(floor));
        canvas.paint(bottom, &(caves & flooded), materials.lava);
        canvas.paint(bottom, &(caves & !flooded), Block::AIR);
    }
}
