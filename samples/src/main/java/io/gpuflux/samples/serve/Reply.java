package io.gpuflux.samples.serve;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Map;

/** The answer to a post, or to any request that is refused. */
record Reply(HttpResponseStatus status, ObjectNode json, Map<CharSequence, String> headers) {
    Reply(HttpResponseStatus status, ObjectNode json) {
        this(status, json, Map.of());
    }

    static Reply refusal(HttpResponseStatus status, String cause) {
        return new Reply(
                status, JsonNodeFactory.instance.objectNode().put("taken", 0).put("error", cause));
    }

    /** Returns a refusal with the header in which HTTP says what the client should do instead. */
    static Reply refusal(HttpResponseStatus status, String cause, CharSequence header, String value) {
        return new Reply(status, refusal(status, cause).json(), Map.of(header, value));
    }
}
