//! Reads a texture with its animation and its maps.

use super::{
    PackProblem,
    animation::{Reel, Timeline},
    coverage::Coverage,
    files::Files,
    name::Kind,
    picture::Picture,
    work::Allowance,
};
use std::sync::Arc;
#[cfg(feature = "render")]
use {super::maps::Maps, crate::render::TextureSet};

/// What follows a texture's name in those of its normal, specular and emissive map.
pub(super) const MAP_ENDINGS: [&str; 3] = ["_n", "_s", "_e"];

/// What models need to know of a texture.
pub(super) struct Summary {
    pub name: Arc<str>,
    pub coverage: Coverage,
}

pub(super) struct Texture {
    pub summary: Summary,
    /// With a checksum of the files that they come from.
    #[cfg(feature = "render")]
    pub images: Option<(TextureSet, u32)>,
    /// The animations and maps that it has to do without.
    pub problems: Vec<PackProblem>,
}

struct Reader<'a> {
    files: &'a Files,
    texels: &'a Allowance,
    checksum: crc32fast::Hasher,
    problems: Vec<PackProblem>,
}

/// The colour is decoded even without images, since its alpha decides whether a block lets light through.
pub(super) fn read(files: &Files, name: &str, texels: &Allowance, with_images: bool) -> Result<Texture, PackProblem> {
    let mut reader = Reader { files, texels, checksum: crc32fast::Hasher::new(), problems: Vec::new() };
    let color = reader.reel(name, None)?;
    Ok(Texture {
        summary: Summary { name: name.into(), coverage: Coverage::of(&color) },
        #[cfg(feature = "render")]
        images: if with_images { Some(reader.images(name, color)?) } else { None },
        problems: reader.problems,
    })
}

impl Reader<'_> {
    /// A map with no animation of its own plays like its texture, if the two have the same shape.
    fn reel(&mut self, name: &str, texture: Option<&Reel>) -> Result<Reel, PackProblem> {
        let (files, texels) = (self.files, self.texels);
        let picture = files.read(Kind::Texture, name, |bytes| {
            self.checksum.update(name.as_bytes());
            self.checksum.update(bytes);
            Picture::decode(bytes, texels)
        })?;
        if !files.has(Kind::Animation, name) {
            let is_alike = |other: &&Reel| {
                other.picture.width as u64 * picture.height as u64 == other.picture.height as u64 * picture.width as u64
                    && picture.width.is_multiple_of(other.timeline.columns)
                    && picture.height.is_multiple_of(other.timeline.rows)
            };
            let timeline = texture.filter(is_alike).map_or_else(Timeline::still, |other| other.timeline.clone());
            return Ok(Reel { picture, timeline });
        }
        let parsed = files.read(Kind::Animation, name, |bytes| {
            self.checksum.update(bytes);
            Timeline::parse(bytes, &picture)
        });
        let timeline = parsed.unwrap_or_else(|problem| {
            self.problems.push(problem);
            Timeline::first_square(&picture)
        });
        Ok(Reel { picture, timeline })
    }

    #[cfg(feature = "render")]
    fn images(&mut self, name: &str, color: Reel) -> Result<(TextureSet, u32), PackProblem> {
        let [normal, specular, emissive] = MAP_ENDINGS.map(|ending| {
            let name = [name, ending].concat();
            let reel = self.files.has(Kind::Texture, &name).then(|| self.reel(&name, Some(&color)))?;
            reel.map_err(|problem| self.problems.push(problem)).ok()
        });
        let frames = Maps { color, normal, specular, emissive }.play(self.texels);
        let frames = frames.map_err(|cause| self.files.problem(Kind::Texture, name, cause))?;
        Ok((frames.into_set(), self.checksum.clone().finalize()))
    }
}
