//! Cuts an image into frames as its `.mcmeta` says, and plays them at one steady rate, as the renderer does.

use super::{
    json::{self, Object, Parsed},
    picture::{Picture, mean, square_side},
};
use serde_json::Value;

const MAX_STEPS: usize = 1024;
const MAX_TICKS: u32 = 1_000_000;
/// Of what the renderer is given for one image.
const MAX_FRAMES: usize = 512;
const MAX_TEXELS: usize = 1 << 24;
/// The most frames that fading makes of one pulse: the longest time that divides that of every step.
const FADE_FRAMES: u64 = 8;

/// An image is a grid of frames, which are numbered in reading order.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Timeline {
    pub columns: usize,
    pub rows: usize,
    /// Each frame in turn, with its ticks. There is at least one.
    steps: Vec<(usize, u64)>,
    fades: bool,
}

impl Timeline {
    pub fn still() -> Self {
        Self { columns: 1, rows: 1, steps: vec![(0, 1)], fades: false }
    }

    pub fn parse(bytes: &[u8], picture: &Picture) -> Parsed<Self> {
        let value = json::parse(bytes)?;
        let timeline = Object::new(&value)?.optional("animation", |value| Self::read(value, picture))?;
        Ok(timeline.unwrap_or_else(Self::still))
    }

    /// For an image whose `.mcmeta` is broken.
    pub fn first_square(picture: &Picture) -> Self {
        Self { rows: (picture.height / picture.width).max(1), ..Self::still() }
    }

    fn read(value: &Value, picture: &Picture) -> Parsed<Self> {
        let fields = Object::new(value)?;
        let length = |key: &str| fields.optional(key, |length| json::whole(length, 1, 1 << 24).map(|n| n as usize));
        let (width, height) = match (length("width")?, length("height")?) {
            (None, None) => (picture.width.min(picture.height), picture.width.min(picture.height)),
            (width, height) => (width.unwrap_or(picture.width), height.unwrap_or(picture.height)),
        };
        if !picture.width.is_multiple_of(width) || !picture.height.is_multiple_of(height) {
            let size = format!("{}×{}", picture.width, picture.height);
            return Err(format!("frames of {width}×{height} do not divide {size}; set `width` and `height`"));
        }
        let (columns, rows) = (picture.width / width, picture.height / height);
        let usual = fields.optional("frametime", ticks)?.unwrap_or(1);
        let listed = fields.optional("frames", |frames| json::list(frames, MAX_STEPS, |frame| step(frame, usual)))?;
        let mut steps = listed.unwrap_or_default();
        // As in the game, a frame that the image lacks is skipped.
        steps.retain(|&(frame, _)| frame < columns * rows);
        if steps.is_empty() {
            if columns * rows > MAX_STEPS {
                return Err(format!("the image has more than the limit of {MAX_STEPS} frames"));
            }
            steps.extend((0..columns * rows).map(|frame| (frame, usual)));
        }
        Ok(Self { columns, rows, steps, fades: fields.optional("interpolate", json::flag)?.unwrap_or(false) })
    }

    fn period(&self) -> u64 {
        self.steps.iter().map(|(_, ticks)| ticks).sum()
    }
}

fn ticks(value: &Value) -> Parsed<u64> {
    json::whole(value, 1, MAX_TICKS).map(u64::from)
}

fn step(value: &Value, usual: u64) -> Parsed<(usize, u64)> {
    let index = |value: &Value| json::whole(value, 0, 1 << 24).map(|index| index as usize);
    if !value.is_object() {
        return Ok((index(value)?, usual));
    }
    let fields = Object::new(value)?;
    Ok((fields.required("index", index)?, fields.optional("time", ticks)?.unwrap_or(usual)))
}

pub(super) struct Reel {
    pub picture: Picture,
    pub timeline: Timeline,
}

/// How many frames of equal length a texture and its maps are shown in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Beat {
    pub frames: usize,
    /// Of all frames together, in ticks.
    pub period: u64,
}

impl Beat {
    pub fn shared_by(reels: &[&Reel]) -> Self {
        let moving = || reels.iter().map(|reel| &reel.timeline).filter(|timeline| timeline.steps.len() > 1);
        let Some(longest) = moving().map(Timeline::period).max() else { return Self { frames: 1, period: 1 } };
        let ends_together = |period: &u64| moving().all(|timeline| period.is_multiple_of(timeline.period()));
        let period = (1..=4).map(|rounds| rounds * longest).find(ends_together).unwrap_or(longest);
        let pulse = moving().flat_map(|timeline| &timeline.steps).fold(0, |pulse, &(_, ticks)| gcd(pulse, ticks));
        let fade = if moving().any(|timeline| timeline.fades) { pulse.min(FADE_FRAMES) } else { 1 };
        let widest = reels.iter().map(|reel| reel.square_side()).max().unwrap_or(1);
        let most = MAX_FRAMES.min(MAX_TEXELS / (widest * widest));
        Self { frames: (period / pulse * fade).min(most as u64) as usize, period }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Reel {
    pub fn frame_size(&self) -> (usize, usize) {
        (self.picture.width / self.timeline.columns, self.picture.height / self.timeline.rows)
    }

    fn square_side(&self) -> usize {
        let (width, height) = self.frame_size();
        square_side(width, height)
    }

    /// The texels that [`Self::play`] has to work out.
    pub fn cost(&self, beat: Beat) -> usize {
        let (width, height) = self.frame_size();
        let frames = if self.timeline.steps.len() > 1 { beat.frames } else { 1 };
        frames.saturating_mul(self.square_side().pow(2).max(width * height))
    }

    /// Squares: one if it stands still, and else as many as the beat has.
    pub fn play(self, beat: Beat) -> Vec<Picture> {
        match self.timeline.steps[..] {
            [_] if (self.timeline.columns, self.timeline.rows) == (1, 1) => vec![self.picture.squared()],
            [(only, _)] => vec![self.blend([only; 2], [1, 0]).squared()],
            _ => (0..beat.frames).map(|frame| self.shown_at(frame, beat).squared()).collect(),
        }
    }

    fn shown_at(&self, frame: usize, beat: Beat) -> Picture {
        // Time is counted in parts of a tick, so that every frame starts at a whole number.
        let (steps, parts) = (&self.timeline.steps, beat.frames as u64);
        let (mut time, mut index) = (frame as u64 * beat.period % (self.timeline.period() * parts), 0_usize);
        while time >= steps[index].1 * parts {
            time -= steps[index].1 * parts;
            index += 1;
        }
        let ((this, ticks), (next, _)) = (steps[index], steps[(index + 1) % steps.len()]);
        self.blend([this, next], if self.timeline.fades { [ticks * parts - time, time] } else { [1, 0] })
    }

    fn blend(&self, frames: [usize; 2], weights: [u64; 2]) -> Picture {
        let ((width, height), columns) = (self.frame_size(), self.timeline.columns);
        Picture::from_fn(width, height, |x, y| {
            let texel = |frame: usize| self.picture.at(frame % columns * width + x, frame / columns * height + y);
            if weights[1] == 0 { texel(frames[0]) } else { mean(weights.into_iter().zip(frames.map(texel))) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The red of each frame that is shown, and the ticks of one. Frame `n` of the grid has a red of `60 n`.
    fn played(columns: usize, rows: usize, animation: &str) -> (Vec<u8>, u64) {
        let texel = |x: usize, y: usize| [(y / 4 * columns + x / 4) as u8 * 60, 0, 0, 255];
        let picture = Picture::from_fn(4 * columns, 4 * rows, texel);
        let timeline = Timeline::parse(format!(r#"{{"animation": {animation}}}"#).as_bytes(), &picture).unwrap();
        let reel = Reel { picture, timeline };
        let beat = Beat::shared_by(&[&reel]);
        (reel.play(beat).iter().map(|frame| frame.texels[15][0]).collect(), beat.period / beat.frames as u64)
    }

    #[test]
    fn frames_play_in_their_order_and_for_their_time() {
        assert_eq!(played(1, 3, "{}"), (vec![0, 60, 120], 1));
        assert_eq!(played(3, 1, r#"{"frametime": 7}"#), (vec![0, 60, 120], 7));
        assert_eq!(played(1, 1, r#"{"frametime": 5}"#).0, [0]);
        assert_eq!(played(1, 3, r#"{"frames": [2, 9]}"#).0, [120]);
        let timed = r#"{"frametime": 2, "width": 4, "height": 4, "frames": [2, {"index": 0, "time": 6}, 3, 1]}"#;
        assert_eq!(played(2, 2, timed), (vec![120, 0, 0, 0, 180, 60], 2));
    }

    #[test]
    fn a_frame_fades_into_the_next() {
        assert_eq!(played(1, 2, r#"{"frametime": 3, "interpolate": true}"#), (vec![0, 20, 40, 60, 40, 20], 1));
    }

    #[test]
    fn very_uneven_times_make_a_bounded_number_of_frames() {
        assert_eq!(played(1, 2, r#"{"frames": [0, {"index": 1, "time": 999999}]}"#).0.len(), MAX_FRAMES);
    }
}
