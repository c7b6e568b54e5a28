//! The cells of one patch of the horizon.

use super::{
    Palette,
    bits::{Coder, Decoder, Encoder, Numbers},
    grid::code_grid,
};
use crate::{
    block::{Biome, Block, BlockError, BlockRegistry},
    generation::{Surface, Survey},
    replication::{error::ProtocolError, protocol::Heights},
};
use serde::{Deserialize, Serialize};

const SIDE: usize = Survey::SIDE as usize;
const CELLS: usize = SIDE * SIDE;

#[derive(Serialize, Deserialize)]
struct Packed {
    covers: Vec<Option<Cover>>,
    coded: Vec<u8>,
}

/// A surface without its height.
#[derive(Serialize, Deserialize)]
struct Cover {
    block: String,
    fluid: Option<(i32, String)>,
    biome: String,
}

pub fn encode_patch(cells: &[Option<Surface>], heights: Heights, registry: &BlockRegistry) -> Vec<u8> {
    let mut covers = Palette::default();
    let cover_of = |cell: &Option<Surface>| covers.number(cell.map(|top| (top.block, top.fluid, top.biome))) as u16;
    let mut numbers: Vec<_> = cells.iter().map(cover_of).collect();
    let level_of = |surface: Surface| surface.y.saturating_sub(heights.floor).clamp(0, heights.count as i32 - 1) as u16;
    let mut levels: Vec<_> = cells.iter().map(|cell| cell.map_or(0, level_of)).collect();
    let mut encoder = Encoder::new();
    code(&mut encoder, &mut numbers, &mut levels);

    let name = |block: Block| registry.info(block).state().to_owned();
    let named = |(block, fluid, biome): (Block, Option<(i32, Block)>, Biome)| Cover {
        block: name(block),
        fluid: fluid.map(|(y, fluid)| (y, name(fluid))),
        biome: registry.biome_name(biome).to_string(),
    };
    let covers = covers.entries.into_iter().map(|cover| cover.map(named)).collect();
    postcard::to_stdvec(&Packed { covers, coded: encoder.finish() }).expect("it is plain data")
}

pub fn decode_patch(
    bytes: &[u8],
    heights: Heights,
    registry: &BlockRegistry,
) -> Result<Vec<Option<Surface>>, ProtocolError> {
    let packed: Packed = postcard::from_bytes(bytes).map_err(ProtocolError::malformed)?;
    let (mut numbers, mut levels) = (vec![0; CELLS], vec![0; CELLS]);
    let mut decoder = Decoder::new(&packed.coded);
    code(&mut decoder, &mut numbers, &mut levels);
    let are_named = packed.covers.len() <= CELLS && numbers.iter().all(|&it| usize::from(it) < packed.covers.len());
    if !decoder.is_exact() || !are_named || levels.iter().any(|&level| u32::from(level) >= heights.count) {
        return Err(ProtocolError::malformed("a patch's cells do not fit its world or its names"));
    }

    let look_up = |cover: &Cover| -> Result<Surface, BlockError> {
        let ground = Surface::new(0, registry.get_or_keep(&cover.block)?).in_biome(registry.biome(&cover.biome)?);
        let Some((y, fluid)) = &cover.fluid else { return Ok(ground) };
        Ok(ground.under_fluid((*y).clamp(heights.floor, heights.range().end - 1), registry.get_or_keep(fluid)?))
    };
    let covers: Result<Vec<_>, _> = packed.covers.iter().map(|cover| cover.as_ref().map(look_up).transpose()).collect();
    let covers = covers.map_err(ProtocolError::malformed)?;
    let surface_of = |(number, level): (u16, u16)| {
        let mut surface = covers[usize::from(number)]?;
        surface.y = heights.floor + i32::from(level);
        Some(surface)
    };
    Ok(numbers.into_iter().zip(levels).map(surface_of).collect())
}

/// Each level is coded as its difference from the mean of those to its west and north.
fn code(coder: &mut impl Coder, numbers: &mut [u16], levels: &mut [u16]) {
    code_grid::<SIDE>(coder, numbers);
    let mut differences = Numbers::NEW;
    for cell in 0..CELLS {
        let north = cell.checked_sub(SIDE).map(|near| levels[near]);
        let west = if cell.is_multiple_of(SIDE) { north.unwrap_or(0) } else { levels[cell - 1] };
        let guess = west.midpoint(north.unwrap_or(west));
        let difference = unfold(differences.code(coder, fold(levels[cell].wrapping_sub(guess) as i16)));
        levels[cell] = guess.wrapping_add_signed(difference);
    }
}

/// Numbers 0, -1, 1, -2 and so on from 0 up.
fn fold(number: i16) -> u16 {
    ((number << 1) ^ (number >> 15)) as u16
}

fn unfold(folded: u16) -> i16 {
    (folded >> 1) as i16 ^ -((folded & 1) as i16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_comes_back_and_one_cut_short_is_refused() {
        let (registry, heights) = (BlockRegistry::default(), Heights::of(-64..320));
        let [stone, sand, water] = ["stone", "sand", "water"].map(|name| registry.get(name).unwrap());
        let desert = registry.biome("desert").unwrap();
        let mut rng = fastrand::Rng::with_seed(4);
        let cell = |_| match rng.u8(..3) {
            0 => None,
            1 => Some(Surface::new(rng.i32(-64..320), stone)),
            _ => Some(Surface::new(rng.i32(-64..60), sand).under_fluid(63, water).in_biome(desert)),
        };
        let cells: Vec<_> = (0..CELLS).map(cell).collect();
        let bytes = encode_patch(&cells, heights, &registry);
        assert_eq!(decode_patch(&bytes, heights, &registry), Ok(cells));
        assert!((0..bytes.len()).all(|length| decode_patch(&bytes[..length], heights, &registry).is_err()));
        assert!(decode_patch(&bytes, Heights::of(-64..0), &registry).is_err());
    }
}
