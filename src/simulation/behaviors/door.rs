use crate::{
    access::{AccessError, EditVoxels},
    coords::{BlockPos, Face},
};

/// Opens or closes the block at `pos` if it has `opens: true`, and returns whether it does.
///
/// A block whose `half` is `lower` or `upper` moves together with its other half. It is an ordinary edit, so it needs
/// no plugin, and works on a client too.
pub fn open_or_close(voxels: &mut impl EditVoxels, pos: impl Into<BlockPos>) -> Result<bool, AccessError> {
    let (pos, registry) = (pos.into(), voxels.registry().clone());
    let door = registry.info(voxels.block(pos)?);
    if !door.behavior().opens {
        return Ok(false);
    }
    let other_half = match door.property("half") {
        Some("lower") => Some(pos.neighbor(Face::PosY)),
        Some("upper") => Some(pos.neighbor(Face::NegY)),
        _ => None,
    };
    let is_open = door.property_as("open").unwrap_or(false);
    for pos in other_half.into_iter().chain([pos]) {
        if let Ok(part) = voxels.block(pos)
            && registry.info(part).name() == door.name()
            && let Ok(turned) = registry.with_value(part, "open", !is_open)
        {
            voxels.set(pos, turned)?;
        }
    }
    Ok(true)
}
