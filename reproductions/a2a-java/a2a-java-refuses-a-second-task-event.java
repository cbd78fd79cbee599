//DEPS io.github.a2asdk:a2a-java-sdk-client:0.3.3.Final

import com.sun.net.httpserver.HttpServer;
import io.a2a.A2A;
import io.a2a.client.Client;
import io.a2a.client.transport.jsonrpc.JSONRPCTransport;
import io.a2a.client.transport.jsonrpc.JSONRPCTransportConfig;
import io.a2a.spec.AgentCapabilities;
import io.a2a.spec.AgentCard;
import io.a2a.util.Utils;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The client refuses a second Task event in a stream, though it is of the same task. */
class Reproduction {
    static final String BODY = """
            data: {"jsonrpc": "2.0", "id": $ID, "result": \
            {"kind": "task", "id": "t", "contextId": "c", "status": {"state": "working"}}}

            data: {"jsonrpc": "2.0", "id": $ID, "result": \
            {"kind": "task", "id": "t", "contextId": "c", "status": {"state": "completed"}}}

            """;

    public static void main(String[] arguments) throws Exception {
        HttpServer agent = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        agent.createContext("/", exchange -> {
            String id = Utils.OBJECT_MAPPER.readTree(exchange.getRequestBody()).get("id").toString();
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(BODY.replace("$ID", id).getBytes());
            exchange.close();
        });
        agent.start();
        AgentCard card = new AgentCard.Builder()
                .name("agent").description("An agent").version("1").skills(List.of())
                .url("http://127.0.0.1:" + agent.getAddress().getPort() + "/")
                .capabilities(new AgentCapabilities.Builder().streaming(true).build())
                .defaultInputModes(List.of("text")).defaultOutputModes(List.of("text"))
                .build();

        var events = new AtomicInteger();
        // The error handler is given null when a stream ends well.
        var end = new CompletableFuture<Throwable>();
        Client.builder(card)
                .withTransport(JSONRPCTransport.class, new JSONRPCTransportConfig())
                .addConsumer((event, from) -> events.incrementAndGet())
                .streamingErrorHandler(end::complete)
                .build()
                .sendMessage(A2A.toUserMessage("hi"));
        Throwable error = end.get(30, TimeUnit.SECONDS);

        System.out.println("expected: events: 2, error: none");
        System.out.println("got: events: " + events + ", error: " + (error == null ? "none" : error.getMessage()));
        System.exit(0);
    }
}

// Output:
// expected: events: 2, error: none
// got: events: 1, error: Invalid arguments error: Task is already set, create new manager for new tasks.
