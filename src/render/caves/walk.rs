//! Finds the tiles that straight lines from a box of blocks can reach.
//!
//! A line keeps its heading along each axis, crosses a tile only within one of its passages, and has a slope that
//! fits every opening it has passed. So the lines of one heading are followed in a single sweep, which comes to each
//! tile after the three from which they can enter it.

use crate::{
    coords::{BlockBox, Face, TILE},
    meshing::{FaceConnectivity, Passage},
};
use bevy::math::{IVec3, Vec3A, Vec3Swizzles};

/// Blocks by which openings are widened, to cover rounding.
const SLACK: f32 = 0.01;

/// The tiles of an area that some line reaches.
pub(super) struct Walk {
    /// In tiles, and inclusive.
    min: IVec3,
    max: IVec3,
    is_reached: Vec<bool>,
}

/// Bounds on a bundle of lines: on y / (x + y), z / (y + z) and x / (z + x) of their directions, without signs.
#[derive(Clone, Copy)]
struct Slopes {
    least: Vec3A,
    most: Vec3A,
}

/// The lines that cross a tile's border along each axis, if any do.
type Crossings = [Option<Slopes>; 3];

impl Slopes {
    const ALL: Self = Self { least: Vec3A::ZERO, most: Vec3A::ONE };

    /// The lines from anywhere in `eyes` through the rectangle around a passage's opening in one face of a tile.
    /// None if it has no opening there.
    fn through(tile: IVec3, face: Face, passage: &Passage, eyes: BlockBox) -> Option<Self> {
        let opening = passage[face as usize];
        if opening[0] == 0 {
            return None;
        }
        let mut low = (tile * TILE).saturating_sub(eyes.min().as_ivec3()).as_vec3a();
        low[face.axis()] += if face.is_positive() { TILE as f32 } else { 0.0 };
        let mut high = low;
        for (axis, rows) in face.plane_axes().into_iter().zip(opening) {
            low[axis] += rows.trailing_zeros() as f32;
            high[axis] += (u16::BITS - rows.leading_zeros()) as f32;
        }
        // From here on they bound the step from any eye to any point of the opening.
        low -= eyes.size().as_vec3a() + SLACK;
        high += SLACK;
        let shortest = low.max(-high).max(Vec3A::ZERO);
        let longest = high.max(-low);
        Some(Self {
            least: shortest.yzx() / (shortest.yzx() + longest),
            most: longest.yzx() / (longest.yzx() + shortest),
        })
    }

    fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn intersection(self, other: Self) -> Option<Self> {
        let least = self.least.max(other.least);
        let most = self.most.min(other.most);
        least.cmple(most).all().then_some(Self { least, most })
    }
}

impl Walk {
    /// Follows the lines from anywhere in `eyes` through the tiles from `min` to `max`. All around those is air.
    pub fn new<'a>([min, max]: [IVec3; 2], eyes: BlockBox, passages: impl Fn(IVec3) -> &'a [Passage]) -> Self {
        let mut walk = Self { min, max, is_reached: vec![false; (max - min + 1).element_product() as usize] };
        for x in [-1, 1] {
            for y in [-1, 1] {
                for z in [-1, 1] {
                    walk.sweep(IVec3::new(x, y, z), eyes, &passages);
                }
            }
        }
        walk
    }

    /// True also for the tiles that the walk did not cover.
    pub fn reaches(&self, tile: IVec3) -> bool {
        tile.cmplt(self.min).any() || tile.cmpgt(self.max).any() || self.is_reached[self.index(tile)]
    }

    fn index(&self, tile: IVec3) -> usize {
        let size = self.max - self.min + 1;
        let at = tile - self.min;
        ((at.z * size.x + at.x) * size.y + at.y) as usize
    }

    /// Follows the lines whose directions have the signs of `heading`.
    fn sweep<'a>(&mut self, heading: IVec3, eyes: BlockBox, passages: &impl Fn(IVec3) -> &'a [Passage]) {
        let lowest_eye = eyes.min().tile().0;
        let highest_eye = eyes.max().tile().0;
        let ascends = heading.cmpgt(IVec3::ZERO);
        let hindmost_eye = IVec3::select(ascends, lowest_eye, highest_eye);
        let first = IVec3::select(ascends, hindmost_eye.max(self.min), hindmost_eye.min(self.max));
        let last = IVec3::select(ascends, self.max, self.min);
        let size = (last - first) * heading + 1;
        if size.min_element() <= 0 {
            return;
        }
        let exits = [0, 1, 2].map(|axis| Face::on_axis(axis, heading[axis] > 0));
        let from_outside: Crossings = [0, 1, 2].map(|axis| (first[axis] != hindmost_eye[axis]).then_some(Slopes::ALL));

        // What has left the slab of tiles before this one, the column before this one, and the tile before this one.
        let mut along_z = vec![vec![from_outside[2]; size.y as usize]; size.x as usize];
        let mut along_x = vec![None; size.y as usize];
        for z in 0..size.z {
            along_x.fill(from_outside[0]);
            for (x, along_z) in (0..).zip(&mut along_z) {
                let mut along_y = from_outside[1];
                for (y, (along_x, along_z)) in (0..).zip(along_x.iter_mut().zip(along_z)) {
                    let tile = first + IVec3::new(x, y, z) * heading;
                    let entering = [*along_x, along_y, *along_z];
                    [*along_x, along_y, *along_z] = if tile.cmpge(lowest_eye).all() && tile.cmple(highest_eye).all() {
                        // An eye may be in a space that meets only one face, and so is no passage.
                        exits.map(|exit| Slopes::through(tile, exit, &FaceConnectivity::THROUGH_AIR[0], eyes))
                    } else if entering.iter().any(Option::is_some) {
                        cross(tile, passages(tile), entering, exits, eyes)
                    } else {
                        continue;
                    };
                    let index = self.index(tile);
                    self.is_reached[index] = true;
                }
            }
        }
    }
}

/// The lines that leave a tile by `exits`, out of those that enter it on the opposite sides.
fn cross(tile: IVec3, passages: &[Passage], entering: Crossings, exits: [Face; 3], eyes: BlockBox) -> Crossings {
    let mut leaving: Crossings = [None; 3];
    for passage in passages {
        let opening = |face: Face| Slopes::through(tile, face, passage, eyes);
        let inside: Crossings = [0, 1, 2].map(|axis| entering[axis]?.intersection(opening(exits[axis].opposite())?));
        if inside.iter().all(Option::is_none) {
            continue;
        }
        for (known, exit) in leaving.iter_mut().zip(exits) {
            let Some(exit) = opening(exit) else { continue };
            let passing = inside.iter().flatten().filter_map(|lines| lines.intersection(exit));
            *known = passing.chain(*known).reduce(Slopes::union);
        }
    }
    leaving
}
