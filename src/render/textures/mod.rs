//! Finds each block texture and its maps, and assembles them all into one array.
//!
//! A `set` says where a texture's images are, and a `source` fetches each. A task bakes them into `cells`, and another
//! paints the cells of all textures into the `atlas`, where the `layout` puts them.

mod allowance;
mod atlas;
mod cells;
mod layout;
mod paths;
mod set;
mod source;
mod swatch;
mod texture;

pub(super) use atlas::Slot;
pub use set::{TextureImage, TextureSet};
pub(super) use swatch::Swatch;

use super::material::SharedBindings;
use crate::{
    block::{BlockRegistry, PendingBlocks, Tables, TextureEntry},
    schedule::spawn_task,
};
use allowance::Allowance;
use atlas::{Atlas, Gpu, Shown, assemble};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
    tasks::{Task, futures::check_ready},
};
use cells::MAX_TEXELS;
use core::panic::{RefUnwindSafe, UnwindSafe};
use texture::Texture;

/// Tasks get copies of images. Once a frame has copied this much, the other textures wait for the next.
const COPIED_BYTES_PER_FRAME: usize = 8 << 20;
/// The registry's first texture is the placeholder, which has no images.
const FIRST_NAMED: usize = Tables::PLACEHOLDER_TEXTURE as usize + 1;

/// Where block textures come from. See [the manual](crate::manual::materials).
///
/// The texture `name` is what was [inserted](Self::insert) under that name, or else the asset `FOLDER/name.png`, or
/// else the built-in one. One that is missing or misfit logs an error, and is drawn in magenta and black.
#[derive(Resource, Debug)]
pub struct VoxelTextures {
    folder: String,
    supplied: HashMap<String, TextureSet>,
    is_loaded: bool,
}

// Release 0.1 promises these, which its asset handles do not pass on.
impl UnwindSafe for VoxelTextures {}
impl RefUnwindSafe for VoxelTextures {}
impl Unpin for VoxelTextures {}

impl Default for VoxelTextures {
    fn default() -> Self {
        Self::in_folder("textures")
    }
}

impl VoxelTextures {
    /// Looks in this asset folder, which may name an asset source. The default is `textures`.
    pub fn in_folder(folder: impl Into<String>) -> Self {
        Self { folder: folder.into(), supplied: HashMap::new(), is_loaded: false }
    }

    /// Supplies the texture `name`, in place of its file or of an earlier one. It is read once a block uses it.
    pub fn insert(&mut self, name: impl Into<String>, texture: TextureSet) {
        self.supplied.insert(name.into(), texture);
        self.is_loaded = false;
    }

    /// Takes back what was inserted, so that the texture is its file again.
    pub fn remove(&mut self, name: &str) -> Option<TextureSet> {
        let removed = self.supplied.remove(name);
        self.is_loaded &= removed.is_none();
        removed
    }

    /// The asset path of the file for `name`, such as `textures/gems/ruby.png` for `gems:ruby`.
    pub fn path_of(&self, name: &str) -> String {
        paths::portable(&self.folder, name)
    }

    /// Whether the texture of every block so far has loaded, or has logged its error.
    pub fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    fn set_for(&self, entry: &TextureEntry) -> TextureSet {
        let supplied = self.supplied.get(&*entry.name).cloned();
        supplied.unwrap_or_else(|| TextureSet::new(&*entry.name)).or_maps_of(&entry.options)
    }
}

#[derive(Resource)]
pub(super) struct TextureArray {
    gpu: Gpu,
    allowance: Allowance,
    folder: String,
    /// [`Tables::definitions`] when the textures were last described.
    definitions: u64,
    /// Those of the registry, from [`FIRST_NAMED`] on.
    textures: Vec<Texture>,
    /// Whether any of the work below is left.
    is_busy: bool,
    /// Whether a texture shows something else than the array has.
    is_stale: bool,
    /// Whether the array is worth making again before all textures have loaded.
    has_new_previews: bool,
    assembling: Option<Task<Atlas>>,
    /// Indexed as the registry's textures are. The newest may have none yet.
    slots: Vec<Slot>,
    pub is_packed: bool,
    pub has_maps: bool,
    /// Counts the changes to what [`Self::slot`] and [`Self::frame_seconds`] give.
    pub revision: u64,
}

impl TextureArray {
    pub fn new(max_layers: u32, is_software: bool) -> Self {
        // Anisotropic filtering is nearly free on a GPU, and most of the frame in software.
        let anisotropy = if is_software { 1 } else { 8 };
        Self {
            gpu: Gpu { max_layers, anisotropy },
            // Old cells stay until their replacements are baked.
            allowance: Allowance::new(2 * MAX_TEXELS),
            folder: String::new(),
            definitions: 0,
            textures: Vec::new(),
            is_busy: true,
            is_stale: false,
            has_new_previews: false,
            assembling: None,
            slots: Vec::new(),
            is_packed: false,
            has_maps: false,
            revision: 0,
        }
    }

    pub fn slot(&self, texture: u32) -> Slot {
        self.slots.get(texture as usize).copied().unwrap_or(Slot::PENDING)
    }

    /// What code has asked for.
    pub fn frame_seconds(&self, texture: u32) -> Option<f32> {
        self.textures.get((texture as usize).checked_sub(FIRST_NAMED)?)?.set.frame_seconds
    }

    /// Whether some texture is read from this image.
    pub fn has_file(&self, image: AssetId<Image>) -> bool {
        self.textures.iter().any(|texture| texture.has_asset(image))
    }

    /// Starts over on the textures whose description has changed.
    fn describe_again(&mut self, tables: &Tables, wanted: &VoxelTextures, server: &AssetServer) {
        for (texture, entry) in self.textures.iter_mut().zip(&tables.textures[FIRST_NAMED..]) {
            let set = wanted.set_for(entry);
            if set != texture.set || self.folder != wanted.folder {
                *texture = Texture::new(set, texture.shown.clone(), &wanted.folder, server);
                self.is_busy = true;
            }
        }
        self.folder.clone_from(&wanted.folder);
        self.definitions = tables.definitions;
    }

    fn start_new(&mut self, tables: &Tables, wanted: &VoxelTextures, server: &AssetServer) {
        for entry in &tables.textures[FIRST_NAMED + self.textures.len()..] {
            let set = wanted.set_for(entry);
            let preview = Texture::preview(&set, &self.allowance);
            self.has_new_previews |= matches!(preview, Shown::Cells(_));
            self.textures.push(Texture::new(set, preview, &wanted.folder, server));
            self.is_busy = true;
        }
    }

    fn follow_assets<'a>(&mut self, events: impl Iterator<Item = &'a AssetEvent<Image>>) {
        let (mut added, mut modified) = (HashSet::new(), HashSet::new());
        for event in events {
            match *event {
                AssetEvent::Added { id } => _ = added.insert(id),
                AssetEvent::Modified { id } => _ = modified.insert(id),
                _ => {}
            }
        }
        if added.is_empty() && modified.is_empty() {
            return;
        }
        for texture in &mut self.textures {
            // The first load is polled for; only an image that had been missing is news when it is added.
            texture.follow_assets(|id, was_missing| modified.contains(&id) || (was_missing && added.contains(&id)));
            self.is_busy |= !texture.is_loaded();
        }
    }

    /// Moves each texture on, and returns whether all have loaded.
    fn bake(&mut self, tables: &Tables, server: &AssetServer, images: &Assets<Image>) -> bool {
        let (mut copied, mut are_loaded) = (0, true);
        for (texture, entry) in self.textures.iter_mut().zip(&tables.textures[FIRST_NAMED..]) {
            self.is_stale |= texture.finish_baking(entry);
            if copied < COPIED_BYTES_PER_FRAME {
                copied += texture.start_baking(server, images, &self.allowance);
            }
            are_loaded &= texture.is_loaded();
        }
        are_loaded
    }

    fn shown(&self) -> Vec<Shown> {
        [Shown::Placeholder].into_iter().chain(self.textures.iter().map(|texture| texture.shown.clone())).collect()
    }

    /// The array, when a new one is ready. It starts on the next if that is due.
    fn next_atlas(&mut self, are_loaded: bool) -> Option<Atlas> {
        // The first is made at once, since materials need one. It holds nothing but built-in textures.
        if self.slots.is_empty() {
            self.has_new_previews = false;
            return Some(assemble(&self.shown(), self.gpu));
        }
        let finished = self.assembling.as_mut().and_then(check_ready);
        if finished.is_some() {
            self.assembling = None;
        }
        if self.assembling.is_none() && (self.has_new_previews || (self.is_stale && are_loaded)) {
            let (shown, gpu) = (self.shown(), self.gpu);
            self.assembling = Some(spawn_task(async move { assemble(&shown, gpu) }));
            (self.is_stale, self.has_new_previews) = (false, false);
        }
        finished
    }
}

pub(super) fn load(
    (mut wanted, mut array, mut shared): (ResMut<VoxelTextures>, ResMut<TextureArray>, ResMut<SharedBindings>),
    (registry, server, pending): (Res<BlockRegistry>, Res<AssetServer>, Option<Res<PendingBlocks>>),
    mut images: ResMut<Assets<Image>>,
    mut events: MessageReader<AssetEvent<Image>>,
) {
    let tables = registry.tables();
    if wanted.is_changed() || array.definitions != tables.definitions {
        array.describe_again(&tables, &wanted, &server);
    }
    array.start_new(&tables, &wanted, &server);
    array.follow_assets(events.read());
    if !array.is_busy && wanted.is_loaded {
        return;
    }
    // What is pending may bring textures, so none is reported missing before then.
    let are_loaded = pending.is_none_or(|pending| pending.is_empty()) && array.bake(&tables, &server, &images);
    if let Some(Atlas { image, is_packed, slots, first_excess }) = array.next_atlas(are_loaded) {
        if let Some(excess) = first_excess {
            let name = &tables.textures[excess].name;
            error!(
                "texture `{name}` does not fit: all textures, maps and frames may have {MAX_TEXELS} texels together; \
                 use fewer or smaller ones"
            );
        }
        array.has_maps = slots.iter().any(|slot| slot.makeup.has_relief || slot.makeup.has_finish);
        array.slots = slots;
        array.is_packed = is_packed;
        array.revision += 1;
        // A new asset, because Bevy rewrites an old one of the same size without regard to its mipmaps.
        shared.textures = images.add(image);
        shared.replacements += 1;
    }
    array.is_busy = !are_loaded || array.is_stale || array.assembling.is_some();
    wanted.is_loaded = !array.is_busy;
}
