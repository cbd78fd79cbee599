//DEPS io.github.a2asdk:a2a-java-sdk-server-common:0.3.3.Final
//DEPS io.github.a2asdk:a2a-java-sdk-client:0.3.3.Final

import io.a2a.A2A;
import io.a2a.server.agentexecution.AgentExecutor;
import io.a2a.server.agentexecution.RequestContext;
import io.a2a.server.events.EventQueue;
import io.a2a.server.events.InMemoryQueueManager;
import io.a2a.server.requesthandlers.DefaultRequestHandler;
import io.a2a.server.tasks.BasePushNotificationSender;
import io.a2a.server.tasks.InMemoryPushNotificationConfigStore;
import io.a2a.server.tasks.InMemoryTaskStore;
import io.a2a.server.tasks.TaskUpdater;
import io.a2a.spec.JSONRPCError;
import io.a2a.spec.Message;
import io.a2a.spec.MessageSendParams;
import io.a2a.spec.Task;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** DefaultRequestHandler takes a message to a completed task, and runs the executor again. */
class Reproduction {
    public static void main(String[] arguments) throws Exception {
        var runs = new AtomicInteger();
        AgentExecutor agent = new AgentExecutor() {
            @Override
            public void execute(RequestContext context, EventQueue queue) {
                runs.incrementAndGet();
                new TaskUpdater(context, queue).complete();
            }

            @Override
            public void cancel(RequestContext context, EventQueue queue) {}
        };
        var tasks = new InMemoryTaskStore();
        var webhooks = new InMemoryPushNotificationConfigStore();
        var handler = DefaultRequestHandler.create(agent, tasks, new InMemoryQueueManager(tasks),
                webhooks, new BasePushNotificationSender(webhooks), Executors.newCachedThreadPool());

        Task ended = (Task) handler.onMessageSend(new MessageSendParams(A2A.toUserMessage("one"), null, null), null);
        Message again = new Message.Builder(A2A.toUserMessage("two"))
                .taskId(ended.getId())
                .contextId(ended.getContextId())
                .build();
        String outcome = "no error";
        try {
            handler.onMessageSend(new MessageSendParams(again, null, null), null);
        } catch (JSONRPCError error) {
            outcome = "an error";
        }

        System.out.println("expected: an error for a COMPLETED task, executor runs: 1");
        System.out.println("got: " + outcome + " for a " + ended.getStatus().state() + " task, executor runs: " + runs);
        System.exit(0);
    }
}

// Output:
// expected: an error for a COMPLETED task, executor runs: 1
// got: no error for a COMPLETED task, executor runs: 2
