//! Pictures of blocks for an interface, drawn in tasks.

use super::painter::{Painter, Swatches};
use crate::{
    block::{Biome, Block, BlockRegistry, Tables},
    schedule::spawn_task,
};
use bevy::{
    asset::uuid::Uuid,
    platform::collections::HashSet,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    tasks::{Task, futures::check_ready},
};
use std::collections::VecDeque;

/// The high half of every icon's asset id. The low half says which icon it is.
const ID_PREFIX: u64 = 0x9b3e_51c7_2d84_4f06;
/// It bounds the work of one frame, and leaves the task pool to the terrain.
const MOST_TASKS: usize = 32;
/// Up to this size a pixel is the mean of 4×4 samples, and past it of 2×2.
const SMALL_SIZE: u32 = 128;

/// Which picture to get from [`BlockIcons`]. A [`Block`] converts into one that is 64 pixels wide, in `plains`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Icon {
    block: Block,
    biome: Biome,
    size: u32,
}

impl Icon {
    /// The greatest width, in pixels.
    pub const MAX_SIZE: u32 = 1024;

    /// That of a block, 64 pixels wide and in `plains`.
    pub fn new(block: Block) -> Self {
        Self { block, biome: Biome::default(), size: 64 }
    }

    /// Sets the width and the height in pixels, which are kept from 1 to [`Self::MAX_SIZE`].
    pub fn with_size(self, pixels: u32) -> Self {
        Self { size: pixels.clamp(1, Self::MAX_SIZE), ..self }
    }

    /// Tints it with the colours of this biome.
    pub fn with_biome(self, biome: Biome) -> Self {
        Self { biome, ..self }
    }

    /// It follows from the icon alone, so that it can be handed out before there is an image, or a renderer.
    fn handle(self) -> Handle<Image> {
        let which = (u64::from(self.size) << 32) | ((self.biome.index() as u64) << 16) | self.block.index() as u64;
        Uuid::from_u64_pair(ID_PREFIX, which).into()
    }

    fn draw(self, tables: &Tables, swatches: &Swatches) -> Image {
        let painter = Painter::new(tables, swatches, self.block, self.biome);
        let pixels = painter.paint(&painter.portrait(), self.size, if self.size <= SMALL_SIZE { 4 } else { 2 });
        let bytes = pixels.into_iter().flat_map(|pixel| Srgba::from(pixel).to_u8_array()).collect();
        let size = Extent3d { width: self.size, height: self.size, depth_or_array_layers: 1 };
        Image::new(size, TextureDimension::D2, bytes, TextureFormat::Rgba8UnormSrgb, default())
    }
}

impl From<Block> for Icon {
    fn from(block: Block) -> Self {
        Self::new(block)
    }
}

/// Images of blocks on a transparent ground, which no light or time of day changes.
/// See [the manual](crate::manual::props#icons).
#[derive(Resource, Default)]
pub struct BlockIcons {
    wanted: HashSet<Icon>,
    waiting: VecDeque<Icon>,
    drawing: Vec<(Icon, Task<Image>)>,
    /// Their images have yet to be removed.
    dropped: Vec<Icon>,
    /// Whether blocks or textures have changed since the oldest icon was begun.
    is_stale: bool,
}

impl BlockIcons {
    /// The image of an icon. It is there a few frames after it is first asked for, and from then on follows its block
    /// and its textures. Asking again is cheap, and gives the same handle.
    pub fn get(&mut self, icon: impl Into<Icon>) -> Handle<Image> {
        let icon = icon.into();
        if self.wanted.insert(icon) {
            self.waiting.push_back(icon);
        }
        icon.handle()
    }

    /// Whether every icon so far shows the blocks and textures of the latest update.
    pub fn is_drawn(&self) -> bool {
        self.waiting.is_empty() && self.drawing.is_empty() && !self.is_stale
    }

    /// Frees all images. A handle shows nothing until its icon is asked for again.
    pub fn clear(&mut self) {
        self.dropped.extend(self.wanted.drain());
        self.waiting.clear();
        self.drawing.clear();
    }
}

pub(super) fn draw(
    mut icons: ResMut<BlockIcons>,
    (registry, swatches): (Res<BlockRegistry>, Res<Swatches>),
    mut images: ResMut<Assets<Image>>,
) -> Result {
    if icons.is_drawn() && icons.dropped.is_empty() && !swatches.is_changed() {
        return Ok(());
    }
    let icons = &mut *icons;
    for icon in icons.dropped.drain(..) {
        images.remove(&icon.handle());
    }
    for (icon, mut task) in core::mem::take(&mut icons.drawing) {
        let Some(image) = check_ready(&mut task) else {
            icons.drawing.push((icon, task));
            continue;
        };
        // Most changes leave most icons as they were, and those need no upload.
        if images.get(&icon.handle()).is_none_or(|old| old.data != image.data) {
            images.insert(&icon.handle(), image)?;
        }
    }

    // A round is finished before the next begins, so that a texture which changes in every frame starves no icon.
    icons.is_stale |= swatches.is_changed();
    if icons.is_stale && icons.waiting.is_empty() && icons.drawing.is_empty() {
        icons.waiting.extend(icons.wanted.iter().copied());
        icons.is_stale = false;
    }
    while icons.drawing.len() < MOST_TASKS
        && let Some(icon) = icons.waiting.pop_front()
    {
        let (tables, swatches) = (registry.tables(), Swatches::clone(&swatches));
        icons.drawing.push((icon, spawn_task(async move { icon.draw(&tables, &swatches) })));
    }
    Ok(())
}
