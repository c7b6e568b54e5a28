//! Reads the schematics of Litematica.

use super::{
    Parsed, block_entity, damaged,
    tags::{Compound, Tag},
};
use crate::{
    coords::BlockBox,
    prefab::{Prefab, PrefabError, blueprint::check_dense},
};
use bevy::math::{I64Vec3, IVec3};
use std::sync::Arc;

const MAX_REGIONS: usize = 4096;
const FEWEST_BITS: usize = 2;
const LONG_BITS: usize = u64::BITS as usize;

/// One box of blocks. Its numbers are wide, since a file may state any.
struct Region<'a> {
    tags: Compound<'a>,
    corner: I64Vec3,
    size: I64Vec3,
}

pub(super) fn read(root: &Compound) -> Parsed<Prefab> {
    let listed = root.need("Regions")?.compound()?;
    if listed.tags().len() > MAX_REGIONS {
        return Err(PrefabError::TooLarge("a .litematic may have 4,096 regions"));
    }
    let regions = listed.tags().iter().map(|&tag| Region::new(tag).map_err(|error| within(error, tag)));
    let regions = regions.collect::<Parsed<Vec<_>>>()?;
    let low = regions.iter().map(|region| region.corner).reduce(I64Vec3::min);
    let end = regions.iter().map(|region| region.corner + region.size).reduce(I64Vec3::max);
    let (low, end) = low.zip(end).ok_or_else(|| damaged("`Regions` is empty"))?;

    let offset = low.clamp(IVec3::MIN.as_i64vec3(), IVec3::MAX.as_i64vec3()).as_ivec3();
    let mut prefab = Prefab::of_declared_size(end - low)?.with_offset(offset);
    // Each lies within the prefab, so its volume cannot overflow.
    check_dense(regions.iter().map(|region| region.size.element_product() as u64).sum())?;
    for (region, &tag) in regions.iter().zip(listed.tags()) {
        region.write_to(&mut prefab, (region.corner - low).as_ivec3()).map_err(|error| within(error, tag))?;
    }
    Ok(prefab)
}

impl<'a> Region<'a> {
    fn new(tag: Tag<'a>) -> Parsed<Self> {
        let tags = tag.compound()?;
        let (position, size) = (tags.need("Position")?.vector()?, tags.need("Size")?.vector()?);
        if size.cmpeq(IVec3::ZERO).any() {
            return Err(damaged("`Size` has a side of 0"));
        }
        // A negative side reaches back from the position. The cells still run upwards.
        let corner = position.as_i64vec3() + (size.as_i64vec3() + 1).min(I64Vec3::ZERO);
        Ok(Self { tags, corner, size: size.as_i64vec3().abs() })
    }

    fn write_to(&self, prefab: &mut Prefab, corner: IVec3) -> Parsed<()> {
        let mut entries = Vec::new();
        for entry in self.tags.need("BlockStatePalette")?.list()? {
            entries.push(Arc::make_mut(&mut prefab.palette).entry(&entry.compound()?.state()?)?);
        }
        let bits = FEWEST_BITS.max(entries.len().next_power_of_two().ilog2() as usize);
        let (longs, cells) = (self.tags.need("BlockStates")?.longs()?, self.size.element_product() as usize);
        let (needed, found) = ((cells * bits).div_ceil(LONG_BITS), longs.len());
        if found < needed {
            return Err(damaged(format!("its size asks for {needed} longs, but `BlockStates` has {found}")));
        }
        let size = self.size.as_ivec3();
        prefab.paint_numbered(corner, size, |cell| {
            let index = unpack(longs, bits, cell);
            let lacking = || damaged(format!("`BlockStates` has the index {index}, which `BlockStatePalette` lacks"));
            entries.get(index).copied().ok_or_else(lacking)
        })?;

        prefab.drop_entities(BlockBox::new(corner, corner + size - 1));
        let Some(listed) = self.tags.get("TileEntities") else { return Ok(()) };
        for entity in listed.list()? {
            block_entity::read(prefab, corner.saturating_add(entity.vector()?), None, &entity.compound()?)?;
        }
        Ok(())
    }
}

/// An index may go on in the next long.
fn unpack(longs: &[[u8; 8]], bits: usize, cell: usize) -> usize {
    let (first, shift) = (cell * bits / LONG_BITS, cell * bits % LONG_BITS);
    let long = |at: usize| u128::from(longs.get(at).copied().map_or(0, u64::from_be_bytes));
    let both = long(first) | (long(first + 1) << LONG_BITS);
    (both >> shift) as usize & ((1 << bits) - 1)
}

fn within(error: PrefabError, region: Tag) -> PrefabError {
    match error {
        PrefabError::Damaged(cause) => damaged(format!("region `{:.80}`: {cause}", region.name())),
        other => other,
    }
}
