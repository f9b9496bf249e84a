/* Calls that tell gpu-memprof about iterations, pools and names. Without -fgpu-memprof they are empty. */
#ifndef GPU_MEMPROF_H
#define GPU_MEMPROF_H

#include <stddef.h>

#ifdef __GPU_MEMPROF__
#ifdef __cplusplus
extern "C" {
#endif

/* An iteration ends here: takes a snapshot of what is live. */
void gpu_memprof_mark(const char *label);

/* The named pool hands out `size` bytes at `ptr`, in host or device memory. */
void gpu_memprof_pool_alloc(const char *pool, const void *ptr, size_t size);

/* The pool takes back what it handed out at `ptr`. */
void gpu_memprof_pool_free(const char *pool, const void *ptr);

/* Names the block that holds `ptr`, in host or device memory. The text is copied. */
void gpu_memprof_label(const void *ptr, const char *label);

/* Name a stretch of this thread's work, and the kernels that it launches. Ranges nest. */
void gpu_memprof_range_push(const char *name);
void gpu_memprof_range_pop(void);

#ifdef __cplusplus
}
#endif
#else

/* Functions, not macros, so that arguments with side effects run in both builds. */
static __inline__ __attribute__((always_inline, unused)) void gpu_memprof_mark(const char *label) {
  (void)label;
}

static __inline__ __attribute__((always_inline, unused)) void
gpu_memprof_pool_alloc(const char *pool, const void *ptr, size_t size) {
  (void)pool, (void)ptr, (void)size;
}

static __inline__ __attribute__((always_inline, unused)) void
gpu_memprof_pool_free(const char *pool, const void *ptr) {
  (void)pool, (void)ptr;
}

static __inline__ __attribute__((always_inline, unused)) void gpu_memprof_label(const void *ptr,
                                                                                const char *label) {
  (void)ptr, (void)label;
}

static __inline__ __attribute__((always_inline, unused)) void
gpu_memprof_range_push(const char *name) {
  (void)name;
}

static __inline__ __attribute__((always_inline, unused)) void gpu_memprof_range_pop(void) {}

#endif
#endif
