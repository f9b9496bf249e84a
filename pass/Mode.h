// How accesses are counted.
#pragma once

namespace gpumemprof {

enum class Mode {
  Off,         // The plugin is loaded only to retarget kernels to the CPU.
  Merged,      // -fgpu-memprof
  Naive,       // One atomic add per access: the oracle that merged counts must equal.
  Detail,      // -fgpu-memprof-detail
  NaiveDetail, // On the host, one call per access: the oracle for counts by line and by field.
};

} // namespace gpumemprof
