//! The chunks of a `.vox` file. No count in it is trusted further than the bytes that follow.

use super::{MAGIC, scene::Pose};
use crate::prefab::{
    VoxMaterial,
    files::{Parsed, damaged},
};
use bevy::{
    math::I64Vec3,
    platform::collections::{HashMap, HashSet},
};

/// A voxel's colour index is from 1 to 255, so these are listed by that index less one.
const COLORS: usize = 255;

pub(super) struct VoxFile<'a> {
    pub models: Vec<Model<'a>>,
    pub nodes: HashMap<i32, Node>,
    pub hidden_layers: HashSet<i32>,
    pub colors: Vec<[u8; 3]>,
    pub materials: [VoxMaterial; COLORS],
}

#[derive(Clone, Copy)]
pub(super) struct Model<'a> {
    pub size: I64Vec3,
    /// Each is x, y, z and a colour index.
    pub voxels: &'a [[u8; 4]],
}

pub(super) enum Node {
    Transform {
        child: i32,
        layer: i32,
        is_hidden: bool,
        pose: Pose,
    },
    Group(Vec<i32>),
    /// Of an animation, the first model.
    Shape(Option<i32>),
}

impl<'a> VoxFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        let mut header = Fields { chunk: b"header", rest: bytes };
        header.take(MAGIC.len())?;
        let _version = header.int()?;
        let (main, mut children) = header.chunk()?;
        if main.chunk != b"MAIN" {
            return Err(damaged("its first chunk is not `MAIN`"));
        }
        let mut file = Self {
            models: Vec::new(),
            nodes: HashMap::default(),
            hidden_layers: HashSet::default(),
            colors: default_colors(),
            materials: [VoxMaterial::Diffuse; COLORS],
        };
        let mut size = None;
        while !children.rest.is_empty() {
            file.add(children.chunk()?.0, &mut size)?;
        }
        Ok(file)
    }

    /// `size` is that of the model whose voxels come next.
    fn add(&mut self, mut fields: Fields<'a>, size: &mut Option<I64Vec3>) -> Parsed<()> {
        match fields.chunk {
            b"SIZE" => {
                *size = Some(I64Vec3::new(fields.count()? as i64, fields.count()? as i64, fields.count()? as i64));
            }
            b"XYZI" => {
                let size = size.take().ok_or_else(|| damaged("an `XYZI` chunk has no `SIZE` before it"))?;
                let count = fields.count()?;
                self.models.push(Model { size, voxels: fields.quads(count)? });
            }
            b"RGBA" => {
                self.colors = fields.quads(COLORS)?.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
            }
            b"MATL" => {
                let (index, [kind]) = (fields.count()?, fields.dictionary(["_type"])?);
                if let Some(slot) = index.checked_sub(1).and_then(|index| self.materials.get_mut(index)) {
                    *slot = material(kind);
                }
            }
            b"LAYR" => {
                let layer = fields.int()?;
                if fields.is_hidden()? {
                    self.hidden_layers.insert(layer);
                }
            }
            b"nTRN" | b"nGRP" | b"nSHP" => {
                let id = fields.int()?;
                self.nodes.insert(id, fields.node()?);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Reads the little-endian fields of one chunk in order.
struct Fields<'a> {
    chunk: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    /// The content and the children of the chunk that comes next.
    fn chunk(&mut self) -> Parsed<(Self, Self)> {
        let chunk = self.take(4)?;
        let mut named = Self { chunk, rest: self.rest };
        let (content, children) = (named.count()?, named.count()?);
        let parts = (Self { chunk, rest: named.take(content)? }, Self { chunk, rest: named.take(children)? });
        self.rest = named.rest;
        Ok(parts)
    }

    /// What follows a node's id.
    fn node(&mut self) -> Parsed<Node> {
        let is_hidden = self.is_hidden()?;
        match self.chunk {
            b"nTRN" => {
                let (child, _reserved, layer, frames) = (self.int()?, self.int()?, self.int()?, self.count()?);
                let [rotation, translation] = if frames > 0 { self.dictionary(["_r", "_t"])? } else { [None; 2] };
                Ok(Node::Transform { child, layer, is_hidden, pose: Pose::parse(rotation, translation)? })
            }
            b"nGRP" => {
                let count = self.count()?;
                Ok(Node::Group(self.quads(count)?.iter().copied().map(i32::from_le_bytes).collect()))
            }
            _ => Ok(Node::Shape(if self.count()? > 0 { Some(self.int()?) } else { None })),
        }
    }

    /// Reads a dictionary of attributes.
    fn is_hidden(&mut self) -> Parsed<bool> {
        Ok(self.dictionary(["_hidden"])? == [Some("1")])
    }

    /// Reads a dictionary, and returns the values of `keys`. One that is not UTF-8 is empty.
    fn dictionary<const N: usize>(&mut self, keys: [&str; N]) -> Parsed<[Option<&'a str>; N]> {
        let mut values = [None; N];
        for _ in 0..self.count()? {
            let (key, value) = (self.string()?, self.string()?);
            if let Some(at) = keys.iter().position(|wanted| wanted.as_bytes() == key) {
                values[at] = Some(str::from_utf8(value).unwrap_or_default());
            }
        }
        Ok(values)
    }

    fn string(&mut self) -> Parsed<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    fn int(&mut self) -> Parsed<i32> {
        Ok(i32::from_le_bytes(self.quads(1)?[0]))
    }

    fn count(&mut self) -> Parsed<usize> {
        Ok(u32::from_le_bytes(self.quads(1)?[0]) as usize)
    }

    /// Groups of four bytes.
    fn quads(&mut self, count: usize) -> Parsed<&'a [[u8; 4]]> {
        Ok(self.take(count.saturating_mul(4))?.as_chunks().0)
    }

    fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        let (chunk, left) = (self.chunk.escape_ascii(), self.rest.len());
        let cut_short =
            || damaged(format!("its `{chunk}` is cut short: it asks for {count} bytes, and {left} are left"));
        self.rest.split_off(..count).ok_or_else(cut_short)
    }
}

fn material(kind: Option<&str>) -> VoxMaterial {
    match kind {
        Some("_metal") => VoxMaterial::Metal,
        Some("_glass") => VoxMaterial::Glass,
        Some("_emit") => VoxMaterial::Emit,
        Some("_media") => VoxMaterial::Media,
        _ => VoxMaterial::Diffuse,
    }
}

/// The palette of a file that has none: a cube of six levels without its black, then red, green, blue and grey at the
/// ten levels between.
fn default_colors() -> Vec<[u8; 3]> {
    let cube = (0..215_u8).map(|index| [index / 36, index / 6 % 6, index % 6].map(|step| 255 - step * 51));
    let between = || (1..15_u8).rev().filter(|step| !step.is_multiple_of(3)).map(|step| step * 17);
    let ramp = |channels: [u8; 3]| between().map(move |level| channels.map(|channel| channel * level));
    cube.chain([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].into_iter().flat_map(ramp)).collect()
}
