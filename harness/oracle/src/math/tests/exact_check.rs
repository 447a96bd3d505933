//! The exact check, on results around each tolerance and under each `FpConfig`.

use super::*;
use crate::float::pow2;

#[test]
fn results_are_accepted_exactly_up_to_the_tolerance() {
    for (function, format) in list_functions()
        .iter()
        .flat_map(|function| function.formats.iter().map(move |&format| (function, format)))
    {
        let spec = create_spec(function, format);
        let (Tolerance::Ulps(ulps), [_]) = (spec.tolerance, function.results) else { continue };
        for args in generate_calls(function, format, 300) {
            let Reference::Near(exact) = function.compute_reference(args, &spec)[0] else {
                continue;
            };
            let (truncated, max_distance) = (exact.round(format, true), ulps as i64 + 2);
            let ends =
                [-max_distance, max_distance].map(|distance| format.add_ulps(truncated, distance));
            let is_normal = |end: &f64| end.is_finite() && end.abs() > format.min_normal();
            if !ends.iter().all(is_normal) || ilogb(ends[0]) != ilogb(ends[1]) {
                continue;
            }
            // The reference is less than one ulp further from zero than `truncated`.
            let passes = |distance| {
                accepts(function, &spec, args, [format.add_ulps(truncated, distance); 2])
            };
            let (integer_ulps, call) = (ulps as i64, format!("{}{args:?}", function.name));
            assert!(passes(integer_ulps) && passes(1 - integer_ulps), "{call}");
            assert!(!passes(integer_ulps + 2) && !passes(-1 - integer_ulps), "{call}");
        }
    }
}

#[test]
fn acceptance_depends_on_the_fp_config() {
    let format = FloatFormat::FLOAT;
    let (subnormal, normal, largest) =
        (format.min_subnormal(), format.min_normal(), format.max_finite());
    let (infinity, ulp) = (f64::INFINITY, format.epsilon());
    type Change = fn(AccuracySpec) -> AccuracySpec;
    let flushing: Change = |spec| AccuracySpec {
        config: FpConfig { flushes_subnormals: true, ..spec.config },
        ..spec
    };
    let truncating: Change = |spec| AccuracySpec {
        config: FpConfig { rounds_toward_zero: true, ..spec.config },
        ..spec
    };
    let lenient: Change = |spec| AccuracySpec { has_exact_edge_cases: false, ..spec };
    // Each result is rejected under IEEE 754, and accepted after the change.
    let table: [(&str, Args, [f64; 2], Change); 13] = [
        ("multiply", [normal, 0.5, 0.0], [-0.0; 2], flushing),
        ("multiply", [subnormal, pow2(100), 0.0], [0.0; 2], flushing),
        ("log", [subnormal, 0.0, 0.0], [-infinity; 2], flushing),
        ("divide", [1.0, subnormal, 0.0], [-infinity; 2], flushing),
        ("nextafter", [0.0, 1.0, 0.0], [normal; 2], flushing),
        ("frexp", [subnormal, 0.0, 0.0], [0.0; 2], flushing),
        ("add", [1.0, 0.75 * ulp, 0.0], [1.0; 2], truncating),
        ("add", [1.0, -subnormal, 0.0], [1.0 - ulp / 2.0; 2], truncating),
        ("add", [largest, largest, 0.0], [largest; 2], truncating),
        ("add", [largest, largest, 0.0], [7.0; 2], |spec| AccuracySpec {
            config: FpConfig { has_inf_nan: false, ..spec.config },
            ..spec
        }),
        ("sinpi", [1.0, 0.0, 0.0], [-0.0; 2], lenient),
        ("exp", [0.0; 3], [1.0 + ulp; 2], lenient),
        ("exp10", [-0.0; 3], [1.0 + ulp; 2], lenient),
    ];
    for (name, args, results, change) in table {
        let spec = create_spec(find_row(name), format);
        assert!(!accepts(find_row(name), &spec, args, results), "{name}{args:?}");
        assert!(accepts(find_row(name), &change(spec), args, results), "{name}{args:?}");
    }
}

#[test]
fn edge_cases_follow_the_specification() {
    let (format, infinity) = (FloatFormat::FLOAT, f64::INFINITY);
    let (largest, below_one) = (format.max_finite(), format.add_ulps(1.0, -1));
    // The function, its arguments, correct results, and incorrect results.
    let table = [
        ("fract", [-1e-30, 0.0], [below_one, -1.0], [1.0, -1.0]),
        ("fract", [-infinity, 0.0], [-0.0, -infinity], [0.0, -infinity]),
        ("modf", [-3.0, 0.0], [-0.0, -3.0], [0.0, -3.0]),
        ("frexp", [format.min_subnormal(), 0.0], [0.5, -148.0], [0.5, -149.0]),
        ("remquo", [-261.0, 2.0], [-1.0, -130.0], [-1.0, 2.0]),
        ("remquo", [7.0, 2.0], [-1.0, 4.0], [1.0, 3.0]),
        ("lgamma_r", [-2.0, 0.0], [infinity, 0.0], [infinity, 1.0]),
        ("lgamma_r", [-0.5, 0.0], [9.0, -1.0], [1.2655, 1.0]),
        ("maxmag", [-2.0, 2.0], [2.0; 2], [-2.0; 2]),
        ("minmag", [f64::NAN, -2.0], [-2.0; 2], [f64::NAN; 2]),
        ("fmax", [1.0, f64::NAN], [1.0; 2], [f64::NAN; 2]),
        ("round", [-0.25, 0.0], [-0.0; 2], [0.0; 2]),
        ("ilogb", [infinity, 0.0], [i32::MAX.into(); 2], [128.0; 2]),
        ("nextafter", [-infinity, 0.0], [-largest; 2], [-infinity; 2]),
        ("hypot", [largest, 1.0], [infinity; 2], [-infinity; 2]),
        ("hypot", [format.add_ulps(largest, -4), 1.0], [largest; 2], [infinity; 2]),
    ];
    for (name, [x, y], correct, incorrect) in table {
        let spec = create_spec(find_row(name), format);
        assert!(accepts(find_row(name), &spec, [x, y, 0.0], correct), "{name}({x}, {y})");
        assert!(!accepts(find_row(name), &spec, [x, y, 0.0], incorrect), "{name}({x}, {y})");
    }
}

/// Whether `name` accepts the value `count` representable values further from zero than `center`.
fn accepts_neighbour(
    name: &str,
    spec: &AccuracySpec,
    [x, y]: [f64; 2],
    center: f64,
    count: i64,
) -> bool {
    accepts(find_row(name), spec, [x, y, 0.0], [spec.config.format.add_ulps(center, count); 2])
}

#[test]
fn exact_power_of_two_has_the_smaller_ulp() {
    for &(name, args, exact) in EXACT_POWERS_OF_TWO {
        for &format in find_row(name).formats {
            let spec = create_spec(find_row(name), format);
            let Tolerance::Ulps(ulps) = spec.tolerance else { continue };
            // Each step away from zero is 2 ulp.
            let (below, above) = (-(ulps as i64), (ulps / 2.0) as i64);
            assert_eq!(
                [below - 1, below, above, above + 1]
                    .map(|count| accepts_neighbour(name, &spec, args, exact, count)),
                [false, true, true, false],
                "{name}{args:?} in {}",
                format.scalar
            );
        }
    }
}

#[test]
fn ulp_depends_on_the_side_of_a_close_power_of_two() {
    let (tiny, huge) = (pow2(-100), pow2(100));
    // The function, its arguments, the closest power of two, and whether the result exceeds that.
    let table = [
        ("exp", [tiny, 0.0], 1.0, true),
        ("exp2", [tiny, 0.0], 1.0, true),
        ("cosh", [tiny, 0.0], 1.0, true),
        ("tan", [tiny, 0.0], tiny, true),
        ("expm1", [tiny, 0.0], tiny, true),
        ("hypot", [1.0, tiny], 1.0, true),
        ("pow", [2.0, tiny], 1.0, true),
        ("erfc", [-tiny, 0.0], 1.0, true),
        ("acospi", [-tiny, 0.0], 0.5, true),
        ("atan2pi", [1.0, -tiny], 0.5, true),
        ("cos", [tiny, 0.0], 1.0, false),
        ("tanh", [-100.0, 0.0], -1.0, false),
        ("erf", [100.0, 0.0], 1.0, false),
        ("erfc", [-100.0, 0.0], 2.0, false),
        ("expm1", [-100.0, 0.0], -1.0, false),
        ("atanpi", [huge, 0.0], 0.5, false),
    ];
    for (name, args, power_of_two, is_above) in table {
        let spec = create_spec(find_row(name), FloatFormat::FLOAT);
        let count = spec.tolerance.to_bounds().0 as i64 / 2 + 1;
        assert_eq!(
            accepts_neighbour(name, &spec, args, power_of_two, count),
            is_above,
            "{name}{args:?}"
        );
    }
}
