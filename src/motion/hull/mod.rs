//! What a carrier's blocks add up to: its mass, the water that it displaces, and the spaces that it keeps dry.

mod basin;
mod survey;
mod systems;

use crate::{
    access::{ReadVoxels, VoxelView},
    coords::{BlockBox, BlockPos, Placement},
    schedule::{VoxelSystems, VoxelUpdate},
};
use bevy::{ecs::system::SystemParam, math::DVec3, prelude::*};

/// The measurements of a [`Carrier`](super::Carrier), in its own coordinates.
///
/// They are taken in the background, once its blocks have loaded and after each edit.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Hull {
    bounds: Option<BlockBox>,
    mass: f32,
    center_of_mass: Vec3,
    /// About the centre of mass.
    pub(crate) inertia: Mat3,
    pub(crate) floats: Vec<Float>,
    holds: Vec<Hold>,
}

/// A part of a body that displaces fluid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Float {
    pub center: Vec3,
    pub half_size: Vec3,
    pub volume: f32,
    /// For the air in a hold, the height over which fluid pours in.
    pub rim: Option<f32>,
}

/// One layer of cells that fluid reaches only over a rim, or not at all.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Hold {
    cells: BlockBox,
    rim: Option<f32>,
}

impl Hull {
    /// The density of a block whose `data` has no `density`. Water has 1.
    pub const DEFAULT_DENSITY: f32 = 0.5;

    /// The box around its solid blocks, if it has any.
    pub fn bounds(&self) -> Option<BlockBox> {
        self.bounds
    }

    /// The sum of each solid block's volume times its density.
    pub fn mass(&self) -> f32 {
        self.mass
    }

    /// The point that it balances on.
    pub fn center_of_mass(&self) -> Vec3 {
        self.center_of_mass
    }

    /// The mass of water that it displaces when it is about to be swamped. It sinks if its own is greater.
    pub fn displacement(&self) -> f32 {
        self.floats.iter().map(|float| float.volume).sum()
    }

    /// The dry boxes that the surface of `sea` passes through.
    pub(crate) fn holds_at_surface(&self, placement: &Placement, sea: VoxelView) -> Vec<BlockBox> {
        let is_at_surface = |hold: &&Hold| {
            let (middle, half_size) = middle_and_half_size(hold.cells);
            // A block more allows for a surface that is not level, and for motion since the last frame.
            let rise = DVec3::Y * (placement.vector_to_local(DVec3::Y).abs().dot(half_size) + 1.0);
            let global = placement.to_global(middle);
            // In shallows the lower of these is in the ground.
            let is_dipped = is_wet(sea, global - rise) || is_wet(sea, global - rise + DVec3::Y);
            is_dipped && !is_wet(sea, global + rise) && !hold.is_flooded(middle, placement, sea)
        };
        self.holds.iter().filter(is_at_surface).map(|hold| hold.cells).collect()
    }

    fn keeps_dry(&self, placement: &Placement, sea: VoxelView, point: Vec3) -> bool {
        let local = placement.to_local(point);
        let pos = BlockPos::containing_exactly(local);
        self.bounds.is_some_and(|bounds| bounds.contains(pos))
            && self.holds.iter().any(|hold| hold.cells.contains(pos) && !hold.is_flooded(local, placement, sea))
    }
}

impl Hold {
    fn is_flooded(&self, at: DVec3, placement: &Placement, sea: VoxelView) -> bool {
        self.rim.is_some_and(|rim| is_wet(sea, placement.to_global(at.with_y(rim.into()))))
    }
}

pub(crate) fn middle_and_half_size(cells: BlockBox) -> (DVec3, DVec3) {
    let (min, max) = (cells.min().as_ivec3().as_dvec3(), cells.max().as_ivec3().as_dvec3() + 1.0);
    ((min + max) / 2.0, (max - min) / 2.0)
}

fn is_wet(sea: VoxelView, global: DVec3) -> bool {
    let local = sea.placement().to_local(global);
    let pos = BlockPos::containing_exactly(local);
    matches!(sea.fluid(pos), Ok(Some(fluid)) if local.y - f64::from(pos.y) < f64::from(fluid.height))
}

/// Tells where hulls keep the sea out.
#[derive(SystemParam)]
pub struct Holds<'w, 's> {
    hulls: Query<'w, 's, (&'static Hull, &'static GlobalTransform)>,
}

impl Holds<'_, '_> {
    /// Whether a point in global space is inside a hull that the fluids of `sea` have not got into.
    pub fn is_dry(&self, sea: &impl ReadVoxels, point: Vec3) -> bool {
        self.hulls.iter().any(|(hull, transform)| hull.keeps_dry(&Placement::new(transform), sea.view(), point))
    }
}

/// Loads and measures carriers. Both characters and physics add it.
pub(crate) struct HullPlugin;

impl HullPlugin {
    pub fn add_to(app: &mut App) {
        if !app.is_plugin_added::<Self>() {
            app.add_plugins(Self);
        }
    }
}

impl Plugin for HullPlugin {
    fn build(&self, app: &mut App) {
        let measuring = systems::measure.run_if(any_with_component::<super::Carrier>);
        app.register_type::<super::Carrier>()
            .add_observer(systems::begin)
            .add_observer(systems::end)
            .add_systems(VoxelUpdate, measuring.after(VoxelSystems::Configure).before(VoxelSystems::Plan));
    }
}
