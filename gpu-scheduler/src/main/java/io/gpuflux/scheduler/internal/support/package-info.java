/** Small tools that know nothing of gpuflux. */
package io.gpuflux.scheduler.internal.support;
