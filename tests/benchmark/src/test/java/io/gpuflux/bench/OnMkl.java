package io.gpuflux.bench;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.ptr.PointerByReference;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** MKL's product, after its analysis of the matrix. Each thread writes every result into the same memory. */
final class OnMkl implements Contender {
    // The numbers of MKL's enums, from mkl_spblas.h and mkl_service.h.
    private static final int INDEX_BASE_ZERO = 0;
    private static final int NON_TRANSPOSE = 10;
    private static final int TYPE_GENERAL = 20;
    private static final int FILL_MODE_FULL = 42;
    private static final int DIAG_NON_UNIT = 50;
    private static final int THREADING_INTEL = 0;
    private static final int THREADING_SEQUENTIAL = 1;
    private static final int ENABLE_AVX2 = 2;

    private static final int EXPECTED_CALLS = 1_000_000;
    private static final NativeLibrary MKL = NativePeer.MKL.bind(OnMkl.class);

    /** MKL's matrix_descr. */
    @Structure.FieldOrder({"type", "mode", "diag"})
    public static final class Description extends Structure implements Structure.ByValue {
        public int type = TYPE_GENERAL;
        public int mode = FILL_MODE_FULL;
        public int diag = DIAG_NON_UNIT;

        /** It never changes, so it is written once and not for each call. */
        public Description() {
            write();
            setAutoSynch(false);
        }
    }

    /** One calling thread's own handle and output. */
    private record Product(Pointer handle, Description description, Memory y, DoubleBuffer result) {}

    private final List<Memory> vectors;
    private final List<Product> products;

    // MKL keeps pointers into these, so they must not be collected.
    private final Memory offsets;
    private final Memory indexes;
    private final Memory values;

    /** A thread for each core takes whole vectors, and MKL starts no thread. */
    static Contender byVectors(Csr matrix, List<double[]> vectors) {
        MKL.getFunction("MKL_Set_Threading_Layer").invokeInt(new Object[] {THREADING_SEQUENTIAL});
        return new OnMkl(matrix, vectors, AllCores.COUNT);
    }

    /** On some processors, MKL's code for AVX-512 is much slower than its code for AVX2. */
    static Contender byVectorsWithAvx2(Csr matrix, List<double[]> vectors) {
        MKL.getFunction("MKL_Set_Threading_Layer").invokeInt(new Object[] {THREADING_SEQUENTIAL});
        MKL.getFunction("MKL_Enable_Instructions").invokeInt(new Object[] {ENABLE_AVX2});
        return new OnMkl(matrix, vectors, AllCores.COUNT);
    }

    /** MKL's own threads, one for each core, share the rows of each product. */
    static Contender byRows(Csr matrix, List<double[]> vectors) {
        MKL.getFunction("MKL_Set_Threading_Layer").invokeInt(new Object[] {THREADING_INTEL});
        MKL.getFunction("MKL_Set_Dynamic").invokeVoid(new Object[] {0});
        MKL.getFunction("MKL_Set_Num_Threads").invokeVoid(new Object[] {AllCores.COUNT});
        return new OnMkl(matrix, vectors, 1);
    }

    private OnMkl(Csr matrix, List<double[]> vectors, int callers) {
        this.vectors = vectors.stream().map(NativePeer::copy).toList();
        offsets = NativePeer.copy(matrix.offsets());
        indexes = NativePeer.copy(matrix.indexes());
        values = NativePeer.copy(matrix.values());
        products = Stream.generate(() -> optimise(matrix)).limit(callers).toList();
    }

    private Product optimise(Csr matrix) {
        PointerByReference handle = new PointerByReference();
        Pointer ends = offsets.share(Integer.BYTES);
        check(mklSparseDCreateCsr(
                handle, INDEX_BASE_ZERO, matrix.rows(), matrix.columns(), offsets, ends, indexes, values));
        Description description = new Description();
        check(mklSparseSetMvHint(handle.getValue(), NON_TRANSPOSE, description, EXPECTED_CALLS));
        check(mklSparseOptimize(handle.getValue()));
        Memory y = NativePeer.copy(new double[matrix.rows()]);
        DoubleBuffer result =
                y.getByteBuffer(0, (long) matrix.rows() * Double.BYTES).asDoubleBuffer();
        return new Product(handle.getValue(), description, y, result);
    }

    @Override
    public void run(Consumer<Object> results) {
        AllCores.share(products.size(), vectors.size(), products::get, (product, i) -> {
            check(mklSparseDMv(NON_TRANSPOSE, 1, product.handle, product.description, vectors.get(i), 0, product.y));
            results.accept(new Numbered(i, product.result));
        });
    }

    private static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("MKL failed with status " + status);
        }
    }

    private static native int mklSparseDCreateCsr(
            PointerByReference handle,
            int base,
            int rows,
            int columns,
            Pointer starts,
            Pointer ends,
            Pointer indexes,
            Pointer values);

    private static native int mklSparseSetMvHint(Pointer handle, int operation, Description description, int calls);

    private static native int mklSparseOptimize(Pointer handle);

    private static native int mklSparseDMv(
            int operation, double alpha, Pointer handle, Description description, Pointer x, double beta, Pointer y);
}
