// The device's mathematical library, over libm. The linker computes halves with the float forms.
#include "support.h"

#include <fenv.h>
#include <math.h>

// Defines NAME_f32 and NAME_f64. In the expression, M(f) is the form of libm's f that fits x.
#define BOTH(name, result, parameters, ...)                                                        \
  EXPORT result(float) __cpu_device_##name##_f32 parameters(float) {                               \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  EXPORT result(double) __cpu_device_##name##_f64 parameters(double) {                             \
    return __VA_ARGS__;                                                                            \
  }
#define M(function) _Generic(x, float: function##f, double: function)
#define REAL(real) real
#define INT(real) int
#define X(real) (real x)
#define XY(real) (real x, real y)
#define XYZ(real) (real x, real y, real z)
#define XYZW(real) (real x, real y, real z, real w)
#define X_N(real) (real x, int n)
#define X_OUT(real) (real x, real * out)
#define X_OUT_N(real) (real x, int *out)
#define XY_OUT_N(real) (real x, real y, int *out)

#define UNARY(name) BOTH(name, REAL, X, M(name)(x))
#define BINARY(name) BOTH(name, REAL, XY, M(name)(x, y))
#define NATIVE(name) UNARY(name) BOTH(native_##name, REAL, X, M(name)(x))

static const double pi = 3.14159265358979323846;

// Takes out whole half turns first, which is exact, so that the zeros are exact too.
static double sin_pi(double x) {
  double turns = remainder(x, 2);
  double folded = fabs(turns) > 0.5 ? copysign(1, turns) - turns : turns;
  return folded == 0 ? copysign(0, x) : sin(pi * folded);
}

static double cos_pi(double x) {
  double turns = fabs(remainder(x, 2));
  return turns < 0.25 ? cos(pi * turns) : sin(pi * (0.5 - turns));
}

static double scaled_erfc(double x) {
  if (x < 100 || isnan(x))
    return expl((long double)x * x) * erfcl(x);
  double sum = 1, term = 1;
  for (int k = 1; k < 6; ++k)
    sum += term *= -(2 * k - 1) / (2 * x * x);
  return sum / x / sqrt(pi);
}

enum { NEWTON_STEPS = 8 };

// For |y| <= 1/2.
static double small_inverse_erf(double y) {
  long double x = y;
  for (int step = 0; y != 0 && step < NEWTON_STEPS; ++step)
    x -= (erfl(x) - y) * sqrtl(pi) / 2 * expl(x * x);
  return x;
}

static double inverse_erfc(double y) {
  if (!(y > 0 && y < 2))
    return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  if (y > 1.5)
    return -inverse_erfc(2 - y);
  if (y >= 0.5)
    return small_inverse_erf(1 - y);
  // Newton's method on log(erfc), which is nearly a parabola.
  long double x = sqrt(-log(y));
  for (int step = 0; step < NEWTON_STEPS; ++step)
    x += logl(erfcl(x) / y) * erfcl(x) * sqrtl(pi) / 2 * expl(x * x);
  return x;
}

static double inverse_erf(double y) {
  return fabs(y) <= 0.5 ? small_inverse_erf(y) : copysign(inverse_erfc(1 - fabs(y)), y);
}

// The power series of the modified Bessel functions has no negative term, so it is stable.
static double bessel_i(int order, double x) {
  long double term = order ? x / 2 : 1, sum = term;
  for (int k = 1; isfinite(sum) && fabsl(term) > fabsl(sum) * 1e-20L; ++k)
    sum += term *= (long double)x * x / 4 / k / (k + order);
  return sum;
}

// Not lgamma, which writes a global.
static double log_gamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}

// The tests that the bits of `mask` name, in the order of the GPU's v_cmp_class.
static bool is_in_class(int kind, bool negative, int mask) {
  int step = kind == FP_ZERO ? 0 : kind == FP_SUBNORMAL ? 1 : kind == FP_NORMAL ? 2 : 3;
  return kind == FP_NAN ? mask & 3 : mask >> (negative ? 5 - step : 6 + step) & 1;
}

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt)
UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(expm1) UNARY(j0) UNARY(j1)
UNARY(log1p) UNARY(logb) UNARY(nearbyint) UNARY(round) UNARY(sinh) UNARY(tan)
UNARY(tanh) UNARY(tgamma) UNARY(y0) UNARY(y1)
NATIVE(cos) NATIVE(exp) NATIVE(exp10) NATIVE(exp2) NATIVE(log) NATIVE(log10) NATIVE(log2)
NATIVE(sin)
BINARY(atan2) BINARY(fdim) BINARY(fmod) BINARY(hypot)
BINARY(nextafter) BINARY(pow) BINARY(remainder) BINARY(scalb)

// NOLINTBEGIN(performance-type-promotion-in-math-fn): so that a float is rounded only once.
BOTH(cospi, REAL, X, cos_pi(x))
BOTH(erfcinv, REAL, X, inverse_erfc(x))
BOTH(erfcx, REAL, X, scaled_erfc(x))
BOTH(erfinv, REAL, X, inverse_erf(x))
BOTH(frexp, REAL, X_OUT_N, M(frexp)(x, out))
BOTH(i0, REAL, X, bessel_i(0, x))
BOTH(i1, REAL, X, bessel_i(1, x))
BOTH(ilogb, INT, X, M(ilogb)(x))
BOTH(isfinite, INT, X, isfinite(x) != 0)
BOTH(isinf, INT, X, isinf(x) != 0)
BOTH(isnan, INT, X, isnan(x) != 0)
BOTH(ldexp, REAL, X_N, M(ldexp)(x, n))
BOTH(len3, REAL, XYZ, hypot(hypot(x, y), z))
BOTH(len4, REAL, XYZW, hypot(hypot(x, y), hypot(z, w)))
BOTH(lgamma, REAL, X, log_gamma(x))
BOTH(modf, REAL, X_OUT, M(modf)(x, out))
BOTH(ncdf, REAL, X, erfcl(-x / sqrtl(2)) / 2)
BOTH(ncdfinv, REAL, X, -sqrt(2) * inverse_erfc(2.0 * x))
BOTH(pown, REAL, X_N, pow(x, n))
BOTH(rcbrt, REAL, X, 1 / cbrt(x))
BOTH(remquo, REAL, XY_OUT_N, M(remquo)(x, y, out))
BOTH(rhypot, REAL, XY, 1 / hypot(x, y))
BOTH(rlen3, REAL, XYZ, 1 / hypot(hypot(x, y), z))
BOTH(rlen4, REAL, XYZW, 1 / hypot(hypot(x, y), hypot(z, w)))
BOTH(scalbn, REAL, X_N, M(scalbn)(x, n))
BOTH(signbit, INT, X, signbit(x) != 0)
BOTH(sincos, REAL, X_OUT, *out = M(cos)(x), M(sin)(x))
BOTH(sincospi, REAL, X_OUT, *out = cos_pi(x), sin_pi(x))
BOTH(sinpi, REAL, X, sin_pi(x))

// The GPU's own instructions. Its logarithm is to base 2, and its angles are in turns.
BOTH(amdgcn_class, INT, X_N, is_in_class(fpclassify(x), signbit(x), n))
BOTH(amdgcn_cos, REAL, X, cos_pi(2.0 * x))
BOTH(amdgcn_exp2, REAL, X, M(exp2)(x))
BOTH(amdgcn_fmed3, REAL, XYZ, fmax(fmin(x, y), fmin(fmax(x, y), z)))
BOTH(amdgcn_fract, REAL, X, M(fmin)(x - M(floor)(x), M(nextafter)(1, 0)))
BOTH(amdgcn_log, REAL, X, M(log2)(x))
BOTH(amdgcn_sin, REAL, X, sin_pi(2.0 * x))
// NOLINTEND(performance-type-promotion-in-math-fn)

// This file is built with -frounding-math, so the operation stays between the changes of mode.
#define IN_MODE(mode, operation)                                                                   \
  __extension__({                                                                                  \
    int before = fegetround();                                                                     \
    fesetround(mode);                                                                              \
    volatile __typeof(x) result = operation;                                                       \
    fesetround(before);                                                                            \
    result;                                                                                        \
  })
#define ROUNDED(name, parameters, operation)                                                       \
  BOTH(name##_rte, REAL, parameters, operation)                                                    \
  BOTH(name##_rtn, REAL, parameters, IN_MODE(FE_DOWNWARD, operation))                              \
  BOTH(name##_rtp, REAL, parameters, IN_MODE(FE_UPWARD, operation))                                \
  BOTH(name##_rtz, REAL, parameters, IN_MODE(FE_TOWARDZERO, operation))
ROUNDED(add, XY, x + y)
ROUNDED(sub, XY, x - y)
ROUNDED(mul, XY, x * y)
ROUNDED(div, XY, x / y)
ROUNDED(fma, XYZ, M(fma)(x, y, z))
ROUNDED(sqrt, X, M(sqrt)(x))

// Conversions in a rounding mode.
#define CONVERSION(name, From, To, mode)                                                           \
  EXPORT To __cpu_device_##name(From value) {                                                      \
    To x;                                                                                          \
    volatile From input = value;                                                                   \
    return IN_MODE(mode, (To)input);                                                               \
  }
#define CONVERSIONS(types, From, To)                                                               \
  CONVERSION(cvtrtn_##types, From, To, FE_DOWNWARD)                                                \
  CONVERSION(cvtrtp_##types, From, To, FE_UPWARD)                                                  \
  CONVERSION(cvtrtz_##types, From, To, FE_TOWARDZERO)
CONVERSIONS(f32_f64, double, float)
CONVERSIONS(f32_s32, int32_t, float)
CONVERSIONS(f32_u32, uint32_t, float)
CONVERSIONS(f32_s64, int64_t, float)
CONVERSIONS(f32_u64, uint64_t, float)
CONVERSIONS(f64_s64, int64_t, double)
CONVERSIONS(f64_u64, uint64_t, double)

// Rounds to a float that a half can hold; the linker's conversion is then exact.
static float to_half(float x, float (*to_integer)(float)) {
  enum { FRACTION_BITS = 10, LEAST_EXPONENT = -14, LARGEST = 65504 };
  if (!isfinite(x) || x == 0)
    return x;
  int step = (ilogbf(x) < LEAST_EXPONENT ? LEAST_EXPONENT : ilogbf(x)) - FRACTION_BITS;
  float rounded = ldexpf(to_integer(ldexpf(x, -step)), step);
  bool rounds_away = to_integer(copysignf(0.5f, x)) != 0;
  return fabsf(rounded) <= LARGEST ? rounded : copysignf(rounds_away ? INFINITY : LARGEST, x);
}
EXPORT float __cpu_device_cvtrtn_f16_f32(float x) { return to_half(x, floorf); }
EXPORT float __cpu_device_cvtrtp_f16_f32(float x) { return to_half(x, ceilf); }
EXPORT float __cpu_device_cvtrtz_f16_f32(float x) { return to_half(x, truncf); }
// clang-format on
