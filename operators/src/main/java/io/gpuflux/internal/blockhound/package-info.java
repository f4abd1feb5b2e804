/** Tells BlockHound which blocking calls are intended. Only BlockHound loads it, so that library stays optional. */
package io.gpuflux.internal.blockhound;
