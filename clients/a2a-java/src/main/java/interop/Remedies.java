package interop;

import io.a2a.common.A2AErrorMessages;
import io.a2a.spec.A2AClientException;
import io.a2a.spec.A2AClientHTTPError;
import io.a2a.spec.AgentCard;
import io.a2a.spec.JSONRPCError;
import io.a2a.util.Utils;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** What the variants put around a call, which sends a message and waits for the end of its reply. */
final class Remedies {
    private Remedies() {}

    // remedy: timeout
    static <T> Callable<T> within(Duration limit, Callable<T> call) {
        return () -> {
            var running = new FutureTask<>(call);
            new Thread(running).start();
            try {
                return running.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException late) {
                running.cancel(true);
                throw new A2AClientException("The call timed out after " + limit, late);
            } catch (ExecutionException failed) {
                Utils.rethrow(failed.getCause());
                throw failed;
            }
        };
    }
    // end of remedy

    // remedy: name-address
    static <T> Callable<T> namingAddress(AgentCard card, Callable<T> call) {
        return () -> {
            try {
                return call.call();
            } catch (A2AClientException error) {
                if (error.getCause() instanceof ConnectException) {
                    throw new A2AClientException("Cannot connect to " + card.url(), error);
                }
                throw error;
            }
        };
    }
    // end of remedy

    // remedy: name-status
    static <T> Callable<T> namingStatus(Callable<T> call) {
        return () -> {
            try {
                return call.call();
            } catch (A2AClientException | IOException error) {
                if (String.valueOf(error.getMessage()).endsWith(A2AErrorMessages.AUTHENTICATION_FAILED)) {
                    throw new A2AClientException("HTTP 401", new A2AClientHTTPError(401, error.getMessage(), null));
                }
                throw error;
            }
        };
    }
    // end of remedy

    // remedy: wrap-errors
    static <T> Callable<T> withOneErrorType(Callable<T> call) {
        return () -> {
            try {
                return call.call();
            } catch (JSONRPCError fromAStream) {
                throw new A2AClientException(fromAStream.getMessage(), fromAStream);
            }
        };
    }
    // end of remedy
}
