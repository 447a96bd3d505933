// Every work-item leaves a record of WIDTH answers. The low 32 bits of its global ID select the
// record, so wrong high bits affect only the answers that have them. `bounds` holds the offset and
// then the global size. The host defines the other capitalized names.
#define KEEP(answer) *to++ = halves(answer)
#define RECORD record(records, counts, bounds, dimensions)

uint2 halves(size_t answer) { return (uint2)((uint)answer, (uint)(answer >> 16 >> 16)); }

void record(global uint2 *records, global uint *counts, global const uint *bounds,
            global const uint *dimensions) {
  uint x = (uint)get_global_id(0) - bounds[0], y = (uint)get_global_id(1) - bounds[1];
  uint z = (uint)get_global_id(2) - bounds[2];
  if (x >= bounds[3] || y >= bounds[4] || z >= bounds[5]) return;
  uint index = (z * bounds[4] + y) * bounds[3] + x;
  atomic_inc(counts + index);
  global uint2 *to = records + index * WIDTH;
  KEEP(FULL_GROUP(0));
  KEEP(FULL_GROUP(1));
  KEEP(FULL_GROUP(2));
  ANSWERS
}

kernel void survey(global uint2 *records, global uint *counts, global const uint *bounds,
                   global const uint *dimensions) {
  START
}
