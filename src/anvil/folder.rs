//! Finds the region files of a world.

use crate::coords::ColumnPos;
use std::path::{Path, PathBuf};

/// One of a Minecraft world's dimensions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dimension {
    /// The Overworld.
    #[default]
    Overworld,
    /// The Nether.
    Nether,
    /// The End.
    End,
    /// A dimension from a data pack or mod, named `namespace:name`.
    Custom(String),
}

impl Dimension {
    /// Where a world keeps this dimension's regions: as it has since 26.1 if that folder exists, else as before.
    pub(super) fn region_folder(&self, world: &Path) -> PathBuf {
        let (name, old_folder) = match self {
            Self::Overworld => ("minecraft:overworld", Some("")),
            Self::Nether => ("minecraft:the_nether", Some("DIM-1")),
            Self::End => ("minecraft:the_end", Some("DIM1")),
            Self::Custom(name) => (name.as_str(), None),
        };
        let (namespace, name) = name.split_once(':').unwrap_or(("minecraft", name));
        let new = world.join("dimensions").join(namespace).join(name).join("region");
        old_folder.filter(|_| !new.is_dir()).map_or(new, |folder| world.join(folder).join("region"))
    }
}

/// The position of a region, counted in regions of 32×32 columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RegionPos(pub i32, pub i32);

impl RegionPos {
    pub fn of(column: ColumnPos) -> Self {
        Self(column.x >> 5, column.z >> 5)
    }

    pub fn from_path(path: &Path) -> Option<Self> {
        let (x, z) = path.file_name()?.to_str()?.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
        let number = |text: &str| text.parse::<i32>().ok().filter(|number| number.unsigned_abs() < 1 << 20);
        Some(Self(number(x)?, number(z)?))
    }

    pub fn path_in(self, folder: &Path) -> PathBuf {
        folder.join(format!("r.{}.{}.mca", self.0, self.1))
    }

    /// In the order of their slots in the file.
    pub fn columns(self) -> impl Iterator<Item = ColumnPos> {
        ColumnPos::new(self.0 * 32, self.1 * 32).square(32)
    }

    pub fn all_in(folder: &Path) -> Vec<Self> {
        folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| Self::from_path(&entry.path())).collect()
    }
}
