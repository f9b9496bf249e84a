// cuGetProcAddress, and the choice of a wrapper for the function that it gives.
//
// One name stands for several functions with different parameters, and the address that the driver
// gives need not be that of an exported symbol. So a wrapper is chosen only if the driver gives the
// same address when it is asked for that wrapper's own version.
#include "gpu/adapters/entry_points.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/os.h"
#include "base/reentrancy.h"
#include "gpu/adapters/wrappers.h"
#include "gpu/buffers/opaque_libraries.h"
#include "gpu/common/find_function.h"

#include <stdio.h>
#include <string.h>

#define API_VERSIONS (&libcuda)

enum { FIRST_WITH_ENTRY_POINTS = 11030, LEGACY_STREAM_FLAG = 1, PER_THREAD_STREAM_FLAG = 2 };

typedef int (*entry_point_getter)(const char *name, void **function, int version, uint64_t flags);

// The version of CUDA at which the driver gives this symbol for its name.
static int version_of(const char *symbol) {
  static const struct {
    const char *symbol;
    int version;
  } later[] = {
      {"cuCtxCreate_v3", 11040},
      {"cuGraphAddMemAllocNode", 11040},
      {"cuGraphInstantiateWithFlags", 11040},
      {"cuGraphNodeSetEnabled", 11060},
      {"cuLaunchKernelEx", 11060},
      {"cuStreamBatchMemOp_v2", 11070},
      {"cuStreamWaitValue32_v2", 11070},
      {"cuStreamWaitValue64_v2", 11070},
      {"cuStreamWriteValue32_v2", 11070},
      {"cuStreamWriteValue64_v2", 11070},
      {"cuGetProcAddress_v2", 12000},
      {"cuGraphExecKernelNodeSetParams_v2", 12000},
      {"cuGraphExecUpdate_v2", 12000},
      {"cuGraphInstantiateWithParams", 12000},
      {"cuGraphExecNodeSetParams", 12020},
      {"cuMemAdvise_v2", 12020},
      {"cuMemPrefetchAsync_v2", 12020},
      {"cuStreamBeginCaptureToGraph", 12030},
      {"cuCtxCreate_v4", 12050},
      {"cuMemBatchDecompressAsync", 12060},
      {"cuMemcpy3DBatchAsync", 12080},
      {"cuMemcpyBatchAsync", 12080},
      {"cuCtxSynchronize_v2", 13000},
      {"cuMemcpy3DBatchAsync_v2", 13000},
      {"cuMemcpyBatchAsync_v2", 13000},
  };
  for (size_t i = 0; i < COUNT_OF(later); i++)
    if (strcmp(symbol, later[i].symbol) == 0)
      return later[i].version;
  return FIRST_WITH_ENTRY_POINTS;
}

// A library may stand in for the driver and look up the real one. A wrapper that it was given would
// call it again, so each is handed out only if it leads to the driver that was asked.
void *wrapper_of_symbol(const char *name, void *function) {
  void *wrapper = find_wrapper_named(name);
  return wrapper && find_function(name) == function ? wrapper : function;
}

// Each of NVIDIA's libraries asks for every function, and a search goes through all that are loaded.
static bool leads_to_driver(void *wrapper, const char *symbol, entry_point_getter get) {
  static void *_Atomic checked[1024];
  void *_Atomic *entry = &checked[hash_step(0, (uintptr_t)wrapper) % COUNT_OF(checked)];
  if (*entry != wrapper && !are_in_one_library(find_function(symbol), get))
    return false;
  *entry = wrapper;
  return true;
}

struct choice {
  entry_point_getter get;
  const char *name;
  void *function, *wrapper;
  bool has_candidates;
};

static void try_version(struct choice *choice, const char *suffix) {
  static const char *const stream_suffixes[] = {"", "_ptds", "_ptsz"};
  char symbol[96];
  snprintf(symbol, sizeof symbol, "%s%s", choice->name, suffix);
  int version = version_of(symbol);
  for (size_t i = 0; i < COUNT_OF(stream_suffixes) && !choice->wrapper; i++) {
    snprintf(symbol, sizeof symbol, "%s%s%s", choice->name, suffix, stream_suffixes[i]);
    void *wrapper = find_wrapper_named(symbol), *given = NULL;
    if (!wrapper)
      continue;
    choice->has_candidates = true;
    if (!choice->get(choice->name, &given, version,
                     i ? PER_THREAD_STREAM_FLAG : LEGACY_STREAM_FLAG) &&
        given == choice->function && leads_to_driver(wrapper, symbol, choice->get))
      choice->wrapper = wrapper;
  }
}

static struct choice choose_wrapper(const char *name, void *function) {
  static const char *const suffixes[] = {"", "_v2", "_v3", "_v4"};
  static _Atomic entry_point_getter get;
  if (!get)
    get = find_function("cuGetProcAddress");
  struct choice choice = {get, name, function, NULL, false};
  if (!choice.get || !function || is_runtime_address((uintptr_t)function))
    return choice;
  reentrancy.quiet_depth++;
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    try_version(&choice, suffixes[i]);
  reentrancy.quiet_depth--;
  return choice;
}

void *wrapper_of_entry_point(const char *name, void *function) {
  struct choice choice = choose_wrapper(name, function);
  return choice.wrapper ? choice.wrapper : function;
}

// Versions from before CUDA 11.3 have no wrappers, and libraries ask for them without using them.
static void hand_out(const char *name, void **function, int version) {
  struct choice choice = choose_wrapper(name, *function);
  if (choice.wrapper) {
    *function = choice.wrapper;
  } else if (choice.has_candidates && version >= FIRST_WITH_ENTRY_POINTS) {
    libraries_launch_unseen = true;
    WARN_ONCE(
        "calls to %s of CUDA %d.%d are not seen, so the profile may lack GPU work; use a newer "
        "gpu-memprof",
        name, version / 1000, version % 1000 / 10);
  }
}

// libcudart takes its functions inside one of the program's calls. A refusal is no failure.
#undef IS_RECORDED
#define IS_RECORDED(call) true
#undef NOTE_RESULT
#define NOTE_RESULT(call, result)
#define GET_ENTRY_POINT(name, ...)                                                                 \
  AFTER(name, hand_out(symbol, out, version), (const char *, symbol), (void **, out),              \
        (int, version), (uint64_t, flags), ##__VA_ARGS__)
// clang-format off
GET_ENTRY_POINT(cuGetProcAddress)
GET_ENTRY_POINT(cuGetProcAddress_v2, (int *, status))
// clang-format on
