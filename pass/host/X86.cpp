// Emits the counter lookup as x86 assembly, and decodes x86's masked memory intrinsics.
//
// As inline assembly, the lookup's slow path costs the register allocator nothing, and adds no
// basic blocks for the code generator to work through.
#include "host/X86.h"

#include "abi/host_counters.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace gpumemprof::host::x86 {
namespace {

// Asks the runtime for the table entry of the address in %rcx, and leaves it in %rcx. It steps over
// the red zone, because the compiler does not know of the call.
constexpr StringLiteral AskRuntime = "lea -128(%rsp), %rsp\n"
                                     "call *__gpu_memprof_attach@GOTPCREL(%rip)\n"
                                     "sub $$-128, %rsp\n";

// Takes an address in $0 and its table entry in %rcx. Afterwards the counter is at (%rcx,$0,8). An
// empty entry leaves the address as it is, and sets the zero flag.
constexpr StringLiteral DecodeEntry = "shr %cl, $0\nand $$-64, %rcx\n";

CallInst *emitAssembly(IRBuilder<> &B, const Twine &Text, const Twine &Inputs,
                       ArrayRef<Value *> Operands) {
  SmallVector<Type *, 3> Types(map_range(Operands, [](Value *V) { return V->getType(); }));
  CallInst *Call =
      B.CreateCall(InlineAsm::get(FunctionType::get(B.getPtrTy(), Types, false), Text.str(),
                                  ("=&r," + Inputs + ",~{rcx},~{flags}").str(),
                                  /*hasSideEffects=*/true),
                   Operands);
  Call->addFnAttr(Attribute::NoUnwind);
  return Call;
}

// Looks the address in $0 up in the table in $2, and then runs `Instruction`.
std::string lookUpThen(StringRef Instruction) {
  return ("mov $0, %rcx\nshr $$" + Twine(ABI_CHUNK_BITS) +
          ", %rcx\nmov ($2,%rcx,8), %rcx\n1: " + DecodeEntry + "jz 2f\n" + Instruction +
          "\n.subsection 1\n2: mov $0, %rcx\n" + AskRuntime + "jmp 1b\n.subsection 0")
      .str();
}

// Before AVX-512, a lane is active if its element of the mask has the sign bit set.
Value *activeLanes(IRBuilder<> &B, Value *Mask) {
  if (Mask->getType()->isIntOrIntVectorTy(1))
    return Mask;
  return B.CreateIsNeg(
      B.CreateBitCast(Mask, VectorType::getInteger(cast<VectorType>(Mask->getType()))));
}

// The operands of a gather are (old values, base, indices, mask, scale), and those of a scatter are
// (base, mask, indices, values, scale).
std::optional<MaskedAccess> asGatherOrScatter(IRBuilder<> &B, IntrinsicInst &Call) {
  bool IsScatter = Call.getType()->isVoidTy();
  Value *Base = Call.getArgOperand(IsScatter ? 0 : 1);
  Value *Indices = Call.getArgOperand(2);
  Value *Mask = Call.getArgOperand(IsScatter ? 1 : 3);
  Value *Data = Call.getArgOperand(IsScatter ? 3 : 0);
  if (!Mask->getType()->isVectorTy())
    return std::nullopt;
  // The vectors may differ in length; the shortest says how many lanes there are.
  auto UsedLanes =
      to_vector(seq<int>(0, std::min({laneCount(Indices), laneCount(Mask), laneCount(Data)})));
  uint64_t Scale = cast<ConstantInt>(Call.getArgOperand(4))->getZExtValue();
  return MaskedAccess{
      B.CreateGEP(B.getIntNTy(8 * Scale), Base, B.CreateShuffleVector(Indices, UsedLanes)),
      B.CreateShuffleVector(activeLanes(B, Mask), UsedLanes), Data->getType()->getScalarType()};
}

} // namespace

Value *emitLookUp(IRBuilder<> &B, Value *Table, Value *Address) {
  return emitAssembly(B, lookUpThen("lea (%rcx,$0,8), $0"), "0,r", {Address, Table});
}

void emitLookUpAndAdd(IRBuilder<> &B, Value *Table, Value *Address, Value *Count) {
  emitAssembly(B, lookUpThen("addq $3, (%rcx,$0,8)"), "0,r,er", {Address, Table, Count});
}

// The address is a memory operand, so that only the slow path has to compute it. For a thread-local
// variable the operand may have a segment, which `lea` ignores. The negative offset that it then
// gives is cut to 47 bits, where no heap lies.
Value *emitCachedLookUp(IRBuilder<> &B, Value *Address, AllocaInst *Cache) {
  CallInst *Call = emitAssembly(B,
                                "mov $2, $0\ntest $0, $0\njz 2f\n1:\n.subsection 1\n"
                                "2: lea $1, $0\nshl $$17, $0\nshr $$17, $0\nmov $0, %rcx\n" +
                                    AskRuntime + DecodeEntry +
                                    "lea (%rcx,$0,8), $0\nmov $0, $2\njmp 1b\n.subsection 0",
                                "*m,*m", {Address, Cache});
  for (unsigned Index : {0, 1})
    Call->addParamAttr(Index,
                       Attribute::get(B.getContext(), Attribute::ElementType, B.getInt8Ty()));
  return Call;
}

std::optional<MaskedAccess> asMaskedAccess(IRBuilder<> &B, IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  if (!Name.consume_front("llvm.x86."))
    return std::nullopt;
  if (Name.contains(".maskload.") || Name.contains(".maskstore."))
    return MaskedAccess{Call.getArgOperand(0), activeLanes(B, Call.getArgOperand(1)),
                        Call.getArgOperand(1)->getType()->getScalarType()};
  if (Name == "sse2.maskmov.dqu")
    return MaskedAccess{Call.getArgOperand(2), activeLanes(B, Call.getArgOperand(1)),
                        B.getInt8Ty()};
  bool IsPrefetch = Name.contains("pf.");
  if ((Name.contains(".gather") || Name.contains(".scatter")) && !IsPrefetch)
    return asGatherOrScatter(B, Call);
  return std::nullopt;
}

bool isUnalignedLoad(const IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  return Name.starts_with("llvm.x86.") && Name.contains(".ldu.dq");
}

} // namespace gpumemprof::host::x86
