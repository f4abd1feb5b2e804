package io.gpuflux.bench;

import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Lets several JVMs have the machine in turn. A shared host's speed drifts from second to second, and contenders whose
 * iterations alternate meet the same drift.
 */
final class Turns implements Closeable {
    final Path address = Files.createTempDirectory("gpuflux-bench").resolve("turns");
    private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);

    /** One JVM's end. */
    static final class Player {
        private final SocketChannel channel;

        /** Waits for the first turn. The last one ends with the process. */
        Player(Path address) throws IOException {
            channel = SocketChannel.open(UnixDomainSocketAddress.of(address));
            receive(channel);
        }

        /** Ends this turn, and waits for the next. */
        void next() throws IOException {
            if (!exchange(channel)) {
                throw new IOException("The benchmark has ended");
            }
        }
    }

    Turns() throws IOException {
        server.bind(UnixDomainSocketAddress.of(address)).configureBlocking(false);
    }

    /** Waits for the players that have not failed to start, and gives them turns until all have left. */
    void deal(IntSupplier expected) throws IOException, InterruptedException {
        List<SocketChannel> players = new ArrayList<>();
        while (players.size() < expected.getAsInt()) {
            SocketChannel player = server.accept();
            if (player == null) {
                Thread.sleep(10);
            } else {
                players.add(player);
            }
        }
        while (!players.isEmpty()) {
            for (SocketChannel player : List.copyOf(players)) {
                if (!exchange(player)) {
                    players.remove(player);
                    player.close();
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        Files.delete(address);
        Files.delete(address.getParent());
    }

    /** Gives the other end its turn, and returns whether it gave one back. */
    private static boolean exchange(SocketChannel channel) {
        try {
            channel.write(ByteBuffer.allocate(1));
            return receive(channel);
        } catch (IOException gone) {
            return false;
        }
    }

    private static boolean receive(SocketChannel channel) throws IOException {
        return channel.read(ByteBuffer.allocate(1)) > 0;
    }
}
