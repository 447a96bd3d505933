// Samplers in each of the places where a program may declare one. A kernel must not sample one
// image with both kinds of coordinates, so each kind has its kernel.
// `mode` is twice the addressing mode, in the order of the cases below, plus 1 for a linear filter.

#define PIXELS(addressing, filter) \
  CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_##addressing | CLK_FILTER_##filter
#define UNIT(addressing, filter) \
  CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_##addressing | CLK_FILTER_##filter

#define EXACT(sampler) \
  int_coordinates ? READ((image, sampler, INT_AT(i))) : READ((image, sampler, FLOAT_AT(i)))
#define NEAREST(sampler) READ((image, sampler, FLOAT_AT(i)))
#define LINEAR(sampler) READ_FLOAT((image, sampler, FLOAT_AT(i)))

constant sampler_t pixels_none = PIXELS(NONE, NEAREST);
const sampler_t pixels_none_linear = PIXELS(NONE, LINEAR);
const sampler_t pixels_clamp = PIXELS(CLAMP, NEAREST);
constant sampler_t pixels_clamp_linear = PIXELS(CLAMP, LINEAR);

kernel void unnormalized(PROBE, uint int_coordinates, read_only IMAGE image, uint mode) {
  const sampler_t edge = PIXELS(CLAMP_TO_EDGE, NEAREST);
  const sampler_t edge_linear = PIXELS(CLAMP_TO_EDGE, LINEAR);
  size_t i = get_global_id(0);
  if (i >= count) return;
  switch (mode) {
    case 0: colors[i] = EXACT(pixels_none); break;
    case 1: colors[i] = LINEAR(pixels_none_linear); break;
    case 2: colors[i] = EXACT(edge); break;
    case 3: colors[i] = LINEAR(edge_linear); break;
    case 4: colors[i] = EXACT(pixels_clamp); break;
    case 5: colors[i] = LINEAR(pixels_clamp_linear); break;
  }
}

constant sampler_t unit_none = UNIT(NONE, NEAREST);
const sampler_t unit_none_linear = UNIT(NONE, LINEAR);
const sampler_t unit_edge = UNIT(CLAMP_TO_EDGE, NEAREST);
constant sampler_t unit_edge_linear = UNIT(CLAMP_TO_EDGE, LINEAR);
constant sampler_t unit_repeat = UNIT(REPEAT, NEAREST);
const sampler_t unit_mirror_linear = UNIT(MIRRORED_REPEAT, LINEAR);

kernel void normalized(PROBE, uint int_coordinates, read_only IMAGE image, uint mode) {
  const sampler_t border = UNIT(CLAMP, NEAREST);
  const sampler_t border_linear = UNIT(CLAMP, LINEAR);
  const sampler_t repeat_linear = UNIT(REPEAT, LINEAR);
  const sampler_t mirror = UNIT(MIRRORED_REPEAT, NEAREST);
  size_t i = get_global_id(0);
  if (i >= count) return;
  switch (mode) {
    case 0: colors[i] = NEAREST(unit_none); break;
    case 1: colors[i] = LINEAR(unit_none_linear); break;
    case 2: colors[i] = NEAREST(unit_edge); break;
    case 3: colors[i] = LINEAR(unit_edge_linear); break;
    case 4: colors[i] = NEAREST(border); break;
    case 5: colors[i] = LINEAR(border_linear); break;
    case 6: colors[i] = NEAREST(unit_repeat); break;
    case 7: colors[i] = LINEAR(repeat_linear); break;
    case 8: colors[i] = NEAREST(mirror); break;
    case 9: colors[i] = LINEAR(unit_mirror_linear); break;
  }
}
