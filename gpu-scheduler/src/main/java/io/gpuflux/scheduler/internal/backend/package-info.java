/** What every back end implements, and the decisions that they share. */
package io.gpuflux.scheduler.internal.backend;
