#define REQUIRE(condition) if (!(condition)) printf("line %d, code %d\n", __LINE__, code), _exit(2)

#define CHECK(...) __VA_ARGS__; REQUIRE(code == CL_SUCCESS); alarm(timeout)

#define ALLOCATE(size, byte) memset(valloc(size + 65536), byte, size + 65536) /* Padded for overruns. */

#define EXPECT_RECURRENCE(...) if (!(__VA_ARGS__)) printf("line %d: no longer so\n", __LINE__), _exit(0)

#define LOAD_FUNCTION(type, name, ...) \
    type (*name)(__VA_ARGS__) = clGetExtensionFunctionAddressForPlatform(platform, #name); REQUIRE(name)

typedef void *cl_command_buffer_khr;

typedef void *cl_mutable_command_khr;

typedef void *cl_semaphore_khr;

typedef cl_uint cl_sync_point_khr;

typedef cl_ulong cl_mem_device_address_ext;

typedef struct { cl_uint id; size_t size; const void *value; } dispatch_arg_t;

typedef struct {
    cl_mutable_command_khr command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const dispatch_arg_t *arg_list, *arg_svm_list, *exec_info_list;
    const size_t *global_work_offset, *global_work_size, *local_work_size;
} cl_mutable_dispatch_config_khr;

/* Commands take `properties` from revision 0.9.5 of cl_khr_command_buffer on. */
static int has_command_properties(cl_device_id device) {
    cl_name_version list[512] = {0}, *extension = list;
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof list, list, NULL);
    while (*extension->name && strcmp(extension->name, "cl_khr_command_buffer")) extension++;
    return extension->version >= CL_MAKE_VERSION(0, 9, 5);
}

#define LOAD_COMMAND(name, ...) \
    LOAD_FUNCTION(cl_int, name, void *, cl_command_queue, const cl_properties *, __VA_ARGS__); \
    cl_int (*name##_old)(void *, cl_command_queue, __VA_ARGS__) = (void *)name

#define RECORD(name, buffer, queue, properties, ...) (has_command_properties(device) \
    ? name(buffer, queue, properties, __VA_ARGS__) : name##_old(buffer, queue, __VA_ARGS__))

/* Allocates a buffer for the binary of each device of `program`, and stores their `sizes`. */
static unsigned char **allocate_binaries(cl_program program, size_t sizes[256]) {
    unsigned char **list = calloc(256, sizeof *list);
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, 256 * sizeof *sizes, sizes, NULL);
    for (int i = 0; i < 256; i++) list[i] = ALLOCATE(sizes[i], 0xa5);
    return list;
}

static void print_build_log(cl_program program, cl_device_id device) {
    static char log[1 << 20];
    if (program) clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    printf("build log:\n%s\n", log);
}

static char *copy_trimmed(const char *text) {
    char *copy = strdup(text + strspn(text, " \t\n"));
    for (size_t end = strlen(copy); end && strchr(" \t\n", copy[end - 1]);) copy[--end] = 0;
    return copy;
}

#include <pthread.h> /* Before glibc 2.34, build with -pthread. */
typedef struct { cl_event event; cl_int status; } event_update_t;

static void *set_event_status_after_delay(void *event_update) {
    usleep(300000);
    clSetUserEventStatus(((event_update_t *)event_update)->event, ((event_update_t *)event_update)->status);
    return NULL;
}

/* Sets a user event from a second thread, while the first one is in its next call. */
static void set_event_status_later(cl_event event, cl_int status) {
    event_update_t *event_update = malloc(sizeof *event_update);
    pthread_t thread;
    *event_update = (event_update_t){event, status};
    if (pthread_create(&thread, NULL, set_event_status_after_delay, event_update)) _exit(2);
}

static void CL_CALLBACK ignore_error(const char *text, const void *info, size_t size, void *data) {}

static void CL_CALLBACK ignore_context(cl_context object, void *data) {}

static void CL_CALLBACK ignore_memory(cl_mem object, void *data) {}

static void CL_CALLBACK ignore_program(cl_program object, void *data) {}

static void CL_CALLBACK ignore_event(cl_event object, cl_int status, void *data) {}

static void CL_CALLBACK ignore_pointers(cl_command_queue object, cl_uint count, void **pointers, void *data) {}

static void CL_CALLBACK ignore_arguments(void *arguments) {}
