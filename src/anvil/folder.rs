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

const BUILT_IN: [Dimension; 3] = [Dimension::Overworld, Dimension::Nether, Dimension::End];

impl Dimension {
    /// Where a world has this dimension's regions. The layout of 26.1 wins if both exist.
    pub(super) fn folder_to_read(&self, world: &Path) -> PathBuf {
        let new = world.join(self.new_folder());
        if new.is_dir() { new } else { world.join(self.old_folder()) }
    }

    /// Where the game will look for this dimension's regions, even if it has none yet.
    pub(super) fn folder_to_write(&self, world: &Path) -> PathBuf {
        let has_new_layout = BUILT_IN.iter().any(|dimension| world.join(dimension.new_home()).is_dir());
        world.join(if has_new_layout { self.new_folder() } else { self.old_folder() })
    }

    /// The first dimension that has region files. A server may keep each in a world of its own.
    pub(super) fn first_in(world: &Path) -> Self {
        let mut custom = Vec::new();
        for namespace in folder_names(&world.join("dimensions")) {
            let names = folder_names(&world.join("dimensions").join(&namespace));
            custom.extend(names.iter().map(|name| Self::Custom(format!("{namespace}:{name}"))));
        }
        let has_regions = |dimension: &Self| !RegionPos::all_in(&dimension.folder_to_read(world)).is_empty();
        BUILT_IN.into_iter().chain(custom).find(has_regions).unwrap_or_default()
    }

    /// Whether the path of a `region` folder shows that it is this dimension's.
    pub(super) fn owns(&self, folder: &Path) -> bool {
        folder.ends_with(self.new_folder()) || folder.ends_with(self.old_folder())
    }

    /// What the game calls it, as `namespace:name`.
    pub(super) fn id(&self) -> String {
        let (namespace, name) = self.id_parts();
        format!("{namespace}:{name}")
    }

    fn id_parts(&self) -> (&str, &str) {
        match self {
            Self::Overworld => ("minecraft", "overworld"),
            Self::Nether => ("minecraft", "the_nether"),
            Self::End => ("minecraft", "the_end"),
            Self::Custom(name) => name.split_once(':').unwrap_or(("minecraft", name.as_str())),
        }
    }

    fn new_home(&self) -> PathBuf {
        let (namespace, name) = self.id_parts();
        Path::new("dimensions").join(namespace).join(name)
    }

    /// From 26.1.
    fn new_folder(&self) -> PathBuf {
        self.new_home().join("region")
    }

    fn old_folder(&self) -> PathBuf {
        match self {
            Self::Overworld => PathBuf::from("region"),
            Self::Nether => Path::new("DIM-1").join("region"),
            Self::End => Path::new("DIM1").join("region"),
            Self::Custom(_) => self.new_folder(),
        }
    }
}

/// Sorted, so that the choice among them is the same on every system.
fn folder_names(parent: &Path) -> Vec<String> {
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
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
