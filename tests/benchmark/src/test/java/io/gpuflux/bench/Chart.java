package io.gpuflux.bench;

import java.util.List;
import java.util.Locale;

/** An SVG bar chart of the default scheduler's ratio on each workload that has a target. */
final class Chart {
    private static final int ROW = 22;
    private static final int TOP = 40;
    private static final int LEFT = 170;
    private static final int BARS = 480;

    private Chart() {}

    static String of(Report report) {
        List<Timing> timings = report.timings.stream()
                .filter(timing ->
                        timing.workload().target > 0 && timing.contender().equals(OnGpuflux.DEFAULT.label()))
                .toList();
        double unit = BARS / timings.stream().mapToDouble(report::ratio).reduce(1, Math::max);
        int bottom = TOP + ROW * timings.size();
        StringBuilder svg = new StringBuilder(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>",
                LEFT + BARS + 60, bottom + 10));
        svg.append(format("<rect width='100%%' height='100%%' fill='white'/>"));
        svg.append(format(
                "<text x='10' y='22' font-weight='bold'>Times faster than the baseline (the line is 1x)</text>"));
        int y = TOP;
        for (Timing timing : timings) {
            double ratio = report.ratio(timing);
            svg.append(format(
                    "<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y + 13, timing.workload().name));
            svg.append(format(
                    "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
                    LEFT, y, ratio * unit, ratio >= 1 ? "#2a7ab0" : "#c0662b"));
            svg.append(
                    format("<text x='%.1f' y='%d'>%.1fx</text>", LEFT + Math.max(1, ratio) * unit + 6, y + 13, ratio));
            y += ROW;
        }
        svg.append(format("<path d='M%.1f %dV%d' stroke='#222' stroke-dasharray='3'/>", LEFT + unit, TOP - 4, bottom));
        return svg + "</svg>\n";
    }

    private static String format(String element, Object... values) {
        return String.format(Locale.ROOT, element, values) + "\n";
    }
}
