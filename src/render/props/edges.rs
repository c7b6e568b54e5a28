//! Finds the edges of the solid that some boxes make together, without the seams between the boxes.

use bevy::{
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};

/// The planes of the boxes cut space into bricks. A shape that needs more gets the box around it all. One in whole
/// sixteenths of a block needs at most 4,096.
const MOST_BRICKS: usize = 1 << 15;
/// What a flat box is given, so that it has an inside.
const LEAST_THICKNESS: f32 = 1e-3;

/// The two ends of each edge, the lower first.
pub(super) fn of(boxes: &[Aabb3d]) -> Vec<[Vec3; 2]> {
    let thicken = |part: &Aabb3d| Aabb3d { min: part.min, max: part.max.max(part.min + LEAST_THICKNESS) };
    let boxes: Vec<Aabb3d> = boxes.iter().map(thicken).collect();
    let Some(bounds) = boxes.iter().copied().reduce(|all, part| all.merge(&part)) else { return Vec::new() };
    let bricks = Bricks::new(&boxes).or_else(|| Bricks::new(&[bounds])).expect("one box is one brick");
    (0..3).flat_map(|axis| bricks.edges_along(axis)).collect()
}

struct Bricks {
    /// Along each axis, in order.
    planes: [Vec<f32>; 3],
    counts: IVec3,
    is_solid: Vec<bool>,
}

impl Bricks {
    fn new(boxes: &[Aabb3d]) -> Option<Self> {
        let planes = [0, 1, 2].map(|axis| {
            let mut planes: Vec<f32> = boxes.iter().flat_map(|part| [part.min[axis], part.max[axis]]).collect();
            planes.sort_by(f32::total_cmp);
            planes.dedup();
            planes
        });
        let counts = planes.each_ref().map(|planes| planes.len() - 1);
        let total = counts.into_iter().fold(1, usize::saturating_mul);
        if total > MOST_BRICKS {
            return None;
        }
        let counts = IVec3::from(counts.map(|count| count as i32));
        let mut bricks = Self { planes, counts, is_solid: vec![false; total] };
        for part in boxes {
            let (low, high) = (bricks.corner_at(part.min), bricks.corner_at(part.max));
            for z in low.z..high.z {
                for y in low.y..high.y {
                    let row = bricks.index(IVec3::new(0, y, z));
                    bricks.is_solid[row..][low.x as usize..high.x as usize].fill(true);
                }
            }
        }
        Some(bricks)
    }

    fn corner_at(&self, point: Vec3A) -> IVec3 {
        [0, 1, 2].map(|axis| self.planes[axis].partition_point(|&plane| plane < point[axis]) as i32).into()
    }

    fn point_at(&self, corner: IVec3) -> Vec3 {
        [0, 1, 2].map(|axis| self.planes[axis][corner[axis] as usize]).into()
    }

    fn index(&self, brick: IVec3) -> usize {
        ((brick.z * self.counts.y + brick.y) * self.counts.x + brick.x) as usize
    }

    fn has(&self, brick: IVec3) -> bool {
        brick.cmpge(IVec3::ZERO).all() && brick.cmplt(self.counts).all() && self.is_solid[self.index(brick)]
    }

    fn edges_along(&self, axis: usize) -> Vec<[Vec3; 2]> {
        let [along, u, v] = [0, 1, 2].map(|turns| IVec3::AXES[(axis + turns) % 3]);
        let [length, width, height] = [along, u, v].map(|way| self.counts.dot(way));
        let mut edges = Vec::new();
        for line in (0..=width).flat_map(|i| (0..=height).map(move |j| u * i + v * j)) {
            let mut start = None;
            // No brick lies past the last corner, so every edge ends.
            for corner in (0..=length).map(|step| line + along * step) {
                let is_edge = is_crease([corner, corner - u, corner - u - v, corner - v].map(|brick| self.has(brick)));
                if is_edge {
                    start = start.or(Some(corner));
                } else if let Some(start) = start.take() {
                    edges.push([self.point_at(start), self.point_at(corner)]);
                }
            }
        }
        edges
    }
}

/// Takes whether each quarter around a line is solid, in turn. A flat surface has the same on two and two of them.
fn is_crease([a, b, c, d]: [bool; 4]) -> bool {
    let is_flat = (a == b && c == d) || (a == d && b == c);
    !is_flat
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuboid(min: [f32; 3], max: [f32; 3]) -> Aabb3d {
        Aabb3d { min: min.into(), max: max.into() }
    }

    #[test]
    fn boxes_that_touch_have_no_seam() {
        let (lower, upper) = (cuboid([0.0; 3], [1.0, 0.5, 1.0]), cuboid([0.0, 0.5, 0.0], [1.0; 3]));
        assert_eq!(of(&[lower, upper]), of(&[cuboid([0.0; 3], [1.0; 3])]));
        assert_eq!(of(&[lower, upper]).len(), 12);
        // Two sides in the shape of an L, and one edge between each pair of their corners.
        assert_eq!(of(&[lower, cuboid([0.0, 0.5, 0.0], [1.0, 1.0, 0.5])]).len(), 18);
        assert!(of(&[]).is_empty());
    }

    #[test]
    fn a_flat_box_has_edges_and_an_intricate_shape_has_its_bounds() {
        assert_eq!(of(&[cuboid([0.0; 3], [1.0, 0.0, 1.0])]).len(), 12);
        let speck = |step: i32| cuboid([step as f32 / 128.0; 3], [(step + 1) as f32 / 128.0; 3]);
        assert_eq!(of(&(0..128).map(speck).collect::<Vec<_>>()), of(&[cuboid([0.0; 3], [1.0; 3])]));
    }

    #[test]
    fn edges_are_where_probing_the_boxes_finds_them() {
        let mut rng = fastrand::Rng::with_seed(20);
        for _ in 0..50 {
            let random_box = |_| {
                let min = [0; 3].map(|_| rng.u8(..4));
                cuboid(min.map(f32::from), min.map(|low| f32::from(rng.u8(low + 1..=4))))
            };
            let boxes: Vec<Aabb3d> = (0..4).map(random_box).collect();
            let edges = of(&boxes);
            let is_inside = |point: Vec3| boxes.iter().any(|part| part.closest_point(point) == Vec3A::from(point));
            for (index, axis) in (0..125).flat_map(|index| (0..3).map(move |axis| (index, axis))) {
                let [along, u, v] = [0, 1, 2].map(|turns| Vec3::AXES[(axis + turns) % 3] / 2.0);
                let middle = IVec3::new(index % 5, index / 5 % 5, index / 25).as_vec3() + along;
                let around = [u + v, u - v, -u - v, v - u].map(|offset| is_inside(middle + offset));
                let solid = around.iter().filter(|&&is_solid| is_solid).count();
                let expected = solid % 2 == 1 || (solid == 2 && around[0] == around[2]);
                let found = edges.iter().filter(|[from, to]| middle.clamp(*from, *to) == middle).count();
                assert_eq!(found, usize::from(expected), "at {middle} of {boxes:?}");
            }
        }
    }
}
