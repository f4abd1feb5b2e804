/** Operators, and the rules by which they fuse. They are immutable: all state belongs to a subscription. */
package io.gpuflux.internal.assembly;
