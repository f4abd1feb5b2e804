package io.gpuflux.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** An SVG bar chart of the comparisons, with a bar for each set-up. */
final class Chart {
    private static final int BAR = 13;
    private static final int GAP = 10;
    private static final int TOP = 64;
    private static final int LEFT = 320;
    private static final int BARS = 420;
    private static final int LEGEND_ENTRY = 170;
    private static final Map<SetUp, String> COLOURS =
            Map.of(SetUp.PLAIN, "#2a7ab0", SetUp.VECTOR, "#3f9b6b", SetUp.OPENCL, "#c0662b");

    private Chart() {}

    static String of(List<Comparison> comparisons) {
        double scale = BARS
                / comparisons.stream()
                        .flatMap(comparison -> comparison.ratios().values().stream())
                        .mapToDouble(Comparison.Ratio::value)
                        .reduce(1, Math::max);
        int row = BAR * SetUp.values().length + GAP;
        int bottom = TOP + row * comparisons.size();
        StringBuilder svg = new StringBuilder(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                LEFT + BARS + 60, bottom));
        svg.append(format("<rect width='100%%' height='100%%' fill='white'/>"));
        svg.append(format("<text x='10' y='22' font-weight='bold'>Times faster than the peer (the line is 1x)</text>"));
        for (SetUp setUp : SetUp.values()) {
            int x = 10 + LEGEND_ENTRY * setUp.ordinal();
            String name = setUp == SetUp.OPENCL ? setUp.label : "no OpenCL, " + setUp.label;
            svg.append(format("<rect x='%d' y='36' width='11' height='11' fill='%s'/>", x, COLOURS.get(setUp)));
            svg.append(format("<text x='%d' y='46'>%s</text>", x + 16, name));
        }
        for (int i = 0; i < comparisons.size(); i++) {
            draw(svg, comparisons.get(i), TOP + i * row, scale);
        }
        svg.append(format(
                "<path d='M%.1f %dV%d' stroke='#222' stroke-dasharray='3'/>", LEFT + scale, TOP - 4, bottom - 4));
        return svg + "</svg>\n";
    }

    private static void draw(StringBuilder svg, Comparison comparison, int top, double scale) {
        svg.append(format("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, top + 16, comparison.title()));
        svg.append(format(
                "<text x='%d' y='%d' text-anchor='end' fill='#666'>%s</text>", LEFT - 8, top + 31, comparison.peer()));
        comparison.ratios().forEach((setUp, ratio) -> {
            int y = top + BAR * setUp.ordinal();
            svg.append(format(
                    "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>",
                    LEFT, y, ratio.value() * scale, BAR - 2, COLOURS.get(setUp)));
            svg.append(format(
                    "<text x='%.1f' y='%d' font-size='11'>%.2fx</text>",
                    LEFT + Math.max(1, ratio.value()) * scale + 6, y + BAR - 3, ratio.value()));
        });
    }

    private static String format(String element, Object... values) {
        return String.format(Locale.ROOT, element, values) + "\n";
    }
}
