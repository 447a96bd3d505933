/* A loader for the driver in driver.c, which `OCL_ICD_FILENAMES` names. It lists the platform twice,
 * as ocl-icd 2.3.5 does under `--icd`. It exports only the functions that create the first objects,
 * so clvet must resolve the others in the driver. */

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static void *platform;
static void *(*find_function)(void *, const char *);

__attribute__((constructor)) static void load_driver(void) {
  void *library = dlopen(getenv("OCL_ICD_FILENAMES"), RTLD_NOW);
  void *(*find_extension)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
  int (*get_platforms)(uint32_t, void **, uint32_t *) = find_extension("clIcdGetPlatformIDsKHR");
  int (*set_data)(void *, void *) = find_extension("clIcdSetPlatformDispatchDataKHR");
  find_function = find_extension("clIcdGetFunctionAddressForPlatformKHR");
  get_platforms(1, &platform, NULL);
  /* `dispatch_data` is opaque, so it need not point to a table. */
  set_data(platform, (void *)1);
}

int clGetPlatformIDs(uint32_t capacity, void **ids, uint32_t *count) {
  for (uint32_t index = 0; index < capacity && index < 2; index++) ids[index] = platform;
  if (count) *count = 2;
  return 0;
}

#define FORWARD(result_type, name, parameters, arguments) \
  result_type name parameters { return ((__typeof__(&name))find_function(platform, #name))arguments; }

FORWARD(int, clGetPlatformInfo, (void *id, uint32_t name, size_t capacity, void *out, size_t *size),
        (id, name, capacity, out, size))
FORWARD(int, clGetDeviceInfo, (void *id, uint32_t name, size_t capacity, void *out, size_t *size),
        (id, name, capacity, out, size))
FORWARD(int, clGetDeviceIDs, (void *id, uint64_t type, uint32_t capacity, void *ids, void *count),
        (id, type, capacity, ids, count))
FORWARD(void *, clCreateContext,
        (void *properties, uint32_t count, void *ids, void *callback, void *user_data, int *code),
        (properties, count, ids, callback, user_data, code))
