// Writes a load or a store for all lanes at once, as a call to library/access.h.
#include "widen/WaveAccess.h"

using namespace llvm;

namespace gpumemprof::cpu {

static Value *emitBase(Frame &F, const Address &At) {
  IRBuilder<> &B = F.B;
  Value *Base = B.getInt64(0);
  for (Term T : At.Uniform) {
    Value *Factor = F.uniform(T.Factor);
    Factor = Factor->getType()->isPointerTy() ? B.CreatePtrToInt(Factor, B.getInt64Ty())
                                              : B.CreateSExtOrTrunc(Factor, B.getInt64Ty());
    Base = B.CreateAdd(Base, B.CreateMul(Factor, B.getInt64(T.Scale)));
  }
  return Base;
}

static StringRef indexTypeOf(const Address &At) {
  if (!At.Index.Factor->getType()->isIntegerTy(32))
    return "64";
  return At.IsUnsigned ? "u32" : "s32";
}

Value *emitWaveAccess(Frame &F, Instruction &Access) {
  IRBuilder<> &B = F.B;
  Library &Lib = F.Context.Lib;
  const Address &At = *F.Plan.waveAddressOf(&Access);
  auto *Store = dyn_cast<StoreInst>(&Access);
  int64_t Bytes = Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
  int64_t Scale = At.Index.Scale, Step = Scale > 0 && Bytes % Scale == 0 ? Bytes / Scale : 0;

  Value *Indices = F.arrayOf(At.Index.Factor);
  Value *&Pattern = F.PatternsOfBlock[{At.Index.Factor, At.IsUnsigned, Step}];
  if (!Pattern)
    Pattern =
        Lib.call(B, "__cpu_pattern_" + indexTypeOf(At), {F.Active, Indices, B.getInt32(Step)});
  F.noteLocation(Access);
  return Lib.call(B,
                  (Store ? "__cpu_store_" : "__cpu_load_") + indexTypeOf(At) + "_" + Twine(Bytes),
                  {F.wave(), F.Active, Pattern, emitBase(F, At), B.getInt64(Scale), Indices,
                   F.arrayOf(Store ? Store->getValueOperand() : &Access)});
}

} // namespace gpumemprof::cpu
