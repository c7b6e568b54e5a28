//! Reads the files of Minecraft's structure blocks.

use super::{
    Parsed, block_entity, damaged,
    tags::{Compound, Tag},
};
use crate::prefab::{Prefab, PrefabError, PrefabState, palette::Palette};
use std::sync::Arc;

const MAX_PALETTES: usize = 256;

/// One prefab for each palette. They share their cells.
pub(super) fn read(root: &Compound) -> Parsed<Vec<Prefab>> {
    let mut prefab = Prefab::new(root.need("size")?.vector()?)?;
    let palettes = palettes(root)?;
    let shortest = palettes.iter().map(|palette| palette.states().len()).min();
    let entries = shortest.ok_or_else(|| damaged("`palettes` is empty"))?;
    for block in root.need("blocks")?.list()? {
        let block = block.compound()?;
        let (pos, state) = (block.need("pos")?.vector()?, block.need("state")?.int()?);
        if !prefab.area().contains(pos) {
            return Err(damaged(format!("a block has the `pos` {pos}, outside the `size` {}", prefab.size())));
        }
        let entry = u16::try_from(state).ok().filter(|&entry| usize::from(entry) < entries);
        let entry =
            entry.ok_or_else(|| damaged(format!("a block has the `state` {state}, which the palette lacks")))?;
        Arc::make_mut(&mut prefab.shafts).shaft_mut(pos.x, pos.z).paint(pos.y..pos.y + 1, Some(entry));
        if let Some(tags) = block.get("nbt") {
            block_entity::read(&mut prefab, pos, None, &tags.compound()?)?;
        }
    }
    let with_palette = |palette: Palette| {
        let mut variant = prefab.clone();
        variant.palette = Arc::new(palette);
        variant
    };
    Ok(palettes.into_iter().map(with_palette).collect())
}

fn palettes(root: &Compound) -> Parsed<Vec<Palette>> {
    let Some(listed) = root.get("palettes") else { return Ok(vec![palette(root.need("palette")?)?]) };
    let listed = listed.list()?;
    if listed.len() > MAX_PALETTES {
        return Err(PrefabError::TooLarge("a structure may have 256 palettes"));
    }
    listed.map(palette).collect()
}

fn palette(listed: Tag) -> Parsed<Palette> {
    let mut palette = Palette::default();
    for entry in listed.list()? {
        palette.push(PrefabState::parse(&entry.compound()?.state()?)?)?;
    }
    Ok(palette)
}
