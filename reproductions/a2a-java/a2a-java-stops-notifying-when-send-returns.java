//DEPS io.github.a2asdk:a2a-java-sdk-server-common:0.3.3.Final
//DEPS io.github.a2asdk:a2a-java-sdk-client:0.3.3.Final

import io.a2a.A2A;
import io.a2a.server.agentexecution.AgentExecutor;
import io.a2a.server.agentexecution.RequestContext;
import io.a2a.server.events.EventQueue;
import io.a2a.server.events.InMemoryQueueManager;
import io.a2a.server.requesthandlers.DefaultRequestHandler;
import io.a2a.server.tasks.InMemoryPushNotificationConfigStore;
import io.a2a.server.tasks.InMemoryTaskStore;
import io.a2a.server.tasks.PushNotificationSender;
import io.a2a.server.tasks.TaskUpdater;
import io.a2a.spec.MessageSendConfiguration;
import io.a2a.spec.MessageSendParams;
import io.a2a.spec.PushNotificationConfig;
import io.a2a.spec.Task;
import io.a2a.spec.TaskPushNotificationConfig;
import io.a2a.spec.TaskState;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/** No push notification is sent for what a task does after a non-blocking message/send has returned. */
class Reproduction {
    public static void main(String[] arguments) throws Exception {
        var mayFinish = new CompletableFuture<Void>();
        AgentExecutor agent = new AgentExecutor() {
            @Override
            public void execute(RequestContext context, EventQueue queue) {
                var updater = new TaskUpdater(context, queue);
                updater.submit();
                mayFinish.join();
                updater.complete();
            }

            @Override
            public void cancel(RequestContext context, EventQueue queue) {}
        };
        var notified = new CopyOnWriteArrayList<TaskState>();
        PushNotificationSender sender = task -> notified.add(task.getStatus().state());
        var tasks = new InMemoryTaskStore();
        var webhooks = new InMemoryPushNotificationConfigStore();
        var handler = DefaultRequestHandler.create(agent, tasks, new InMemoryQueueManager(tasks),
                webhooks, sender, Executors.newCachedThreadPool());

        var settings = new MessageSendConfiguration.Builder().blocking(false).build();
        Task task = (Task) handler.onMessageSend(new MessageSendParams(A2A.toUserMessage("hi"), settings, null), null);
        var webhook = new PushNotificationConfig.Builder().url("http://127.0.0.1/never-called").build();
        handler.onSetTaskPushNotificationConfig(new TaskPushNotificationConfig(task.getId(), webhook), null);
        notified.clear();
        mayFinish.complete(null);
        while (!tasks.isTaskFinalized(task.getId())) {
            Thread.sleep(50);
        }
        // Time for a late notification.
        Thread.sleep(2000);

        System.out.println("expected: task COMPLETED, notified of [COMPLETED]");
        System.out.println("got: task " + tasks.get(task.getId()).getStatus().state() + ", notified of " + notified);
        System.exit(0);
    }
}

// Output:
// expected: task COMPLETED, notified of [COMPLETED]
// got: task COMPLETED, notified of []
