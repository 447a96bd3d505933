// Directives that must stop a build.

// == error_directive
#if 0 // good
#if 1 // bad
#error this program is refused
#endif
KERNEL { *out = 1; }

// == unknown_extension_enabled
#pragma OPENCL EXTENSION cl_clvet_unknown : disable // good
#pragma OPENCL EXTENSION cl_clvet_unknown : enable // bad
KERNEL { *out = 1; }

// == all_extensions_enabled
#pragma OPENCL EXTENSION all : disable // good
#pragma OPENCL EXTENSION all : enable // bad
KERNEL { *out = 1; }
