// Runs of values move between a plain array and windows of memory, a vector at a time. There is a
// work-item for each run, and its window has room before and after the run.
//
// The host defines BLOCK, a vector as large as 16 elements of a window; VALUE, an element of a
// loaded or stored vector; the sizes GROUP, RUN and WINDOW; and LOADS or STORES, with a `case` for
// each overload. These share one loop, which compiles several times faster than a loop for each.

enum { IN_GLOBAL, IN_LOCAL, IN_PRIVATE, IN_CONSTANT, IN_GENERIC };

#define BLOCKS (WINDOW / 16)
#define COPY(to, from) for (uint block = 0; block < BLOCKS; block++) to[block] = from[block]

// The plain array is reached without the functions under test.
#define GET(type) *(global const type *)value
#define GET3(type) (type)(value[0], value[1], value[2])
#define PUT(type, v) *(global type *)value = v
#define PUT3(type, v) { type w = v; value[0] = w.x; value[1] = w.y; value[2] = w.z; }

// Which space a generic pointer is into only shows at run time.
#define GENERIC(type)                                                                              \
  (target == IN_GLOBAL  ? (type *)global_window                                                    \
   : target == IN_LOCAL ? (type *)local_window                                                     \
                        : (type *)private_window)

#define WINDOWS(qualifier)                                                                         \
  local BLOCK local_windows[GROUP * BLOCKS];                                                       \
  private BLOCK private_window[BLOCKS];                                                            \
  uint run = get_global_id(0), target = space == IN_GENERIC ? run % 3 : space;                     \
  local BLOCK *local_window = local_windows + get_local_id(0) * BLOCKS;                            \
  global qualifier BLOCK *global_window = windows + run * BLOCKS;                                  \
  if (target == IN_LOCAL)                                                                          \
    COPY(local_window, global_window);                                                             \
  if (target == IN_PRIVATE)                                                                        \
    COPY(private_window, global_window)

// Where vector `n` of a run is: what to add to the pointer, and the offset. Sixteen runs in a row
// start at each alignment. The next sixteen have as much of the address as possible in the offset.
uint2 place(uint space, uint run, uint n, uint stride, uint alignment) {
  uint window = space == IN_GLOBAL || space == IN_CONSTANT ? run * WINDOW : 0;
  uint address = window + ((8 + run % 16) & -alignment);
  uint offset = run & 16 ? address / stride : 0;
  return (uint2)(address - offset * stride, offset + n);
}

#ifdef LOADS
kernel void loads(uint overload, uint space, uint width, uint stride, uint alignment,
                  global VALUE *values, global const BLOCK *windows, constant BLOCK *constants) {
  WINDOWS(const);
  for (uint n = 0; n < RUN / width; n++) {
    global VALUE *value = values + run * RUN + n * width;
    uint2 at = place(space, run, n, stride, alignment);
    switch (overload) { LOADS }
  }
}
#else
kernel void stores(uint overload, uint space, uint width, uint stride, uint alignment,
                   global BLOCK *windows, global const VALUE *values) {
  WINDOWS();
  uint count = RUN / width, id = get_local_id(0);
  for (uint step = 0; step < count; step++) {
    // In global memory a group shares its runs, so that neighbours store side by side.
    uint nth = space == IN_GLOBAL ? step * GROUP + id : id * count + step;
    uint owner = run - id + nth / count, n = nth % count;
    global const VALUE *value = values + owner * RUN + n * width;
    uint2 at = place(space, owner, n, stride, alignment);
    switch (overload) { STORES }
  }
  if (target == IN_LOCAL)
    COPY(global_window, local_window);
  if (target == IN_PRIVATE)
    COPY(global_window, private_window);
}
#endif
