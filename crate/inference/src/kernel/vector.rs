//! The SIMD vectors that the kernels are written over.

use std::ops::{Add, Div, Mul, Sub};

use wide::f32x4;

/// Which vectors a layer is packed for and computed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd {
    /// Only [`Simd::widest`] sets this, so it proves that the processor has AVX2 and FMA.
    is_avx2: bool,
}

impl Simd {
    /// Four lanes: WebAssembly's simd128, SSE2 or NEON.
    pub const PORTABLE: Self = Self { is_avx2: false };

    pub fn widest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            return Self { is_avx2: true };
        }
        Self::PORTABLE
    }

    pub(super) fn lanes(self) -> usize {
        if self.is_avx2 { 8 } else { 4 }
    }
}

/// A few `f32` in one register.
///
/// Code over a vector is compiled for that vector's instructions only if it is inlined into
/// [`Vector::enter`], which is why the kernels say `#[inline(always)]` so often.
pub(super) trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const LANES: usize;
    /// Rows of a matrix product that are summed at once, two vectors to a row: what the registers hold.
    const ROWS: usize;

    /// Runs `work` as a function of its own, with this vector's instructions enabled.
    fn enter(work: impl FnOnce());
    fn splat(value: f32) -> Self;
    /// `self * factor + addend`. It rounds twice in WebAssembly, on every machine.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// A NaN in `self` stays, here and in `min`. On x86 that means making it the second operand.
    fn max(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// Shifts the lowest bits of the mantissa into the exponent.
    fn mantissa_to_exponent(self) -> Self;

    /// # Safety
    /// `LANES` values must be readable at `from`.
    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        // SAFETY: the caller vouches for the length, and `Unaligned` needs no alignment.
        unsafe { (*from.cast::<Unaligned<Self>>()).0 }
    }

    /// # Safety
    /// `LANES` values must be writable at `to`.
    #[inline(always)]
    unsafe fn store(self, to: *mut f32) {
        // SAFETY: as in `load`.
        unsafe { (*to.cast::<Unaligned<Self>>()).0 = self }
    }

    #[inline(always)]
    fn read(from: &[f32]) -> Self {
        // SAFETY: the slice is that long.
        unsafe { Self::load(from[..Self::LANES].as_ptr()) }
    }

    #[inline(always)]
    fn write(self, to: &mut [f32]) {
        // SAFETY: the slice is that long.
        unsafe { self.store(to[..Self::LANES].as_mut_ptr()) }
    }
}

#[repr(C, packed)]
struct Unaligned<V: Copy>(V);

impl Vector for f32x4 {
    const LANES: usize = 4;
    const ROWS: usize = 4;

    #[inline(never)]
    fn enter(work: impl FnOnce()) {
        work()
    }
    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x4::splat(value)
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        f32x4::mul_add(self, factor, addend)
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if cfg!(target_feature = "sse") { other.fast_max(self) } else { self.fast_max(other) }
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if cfg!(target_feature = "sse") { other.fast_min(self) } else { self.fast_min(other) }
    }
    #[inline(always)]
    fn mantissa_to_exponent(self) -> Self {
        f32x4::from_bits(self.to_bits() << 23u32)
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(clippy::undocumented_unsafe_blocks)]
pub(super) mod avx2 {
    //! SAFETY, for every intrinsic here: `Eight` is used only under a [`Simd`](super::Simd) that found them.

    use std::arch::x86_64::*;
    use std::ops::{Add, Div, Mul, Sub};

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Eight(__m256);

    macro_rules! arithmetic {
        ($($name:ident $method:ident $intrinsic:ident;)*) => {$(
            impl $name for Eight {
                type Output = Self;
                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    Self(unsafe { $intrinsic(self.0, other.0) })
                }
            }
        )*};
    }

    arithmetic! { Add add _mm256_add_ps; Sub sub _mm256_sub_ps; Mul mul _mm256_mul_ps; Div div _mm256_div_ps; }

    impl super::Vector for Eight {
        const LANES: usize = 8;
        const ROWS: usize = 6;

        #[inline(always)]
        fn enter(work: impl FnOnce()) {
            #[inline(never)]
            #[target_feature(enable = "avx2,fma")]
            fn enabled(work: impl FnOnce()) {
                work()
            }
            unsafe { enabled(work) }
        }
        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self(unsafe { _mm256_set1_ps(value) })
        }
        #[inline(always)]
        fn mul_add(self, factor: Self, addend: Self) -> Self {
            Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, addend.0) })
        }
        #[inline(always)]
        fn max(self, other: Self) -> Self {
            Self(unsafe { _mm256_max_ps(other.0, self.0) })
        }
        #[inline(always)]
        fn min(self, other: Self) -> Self {
            Self(unsafe { _mm256_min_ps(other.0, self.0) })
        }
        #[inline(always)]
        fn mantissa_to_exponent(self) -> Self {
            Self(unsafe { _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(self.0))) })
        }
    }
}
