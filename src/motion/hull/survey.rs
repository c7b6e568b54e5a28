//! Measures a hull from a snapshot of its blocks.

use super::{
    Float, Hold, Hull,
    basin::{Basin, SEALED},
};
use crate::{
    access::Snapshot,
    block::{BlockInfo, BlockTable},
    coords::{BlockBox, BlockPos, Face},
};
use bevy::{
    math::{DMat3, DVec3},
    platform::collections::HashMap,
    prelude::*,
};
use serde::Deserialize;
use std::collections::BTreeMap;

/// However large a hull is, it is cut into at most this many floats along each axis.
const FLOATS_ACROSS: i32 = 8;
const GREATEST_DENSITY: f32 = 1e6;

/// What a block is to a hull.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stuff {
    density: f64,
    is_solid: bool,
    is_cube: bool,
    is_watertight: bool,
    has_fluid: bool,
}

impl Stuff {
    pub fn of(info: &BlockInfo) -> Self {
        let is_solid = info.is_solid();
        Self {
            density: density_of(info).into(),
            is_solid,
            is_cube: is_solid && info.is_cube(),
            is_watertight: is_solid && Face::ALL.into_iter().any(|face| info.closes(face)),
            has_fluid: info.fluid().is_some(),
        }
    }
}

fn density_of(info: &BlockInfo) -> f32 {
    #[derive(Deserialize)]
    #[serde(default)]
    struct Data {
        density: f32,
    }

    impl Default for Data {
        fn default() -> Self {
            Self { density: Hull::DEFAULT_DENSITY }
        }
    }

    let problem = match info.data::<Data>() {
        Ok(Data { density }) if (0.0..=GREATEST_DENSITY).contains(&density) => return density,
        Ok(Data { density }) => format!("block `{}`: `data`: `density` is {density}", info.name()),
        Err(error) => error.to_string(),
    };
    warn!("{problem}; a density is a number from 0 to {GREATEST_DENSITY}, and hulls use {}", Hull::DEFAULT_DENSITY);
    Hull::DEFAULT_DENSITY
}

/// Boxes of some density, summed.
#[derive(Clone, Copy)]
struct Moments {
    amount: f64,
    first: DVec3,
    second: DMat3,
    min: DVec3,
    max: DVec3,
}

impl Moments {
    const ZERO: Self =
        Self { amount: 0.0, first: DVec3::ZERO, second: DMat3::ZERO, min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    fn add(&mut self, min: DVec3, size: DVec3, density: f64) {
        let (amount, middle) = (size.element_product() * density, min + size / 2.0);
        self.amount += amount;
        self.first += middle * amount;
        self.second += (outer_square(middle) + DMat3::from_diagonal(size * size / 12.0)) * amount;
        (self.min, self.max) = (self.min.min(min), self.max.max(min + size));
    }

    fn center(&self) -> DVec3 {
        if self.amount > 0.0 { self.first / self.amount } else { DVec3::ZERO }
    }

    fn inertia(&self) -> DMat3 {
        let spread = self.second - outer_square(self.center()) * self.amount;
        DMat3::from_diagonal(DVec3::splat(spread.x_axis.x + spread.y_axis.y + spread.z_axis.z)) - spread
    }
}

fn outer_square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

pub(super) fn survey(blocks: &Snapshot, table: &BlockTable<Stuff>) -> Hull {
    const INSIDE: &str = "the position is in the snapshot";
    let stuff_at = |pos: BlockPos| table[blocks.block(pos).expect(INSIDE)];
    let solids = blocks.area().iter().filter(|&pos| stuff_at(pos).is_solid);
    let corners = solids.map(|pos| (pos.as_ivec3(), pos.as_ivec3()));
    let Some((min, max)) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return Hull::default() };
    let bounds = BlockBox::new(min, max);
    let basin = Basin::flood(bounds, |pos| stuff_at(pos).is_watertight);

    let float_size = (max - min + FLOATS_ACROSS) / FLOATS_ACROSS;
    let (mut weight, mut floats, mut dry) = (Moments::ZERO, BTreeMap::new(), HashMap::new());
    for pos in bounds.iter() {
        let (stuff, corner) = (stuff_at(pos), pos.as_ivec3().as_dvec3());
        let group = ((pos.as_ivec3() - min) / float_size).to_array();
        let mut free = 1.0;
        let mut add_solid = |offset: DVec3, size: DVec3| {
            weight.add(corner + offset, size, stuff.density);
            floats.entry((group, SEALED)).or_insert(Moments::ZERO).add(corner + offset, size, 1.0);
            free -= size.element_product();
        };
        if stuff.is_cube {
            add_solid(DVec3::ZERO, DVec3::ONE);
        } else if stuff.is_solid {
            for part in blocks.collision_boxes(pos).expect(INSIDE) {
                add_solid(part.min.as_dvec3(), (part.max - part.min).as_dvec3());
            }
        }
        if let Some(rim) = basin.rim(pos).filter(|_| free > 0.0 && !stuff.has_fluid) {
            floats.entry((group, rim)).or_insert(Moments::ZERO).add(corner, DVec3::ONE, free);
            dry.insert(pos, rim);
        }
    }

    let float = |((_, rim), part): (([i32; 3], i32), Moments)| Float {
        center: part.center().as_vec3(),
        half_size: ((part.max - part.min) / 2.0).as_vec3(),
        volume: part.amount as f32,
        rim: height_of(rim),
    };
    Hull {
        bounds: Some(bounds),
        mass: weight.amount as f32,
        center_of_mass: weight.center().as_vec3(),
        inertia: weight.inertia().as_mat3(),
        floats: floats.into_iter().map(float).collect(),
        holds: merge(bounds, dry),
    }
}

fn height_of(rim: i32) -> Option<f32> {
    (rim != SEALED).then_some(rim as f32)
}

/// Covers each layer's dry cells with rectangles that have one rim each.
fn merge(bounds: BlockBox, mut dry: HashMap<BlockPos, i32>) -> Vec<Hold> {
    let mut holds = Vec::new();
    for first in bounds.iter() {
        let Some(&rim) = dry.get(&first) else { continue };
        let is_alike = |x: i32, z: i32| dry.get(&(first + IVec3::new(x, 0, z))) == Some(&rim);
        let width = (0..).take_while(|&x| is_alike(x, 0)).count() as i32;
        let depth = (0..).take_while(|&z| (0..width).all(|x| is_alike(x, z))).count() as i32;
        let cells = BlockBox::new(first, first + IVec3::new(width - 1, 0, depth - 1));
        for pos in cells.iter() {
            dry.remove(&pos);
        }
        holds.push(Hold { cells, rim: height_of(rim) });
    }
    holds
}
