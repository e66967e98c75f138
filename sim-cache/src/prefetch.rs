//! A hint to the host's own cache.

/// Starts to fetch `value`, and does not wait for it.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let (start, bytes) = (std::ptr::from_ref(value).cast::<i8>(), size_of_val(value));
        // SAFETY: every such processor has SSE, and a prefetch reads nothing.
        let fetch = |offset| unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset)) };
        (0..bytes.div_ceil(64)).for_each(|line| fetch(64 * line));
        if bytes > align_of_val(value) {
            fetch(bytes - 1);
        }
    }
    _ = value;
}
