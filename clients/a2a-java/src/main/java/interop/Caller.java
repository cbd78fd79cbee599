package interop;

import com.fasterxml.jackson.databind.JsonNode;
import io.a2a.client.Client;
import io.a2a.client.config.ClientConfig;
import io.a2a.client.http.A2ACardResolver;
import io.a2a.client.http.JdkA2AHttpClient;
import io.a2a.client.transport.jsonrpc.JSONRPCTransport;
import io.a2a.client.transport.jsonrpc.JSONRPCTransportConfig;
import io.a2a.client.transport.spi.interceptors.ClientCallContext;
import io.a2a.common.A2AHeaders;
import io.a2a.spec.A2AClientError;
import io.a2a.spec.A2AClientException;
import io.a2a.spec.AgentCard;
import io.a2a.spec.AgentInterface;
import io.a2a.spec.Message;
import io.a2a.spec.PushNotificationAuthenticationInfo;
import io.a2a.spec.PushNotificationConfig;
import io.a2a.spec.TaskIdParams;
import io.a2a.spec.TaskQueryParams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Calls one agent with the SDK's Client. The SDK has no timeout, and only a variant adds one. */
final class Caller {
    /** When the driver gives up, on the clock of System.nanoTime. */
    final long deadline;

    private final JsonNode params;
    private final Map<String, String> headers = new HashMap<>();
    private final ClientConfig.Builder config;
    private AgentCard card;
    private Client client;
    private boolean streams;
    // The SDK keeps no conversation, so its caller carries the ids from turn to turn.
    private String contextId;
    private String taskId;

    Caller(JsonNode params) {
        this.params = params;
        deadline = System.nanoTime() + Math.round(params.path("deadline").asDouble(60) * 1e9);
        params.path("headers").properties().forEach(header -> headers.put(header.getKey(), header.getValue().asText()));
        config = new ClientConfig.Builder().setStreaming(params.path("streaming").asBoolean());
    }

    void send(JsonNode content, Seen seen) throws Exception {
        Message message = new Message.Builder()
                .role(Message.Role.USER)
                .parts(Parts.fromJson(content.get("parts")))
                .contextId(contextId)
                .taskId(taskId)
                .build();
        var reply = new Reply(seen);
        Client agent = client();
        Callable<Void> call = () -> {
            agent.sendMessage(message, List.of(reply::onEvent), reply::onEnd, context());
            if (streams) {
                reply.awaitEnd();
            }
            return null;
        };
        withRemedies(call).call();
        if (isOn("require_event")) {
            boolean hasHadAnEvent = !reply.isEmpty;
            // remedy: require-event
            // Once the error handler has been given null, which is how a stream ends:
            if (!hasHadAnEvent) {
                throw new A2AClientException("The stream ended with no event");
            }
            // end of remedy
        }
        contextId = reply.contextId;
        taskId = reply.waitingTaskId;
    }

    private Callable<Void> withRemedies(Callable<Void> plain) {
        Callable<Void> call = plain;
        if (isOn("timeout") && params.hasNonNull("timeout") && !params.path("default_timeout").asBoolean()) {
            call = Remedies.within(Duration.ofMillis(Math.round(params.get("timeout").asDouble() * 1000)), call);
        }
        if (isOn("name_address")) {
            call = Remedies.namingAddress(card, call);
        }
        if (isOn("name_status")) {
            call = Remedies.namingStatus(call);
        }
        return isOn("wrap_errors") ? Remedies.withOneErrorType(call) : call;
    }

    private boolean isOn(String option) {
        return params.path("options").path(option).asBoolean();
    }

    void start(Seen seen) throws Exception {
        config.setPolling(true);
        if (params.hasNonNull("push")) {
            config.setPushNotificationConfig(webhook(params.get("push")));
        }
        send(params.get("messages").get(0), seen);
    }

    void get(Seen seen) throws Exception {
        seen.event(client().getTask(new TaskQueryParams(params.get("task_id").asText()), context()));
    }

    void cancel(Seen seen) throws Exception {
        seen.event(client().cancelTask(new TaskIdParams(params.get("task_id").asText()), context()));
    }

    void subscribe(Seen seen) throws Exception {
        var reply = new Reply(seen);
        var task = new TaskIdParams(params.get("task_id").asText());
        client().resubscribe(task, List.of(reply::onEvent), reply::onEnd, context());
        reply.awaitEnd();
    }

    void extendedCard(Seen seen) throws Exception {
        seen.card(client().getAgentCard(context()));
    }

    private Client client() throws A2AClientError, A2AClientException {
        if (client == null) {
            var http = new JdkA2AHttpClient();
            String url = params.get("url").asText();
            card = new A2ACardResolver(http, url, params.get("card_url").asText(), headers).getAgentCard();
            if (isOn("rewrite_card")) {
                // remedy: rewrite-card
                card = new AgentCard.Builder(card)
                        .url(url)
                        .preferredTransport("JSONRPC")
                        .additionalInterfaces(List.of(new AgentInterface("JSONRPC", url)))
                        .build();
                // end of remedy
            }
            ClientConfig settings = config.build();
            streams = settings.isStreaming() && card.capabilities().streaming();
            client = Client.builder(card)
                    .clientConfig(settings)
                    .withTransport(JSONRPCTransport.class, new JSONRPCTransportConfig(http))
                    .build();
        }
        return client;
    }

    private ClientCallContext context() {
        var sent = new HashMap<>(headers);
        var extensions = new ArrayList<String>();
        params.path("extensions").forEach(uri -> extensions.add(uri.asText()));
        if (!extensions.isEmpty()) {
            sent.put(A2AHeaders.X_A2A_EXTENSIONS, String.join(",", extensions));
        }
        return new ClientCallContext(Map.of(), sent);
    }

    private static PushNotificationConfig webhook(JsonNode push) {
        var webhook = new PushNotificationConfig.Builder()
                .url(push.get("url").asText())
                .token(push.path("token").textValue());
        if (push.hasNonNull("authentication")) {
            JsonNode given = push.get("authentication");
            webhook.authenticationInfo(new PushNotificationAuthenticationInfo(
                    List.of(given.get("scheme").asText()), given.path("credentials").textValue()));
        }
        return webhook.build();
    }
}
