package io.gpuflux.samples.kafka.demo;

import io.gpuflux.samples.kafka.wire.Series;

/** One bucket of one series. */
record Cell(Series series, int bucket) {}
