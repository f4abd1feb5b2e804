/** Binning, written in the expression language, so that every back end bins alike. */
package io.gpuflux.scheduler.internal.bins;
