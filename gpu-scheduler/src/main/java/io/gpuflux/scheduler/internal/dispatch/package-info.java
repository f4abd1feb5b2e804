/**
 * Queues batches, routes them to devices, and runs them again when a device fails. It knows devices only through
 * {@code backend}. Its state is plain objects that the {@code Coordinator} owns and the {@code Monitor} guards.
 */
package io.gpuflux.scheduler.internal.dispatch;
