"""Times CUB's histogram and cuSPARSE's product, through CuPy, on the benchmark's data, already on the GPU."""

import os
import sys

os.environ["CUPY_ACCELERATORS"] = "cub"

import cupy
import numpy
from cupyx.profiler import benchmark
from cupyx.scipy.sparse import csr_matrix


def read(name: str, kind: str) -> cupy.ndarray:
    return cupy.asarray(numpy.fromfile(os.path.join(sys.argv[1], name), ">" + kind).astype(kind))


def report(label: str, work, count: int) -> None:
    seconds = numpy.median(benchmark(work, n_repeat=20, n_warmup=3).gpu_times)
    print(f"{label}: {seconds * 1e9 / count:.4f} ns each, with no transfer", flush=True)


values = read("values", "f8")
report("cupy.histogram (CUB), 256 even bins", lambda: cupy.histogram(values, 256, (0, 512)), values.size)

shape = tuple(read("shape", "i4").tolist())
matrix = csr_matrix((read("entries", "f8"), read("indexes", "i4"), read("offsets", "i4")), shape=shape)
vector = cupy.random.random(shape[1])
report("csr_matrix.dot (cuSPARSE), matrix entries", lambda: matrix.dot(vector), matrix.nnz)
