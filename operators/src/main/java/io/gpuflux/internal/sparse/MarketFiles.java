package io.gpuflux.internal.sparse;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Opens a matrix's file, gzipped or not, and says in plain words why that or a read failed. */
final class MarketFiles {
    private static final byte[] GZIP_MAGIC = {0x1F, (byte) 0x8B};

    private MarketFiles() {}

    /** Returns why reading failed, without the file's name. */
    static String describe(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file";
        } else if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof EOFException) {
            return "the gzip data is cut short";
        } else if (failure instanceof ZipException) {
            return "the gzip data is damaged (" + failure.getMessage() + ")";
        }
        return "cannot be read ("
                + (failure instanceof FileSystemException named ? named.getReason() : failure.getMessage()) + ")";
    }

    static InputStream open(Path file) throws IOException {
        try {
            PushbackInputStream bytes = new PushbackInputStream(Files.newInputStream(file), GZIP_MAGIC.length);
            try {
                byte[] start = bytes.readNBytes(GZIP_MAGIC.length);
                bytes.unread(start);
                return Arrays.equals(start, GZIP_MAGIC) ? new GZIPInputStream(new ReadToTheEnd(bytes), 1 << 16) : bytes;
            } catch (IOException e) {
                bytes.close();
                throw e;
            }
        } catch (IOException e) {
            throw new IOException(file + ": " + describe(e), e);
        }
    }

    /**
     * Java 17's gzip stream looks for another member only if bytes are available. A pipe's stream throws when asked, and
     * a slow writer may have sent none yet. This one always claims some, so the end is found by reading.
     */
    private static final class ReadToTheEnd extends FilterInputStream {
        ReadToTheEnd(InputStream bytes) {
            super(bytes);
        }

        @Override
        public int available() {
            return 1;
        }
    }
}
