// The CPU device's linker. clang runs it on the bitcode that it built for a GPU, and gets a code
// object for the CPU back. It stands in for lld with HIP, and for the toolkit's programs with CUDA.
#include "Compat.h"
#include "Retarget.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>

using namespace llvm;
using namespace gpumemprof;

static const ExitOnError Check("gpu-memprof: error: ");
static StringRef RealDevice = "amd";

[[noreturn]] static void fail(const Twine &Message) {
  errs() << "gpu-memprof: error: " << Message << "\n";
  exit(1);
}

void cpu::refuse(const Twine &What, const Instruction *Where) {
  std::string Location;
  if (Where) {
    Location = " in '" + demangle(Where->getFunction()->getName()) + "'";
    const DILocation *Line = Where->getDebugLoc();
    while (Line && Line->getInlinedAt())
      Line = Line->getInlinedAt();
    if (Line)
      Location += (" at " + Line->getFilename() + ":" + Twine(Line->getLine())).str();
  }
  fail("the CPU device cannot run " + What + Location +
       "; change that, or build for a GPU with -fgpu-memprof-device=" + RealDevice);
}

namespace {

struct Request {
  SmallVector<StringRef> Inputs;
  StringRef Output, Architecture = "gfx90a";
  bool Optimises = false, LeavesBitcode = false;
};

} // namespace

// The source follows the output. Other arguments are for a card's assembler.
static Request parseAsPtxas(ArrayRef<const char *> Args) {
  Request Asked;
  for (size_t I = 0; I < Args.size(); ++I) {
    StringRef Arg = Args[I];
    if (Arg == "--gpu-name" && I + 1 < Args.size()) {
      Asked.Architecture = Args[++I];
    } else if (Arg == "--output-file" && I + 2 < Args.size()) {
      Asked.Output = Args[++I];
      Asked.Inputs = {Args[++I]};
    } else if (Arg.consume_front("-O")) {
      Asked.Optimises = Arg != "0";
    } else if (Arg == "-c") {
      Asked.LeavesBitcode = true;
    }
  }
  return Asked;
}

static Request parseAsLinker(ArrayRef<const char *> Args) {
  Request Asked;
  for (size_t I = 0; I < Args.size(); ++I) {
    StringRef Arg = Args[I];
    bool HasNext = I + 1 < Args.size();
    if (Arg == "-o" && HasNext)
      Asked.Output = Args[++I];
    else if (Arg == "-arch" && HasNext)
      Asked.Architecture = Args[++I];
    else if (is_contained({"-flavor", "-m", "-mllvm", "-z", "-L"}, Arg))
      ++I;
    else if (Arg.consume_front("-plugin-opt=mcpu="))
      Asked.Architecture = Arg;
    else if (Arg.consume_front("-plugin-opt=O"))
      Asked.Optimises = Arg != "0";
    else if (!Arg.starts_with("-"))
      Asked.Inputs.push_back(Arg);
  }
  return Asked;
}

[[noreturn]] static void failAsNotForUsers() {
  fail("this is the CPU device's linker; gpu-memprof-clang++ -fgpu-memprof-device=cpu runs it");
}

static int copyFile(StringRef From, StringRef To) {
  if (std::error_code Problem = sys::fs::copy_file(From, To))
    fail("cannot write " + To + ": " + Problem.message());
  return 0;
}

// The device takes the code object as it is. That is the first image.
static int runAsFatbinary(ArrayRef<const char *> Args) {
  const auto *Create = find(Args, StringRef("--create"));
  const auto *Image = find_if(Args, [](StringRef Arg) { return Arg.starts_with("--image"); });
  if (Args.end() - Create < 2 || Image == Args.end())
    failAsNotForUsers();
  return copyFile(StringRef(*Image).split(",file=").second, Create[1]);
}

static void linkIn(std::unique_ptr<Module> &Whole, MemoryBufferRef Input, LLVMContext &Context) {
  if (Input.getBufferSize() == 0)
    return;
  if (Input.getBuffer().starts_with(object::ArchiveMagic)) {
    std::unique_ptr<object::Archive> Archive = Check(object::Archive::create(Input));
    Error Failure = Error::success();
    for (const object::Archive::Child &Member : Archive->children(Failure))
      linkIn(Whole, Check(Member.getMemoryBufferRef()), Context);
    return Check(std::move(Failure));
  }
  Expected<std::unique_ptr<Module>> Part = parseBitcodeFile(Input, Context);
  if (!Part)
    fail(Input.getBufferIdentifier() + " is not device bitcode (" + toString(Part.takeError()) +
         "); compile every GPU source with -fgpu-memprof-device=cpu");
  if (!Whole)
    Whole = std::move(*Part);
  else if (Linker::linkModules(*Whole, std::move(*Part)))
    exit(1);
}

// An abstract class's vtable names these. For a card, ptxas supplies them.
static void defineVirtualTraps(Module &M) {
  for (StringRef Name : {"__cxa_pure_virtual", "__cxa_deleted_virtual"}) {
    Function *F = M.getFunction(Name);
    if (!F || !F->isDeclaration())
      continue;
    F->setLinkage(GlobalValue::InternalLinkage);
    IRBuilder<> B(BasicBlock::Create(M.getContext(), "", F));
    B.CreateIntrinsic(B.getVoidTy(), Intrinsic::trap, {});
    B.CreateUnreachable();
  }
}

static unsigned waveSizeOf(const Module &M, StringRef Architecture) {
  for (const Function &F : M)
    if (F.getFnAttribute("target-features").getValueAsString().contains("+wavefrontsize64"))
      return 64;
  return Architecture.starts_with("gfx1") || Architecture.starts_with("sm_") ? 32 : 64;
}

static std::unique_ptr<TargetMachine> makeCpu(const cpu::Device &Device) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  TargetTriple Triple("x86_64-unknown-linux-gnu");
  std::string Problem;
  const Target *Cpu = TargetRegistry::lookupTarget(Triple, Problem);
  if (!Cpu)
    fail(Problem);
  return std::unique_ptr<TargetMachine>(Cpu->createTargetMachine(
      Triple, Device.HasAvx2 ? "x86-64-v3" : "x86-64", "", TargetOptions(), Reloc::PIC_,
      std::nullopt, Device.Optimises ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

static void emitObject(Module &M, TargetMachine &Cpu, raw_pwrite_stream &Out) {
  M.setTargetTriple(TargetTriple(Cpu.getTargetTriple().str()));
  if (verifyModule(M, &errs()))
    fail("the CPU device made invalid code of " + M.getSourceFileName() + "; please report this");
  legacy::PassManager Passes;
  Cpu.addPassesToEmitFile(Passes, Out, nullptr, CodeGenFileType::ObjectFile);
  Passes.run(M);
}

static std::unique_ptr<MemoryBuffer> readFile(const Twine &Path) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    fail("cannot read " + Path + ": " + File.getError().message());
  return std::move(*File);
}

static int linkLibrary(StringRef Object, StringRef Runtime, StringRef Output) {
  const char *Tools = getenv("GPU_MEMPROF_LLVM_BIN");
  std::string Clang = std::string(Tools && *Tools ? Tools : LLVM_BIN) + "/clang";
  std::string Problem;
  int Status = sys::ExecuteAndWait(
      Clang,
      {Clang, "-shared", "-nostartfiles", "-fuse-ld=lld", "--rtlib=compiler-rt", "--unwindlib=none",
       "-Wl,-z,defs,-z,now,--build-id", Object, Runtime, "-lm", "-o", Output},
      std::nullopt, {}, 0, 0, &Problem);
  if (Status < 0)
    fail("cannot run " + Clang + ": " + Problem);
  return Status;
}

int main(int Count, char **Words) {
  InitLLVM Init(Count, Words);
  BumpPtrAllocator Strings;
  SmallVector<const char *> Args(Words + 1, Words + Count);
  Check(cl::ExpansionContext(Strings, cl::TokenizeGNUCommandLine).expandResponseFiles(Args));
  StringRef Role = sys::path::filename(Words[0]);
  if (Role == "fatbinary")
    return runAsFatbinary(Args);
  Request Asked = Role == "ptxas" ? parseAsPtxas(Args) : parseAsLinker(Args);
  if (Asked.Output.empty())
    failAsNotForUsers();
  if (Asked.LeavesBitcode)
    return copyFile(Asked.Inputs.front(), Asked.Output);
  if (Role != "lld")
    RealDevice = "nvidia";

  LLVMContext Context;
  std::unique_ptr<Module> M;
  for (StringRef Path : Asked.Inputs)
    linkIn(M, *readFile(Path), Context);
  if (!M)
    M = std::make_unique<Module>("empty", Context);
  defineVirtualTraps(*M);
  // CUDA's links are seldom given the sources' -O.
  if (Role == "clang-nvlink-wrapper")
    Asked.Optimises = none_of(*M, [](const Function &F) { return F.hasOptNone(); });

  std::string Self = sys::fs::getMainExecutable(Words[0], reinterpret_cast<void *>(&parseAsLinker));
  std::string Runtime = (sys::path::parent_path(Self) + "/../libgpu-memprof-cpu-device.so").str();
  std::unique_ptr<MemoryBuffer> Library = readFile(sys::path::parent_path(Self) + "/library.bc");
  cpu::Device Device = {Asked.Architecture.str(),
                        waveSizeOf(*M, Asked.Architecture),
                        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"),
                        Asked.Optimises,
                        dlopen(Runtime.c_str(), RTLD_LAZY),
                        *Library};
  if (!Device.Runtime)
    fail(Twine(dlerror()) + "; install gpu-memprof again");
  std::unique_ptr<TargetMachine> Cpu = makeCpu(Device);
  cpu::retarget(*M, Device, Cpu->createDataLayout());

  int Descriptor;
  SmallString<128> Object;
  if (std::error_code Problem = sys::fs::createTemporaryFile("kernels", "o", Descriptor, Object))
    fail("cannot make a temporary file: " + Problem.message() + "; check TMPDIR");
  FileRemover Remover(Object);
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  emitObject(*M, *Cpu, Out);
  Out.close();
  return linkLibrary(Object, Runtime, Asked.Output);
}
