package interop;

import static io.a2a.util.Utils.OBJECT_MAPPER;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.a2a.transport.jsonrpc.handler.JSONRPCHandler;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Executors;

/** Serves each site until standard input closes. Quarkus would serve one agent to a process. */
public final class Hosting {
    private static final String RELEASE = "/interop/release/";
    private static final int BACKLOG = 512;

    private Hosting() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        var script = new Script(System.getenv("A2A_INTEROP_SECRET"));
        Map<String, Object> facts = Map.of(
                "stack", "a2a-java",
                "run", System.getenv("A2A_INTEROP_RUN"),
                "versions", Installed.versions(),
                "model", "scripted",
                "tool_calls", script.toolCalls,
                "held", script.held);
        var threads = Executors.newCachedThreadPool();
        for (JsonNode site : OBJECT_MAPPER.readTree(System.getenv("A2A_INTEROP_SITES"))) {
            HttpHandler routes = routes(Agent.build(site, script, threads), script, facts);
            var address = new InetSocketAddress(System.getenv("HOST"), site.get("port").asInt());
            HttpServer server = HttpServer.create(address, BACKLOG);
            server.createContext("/", routes);
            server.setExecutor(threads);
            server.start();
        }
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    private static HttpHandler routes(JSONRPCHandler agent, Script script, Map<String, Object> facts) {
        var jsonRpc = new JsonRpcRoute(agent);
        return exchange -> {
            String path = exchange.getRequestURI().getPath();
            switch (exchange.getRequestMethod() + " " + (path.startsWith(RELEASE) ? RELEASE : path)) {
                case "POST /" -> jsonRpc.handle(exchange);
                case "GET /.well-known/agent-card.json" -> {
                    exchange.getResponseHeaders().set("Cache-Control", "max-age=300");
                    exchange.getResponseHeaders().set("ETag", '"' + agent.getAgentCard().version() + '"');
                    sendJson(exchange, agent.getAgentCard());
                }
                case "GET /interop/facts" -> sendJson(exchange, facts);
                case "POST " + RELEASE -> {
                    script.release(path.substring(RELEASE.length()));
                    sendStatus(exchange, 204);
                }
                default -> sendStatus(exchange, 404);
            }
        };
    }

    static void sendJson(HttpExchange exchange, Object value) throws IOException {
        byte[] body = OBJECT_MAPPER.writeValueAsBytes(value);
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static void sendStatus(HttpExchange exchange, int status) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, -1);
        }
    }
}
