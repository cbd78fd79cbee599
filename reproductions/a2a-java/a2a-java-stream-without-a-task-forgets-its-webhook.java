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
import io.a2a.server.tasks.TaskUpdater;
import io.a2a.spec.ListTaskPushNotificationConfigParams;
import io.a2a.spec.MessageSendConfiguration;
import io.a2a.spec.MessageSendParams;
import io.a2a.spec.PushNotificationConfig;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;

/** message/stream drops the pushNotificationConfig if the executor starts with TaskUpdater.submit(), as in the README. */
class Reproduction {
    public static void main(String[] arguments) throws Exception {
        var taskId = new CompletableFuture<String>();
        AgentExecutor agent = new AgentExecutor() {
            @Override
            public void execute(RequestContext context, EventQueue queue) {
                taskId.complete(context.getTaskId());
                var updater = new TaskUpdater(context, queue);
                updater.submit();
                updater.complete();
            }

            @Override
            public void cancel(RequestContext context, EventQueue queue) {}
        };
        var tasks = new InMemoryTaskStore();
        var webhooks = new InMemoryPushNotificationConfigStore();
        var handler = DefaultRequestHandler.create(agent, tasks, new InMemoryQueueManager(tasks),
                webhooks, task -> {}, Executors.newCachedThreadPool());

        var webhook = new PushNotificationConfig.Builder().url("http://127.0.0.1/never-called").build();
        var settings = new MessageSendConfiguration.Builder().pushNotificationConfig(webhook).build();
        var stream = handler.onMessageSendStream(new MessageSendParams(A2A.toUserMessage("hi"), settings, null), null);
        var ended = new CompletableFuture<Void>();
        stream.subscribe(new Flow.Subscriber<Object>() {
            public void onSubscribe(Flow.Subscription subscription) { subscription.request(Long.MAX_VALUE); }
            public void onNext(Object event) {}
            public void onError(Throwable error) { ended.completeExceptionally(error); }
            public void onComplete() { ended.complete(null); }
        });
        ended.get(30, TimeUnit.SECONDS);
        var stored = handler.onListTaskPushNotificationConfig(
                new ListTaskPushNotificationConfigParams(taskId.get()), null);

        System.out.println("expected: push configs of the task: 1");
        System.out.println("got: push configs of the task: " + stored.size());
        System.exit(0);
    }
}

// Output:
// expected: push configs of the task: 1
// got: push configs of the task: 0
