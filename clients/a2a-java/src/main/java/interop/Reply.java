package interop;

import io.a2a.client.ClientEvent;
import io.a2a.client.MessageEvent;
import io.a2a.client.TaskEvent;
import io.a2a.client.TaskUpdateEvent;
import io.a2a.spec.AgentCard;
import io.a2a.spec.StreamingEventKind;
import io.a2a.spec.Task;
import io.a2a.spec.TaskState;
import io.a2a.spec.TaskStatusUpdateEvent;
import io.a2a.util.Utils;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** The two callbacks through which the SDK delivers one reply. */
final class Reply {
    private static final Set<TaskState> WAITING = Set.of(TaskState.INPUT_REQUIRED, TaskState.AUTH_REQUIRED);
    private static final int LATE_ERROR_SECONDS = 2;

    volatile String contextId;
    volatile String waitingTaskId;
    volatile boolean isEmpty = true;
    private final Seen seen;
    /** Holds the error that ended the stream, or null. */
    private final CompletableFuture<Throwable> end = new CompletableFuture<>();

    Reply(Seen seen) {
        this.seen = seen;
    }

    void onEvent(ClientEvent event, AgentCard card) {
        isEmpty = false;
        if (event instanceof MessageEvent said) {
            seen.event(said.getMessage());
            contextId = said.getMessage().getContextId();
        } else if (event instanceof TaskEvent whole) {
            seen.event(whole.getTask());
            follow(whole.getTask());
        } else if (event instanceof TaskUpdateEvent update) {
            seen.event((StreamingEventKind) update.getUpdateEvent());
            follow(update.getTask());
            // The SDK hangs up here, and may then report its own cancellation as an error.
            if (update.getUpdateEvent() instanceof TaskStatusUpdateEvent status && status.isFinal()) {
                end.complete(null);
            }
        }
    }

    /** The SDK gives null when the body ends, and only after that reports a bad HTTP status. */
    void onEnd(Throwable error) {
        if (error == null && isEmpty) {
            end.completeOnTimeout(null, LATE_ERROR_SECONDS, TimeUnit.SECONDS);
        } else {
            end.complete(error);
        }
    }

    void awaitEnd() throws InterruptedException, ExecutionException {
        Throwable error = end.get();
        if (error != null) {
            // The SDK's JSON-RPC errors extend Error.
            Utils.rethrow(error);
        }
    }

    private void follow(Task task) {
        contextId = task.getContextId();
        waitingTaskId = WAITING.contains(task.getStatus().state()) ? task.getId() : null;
    }
}
