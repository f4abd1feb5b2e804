/** The real driver, discovery and the guard of the process. The only package that uses JOCL and JNA. */
package io.gpuflux.scheduler.internal.device.opencl;
