package io.gpuflux.scheduler.internal.device.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Program binaries in a folder, which any number of processes may share. Any fault is only a miss.
 *
 * <p>A binary is native code, and a damaged one crashes the runtime. So a file is a SHA-256 of its key and its binary,
 * then the binary; and nothing is read from where another user could have written.
 */
public final class DiskCache {
    public static final long MAX_ENTRY_BYTES = 64 << 20;

    private static final System.Logger LOG = System.getLogger(DiskCache.class.getName());
    private static final long MAX_BYTES = 256 << 20;
    private static final String VERSION = libraryVersion();
    private static final int DIGEST_BYTES = 32;
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    /** The folder may hold other files, which are never touched. */
    private static final Pattern OURS = Pattern.compile("\\p{XDigit}{64}(\\.bin|-\\d+\\.tmp)");

    private final Path directory;
    private final IntSupplier userId;
    private final long maxBytes;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** Touches nothing until it is first used. The id of the process's user is asked for only on Unix. */
    public DiskCache(Path directory, IntSupplier userId) {
        this(directory, userId, MAX_BYTES);
    }

    DiskCache(Path directory, IntSupplier userId, long maxBytes) {
        this.userId = userId;
        this.directory = directory.toAbsolutePath();
        this.maxBytes = maxBytes;
    }

    /** Returns gpuflux's place in the user's own cache folder. */
    public static Path defaultDirectory() {
        String system = System.getProperty("os.name", "");
        String stated = System.getenv(system.startsWith("Windows") ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
        if (stated != null && Path.of(stated).isAbsolute()) {
            return Path.of(stated, "gpuflux", "kernels");
        }
        Path home = Path.of(System.getProperty("user.home", ""));
        if (!home.isAbsolute()) {
            // A container's user may have no home. The folder's owner is checked before each use.
            return Path.of(System.getProperty("java.io.tmpdir"), "gpuflux-kernels");
        }
        return home.resolve(system.startsWith("Mac") ? "Library/Caches" : ".cache")
                .resolve("gpuflux/kernels");
    }

    /** Makes the folder if need be, and returns whether it can be trusted. */
    boolean usable() {
        try {
            if (!Files.isDirectory(directory)) {
                if (posix()) {
                    Files.createDirectories(
                            directory,
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
                } else {
                    Files.createDirectories(directory);
                }
            }
            requirePrivate(directory);
            return true;
        } catch (IOException | RuntimeException e) {
            report(e);
            return false;
        }
    }

    byte @Nullable [] read(String key) {
        if (!usable()) {
            return null;
        }
        Path file = directory.resolve(name(key) + ".bin");
        try {
            requirePrivate(file);
            if (!Files.isRegularFile(file) || Files.size(file) > DIGEST_BYTES + MAX_ENTRY_BYTES) {
                return null;
            }
            byte[] content = Files.readAllBytes(file);
            if (content.length <= DIGEST_BYTES) {
                return null;
            }
            byte[] binary = Arrays.copyOfRange(content, DIGEST_BYTES, content.length);
            if (!MessageDigest.isEqual(Arrays.copyOf(content, DIGEST_BYTES), digest(key, binary))) {
                return null;
            }
            markUsed(file);
            return binary;
        } catch (NoSuchFileException e) {
            return null;
        } catch (IOException | RuntimeException e) {
            report(e);
            return null;
        }
    }

    void write(String key, byte[] binary) {
        if (!usable()) {
            return;
        }
        byte[] content = Arrays.copyOf(digest(key, binary), DIGEST_BYTES + binary.length);
        System.arraycopy(binary, 0, content, DIGEST_BYTES, binary.length);
        String name = name(key);
        try {
            // A temporary file is its owner's alone.
            Path draft = Files.createTempFile(directory, name + "-", ".tmp");
            try {
                Files.write(draft, content);
                Files.move(draft, directory.resolve(name + ".bin"), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
            prune();
        } catch (IOException | RuntimeException e) {
            report(e);
        }
    }

    /** Deletes the least recently used entries beyond the bound, and the drafts of processes that died. */
    private void prune() throws IOException {
        record Entry(Path path, long bytes, Instant used) {}
        List<Entry> entries = new ArrayList<>();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.filter(DiskCache::ours).toList()) {
                try {
                    BasicFileAttributes about = Files.readAttributes(file, BasicFileAttributes.class);
                    entries.add(new Entry(
                            file, about.size(), about.lastModifiedTime().toInstant()));
                } catch (NoSuchFileException e) {
                    LOG.log(Level.TRACE, "Another process removed {0}", file);
                }
            }
        }
        entries.sort(Comparator.comparing(Entry::used).reversed());
        Instant abandoned = Instant.now().minus(ABANDONED_AFTER);
        long bytes = 0;
        for (Entry entry : entries) {
            boolean draft = entry.path().toString().endsWith(".tmp");
            bytes += draft ? 0 : entry.bytes();
            if (draft ? entry.used().isBefore(abandoned) : bytes > maxBytes) {
                Files.deleteIfExists(entry.path());
            }
        }
    }

    private static boolean ours(Path file) {
        return OURS.matcher(String.valueOf(file.getFileName())).matches();
    }

    private static void markUsed(Path file) {
        try {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
        } catch (IOException e) {
            LOG.log(Level.TRACE, "A read-only kernel cache still serves", e);
        }
    }

    private boolean posix() {
        return directory.getFileSystem().supportedFileAttributeViews().contains("unix");
    }

    private void requirePrivate(Path path) throws IOException {
        if (!posix()) {
            return;
        }
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
        if (permissions.contains(PosixFilePermission.GROUP_WRITE)
                || permissions.contains(PosixFilePermission.OTHERS_WRITE)) {
            throw new IOException("others can write to " + path);
        }
        int owner = (Integer) Files.getAttribute(path, "unix:uid");
        if (owner != 0 && owner != userId.getAsInt()) {
            throw new IOException("another user owns " + path);
        }
    }

    private void report(Exception fault) {
        Level level = warned.getAndSet(true) ? Level.DEBUG : Level.WARNING;
        LOG.log(level, "The kernel cache in {0} could not be used, so kernels are compiled: {1}", directory, fault);
    }

    private static String libraryVersion() {
        Properties built = new Properties();
        try (InputStream in =
                DiskCache.class.getResourceAsStream("/META-INF/maven/io.gpuflux/gpuflux-scheduler/pom.properties")) {
            if (in != null) {
                built.load(in);
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The library's version is unknown", e);
        }
        return built.getProperty("version", "unknown");
    }

    private static String name(String key) {
        return HexFormat.of().formatHex(digest(key, new byte[0]));
    }

    private static byte[] digest(String key, byte[] binary) {
        try {
            MessageDigest sha = MessageDigest.getInstance("SHA-256");
            sha.update((VERSION + "\0" + key + "\0").getBytes(StandardCharsets.UTF_8));
            return sha.digest(binary);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }
}
