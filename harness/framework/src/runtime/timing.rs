//! The interval that a driver's timer may report for a duration that the host measured.

use std::ops::RangeInclusive;
use std::time::Duration;

/// The acceptable nanoseconds for a duration between `min` and `max`, on a timer whose tick is
/// `resolution` nanoseconds. The tolerance is a factor of two and two ticks in each direction.
pub fn compute_acceptable_nanoseconds(
    min: Duration,
    max: Duration,
    resolution: u64,
) -> RangeInclusive<u64> {
    let lower_bound = (min.as_nanos() as u64 / 2).saturating_sub(2 * resolution);
    lower_bound..=max.as_nanos() as u64 * 2 + 2 * resolution
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tolerance_is_a_factor_of_two_and_two_ticks() {
        let (min, max) = (Duration::from_micros(1), Duration::from_micros(3));
        assert_eq!(compute_acceptable_nanoseconds(min, max, 10), 480..=6020);
        assert_eq!(compute_acceptable_nanoseconds(min, max, 1000), 0..=8000);
    }
}
