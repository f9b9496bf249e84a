// The little of AMD's inline assembly that is understood: waits, and the single loads and stores
// with which rocPRIM and hipCUB choose a cache policy or move 16 bytes at once.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/Regex.h"

#include <optional>

namespace gpumemprof {

// Whether the text has nothing but waits and comments.
inline bool onlyWaits(llvm::StringRef Text) {
  return llvm::all_of(llvm::split(Text, '\n'), [](llvm::StringRef Line) {
    Line = Line.trim();
    return Line.empty() || Line.starts_with(";") || Line.starts_with("s_wait") ||
           Line.starts_with("s_nop");
  });
}

struct AssemblyAccess {
  llvm::Value *Address;
  llvm::Value *Stored; // Null in a load.
  unsigned Bytes;
  bool ExtendsSign;
};

inline std::optional<AssemblyAccess> asSingleAccess(const llvm::CallBase &Call) {
  // After the operands may come cache policies, but no offset.
  static const llvm::Regex Form("^(flat|global|ds)_(load|read|store|write)_([a-z0-9]+) +\\$0, *\\$1"
                                "(,? +(off|glc|slc|dlc|nt|sc[01]|(th|scope):[A-Z_]+))*$");
  enum { Operation = 2, Width = 3 };
  llvm::StringRef Text = llvm::cast<llvm::InlineAsm>(Call.getCalledOperand())->getAsmString();
  auto [First, Rest] = Text.trim().split('\n');
  llvm::SmallVector<llvm::StringRef> Parts;
  if (!Form.match(First.trim(), &Parts) || !onlyWaits(Rest))
    return std::nullopt;

  bool Stores = Parts[Operation] == "store" || Parts[Operation] == "write";
  unsigned Bytes = llvm::StringSwitch<unsigned>(Parts[Width])
                       .Case("dwordx4", 16)
                       .Case("b128", 16)
                       .Case("dwordx2", 8)
                       .Case("b64", 8)
                       .Case("dword", 4)
                       .Case("b32", 4)
                       .EndsWith("short", 2)
                       .EndsWith("byte", 1)
                       .Default(0);
  if (!Bytes || Call.arg_size() < (Stores ? 2 : 1) || Call.getType()->isVoidTy() != Stores ||
      Call.getType()->isAggregateType() || !Call.getArgOperand(0)->getType()->isPointerTy())
    return std::nullopt;
  return AssemblyAccess{Call.getArgOperand(0), Stores ? Call.getArgOperand(1) : nullptr, Bytes,
                        Parts[Width] == "sbyte" || Parts[Width] == "sshort"};
}

} // namespace gpumemprof
