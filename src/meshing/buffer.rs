//! Growing lists of packed quads.

use super::{
    quad::{LongQuad, Place, ShortQuad},
    shade::Shade,
};

/// The packed quads of one layer.
#[derive(Clone, Default, PartialEq)]
pub(super) struct QuadBuffer {
    pub long: Vec<LongQuad>,
    pub short: Vec<ShortQuad>,
}

impl QuadBuffer {
    /// Adds a quad in the shortest form that holds its shade.
    #[inline(always)]
    pub fn push(&mut self, place: Place, face_id: u32, shade: Shade) {
        match place.short(face_id, shade) {
            Some(short) => self.short.push(short),
            None => self.long.push(place.long(face_id, shade)),
        }
    }

    pub fn len(&self) -> usize {
        self.long.len() + self.short.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn clear(&mut self) {
        self.long.clear();
        self.short.clear();
    }
}
