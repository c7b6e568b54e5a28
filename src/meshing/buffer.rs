//! Growing lists of packed quads.

use super::{
    face_shade::FaceShade,
    quad::{LongQuad, Place, ShortQuad, WideQuad},
    wide_shade::WideShade,
};

/// The packed quads of one layer.
#[derive(Clone, Default, PartialEq)]
pub(super) struct QuadBuffer {
    pub wide: Vec<WideQuad>,
    pub long: Vec<LongQuad>,
    pub short: Vec<ShortQuad>,
}

impl QuadBuffer {
    /// Adds a quad in the shortest form that holds its shade.
    #[inline(always)]
    pub fn push<const PAIRS: usize>(&mut self, place: Place, face_id: u32, FaceShade(pairs): FaceShade<PAIRS>) {
        if let [sky_and_red, green_and_blue] = *pairs.as_slice()
            && let Some(colored) = WideShade::unless_white(sky_and_red, green_and_blue)
        {
            self.wide.push(place.wide(face_id, colored));
            return;
        }
        // Red stands for white.
        let shade = pairs[0];
        match place.short(face_id, shade) {
            Some(short) => self.short.push(short),
            None => self.long.push(place.long(face_id, shade)),
        }
    }

    pub fn len(&self) -> usize {
        self.wide.len() + self.long.len() + self.short.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn clear(&mut self) {
        self.wide.clear();
        self.long.clear();
        self.short.clear();
    }
}
