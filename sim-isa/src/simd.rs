//! Uses the host's wide registers and half conversions where it has them. The results are the same without.

use half::f16;

/// Proof that the host has AVX2 and F16C.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
struct Avx2(());

#[cfg(target_arch = "x86_64")]
impl Avx2 {
    #[inline(always)]
    fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c")).then_some(Self(()))
    }

    #[inline(always)]
    fn run(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx2,f16c")]
        fn with_features(work: impl FnOnce()) {
            work();
        }
        // SAFETY: `self` exists only if the host has both features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn widen(self, halves: [u8; 16]) -> [f32; 8] {
        // SAFETY: `self` exists only if the host has F16C.
        bytemuck::cast(unsafe { std::arch::x86_64::_mm256_cvtph_ps(bytemuck::cast(halves)) })
    }

    #[inline(always)]
    fn narrow(self, floats: [f32; 8]) -> [u8; 16] {
        use std::arch::x86_64::{_MM_FROUND_TO_NEAREST_INT, _mm256_cvtps_ph};
        // SAFETY: `self` exists only if the host has F16C.
        bytemuck::cast(unsafe { _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(bytemuck::cast(floats)) })
    }
}

/// Runs `work` compiled for the widest registers that the host has. Only code inlined into `work` gains.
macro_rules! vectorised {
    ($work:expr) => {
        $crate::simd::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorised;

#[inline(always)]
pub(crate) fn dispatch(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Avx2::detect() {
        return avx2.run(work);
    }
    work();
}

/// Asks the host to bring the first lines of `bytes[start..][..length]` into its cache, as far as they exist.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch(bytes: &[u8], start: usize, length: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in [0, 64] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        if let Some(byte) = bytes.get(start + offset).filter(|_| offset < length) {
            // SAFETY: every x86-64 host has SSE, and the pointer comes from a reference.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(byte).cast()) }
        }
    }
}

/// Fills `floats` from the halves at the start of `bytes`.
pub(crate) fn widen_halves(bytes: &[u8], floats: &mut [f32]) {
    let bytes = &bytes[..floats.len() * 2];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Avx2::detect() {
        let ((groups, bytes), (targets, floats)) = (bytes.as_chunks(), floats.as_chunks_mut());
        avx2.run(|| targets.iter_mut().zip(groups).for_each(|(target, &group)| *target = avx2.widen(group)));
        return widen_each(bytes, floats);
    }
    widen_each(bytes, floats);
}

/// Writes `floats` to the start of `bytes` as halves, rounded to the nearest even.
pub(crate) fn narrow_to_halves(floats: &[f32], bytes: &mut [u8]) {
    let bytes = &mut bytes[..floats.len() * 2];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Avx2::detect() {
        let ((groups, floats), (targets, bytes)) = (floats.as_chunks(), bytes.as_chunks_mut());
        avx2.run(|| targets.iter_mut().zip(groups).for_each(|(target, &group)| *target = avx2.narrow(group)));
        return narrow_each(floats, bytes);
    }
    narrow_each(floats, bytes);
}

fn widen_each(bytes: &[u8], floats: &mut [f32]) {
    for (float, &half) in floats.iter_mut().zip(bytes.as_chunks().0) {
        *float = f16::from_le_bytes(half).to_f32_const();
    }
}

fn narrow_each(floats: &[f32], bytes: &mut [u8]) {
    for (half, &float) in bytes.as_chunks_mut().0.iter_mut().zip(floats) {
        *half = f16::from_f32_const(float).to_le_bytes();
    }
}

#[inline(always)]
pub(crate) fn map<T: Copy>(values: &mut [T], function: impl Fn(T) -> T) {
    for value in values {
        *value = function(*value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_widens_alike_with_and_without_the_hosts_help() {
        let bytes: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
        let (mut fast, mut plain) = (vec![0.0; 1 << 16], vec![0.0; 1 << 16]);
        widen_halves(&bytes, &mut fast);
        widen_each(&bytes, &mut plain);
        assert!(fast.iter().zip(&plain).all(|(fast, plain)| fast.to_bits() == plain.to_bits()));
    }

    #[test]
    fn floats_around_every_tie_narrow_alike_with_and_without_the_hosts_help() {
        let near = |top: u32| [0, 1, 0xfff].map(|low| f32::from_bits(top << 12 | low));
        let floats: Vec<f32> = (0..1 << 20).flat_map(near).collect();
        let (mut fast, mut plain) = (vec![0; floats.len() * 2], vec![0; floats.len() * 2]);
        narrow_to_halves(&floats, &mut fast);
        narrow_each(&floats, &mut plain);
        assert!(fast == plain);
    }
}
