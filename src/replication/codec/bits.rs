//! An adaptive binary arithmetic coder: a bit that was well predicted takes a small part of a bit.

/// Writes or reads bits. One function can then describe a format for both, and they cannot disagree.
pub trait Coder {
    /// An encoder writes `bit`, and a decoder ignores it. Both return the bit that is in the stream.
    fn code(&mut self, odds: &mut Odds, bit: bool) -> bool;
}

/// How likely a bit is to be set, as learnt from the earlier bits in the same situation.
#[derive(Clone, Copy)]
pub struct Odds {
    /// Out of 65,536.
    set: u16,
    seen: u8,
}

impl Odds {
    pub const EVEN: Self = Self { set: 1 << 15, seen: 0 };
    /// From this many bits on, each moves the odds by 1/64 of the way.
    const EXPERIENCED: u8 = 62;

    #[inline]
    fn learn(&mut self, bit: bool) {
        let slowness = (self.seen + 2).ilog2();
        if bit {
            self.set += (u16::MAX - self.set) >> slowness;
        } else {
            self.set -= self.set >> slowness;
        }
        self.seen = (self.seen + 1).min(Self::EXPERIENCED);
    }
}

/// The numbers that the bits so far allow, both ends included.
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    const WHOLE: Self = Self { low: 0, high: u32::MAX };

    /// The last number that stands for a set bit. It is below `high`, so both bits have room.
    #[inline]
    fn split(&self, odds: Odds) -> u32 {
        self.low + ((u64::from(self.high - self.low) * u64::from(odds.set)) >> u16::BITS) as u32
    }

    #[inline]
    fn narrow(&mut self, split: u32, bit: bool) {
        if bit {
            self.high = split;
        } else {
            self.low = split + 1;
        }
    }

    /// Takes off the top byte, once both ends agree on it.
    #[inline]
    fn shift(&mut self) -> Option<u8> {
        let top = self.low.to_be_bytes()[0];
        if top != self.high.to_be_bytes()[0] {
            return None;
        }
        self.low <<= 8;
        self.high = (self.high << 8) | 0xff;
        Some(top)
    }
}

pub struct Encoder {
    interval: Interval,
    bytes: Vec<u8>,
}

impl Encoder {
    pub fn new() -> Self {
        Self { interval: Interval::WHOLE, bytes: Vec::new() }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(self.interval.low.to_be_bytes());
        self.bytes
    }
}

impl Coder for Encoder {
    #[inline]
    fn code(&mut self, odds: &mut Odds, bit: bool) -> bool {
        self.interval.narrow(self.interval.split(*odds), bit);
        odds.learn(bit);
        while let Some(byte) = self.interval.shift() {
            self.bytes.push(byte);
        }
        bit
    }
}

/// Any bytes decode to something. [`Self::is_exact`] tells whether they were of the right length.
pub struct Decoder<'a> {
    interval: Interval,
    /// The four bytes before `taken`.
    number: u32,
    bytes: &'a [u8],
    taken: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { interval: Interval::WHOLE, number: 0, bytes, taken: 0 };
        (0..size_of::<u32>()).for_each(|_| decoder.take_byte());
        decoder
    }

    pub fn is_exact(&self) -> bool {
        self.taken == self.bytes.len()
    }

    #[inline]
    fn take_byte(&mut self) {
        self.number = (self.number << 8) | u32::from(self.bytes.get(self.taken).copied().unwrap_or(0));
        self.taken += 1;
    }
}

impl Coder for Decoder<'_> {
    #[inline]
    fn code(&mut self, odds: &mut Odds, _: bool) -> bool {
        let split = self.interval.split(*odds);
        let bit = self.number <= split;
        self.interval.narrow(split, bit);
        odds.learn(bit);
        while self.interval.shift().is_some() {
            self.take_byte();
        }
        bit
    }
}

/// Learns which numbers are likely. It codes how many binary digits a number has, and then those digits.
#[derive(Clone, Copy)]
pub struct Numbers {
    is_longer: [Odds; Self::MOST_DIGITS],
    /// By the number's length, and by its digits so far. Long numbers share the last of each.
    digits: [[Odds; Self::PREFIXES]; Self::LENGTHS],
}

impl Numbers {
    pub const NEW: Self =
        Self { is_longer: [Odds::EVEN; Self::MOST_DIGITS], digits: [[Odds::EVEN; Self::PREFIXES]; Self::LENGTHS] };
    const MOST_DIGITS: usize = 16;
    const LENGTHS: usize = 6;
    const PREFIXES: usize = 16;

    pub fn code(&mut self, coder: &mut impl Coder, number: u16) -> u16 {
        // One more, so that it has a leading 1, which need not be coded.
        let whole = u32::from(number) + 1;
        let mut length = 0;
        while length < Self::MOST_DIGITS && coder.code(&mut self.is_longer[length], whole >> (length + 1) != 0) {
            length += 1;
        }
        let by_prefix = &mut self.digits[length.min(Self::LENGTHS - 1)];
        let mut prefix = 1_usize;
        for place in (0..length).rev() {
            let digit = coder.code(&mut by_prefix[prefix.min(Self::PREFIXES - 1)], (whole >> place) & 1 == 1);
            prefix = (prefix << 1) | usize::from(digit);
        }
        (prefix - 1) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_size_come_back() {
        let mut rng = fastrand::Rng::with_seed(2);
        for shift in 0..16 {
            let numbers: Vec<u16> = (0..2000).map(|_| rng.u16(..) >> shift).chain([0, u16::MAX]).collect();
            let (mut encoder, mut model) = (Encoder::new(), Numbers::NEW);
            numbers.iter().for_each(|&number| _ = model.code(&mut encoder, number));
            let bytes = encoder.finish();
            let (mut decoder, mut model) = (Decoder::new(&bytes), Numbers::NEW);
            assert!(numbers.iter().all(|&number| model.code(&mut decoder, 0) == number));
            assert!(decoder.is_exact());
            assert!(bytes.len() * 8 < numbers.len() * (18 - shift));
        }
    }
}
