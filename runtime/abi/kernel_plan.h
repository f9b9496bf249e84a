// What the pass tells the runtime about a kernel: its arguments, its access sites, and how to get
// their counts. The kernel itself is left as it is.
//
// Beside each kernel, the code object has a plan and two clones, named by these suffixes. A clone
// has one more argument: the address of a gpu_slot.
#pragma once

#include <stdint.h>

#define GPU_PLAN_SUFFIX "__gpu_memprof_plan"
// Counts how often the blocks with traced sites run, and looks up the other sites' addresses. It is
// empty if the plan has no traced site.
#define GPU_BLOCKS_SUFFIX "__gpu_memprof_blocks"
// Looks up every address.
#define GPU_LOOKUP_SUFFIX "__gpu_memprof_lookup"

enum gpu_features {
  GPU_FOR_CPU_DEVICE = 1, // Each compute unit has counters and lines of its own.
  GPU_DETAIL = 2,
  GPU_NAIVE = 4,
};

// The variable's shadow on the host has just the features.
struct gpu_plan {
  uint64_t features;
  // The address of arrays of these lengths, one after another: gpu_argument, gpu_base,
  // gpu_traced_site, gpu_node and gpu_step. There is no step if there is no formula.
  uint64_t arrays;
  uint64_t argument_count, base_count, site_count, node_count, step_count;
  // About how many sites each clone looks up, with those of the functions that it calls.
  uint64_t untraced_count, lookup_count;
  // The slot's counters are rows of words. The first base_count rows get an address that was
  // accessed through each base; the others count blocks. Word w of row r is at the index
  // r * row_stride + w * word_stride. On the CPU device a row has a word for each compute unit.
  uint64_t row_count, row_words, row_stride, word_stride;
  // The addresses of an array of gpu_variable and of the module's gpu_sources.
  uint64_t variables, variable_count;
  uint64_t sources, sources_bytes, sources_hash;
};

// Where the module's sites and variables are in the source. After this come a uint32_t for each site
// number, which is that site's innermost frame; the frames; and strings. Frames count from 1.
struct gpu_sources {
  uint32_t site_count, frame_count;
  uint32_t calls_other_units; // A site in a callee may then have its number from another table.
};
enum { GPU_SITE_IN_CALLEE = 1 << 18 }; // Added to the number of a site outside a kernel.

struct gpu_source_frame {
  uint32_t inlined_into;   // An earlier frame, or 0.
  uint32_t function, file; // Offsets among the strings.
  uint32_t line, column, function_line;
};

enum gpu_variable_kind { GPU_DEVICE_VARIABLE, GPU_CONSTANT_VARIABLE, GPU_SHARED_VARIABLE };

// One that the kernel may reach. Shared ones are listed only in detail builds.
struct gpu_variable {
  uint64_t address;
  uint64_t bytes; // 0 for the shared memory whose size a launch gives.
  uint32_t frame; // Its declaration, with its own name for the function's.
  uint16_t kind;
  uint16_t has_unseen_accesses;
};

struct gpu_argument {
  uint32_t offset, bytes; // Where it is when all are packed in one buffer.
};

// A pointer that the kernel is given, or with GPU_NO_ARGUMENT the variable whose index is `offset`.
#define GPU_NO_ARGUMENT UINT32_MAX
struct gpu_base {
  uint32_t argument, offset;
};

// A site whose addresses all come from one base. It runs as often as its row counts.
struct gpu_traced_site {
  uint64_t site;
  uint32_t base, row;
};

// A formula is the part of the kernel that decides how often its sites run, and at which offsets
// from their bases. Nodes are its integer expressions; `a`, `b` and `c` are mostly other nodes.
enum gpu_operation {
  GPU_CONSTANT,
  GPU_ARGUMENT, // At the offset `constant` in argument `a`.
  // On the axis `a`.
  GPU_ITEM_ID,
  GPU_GROUP_ID,
  GPU_GROUP_SIZE,
  GPU_GROUP_COUNT,
  GPU_PHI,       // The node that a step last bound to phi `a`.
  GPU_TURN,      // How many turns loop `a` has made before this one, or before its last.
  GPU_FROM_TURN, // `b` in the first turn of loop `a`, and then what `c` was in the turn before.
  GPU_SELECT,
  GPU_TRUNCATE,
  GPU_ZERO_EXTEND,
  GPU_SIGN_EXTEND,
  GPU_EQUAL,
  GPU_LESS_SIGNED,
  GPU_LESS_UNSIGNED,
  GPU_ADD,
  GPU_SUBTRACT,
  GPU_MULTIPLY,
  GPU_SHIFT_LEFT,
  GPU_SHIFT_RIGHT_SIGNED,
  GPU_SHIFT_RIGHT_UNSIGNED,
  GPU_DIVIDE_SIGNED,
  GPU_DIVIDE_UNSIGNED,
  GPU_REMAINDER_SIGNED,
  GPU_REMAINDER_UNSIGNED,
  GPU_AND,
  GPU_OR,
  GPU_XOR,
};

struct gpu_node {
  uint8_t operation, bits;
  uint16_t a, b, c;
  int64_t constant;
};

// Work-items start at the last step.
enum gpu_action {
  GPU_END,    // Of the kernel, or of a loop's turn.
  GPU_ACCESS, // Site `subject`, at the offset `node`.
  GPU_BIND,   // Phi `subject` is now `node`.
  GPU_BRANCH, // To `other` if the comparison `node` holds.
  // Loop `subject` starts at `other`. It makes another turn while, or until, `node` holds.
  GPU_LOOP_WHILE,
  GPU_LOOP_UNTIL,
};

struct gpu_step {
  uint16_t action, subject, node, other, next;
};

enum {
  GPU_MAX_NODES = 4096,
  GPU_MAX_STEPS = 2048,
  GPU_MAX_PHIS = 128,
  GPU_MAX_LOOPS = 16,
  GPU_MAX_LOOP_DEPTH = 4,
};
