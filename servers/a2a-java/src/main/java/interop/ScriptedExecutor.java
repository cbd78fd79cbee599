package interop;

import static io.a2a.util.Utils.OBJECT_MAPPER;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.a2a.server.agentexecution.AgentExecutor;
import io.a2a.server.agentexecution.RequestContext;
import io.a2a.server.events.EventQueue;
import io.a2a.server.tasks.PushNotificationConfigStore;
import io.a2a.server.tasks.TaskUpdater;
import io.a2a.spec.Message;
import io.a2a.spec.MessageSendConfiguration;
import io.a2a.spec.Part;
import io.a2a.spec.TextPart;
import io.a2a.spec.UnsupportedOperationError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The scripted agent as an AgentExecutor. */
final class ScriptedExecutor implements AgentExecutor {
    private static final JsonMapper SORTED =
            JsonMapper.builder().enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED).build();
    private static final Logger LOG = Logger.getLogger(ScriptedExecutor.class.getName());

    private final Script script;
    private final PushNotificationConfigStore webhooks;
    private final JsonNode options;
    private final Map<String, List<String>> promptsByContext = new ConcurrentHashMap<>();
    private final Map<String, Thread> workers = new ConcurrentHashMap<>();

    ScriptedExecutor(Script script, PushNotificationConfigStore webhooks, JsonNode options) {
        this.script = script;
        this.webhooks = webhooks;
        this.options = options;
    }

    @Override
    public void execute(RequestContext context, EventQueue queue) {
        if (options.path("mended").asBoolean()) {
            // remedy: refuse-ended
            // At the start of execute():
            if (context.getTask() != null && context.getTask().getStatus().state().isFinal()) {
                queue.enqueueEvent(new UnsupportedOperationError(null, "The task has ended.", null));
                return;
            }
            // end of remedy
            // remedy: keep-webhook
            // At the start of execute(). webhooks is the handler's PushNotificationConfigStore.
            MessageSendConfiguration asked = context.getConfiguration();
            if (asked != null && asked.pushNotificationConfig() != null) {
                webhooks.setInfo(context.getTaskId(), asked.pushNotificationConfig());
            }
            // end of remedy
        }
        if (!options.path("mask_errors").asBoolean()) {
            answer(context, queue);
            return;
        }
        // remedy: mask-errors
        try {
            answer(context, queue);
        } catch (RuntimeException error) {
            LOG.log(Level.SEVERE, "The agent failed", error);
            var updater = new TaskUpdater(context, queue);
            updater.fail(updater.newAgentMessage(List.of(new TextPart("The agent failed.")), null));
        }
        // end of remedy
    }

    private void answer(RequestContext context, EventQueue queue) {
        var prompts = promptsByContext.computeIfAbsent(context.getContextId(), id -> new CopyOnWriteArrayList<>());
        prompts.add(context.getUserInput("\n"));
        Script.Turn turn = script.turn(prompts, null, attachments(context));
        if (context.getTask() == null && Set.of("plain", "fixed").contains(turn.behaviour())) {
            queue.enqueueEvent(new Message.Builder()
                    .role(Message.Role.AGENT)
                    .contextId(context.getContextId())
                    .parts(new TextPart(turn.text()))
                    .build());
            return;
        }
        var updater = new TaskUpdater(context, queue);
        if (context.getTask() == null) {
            updater.submit();
        }
        workers.put(context.getTaskId(), Thread.currentThread());
        try {
            // No real model is instant. If this one threw before the SDK read the task, the reply would vary.
            queue.awaitQueuePollerStart();
            work(updater, turn, prompts);
        } catch (InterruptedException cancelled) {
            // cancel() has already given the task its last status.
        } finally {
            workers.remove(context.getTaskId(), Thread.currentThread());
        }
    }

    /** The SDK leaves it to the executor to stop its own work. */
    @Override
    public void cancel(RequestContext context, EventQueue queue) {
        new TaskUpdater(context, queue).cancel();
        workers.computeIfPresent(context.getTaskId(), (id, worker) -> {
            worker.interrupt();
            return null;
        });
    }

    private void work(TaskUpdater updater, Script.Turn first, List<String> prompts) throws InterruptedException {
        updater.startWork();
        Script.Turn turn = first;
        List<Part<?>> parts = play(turn);
        if (turn.then("ask")) {
            updater.requiresInput(updater.newAgentMessage(parts, null), true);
            return;
        }
        if (turn.then("call")) {
            if (!parts.isEmpty()) {
                updater.startWork(updater.newAgentMessage(parts, null));
            }
            turn = script.turn(prompts, script.lookupCode(turn.argument()), List.of());
            parts = play(turn);
        }
        parts.addAll(Parts.fromJson(turn.step().path("parts")));
        for (int index = 0; index < parts.size(); index++) {
            updater.addArtifact(List.of(parts.get(index)), "answer", null, null, index > 0, index == parts.size() - 1);
        }
        updater.complete();
    }

    private List<Part<?>> play(Script.Turn turn) throws InterruptedException {
        var parts = new ArrayList<Part<?>>();
        script.play(turn).forEach(chunk -> parts.add(new TextPart(chunk)));
        return parts;
    }

    private List<String> attachments(RequestContext context) {
        var described = new ArrayList<String>();
        for (Part<?> part : context.getMessage().getParts()) {
            if (!(part instanceof TextPart)) {
                described.add(describe(Parts.toJson(OBJECT_MAPPER.valueToTree(part))));
            }
        }
        String extension = script.source.get("extension").get("uri").asText();
        if (context.getCallContext().isExtensionRequested(extension)) {
            context.getCallContext().activateExtension(extension);
            described.add("extension " + extension);
        }
        return described;
    }

    private static String describe(JsonNode part) {
        if (part.has("data")) {
            try {
                return "data " + SORTED.writeValueAsString(part.get("data"));
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
        String kind = part.has("raw") ? "raw" : "url";
        return String.join(" ", kind, part.path("mediaType").asText(), part.path(kind).asText());
    }
}
