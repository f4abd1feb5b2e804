/** The values behind bins and histograms, and their stored form. It knows nothing of streams or windows. */
package io.gpuflux.internal.histogram;
