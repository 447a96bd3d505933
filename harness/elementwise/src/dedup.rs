//! Finds the checks of a block whose results are identical, so that they are verified once.

use crate::Column;
use clvet_oracle::simd::dispatch_simd;

/// The number of bytes of one column that are read before switching to the next.
const STRIDE_SIZE: usize = 256;

/// The distinct sets of results in `columns`, which has `columns_per_check` for each check, and the
/// index of each check's set.
pub(crate) fn find_distinct_results<'a>(
    columns: &'a [Column<'a>],
    columns_per_check: usize,
) -> (Vec<&'a [Column<'a>]>, Vec<usize>) {
    let differs = compare_columns(columns, columns_per_check);
    let (mut distinct, mut indices) = (Vec::<&[Column]>::new(), Vec::new());
    for (results, differs) in
        columns.chunks(columns_per_check).zip(differs.chunks(columns_per_check))
    {
        let previous = indices.last().copied().filter(|_| !differs.contains(&true));
        let duplicate = previous.or_else(|| distinct.iter().position(|&other| other == results));
        indices.push(duplicate.unwrap_or(distinct.len()));
        distinct.extend(duplicate.is_none().then_some(results));
    }
    (distinct, indices)
}

/// Whether each column differs from the one `distance` before it. The columns come from another
/// core or from the device, and load fastest when their reads are interleaved.
fn compare_columns(columns: &[Column], distance: usize) -> Vec<bool> {
    let chunks: Vec<_> =
        columns.iter().map(|column| column.bytes.as_chunks::<STRIDE_SIZE>()).collect();
    let pairs = || chunks.iter().zip(&chunks[distance..]);
    let mut differs = vec![false; distance];
    differs.extend(pairs().map(|(before, after)| before.1 != after.1));
    let chunk_count = chunks.iter().map(|(full_chunks, _)| full_chunks.len()).max().unwrap_or(0);
    dispatch_simd(
        #[inline(always)]
        || {
            for index in 0..chunk_count {
                for (differs, (before, after)) in differs[distance..].iter_mut().zip(pairs()) {
                    if let (Some(before), Some(after)) = (before.0.get(index), after.0.get(index)) {
                        let words = before.as_chunks().0.iter().zip(after.as_chunks().0);
                        let accumulate = |difference, (&before, &after)| {
                            difference | u64::from_ne_bytes(before) ^ u64::from_ne_bytes(after)
                        };
                        *differs |= words.fold(0, accumulate) != 0;
                    }
                }
            }
        },
    );
    differs
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_core::Scalar;
    use clvet_framework::Random;
    use rand::RngExt;

    #[test]
    fn checks_share_a_set_exactly_if_all_bytes_are_equal() {
        let mut random = Random::new(0, "dedup");
        for _ in 0..2000 {
            let lens: Vec<_> = (0..1 + random.random_range(0..2))
                .map(|_| 1 + random.random_range(0..900))
                .collect();
            let mismatches: Vec<_> = lens.iter().map(|&len| random.random_range(0..len)).collect();
            let column = |index: usize| {
                let mut bytes = vec![7; lens[index % lens.len()]];
                bytes[mismatches[index % lens.len()]] ^=
                    u8::from(random.random_range(0..3) == 0) << 5;
                bytes
            };
            let memory: Vec<_> = (0..6 * lens.len()).map(column).collect();
            let columns: Vec<_> =
                memory.iter().map(|bytes| Column { scalar: Scalar::U8, bytes }).collect();
            let (sets, indices) = find_distinct_results(&columns, lens.len());
            assert!(columns.chunks(lens.len()).eq(indices.iter().map(|&index| sets[index])));
            assert!((0..sets.len()).all(|index| !sets[..index].contains(&sets[index])));
        }
    }
}
