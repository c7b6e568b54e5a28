//! A block entity to and from NBT. Minecraft's tags become an [`NbtData`], and a game's components go in one tag.

use super::{
    Parsed, damaged,
    tags::{Compound, Tag, Writer},
};
use crate::{
    access::BlockEntityData,
    prefab::{NbtData, Prefab, PrefabError},
};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The `Id` of an entity that has no [`NbtData`].
const OWN_ID: &str = "bevy_strata:entity";
/// [`Components`] as RON. It is a byte array, because a string ends at 64 KiB.
const COMPONENTS: &str = "bevy_strata:components";
/// What the formats add to an entity's own tags.
const FRAMING: [&str; 7] = ["Id", "id", "Pos", "x", "y", "z", COMPONENTS];
const MAX_BYTES: usize = 2 << 20;
const MAX_ID_BYTES: usize = 1024;
const TOO_LARGE: PrefabError = PrefabError::TooLarge("a block entity may have 2 MiB of tags, and an id of 1,024 bytes");

#[derive(PartialEq, Serialize, Deserialize)]
struct Components {
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    /// Each type path, with its value in RON.
    others: Vec<(String, String)>,
}

impl Components {
    fn of(data: &BlockEntityData) -> Self {
        let Transform { translation, rotation, scale } = data.transform();
        let others = data.components().filter(|&(path, _)| path != NbtData::type_path());
        Self {
            translation: translation.to_array(),
            rotation: rotation.to_array(),
            scale: scale.to_array(),
            others: others.map(|(path, text)| (path.to_owned(), text.to_owned())).collect(),
        }
    }

    fn none() -> Self {
        Self::of(&BlockEntityData::default())
    }

    fn read(tag: Tag) -> Parsed<Self> {
        ron::de::from_bytes(tag.bytes()?).map_err(|error| damaged(format!("`{COMPONENTS}` cannot be read: {error}")))
    }

    fn into_data(self) -> BlockEntityData {
        let (translation, scale) = (Vec3::from_array(self.translation), Vec3::from_array(self.scale));
        let transform = Transform { translation, rotation: Quat::from_array(self.rotation), scale };
        BlockEntityData::new(self.others).with_transform(transform)
    }
}

/// Adds the entity that has these `tags`. Its `id` may lie beside them instead of among them.
pub(super) fn read(prefab: &mut Prefab, pos: IVec3, id: Option<Tag>, tags: &Compound) -> Parsed<()> {
    let id = match id {
        Some(id) => id.text()?.into_owned(),
        None => tags.get("id").map(Tag::text).transpose()?.unwrap_or_default().into_owned(),
    };
    let mut components = tags.get(COMPONENTS).map_or_else(|| Ok(Components::none()), Components::read)?;
    if id != OWN_ID {
        let mut own = Writer(Vec::new());
        own.begin("");
        tags.tags().iter().filter(|tag| !FRAMING.contains(&&*tag.name())).for_each(|&tag| own.copy(tag));
        own.end();
        if own.0.len() > MAX_BYTES || id.len() > MAX_ID_BYTES {
            return Err(TOO_LARGE);
        }
        components.others.push((NbtData::type_path().to_owned(), to_ron(&NbtData { id, bytes: own.0 })));
    }
    prefab.attach_copy(pos, components.into_data()).map_err(|error| damaged(format!("the block entity at {error}")))
}

/// Writes one item of a `.schem`'s `BlockEntities`.
pub(super) fn write(out: &mut Writer, pos: IVec3, data: &BlockEntityData) -> Parsed<()> {
    let nbt = NbtData::of(data);
    let id = nbt.as_ref().map_or(OWN_ID, NbtData::id);
    if id.len() > MAX_ID_BYTES {
        return Err(TOO_LARGE);
    }
    out.vector("Pos", pos);
    out.text("Id", id);
    out.begin("Data");
    if let Some(nbt) = &nbt {
        Compound::root(nbt.bytes())?.tags().iter().for_each(|&tag| out.copy(tag));
    }
    let components = Components::of(data);
    if components != Components::none() {
        out.bytes(COMPONENTS, to_ron(&components).as_bytes());
    }
    out.end();
    out.end();
    Ok(())
}

fn to_ron(value: &impl Serialize) -> String {
    ron::to_string(value).expect("it holds only texts and numbers")
}
