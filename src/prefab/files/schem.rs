//! Reads Sponge schematics, versions 1 to 3.

use super::{Parsed, block_entity, damaged, tags::Compound};
use crate::prefab::{Prefab, PrefabError, blueprint::check_dense, palette::TOO_MANY_STATES};
use bevy::math::IVec3;
use std::sync::Arc;

pub(super) const NEWEST_VERSION: i32 = 3;
/// Set in each byte of an index but its last. The other seven bits are digits, the lowest first.
pub(super) const MORE: u8 = 0x80;

pub(super) fn read(root: &Compound) -> Parsed<Prefab> {
    let version = version(root)?;
    let side = |name: &str| root.need(name)?.unsigned();
    let mut prefab =
        Prefab::new((side("Width")?, side("Height")?, side("Length")?))?.with_offset(offset(root, version)?);
    if version < NEWEST_VERSION {
        read_blocks(&mut prefab, root, "BlockData")?;
        read_entities(&mut prefab, root, version)?;
    } else if let Some(blocks) = root.get("Blocks") {
        let blocks = blocks.compound()?;
        read_blocks(&mut prefab, &blocks, "Data")?;
        read_entities(&mut prefab, &blocks, version)?;
    }
    Ok(prefab)
}

fn version(root: &Compound) -> Parsed<i32> {
    if root.get("Version").is_none() && root.get("Materials").is_some() {
        let fix = "it is an MCEdit .schematic, with numbered blocks; load it in WorldEdit, and save it as .schem";
        return Err(PrefabError::Unsupported(fix.to_owned()));
    }
    match root.need("Version")?.int()? {
        version @ 1..=NEWEST_VERSION => Ok(version),
        other => Err(PrefabError::Unsupported(format!("it is a .schem of version {other}; save it as version 2 or 3"))),
    }
}

/// Before version 3, `Offset` is where the build stood, and WorldEdit keeps its own. Converted files still have that.
fn offset(root: &Compound, version: i32) -> Parsed<IVec3> {
    let metadata = root.get("Metadata").map(|tag| tag.compound()).transpose()?;
    match (metadata.filter(|metadata| metadata.get("WEOffsetX").is_some()), root.get("Offset")) {
        (Some(metadata), _) => metadata.vector(["WEOffsetX", "WEOffsetY", "WEOffsetZ"]),
        (None, Some(offset)) if version == NEWEST_VERSION => offset.vector(),
        _ => Ok(IVec3::ZERO),
    }
}

fn read_blocks(prefab: &mut Prefab, blocks: &Compound, data_name: &str) -> Parsed<()> {
    let indices = indices(blocks.need(data_name)?.bytes()?, prefab.area().volume(), data_name)?;
    // The outer None is a gap in the file's numbers, and the inner a structure void.
    let mut entries: Vec<Option<Option<u16>>> = Vec::new();
    for tag in blocks.need("Palette")?.compound()?.tags() {
        let index = usize::from(u16::try_from(tag.int()?).map_err(|_| TOO_MANY_STATES)?);
        entries.resize(entries.len().max(index + 1), None);
        if entries[index].replace(Arc::make_mut(&mut prefab.palette).entry(&tag.name())?).is_some() {
            return Err(damaged(format!("`Palette` has two states with the index {index}")));
        }
    }
    prefab.paint_numbered(IVec3::ZERO, prefab.size(), |cell| {
        let index = indices[cell];
        let entry = entries.get(usize::from(index)).copied().flatten();
        entry.ok_or_else(|| damaged(format!("`{data_name}` has the index {index}, which `Palette` lacks")))
    })
}

/// The palette index of every cell.
fn indices(data: &[u8], cells: u64, data_name: &str) -> Parsed<Vec<u16>> {
    let count = data.iter().filter(|&&byte| byte & MORE == 0).count();
    if count as u64 != cells {
        return Err(damaged(format!("its size asks for {cells} blocks, but `{data_name}` has {count}")));
    }
    let mut indices = Vec::with_capacity(check_dense(cells)?);
    for digits in data.split_inclusive(|&byte| byte & MORE == 0).take(count) {
        let index = digits
            .iter()
            .rev()
            .try_fold(0_u16, |index, &digit| Some(index.checked_mul(MORE.into())? | u16::from(digit & !MORE)));
        indices.push(index.ok_or_else(|| damaged(format!("`{data_name}` has an index above 65,535")))?);
    }
    Ok(indices)
}

fn read_entities(prefab: &mut Prefab, blocks: &Compound, version: i32) -> Parsed<()> {
    let Some(listed) = blocks.get("BlockEntities").or(blocks.get("TileEntities")) else { return Ok(()) };
    for entity in listed.list()? {
        let entity = entity.compound()?;
        // Converted files keep the tags beside the position, as version 2 does.
        let data = entity.get("Data").filter(|_| version == NEWEST_VERSION).and_then(|tag| tag.compound().ok());
        block_entity::read(prefab, entity.need("Pos")?.vector()?, entity.get("Id"), data.as_ref().unwrap_or(&entity))?;
    }
    Ok(())
}
