package interop;

import static io.a2a.util.Utils.OBJECT_MAPPER;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.a2a.server.ServerCallContext;
import io.a2a.server.events.InMemoryQueueManager;
import io.a2a.server.requesthandlers.DefaultRequestHandler;
import io.a2a.server.tasks.BasePushNotificationSender;
import io.a2a.server.tasks.InMemoryPushNotificationConfigStore;
import io.a2a.server.tasks.InMemoryTaskStore;
import io.a2a.server.tasks.PushNotificationSender;
import io.a2a.spec.AgentCard;
import io.a2a.spec.GetTaskPushNotificationConfigParams;
import io.a2a.spec.Task;
import io.a2a.spec.TaskNotFoundError;
import io.a2a.spec.TaskPushNotificationConfig;
import io.a2a.transport.jsonrpc.handler.JSONRPCHandler;
import jakarta.enterprise.inject.Instance;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;

/** Wires the SDK's beans for one site, as a CDI container would for its one agent. */
final class Agent {
    private static final Map<String, String> TIMEOUTS = Map.of(
            "agentCompletionTimeoutSeconds", "a2a.blocking.agent.timeout.seconds",
            "consumptionCompletionTimeoutSeconds", "a2a.blocking.consumption.timeout.seconds");

    private Agent() {}

    static JSONRPCHandler build(JsonNode site, Script script, Executor threads)
            throws IOException, ReflectiveOperationException {
        DefaultRequestHandler requests = requestHandler(script, site.path("options"), threads);
        applyDefaults(requests);
        ObjectNode card = card(site, script.source);
        ObjectNode extended = card.deepCopy();
        extended.withArray("skills").add(script.source.get("extended_skill"));
        return new JSONRPCHandler(parse(card), bean(parse(extended)), requests, threads);
    }

    private static DefaultRequestHandler requestHandler(Script script, JsonNode options, Executor threads) {
        var webhooks = new InMemoryPushNotificationConfigStore();
        var executor = new ScriptedExecutor(script, webhooks, options);
        if (!options.path("mended").asBoolean()) {
            var tasks = new InMemoryTaskStore();
            return new DefaultRequestHandler(executor, tasks, new InMemoryQueueManager(tasks),
                    webhooks, new BasePushNotificationSender(webhooks), threads);
        }
        PushNotificationSender notifier = Webhooks.senderWithCredentials(webhooks);
        // remedy: notify-on-save, keep-webhook
        // Give DefaultRequestHandler these two. The store calls your real sender, notifier, in its place.
        InMemoryTaskStore tasks = new InMemoryTaskStore() {
            @Override
            public void save(Task task) {
                super.save(task);
                notifier.sendNotification(task);
            }
        };
        PushNotificationSender sender = task -> {};
        // end of remedy
        var queues = new InMemoryQueueManager(tasks);
        // remedy: exact-config
        return new DefaultRequestHandler(executor, tasks, queues, webhooks, sender, threads) {
            @Override
            public TaskPushNotificationConfig onGetTaskPushNotificationConfig(
                    GetTaskPushNotificationConfigParams params, ServerCallContext context) {
                var found = super.onGetTaskPushNotificationConfig(params, context);
                String wanted = params.pushNotificationConfigId();
                if (wanted != null && !wanted.equals(found.pushNotificationConfig().id())) {
                    throw new TaskNotFoundError();
                }
                return found;
            }
        };
        // end of remedy
    }

    private static ObjectNode card(JsonNode site, JsonNode script) {
        var offers = new HashSet<String>();
        site.path("offers").forEach(offer -> offers.add(offer.asText()));
        ObjectNode card = script.get("card").deepCopy();
        card.put("url", site.get("public_url").asText());
        card.put("supportsAuthenticatedExtendedCard", offers.contains("extended-card"));
        ObjectNode capabilities = card.withObjectProperty("capabilities");
        capabilities.put("pushNotifications", offers.contains("push"));
        if (offers.contains("extensions")) {
            capabilities.putArray("extensions").add(script.get("extension"));
        }
        return card;
    }

    /** The builder fills in the protocol's version and the preferred transport. */
    private static AgentCard parse(JsonNode card) {
        return new AgentCard.Builder(OBJECT_MAPPER.convertValue(card, AgentCard.class)).build();
    }

    /** The shipped timeouts are injected. The only public alternative, create(), has shorter ones for tests. */
    private static void applyDefaults(DefaultRequestHandler requests)
            throws IOException, ReflectiveOperationException {
        var defaults = new Properties();
        try (var stream = DefaultRequestHandler.class.getResourceAsStream("/META-INF/a2a-defaults.properties")) {
            defaults.load(stream);
        }
        for (var timeout : TIMEOUTS.entrySet()) {
            var field = DefaultRequestHandler.class.getDeclaredField(timeout.getKey());
            field.setAccessible(true);
            field.setInt(requests, Integer.parseInt(defaults.getProperty(timeout.getValue())));
        }
    }

    /** JSONRPCHandler takes the extended card only as a CDI Instance. */
    @SuppressWarnings("unchecked")
    private static Instance<AgentCard> bean(AgentCard card) {
        return (Instance<AgentCard>) Proxy.newProxyInstance(
                Agent.class.getClassLoader(),
                new Class<?>[] {Instance.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "isResolvable" -> true;
                    case "get" -> card;
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }
}
