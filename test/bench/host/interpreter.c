// A bytecode interpreter: Duktape runs a script of calls, objects, strings and arithmetic.
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "function tree(depth) { return depth ? {l: tree(depth - 1), r: tree(depth - 1)} : {}; }\n"
    "function size(t) { return t.l ? 1 + size(t.l) + size(t.r) : 1; }\n"
    "function primes(n) {\n"
    "  var out = [], count = 0;\n"
    "  for (var i = 0; i < n; i++) out.push(false);\n"
    "  for (i = 2; i < n; i++)\n"
    "    if (!out[i]) { count++; for (var j = 2 * i; j < n; j += i) out[j] = true; }\n"
    "  return count;\n"
    "}\n"
    "function words(n) {\n"
    "  var seen = {};\n"
    "  for (var i = 0; i < n; i++) { var w = 'w' + i * 7919 % 1009; seen[w] = (seen[w] || 0) + 1; "
    "}\n"
    "  return Object.keys(seen).sort().join(',').length;\n"
    "}\n"
    "var sum = 0;\n"
    "for (var round = 0; round < rounds; round++)\n"
    "  sum += fib(22) + size(tree(11)) + primes(40000) + words(8000);\n"
    "sum;\n";

int main(int argc, char **argv) {
  duk_context *context = duk_create_heap_default();
  duk_push_int(context, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
  duk_put_global_string(context, "rounds");
  int failed = duk_peval_string(context, script);
  puts(duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return failed;
}
