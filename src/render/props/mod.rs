//! Blocks outside the world: models, outlines, cracks, icons and map colours.
//!
//! All but outlines start from the `pieces` of a block, which are rows of the same table of faces that terrain reads.
//! Models and cracks make a `mesh` of them for the GPU. Icons and map colours have the `painter` draw them on the CPU.

mod cracks;
mod edges;
mod icons;
mod map;
mod material;
mod mesh;
mod model;
mod on_block;
mod outline;
mod painter;
mod pieces;

pub use cracks::{BlockCracks, CrackTexture};
pub use icons::{BlockIcons, Icon};
pub use map::MapColors;
pub use model::{BlockModel, ModelBiome};
pub use on_block::OnBlock;
pub use outline::BlockOutline;

use super::DrawSystems;
use crate::{
    block::BlockRegistry,
    origin::OriginSystems,
    replication::ReplicationSystems,
    schedule::{VoxelSystems, VoxelUpdate},
};
use bevy::{camera::visibility::VisibilitySystems, prelude::*};

/// What a game's systems may ask for in any app, so that a server can share them with its client.
pub(super) fn plugin(app: &mut App) {
    let follow = (painter::follow_textures, map::start_over).chain().run_if(resource_exists::<BlockRegistry>);
    app.init_resource::<painter::Swatches>()
        .init_resource::<BlockIcons>()
        .init_resource::<MapColors>()
        .init_resource::<CrackTexture>()
        .register_type::<BlockModel>()
        .register_type::<ModelBiome>()
        .register_type::<OnBlock>()
        .register_type::<BlockOutline>()
        .register_type::<BlockCracks>()
        .register_type::<CrackTexture>()
        .add_systems(
            VoxelUpdate,
            follow.in_set(VoxelSystems::Render).after(DrawSystems::Prepare).before(DrawSystems::AssignMaterials),
        );
}

/// What needs a renderer.
pub(super) fn drawing_plugin(app: &mut App) {
    let update = (
        material::renew,
        model::assign_meshes,
        model::match_extra_layers,
        model::measure_light,
        outline::fit,
        cracks::fit,
        icons::draw,
    );
    let place = on_block::place
        .after(TransformSystems::Propagate)
        .after(OriginSystems)
        .before(ReplicationSystems::Send)
        .before(VisibilitySystems::CheckVisibility);
    app.add_plugins((material::plugin, cracks::plugin))
        .add_observer(model::clear)
        .add_observer(outline::clear)
        .add_observer(cracks::clear)
        .add_systems(VoxelUpdate, update.chain().in_set(DrawSystems::Props))
        .add_systems(PostUpdate, place.run_if(any_with_component::<OnBlock>));
}
