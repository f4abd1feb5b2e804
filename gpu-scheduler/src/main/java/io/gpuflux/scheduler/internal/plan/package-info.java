/** What to compute, and on what. Everything here is immutable, and names no back end. */
package io.gpuflux.scheduler.internal.plan;
