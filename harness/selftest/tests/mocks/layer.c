// A loader layer with the bug that the variable BUG names. BUG_SITE selects when it occurs:
// "context", "exit", or by default the creation of a buffer of 13 bytes.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch table;
static const cl_icd_dispatch *next;
static volatile int sink;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void write_null(void) { *(volatile int *)(size_t)sink = 1; }
static void call_null(void) { ((void (*)(void))(size_t)sink)(); sink++; }
static void fail_assertion(void) { abort(); }
static void exit_early(void) { exit(0); }
static void spin(void) { while (!sink) {} }
static void lock_mutex(void) { pthread_mutex_lock(&mutex); }
static void overflow_integer(void) { sink = sink + INT_MAX + (sink + 1); }
static void leak_block(void) { for (int i = 0; i < 9; i++) sink = !malloc(99); }

// A linker leaks, and so would fail under LeakSanitizer.
static void run_tool(void) { if (system("! grep -q libasan /proc/self/maps")) abort(); }

static void recurse(void) {
  volatile char frame[1024];
  frame[0] = 0;
  if (!sink) recurse();
  sink = frame[0];
}

static void overrun_block(void) {
  volatile char *block = malloc(8);
  block[8 + sink] = 1;
  free((void *)block);
}

// The C library aborts while it holds the lock of the heap.
static void corrupt_heap(void) {
  char *block = malloc(4000);
  sink = !malloc(4000);
  memset(block + sink, 0xff, 4016);
  free(block);
}

// The unwinder faults on the return address, after the signal that counts.
static void corrupt_stack(void) {
  ((void **)__builtin_frame_address(0))[1] = (void *)8;
  signal(SIGILL, SIG_DFL);
  raise(SIGILL);
}

static void *call_bug(void *bug) {
  ((void (*)(void))bug)();
  return NULL;
}

// Drivers block asynchronous signals in their threads.
static void run_in_thread(void (*bug)(void)) {
  sigset_t blocked, previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  pthread_t thread;
  pthread_create(&thread, NULL, call_bug, bug);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  pthread_join(thread, NULL);
}

static void deadlock(void) {
  lock_mutex();
  run_in_thread(lock_mutex);
}

// As LLVM's handler does, this restores the previous action and returns.
static struct sigaction previous_actions[NSIG];
static void restore_action(int signal) { sigaction(signal, &previous_actions[signal], NULL); }
static void exit_in_handler(int signal) { _exit(signal); }

static void install_handlers(void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler};
  action.sa_flags = SA_NODEFER | SA_RESETHAND | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous_actions[SIGSEGV]);
  sigaction(SIGABRT, &action, &previous_actions[SIGABRT]);
}

static void set_sink(int signal) { sink = signal; }

static void recover(void) {
  void (*previous)(int) = signal(SIGABRT, set_sink);
  if (raise(SIGABRT) || sink != SIGABRT || signal(SIGABRT, previous) != set_sink) _exit(1);
}

static int is_set(const char *variable, const char *value) {
  return getenv(variable) && !strcmp(getenv(variable), value);
}

#define BUG(name) {#name, name}
static const struct { const char *name; void (*function)(void); } BUGS[] = {
    BUG(write_null), BUG(call_null), BUG(fail_assertion), BUG(exit_early), BUG(spin),
    BUG(deadlock), BUG(overflow_integer), BUG(leak_block), BUG(recurse), BUG(overrun_block),
    BUG(corrupt_heap), BUG(corrupt_stack), BUG(recover), BUG(run_tool),
};

static void trigger_bug(void) {
  if (is_set("BUG_HANDLER", "llvm")) install_handlers(restore_action);
  if (is_set("BUG_HANDLER", "exit")) install_handlers(exit_in_handler);
  for (size_t i = 0; i < sizeof BUGS / sizeof *BUGS; i++) {
    if (!is_set("BUG", BUGS[i].name)) continue;
    if (is_set("BUG_THREAD", "driver")) run_in_thread(BUGS[i].function);
    else BUGS[i].function();
  }
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                            cl_int *code) {
  if (size == 13 && !getenv("BUG_SITE")) trigger_bug();
  return next->clCreateBuffer(context, flags, size, host_ptr, code);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *user_data, cl_int *code) {
  if (is_set("BUG_SITE", "context")) trigger_bug();
  if (is_set("BUG_SITE", "exit")) atexit(trigger_bug);
  return next->clCreateContext(properties, count, devices, notify, user_data, code);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value && size) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
  if (size_ret) *size_ret = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                   const cl_icd_dispatch **table_ret) {
  cl_uint own_count = sizeof table / sizeof(void *);
  next = target;
  table.clCreateBuffer = create_buffer;
  table.clCreateContext = create_context;
  *count_ret = count < own_count ? count : own_count;
  *table_ret = &table;
  return CL_SUCCESS;
}
