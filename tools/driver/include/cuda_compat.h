// What nvcc gives every CUDA source and clang does not: new and delete in kernels, and min and max on
// the host. The driver includes this before every CUDA source.
#if defined(__CUDA__) && defined(__cplusplus) && __cplusplus >= 201103L
#pragma clang system_header

#ifdef __device__
#include <new>
#endif

template <bool> struct __cuda_compat_if;
template <> struct __cuda_compat_if<true> {
  typedef void type;
};

// Made from a value that is promoted to exactly T. Since that takes a conversion, any function of the
// program's own that fits is preferred.
template <class T> struct __cuda_compat_operand {
  template <class U, class = typename __cuda_compat_if<__is_same(decltype(+U()), T)>::type>
  __cuda_compat_operand(U given) : value(given) {}
  T value;
};

// As with fmin and fmax, a NaN loses.
#define __CUDA_COMPAT_FUNCTION(name, beats, A, B)                                                  \
  inline decltype((A)0 + (B)0) name(__cuda_compat_operand<A> __a, __cuda_compat_operand<B> __b) {  \
    decltype((A)0 + (B)0) __left = __a.value, __right = __b.value;                                 \
    return __right beats __left || __left != __left ? __right : __left;                            \
  }
#define __CUDA_COMPAT_PAIR(A, B)                                                                   \
  __CUDA_COMPAT_FUNCTION(min, <, A, B) __CUDA_COMPAT_FUNCTION(max, >, A, B)
#define __CUDA_COMPAT_MIXED(A, B)                                                                  \
  __CUDA_COMPAT_PAIR(A, A)                                                                         \
  __CUDA_COMPAT_PAIR(A, B) __CUDA_COMPAT_PAIR(B, A) __CUDA_COMPAT_PAIR(B, B)

__CUDA_COMPAT_MIXED(int, unsigned)
__CUDA_COMPAT_MIXED(long, unsigned long)
__CUDA_COMPAT_MIXED(long long, unsigned long long)
__CUDA_COMPAT_MIXED(float, double)

#undef __CUDA_COMPAT_FUNCTION
#undef __CUDA_COMPAT_PAIR
#undef __CUDA_COMPAT_MIXED
#endif
