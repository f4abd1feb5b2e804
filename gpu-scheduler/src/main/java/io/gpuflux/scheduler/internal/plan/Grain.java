package io.gpuflux.scheduler.internal.plan;

/**
 * The least input that a plan can run on: a row, or before a matrix a whole vector. Batches are sized in grains.
 *
 * @param vector whether each piece of a batch is one grain, and so is never sliced
 * @param inputs the rows in a grain
 * @param outputs the rows that a grain gives the last body
 * @param widest the most rows that it has on its way
 */
public record Grain(boolean vector, int inputs, int outputs, int widest) {
    static final Grain ROW = new Grain(false, 1, 1, 1);

    /** Returns the grains in an array of this length. */
    public int inArray(int length) {
        return vector ? 1 : length;
    }

    public int inBatch(Batch batch) {
        return vector ? batch.pieces() : batch.size();
    }
}
