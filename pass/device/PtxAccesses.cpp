// Works out what inline PTX does to global and constant memory.
#include "device/PtxAccesses.h"
#include "device/PtxRegisters.h"

using namespace llvm;

namespace gpumemprof::device {

using ptx::Operand;
using ptx::Statement;

static StringRef textOf(const CallBase &Assembly) {
  return cast<InlineAsm>(Assembly.getCalledOperand())->getAsmString();
}

// Without what follows "::". A copy has two, the target's first. A generic access has none.
static SmallVector<StringRef, 2> spacesOf(const Statement &S) {
  static constexpr StringLiteral Spaces[] = {"global", "const", "shared", "local", "param"};
  SmallVector<StringRef, 2> Found;
  for (StringRef Modifier : S.Modifiers)
    if (is_contained(Spaces, Modifier.split("::").first))
      Found.push_back(Modifier.split("::").first);
  return Found;
}

static bool isBracketed(const Operand &O) {
  return O.Kind == Operand::Address || O.Kind == Operand::Indexed;
}

static bool mayAccessBuffer(const Statement &S) {
  static constexpr StringLiteral OnlyNameAnAddress[] = {
      "prefetch", "prefetchu", "applypriority", "discard", "createpolicy", "fence", "txq", "suq"};
  static constexpr StringLiteral StayOnChip[] = {"mbarrier", "ldmatrix", "stmatrix", "tcgen05",
                                                 "clusterlaunchcontrol"};
  if (S.Kind != Statement::Instruction || is_contained(OnlyNameAnAddress, S.Opcode) ||
      is_contained(StayOnChip, S.Opcode) || S.has("prefetch") || S.has("mbarrier") ||
      (S.Opcode == "st" && S.has("bulk")))
    return false;
  if (S.Opcode == "call")
    return true;
  return any_of(S.Operands, isBracketed) &&
         (spacesOf(S).empty() || S.has("global") || S.has("const"));
}

// 0 if that is not known, as when a vector leaves out an element.
static uint64_t bytesOf(const Statement &S) {
  for (const Operand &Each : S.Operands)
    if (any_of(Each.Parts, [](const Operand &Part) { return Part.Text == "_"; }))
      return 0;
  uint64_t Bits = 0, Elements = 1;
  for (StringRef Modifier : S.Modifiers) {
    Bits = std::max<uint64_t>(Bits, ptx::bitsOf(Modifier));
    if (Modifier.consume_front("v"))
      Modifier.getAsInteger(10, Elements);
  }
  return Elements * Bits / 8;
}

static std::optional<gpu_access_kind> plainKindOf(const Statement &S) {
  if (S.Opcode == "ld" || S.Opcode == "ldu")
    return GPU_READ;
  if (S.Opcode == "st")
    return GPU_WRITE;
  if (S.Opcode == "atom" || S.Opcode == "red")
    return GPU_ATOMIC;
  return std::nullopt;
}

namespace {

class Decoder {
public:
  Decoder(CallBase &Assembly, ArrayRef<Statement> All) : B(&Assembly), Known(Assembly, All) {
    for (const Statement &S : All) {
      if (mayAccessBuffer(S))
        visit(S);
      Known.run(S);
    }
  }

  SmallVector<PtxAccess> Found;

private:
  void visit(const Statement &S) {
    // A texture, a tensor map and a multicast address each stand for memory that lies elsewhere.
    if (S.Opcode == "call" || S.Opcode == "multimem" ||
        any_of(S.Operands, [](const Operand &O) { return O.Kind == Operand::Indexed; }))
      return Found.push_back({GPU_OPAQUE});
    std::optional<PtxAccess> Access = S.Opcode == "cp" ? decodeCopy(S) : decodePlain(S);
    Value *Guard = S.Guard ? Known.predicate(*S.Guard) : nullptr;
    if (!Access || !Access->Address || Known.hasBranches() || (S.Guard && !Guard))
      return addOpaque(S);
    if (Guard)
      Access->Active = Access->Active ? B.CreateAnd(Guard, Access->Active) : Guard;
    Found.push_back(*Access);
  }

  void addOpaque(const Statement &S) {
    SmallVector<StringRef, 2> Spaces = spacesOf(S);
    size_t Index = 0;
    for (const Operand &Each : make_filter_range(S.Operands, isBracketed)) {
      StringRef Space = Index < Spaces.size() ? Spaces[Index] : "";
      // An address past those whose spaces are named is a barrier's, in shared memory.
      if (Spaces.empty() || Space == "global" || Space == "const")
        Found.push_back({GPU_OPAQUE, Known.address(Each, Space == "const")});
      ++Index;
    }
  }

  std::optional<PtxAccess> decodePlain(const Statement &S) {
    std::optional<gpu_access_kind> Kind = plainKindOf(S);
    if (!Kind || !bytesOf(S))
      return std::nullopt;
    return PtxAccess{*Kind, Known.address(*find_if(S.Operands, isBracketed), S.has("const")),
                     bytesOf(S)};
  }

  // cp.async and its bulk and reducing forms, between global and shared memory.
  std::optional<PtxAccess> decodeCopy(const Statement &S) {
    enum { Target, Source, Size, SourceSize };
    SmallVector<StringRef, 2> Spaces = spacesOf(S);
    if (Spaces.size() != 2 || S.Operands.size() <= Size || S.has("cp_mask"))
      return std::nullopt;
    PtxAccess Copy{GPU_READ};
    if (Spaces[Target] == "global")
      Copy.Kind = S.has("reduce") ? GPU_ATOMIC : GPU_WRITE;
    Copy.Address = Known.address(S.Operands[Copy.Kind == GPU_READ ? Source : Target], false);
    Copy.Length = Known.integer(S.Operands[Size], 32);

    // The rest of the target is zeroed. A predicate in this place says to read nothing.
    if (!S.has("bulk") && S.Operands.size() - S.has("L2::cache_hint") > SourceSize) {
      if (Value *Ignores = Known.predicate(S.Operands[SourceSize]))
        Copy.Active = B.CreateNot(Ignores);
      else
        Copy.Length = Known.integer(S.Operands[SourceSize], 32);
    }
    if (!Copy.Length)
      return std::nullopt;
    if (auto *Fixed = dyn_cast<ConstantInt>(Copy.Length); Fixed && !S.has("bulk"))
      return PtxAccess{Copy.Kind, Copy.Address, Fixed->getZExtValue(), nullptr, Copy.Active};
    return Copy;
  }

  IRBuilder<> B;
  PtxRegisters Known;
};

} // namespace

bool ptxHasAccesses(const CallBase &Assembly) {
  StringRef Text = textOf(Assembly);
  if (!Text.contains('[') && !Text.contains("call"))
    return false;
  std::optional<std::vector<Statement>> All = ptx::parse(Text);
  return !All || any_of(*All, mayAccessBuffer);
}

SmallVector<PtxAccess> findPtxAccesses(CallBase &Assembly) {
  if (!ptxHasAccesses(Assembly))
    return {};
  std::optional<std::vector<Statement>> All = ptx::parse(textOf(Assembly));
  if (!All)
    return {{GPU_OPAQUE}};
  return Decoder(Assembly, *All).Found;
}

} // namespace gpumemprof::device
