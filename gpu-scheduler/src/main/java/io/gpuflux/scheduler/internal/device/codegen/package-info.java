/** Turns a plan into OpenCL C and buffer layouts. It makes no driver call, so it is tested with no device. */
package io.gpuflux.scheduler.internal.device.codegen;
