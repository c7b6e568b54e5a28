//! One colour for each block, as on a map.

use super::painter::{Painter, Swatches, Viewpoint};
use crate::block::{Biome, Block, BlockRegistry};
use bevy::{platform::collections::HashMap, prelude::*};
use std::sync::{Arc, PoisonError, RwLock};

/// Along each side of a block: one for each texel of most textures.
const SAMPLES: u32 = 16;

/// The colour of each block as it is seen from far above, without light.
/// See [the manual](crate::manual::props#map-colours).
///
/// The resource changes whenever a colour may have. A clone is cheap, and lets a task draw a map.
#[derive(Resource, Clone)]
pub struct MapColors {
    registry: BlockRegistry,
    swatches: Swatches,
    known: Arc<RwLock<HashMap<(Block, Biome), LinearRgba>>>,
}

impl FromWorld for MapColors {
    fn from_world(ecs: &mut World) -> Self {
        let registry = ecs.get_resource::<BlockRegistry>().cloned().unwrap_or_default();
        Self { registry, swatches: default(), known: default() }
    }
}

impl MapColors {
    /// The mean colour of a block's top in a biome. Alpha is how much of what lies below it hides.
    ///
    /// A block that has no top, such as a flower, gives the mean of its side.
    pub fn get(&self, block: Block, biome: Biome) -> Color {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner).get(&(block, biome)).copied();
        if let Some(color) = known {
            return color.into();
        }
        let color = self.measure(block, biome);
        self.known.write().unwrap_or_else(PoisonError::into_inner).insert((block, biome), color);
        color.into()
    }

    fn measure(&self, block: Block, biome: Biome) -> LinearRgba {
        let tables = self.registry.tables();
        let painter = Painter::new(&tables, &self.swatches, block, biome);
        let top = painter.paint(&Viewpoint::top(), 1, SAMPLES)[0];
        if top.alpha > 0.0 {
            return top;
        }
        let mut side = painter.portrait();
        side.is_shaded = false;
        painter.paint(&side, 1, SAMPLES)[0]
    }
}

pub(super) fn start_over(registry: Res<BlockRegistry>, swatches: Res<Swatches>, mut colors: ResMut<MapColors>) {
    if swatches.is_changed() || registry.is_changed() {
        let (registry, swatches) = (BlockRegistry::clone(&registry), Swatches::clone(&swatches));
        *colors = MapColors { registry, swatches, known: default() };
    }
}
