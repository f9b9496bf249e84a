// PTX's instructions in which lanes meet. The runtime does the waiting; see execute/meeting.c there.
#include "ptx/Operation.h"
#include "widen/Primitives.h"

using namespace llvm;

namespace gpumemprof::cpu {

static Value *meet(Operation &Op, const Twine &Kind, Value *Mask, Value *Given = nullptr,
                   Value *Extra = nullptr) {
  IRBuilder<> &B = Op.B;
  auto Word = [&](Value *V) { return V ? B.CreateZExtOrTrunc(V, B.getInt32Ty()) : B.getInt32(0); };
  return callRuntime(B, WarpPrefix + Kind, B.getInt32Ty(), {Mask, Word(Given), Word(Extra)});
}

// The forms without .sync, from before sm_70, are among the lanes that are there.
static Value *takeMask(Operation &Op) {
  return Op.take("sync") ? Op.word(Op.Operands.size() - 1) : Op.callLibrary("ptx_activemask_b32");
}

static Value *laneOf(Operation &Op) {
  return Op.callLibrary("lane_u32");
}

static void emitShuffle(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Op.takeType();
  Value *Mask = takeMask(Op), *Given = Op.word(1);
  Value *Source = Op.callLibrary("ptx_source_" + Op.takeOneOf({"up", "down", "bfly", "idx"}),
                                 {Op.word(2), Op.word(3)});
  Value *IsInside = B.CreateIsNotNeg(Source);
  Op.outPair(meet(Op, "shuffle", Mask, Given, B.CreateSelect(IsInside, Source, laneOf(Op))),
             IsInside);
}

static void emitVote(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Op.takeType();
  StringRef Mode = Op.takeOneOf({"ballot", "any", "all", "uni"});
  Value *Mask = takeMask(Op), *Holds = Op.in(1, B.getInt1Ty());
  Value *Lanes = meet(Op, "ballot", Mask, Mode == "all" ? B.CreateNot(Holds) : Holds);
  if (Mode == "ballot")
    return Op.out(Lanes);
  if (Mode == "any")
    return Op.out(B.CreateIsNotNull(Lanes));
  Value *None = B.CreateIsNull(Lanes);
  if (Mode == "all")
    return Op.out(None);
  Op.out(B.CreateOr(None, B.CreateIsNull(meet(Op, "ballot", Mask, B.CreateNot(Holds)))));
}

static void emitMatch(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *Given = B.CreateZExt(Op.in(1, Op.takeType().whole()), B.getInt64Ty());
  Value *Mask = takeMask(Op), *Alike = meet(Op, "match", Mask, Given, B.CreateLShr(Given, 32));
  if (Op.take("any"))
    return Op.out(Alike);
  Op.require(Op.take("all"));
  Value *AreAll = B.CreateICmpEQ(Alike, meet(Op, "ballot", Mask, B.getTrue()));
  Op.outPair(B.CreateSelect(AreAll, Alike, B.getInt32(0)), AreAll);
}

static void emitReduction(Operation &Op) {
  PtxType T = Op.takeType();
  StringRef Kind = Op.takeOneOf({"add", "min", "max", "and", "or", "xor"});
  Op.require(!T.isFloat() && !Kind.empty());
  bool IsUnsignedOrder = !T.IsSigned && Kind.starts_with("m");
  Value *Mask = takeMask(Op);
  Op.out(meet(Op, (IsUnsignedOrder ? "u" : "") + Kind, Mask, Op.word(1)));
}

static void emitElection(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Value *Members = meet(Op, "ballot", takeMask(Op), B.getTrue());
  Value *Leader = B.CreateBinaryIntrinsic(Intrinsic::cttz, Members, B.getFalse());
  Op.outPair(Leader, B.CreateICmpEQ(Leader, laneOf(Op)));
}

// The barrier adds up what threads bring: those for which the predicate holds, or for .and the rest.
static void emitCountingBarrier(Operation &Op) {
  IRBuilder<> &B = Op.B;
  Op.takeType();
  StringRef Kind = Op.takeOneOf({"popc", "and", "or"});
  Value *Holds = Op.in(Op.Operands.size() - 1, B.getInt1Ty()), *Number = Op.word(1);
  Value *Threads = Op.Operands.size() > 3 ? Op.word(2) : nullptr;
  Value *Count = meet(Op, "barrier", Number, Kind == "and" ? B.CreateNot(Holds) : Holds, Threads);
  if (Kind == "popc")
    Op.out(Count);
  else
    Op.out(Kind == "and" ? B.CreateIsNull(Count) : B.CreateIsNotNull(Count));
}

static void emitBarrier(Operation &Op) {
  Op.take("cta");
  Op.take("aligned");
  if (Op.take("red"))
    return emitCountingBarrier(Op);
  StringRef Kind = Op.takeOneOf({"sync", "arrive"});
  Op.require(!Kind.empty());
  Value *First = Op.word(0), *Threads = Op.Operands.size() > 1 ? Op.word(1) : nullptr;
  if (Op.take("warp"))
    meet(Op, "sync", First);
  else
    meet(Op, Kind == "sync" ? "barrier" : "arrive", First, nullptr, Threads);
}

static void emitExit(Operation &Op) {
  meet(Op, "exit", Op.B.getInt32(0));
}

static void emitTrap(Operation &Op) {
  callRuntime(Op.B, RuntimePrefix + "trap", Op.B.getVoidTy());
}

static void emitSleep(Operation &Op) {
  Op.takeType();
  callRuntime(Op.B, WavePrefix + "nanosleep", Op.B.getVoidTy());
}

Emitter warpEmitter(StringRef Opcode) {
  static const StringMap<Emitter> Emitters = {
      {"shfl", emitShuffle},    {"vote", emitVote},      {"match", emitMatch},
      {"redux", emitReduction}, {"elect", emitElection}, {"bar", emitBarrier},
      {"barrier", emitBarrier}, {"exit", emitExit},      {"trap", emitTrap},
      {"brkpt", emitTrap},      {"nanosleep", emitSleep}};
  return Emitters.lookup(Opcode);
}

} // namespace gpumemprof::cpu
