#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define GF_INLINE static inline __attribute__((always_inline))
${functions}
