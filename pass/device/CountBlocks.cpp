// Counts how often the blocks with traced accesses run. The host knows the rest from the plan.
//
// A base may point outside its buffer, so one address that was accessed through it is noted too.
// On a GPU, a block in a loop counts in a register until its lane leaves the outermost loop.
#include "device/Clones.h"
#include "device/Counting.h"
#include "device/Exits.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace gpumemprof::device {

static void layOutRows(gpu_plan &Plan, Flush Flushing) {
  enum { WordsInCacheLine = 8, MostWordsInRow = 128, WordsInAllRows = 1024 };
  if (Flushing == Flush::Unit) {
    Plan.row_stride = 1;
    Plan.word_stride = alignTo(Plan.row_count, WordsInCacheLine);
    return;
  }
  Plan.row_words = std::clamp<uint64_t>(bit_floor(WordsInAllRows / Plan.row_count),
                                        WordsInCacheLine, MostWordsInRow);
  Plan.row_stride = Plan.row_words;
  Plan.word_stride = 1;
}

namespace {

// One block's row, and one address for each base that it uses, by the base's row.
struct BlockWork {
  uint32_t Row;
  Instruction *LastAccess;
  MapVector<uint32_t, Value *> Addresses;
};

class BlockWriter {
public:
  BlockWriter(Function &F, Options Chosen, Library &Lib, const gpu_plan &Rows)
      : F(F), Chosen(Chosen), Lib(Lib), Rows(Rows), Dominators(F), Loops(Dominators) {
    for (Loop *L : Loops)
      if (mayFlushAfter(L->getBlocks()))
        MayKeep.insert(L);
  }

  // An atomic for each lane takes fewer instructions than one for the wave, but more traffic. That
  // matters only in a kernel that does little else.
  void noteCounted(BasicBlock *Block) { CountsInLoops |= Loops.getLoopDepth(Block) > 0; }

  void count(BasicBlock *Block, const BlockWork &Work) {
    // Each takes two registers.
    enum { MostRowsInRegisters = 12 };
    Loop *Innermost = Loops.getLoopFor(Block);
    Loop *Outermost = Innermost ? Innermost->getOutermostLoop() : nullptr;
    if (Chosen.Flushing == Flush::Unit) {
      countInMemory(Block, Work, "word_of_unit", Rows.word_stride);
    } else if (!MayKeep.contains(Outermost) || Kept[Outermost].size() >= MostRowsInRegisters) {
      countInMemory(Block, Work, CountsInLoops ? "word_of_item" : "word_of_group", Rows.row_words);
    } else {
      countInRegisters(Block, Work, *Outermost);
    }
  }

  void flushAtLoopExits() {
    SmallVector<std::pair<Instruction *, const KeptRows *>> Flushes;
    for (auto &[L, Locals] : Kept) {
      formDedicatedExitBlocks(L, &Dominators, &Loops, nullptr, /*PreserveLCSSA=*/false);
      SmallVector<BasicBlock *> Exits;
      L->getUniqueExitBlocks(Exits);
      for (BasicBlock *Exit : Exits)
        Flushes.push_back({&*Exit->getFirstInsertionPt(), &Locals});
    }
    for (auto [Before, Locals] : Flushes)
      flush(Before, *Locals);
  }

private:
  struct KeptRow {
    AllocaInst *Local = nullptr;
    bool IsAlwaysSet = false; // By the time that a lane leaves the loop.
  };
  using KeptRows = MapVector<uint32_t, KeptRow>;

  Value *indexOf(uint32_t Row, Builder &B) const { return B.getInt32(Row * Rows.row_stride); }

  // An address is noted only if no block that must have run before has noted one.
  bool needsAddress(BasicBlock *Block, uint32_t Row) {
    if (any_of(Noting[Row], [&](BasicBlock *Other) { return Dominators.dominates(Other, Block); }))
      return false;
    Noting[Row].push_back(Block);
    return true;
  }

  void countInMemory(BasicBlock *Block, const BlockWork &Work, StringRef WordOf, uint64_t Size) {
    bool OnCpu = Chosen.Flushing == Flush::Unit;
    Builder B(Work.LastAccess->getNextNode());
    Value *Words = Lib.call(B, WordOf, {slotOf(F), B.getInt32(Size)});
    for (auto [Row, Address] : Work.Addresses)
      if (needsAddress(Block, Row))
        Lib.call(B, OnCpu ? "unit_set_word" : "set_word", {Words, indexOf(Row, B), Address});
    if (OnCpu)
      Lib.call(B, "unit_count_block", {Words, indexOf(Work.Row, B)});
    else
      Lib.call(B, "add_to_word", {Words, indexOf(Work.Row, B), B.getInt64(1)});
  }

  void countInRegisters(BasicBlock *Block, const BlockWork &Work, Loop &L) {
    SmallVector<BasicBlock *> Exiting;
    L.getExitingBlocks(Exiting);
    bool AlwaysRuns =
        all_of(Exiting, [&](BasicBlock *Exit) { return Dominators.dominates(Block, Exit); });
    Builder B(Work.LastAccess->getNextNode());
    auto LocalOf = [&](uint32_t Row) {
      KeptRow &Found = Kept[&L][Row];
      if (!Found.Local)
        Found.Local = newZeroedLocal(F, B.getInt64Ty());
      Found.IsAlwaysSet |= AlwaysRuns;
      return Found.Local;
    };
    for (auto [Row, Address] : Work.Addresses)
      if (needsAddress(Block, Row))
        B.CreateStore(B.CreatePtrToInt(Address, B.getInt64Ty()), LocalOf(Row));
    Value *Counter = LocalOf(Work.Row);
    B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Counter), B.getInt64(1)), Counter);
  }

  void flush(Instruction *Before, const KeptRows &Locals) {
    Builder First(Before);
    Value *Words = Lib.call(First, "word_of_item", {slotOf(F), First.getInt32(Rows.row_words)});
    for (auto [Row, Held] : Locals) {
      Builder B(Before);
      Value *Word = B.CreateLoad(B.getInt64Ty(), Held.Local);
      B.CreateStore(B.getInt64(0), Held.Local);
      Builder Then(Held.IsAlwaysSet ? Before
                                    : SplitBlockAndInsertIfThen(B.CreateIsNotNull(Word), Before,
                                                                /*Unreachable=*/false));
      Lib.call(Then, Row < Rows.base_count ? "set_word" : "add_to_word",
               {Words, indexOf(Row, Then), Word});
    }
  }

  Function &F;
  Options Chosen;
  Library &Lib;
  const gpu_plan &Rows;
  DominatorTree Dominators;
  LoopInfo Loops;
  bool CountsInLoops = false;
  SmallPtrSet<Loop *, 4> MayKeep;
  MapVector<Loop *, KeptRows> Kept;
  DenseMap<uint32_t, SmallVector<BasicBlock *>> Noting;
};

} // namespace

void countBlocks(Function &Clone, ArrayRef<Access> Traced, Options Chosen, Library &Lib,
                 Variables &Declared, Plan &Described) {
  for (const Access &A : Traced) {
    std::optional<gpu_base> Given = findInArguments(A.Object);
    gpu_base Base =
        Given ? *Given
              : gpu_base{GPU_NO_ARGUMENT, Declared.indexOf(*cast<GlobalVariable>(A.Object))};
    Described.Sites.push_back({A.site(), Described.indexOf(Base), 0});
  }
  MapVector<BasicBlock *, BlockWork> Blocks;
  for (auto [A, Site] : zip_equal(Traced, Described.Sites)) {
    uint32_t NextRow = Described.Bases.size() + Blocks.size();
    BlockWork &Work = Blocks.insert({A.At->getParent(), {NextRow, nullptr, {}}}).first->second;
    Work.LastAccess = A.At;
    Work.Addresses[Site.base] = A.Address;
    Site.row = Work.Row;
  }
  Described.Header.base_count = Described.Bases.size();
  Described.Header.row_count = Described.Bases.size() + Blocks.size();
  layOutRows(Described.Header, Chosen.Flushing);

  BlockWriter Writer(Clone, Chosen, Lib, Described.Header);
  for (BasicBlock *Block : make_first_range(Blocks))
    Writer.noteCounted(Block);
  for (auto &[Block, Work] : Blocks)
    Writer.count(Block, Work);
  Writer.flushAtLoopExits();
}

} // namespace gpumemprof::device
