/** What to measure of a stream's items, and the results. */
package io.gpuflux.measure;
