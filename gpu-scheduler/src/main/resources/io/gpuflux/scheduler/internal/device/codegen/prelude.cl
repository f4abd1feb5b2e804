#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

#define GF_INLINE static inline __attribute__((always_inline))

// PoCL's floor, ceil and rint take a dozen instructions where the CPU has one.
#if defined(__SSE4_1__) && defined(__clang_major__) && __clang_major__ >= 14
#define GF_ROUNDING_INSTRUCTIONS
#endif
${functions}
