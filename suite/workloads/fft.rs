//! A mixed-radix Fourier transform, with a launch for each prime factor of its length.

use clvet_framework::prelude::*;
use clvet_oracle::fourier;

rules! {
    /// Single-precision sums and products are correctly rounded, which bounds the error of a
    /// Fourier transform that uses no other floating-point operation.
    WORKLOAD_FFT_ERROR: c("table-ulp-float-math", V1_0);
}

const GROUP_SIZE: usize = 32;

fn fft(t: &mut Test, len: usize) -> TestResult {
    let sample = |pair: [i16; 2]| pair.map(|part| f32::from(part) / 32_768.0);
    let signal: Vec<_> = t.generate_random(len).into_iter().map(sample).collect();
    let roots: Vec<_> =
        fourier::compute_roots(len).iter().map(|root| root.map(|x| x as f32)).collect();
    let (mut from, mut to, roots) = (
        t.create_inout_buffer(&signal)?,
        t.create_output_buffer(len)?,
        t.create_input_buffer(&roots)?,
    );
    let kernel = t.build_kernel(kernel_file!("workloads/fft.cl"), "fft_pass")?;
    let (radices, mut done) = (fourier::factorize(len), 1u32);
    for &radix in &radices {
        let range = Range::new([len.next_multiple_of(GROUP_SIZE)]).local([GROUP_SIZE]);
        t.launch(&kernel, range, &[&to, &from, &roots, &(len as u32), &done, &radix])?;
        (from, to, done) = (to, from, done * radix);
    }

    let (spectrum, expected) = (from.read()?, fourier::compute_transform(&signal));
    let ((error, worst), bound) =
        (fourier::measure_error(&spectrum, &expected), fourier::get_error_bound(&radices));
    t.expect(error <= bound, || {
        format!(
            "`to` (kernel fft_pass): the relative error is {error:.2e}, expected at most {bound:.2e}; \
             the worst is [{worst}]: got {:?}, expected {:?}",
            spectrum[worst], expected[worst]
        )
    })
}
register!(
    fft,
    rule: WORKLOAD_FFT_ERROR,
    requires: [requirement::compiler(), requirement::group_size(GROUP_SIZE)],
    subcases: numbered("len", [2, 3, 8, 31, 33, 243, 255, 1000, 1024, 2310, 4096]),
);
