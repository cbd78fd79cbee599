package interop;

import io.a2a.client.http.JdkA2AHttpClient;
import io.a2a.common.A2AHeaders;
import io.a2a.server.tasks.PushNotificationConfigStore;
import io.a2a.server.tasks.PushNotificationSender;
import io.a2a.spec.PushNotificationConfig;
import io.a2a.util.Utils;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.logging.Logger;

/** What the variant mended puts in place of BasePushNotificationSender. */
final class Webhooks {
    private Webhooks() {}

    // remedy: push-credentials
    static PushNotificationSender senderWithCredentials(PushNotificationConfigStore webhooks) {
        var http = new JdkA2AHttpClient();
        return task -> {
            List<PushNotificationConfig> configs = Objects.requireNonNullElse(webhooks.getInfo(task.getId()), List.of());
            for (PushNotificationConfig config : List.copyOf(configs)) {
                var post = http.createPost().url(config.url()).addHeader("Content-Type", "application/json");
                if (config.token() != null) {
                    post.addHeader(A2AHeaders.X_A2A_NOTIFICATION_TOKEN, config.token());
                }
                var given = config.authentication();
                if (given != null && given.credentials() != null && !given.schemes().isEmpty()) {
                    post.addHeader("Authorization", given.schemes().get(0) + " " + given.credentials());
                }
                try {
                    post.body(Utils.toJsonString(task)).post();
                } catch (IOException | IllegalArgumentException error) {
                    Logger.getGlobal().warning("A webhook was not notified: " + error);
                } catch (InterruptedException stopped) {
                    Thread.currentThread().interrupt();
                    return;
                }
            }
        };
    }
    // end of remedy
}
