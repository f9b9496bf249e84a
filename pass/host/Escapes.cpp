// Finds the calls through which memory leaves the code that is counted.
#include "host/Escapes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <dlfcn.h>

using namespace llvm;

namespace gpumemprof::host {
namespace {

StringSet<> setOf(StringRef Words) {
  StringSet<> Set;
  for (StringRef Word : split(Words, ' '))
    Set.insert(Word);
  return Set;
}

// The runtime counts these, or they leave the memory alone. One that is missing only costs advice.
bool isAccountedFor(StringRef Name) {
  static const StringSet<> Names = setOf(
      "free realloc reallocarray malloc_usable_size posix_memalign pthread_create __cxa_atexit "
      "read __read_chk pread pread64 recv recvfrom recvmsg readv write pwrite pwrite64 send sendto "
      "sendmsg writev fread __fread_chk fwrite fgets fputs puts getline getdelim __getdelim memcpy "
      "memmove mempcpy bcopy memset bzero explicit_bzero __memcpy_chk __memmove_chk __memset_chk "
      "memcmp bcmp memchr memrchr memmem strlen strnlen wcslen strcpy stpcpy strcat strncpy "
      "stpncpy strncat strcmp strcasecmp strncmp strncasecmp strchr strchrnul strrchr strpbrk "
      "strspn strcspn strstr strcasestr strdup strndup strtol strtoll strtoul strtoull strtod "
      "strtof atoi atol atoll");
  // These follow the links of the containers' nodes, which the caller reads too.
  return Names.contains(Name) || Name.contains("_Rb_tree") || Name.contains("_List_node_base") ||
         Name.contains("_Prime_rehash_policy");
}

// These find pointers in the memory that they are given.
bool reachesAnyBlock(StringRef Name) {
  static const StringSet<> Names =
      setOf("preadv preadv2 preadv64 preadv64v2 pwritev pwritev2 pwritev64 pwritev64v2 "
            "sendmmsg recvmmsg vmsplice process_vm_readv process_vm_writev iconv aio_read "
            "aio_read64 aio_write aio_write64 lio_listio lio_listio64 makecontext sigaltstack "
            "strsep mbsrtowcs wcsrtombs posix_spawn posix_spawnp");
  return Names.contains(Name);
}

// The compiler runs on the system that it compiles for, so its own libc has the same names.
bool isInSystemLibrary(const Function &F) {
  static void *const Libraries[] = {dlopen("libc.so.6", RTLD_LAZY), dlopen("libm.so.6", RTLD_LAZY)};
  if (!F.isDeclarationForLinker() || F.isIntrinsic())
    return false;
  StringRef Name = F.getName();
  if (Name.starts_with("_ZNS") || Name.starts_with("_ZNKS") || Name.starts_with("_ZSt"))
    return true;
  return any_of(Libraries,
                [&](void *Library) { return Library && dlsym(Library, Name.str().c_str()); });
}

bool isUncounted(const Value *Callee) {
  // Assembly with no instructions only keeps the optimiser from removing code.
  if (auto *Assembly = dyn_cast<InlineAsm>(Callee))
    return !StringRef(Assembly->getAsmString()).trim().empty();
  auto *F = dyn_cast<Function>(Callee);
  return F && !isAccountedFor(F->getName()) && isInSystemLibrary(*F);
}

bool mayBeInBlock(const Value *Argument) {
  return Argument->getType()->isPointerTy() && !Argument->getType()->getPointerAddressSpace() &&
         !isa<AllocaInst, Constant>(getUnderlyingObject(Argument));
}

bool looksUpCode(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  return (Name == "dlsym" || Name == "dlvsym") && Call.getType()->isPointerTy() &&
         !Call.isMustTailCall();
}

void emitCall(Instruction &Before, StringRef Name, ArrayRef<Value *> Arguments) {
  IRBuilder<> B(&Before);
  SmallVector<Type *, 1> Types(Arguments.size(), B.getPtrTy());
  FunctionCallee Callee =
      Before.getModule()->getOrInsertFunction(Name, FunctionType::get(B.getVoidTy(), Types, false));
  B.CreateCall(Callee, Arguments)->setDoesNotThrow();
}

} // namespace

void emitEscapes(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      continue;
    const Value *Callee = Call->getCalledOperand();
    bool MayEscape = any_of(Call->args(), [](const Use &U) { return mayBeInBlock(U.get()); });
    if (isa<CallInst>(Call) && looksUpCode(*Call))
      emitCall(*I.getNextNode(), "__gpu_memprof_looked_up", Call);
    else if (isa<Function>(Callee) && reachesAnyBlock(Callee->getName()))
      emitCall(I, "__gpu_memprof_escape_all", {});
    else if (MayEscape && isUncounted(Callee))
      for (Value *Argument : Call->args())
        if (mayBeInBlock(Argument))
          emitCall(I, "__gpu_memprof_escape", Argument);
  }
}

} // namespace gpumemprof::host
