//DEPS io.github.a2asdk:a2a-java-sdk-server-common:0.3.3.Final

import com.sun.net.httpserver.HttpServer;
import io.a2a.server.tasks.BasePushNotificationSender;
import io.a2a.server.tasks.InMemoryPushNotificationConfigStore;
import io.a2a.spec.PushNotificationAuthenticationInfo;
import io.a2a.spec.PushNotificationConfig;
import io.a2a.spec.Task;
import io.a2a.spec.TaskState;
import io.a2a.spec.TaskStatus;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** BasePushNotificationSender ignores the config's authentication. */
class Reproduction {
    public static void main(String[] arguments) throws Exception {
        var authorization = new CompletableFuture<String>();
        HttpServer webhook = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        webhook.createContext("/", exchange -> {
            authorization.complete(exchange.getRequestHeaders().getFirst("Authorization"));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        webhook.start();

        var webhooks = new InMemoryPushNotificationConfigStore();
        webhooks.setInfo("t", new PushNotificationConfig.Builder()
                .url("http://127.0.0.1:" + webhook.getAddress().getPort() + "/")
                .authenticationInfo(new PushNotificationAuthenticationInfo(List.of("Bearer"), "sesame"))
                .build());
        Task task = new Task.Builder().id("t").contextId("c").status(new TaskStatus(TaskState.COMPLETED)).build();
        new BasePushNotificationSender(webhooks).sendNotification(task);

        System.out.println("expected: a notification with Authorization: Bearer sesame");
        System.out.println("got: a notification with Authorization: " + authorization.get(30, TimeUnit.SECONDS));
        System.exit(0);
    }
}

// Output:
// expected: a notification with Authorization: Bearer sesame
// got: a notification with Authorization: null
