// What a compiler command line asks for.
#pragma once

#include "args.h"

typedef enum { MODE_OFF, MODE_MERGED, MODE_NAIVE, MODE_DETAIL } count_mode_t;
typedef enum { DEVICE_NONE, DEVICE_CPU, DEVICE_AMD, DEVICE_NVIDIA } device_t;
typedef enum { LTO_NONE, LTO_THIN, LTO_FULL } lto_t;
typedef enum { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL } debug_t;

// The last step that the compiler takes, in the order of the steps.
typedef enum { STOP_AT_TEXT, STOP_AT_OBJECT, STOP_AT_LINK } stop_t;

typedef enum {
  INPUT_HOST_SOURCE,
  INPUT_HIP,
  INPUT_CUDA,
  INPUT_DOT_CU, // CUDA to clang and HIP to hipcc: the device decides.
  INPUT_LINKED,
} input_kind_t;

typedef struct {
  input_kind_t kind;
  size_t index;         // In `request_t.args`.
  const char *language; // The -x that is in force.
} input_t;

typedef struct {
  args_t args; // The user's arguments, less ours.
  input_t *inputs;
  size_t input_count;

  bool is_cxx; // The command is clang++.

  // From our flags.
  bool has_our_flag;
  bool print_flags;
  count_mode_t mode;
  device_t device;
  bool exact_waves;
  const char *profile_directory;
  const char *hint_profile;

  // From clang's flags.
  stop_t stop;
  lto_t lto;
  debug_t debug;
  bool fat_lto_objects, relocatable, without_gpu_headers, wave64, quiet, dry_run;
  bool has_preprocessed_hip, has_relocatable_kernels, has_static_cxx_library;
  const char *static_flag, *rival_flag;
  const char *linker, *offload_arch, *rocm_path, *device_lib_path, *cuda_path;
  const char *code_object_version, *output;
  args_t library_dirs, libraries;
} request_t;

request_t parse_request(const args_t *args);
bool has_input(const request_t *request, input_kind_t kind);
bool compiles(const request_t *request);
bool links(const request_t *request);

// The parts of clang's command line that we add.
typedef struct {
  args_t defaults; // Before the user's arguments, which may override them.
  args_t overrides;
} additions_t;
