package io.gpuflux.internal.stream;

import io.gpuflux.internal.lambda.LiveCell;
import io.gpuflux.internal.lambda.LiveFunction;
import io.gpuflux.internal.lambda.LiveView;
import io.gpuflux.internal.lambda.SharedColumns;
import io.gpuflux.internal.sparse.CsrMatrix;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.List;

/** Brings stages up to date with their live values. */
final class LiveStages {
    private LiveStages() {}

    /** Returns the stages with a view's values, and leaves in the view all that they read. Those over items may add columns. */
    static List<Stage> at(LiveView view, List<Stage> stages, SharedColumns columns) {
        return stages.stream().map(stage -> at(view, stage, columns)).toList();
    }

    private static Stage at(LiveView view, Stage stage, SharedColumns columns) {
        if (stage instanceof Stage.Spmv spmv && spmv.origin() instanceof LiveCell<?> matrix) {
            return new Stage.Spmv(((CsrMatrix) view.valueOf(matrix)).csr(), matrix);
        }
        return stage.rewritten(function ->
                function.captures().origin() instanceof LiveFunction live ? columns.add(live.at(view)) : function);
    }
}
