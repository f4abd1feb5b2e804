/**
 * One subscription: prefetch, batching, results in stream order, and the drain that emits them. It knows nothing of
 * element types or windows, which reach it as an {@link io.gpuflux.internal.stream.Inlet} and an
 * {@link io.gpuflux.internal.stream.Outlet}. It calls no subscriber, source, scheduler, engine or hook under a lock.
 */
package io.gpuflux.internal.stream;
