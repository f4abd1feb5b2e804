/** What a window holds, and how two such values merge. It does not know where a window begins or ends. */
package io.gpuflux.internal.aggregate;
