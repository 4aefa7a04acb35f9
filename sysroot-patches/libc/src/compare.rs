//! `memcmp`, which is behind every comparison of slices. The stock one goes a byte at a time.

use core::arch::wasm32::{u8x16_bitmask, u8x16_ne, v128_load};
use core::ffi::c_int;

const LANES: usize = 16;

#[unsafe(export_name = "__wrap_memcmp")]
#[target_feature(enable = "simd128")]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, len: usize) -> c_int {
    let mut at = 0;
    while len - at >= LANES {
        // SAFETY: C's contract; these loads end within `len` and need no alignment.
        let (a, b) = unsafe { (v128_load(left.add(at).cast()), v128_load(right.add(at).cast())) };
        let differences = u8x16_bitmask(u8x16_ne(a, b));
        if differences != 0 {
            at += differences.trailing_zeros() as usize;
            break;
        }
        at += LANES;
    }
    while at < len {
        // SAFETY: C's contract; `at` is within `len`.
        let (a, b) = unsafe { (*left.add(at), *right.add(at)) };
        if a != b {
            return c_int::from(a) - c_int::from(b);
        }
        at += 1;
    }
    0
}
