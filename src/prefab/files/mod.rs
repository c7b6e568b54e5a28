//! Reads and writes the files of other programs.

mod asset;
mod block_entity;
mod litematic;
mod schem;
mod schem_writer;
mod structure;
mod tags;
mod vox;

pub(super) use asset::PrefabLoader;

use super::{Prefab, PrefabError};
use crate::atomic_file::replace_file;
use bevy::math::IVec3;
use flate2::bufread::GzDecoder;
use std::{fs::File, io::Read, path::Path, sync::Arc};
use tags::Compound;

type Parsed<T> = Result<T, PrefabError>;

const MAX_BYTES: usize = 256 << 20;
const TOO_MANY_BYTES: PrefabError = PrefabError::TooLarge("a file may have 256 MiB, packed or unpacked");
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const UNKNOWN_FORMAT: &str = "it is not a .vox, .schem, .litematic or structure .nbt file of Java Edition";

impl Prefab {
    /// Reads a `.vox`, `.schem`, `.litematic` or structure `.nbt` file. Its contents tell which it is.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, PrefabError> {
        let read = || -> Parsed<Self> {
            let mut bytes = Vec::new();
            File::open(path.as_ref())?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            Self::from_bytes(&bytes)
        };
        read().map_err(|error| in_file(error, path.as_ref()))
    }

    /// [`Self::load`] for a file in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PrefabError> {
        Ok(Self::variants_from_bytes(bytes)?.swap_remove(0))
    }

    /// One prefab for each palette of a structure file that has several. Any other file gives one.
    pub fn variants_from_bytes(bytes: &[u8]) -> Result<Vec<Self>, PrefabError> {
        if bytes.len() > MAX_BYTES {
            Err(TOO_MANY_BYTES)
        } else if bytes.starts_with(vox::MAGIC) {
            Ok(vec![vox::read(bytes)?])
        } else if bytes.starts_with(&GZIP_MAGIC) {
            read_nbt(&unpack(bytes)?)
        } else {
            read_nbt(bytes)
        }
    }

    /// Writes it as a Sponge `.schem` of version 3, with its names as they are. Unset cells become structure voids.
    pub fn to_schem(&self) -> Result<Vec<u8>, PrefabError> {
        schem_writer::write(self)
    }

    /// Writes [`Self::to_schem`] to a file, which is replaced atomically.
    pub fn save_schem(&self, path: impl AsRef<Path>) -> Result<(), PrefabError> {
        let write = || -> Parsed<()> { Ok(replace_file(path.as_ref(), &self.to_schem()?)?) };
        write().map_err(|error| in_file(error, path.as_ref()))
    }

    /// Sets the cells of a box that lies inside. `entry_of` gets their numbers, with x running fastest and then z.
    fn paint_numbered(
        &mut self,
        corner: IVec3,
        size: IVec3,
        mut entry_of: impl FnMut(usize) -> Parsed<Option<u16>>,
    ) -> Parsed<()> {
        let shafts = Arc::make_mut(&mut self.shafts);
        for (x, z) in (0..size.z).flat_map(|z| (0..size.x).map(move |x| (x, z))) {
            let shaft = shafts.shaft_mut(corner.x + x, corner.z + z);
            for y in 0..size.y {
                if let Some(entry) = entry_of(cell_number(IVec3::new(x, y, z), size))? {
                    shaft.paint(corner.y + y..corner.y + y + 1, Some(entry));
                }
            }
        }
        Ok(())
    }
}

/// The order of `.schem` and `.litematic`, in a box that has passed `check_dense`.
fn cell_number(pos: IVec3, size: IVec3) -> usize {
    ((pos.y * size.z + pos.z) * size.x + pos.x) as usize
}

fn read_nbt(plain: &[u8]) -> Parsed<Vec<Prefab>> {
    let root = Compound::root(plain)?;
    let has = |name: &str| root.get(name).is_some();
    if has("Regions") {
        Ok(vec![litematic::read(&root)?])
    } else if let Some(schematic) = root.get("Schematic") {
        Ok(vec![schem::read(&schematic.compound()?)?])
    } else if has("Width") {
        Ok(vec![schem::read(&root)?])
    } else if has("blocks") || has("size") {
        structure::read(&root)
    } else {
        Err(PrefabError::Unsupported(UNKNOWN_FORMAT.to_owned()))
    }
}

fn unpack(packed: &[u8]) -> Parsed<Vec<u8>> {
    let mut plain = Vec::new();
    let unpacked = GzDecoder::new(packed).take(MAX_BYTES as u64 + 1).read_to_end(&mut plain);
    unpacked.map_err(|error| damaged(format!("its gzip stream cannot be unpacked: {error}")))?;
    if plain.len() > MAX_BYTES { Err(TOO_MANY_BYTES) } else { Ok(plain) }
}

fn damaged(cause: impl Into<String>) -> PrefabError {
    PrefabError::Damaged(cause.into())
}

fn in_file(error: PrefabError, path: &Path) -> PrefabError {
    PrefabError::InFile { path: path.to_owned(), cause: Box::new(error) }
}
