/** Turns a plan into OpenCL C, and into the layouts that kernels and host share. It makes no driver call. */
package io.gpuflux.scheduler.internal.device.codegen;
