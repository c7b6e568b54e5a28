//! Run-time choice of vector instructions.

/// Runs `work` compiled for AVX2 where the processor has it. Only what is inlined into `work` gains, so
/// mark it and its hot callees `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        use std::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            #[expect(unsafe_code, reason = "docs/performance.md has the gain")]
            // SAFETY: the processor has every feature that `with_avx2` is compiled for.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// Four words made alike, which the compiler turns into one vector operation.
#[inline(always)]
pub(crate) fn each(word: impl Fn(usize) -> u64) -> [u64; 4] {
    [word(0), word(1), word(2), word(3)]
}
