//! The interpreter against plain Rust, and against kernels that it must reject.

use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn run_body(body: &str, mut data: Vec<u32>, local_size: usize) -> Result<Vec<u32>> {
    let source = format!(
        "#define WAIT \\\n barrier(CLK_LOCAL_MEM_FENCE) // a comment
         uint twice(uint *p) {{ *p *= 2; return *p; }}
         kernel void k(global uint *data) {{
           local uint tile[16];
           uint me = get_local_id(0), n = get_local_size(0), id = get_global_id(0), v = data[id];
           {body}
           data[id] = v;
         }}"
    );
    let grid = Grid { global: [data.len(), 1, 1], local: [local_size, 1, 1] };
    Interpreter::parse(&source)?.run_kernel("k", grid, &mut [Argument::Global(&mut data)])?;
    Ok(data)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(32) })]

    #[test]
    fn groups_rotate_their_values(data in prop::collection::vec(any::<u32>(), 1..40), local_size in 1..16usize) {
        let body = "for (int i = 0; i < 3; i++) { tile[me] = v; WAIT; v = tile[(me + 1) % n]; WAIT; }";
        let mut expected = data.clone();
        expected.chunks_mut(local_size).for_each(|chunk| chunk.rotate_left(3 % chunk.len()));
        prop_assert_eq!(run_body(body, data, local_size), Ok(expected));
    }

    #[test]
    fn expressions_follow_c(v: u32) {
        let body = "int s = -7; v = (v >> 3 ^ v * 5 - 1) + (s / 2 < 0) + (s < 1u) + (v & 1 ? ~v : !v);";
        let conditional = if v & 1 == 1 { !v } else { u32::from(v == 0) };
        let expected = (v >> 3 ^ v.wrapping_mul(5).wrapping_sub(1)).wrapping_add(1).wrapping_add(conditional);
        prop_assert_eq!(run_body(body, vec![v], 1), Ok(vec![expected]));
    }
}

#[test]
fn statements_follow_c() {
    for (body, expected) in [
        ("switch (v) { case 0: v += 1; default: v += 10; break; case 2: v = 7; }", [11, 11, 7]),
        ("do { v++; if (v == 1) continue; break; } while (1);", [2, 2, 3]),
        ("again: v += 2; if (v < 4) goto again;", [4, 5, 4]),
        ("if (v == 1 || v && twice(&v)) v += 1; else return;", [0, 2, 5]),
        ("uint k = v; while (k--) v += 10;", [0, 11, 22]),
    ] {
        assert_eq!(run_body(body, vec![0, 1, 2], 3), Ok(expected.into()), "{body}");
    }
}

#[test]
fn undefined_behaviour_is_rejected() {
    for (body, expected_message) in [
        ("tile[0] = v;", "data race"),
        ("tile[me] = v; WAIT; v = tile[1 - me]; tile[me] = v;", "data race"),
        ("tile[me] = v; barrier(CLK_GLOBAL_MEM_FENCE); v = tile[0];", "data race"),
        ("barrier(CLK_GLOBAL_MEM_FENCE); v = data[0]; barrier(CLK_GLOBAL_MEM_FENCE);", "data race"),
        ("if (me) WAIT;", "divergent barrier"),
        ("if (me) WAIT; else WAIT;", "divergent barrier"),
        ("v = tile[me];", "uninitialised"),
        ("tile[16 + me] = v;", "out of bounds"),
        ("int big = 2147483647; big++;", "overflow"),
        ("for (;;) {}", "infinite loop"),
    ] {
        assert!(
            run_body(body, vec![0; 4], 2).is_err_and(|error| error.contains(expected_message)),
            "{body}"
        );
    }
}
