//! Sorts the quads of a pose into what the mesher's passes draw.

use super::{
    FaceCover, FaceDef, Form, Layer, ModelFace, ModelQuad,
    bake::Baker,
    definition::Style,
    panel::{Panel, PanelKey},
    pose::Pose,
    variants::{Choice, Variant},
};
use crate::coords::Face;
use bevy::platform::collections::HashMap;

/// How far a quad is moved off an earlier one with the same corners, in blocks.
const OVERLAY_LIFT: f32 = 1.0 / 1024.0;

/// How a state is drawn. Faces are numbered as in the draft.
pub(super) struct Figure {
    pub form: Form,
    pub choices: Vec<Choice>,
    /// What it covers of each side of its cell, whichever variants are picked.
    pub covers: [FaceCover; 6],
}

/// What the quads of one state have in common.
pub(super) struct Paint<'a> {
    pub block: &'a str,
    pub style: &'a Style,
    pub layer: Layer,
}

/// A face that is not in the draft yet.
struct Piece {
    def: FaceDef,
    face: ModelFace,
    cover: Option<(Face, FaceCover)>,
    /// The side of a cube that it can be.
    whole_side: Option<Face>,
    repeats: bool,
}

/// The variants of a part, each with its weight.
type Part = Vec<(u32, Vec<Piece>)>;
/// How many panels lie in each place.
type Stacks = HashMap<PanelKey, u32>;

impl Baker<'_> {
    pub fn figure(&mut self, pose: &Pose, paint: &Paint) -> Figure {
        let (mut fixed, mut parts) = self.cut(pose, paint);
        let covers = Face::ALL.map(|side| {
            let of_part =
                |part: &Part| part.iter().map(|(_, pieces)| cover_of(pieces, side)).reduce(FaceCover::intersection);
            parts.iter().filter_map(of_part).fold(cover_of(&fixed, side), FaceCover::union)
        });
        let is_cube = |pieces: &[Piece]| {
            let has_side = |side: Face| pieces.iter().any(|piece| piece.whole_side == Some(side));
            pose.may_be_cube && Face::ALL.into_iter().all(has_side)
        };

        let mut choices = Vec::new();
        let mut sides = None;
        if is_cube(&fixed) && fixed.iter().all(|piece| piece.whole_side.is_none() || piece.repeats) {
            sides = Some(self.take_sides(&mut fixed));
        } else if is_cube(&fixed) {
            // Its sides cannot be merged, so they are drawn as those of a cube with variants are.
            parts.insert(0, vec![(1, core::mem::take(&mut fixed))]);
        }
        if sides.is_none()
            && let Some(index) = parts.iter().position(|part| part.iter().all(|(_, pieces)| is_cube(pieces)))
        {
            let choice = self.choice(parts.remove(index), true);
            sides = choice.variants[0].sides.map(|sides| sides.map(|number| self.draft.use_face_again(number)));
            choices.push(choice);
        }
        let form = match sides {
            Some(sides) => {
                parts.extend((!fixed.is_empty()).then(|| vec![(1, fixed)]));
                Form::Cube(sides)
            }
            None if fixed.is_empty() && parts.is_empty() => Form::Empty,
            None => Form::Model(self.use_faces(fixed)),
        };
        choices.extend(parts.into_iter().map(|part| self.choice(part, false)));
        Figure { form, choices, covers }
    }

    /// The pieces that are drawn everywhere, and the parts that have several variants.
    fn cut(&mut self, pose: &Pose, paint: &Paint) -> (Vec<Piece>, Vec<Part>) {
        let (mut fixed, mut parts, mut stacks) = (Vec::<Piece>::new(), Vec::new(), Stacks::new());
        for variants in &pose.model.parts {
            let mut part = Part::new();
            let mut raised: Vec<(PanelKey, u32)> = Vec::new();
            for variant in variants {
                let mut own = Stacks::new();
                let mut pieces = Vec::new();
                for quad in variant.quads.iter() {
                    self.cut_quad(quad, paint, &mut pieces, |key| {
                        let height = own.entry(key).or_insert_with(|| stacks.get(&key).copied().unwrap_or(0));
                        *height += 1;
                        *height - 1
                    });
                }
                part.push((variant.weight, pieces));
                raised.extend(own);
            }
            // The variants of one part are never drawn together, so they do not lift each other.
            for (key, height) in raised {
                let stack = stacks.entry(key).or_insert(height);
                *stack = height.max(*stack);
            }
            if part.len() == 1 {
                fixed.extend(part.remove(0).1);
            } else if part.iter().any(|(_, pieces)| !pieces.is_empty()) {
                parts.push(part);
            }
        }
        (fixed, parts)
    }

    /// `stack` adds a panel to its place, and says how many were there before.
    fn cut_quad(
        &mut self,
        quad: &ModelQuad,
        paint: &Paint,
        pieces: &mut Vec<Piece>,
        mut stack: impl FnMut(PanelKey) -> u32,
    ) {
        let layer = quad.layer.unwrap_or(paint.layer);
        let of_block = || paint.style.texture_on(Face::nearest(quad.normal()), paint.block);
        let texture = self.texture(quad.texture.as_deref().unwrap_or_else(of_block), paint.block);
        let can_cover = !quad.two_sided && quad.toward.is_none() && layer == paint.layer;

        let mut front = quad.clone();
        front.emission = quad.emission.max(paint.style.emission.unwrap_or_default().brightest());
        if let Some(color) = paint.style.color {
            front.multiply_color(color.0);
        }
        // The GPU drops the backs of opaque faces.
        let needs_back = quad.two_sided && layer == Layer::Opaque;
        front.two_sided &= !needs_back;
        let back = needs_back.then(|| front.clone().reversed());
        for quad in [front].iter().chain(&back) {
            for panel in Panel::cut_from(quad) {
                let below = stack(panel.key());
                pieces.push(Piece {
                    def: panel.lifted(below as f32 * OVERLAY_LIFT).face_def(quad, texture),
                    face: panel.model_face(quad, layer),
                    cover: panel.cover().filter(|_| can_cover),
                    whole_side: panel.whole_side().filter(|_| can_cover && below == 0),
                    repeats: panel.repeats(),
                });
            }
        }
    }

    fn choice(&mut self, part: Part, is_cube: bool) -> Choice {
        let variant = |(weight, mut pieces): (u32, Vec<Piece>)| {
            let sides = is_cube.then(|| self.take_sides(&mut pieces));
            Variant { weight, sides, faces: self.use_faces(pieces) }
        };
        Choice::new(part.into_iter().map(variant).collect())
    }

    fn take_sides(&mut self, pieces: &mut Vec<Piece>) -> [u32; 6] {
        Face::ALL.map(|side| {
            let index = pieces.iter().position(|piece| piece.whole_side == Some(side)).expect("it is a cube");
            self.draft.use_face(pieces.remove(index).def)
        })
    }

    fn use_faces(&mut self, pieces: Vec<Piece>) -> Vec<ModelFace> {
        pieces.into_iter().map(|piece| ModelFace { id: self.draft.use_face(piece.def), ..piece.face }).collect()
    }
}

fn cover_of(pieces: &[Piece], side: Face) -> FaceCover {
    let on_side = pieces.iter().filter_map(|piece| piece.cover).filter(|(face, _)| *face == side);
    on_side.fold(FaceCover::default(), |all, (_, cover)| all.union(cover))
}
