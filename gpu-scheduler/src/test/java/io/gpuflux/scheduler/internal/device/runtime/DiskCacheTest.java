package io.gpuflux.scheduler.internal.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class DiskCacheTest {
    private static final byte[] BINARY = {1, 2, 3, 4, 5, 6, 7, 8};

    @TempDir
    Path folder;

    @Test
    void everyTruncationAndEveryAlteredByteIsAMiss() throws IOException {
        DiskCache cache = new DiskCache(folder, OpenCl::userId);
        cache.write("key", BINARY);
        assertThat(cache.read("key")).isEqualTo(BINARY);
        Path file = files(folder).get(0);
        byte[] intact = Files.readAllBytes(file);

        for (int i = 0; i < intact.length; i++) {
            Files.write(file, Arrays.copyOf(intact, i));
            assertThat(cache.read("key")).isNull();
            byte[] altered = intact.clone();
            altered[i] ^= 1;
            Files.write(file, altered);
            assertThat(cache.read("key")).isNull();
        }
    }

    @Test
    void anEntryUnderAnotherKeysNameIsAMiss() throws IOException {
        DiskCache cache = new DiskCache(folder, OpenCl::userId);
        cache.write("one", BINARY);
        Path one = files(folder).get(0);
        byte[] content = Files.readAllBytes(one);
        Files.delete(one);
        cache.write("other", BINARY);

        Files.write(files(folder).get(0), content);

        assertThat(cache.read("other")).isNull();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void whatItMakesIsItsOwnersAlone() throws IOException {
        Path nested = folder.resolve("a/b");
        new DiskCache(nested, OpenCl::userId).write("key", BINARY);

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(nested)))
                .isEqualTo("rwx------");
        assertThat(PosixFilePermissions.toString(
                        Files.getPosixFilePermissions(files(nested).get(0))))
                .isEqualTo("rw-------");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rwxrwx---", "rwx---rwx"})
    @DisabledOnOs(OS.WINDOWS)
    void whatOthersCanWriteToIsRefused(String permissions) throws IOException {
        DiskCache cache = new DiskCache(folder, OpenCl::userId);
        cache.write("key", BINARY);
        Path file = files(folder).get(0);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
        assertThat(cache.read("key")).isNull();

        cache.write("key", BINARY);
        assertThat(cache.read("key")).isEqualTo(BINARY);
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString(permissions));
        cache.write("other", BINARY);

        assertThat(cache.read("key")).isNull();
        assertThat(files(folder)).containsExactly(file);
    }

    @Test
    void aFolderThatCannotBeMadeIsOnlyAMiss() throws IOException {
        DiskCache cache = new DiskCache(Files.createFile(folder.resolve("file")).resolve("kernels"), OpenCl::userId);

        cache.write("key", BINARY);

        assertThat(cache.read("key")).isNull();
    }

    @Test
    void theLeastRecentlyUsedAndAbandonedDraftsGoButNoStrangersFile() throws IOException {
        DiskCache cache = new DiskCache(folder, OpenCl::userId, 2 * (32 + BINARY.length));
        cache.write("used", BINARY);
        cache.write("unused", BINARY);
        Path stranger = Files.write(folder.resolve("notes.bin"), new byte[1000]);
        Path abandoned = Files.createFile(folder.resolve("0".repeat(64) + "-1.tmp"));
        for (Path file : files(folder)) {
            Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
        }
        Path draft = Files.createFile(folder.resolve("0".repeat(64) + "-2.tmp"));

        cache.read("used");
        cache.write("new", BINARY);

        assertThat(cache.read("unused")).isNull();
        assertThat(cache.read("used")).isEqualTo(BINARY);
        assertThat(cache.read("new")).isEqualTo(BINARY);
        assertThat(files(folder)).contains(stranger, draft).doesNotContain(abandoned);
    }

    public static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
