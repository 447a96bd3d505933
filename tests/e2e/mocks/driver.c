/* A driver of OpenCL 3.1 and cl_khr_icd 2.0, whose dispatch table holds only the tags. It has one
 * device, on which a context and a queue can be created. */

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

#define ICD2_TAG ((void *)(intptr_t)0x4F50454E434C3331)
#define TABLE_INDEX(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define RETURN_VALUE(value) return write_value(&(value), sizeof(value), capacity, out, size_ret)

static void *table[256] = {
    [TABLE_INDEX(clGetPlatformIDs)] = ICD2_TAG,
    [TABLE_INDEX(clUnloadCompiler)] = ICD2_TAG,
};

static struct object {
  void *dispatch, *dispatch_data;
} platform = {table}, device = {table}, context = {table}, queue = {table};

static cl_int write_value(const void *value, size_t size, size_t capacity, void *out,
                          size_t *size_ret) {
  if (out && capacity < size) return CL_INVALID_VALUE;
  if (out) memcpy(out, value, size);
  if (size_ret) *size_ret = size;
  return CL_SUCCESS;
}

static cl_int write_id(void *id, void **ids, cl_uint *count) {
  if (ids) *ids = id;
  if (count) *count = 1;
  return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint capacity, void **ids, cl_uint *count) {
  return write_id(&platform, ids, count);
}

static cl_int get_devices(void *id, cl_device_type type, cl_uint capacity, void **ids,
                          cl_uint *count) {
  return write_id(&device, ids, count);
}

static cl_int get_info(void *id, cl_uint name, size_t capacity, void *out, size_t *size_ret) {
  static const cl_device_type type = CL_DEVICE_TYPE_CPU;
  static const void *const platform_id = &platform;
  switch (name) {
  case CL_PLATFORM_EXTENSIONS: RETURN_VALUE("cl_khr_icd");
  case CL_PLATFORM_VERSION:
  case CL_DEVICE_VERSION: RETURN_VALUE("OpenCL 3.1 ");
  case CL_DEVICE_TYPE: RETURN_VALUE(type);
  case CL_DEVICE_PLATFORM: RETURN_VALUE(platform_id);
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
  case CL_DEVICE_OPENCL_C_FEATURES: return write_value("", 0, capacity, out, size_ret);
  default: RETURN_VALUE("Mock");
  }
}

static void *create_context(void *properties, cl_uint count, void *ids, void *callback,
                            void *user_data, cl_int *code) {
  if (code) *code = CL_SUCCESS;
  return &context;
}

static void *create_queue(void *context_id, void *device_id, cl_ulong properties, cl_int *code) {
  if (code) *code = CL_SUCCESS;
  return &queue;
}

static cl_int return_success(void) { return CL_SUCCESS; }

static cl_int set_dispatch_data(void *id, void *data) {
  platform.dispatch_data = device.dispatch_data = data;
  context.dispatch_data = queue.dispatch_data = data;
  return CL_SUCCESS;
}

static void *find_function(void *id, const char *name) {
  static const struct {
    const char *name;
    void *address;
  } functions[] = {
      {"clIcdGetPlatformIDsKHR", get_platforms},
      {"clIcdGetFunctionAddressForPlatformKHR", find_function},
      {"clIcdSetPlatformDispatchDataKHR", set_dispatch_data},
      {"clGetPlatformInfo", get_info},
      {"clGetDeviceIDs", get_devices},
      {"clGetDeviceInfo", get_info},
      {"clCreateContext", create_context},
      {"clCreateCommandQueue", create_queue},
      {"clFinish", return_success},
      {"clReleaseCommandQueue", return_success},
      {"clReleaseContext", return_success},
#ifndef WITHOUT_SUGGESTED_SIZE
      {"clGetKernelSuggestedLocalWorkSize", return_success},
#endif
  };
  for (size_t index = 0; index < sizeof functions / sizeof *functions; index++)
    if (!strcmp(name, functions[index].name)) return functions[index].address;
  return NULL;
}

void *clGetExtensionFunctionAddress(const char *name) { return find_function(NULL, name); }
