package com.example.web;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.reactive.function.client.WebClient;

/** Starts a WebFlux server from a fat jar, posts to it once, exports metrics, and stops. */
@SpringBootApplication
public class Application {
    @Bean
    GpuScheduler gpuScheduler() {
        return GpuScheduler.builder().backend(Backend.OPENCL).noKernelCache().build();
    }

    public static void main(String[] arguments) throws IOException {
        GpuScheduler scheduler;
        try (ConfigurableApplicationContext context = SpringApplication.run(Application.class, arguments)) {
            scheduler = context.getBean(GpuScheduler.class);
            String port = context.getEnvironment().getRequiredProperty("local.server.port");
            System.out.println(WebClient.create("http://127.0.0.1:" + port)
                    .post()
                    .uri("/counts")
                    .bodyValue(List.of(new Counts.Frame(0, 1), new Counts.Frame(1, 3)))
                    .retrieve()
                    .bodyToMono(String.class)
                    .block());
            System.out.println(
                    "tenant in a combiner: " + context.getBean(Counts.class).tenantInACombiner());
            context.getBean(Exports.class).printPrometheus();
            context.getBean(Exports.class).printOpenTelemetry();
        }
        System.out.println("loaded from: "
                + Counts.class.getResource("Counts.class").toString().split(":/")[0]);
        System.out.println("automatic propagation: " + Counts.mapSeesTheTenant());
        System.out.println("launched: " + (scheduler.stats().kernelLaunches() > 0));
        System.out.println("closed with the context: " + scheduler.isDisposed());
    }
}
