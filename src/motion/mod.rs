//! Characters that walk, climb and swim among the blocks, with no physics engine.
//!
//! Add [`VoxelMotionPlugin`] and spawn a [`Character`], or call [`Mover::step`] yourself.
//! The [manual](crate::manual::motion) has the rules and examples.

mod boarding;
mod bounds;
mod character;
mod hull;
mod memory;
mod mover;
mod propulsion;
#[cfg(feature = "rapier")]
mod pushing;
mod shapes;
mod solids;
mod sweep;
mod systems;

pub use boarding::{Aboard, Carrier, CharacterWorlds};
pub use character::{Character, CharacterInput, CharacterState, Halt, Stance};
pub use hull::{Holds, Hull};
pub use mover::Mover;
#[cfg(feature = "rapier")]
pub use pushing::PushesBodies;
pub use shapes::BlockShapes;

pub(crate) use hull::{Float, HullPlugin, middle_and_half_size};

use bevy::prelude::*;

/// The tag of the blocks that characters climb.
pub const CLIMBABLE: &str = "climbable";

/// Moves every [`Character`] in `FixedUpdate`. Add it after [`VoxelPlugins`](crate::VoxelPlugins).
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelMotionPlugin;

/// The systems of [`VoxelMotionPlugin`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MotionSystems {
    /// Moves characters, in `FixedUpdate`. Write their [`CharacterInput`], and move a [`Carrier`], before it.
    Step,
    /// Writes their `Transform`, in `PostUpdate`. A camera that is not a character's child follows it after this.
    Place,
}

impl Plugin for VoxelMotionPlugin {
    fn build(&self, app: &mut App) {
        let stepping = (systems::start_at_transforms, systems::step_characters).chain();
        app.register_type::<Character>()
            .register_type::<CharacterInput>()
            .register_type::<CharacterState>()
            .register_type::<Aboard>()
            .register_required_components::<Character, systems::Trail>()
            .register_required_components::<Character, memory::Memory>()
            .configure_sets(PostUpdate, MotionSystems::Place.before(TransformSystems::Propagate))
            .add_systems(FixedUpdate, stepping.in_set(MotionSystems::Step))
            .add_systems(PostUpdate, systems::place_characters.in_set(MotionSystems::Place));
        HullPlugin::add_to(app);
        #[cfg(feature = "rapier")]
        pushing::plugin(app);
    }
}
