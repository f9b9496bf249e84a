// What a compiler command line asks for.
#pragma once

#include "args.h"

enum count_mode { MODE_OFF, MODE_MERGED, MODE_NAIVE, MODE_DETAIL, MODE_NAIVE_DETAIL };
enum device { DEVICE_NONE, DEVICE_CPU, DEVICE_AMD, DEVICE_NVIDIA };
enum lto { LTO_NONE, LTO_THIN, LTO_FULL };
enum debug_info { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL };

// The last step that the compiler takes, in the order of the steps.
enum stop { STOP_AT_TEXT, STOP_AT_OBJECT, STOP_AT_LINK };

enum input_kind {
  INPUT_HOST_SOURCE,
  INPUT_HIP,
  INPUT_CUDA,
  INPUT_DOT_CU, // CUDA to clang and HIP to hipcc: the device decides.
  INPUT_LINKED,
};

struct input {
  enum input_kind kind;
  size_t index;             // In the arguments.
  const char *language;     // The -x that is in force.
  const char *new_language; // The one that it must get instead, or NULL.
};

struct request {
  struct args args; // The user's arguments, less ours.
  struct input *inputs;
  size_t input_count;

  bool is_cxx;                // The command is clang++.
  bool is_hipcc;              // The command stands in for hipcc.
  const char *replaced_hipcc; // The one that a launcher was given.

  // From our flags.
  bool has_our_flag;
  bool print_flags;
  enum count_mode mode;
  enum device device;
  bool exact_waves;
  const char *profile_directory;
  const char *hint_profile, *placement;

  // From clang's flags.
  enum stop stop;
  enum lto lto;
  enum debug_info debug;
  bool fat_lto_objects, relocatable, shared, without_gpu_headers, wave64, quiet, dry_run;
  bool has_preprocessed_hip, has_relocatable_kernels, has_static_cxx_library;
  const char *static_flag, *other_malloc_flag;
  bool without_device_libraries, defines_hip_platform, prefers_archives;
  const char *linker, *rocm_path, *hip_path, *device_lib_path, *cuda_path;
  const char *output;
  struct args offload_archs, include_dirs;
  struct args library_dirs, libraries; // With those that -Wl and -Xlinker pass.
  struct args linker_files;            // The objects and libraries that those two pass by path.

  // Set by choose_device.
  bool links_bitcode;
  bool is_for_cuda; // Sources are built for an NVIDIA card, whichever device runs them.
};

struct request parse_request(const struct args *args);
bool has_input(const struct request *request, enum input_kind kind);

// The last architecture that the command names, or NULL.
const char *offload_arch(const struct request *request);

// The file that a link writes.
const char *output_of(const struct request *request);

bool compiles(const struct request *request);
bool links(const struct request *request);

// The parts of clang's command line that we add.
struct additions {
  struct args defaults; // Before the user's arguments, which may override them.
  struct args overrides;
  bool loads_plugin;
};
