/** Which window a sample goes to, and when that window is emitted. Only the drain runs it, so it has no locks. */
package io.gpuflux.internal.window;
