/** Chooses and opens devices, and makes a scheduler of them. Only this package knows both the back ends and dispatch. */
package io.gpuflux.scheduler.internal.setup;
