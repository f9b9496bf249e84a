// On a real interpreter, leaks are Memcheck's, the peak is massif's and the totals are DHAT's.
// One heap is destroyed and one is dropped, which loses a large graph with cycles.
// REQUIRES: full-suite
// RUN: gcc -gdwarf-4 %s -lduktape -o %t && gpu-memprof run -q -o %t.prof %t
// RUN: %python %S/Inputs/against_valgrind.py memcheck %t.prof %t
// RUN: %python %S/Inputs/against_valgrind.py massif %t.prof %t
// RUN: %python %S/Inputs/against_valgrind.py dhat %t.prof %t
// RUN: %expect %t.prof
// EXPECT-PROFILE: leaks.indirectly.blocks>1000 contexts>100
#include <duktape.h>

static void interpret(int tidy) {
  duk_context *heap = duk_create_heap_default();
  duk_eval_string_noresult(heap, "var rows = [];"
                                 "for (var i = 0; i < 500; i++) rows.push({id: i, name: 'n' + i});"
                                 "var copy = JSON.parse(JSON.stringify(rows));");
  if (tidy)
    duk_destroy_heap(heap);
}

static void clear_stack(void) {
  volatile char junk[1 << 16];
  for (size_t i = 0; i < sizeof junk; i++)
    junk[i] = 0;
}

int main(void) {
  interpret(1);
  interpret(0);
  clear_stack();
}
