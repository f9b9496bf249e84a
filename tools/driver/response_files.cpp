// Response files, through the code of LLVM's that clang itself reads them with.
#include "response_files.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/raw_ostream.h>

#include <cerrno>
#include <cstring>
#include <sys/mman.h>

using namespace llvm;

// Holds the words until the driver ends.
static BumpPtrAllocator Storage;

void args_push_words(struct args *args, const char *text) {
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(text ? text : "", Saver, Words);
  for (const char *Word : Words)
    args_push(args, Word);
}

void args_push_expanded(struct args *args, const char *arg) {
  SmallVector<const char *> Words = {arg};
  cl::ExpansionContext Context(Storage, cl::TokenizeGNUCommandLine);
  if (Error Failure = Context.expandResponseFiles(Words))
    fail("%s; correct the response file, or take '%s' off the command line",
         toString(std::move(Failure)).c_str(), arg);
  for (const char *Word : Words)
    args_push(args, Word);
}

// The file stays open, for the compiler to inherit.
const char *args_to_response_file(const struct args *args) {
  int Descriptor = memfd_create("arguments", 0);
  if (Descriptor < 0)
    fail("cannot make a response file: %s", std::strerror(errno));
  raw_fd_ostream File(Descriptor, /*shouldClose=*/false);
  for (size_t I = 0; I < args->count; ++I) {
    sys::printArg(File, args->items[I], /*Quote=*/true);
    File << '\n';
  }
  File.flush();
  if (File.has_error())
    fail("cannot write a response file: %s", File.error().message().c_str());
  return formatted("@/proc/self/fd/%d", Descriptor);
}
