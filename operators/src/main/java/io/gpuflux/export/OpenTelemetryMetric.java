package io.gpuflux.export;

import io.opentelemetry.sdk.common.InstrumentationScopeInfo;
import io.opentelemetry.sdk.metrics.data.Data;
import io.opentelemetry.sdk.metrics.data.HistogramData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.MetricDataType;
import io.opentelemetry.sdk.resources.Resource;

/** One collection of a metric. The SDK's own implementation is internal, and may change in any release. */
record OpenTelemetryMetric(Resource getResource, String getName, String getDescription, String getUnit, Data<?> getData)
        implements MetricData {
    private static final InstrumentationScopeInfo SCOPE = InstrumentationScopeInfo.create("io.gpuflux");

    @Override
    public InstrumentationScopeInfo getInstrumentationScopeInfo() {
        return SCOPE;
    }

    @Override
    public MetricDataType getType() {
        return getData instanceof HistogramData ? MetricDataType.HISTOGRAM : MetricDataType.EXPONENTIAL_HISTOGRAM;
    }
}
