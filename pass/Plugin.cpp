// The plugin's entry: its options, and where its passes go in the pipeline.
#include "Compat.h"
#include "Mode.h"
#include "device/Passes.h"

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

static cl::opt<device::Flush>
    Flushing("gpu-memprof-flush", cl::init(device::Flush::Wave),
             cl::desc("How a kernel's counts leave its registers"),
             cl::values(clEnumValN(device::Flush::Wave, "wave", "one atomic for each wave"),
                        clEnumValN(device::Flush::Unit, "unit", "into the compute unit's lines")));

static void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(device::PreparePass({CountingMode, Flushing}));
  });
  // The parameters after the first differ between versions.
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes, auto...) {
    Passes.addPass(device::CountPass({CountingMode, Flushing}));
  });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gpu-memprof", GPU_MEMPROF_VERSION, registerPasses};
}
