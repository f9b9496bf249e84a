// Defines functions that stand in front of a GPU library's own.
//
// The runtime links no GPU library and includes no GPU header, so each function is declared here
// with plain types of the same ABI. test/device/signatures-* compare them with the headers.
#pragma once

#include "gpu/common/versions.h"
#include "stacks/driver_scope.h"

struct call {
  const struct call_site *site;
  struct api *api; // NULL for OpenCL, whose loader tells its versions apart.
  void *real;
  bool is_outermost; // Else it comes from a driver, a callback or one of the runtime's own calls.
};

// Calls driver_enter, so the wrapper must end with driver_leave. `cached_real` has an element for
// each version.
struct call call_begin(const struct call_site *site, struct api *versions,
                       void *_Atomic *cached_real);

// A parameter is written `(type, name)`.
#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name
#define MAP(apply, ...)                                                                            \
  MAP_PICK(__VA_ARGS__, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(apply, __VA_ARGS__)
#define MAP_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, count, ...) MAP_##count
#define MAP_1(apply, pair) apply pair
#define MAP_2(apply, pair, ...) apply pair, MAP_1(apply, __VA_ARGS__)
#define MAP_3(apply, pair, ...) apply pair, MAP_2(apply, __VA_ARGS__)
#define MAP_4(apply, pair, ...) apply pair, MAP_3(apply, __VA_ARGS__)
#define MAP_5(apply, pair, ...) apply pair, MAP_4(apply, __VA_ARGS__)
#define MAP_6(apply, pair, ...) apply pair, MAP_5(apply, __VA_ARGS__)
#define MAP_7(apply, pair, ...) apply pair, MAP_6(apply, __VA_ARGS__)
#define MAP_8(apply, pair, ...) apply pair, MAP_7(apply, __VA_ARGS__)
#define MAP_9(apply, pair, ...) apply pair, MAP_8(apply, __VA_ARGS__)
#define MAP_10(apply, pair, ...) apply pair, MAP_9(apply, __VA_ARGS__)
#define MAP_11(apply, pair, ...) apply pair, MAP_10(apply, __VA_ARGS__)
#define MAP_12(apply, pair, ...) apply pair, MAP_11(apply, __VA_ARGS__)
#define MAP_13(apply, pair, ...) apply pair, MAP_12(apply, __VA_ARGS__)
#define MAP_14(apply, pair, ...) apply pair, MAP_13(apply, __VA_ARGS__)
#define MAP_15(apply, pair, ...) apply pair, MAP_14(apply, __VA_ARGS__)

// `before` and `after` are statements that may use the parameters, `call`, `real` and `state`, and
// `after` also `result`. Without the library, the function returns `missing`. The file that uses it
// defines API_VERSIONS, IS_RECORDED(call) and NOTE_RESULT(call, result).
#define INTERPOSE(Result, missing, name, State, before, after, ...)                                \
  EXPORT Result name(MAP(PARAMETER, __VA_ARGS__)) {                                                \
    static void *_Atomic cached_real[MAX_API_VERSIONS];                                            \
    struct call call = call_begin(CALL_SITE(#name), API_VERSIONS, cached_real);                    \
    Result (*real)(MAP(PARAMETER, __VA_ARGS__)) = call.real;                                       \
    __attribute__((unused)) State state;                                                           \
    if (real && IS_RECORDED(call)) {                                                               \
      before;                                                                                      \
    }                                                                                              \
    Result result = real ? real(MAP(ARGUMENT, __VA_ARGS__)) : (missing);                           \
    if (real && IS_RECORDED(call)) {                                                               \
      after;                                                                                       \
      NOTE_RESULT(call, result);                                                                   \
    }                                                                                              \
    driver_leave();                                                                                \
    return result;                                                                                 \
  }

#define INTERPOSE_VOID(name, before, ...)                                                          \
  EXPORT void name(MAP(PARAMETER, __VA_ARGS__)) {                                                  \
    static void *_Atomic cached_real[MAX_API_VERSIONS];                                            \
    struct call call = call_begin(CALL_SITE(#name), API_VERSIONS, cached_real);                    \
    void (*real)(MAP(PARAMETER, __VA_ARGS__)) = call.real;                                         \
    if (real) {                                                                                    \
      before;                                                                                      \
      real(MAP(ARGUMENT, __VA_ARGS__));                                                            \
    }                                                                                              \
    driver_leave();                                                                                \
  }
