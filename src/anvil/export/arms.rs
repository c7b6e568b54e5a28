//! Fences, panes and walls. Ours join their neighbours by themselves, and Minecraft's say so in their state.

use crate::{
    access::Snapshot,
    anvil::error::Parsed,
    block::{BlockInfo, StateName},
    coords::{BlockBox, BlockPos, Face},
};

/// The ending of each family's names, with the value of a side that has an arm.
const FAMILIES: [(&str, &str); 4] = [("_fence", "true"), ("_pane", "true"), ("_bars", "true"), ("_wall", "low")];

pub(super) fn can_have(info: &BlockInfo) -> bool {
    info.boxes.iter().any(|part| part.toward.is_some())
}

/// The sides on which the block at `pos` joins a neighbour that `counts`, though its state does not say so.
pub(super) fn unstated(snapshot: &Snapshot, pos: BlockPos, counts: impl Fn(BlockPos) -> bool) -> Vec<&'static str> {
    let info = snapshot.tables.info(snapshot.grid.block(pos));
    let mut sides = Vec::new();
    // A snapshot holds the tiles within one block of its area, and a whole section can border on others.
    let reach = snapshot.area().grown(1);
    for face in Face::SIDES {
        let neighbor = pos.neighbor(face);
        if info.boxes.iter().any(|part| part.toward == Some(face))
            && BlockBox::of_tile(neighbor.tile()).intersection(reach).is_some()
            && info.joins(snapshot.tables.info(snapshot.grid.block(neighbor)))
            && counts(neighbor)
        {
            sides.push(face.compass_name());
        }
    }
    sides
}

/// A Minecraft state with arms on these sides, if it is of a family that has them.
pub(super) fn add(state: &str, sides: &[&'static str]) -> Parsed<String> {
    let mut state = StateName::parse(state)?;
    if let Some((_, joined)) = FAMILIES.into_iter().find(|&(ending, _)| state.block.ends_with(ending)) {
        for &side in sides {
            state.properties.insert(side, joined);
        }
    }
    Ok(state.to_string())
}
