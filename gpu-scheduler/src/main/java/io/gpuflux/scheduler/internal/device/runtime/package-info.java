/** A device's contexts, queues, memory and caches. It reaches native code only through {@code Driver}. */
package io.gpuflux.scheduler.internal.device.runtime;
