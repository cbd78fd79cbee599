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
import io.a2a.spec.Task;
import java.util.concurrent.Executors;

/** message/send drops the pushNotificationConfig of a message that starts a task. */
class Reproduction {
    public static void main(String[] arguments) throws Exception {
        AgentExecutor agent = new AgentExecutor() {
            @Override
            public void execute(RequestContext context, EventQueue queue) {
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
        Task task = (Task) handler.onMessageSend(new MessageSendParams(A2A.toUserMessage("hi"), settings, null), null);
        var stored = handler.onListTaskPushNotificationConfig(
                new ListTaskPushNotificationConfigParams(task.getId()), null);

        System.out.println("expected: push configs of the task: 1");
        System.out.println("got: push configs of the task: " + stored.size());
        System.exit(0);
    }
}

// Output:
// expected: push configs of the task: 1
// got: push configs of the task: 0
