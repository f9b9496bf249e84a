// known_cache loses 100 bytes, known_font 20 and main 3: suppressing the first two leaves 3.
// RUN: %clang_memprof %s -o %t && %profile %t
// RUN: printf '# Ours\n\nleak:^known_c*e$\n  Leak: known_font  # upstream\n' >%t.lf
// RUN: (printf '\357\273\277' && sed 's/$/\r/' %t.lf) >%t.windows && tr '\n' '\r' <%t.lf >%t.cr
// RUN: iconv -f UTF-8 -t UTF-16 %t.lf >%t.utf16 && head -c -1 %t.lf >%t.unended
// RUN: for f in lf windows cr utf16 unended; do %expect %t.prof -- --suppressions %t.$f || exit 1; done
// EXPECT-PROFILE: leaks.definitely.bytes=3 leaks.suppressed.bytes=120 leaks.suppressed.blocks=2

// The run's own file is applied too.
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:suppressions=%t.windows %t && %expect %t.prof

// RUN: printf 'leak:a\n{\n  name\n  Memcheck:Leak\n}\n' >%t.bad
// RUN: not gpu-memprof leaks --suppressions %t.bad %t.prof 2>&1 | grep "bad:5: the rule has no frame"
// RUN: echo known_font >%t.bad
// RUN: not gpu-memprof leaks --suppressions %t.bad %t.prof 2>&1 | grep 'bad:1: expected leak:PATTERN'
// RUN: seq -f leak:%%g 10001 >%t.bad
// RUN: not gpu-memprof leaks --suppressions %t.bad %t.prof 2>&1 | grep 'limit of 10000 rules'
#include <stdlib.h>

static void *volatile sink;

static void known_cache(void) {
  sink = malloc(100); // EXPECT: finding!=leak
}

static void known_font(void) {
  sink = malloc(20);
}

int main(void) {
  known_cache();
  known_font();
  sink = malloc(3); // EXPECT: finding=leak
  sink = NULL;
}
