uint right(uint x, uint by) { return rotate(x, 32 - by); }

// Byte `at` of a message that is padded to `padded` bytes.
uint padded_byte(global const uchar *message, uint len, uint padded, uint at) {
  if (at < len)
    return message[at];
  if (at == len)
    return 0x80;
  return padded - at <= 4 ? (8 * len) >> 8 * (padded - at - 1) & 0xff : 0;
}

// Work-item i hashes the bytes from `bounds[i]` up to `bounds[i + 1]`.
kernel void sha256(global uint8 *digests, global const uchar *bytes, global const uint *bounds,
                   uint count, uint8 initial, constant uint *round_constants) {
  uint id = get_global_id(0);
  if (id >= count)
    return;
  uint len = bounds[id + 1] - bounds[id], padded = (len + 72) / 64 * 64;
  uint8 hash = initial;
  for (uint block = 0; block < padded; block += 64) {
    uint w[16];
    uint8 s = hash;
    for (uint i = 0; i < 64; i++) {
      uint word = 0;
      if (i < 16) {
        for (uint k = 0; k < 4; k++)
          word = word << 8 | padded_byte(bytes + bounds[id], len, padded, block + 4 * i + k);
      } else {
        uint p = w[(i - 15) % 16], q = w[(i - 2) % 16];
        word = w[i % 16] + (right(p, 7) ^ right(p, 18) ^ p >> 3) + w[(i - 7) % 16] +
               (right(q, 17) ^ right(q, 19) ^ q >> 10);
      }
      w[i % 16] = word;
      uint first = s.s7 + (right(s.s4, 6) ^ right(s.s4, 11) ^ right(s.s4, 25)) +
                   bitselect(s.s6, s.s5, s.s4) + round_constants[i] + word;
      uint second = (right(s.s0, 2) ^ right(s.s0, 13) ^ right(s.s0, 22)) +
                    bitselect(s.s0, s.s1, s.s0 ^ s.s2);
      s = (uint8)(first + second, s.s012, s.s3 + first, s.s456);
    }
    hash += s;
  }
  digests[id] = hash;
}
