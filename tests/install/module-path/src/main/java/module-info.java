module com.example.modular {
    requires io.gpuflux;

    opens com.example.modular to
            io.gpuflux;
}
