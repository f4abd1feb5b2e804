package io.gpuflux.scheduler.internal.device.runtime;

/** What a driver is asked about a device, with OpenCL's number for the question. */
public enum DeviceProperty {
    TYPE(0x1000),
    MAX_COMPUTE_UNITS(0x1002),
    MAX_WORK_GROUP_SIZE(0x1004),
    /** As a number, the size in the first dimension. */
    MAX_WORK_ITEM_SIZES(0x1005),
    MAX_MEM_ALLOC_SIZE(0x1010),
    SINGLE_FP_CONFIG(0x101B),
    GLOBAL_MEM_SIZE(0x101F),
    LOCAL_MEM_SIZE(0x1023),
    ENDIAN_LITTLE(0x1026),
    AVAILABLE(0x1027),
    COMPILER_AVAILABLE(0x1028),
    NAME(0x102B),
    VENDOR(0x102C),
    DRIVER_VERSION(0x102D),
    PROFILE(0x102E),
    VERSION(0x102F),
    EXTENSIONS(0x1030),
    HOST_UNIFIED_MEMORY(0x1035),
    OPENCL_C_VERSION(0x103D);

    public final int code;

    DeviceProperty(int code) {
        this.code = code;
    }
}
