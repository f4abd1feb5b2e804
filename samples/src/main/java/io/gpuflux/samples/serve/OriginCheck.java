package io.gpuflux.samples.serve;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps other sites' pages from using the service through a visitor's browser. A browser lets any page post anywhere,
 * but names that page's site in {@code Origin}. A site that points its own name at this machine (DNS rebinding) is no
 * longer foreign to the browser, but its name then shows in {@code Host}.
 */
final class OriginCheck {
    private final boolean onLoopback;
    private final Set<String> names = new HashSet<>();
    private final Set<String> origins = new HashSet<>();

    /** Takes the address that the service listens on, and the URLs under which proxies offer it. */
    OriginCheck(InetSocketAddress address, List<URI> publicUrls) {
        onLoopback = address.getAddress().isLoopbackAddress();
        names.add(name(address.getHostString()));
        for (URI url : publicUrls) {
            names.add(name(url.getAuthority()));
            origins.add(origin(url.getScheme() + "://" + url.getAuthority()));
        }
    }

    /** Returns why a request must be refused, if it must. Only browsers are sure to send either header. */
    Optional<String> objection(HttpHeaders headers) {
        String host = headers.get(HttpHeaderNames.HOST);
        if (onLoopback && host != null && !isOwnName(name(host))) {
            return Optional.of("the Host " + host + " is not this machine; behind a proxy, start with --public-url");
        }
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        if (origin != null && !isOwnOrigin(origin(origin), String.valueOf(host))) {
            return Optional.of("the Origin " + origin + " is another site; behind a proxy, start with --public-url");
        }
        return Optional.empty();
    }

    private boolean isOwnName(String name) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(name);
        return names.contains(name)
                || name.equals("localhost")
                || name.endsWith(".localhost")
                || (literal != null && literal.isLoopbackAddress());
    }

    /** Either scheme may be ours, as a proxy may have taken TLS off. */
    private boolean isOwnOrigin(String origin, String host) {
        return origins.contains(origin)
                || origin.equals(origin("http://" + host))
                || origin.equals(origin("https://" + host));
    }

    /** Drops the port, which a tunnel may change, and the dot that may end a full name. */
    private static String name(String authority) {
        return authority.toLowerCase(Locale.ROOT).replaceFirst("\\.?(:\\d*)?$", "");
    }

    /** Writes an origin as browsers do: in lower case, and without its scheme's default port. */
    private static String origin(String url) {
        return url.toLowerCase(Locale.ROOT).replaceFirst("^(http:.*):80$|^(https:.*):443$", "$1$2");
    }
}
