package interop;

import static io.a2a.util.Utils.OBJECT_MAPPER;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.a2a.spec.AgentCard;
import io.a2a.spec.StreamingEventKind;
import java.util.Arrays;
import java.util.Objects;

/** What the caller's code received for one message or operation. */
final class Seen {
    private final long started = System.nanoTime();
    private final ObjectNode fields = OBJECT_MAPPER.createObjectNode();

    synchronized void event(StreamingEventKind event) {
        fields.withArray("events").addObject().put("seconds", seconds()).set("event", Events.toJson(event));
    }

    synchronized void card(AgentCard card) {
        fields.set("card", OBJECT_MAPPER.valueToTree(card));
    }

    synchronized void raised(Throwable error) {
        ArrayNode causes = fields.putObject("error")
                .put("type", error.getClass().getSimpleName())
                .put("message", Objects.toString(error.getMessage(), ""))
                .put("in_driver", isOwnMistake(error))
                .putArray("causes");
        for (Throwable cause = error.getCause(); cause != null; cause = cause.getCause()) {
            causes.add(cause.getClass().getSimpleName() + ": " + Objects.toString(cause.getMessage(), ""));
        }
    }

    synchronized void hung() {
        fields.put("hung", true);
    }

    synchronized JsonNode finish() {
        return fields.deepCopy().put("seconds", seconds());
    }

    /** The SDK wraps what a callback of ours throws, so the causes count too. */
    private static boolean isOwnMistake(Throwable error) {
        boolean isMistake = error instanceof NullPointerException
                || error instanceof ClassCastException
                || error instanceof IndexOutOfBoundsException;
        return isMistake && isThrownHere(error) || error.getCause() != null && isOwnMistake(error.getCause());
    }

    /** The JDK and Jackson throw on behalf of their caller, which is the driver or the SDK. */
    private static boolean isThrownHere(Throwable error) {
        String ours = Seen.class.getPackageName() + ".";
        return Arrays.stream(error.getStackTrace())
                .map(StackTraceElement::getClassName)
                .filter(name -> name.startsWith(ours) || name.startsWith("io.a2a."))
                .findFirst()
                .filter(name -> name.startsWith(ours))
                .isPresent();
    }

    private double seconds() {
        return (System.nanoTime() - started) / 1e9;
    }
}
