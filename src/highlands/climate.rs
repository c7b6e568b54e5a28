//! Which region a place is in, and what covers its rock.

use super::{
    land::{Land, SEA_LEVEL, Sample},
    noise::smoothstep,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    Water,
    Beach,
    Meadow,
    Forest,
    AutumnWood,
    BlossomGrove,
    Pinewood,
    Moor,
    Canyon,
    Alpine,
    Snowfield,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Bare,
    Grass,
    SnowyGrass,
    Needles,
    Sand,
    RedSand,
    Gravel,
    Snow,
}

/// The climate on top of some land.
#[derive(Clone, Copy)]
pub(super) struct Climate {
    pub region: Region,
    /// From about 0 in the lowlands to 1 on the highest peaks.
    pub chill: f32,
    height: i32,
}

impl Land {
    /// `height` is the first above the land. `jitter`, from about -1 to 1, makes regions mingle along their borders.
    #[inline]
    pub fn climate(&self, sample: &Sample, height: i32, jitter: f32) -> Climate {
        const SNOW_LINE: f32 = 0.68;
        const TREE_LINE: f32 = 0.5;

        // Altitude has a share, so that the peaks of a low world have snow too.
        let lofty = (height - SEA_LEVEL) as f32 / self.mountain_height.max(150.0) * 0.55 + sample.altitude * 0.5;
        let chill = lofty - sample.warmth * 0.25 + sample.woods * 0.08 + jitter * 0.04;
        let wetness = sample.wetness + jitter * 0.05;
        let region = if height < SEA_LEVEL {
            Region::Water
        } else if chill > SNOW_LINE {
            Region::Snowfield
        } else if sample.aridity + jitter * 0.25 > 0.5 {
            Region::Canyon
        } else if ((height - SEA_LEVEL) as f32) < 0.6 - sample.woods * 4.0 {
            Region::Beach
        } else if chill > TREE_LINE {
            Region::Alpine
        } else if wetness < -0.2 && chill > 0.14 {
            Region::Moor
        } else if chill > 0.24 {
            Region::Pinewood
        } else if wetness > 0.3 {
            Region::AutumnWood
        } else if sample.warmth + jitter * 0.03 > 0.14 && wetness < 0.0 {
            Region::BlossomGrove
        } else if sample.woods + wetness * 0.5 > 0.0 {
            Region::Forest
        } else {
            Region::Meadow
        };
        Climate { region, chill, height }
    }
}

impl Climate {
    /// `slope` is in blocks up for each block across.
    #[inline]
    pub fn cover(self, slope: f32, roughness: f32) -> Cover {
        let slope = slope + roughness * 0.3;
        // Soil holds to ever gentler slopes on the way up.
        let steepest_soil = 1.15 - 0.45 * smoothstep(0.3, 0.7, self.chill);
        match self.region {
            Region::Snowfield if slope < 1.7 => Cover::Snow,
            Region::Canyon if slope < 0.6 => Cover::RedSand,
            Region::Snowfield | Region::Canyon => Cover::Bare,
            _ if slope > steepest_soil + 0.15 => Cover::Bare,
            _ if slope > steepest_soil => Cover::Gravel,
            Region::Water if self.height < SEA_LEVEL - 12 => Cover::Gravel,
            Region::Water | Region::Beach => Cover::Sand,
            Region::Alpine if self.chill > 0.62 => Cover::SnowyGrass,
            Region::Pinewood if roughness > 0.3 => Cover::Needles,
            _ => Cover::Grass,
        }
    }
}
