// Adds the code that counts one device function's accesses.
//
// Accesses through a pointer that the kernel was given are counted in registers, and their buffer
// is looked up once, at the exit. Any other access first checks the segment that was last hit
// through its object. On the CPU device a wave adds its counts as it goes, since that is cheaper.
#include "device/InstrumentFunction.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include <map>
#include <numeric>

using namespace llvm;

namespace gpumemprof::device {

// Each costs three registers.
static constexpr unsigned LastHitsPerCell = 4;
static constexpr unsigned GlobalAddressSpace = 1;

// Gives the function one return, so that a wave's lanes meet again before they flush.
static ReturnInst *unifyReturns(Function &F) {
  SmallVector<ReturnInst *> Returns;
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
      Returns.push_back(Return);
  if (Returns.size() <= 1)
    return Returns.empty() ? nullptr : Returns.front();

  IRBuilder<> B(BasicBlock::Create(F.getContext(), "exit", &F));
  PHINode *Result =
      F.getReturnType()->isVoidTy() ? nullptr : B.CreatePHI(F.getReturnType(), Returns.size());
  for (ReturnInst *Return : Returns) {
    if (Result)
      Result->addIncoming(Return->getReturnValue(), Return->getParent());
    IRBuilder<>(Return).CreateBr(B.GetInsertBlock());
    Return->eraseFromParent();
  }
  return Result ? B.CreateRet(Result) : B.CreateRetVoid();
}

// "file:line" in the program's own source, or the function's name without debug information.
static std::string sourceLocationOf(const Instruction &I) {
  const DILocation *Where = I.getDebugLoc();
  auto IsSystem = [](StringRef File) {
    return File.contains("/include/hip/") || File.contains("/include/__clang_");
  };
  while (Where && Where->getInlinedAt() && (!Where->getLine() || IsSystem(Where->getFilename())))
    Where = Where->getInlinedAt();
  if (!Where || !Where->getLine())
    return demangle(I.getFunction()->getName());

  std::string Location = (Where->getFilename() + ":" + Twine(Where->getLine())).str();
  if (!Where->getFilename().starts_with("/") && !Where->getDirectory().empty())
    Location = Where->getDirectory().str() + "/" + Location;
  return StringRef(Location).take_back(GPU_LOCATION_BYTES - 1).str();
}

namespace {

class CounterWriter {
public:
  CounterWriter(Function &F, Options Chosen, Library &Lib)
      : F(F), Chosen(Chosen), Lib(Lib), B(F.getContext()) {
    for (auto Component = scc_begin(&F); !Component.isAtEnd(); ++Component)
      if (Component.hasCycle())
        InCycle.insert(Component->begin(), Component->end());
    for (auto [Index, Block] : enumerate(F))
      BlockNumbers[&Block] = Index;
  }

  void count(const Access &A) {
    moveTo(A.At);
    if (Chosen.Counting == Mode::Detail)
      countInDetail(A);
    else if (A.Length)
      Lib.call(B, "range_add", {A.Address, A.Length, B.getInt32(A.Kind)});
    else if (Chosen.Counting == Mode::Merged && A.HasKernelBase && !A.Active)
      countByBase(A);
    else
      for (Access::Addend Addend : A.addends())
        countByAddress(A, Addend);
  }

  void noteOpaque(Instruction *At) {
    moveTo(At);
    Lib.call(B, "opaque_access", {});
  }

  void flushAtBlockEnds() {
    for (auto &[Key, Count] : BlockCounts) {
      auto [Block, Object, Cell] = Key;
      moveTo(Block->getTerminator());
      Lib.call(B, "unit_base_add",
               {unitLineOf(Object), Count.Address, B.getInt32(Cell), B.getInt64(Count.Amount)});
    }
  }

  void flushAtExit() {
    ReturnInst *Exit = Bases.empty() && LastHits.empty() ? nullptr : unifyReturns(F);
    if (!Exit)
      return;
    if (auto *Call = dyn_cast_or_null<CallInst>(Exit->getPrevNode());
        Call && Call->isMustTailCall())
      Call->setTailCallKind(CallInst::TCK_None);
    for (const BaseCounts &Base : make_second_range(Bases))
      flushBase(Base, Exit);
    moveTo(Exit);
    for (auto &[Key, Hit] : LastHits)
      Lib.call(B, "cached_flush", {Hit, B.getInt32(Key.first)});
  }

private:
  // What one run of each block adds to a cell, by block number.
  using Weights = std::map<unsigned, uint64_t>;

  struct BaseCounts {
    AllocaInst *LastAddress = nullptr;
    std::map<unsigned, Weights> Cells;
  };

  // What one run of a block adds to one cell of one base pointer's buffer.
  struct BlockCount {
    Value *Address = nullptr; // Of any of those accesses.
    uint64_t Amount = 0;
  };

  void moveTo(Instruction *At) {
    B.SetInsertPoint(At);
    if (DISubprogram *Scope = F.getSubprogram(); Scope && !At->getDebugLoc())
      B.SetCurrentDebugLocation(DILocation::get(F.getContext(), 0, 0, Scope));
  }

  AllocaInst *newZeroedLocal(Type *LocalType) {
    IRBuilder<> Entry(&F.getEntryBlock(), F.getEntryBlock().begin());
    AllocaInst *Local = Entry.CreateAlloca(LocalType);
    Entry.CreateStore(Constant::getNullValue(LocalType), Local);
    return Local;
  }

  Value *amountOf(const Access &A, uint64_t Amount) {
    return A.Active ? B.CreateSelect(A.Active, B.getInt64(Amount), B.getInt64(0))
                    : B.getInt64(Amount);
  }

  unsigned numberOf(const Value *Object) {
    return ObjectNumbers.try_emplace(Object, ObjectNumbers.size()).first->second;
  }

  Value *unitLineOf(const Value *Object) {
    return B.getInt32(numberOf(Object) % GPU_LINES_PER_UNIT);
  }

  void countByAddress(const Access &A, Access::Addend Addend) {
    Value *Cell = B.getInt32(Addend.Cell);
    if (Chosen.Counting == Mode::Naive) {
      Lib.call(B, "naive_add", {A.Address, Cell, amountOf(A, Addend.Amount)});
    } else if (Chosen.Flushing == Flush::Unit) {
      Lib.call(B, "unit_add",
               {unitLineOf(A.Object), A.Address, Cell, B.getInt64(Addend.Amount),
                A.Active ? A.Active : B.getTrue()});
    } else {
      AllocaInst *&Hit = LastHits[{Addend.Cell, numberOf(A.Object) % LastHitsPerCell}];
      if (!Hit)
        Hit = newZeroedLocal(StructType::get(B.getInt64Ty(), B.getInt32Ty()));
      Lib.call(B, "cached_add", {Hit, A.Address, Cell, amountOf(A, Addend.Amount)});
    }
  }

  void countInDetail(const Access &A) {
    std::string Text = sourceLocationOf(*A.At);
    Constant *&Location = SourceLocations[Text];
    if (!Location)
      Location = B.CreateGlobalString(Text, "__gpu_memprof_location", GlobalAddressSpace);
    if (A.Length)
      Lib.call(B, "detail_range_add",
               {A.Object, A.Address, A.Length, B.getInt32(A.Kind), Location});
    else
      Lib.call(B, "detail_add",
               {A.Object, A.Address, B.getInt64(A.Bytes), B.getInt32(A.addends().front().Cell),
                amountOf(A, A.Count), Location});
  }

  void countByBase(const Access &A) {
    if (Chosen.Flushing == Flush::Wave)
      return countInRegisters(A);
    for (Access::Addend Addend : A.addends()) {
      BlockCount &Count = BlockCounts[{A.At->getParent(), A.Object, Addend.Cell}];
      Count = {A.Address, Count.Amount + Addend.Amount};
    }
  }

  void countInRegisters(const Access &A) {
    BaseCounts &Base = Bases[A.Object];
    if (!Base.LastAddress)
      Base.LastAddress = newZeroedLocal(B.getInt64Ty());
    B.CreateStore(B.CreatePtrToInt(A.Address, B.getInt64Ty()), Base.LastAddress);
    unsigned Block = BlockNumbers[A.At->getParent()];
    FirstAccesses.try_emplace(Block, A.At);
    for (Access::Addend Addend : A.addends())
      Base.Cells[Addend.Cell][Block] += Addend.Amount;
  }

  // Cells that grow in step, such as all of a simple loop's, share one counter.
  Value *totalOf(Weights Blocks, Instruction *Exit) {
    uint64_t Factor = 0;
    for (uint64_t Weight : make_second_range(Blocks))
      Factor = std::gcd(Factor, Weight);
    Factor = Factor ? Factor : 1;
    for (uint64_t &Weight : make_second_range(Blocks))
      Weight /= Factor;
    AllocaInst *&Counter = SharedCounters[Blocks];
    if (!Counter)
      Counter = newCounter(Blocks);
    moveTo(Exit);
    Value *Count = B.CreateZExt(B.CreateLoad(Counter->getAllocatedType(), Counter), B.getInt64Ty());
    return B.CreateMul(Count, B.getInt64(Factor));
  }

  AllocaInst *newCounter(const Weights &Blocks) {
    bool Repeats = any_of(make_first_range(Blocks), [&](unsigned Block) {
      return InCycle.contains(FirstAccesses[Block]->getParent());
    });
    Type *Int = Repeats ? B.getInt64Ty() : B.getInt32Ty();
    AllocaInst *Counter = newZeroedLocal(Int);
    for (auto [Block, Weight] : Blocks) {
      moveTo(FirstAccesses[Block]);
      B.CreateStore(B.CreateAdd(B.CreateLoad(Int, Counter), ConstantInt::get(Int, Weight)),
                    Counter);
    }
    return Counter;
  }

  void flushBase(const BaseCounts &Base, Instruction *Exit) {
    moveTo(Exit);
    Value *Row = Lib.call(B, "base_row", {B.CreateLoad(B.getInt64Ty(), Base.LastAddress)});
    for (auto &[Cell, Blocks] : Base.Cells)
      Lib.call(B, "base_add", {Row, B.getInt32(Cell), totalOf(Blocks, Exit)});
  }

  Function &F;
  Options Chosen;
  Library &Lib;
  IRBuilder<> B;
  SmallPtrSet<const BasicBlock *, 16> InCycle;
  DenseMap<const BasicBlock *, unsigned> BlockNumbers;
  DenseMap<const Value *, unsigned> ObjectNumbers;
  DenseMap<unsigned, Instruction *> FirstAccesses;
  MapVector<const Value *, BaseCounts> Bases;
  MapVector<std::tuple<BasicBlock *, const Value *, unsigned>, BlockCount> BlockCounts;
  std::map<Weights, AllocaInst *> SharedCounters;
  MapVector<std::pair<unsigned, unsigned>, AllocaInst *> LastHits;
  StringMap<Constant *> SourceLocations;
};

} // namespace

void addCounters(Function &F, const FunctionAccesses &Accesses, Options Chosen, Library &Lib) {
  CounterWriter Writer(F, Chosen, Lib);
  for (const Access &A : Accesses.Counted)
    Writer.count(A);
  for (Instruction *At : Accesses.Opaque)
    Writer.noteOpaque(At);
  Writer.flushAtBlockEnds();
  Writer.flushAtExit();
}

} // namespace gpumemprof::device
