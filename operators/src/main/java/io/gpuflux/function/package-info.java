/**
 * The types of the lambdas that operators take. Those for kernels are serializable only because that is how Java lets a
 * library find a lambda's code; nothing is serialized, and captured values need not be serializable.
 */
package io.gpuflux.function;
