// Lets one kernel serve every format of an image type. The build options define:
//   IMAGE       the type, and ACCESS its qualifier
//   DIMENSIONS  the axes that are addressed, and AXES those and an array's layer
//   DEPTH       for a depth image, or HALF for the functions on half
// Colours and coordinates travel as the bits of their components.

#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif

// The first parameters of a kernel. `function` is 0 for floating point, 1 for int and 2 for uint.
#define PROBE global uint4 *colors, global const uint4 *at, uint count, uint function

#if AXES == 1
#define USED(vector) (vector).x
#elif AXES == 2
#define USED(vector) (vector).xy
#else
#define USED(vector) (vector)
#endif

#define INT_AT(i) USED(as_int4(at[i]))
#define FLOAT_AT(i) USED(as_float4(at[i]))

// `arguments` are in parentheses.
#if defined DEPTH
#ifdef cl_khr_depth_images
#pragma OPENCL EXTENSION cl_khr_depth_images : enable
#endif
#define READ_FLOAT(arguments) as_uint4((float4)(read_imagef arguments, 0.0f, 0.0f, 1.0f))
#define READ READ_FLOAT
#define WRITE(image, place, color) write_imagef(image, place, as_float((color).x))
#elif defined HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define READ_FLOAT(arguments) convert_uint4(as_ushort4(read_imageh arguments))
#define READ READ_FLOAT
#define WRITE(image, place, color) write_imageh(image, place, as_half4(convert_ushort4(color)))
#else
#define READ_FLOAT(arguments) as_uint4(read_imagef arguments)
#define READ(arguments)                                \
  (function == 0   ? READ_FLOAT(arguments)             \
   : function == 1 ? as_uint4(read_imagei arguments)   \
                   : read_imageui arguments)
#define WRITE(image, place, color)                                  \
  do {                                                              \
    if (function == 0) write_imagef(image, place, as_float4(color)); \
    if (function == 1) write_imagei(image, place, as_int4(color));   \
    if (function == 2) write_imageui(image, place, color);           \
  } while (0)
#endif

