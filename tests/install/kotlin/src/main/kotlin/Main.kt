package com.example.kotlin

import io.gpuflux.GpuOperators
import io.gpuflux.UnsupportedLambdaException
import io.gpuflux.function.DoubleMap
import io.gpuflux.scheduler.Backend
import io.gpuflux.scheduler.GpuScheduler
import java.io.IOException
import kotlin.math.abs
import kotlin.math.asinh
import kotlin.math.roundToInt
import kotlin.math.sqrt
import reactor.core.publisher.Flux
import reactor.core.publisher.Mono

enum class Mode { LINEAR, SQUARE }

sealed interface Shape

object Dot : Shape

data class Circle(val radius: Double) : Shape

data class Account(val limit: Double, val mode: Mode)

data class Payment(val id: String, val amount: Double, val account: Account, val discount: Double?, var retries: Int = 0) {
    val net: Double
        get() = amount - (discount ?: 0.0)
}

fun polynomial(coefficients: DoubleArray, x: Double) = coefficients.fold(0.0) { sum, c -> sum * x + c }

/** Ordinary lambdas, most of which hold a check that the compiler or the standard library adds. */
fun lambdas(low: Double, high: Double, mode: Mode, shape: Shape, table: DoubleArray, gain: Double?, none: Double?) = mapOf(
    "arithmetic" to DoubleMap { sqrt(abs(it)) * low + it.mod(3.0) },
    "roundToInt" to DoubleMap { it.roundToInt().toDouble() },
    "!!" to DoubleMap { it * gain!! },
    "!! of null" to DoubleMap { if (it > 2) it * none!! else it },
    "elvis" to DoubleMap { x -> x.takeIf { it > 0 } ?: none ?: 1.0 },
    "coerceIn" to DoubleMap { it.coerceIn(low, high) },
    "coerceIn of an empty range" to DoubleMap { it.coerceIn(high, low) },
    "coerceIn of a range" to DoubleMap { it.coerceIn(0.0..1.0) + it.toInt().coerceIn(1..2) },
    "when of an enum" to DoubleMap { when (mode) { Mode.LINEAR -> it; Mode.SQUARE -> it * it } },
    "when of a sealed type" to DoubleMap { when (shape) { Dot -> it; is Circle -> it * shape.radius } },
    "a public helper with an array" to DoubleMap { polynomial(table, it) },
    "inline functions" to DoubleMap { x -> table.sumOf { it * x } + table.count { it > x } + table.max() },
    "data classes and pairs" to DoubleMap { val (circle, scale) = Circle(it) to high; circle.copy().radius * scale },
    "require" to DoubleMap { require(it >= 0) { "negative: $it" }; it },
    "error" to DoubleMap { if (it > 2) error("too large: $it") else it },
    "TODO" to DoubleMap { if (it > 2) TODO() else it },
    "a checked exception" to DoubleMap { if (it > 2) throw IOException("at $it") else it },
)

fun outcome(results: Flux<*>): List<String> =
    results.map { it.toString() }.onErrorResume { Mono.just(it.toString()) }.collectList().block()!!

fun agrees(gpu: GpuOperators, lambda: DoubleMap): Boolean {
    val operator = gpu.doubles().fusedMap(lambda)
    val values = Flux.just(0.0, 0.5, 1.0, 3.0, -2.5, 1e10, Double.NaN)
    return outcome(values.map { doubleArrayOf(it) }.transform(operator).map { it[0] }) == outcome(values.map(lambda::apply))
}

fun printItems(gpu: GpuOperators) {
    val payments = Flux.just(
        Payment("a", 120.0, Account(100.0, Mode.LINEAR), 5.0),
        Payment("b", 120.0, Account(100.0, Mode.LINEAR), 30.0),
        Payment("c", 11.0, Account(100.0, Mode.SQUARE), null, retries = 1),
        Payment("d", -1.0, Account(100.0, Mode.LINEAR), 0.0),
    )
    val items = gpu.items(Payment::class.java)
    val overLimit = items.filter { payment ->
        val (id, amount, account) = payment
        require(amount > 0) { "$id has the amount $amount" }
        when (account.mode) { Mode.LINEAR -> payment.net; Mode.SQUARE -> amount * amount } + payment.retries > account.limit
    }
    println("over the limit: " + outcome(payments.transform(overLimit).map { it.id }))
    println("discounts: " + outcome(payments.transform(items.fusedMap({ it.discount!! * 2 }) { item, x -> "${item.id} $x" })))
}

fun printRemedies(gpu: GpuOperators) {
    var gain = 1.0
    gain++
    val lazyGain by lazy { gain }
    for (lambda in listOf(DoubleMap { it * gain }, DoubleMap { it * lazyGain }, DoubleMap { asinh(it) })) {
        try {
            gpu.doubles().fusedMap(lambda)
        } catch (refusal: UnsupportedLambdaException) {
            refusal.message!!.lines().filter { "Main.kt:" in it && !it.trim().startsWith("at ") }
                .forEach { println("refused: " + it.substringAfter(": ")) }
        }
    }
    val copies = gain to lazyGain
    println("with a val: " + agrees(gpu) { it * copies.first * copies.second })
}

fun main() {
    val lambdas = lambdas(-1.0, 2.0, Mode.SQUARE, Dot, doubleArrayOf(1.0, 2.0, 3.0), 3.0, null)
    for (backend in listOf(Backend.JVM, Backend.OPENCL)) {
        GpuScheduler.builder().backend(backend).noKernelCache().build().use { scheduler ->
            val gpu = GpuOperators.on(scheduler)
            // Both back ends run the same translation, and each kernel takes a build.
            val tried = lambdas.filterKeys { backend == Backend.JVM || it == "roundToInt" }
            println("$backend gives Kotlin's results and exceptions for " + tried.filterValues { agrees(gpu, it) }.keys)
            printItems(gpu)
            println("$backend launched: " + (scheduler.stats().kernelLaunches() > 0))
            if (backend == Backend.JVM) printRemedies(gpu)
        }
    }
}
