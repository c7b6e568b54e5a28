//! The choice of vector instructions.
//!
//! The hot loops are plain code that the compiler turns into vector operations. Every ARM64 processor has NEON, so only
//! x86-64 needs a choice at run time.

/// Runs `work` compiled for AVX2 where the processor has it. Only what is inlined into `work` gains, so
/// mark it and its hot callees `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce(Simd) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        #[inline(never)]
        fn with_avx2<T>(work: impl FnOnce(Simd) -> T) -> T {
            work(Simd { has_avx2: true })
        }

        use std::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            #[expect(unsafe_code, reason = "docs/performance.md has the gain")]
            // SAFETY: the processor has every feature that `with_avx2` is compiled for.
            return unsafe { with_avx2(work) };
        }
    }
    without_avx2(work)
}

/// Apart from its caller, because one huge function takes minutes to optimize.
#[inline(never)]
fn without_avx2<T>(work: impl FnOnce(Simd) -> T) -> T {
    work(Simd {
        #[cfg(target_arch = "x86_64")]
        has_avx2: false,
    })
}

/// The operations that the compiler does not find by itself. Only [`vectorized`] makes one.
#[derive(Clone, Copy)]
pub(crate) struct Simd {
    #[cfg(target_arch = "x86_64")]
    has_avx2: bool,
}

impl Simd {
    /// A bit for each place at which `a` and `b` have the same byte.
    #[inline(always)]
    pub fn equal_bytes(self, a: &[u8; 64], b: &[u8; 64]) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            use core::arch::x86_64::{__m256i, _mm256_cmpeq_epi8, _mm256_movemask_epi8};
            let [[a0, a1], [b0, b1]]: [[__m256i; 2]; 2] = [bytemuck::cast(*a), bytemuck::cast(*b)];
            #[expect(unsafe_code, reason = "docs/performance.md has the gain")]
            // SAFETY: `has_avx2` is set only on a processor that has AVX2.
            let (low, high) = unsafe {
                (_mm256_movemask_epi8(_mm256_cmpeq_epi8(a0, b0)), _mm256_movemask_epi8(_mm256_cmpeq_epi8(a1, b1)))
            };
            return u64::from(low as u32) | (u64::from(high as u32) << u32::BITS);
        }
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        if cfg!(target_feature = "neon") {
            #[expect(unsafe_code, reason = "it takes 28 instructions, and the portable code 78")]
            // SAFETY: the whole program is compiled for processors that have NEON.
            return unsafe { equal_bytes_with_neon(a, b) };
        }
        equal_bytes_by_words(a, b)
    }
}

/// NEON cannot gather a bit from each lane. So each equal byte keeps one bit of its own, and neighbours are added up.
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
#[target_feature(enable = "neon")]
#[inline]
fn equal_bytes_with_neon(a: &[u8; 64], b: &[u8; 64]) -> u64 {
    use core::arch::aarch64::{uint8x16_t, vandq_u8, vceqq_u8, vpaddq_u8};
    const BIT_OF_EACH_BYTE: u64 = 0x8040_2010_0804_0201;

    let [a, b]: [[uint8x16_t; 4]; 2] = [bytemuck::cast(*a), bytemuck::cast(*b)];
    let bits = |part: usize| vandq_u8(vceqq_u8(a[part], b[part]), bytemuck::cast([BIT_OF_EACH_BYTE; 2]));
    let fours = vpaddq_u8(vpaddq_u8(bits(0), bits(1)), vpaddq_u8(bits(2), bits(3)));
    let [eights, _]: [u64; 2] = bytemuck::cast(vpaddq_u8(fours, fours));
    eights
}

/// For any processor: eight bytes at a time.
#[inline(always)]
fn equal_bytes_by_words(a: &[u8; 64], b: &[u8; 64]) -> u64 {
    let [a, b]: [[u64; 8]; 2] = [bytemuck::cast(*a), bytemuck::cast(*b)];
    (0..8).fold(0, |equal, word| equal | (zero_bytes(a[word] ^ b[word]) << (word * 8)))
}

/// A bit for each of the eight bytes of `word` that is zero.
#[inline(always)]
fn zero_bytes(word: u64) -> u64 {
    const LOW_SEVEN_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    /// Multiplying by it moves the top bit of byte `n` to bit `n` of the top byte.
    const GATHER_TOP_BITS: u64 = 0x0002_0408_1020_4081;
    const TOP_BYTE_SHIFT: u32 = u64::BITS - u8::BITS;

    // The sum carries into a byte's top bit exactly when one of its other bits is set.
    let carries = (word & LOW_SEVEN_BITS) + LOW_SEVEN_BITS;
    let top_bit_if_zero = !(carries | word | LOW_SEVEN_BITS);
    top_bit_if_zero.wrapping_mul(GATHER_TOP_BITS) >> TOP_BYTE_SHIFT
}

/// Rounds down. `f32::floor` is a call on the processors that x86-64 is compiled for by default.
#[inline(always)]
pub(crate) fn floor(value: f32) -> i32 {
    let toward_zero = value as i32;
    toward_zero - i32::from(toward_zero as f32 > value)
}

/// Four words made alike, which the compiler turns into one vector operation.
#[inline(always)]
pub(crate) fn each(word: impl Fn(usize) -> u64) -> [u64; 4] {
    [word(0), word(1), word(2), word(3)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_bytes_are_those_found_one_by_one() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..100 {
            let [a, b]: [[u8; 64]; 2] =
                [(); 2].map(|()| core::array::from_fn(|_| [0, 1, 0x7f, 0x80, 0xff][rng.usize(..5)]));
            let expected = (0..64).fold(0, |equal, place| equal | u64::from(a[place] == b[place]) << place);
            assert_eq!(vectorized(|simd| simd.equal_bytes(&a, &b)), expected);
            assert_eq!(without_avx2(|simd| simd.equal_bytes(&a, &b)), expected);
            assert_eq!(equal_bytes_by_words(&a, &b), expected);
        }
    }
}
