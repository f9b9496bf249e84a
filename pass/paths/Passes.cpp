// Finds the calls that a file lists, and leaves word of them for the link's report.
#include "paths/Passes.h"

#include "Compat.h"
#include "paths/Emit.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/MemoryBuffer.h"

#include <set>

using namespace llvm;

namespace gpumemprof::paths {
namespace {

path_call callAt(const DILocation &Location) {
  const DISubprogram &Function = *Location.getScope()->getSubprogram();
  StringRef Name =
      Function.getLinkageName().empty() ? Function.getName() : Function.getLinkageName();
  return {{Name.begin(), Name.end()},
          (Location.getLine() - Function.getLine()) & 0xffff,
          Location.getColumn()};
}

class Follower {
public:
  Follower(const Matcher &Paths, Purpose Goal)
      : Paths(Paths), Goal(Goal),
        StateName(Goal == Purpose::Hints ? ABI_HINT_STATE : ABI_PLACE_STATE) {}

  void follow(Function &F) {
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() && !Call->isMustTailCall())
        Calls.push_back(Call);
    bool Changed = false;
    for (CallBase *Call : Calls)
      Changed |= follow(*Call);
    if (Changed)
      F.removeFnAttr(Attribute::Memory);
  }

  // The section is not loaded, and the linker keeps one copy of each string.
  void leaveWord(Module &M) const {
    if (Found.empty())
      return;
    std::string Text = ".pushsection .gpu_memprof.found,\"MS\",@progbits,1\n";
    for (auto [What, Key] : Found)
      Text += ".asciz \"" ABI_FOUND_PREFIX + (What + utohexstr(Key, true, 16)) + "\"\n";
    M.appendModuleInlineAsm(Text + ".popsection\n");
  }

private:
  // One machine call stands for all the calls that were inlined around it. Innermost first.
  SmallVector<uint64_t> sourceCallsOf(const CallBase &Call) {
    SmallVector<uint64_t> Keys;
    for (const DILocation *At = Call.getDebugLoc(); At; At = At->getInlinedAt()) {
      path_call Source = callAt(*At);
      uint64_t Function = path_function_key(Source.function);
      if (Paths.hasFunction(Function))
        Found.emplace(ABI_FOUND_FUNCTION, Function);
      if (At->getLine())
        Keys.push_back(path_call_key(Source));
    }
    return Keys;
  }

  bool follow(CallBase &Call) {
    SmallVector<uint64_t> Keys = sourceCallsOf(Call);
    if (Call.hasFnAttr(Attribute::ReturnsTwice)) {
      emitRestoreAfter(Call, StateName);
      return true;
    }
    // Hints must cost next to nothing, so they skip the other calls of an inlined function.
    if (Goal == Purpose::Hints && (Keys.empty() || !Paths.isOnAPath(Keys.front())))
      return false;
    bool PassesHint = Goal == Purpose::Hints && callsPlainNew(Call);
    if (PassesHint)
      Found.emplace(ABI_FOUND_NEW, Keys.front());
    erase_if(Keys, [&](uint64_t Key) { return !Paths.tellsApart(Key); });
    if (Keys.empty())
      return false;
    for (uint64_t Key : Keys)
      Found.emplace(ABI_FOUND_CALL, Key);
    std::reverse(Keys.begin(), Keys.end());
    if (PassesHint)
      emitHintedNew(Call, Paths.stepOf(Keys));
    else
      emitStepAround(Call, Paths.stepOf(Keys), StateName);
    return true;
  }

  const Matcher &Paths;
  Purpose Goal;
  StringRef StateName;
  std::set<std::pair<char, uint64_t>> Found;
};

} // namespace

PreservedAnalyses FollowPass::run(Module &M, ModuleAnalysisManager &) {
  // With -ffat-lto-objects the end of the pipeline comes twice.
  StringRef Done = Goal == Purpose::Hints ? "gpu-memprof.hinted" : "gpu-memprof.placed";
  Triple Target = tripleOf(M);
  if (File.empty() || Target.isAMDGPU() || Target.isNVPTX() || M.getNamedMetadata(Done))
    return PreservedAnalyses::all();
  M.getOrInsertNamedMetadata(Done);
  auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer) {
    M.getContext().emitError("cannot read " + File + ": " + Buffer.getError().message());
    return PreservedAnalyses::all();
  }
  StringRef Text = (*Buffer)->getBuffer();
  path_reader Reader = Goal == Purpose::Hints ? path_reader_of_hints(Text.data(), Text.size())
                                              : path_reader_of(Text.data(), Text.size());
  Matcher Paths(Reader);
  if (Reader.error) {
    M.getContext().emitError(File + ":" + Twine(Reader.line) + ": " + Reader.error);
    return PreservedAnalyses::all();
  }
  Follower Calls(Paths, Goal);
  for (Function &F : M)
    if (!F.isDeclarationForLinker())
      Calls.follow(F);
  Calls.leaveWord(M);
  return PreservedAnalyses::none();
}

} // namespace gpumemprof::paths
