//! How the properties of a state follow a turn or a mirror. They go by their words, so a game's blocks need no table.

use super::Orientation;
use crate::{
    block::{BlockError, StateName},
    coords::Face,
};

/// In the order in which two are named together, as in `north_south` and `south_east`.
const COMPASS: [Face; 4] = [Face::NegZ, Face::PosZ, Face::PosX, Face::NegX];
/// The values of `rotation`, clockwise from south.
const ROTATIONS: i32 = 16;

impl Orientation {
    /// The state that a block has afterwards, such as `stairs[facing=east]` for `stairs[facing=north]`.
    ///
    /// A property that `state` leaves out stays out, so give it in full.
    pub fn state(self, state: &str) -> Result<String, BlockError> {
        let StateName { block, properties } = StateName::parse(state)?;
        let turned: Vec<_> = properties.iter().map(|(key, value)| (self.words(key), self.value(key, value))).collect();
        let properties = turned.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        Ok(StateName { block, properties }.to_string())
    }

    fn value(self, key: &str, value: &str) -> String {
        let swaps_axes = self.quarter_turns() % 2 == 1;
        match (key, value, value.parse::<i32>()) {
            ("axis", "x", _) if swaps_axes => "z".to_owned(),
            ("axis", "z", _) if swaps_axes => "x".to_owned(),
            ("rotation", _, Ok(steps @ 0..ROTATIONS)) => {
                let steps = if self.is_mirrored() { -steps } else { steps };
                (steps + self.quarter_turns() * ROTATIONS / 4).rem_euclid(ROTATIONS).to_string()
            }
            _ => self.words(value),
        }
    }

    /// Turns each of the words that underscores join.
    fn words(self, text: &str) -> String {
        let mut words: Vec<&str> = text.split('_').map(|word| self.word(word)).collect();
        if words.iter().all(|word| compass_index(word).is_some()) {
            words.sort_by_key(|word| compass_index(word));
        }
        words.join("_")
    }

    fn word(self, word: &str) -> &str {
        match (word, compass_index(word)) {
            (_, Some(index)) => self.face(COMPASS[index]).compass_name(),
            ("left", _) if self.is_mirrored() => "right",
            ("right", _) if self.is_mirrored() => "left",
            _ => word,
        }
    }
}

fn compass_index(word: &str) -> Option<usize> {
    COMPASS.iter().position(|face| face.compass_name() == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A state, the same after a quarter turn, and the same with east and west swapped.
    const CASES: [[&str; 3]; 11] = [
        [
            "a[facing=west,half=top,shape=inner_left]",
            "a[facing=north,half=top,shape=inner_left]",
            "a[facing=east,half=top,shape=inner_right]",
        ],
        ["a[facing=north,hinge=right]", "a[facing=east,hinge=right]", "a[facing=north,hinge=left]"],
        ["a[facing=up]", "a[facing=up]", "a[facing=up]"],
        ["a[axis=x]", "a[axis=z]", "a[axis=x]"],
        ["a[east=low,north=tall,up=true]", "a[east=tall,south=low,up=true]", "a[north=tall,up=true,west=low]"],
        ["a[rotation=13]", "a[rotation=1]", "a[rotation=3]"],
        ["a[shape=north_south]", "a[shape=east_west]", "a[shape=north_south]"],
        ["a[shape=south_west]", "a[shape=north_west]", "a[shape=south_east]"],
        ["a[shape=ascending_east]", "a[shape=ascending_south]", "a[shape=ascending_west]"],
        ["a[orientation=west_up]", "a[orientation=north_up]", "a[orientation=east_up]"],
        ["north_left[age=3]", "north_left[age=3]", "north_left[age=3]"],
    ];

    #[test]
    fn each_kind_of_property_turns_and_mirrors() {
        for [state, turned, mirrored] in CASES {
            assert_eq!(Orientation::turned(1).state(state).unwrap(), turned);
            assert_eq!(Orientation::MIRROR_X.state(state).unwrap(), mirrored);
        }
    }

    #[test]
    fn two_orientations_do_to_a_state_what_their_product_does() {
        for state in CASES.into_iter().flatten() {
            for first in Orientation::ALL {
                for second in Orientation::ALL {
                    let in_steps = second.state(&first.state(state).unwrap()).unwrap();
                    assert_eq!(in_steps, first.then(second).state(state).unwrap());
                }
            }
        }
    }
}
