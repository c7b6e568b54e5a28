//! All the light of a tile. Block light takes one array while it is white, and one for each colour otherwise.

use super::{
    ARC_HEADER, CellMask, Channel,
    light::{LEVEL_BITS, Light, LightRows, LightTile},
};
use crate::coords::{TILE_CELLS, TILE_ROWS, cell_x, row_of};
use core::ops::Index;
use std::sync::{Arc, OnceLock};

/// Every channel of light for a tile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct TileLight {
    sky: LightTile,
    block: BlockLight,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum BlockLight {
    White(LightTile),
    /// The three are never all equal, so equal light has one form.
    Colored(Arc<Colors>),
}

#[derive(Debug)]
struct Colors {
    /// Those that are equal share their memory.
    rgb: [LightTile; 3],
    /// Worked out when it is asked for, which few but exports do.
    brightest: OnceLock<LightTile>,
}

impl TileLight {
    /// With white block light.
    pub fn new(sky: LightTile, block: LightTile) -> Self {
        Self { sky, block: BlockLight::White(block) }
    }

    pub fn from_fn(mut light_at: impl FnMut(usize) -> Light) -> Self {
        let mut channels: [LightRows; 4] = [[0; TILE_ROWS]; 4];
        for cell in 0..TILE_CELLS {
            let light = light_at(cell);
            for (rows, level) in channels.iter_mut().zip([light.sky(), light.red(), light.green(), light.blue()]) {
                rows[row_of(cell)] |= u64::from(level) << (cell_x(cell) * LEVEL_BITS);
            }
        }
        let [sky, red, green, blue] = channels.each_ref().map(LightTile::from_rows);
        Self { sky, block: BlockLight::new([red, green, blue]) }
    }

    #[inline]
    pub fn get(&self, cell: usize) -> Light {
        let block = match &self.block {
            BlockLight::White(levels) => [levels.get(cell); 3],
            BlockLight::Colored(colors) => colors.rgb.each_ref().map(|levels| levels.get(cell)),
        };
        Light::colored(self.sky.get(cell), block)
    }

    /// Whether red, green and blue differ in any cell.
    #[inline(always)]
    pub fn is_colored(&self) -> bool {
        matches!(self.block, BlockLight::Colored(_))
    }

    /// Whether every cell has the same white light.
    #[inline(always)]
    pub fn is_uniform(&self) -> bool {
        matches!(self, Self { sky: LightTile::Uniform(_), block: BlockLight::White(LightTile::Uniform(_)) })
    }

    /// Replaces one channel. [`Channel::Block`] replaces all three colours.
    #[inline]
    pub fn set(&mut self, channel: Channel, levels: LightTile) {
        match channel {
            Channel::Sky => self.sky = levels,
            Channel::Block => self.block = BlockLight::White(levels),
            color => self.set_color(color, levels),
        }
    }

    fn set_color(&mut self, color: Channel, levels: LightTile) {
        let mut rgb = core::mem::take(&mut self.block).into_rgb();
        rgb[color_index(color)] = levels;
        self.block = BlockLight::new(rgb);
    }

    /// Takes in the result of a join that made `after` out of `before`, and keeps what others have brightened since.
    pub fn brighten(&mut self, channel: Channel, before: &LightTile, after: LightTile) {
        if channel == Channel::Block && self.is_colored() {
            for color in Channel::COLORS {
                self.brighten(color, before, after.clone());
            }
            return;
        }
        let current = &self[channel];
        let merged = if current == before { after } else { current.brightest(&after) };
        self.set(channel, merged);
    }

    /// The cells at which any channel differs.
    pub fn difference(&self, other: &Self) -> CellMask {
        let of_blocks: &[Channel] =
            if self.is_colored() || other.is_colored() { &Channel::COLORS } else { &[Channel::Block] };
        let of_sky = self.sky.difference(&other.sky);
        of_blocks.iter().fold(of_sky, |cells, &channel| cells | self[channel].difference(&other[channel]))
    }

    pub fn heap_bytes(&self) -> usize {
        let of_blocks = match &self.block {
            BlockLight::White(levels) => levels.heap_bytes(),
            BlockLight::Colored(colors) => colors.heap_bytes(),
        };
        self.sky.heap_bytes() + of_blocks
    }
}

impl Index<Channel> for TileLight {
    type Output = LightTile;

    #[inline(always)]
    fn index(&self, channel: Channel) -> &LightTile {
        match (channel, &self.block) {
            (Channel::Sky, _) => &self.sky,
            (_, BlockLight::White(levels)) => levels,
            (Channel::Block, BlockLight::Colored(colors)) => colors.brightest(),
            (color, BlockLight::Colored(colors)) => &colors.rgb[color_index(color)],
        }
    }
}

#[inline(always)]
fn color_index(color: Channel) -> usize {
    color as usize - Channel::Red as usize
}

impl BlockLight {
    fn new([red, green, blue]: [LightTile; 3]) -> Self {
        if red == green && red == blue {
            return Self::White(red);
        }
        let green = if green == red { red.clone() } else { green };
        let blue = [&red, &green].into_iter().find(|other| **other == blue).cloned().unwrap_or(blue);
        Self::Colored(Arc::new(Colors { rgb: [red, green, blue], brightest: OnceLock::new() }))
    }

    /// Moves the colours out unless they are shared, since each clone costs two atomic writes.
    fn into_rgb(self) -> [LightTile; 3] {
        match self {
            Self::White(levels) => [levels.clone(), levels.clone(), levels],
            Self::Colored(colors) => Arc::try_unwrap(colors).map_or_else(|shared| shared.rgb.clone(), |own| own.rgb),
        }
    }
}

impl Default for BlockLight {
    fn default() -> Self {
        Self::White(LightTile::default())
    }
}

impl Colors {
    #[cold]
    fn brightest(&self) -> &LightTile {
        let [red, green, blue] = &self.rgb;
        self.brightest.get_or_init(|| red.brightest(green).brightest(blue))
    }

    /// What it takes inside an `Arc`.
    fn heap_bytes(&self) -> usize {
        let distinct = self.rgb.iter().enumerate().filter(|&(index, levels)| !self.rgb[..index].contains(levels));
        let stored = distinct.map(|(_, levels)| levels).chain(self.brightest.get());
        ARC_HEADER + size_of::<Self>() + stored.map(LightTile::heap_bytes).sum::<usize>()
    }
}

impl PartialEq for Colors {
    fn eq(&self, other: &Self) -> bool {
        self.rgb == other.rgb
    }
}

impl Eq for Colors {}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_levels(rng: &mut fastrand::Rng) -> LightTile {
        LightTile::from_rows(&core::array::from_fn(|_| rng.u64(..)))
    }

    #[test]
    fn white_light_takes_the_memory_of_two_channels_however_it_came_about() {
        assert_eq!(size_of::<TileLight>(), size_of::<[LightTile; 2]>());
        let levels = random_levels(&mut fastrand::Rng::with_seed(1));
        let mut light = TileLight::default();
        for color in Channel::COLORS {
            light.set(color, levels.clone());
            assert_eq!(light.is_colored(), color != Channel::Blue);
            assert!(light.heap_bytes() < 2 * levels.heap_bytes(), "equal colours are stored twice");
        }
        assert_eq!(light.heap_bytes(), levels.heap_bytes());
        assert_eq!(light, TileLight::new(LightTile::default(), levels));
    }

    #[test]
    fn a_white_join_brightens_each_colour_that_came_meanwhile() {
        let mut rng = fastrand::Rng::with_seed(2);
        let [before, red, white] = [(); 3].map(|()| random_levels(&mut rng));
        let mut light = TileLight::new(LightTile::default(), before.clone());
        light.brighten(Channel::Red, &before, before.brightest(&red));
        light.brighten(Channel::Block, &before, before.brightest(&white));
        let expected = TileLight::from_fn(|cell| {
            let white = before.get(cell).max(white.get(cell));
            Light::colored(0, [white.max(red.get(cell)), white, white])
        });
        assert_eq!(light, expected);
        assert!((0..TILE_CELLS).all(|cell| light[Channel::Block].get(cell) == light.get(cell).block()));
    }
}
