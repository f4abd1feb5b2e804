/**
 * The transcendental functions of {@code Math}, written once in the expression language, so that every back end gives
 * the same bits. This package imports only {@code expr}.
 *
 * <p>The rule: a function uses only integer operations and those that IEEE 754 rounds correctly. It uses no fused
 * multiply-add, which some processors lack, and no table.
 *
 * <p>Most functions have two arms. The fast one runs on whole vectors, so it avoids comparisons, selects and casts, and
 * must be harmless for any bits. The rare one runs only where the fast one is wrong. It tests its cheap cases first,
 * and starts again from the arguments, so that a back end need keep nothing of the fast arm for it.
 *
 * <p>The polynomials are minimax fits, weighted by the relative error of the result. Their coefficients were rounded
 * one at a time, lowest first, with the rest fitted again.
 */
package io.gpuflux.scheduler.internal.math;
