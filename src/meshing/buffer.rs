//! Growing lists of packed quads.

use super::{
    face_shade::FaceShade,
    packed_shade::PackedShade,
    quad::{LONG_WORDS, LongQuad, Place, SHORT_WORDS, ShortQuad, WIDE_WORDS, WideQuad},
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

    /// [`Self::push`] for a shade that is packed already.
    #[inline(always)]
    pub fn push_packed(&mut self, place: Place, face_id: u32, shade: PackedShade) {
        let quad @ [first, second, third, _] = place.with_shade_words(face_id, shade.words);
        let length = shade.length as usize;
        if length == WIDE_WORDS {
            self.wide.push(quad);
        }
        push_if(&mut self.short, [first, second], length == SHORT_WORDS);
        push_if(&mut self.long, [first, second, third], length == LONG_WORDS);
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

/// Pushing and taking back costs less than a branch that cannot be foreseen.
#[inline(always)]
fn push_if<T>(list: &mut Vec<T>, item: T, is_kept: bool) {
    let len = list.len() + usize::from(is_kept);
    list.push(item);
    list.truncate(len);
}
