//! Worlds that move through another, and how characters get on and off them.
//!
//! A character steps in the coordinates of one world, which is all it takes for that world to carry it. The step is
//! then traced through each other world nearby, as that world saw it, so their own motion is swept as well.

use super::{
    Character, CharacterState, Mover, Stance,
    bounds::{Bounds, is_in_range},
    propulsion::limited,
    sweep::Gait,
};
use crate::{
    coords::{BlockBox, ChunkLayout, Placement},
    world::{DefaultWorld, InWorld},
};
use bevy::{ecs::system::SystemParam, math::DVec3, prelude::*};

/// Farther than this in one step, a world has been teleported, and has hit nothing on its way.
const LONGEST_SWEEP: f64 = 32.0;
/// A floor that is higher by less than this is level with the one that a character stands on.
const LEVEL: f64 = 0.001;

/// Makes a world a ship, a lift or a platform: it carries the characters and the bodies on it.
///
/// It moves through the default world, unless it has [`InWorld`], and must have the same scale.
/// The box holds all of its blocks, in its own coordinates, and is kept loaded. Outside it there is only air.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
pub struct Carrier(pub BlockBox);

impl Carrier {
    /// The most blocks that its box may span along an axis. A larger one carries only characters.
    pub const MAX_SIZE: u32 = 256;

    /// The part of its box that lies in its world, unless that is nothing or too large.
    pub(crate) fn area(&self, layout: ChunkLayout) -> Option<BlockBox> {
        let size = |area: &BlockBox| area.max().as_ivec3() - area.min().as_ivec3() + 1;
        self.0.intersection(layout.bounds()).filter(|area| size(area).max_element() <= Self::MAX_SIZE as i32)
    }
}

/// The [`Carrier`] that a character rides, in whose coordinates its [`CharacterState`] is.
///
/// It comes when the character lands on a carrier, and goes when none of the carrier's blocks is under it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
pub struct Aboard(#[entities] pub Entity);

/// Tells in which world's coordinates a character moves.
#[derive(SystemParam)]
pub struct CharacterWorlds<'w, 's> {
    characters: Query<'w, 's, (Option<&'static Aboard>, Option<&'static InWorld>), With<Character>>,
    default_world: Option<Single<'w, 's, Entity, With<DefaultWorld>>>,
}

impl CharacterWorlds<'_, '_> {
    /// The carrier that it is [`Aboard`], or else its [`InWorld`], or else the default world.
    pub fn of(&self, character: Entity) -> Option<Entity> {
        let (aboard, in_world) = self.characters.get(character).ok()?;
        aboard.map(|aboard| aboard.0).or_else(|| self.home(in_world))
    }

    pub(super) fn home(&self, in_world: Option<&InWorld>) -> Option<Entity> {
        in_world.map(|in_world| in_world.0).or(self.default_world.as_deref().copied())
    }
}

/// One world during one step.
pub(super) struct Site<'a> {
    pub world: Entity,
    /// The world that it moves through, if it is a carrier.
    pub moves_through: Option<Entity>,
    pub mover: Mover<'a>,
    pub before: Placement,
    pub now: Placement,
}

/// A character's step, in the coordinates of one [`Site`].
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub site: usize,
    pub from: DVec3,
    pub state: CharacterState,
}

/// What another world does to a step.
enum Encounter {
    /// It holds the character up, in this state.
    Holds(CharacterState),
    /// It keeps the character this far from where it was going.
    Deflects(DVec3),
}

impl Passage {
    /// Lets the step meet `home` and its carriers. It may end in another world than it began in.
    pub fn among(mut self, sites: &mut [Site], home: usize, character: &Character, seconds: f64) -> Self {
        for other in 0..sites.len() {
            let is_in_reach = other == home || sites[other].moves_through == Some(sites[home].world);
            if other == self.site || !is_in_reach {
                continue;
            }
            let Some(there) = self.seen_from(other, sites, seconds) else { continue };
            match there.trace(&mut sites[other], character) {
                Some(Encounter::Holds(state)) => return Self { state, ..there },
                Some(Encounter::Deflects(offset)) => {
                    let global = sites[other].now.vector_to_global(offset);
                    self.deflect(&mut sites[self.site], character, global);
                }
                None => {}
            }
        }
        let is_overboard = self.site != home
            && !matches!(self.state.stance, Stance::Standing | Stance::Climbing)
            && !sites[self.site].mover.solids.has_any_under(character.body(&self.state));
        if is_overboard { self.seen_from(home, sites, seconds).unwrap_or(self) } else { self }
    }

    /// The same step in another world's coordinates. None if either world's transform is broken.
    fn seen_from(&self, site: usize, sites: &[Site], seconds: f64) -> Option<Self> {
        let (here, there) = (&sites[self.site], &sites[site]);
        let as_before = |point: DVec3| there.before.to_local(here.before.to_global(point));
        let position = there.now.to_local(here.now.to_global(self.state.position));
        let (from, drift) = (as_before(self.from), position - as_before(self.state.position));
        let is_continuous = from.distance(position) <= LONGEST_SWEEP;
        let (from, drift) = if is_continuous { (from, drift / seconds) } else { (position, DVec3::ZERO) };
        let velocity = there.now.vector_to_local(here.now.vector_to_global(self.state.velocity)) + drift;
        let state = CharacterState { position, velocity: limited(velocity), ..self.state };
        (is_in_range(position) && velocity.is_finite()).then_some(Self { site, from, state })
    }

    fn trace(&self, site: &mut Site, character: &Character) -> Option<Encounter> {
        let (solids, state) = (&mut site.mover.solids, self.state);
        let start = character.body(&CharacterState { position: self.from, ..state });
        let course = start.union(character.body(&state));
        let is_near = solids.extent.is_none_or(|extent| Bounds::from(extent).overlaps(course));
        if !is_near || !solids.is_loaded(course) {
            return None;
        }
        let start = solids.way_out(start)?;
        let is_standing = state.stance == Stance::Standing;
        let gait = Gait { step_height: character.step_height, steps_anywhere: is_standing, keeps_to_edges: false };
        let travel = solids.travel(start, state.position - start.feet(), gait);
        let position = travel.body.feet();
        let velocity = DVec3::select(travel.stopped, DVec3::ZERO, state.velocity);
        let arrived = CharacterState { position, velocity, is_blocked: travel.hit_wall, ..state };

        let is_lifted = position.y - state.position.y > LEVEL;
        if (is_lifted || !is_standing) && solids.floor(travel.body).is_some() {
            let landing_speed = if is_standing { 0.0 } else { (-state.velocity.y).max(0.0) };
            let velocity = velocity.with_y(0.0);
            Some(Encounter::Holds(CharacterState { stance: Stance::Standing, velocity, landing_speed, ..arrived }))
        } else if site.moves_through.is_some() && !is_standing && solids.medium(travel.body).is_climbable {
            Some(Encounter::Holds(CharacterState { stance: Stance::Climbing, ..arrived }))
        } else {
            travel.stopped.any().then_some(Encounter::Deflects(position - state.position))
        }
    }

    fn deflect(&mut self, site: &mut Site, character: &Character, global_offset: DVec3) {
        let offset = site.now.vector_to_local(global_offset).clamp_length_max(LONGEST_SWEEP);
        site.mover.shove(character, &mut self.state, offset);
        let normal = offset.normalize_or_zero();
        self.state.velocity -= normal * self.state.velocity.dot(normal).min(0.0);
        self.state.is_blocked |= offset.with_y(0.0).length() > LEVEL;
    }
}
