// Fills the module's table of places in the source from its debug information.
#include "device/Sources.h"

#include "device/Accesses.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpumemprof::device {

uint32_t Sources::offsetOf(StringRef Text) {
  auto [Entry, IsNew] = Offsets.try_emplace(Text, Strings.size());
  if (IsNew)
    Strings.append(Text).push_back('\0');
  return Entry->second;
}

uint32_t Sources::offsetOf(const DIFile *File) {
  SmallString<256> Path;
  if (File && !sys::path::is_absolute(File->getFilename()))
    Path = File->getDirectory();
  if (File)
    sys::path::append(Path, File->getFilename());
  return offsetOf(Path);
}

uint32_t Sources::add(gpu_source_frame Frame) {
  Frames.push_back(Frame);
  return Frames.size();
}

uint32_t Sources::frameOf(const DILocation *Where) {
  if (!Where || FramesOf.contains(Where))
    return FramesOf.lookup(Where);
  const DISubprogram *Function = Where->getScope()->getSubprogram();
  StringRef Name =
      Function->getLinkageName().empty() ? Function->getName() : Function->getLinkageName();
  uint32_t Frame = add({frameOf(Where->getInlinedAt()), offsetOf(Name), offsetOf(Where->getFile()),
                        Where->getLine(), Where->getColumn(), Function->getLine()});
  FramesOf[Where] = Frame;
  return Frame;
}

unsigned Sources::addSite(const Instruction &At) {
  if (Sites.size() == GPU_SITE_IN_CALLEE)
    return 0;
  const Function *F = At.getFunction();
  if (!At.getDebugLoc() && !FramesOf.contains(F)) {
    const DISubprogram *Known = F->getSubprogram();
    FramesOf[F] = add({0, offsetOf(F->getName().split("__gpu_memprof_").first),
                       offsetOf(Known ? Known->getFile() : nullptr), 0, 0, 0});
  }
  Sites.push_back(At.getDebugLoc() ? frameOf(At.getDebugLoc()) : FramesOf[F]);
  return (Sites.size() - 1) | (isKernel(*F) ? 0 : GPU_SITE_IN_CALLEE);
}

// Only full debug information has the line.
uint32_t Sources::addDeclaration(const GlobalVariable &Variable) {
  if (FramesOf.contains(&Variable))
    return FramesOf[&Variable];
  SmallVector<DIGlobalVariableExpression *, 1> Described;
  Variable.getDebugInfo(Described);
  const DIGlobalVariable *Known = Described.empty() ? nullptr : Described[0]->getVariable();
  auto Units = Variable.getParent()->debug_compile_units();
  const DIFile *Main = Units.empty() ? nullptr : (*Units.begin())->getFile();
  uint32_t Frame = add({0, offsetOf(Variable.getName()), offsetOf(Known ? Known->getFile() : Main),
                        Known ? Known->getLine() : 0, 0, 0});
  FramesOf[&Variable] = Frame;
  return Frame;
}

std::string Sources::bytes() const {
  gpu_sources Header = {uint32_t(Sites.size()), uint32_t(Frames.size()), CallsOtherUnits};
  std::string Bytes(reinterpret_cast<const char *>(&Header), sizeof Header);
  Bytes.append(reinterpret_cast<const char *>(Sites.data()), Sites.size_in_bytes());
  Bytes.append(reinterpret_cast<const char *>(Frames.data()), Frames.size_in_bytes());
  return Bytes + Strings;
}

} // namespace gpumemprof::device
