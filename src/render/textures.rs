//! Finds each block texture, and assembles them all into one array.

use super::{
    material::SharedBindings,
    mipmaps::Frames,
    probe::{Answer, probe},
};
use crate::block::{BlockRegistry, Tables};
use bevy::{
    asset::{AssetLoadError, AssetPath, LoadState},
    image::{CompressedImageFormats, ImageAddressMode, ImageSampler, ImageSamplerDescriptor, ImageType},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension},
    tasks::{IoTaskPool, Task, futures::check_ready},
};
use include_dir::{Dir, include_dir};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/textures");

const MISSING_FILE_ADVICE: &str = "add the file, or correct the block's `texture`";

/// Where block textures come from.
///
/// The texture `name` is the asset `FOLDER/name.png`, or else the built-in one of that name. One that
/// is missing or misfit logs an error, and is drawn in magenta and black.
#[derive(Resource, Debug)]
pub struct VoxelTextures {
    folder: String,
    is_loaded: bool,
}

impl Default for VoxelTextures {
    fn default() -> Self {
        Self::in_folder("textures")
    }
}

impl VoxelTextures {
    /// Looks in this asset folder. The default is `textures`.
    pub fn in_folder(folder: impl Into<String>) -> Self {
        Self { folder: folder.into(), is_loaded: false }
    }

    /// Whether the texture of every block so far has loaded, or has logged its error.
    pub fn is_loaded(&self) -> bool {
        self.is_loaded
    }
}

/// Where a texture is in the array.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub first_layer: u32,
    pub frames: u32,
    pub has_holes: bool,
}

impl Slot {
    const PLACEHOLDER: Self = Self { first_layer: 0, frames: 1, has_holes: false };

    pub fn is_placeholder(self) -> bool {
        self.first_layer == 0
    }
}

/// Its lists are indexed as the registry's textures are.
#[derive(Resource)]
pub(super) struct TextureArray {
    max_layers: u32,
    anisotropy: u16,
    folder: String,
    sources: Vec<Source>,
    slots: Vec<Slot>,
    is_stale: bool,
    pub revision: u64,
}

#[derive(Default)]
struct Source {
    path: String,
    /// None for the placeholder.
    frames: Option<Frames>,
    /// The frames as layers of this width, kept because large ones are slow to make.
    layers: Option<(u32, Vec<u8>)>,
    is_built_in: bool,
    probe: Option<Task<Answer>>,
    file: Option<Handle<Image>>,
    awaits_file: bool,
    is_missing: bool,
}

impl Source {
    fn new(name: &str, folder: &str, server: &AssetServer) -> Self {
        let path = format!("{folder}/{name}.png").trim_start_matches('/').to_owned();
        let built_in = BUILT_IN.get_file(format!("{name}.png")).map(|file| {
            let (kind, formats) = (ImageType::Extension("png"), CompressedImageFormats::NONE);
            let image = Image::from_buffer(file.contents(), kind, formats, true, default(), default());
            Frames::from_image(&image.expect("built-in textures are PNGs")).expect("built-in textures fit")
        });
        let is_built_in = built_in.is_some();
        let task = IoTaskPool::get().spawn(probe(server.clone(), path.clone()));
        let frames = built_in.unwrap_or_else(|| Frames::checkered(LinearRgba::gray(0.2), LinearRgba::gray(0.2)));
        Self { path, frames: Some(frames), is_built_in, probe: Some(task), ..default() }
    }

    /// Loads the file, keeps the built-in texture, or says why neither can be done.
    fn act_on(&mut self, answer: Answer, server: &AssetServer) -> Result<(), String> {
        match answer {
            Answer::Nothing | Answer::WebPage if self.is_built_in => Ok(()),
            Answer::Unusable(problem) if self.is_built_in => {
                warn!("{} does not replace the built-in texture: {problem}", self.path);
                Ok(())
            }
            Answer::WebPage => Err(format!("a web page came in its place; {MISSING_FILE_ADVICE}")),
            // A load that fails still leaves a handle, so the file is reloaded once it is mended.
            Answer::File | Answer::Nothing | Answer::Unusable(_) => self.start_loading(server),
        }
    }

    fn start_loading(&mut self, server: &AssetServer) -> Result<(), String> {
        let path = AssetPath::try_parse(&self.path).map_err(|error| error.to_string())?;
        let file: Handle<Image> = server.load(path.into_owned());
        // Bevy answers a path that it forbids with the handle of its default image.
        if matches!(file, Handle::Uuid(..)) {
            return Err(
                "it is outside the asset folder; move it, or set `AssetPlugin::unapproved_path_mode`".to_owned()
            );
        }
        (self.file, self.awaits_file) = (Some(file), true);
        Ok(())
    }

    /// The file's frames, or what is wrong with it, once that is known.
    fn poll(&mut self, server: &AssetServer, images: &Assets<Image>) -> Option<Result<Frames, String>> {
        if let Some(answer) = self.probe.as_mut().and_then(check_ready) {
            self.probe = None;
            if let Err(problem) = self.act_on(answer, server) {
                return Some(Err(problem));
            }
        }
        let file = self.file.as_ref().filter(|_| self.awaits_file)?;
        let result = match (images.get(file), server.load_state(file)) {
            (Some(image), _) => Frames::from_image(image),
            (None, LoadState::Failed(error)) => Err(format!("{error}; {}", advice_for(&error))),
            _ => return None,
        };
        (self.awaits_file, self.is_missing) = (false, !images.contains(file));
        Some(result)
    }
}

fn advice_for(error: &AssetLoadError) -> &'static str {
    match error {
        AssetLoadError::DeserializeMeta { .. } => {
            "correct its .meta file, or use `AssetMetaCheck::Never` if a web server sends a page in place of one"
        }
        _ => MISSING_FILE_ADVICE,
    }
}

impl TextureArray {
    pub fn new(max_layers: u32, is_software: bool) -> Self {
        // Anisotropic filtering is nearly free on a GPU, and most of the frame in software.
        let anisotropy = if is_software { 1 } else { 8 };
        Self {
            max_layers,
            anisotropy,
            folder: String::new(),
            sources: Vec::new(),
            slots: Vec::new(),
            is_stale: false,
            revision: 0,
        }
    }

    pub fn slot(&self, texture: u32) -> Slot {
        self.slots.get(texture as usize).copied().unwrap_or(Slot::PLACEHOLDER)
    }

    /// Whether this image is the file of some texture.
    pub fn has_file(&self, image: AssetId<Image>) -> bool {
        self.sources.iter().flat_map(|source| &source.file).any(|file| file.id() == image)
    }

    fn assemble(&mut self) -> Image {
        let placeholder = Frames::checkered(LinearRgba::rgb(1.0, 0.0, 1.0), LinearRgba::BLACK);
        let width =
            self.sources.iter().flat_map(|source| &source.frames).fold(16, |width, frames| frames.width.max(width));
        let (mut bytes, mut layers) = (placeholder.layers(width), 1);
        let place = |source: &mut Source| {
            let frames = source.frames.as_ref()?;
            if layers + frames.count() > self.max_layers {
                error_once!("{} does not fit: this GPU holds {} textures and frames", source.path, self.max_layers);
                return None;
            }
            source.layers.take_if(|(made_for, _)| *made_for != width);
            bytes.extend_from_slice(&source.layers.get_or_insert_with(|| (width, frames.layers(width))).1);
            layers += frames.count();
            Some(Slot { first_layer: layers - frames.count(), frames: frames.count(), has_holes: frames.has_holes() })
        };
        self.slots = self.sources.iter_mut().map(place).map(|slot| slot.unwrap_or(Slot::PLACEHOLDER)).collect();
        (self.is_stale, self.revision) = (false, self.revision + 1);

        let size = Extent3d { width, height: width, depth_or_array_layers: layers };
        let mut image = Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, default());
        image.data = Some(bytes);
        image.texture_descriptor.mip_level_count = width.ilog2() + 1;
        image.texture_view_descriptor =
            Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..default() });
        // Anisotropy needs linear filtering; the shader keeps texels sharp up close.
        let mut sampler =
            ImageSamplerDescriptor { anisotropy_clamp: self.anisotropy, ..ImageSamplerDescriptor::linear() };
        sampler.set_address_mode(ImageAddressMode::Repeat);
        image.sampler = ImageSampler::Descriptor(sampler);
        image
    }

    /// Starts on the textures that are new, and returns whether there were any.
    fn follow(&mut self, tables: &Tables, folder: &str, server: &AssetServer) -> bool {
        if self.folder != folder || self.sources.is_empty() {
            folder.clone_into(&mut self.folder);
            self.sources = vec![Source::default()];
        }
        let new = &tables.textures[self.sources.len()..];
        self.sources.extend(new.iter().map(|entry| Source::new(&entry.name, folder, server)));
        !new.is_empty()
    }
}

pub(super) fn load(
    (mut textures, mut array, mut shared): (ResMut<VoxelTextures>, ResMut<TextureArray>, ResMut<SharedBindings>),
    (registry, server): (Res<BlockRegistry>, Res<AssetServer>),
    mut images: ResMut<Assets<Image>>,
    mut events: MessageReader<AssetEvent<Image>>,
) {
    let tables = registry.tables();
    let has_grown = array.follow(&tables, &textures.folder, &server);
    let mut is_busy = has_grown || !textures.is_loaded;
    for event in events.read() {
        let (AssetEvent::Added { id } | AssetEvent::Modified { id }) = event else { continue };
        for source in
            array.sources.iter_mut().filter(|source| source.file.as_ref().is_some_and(|file| file.id() == *id))
        {
            // The first load is polled for; only a file that had failed is news when it is added.
            source.awaits_file |= event.is_modified(*id) || source.is_missing;
            is_busy = true;
        }
    }
    if !is_busy {
        return;
    }
    let TextureArray { sources, is_stale, .. } = &mut *array;
    for (source, entry) in sources.iter_mut().zip(&tables.textures) {
        if let Some(result) = source.poll(&server, &images) {
            let report = |problem: &String| {
                error!("block `{}` cannot use its texture {}: {problem}", entry.used_by, source.path);
            };
            (source.frames, source.layers, *is_stale) = (result.inspect_err(report).ok(), None, true);
        }
    }
    textures.is_loaded = sources.iter().all(|source| source.probe.is_none() && !source.awaits_file);
    if has_grown || (array.is_stale && textures.is_loaded) {
        // A new asset, because Bevy rewrites an old one of the same size without regard to its mipmaps.
        shared.textures = images.add(array.assemble());
        shared.replacements += 1;
    }
}
