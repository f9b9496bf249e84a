// The plugin's entry: its options, and where its passes go in the pipeline.
#include "Compat.h"
#include "Mode.h"
#include "device/Passes.h"
#include "host/Passes.h"
#include "paths/Passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace gpumemprof;

static cl::opt<Mode>
    CountingMode("gpu-memprof-mode", cl::init(Mode::Merged), cl::desc("How accesses are counted"),
                 cl::values(clEnumValN(Mode::Off, "off", "not at all"),
                            clEnumValN(Mode::Merged, "merged", "per object"),
                            clEnumValN(Mode::Naive, "naive", "one by one"),
                            clEnumValN(Mode::Detail, "detail", "with offsets"),
                            clEnumValN(Mode::NaiveDetail, "naive-detail", "both")));

static cl::opt<bool> AtLink("gpu-memprof-at-link",
                            cl::desc("Only mark host functions; LTO instruments them"));

static cl::opt<std::string> Directory("gpu-memprof-directory",
                                      cl::desc("Where the program writes its profiles"));

static cl::opt<std::string> HintFile("gpu-memprof-use", cl::desc("A hint profile to follow"));

static cl::opt<std::string> PlacementFile("gpu-memprof-place",
                                          cl::desc("A placement file to follow"));

static cl::opt<device::Flush>
    Flushing("gpu-memprof-flush", cl::init(device::Flush::Wave),
             cl::desc("How a kernel's counts leave its registers"),
             cl::values(clEnumValN(device::Flush::Wave, "wave", "one atomic for each wave"),
                        clEnumValN(device::Flush::Unit, "unit", "into the compute unit's lines")));

// LLVM has this option from version 20 on, for its own MemProf.
static cl::opt<std::string> &defaultOptionsFlag() {
  StringRef Name = "memprof-runtime-default-options";
  if (cl::Option *Known = cl::getRegisteredOptions().lookup(Name))
    return *static_cast<cl::opt<std::string> *>(Known);
  static cl::opt<std::string> Own(Name, cl::desc("The program's default run-time options"));
  return Own;
}
static cl::opt<std::string> &DefaultOptions = defaultOptionsFlag();

static device::Options deviceOptions() {
  return {CountingMode == Mode::NaiveDetail ? Mode::Detail : CountingMode.getValue(), Flushing};
}

static void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(device::PreparePass(deviceOptions()));
    Passes.addPass(host::MarkPass(CountingMode, Directory, DefaultOptions));
  });
  // The parameters after the second differ between versions.
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level, auto...) {
        Passes.addPass(device::CountPass(deviceOptions()));
        Passes.addPass(paths::FollowPass(paths::Purpose::Hints, HintFile));
        Passes.addPass(paths::FollowPass(paths::Purpose::Placement, PlacementFile));
        // LTO leaves -O0 code as it is, and at -O0 it runs no plugin.
        if (!AtLink || Level == OptimizationLevel::O0)
          Passes.addPass(host::CountPass());
      });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) { Passes.addPass(host::CountPass()); });
  Builder.registerPipelineParsingCallback([](StringRef Name, ModulePassManager &Passes, auto) {
    if (Name != "gpu-memprof-host")
      return false;
    Passes.addPass(host::MarkPass(CountingMode, Directory, DefaultOptions));
    Passes.addPass(host::CountPass());
    return true;
  });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "gpu-memprof", GPU_MEMPROF_VERSION, registerPasses};
}
