// Counts accesses by looking up their addresses. On a GPU a site in a loop remembers the segment
// that it last hit, and keeps its count in registers until its lane leaves the outermost loop.
#include "device/Clones.h"
#include "device/Counting.h"
#include "device/Exits.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace gpumemprof::device {

// In one outermost loop. Each costs five registers.
static constexpr unsigned MostLastHits = 4;

// "file:line" in the program's own source, or the function's name without debug information.
static std::string sourceLocationOf(const Instruction &I) {
  const DILocation *Where = I.getDebugLoc();
  auto IsSystem = [](StringRef File) {
    return File.contains("/include/hip/") || File.contains("/include/__clang_");
  };
  while (Where && Where->getInlinedAt() && (!Where->getLine() || IsSystem(Where->getFilename())))
    Where = Where->getInlinedAt();
  if (!Where || !Where->getLine())
    return demangle(I.getFunction()->getName().split("__gpu_memprof_").first);

  std::string Location = (Where->getFilename() + ":" + Twine(Where->getLine())).str();
  if (!Where->getFilename().starts_with("/") && !Where->getDirectory().empty())
    Location = Where->getDirectory().str() + "/" + Location;
  return StringRef(Location).take_back(GPU_LOCATION_BYTES - 1).str();
}

// The size of the largest elements that the address steps over, or 0 if it shows none.
static uint64_t elementBytes(const Value *Address, const DataLayout &Layout) {
  uint64_t Largest = 0;
  while (isa<GEPOperator, AddrSpaceCastOperator>(Address)) {
    if (auto *Step = dyn_cast<GEPOperator>(Address))
      for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step); ++Index)
        if (!isa<Constant>(Index.getOperand()) &&
            Index.getSequentialElementStride(Layout) <= GPU_MOST_PERIOD_BYTES)
          Largest = std::max<uint64_t>(Largest, Index.getSequentialElementStride(Layout));
    Address = cast<User>(Address)->getOperand(0);
  }
  return Largest > 1 ? Largest : 0;
}

static bool usesOldValue(const Access &A) {
  auto *Update = dyn_cast<AtomicRMWInst>(A.At);
  return A.Kind != GPU_WRITE && !(Update && Update->getOperation() == AtomicRMWInst::Xchg);
}

namespace {

struct Cycle {
  std::vector<BasicBlock *> Blocks;
  SmallVector<std::pair<Value *, Value *>> LastHits = {}; // With their sites.
};

class LookupWriter {
public:
  LookupWriter(Function &F, Options Chosen, Library &Lib)
      : F(F), Slot(slotOf(F)), Chosen(Chosen), Lib(Lib) {
    for (auto Component = scc_begin(&F); !Component.isAtEnd(); ++Component)
      if (Component.hasCycle() && mayFlushAfter(*Component))
        Cycles.push_back({*Component});
    for (Cycle &Each : Cycles)
      for (BasicBlock *Block : Each.Blocks)
        CycleOf[Block] = &Each;
  }

  void count(const Access &A) {
    Builder B(A.At);
    Value *Site = B.getInt64(A.site()), *Happens = A.Active ? A.Active : B.getTrue();
    Cycle *Around = CycleOf.lookup(A.At->getParent());
    if (Chosen.Counting == Mode::Detail && A.Kind != GPU_OPAQUE)
      countInDetail(B, A, A.Length ? A.Length : Happens);
    else if (A.Length)
      Lib.call(B, "range_add", {Slot, A.Address, Site, A.Length});
    else if (Chosen.Counting != Mode::Merged)
      Lib.call(B, "naive_add", {Slot, A.Address, Site, Happens});
    else if (Chosen.Flushing == Flush::Unit)
      Lib.call(B, "unit_add", {Slot, A.Address, Site, Happens});
    else if (Around && Around->LastHits.size() < MostLastHits)
      Lib.call(B, "cached_add", {Slot, newLastHit(*Around, Site, B), A.Address, Site, Happens});
    else
      Lib.call(B, "wave_add", {Slot, A.Address, Site, Happens});
  }

  void noteOpaque(Instruction *At) {
    Builder B(At);
    Lib.call(B, "opaque_access", Slot);
  }

  // Not at the function's return, which lanes that leave early share with all others.
  void flushAtLoopExits() {
    for (Cycle &Each : Cycles) {
      if (Each.LastHits.empty())
        continue;
      for (Instruction *Exit : makeExits(Each)) {
        Builder B(Exit);
        for (auto [Hit, Site] : Each.LastHits)
          Lib.call(B, "cached_flush", {Slot, Hit, Site});
      }
    }
  }

private:
  // The places that a lane passes only as it leaves the cycle, or as it may end there.
  SmallVector<Instruction *> makeExits(const Cycle &Left) {
    SmallVector<Instruction *> Exits;
    MapVector<BasicBlock *, SmallSetVector<BasicBlock *, 2>> EdgesTo;
    for (BasicBlock *Block : Left.Blocks) {
      append_range(Exits, make_pointer_range(make_filter_range(*Block, endsWorkItem)));
      for (BasicBlock *Next : successors(Block))
        if (CycleOf.lookup(Next) != &Left)
          EdgesTo[Next].insert(Block);
    }
    for (auto &[Next, From] : EdgesTo)
      Exits.push_back(SplitBlockPredecessors(Next, From.getArrayRef(), ".flush")->getTerminator());
    return Exits;
  }

  void countInDetail(Builder &B, const Access &A, Value *LengthOrHappens) {
    auto [Base, Address] =
        A.SharedVariables.empty()
            ? std::pair(B.CreateAddrSpaceCast(A.Object, B.getPtrTy(Generic)), A.Address)
            : standInAddresses(B, A.Address, A.SharedVariables);
    Lib.call(B, A.Length ? "detail_range_add" : "detail_add",
             {Slot, Base, Address, B.getInt64(A.site()), LengthOrHappens,
              B.getInt32(elementBytes(A.Address, F.getDataLayout())), B.getInt1(usesOldValue(A)),
              locationOf(A, B)});
  }

  Value *newLastHit(Cycle &Around, Value *Site, Builder &B) {
    Type *LastHit = StructType::get(B.getInt64Ty(), B.getInt64Ty(), B.getInt32Ty());
    return Around.LastHits.emplace_back(newZeroedLocal(F, LastHit), Site).first;
  }

  Constant *locationOf(const Access &A, Builder &B) {
    std::string Text = sourceLocationOf(*A.At);
    Constant *&Location = SourceLocations[Text];
    if (!Location)
      Location = B.CreateGlobalString(Text, "__gpu_memprof_location", Global);
    return Location;
  }

  Function &F;
  Value *Slot;
  Options Chosen;
  Library &Lib;
  std::vector<Cycle> Cycles; // Those whose sites may keep counts in registers.
  DenseMap<const BasicBlock *, Cycle *> CycleOf;
  StringMap<Constant *> SourceLocations;
};

} // namespace

void countLookups(Function &Clone, const FunctionAccesses &Accesses, Options Chosen, Library &Lib) {
  LookupWriter Writer(Clone, Chosen, Lib);
  for (const Access &A : Accesses.Counted)
    Writer.count(A);
  for (Instruction *At : Accesses.Opaque)
    Writer.noteOpaque(At);
  Writer.flushAtLoopExits();
}

} // namespace gpumemprof::device
