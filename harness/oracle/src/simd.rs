//! Run-time dispatch to the host's vector and FMA instructions.

/// Runs `code`, compiled for AVX-512, or for AVX2 and FMA, if the host has them. Only inlined code
/// benefits, so `code` and all that it calls are marked `#[inline(always)]`.
#[inline(always)]
pub fn dispatch_simd<R>(code: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
        fn run_avx512<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        #[target_feature(enable = "avx2,fma")]
        fn run_avx2<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        match *INSTRUCTION_SET {
            // SAFETY: the processor has these features.
            InstructionSet::Avx512 => return unsafe { run_avx512(code) },
            // SAFETY: the processor has these features.
            InstructionSet::Avx2 => return unsafe { run_avx2(code) },
            InstructionSet::Baseline => {}
        }
    }
    code()
}

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
enum InstructionSet {
    Baseline,
    Avx2,
    Avx512,
}

#[cfg(target_arch = "x86_64")]
static INSTRUCTION_SET: std::sync::LazyLock<InstructionSet> = std::sync::LazyLock::new(|| {
    use std::arch::is_x86_feature_detected as has;
    let has_avx512_subsets =
        has!("avx512bw") && has!("avx512cd") && has!("avx512dq") && has!("avx512vl");
    match has!("avx2") && has!("fma") {
        true if has!("avx512f") && has_avx512_subsets => InstructionSet::Avx512,
        true => InstructionSet::Avx2,
        false => InstructionSet::Baseline,
    }
});

/// Passes an expression to [`dispatch_simd`].
macro_rules! dispatch {
    ($code:expr) => {
        $crate::simd::dispatch_simd(
            #[inline(always)]
            move || $code,
        )
    };
}
pub(crate) use dispatch;

/// An array as long as `_template`, of `lane(index)` for each index. The loop can be vectorised.
#[inline(always)]
pub(crate) fn generate_array<S, T: Copy + Default, const N: usize>(
    _template: &[S; N],
    lane: impl Fn(usize) -> T,
) -> [T; N] {
    dispatch!({
        let mut lanes = [T::default(); N];
        for (index, destination) in lanes.iter_mut().enumerate() {
            *destination = lane(index);
        }
        lanes
    })
}

/// `map_lanes!(|x, y| x + y)` is an array. In the expression, the arrays stand for their lanes.
macro_rules! map_lanes {
    (|$first:ident $(, $name:ident)*| $code:expr) => {
        $crate::simd::generate_array(&$first, #[inline(always)] |index| {
            let $first = $first[index];
            $(let $name = $name[index];)*
            $code
        })
    };
}
pub(crate) use map_lanes;
