// The plugin's entry: its options, and where its passes go in the pipeline.
#include "Compat.h"
#include "Mode.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace gpumemprof;

static cl::opt<Mode> CountingMode("gpu-memprof-mode", cl::init(Mode::Merged),
                                  cl::desc("How accesses are counted"),
                                  cl::values(clEnumValN(Mode::Off, "off", "not at all"),
                                             clEnumValN(Mode::Merged, "merged", "per object"),
                                             clEnumValN(Mode::Naive, "naive", "one by one"),
                                             clEnumValN(Mode::Detail, "detail", "with offsets")));

static cl::opt<bool> AtLink("gpu-memprof-at-link",
                            cl::desc("Only mark host functions; LTO instruments them"));

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gpu-memprof", GPU_MEMPROF_VERSION, [](PassBuilder &) {}};
}
