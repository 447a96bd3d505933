//! The hash SHA-256 of FIPS 180-4.

pub const INITIAL: [u32; 8] = compute_root_fractions(2);
pub const ROUNDS: [u32; 64] = compute_root_fractions(3);

/// The first 32 bits after the point of this root of each of the first primes.
const fn compute_root_fractions<const N: usize>(degree: u32) -> [u32; N] {
    let (mut fractions, mut prime_count, mut number) = ([0; N], 0, 2u128);
    while prime_count < N {
        let mut divisor = 2;
        while number % divisor != 0 {
            divisor += 1;
        }
        if divisor == number {
            let (mut root, mut bit) = (0u128, 1 << 36);
            while bit > 0 {
                if (root | bit).pow(degree) <= number << (32 * degree) {
                    root |= bit;
                }
                bit >>= 1;
            }
            fractions[prime_count] = root as u32;
            prime_count += 1;
        }
        number += 1;
    }
    fractions
}

fn sum<const N: usize>(terms: [u32; N]) -> u32 {
    terms.into_iter().fold(0, u32::wrapping_add)
}

fn compress(hash: [u32; 8], block: &[u8; 64]) -> [u32; 8] {
    let small = |x: u32, a, b, shift: u32| x.rotate_right(a) ^ x.rotate_right(b) ^ (x >> shift);
    let big = |x: u32, a, b, c| x.rotate_right(a) ^ x.rotate_right(b) ^ x.rotate_right(c);
    let mut w: Vec<_> = block.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect();
    for i in 16..64 {
        w.push(sum([w[i - 16], small(w[i - 15], 7, 18, 3), w[i - 7], small(w[i - 2], 17, 19, 10)]));
    }
    let last = (0..64).fold(hash, |[a, b, c, d, e, f, g, h], i| {
        let first = sum([h, big(e, 6, 11, 25), (e & f) ^ (!e & g), ROUNDS[i], w[i]]);
        let majority = (a & b) ^ (a & c) ^ (b & c);
        [sum([first, big(a, 2, 13, 22), majority]), a, b, c, sum([d, first]), e, f, g]
    });
    std::array::from_fn(|index| sum([hash[index], last[index]]))
}

pub fn compute_digest(message: &[u8]) -> [u32; 8] {
    let mut padded = [message, &[0x80]].concat();
    padded.resize((padded.len() + 8).next_multiple_of(64) - 8, 0);
    padded.extend((8 * message.len() as u64).to_be_bytes());
    padded.as_chunks().0.iter().fold(INITIAL, compress)
}

#[cfg(test)]
mod tests {
    use super::compute_digest;

    #[test]
    fn digests_are_those_of_sha256sum() {
        let known = [
            (0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
            (55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"),
            (56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"),
            (64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"),
            (1000, "41edece42d63e8d9bf515a9ba6932e1c20cbc9f5a5d134645adb5db1b9737ea3"),
        ];
        for (len, expected) in known {
            let words = compute_digest(&vec![b'a'; len]).map(|word| format!("{word:08x}"));
            assert_eq!(words.concat(), expected);
        }
    }
}
