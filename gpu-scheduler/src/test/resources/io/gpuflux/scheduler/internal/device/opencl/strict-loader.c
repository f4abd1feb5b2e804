// Stands in for the OpenCL loader, in front of the real one at REAL_LOADER, and has other drivers' ways.
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { OUT_OF_RESOURCES = -5, INVALID_DEVICE_TYPE = -31, LARGEST_BUFFER = 1 << 24 };

// While `stalling` is set, each call puts its name in `stalled`, and waits until the test has cleared that.
volatile int stalling;
const char *volatile stalled;

// How often a context was made or freed while another was.
volatile int overlaps;
static int inContextCalls;

// No function has more arguments, and all are integers or pointers.
#define PARAMETERS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, \
    intptr_t g, intptr_t h, intptr_t i, intptr_t j, intptr_t k
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k

static intptr_t forward(const char *name, PARAMETERS) {
    if (stalling) {
        for (stalled = name; stalled; usleep(100)) {}
    }
    // Mesa's rusticl refuses the bits that OpenCL does not define.
    if (!strcmp(name, "clGetDeviceIDs") && (uint64_t) b >> 32) {
        return INVALID_DEVICE_TYPE;
    }
    if (!strcmp(name, "clCreateBuffer") && c > LARGEST_BUFFER) {
        *(int *) e = OUT_OF_RESOURCES;
        return 0;
    }
    if (strstr(name, "Context")) {
        if (__sync_fetch_and_add(&inContextCalls, 1)) {
            overlaps++;
        }
        usleep(20000);
        __sync_fetch_and_sub(&inContextCalls, 1);
    }
    intptr_t (*real)(PARAMETERS) = dlsym(dlopen(REAL_LOADER, RTLD_LAZY), name);
    return real(ARGUMENTS);
}

#define FORWARD(name) intptr_t name(PARAMETERS) { return forward(#name, ARGUMENTS); }
FORWARD(clGetPlatformIDs) FORWARD(clGetPlatformInfo) FORWARD(clGetDeviceIDs) FORWARD(clGetDeviceInfo)
FORWARD(clCreateContext) FORWARD(clReleaseContext) FORWARD(clCreateCommandQueue) FORWARD(clReleaseCommandQueue)
FORWARD(clCreateBuffer) FORWARD(clReleaseMemObject) FORWARD(clEnqueueMapBuffer) FORWARD(clEnqueueUnmapMemObject)
FORWARD(clEnqueueWriteBuffer) FORWARD(clEnqueueReadBuffer) FORWARD(clEnqueueFillBuffer) FORWARD(clFinish)
FORWARD(clCreateProgramWithSource) FORWARD(clCreateProgramWithBinary) FORWARD(clBuildProgram) FORWARD(clReleaseProgram)
FORWARD(clGetProgramInfo) FORWARD(clGetProgramBuildInfo) FORWARD(clCreateKernel) FORWARD(clReleaseKernel)
FORWARD(clSetKernelArg) FORWARD(clGetKernelWorkGroupInfo) FORWARD(clEnqueueNDRangeKernel)
FORWARD(clSetEventCallback) FORWARD(clWaitForEvents) FORWARD(clRetainEvent) FORWARD(clReleaseEvent)
