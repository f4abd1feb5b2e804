package io.gpuflux.scheduler;

import io.gpuflux.scheduler.internal.backend.DeviceDescription;

/** An immutable description of one OpenCL device. Two devices with the same name are unequal: their ids differ. */
public sealed interface DeviceInfo permits DeviceDescription {
    /** The sort of processor behind a device. */
    enum Kind {
        /** A graphics processor. */
        GPU,
        /** The host's own processor. */
        CPU,
        /** Any other accelerator. */
        ACCELERATOR
    }

    /** Returns the device's position among all those that the OpenCL loader lists, from 0. */
    int id();

    /** Returns the name that the driver gives the device. */
    String name();

    /** Returns the device's vendor. */
    String vendor();

    /** Returns the OpenCL platform's name and the driver's version. */
    String driver();

    /** Returns the sort of processor. */
    Kind kind();

    /** Returns the size of the device's global memory, in bytes. */
    long memory();

    /** Returns the number of cores or multiprocessors. */
    int computeUnits();
}
