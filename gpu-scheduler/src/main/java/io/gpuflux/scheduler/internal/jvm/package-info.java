/** Runs plans on the JVM, with no native code. */
package io.gpuflux.scheduler.internal.jvm;
