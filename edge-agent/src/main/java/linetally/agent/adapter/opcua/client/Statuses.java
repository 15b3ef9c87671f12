package linetally.agent.adapter.opcua.client;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Failures;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodResult;
import org.jspecify.annotations.Nullable;

/**
 * What OPC UA status codes say about an attempt. The specification promises "no effect" for none: a
 * method can act and then answer Bad. So everything that is not listed here is unknown.
 */
public final class Statuses {
  /** A server gives these to a whole request before it runs any of its calls. */
  private static final Set<String> BEFORE_DISPATCH =
      Set.of(
          "Bad_SessionIdInvalid",
          "Bad_SessionNotActivated",
          "Bad_TooManyOperations",
          "Bad_NothingToDo",
          "Bad_ServiceUnsupported");

  private static final Set<String> ABOUT_THE_ROUTE =
      Set.of(
          "Bad_NodeIdUnknown",
          "Bad_NodeIdInvalid",
          "Bad_MethodInvalid",
          "Bad_NotExecutable",
          "Bad_UserAccessDenied",
          "Bad_ArgumentsMissing",
          "Bad_TooManyArguments");
  private static final Set<String> ABOUT_THE_TAG =
      Set.of("Bad_NotWritable", "Bad_WriteNotSupported", "Bad_AttributeIdInvalid");
  private static final Set<String> ALTERED =
      Set.of("Good_Clamped", "Good_DataIgnored", "Good_EntryReplaced");
  private static final Set<String> STORED = Set.of("Good", "Good_EntryInserted");
  private static final String INVALID_ARGUMENT = "Bad_InvalidArgument";

  /** The codes that the site vouches for, in place of the built-in list. */
  private final @Nullable Set<String> declared;

  public Statuses(@Nullable Set<String> declared) {
    this.declared = declared;
  }

  /** Checks the name of a Bad code, with or without its underscore. */
  public static String badCode(String given) {
    for (long code = 0x8001_0000L; code < 0x8200_0000L; code += 0x1_0000) {
      String name = name(new StatusCode(code));
      if (name.replace("_", "").equalsIgnoreCase(given.replace("_", ""))) {
        return name;
      }
    }
    throw new IllegalArgumentException(
        given + " is not a Bad status code of OPC UA, such as Bad_OutOfRange");
  }

  public static String name(StatusCode status) {
    long code = status.getValue() & 0xFFFF_0000L;
    return code == 0
        ? "Good"
        : StatusCodes.lookup(code).map(words -> words[0]).orElse("0x%08X".formatted(code));
  }

  /** Whether the server has done the work, rather than only taken it on. */
  public static boolean stored(StatusCode status) {
    return STORED.contains(name(status));
  }

  /** Why a tag was not written, if its status says that it certainly was not. */
  public static @Nullable SendResult ofWrite(StatusCode status, String tag) {
    String name = name(status);
    if (ABOUT_THE_ROUTE.contains(name) || ABOUT_THE_TAG.contains(name)) {
      return SendResult.routeRejected(
          "the server refused to write %s (%s). Check the node id and this client's rights"
              .formatted(tag, name));
    }
    return name.equals("Bad_TypeMismatch") || name.equals("Bad_OutOfRange")
        ? SendResult.eventRejected("The server rejected the value for %s: %s.".formatted(tag, name))
        : null;
  }

  public static SendResult ofRequest(StatusCode status) {
    String name = name(status);
    return BEFORE_DISPATCH.contains(name)
        ? SendResult.routeRejected(
            "the server refused the request (" + name + "). Check the server's limits and its log")
        : SendResult.unknown("the server answered the request with " + name);
  }

  /**
   * Judges one call's result.
   *
   * @param arguments what to call each argument in a message
   */
  public SendResult ofCall(CallMethodResult result, String method, List<String> arguments) {
    String name = name(result.getStatusCode());
    if (stored(result.getStatusCode()) || name.equals("Good_CompletesAsynchronously")) {
      return SendResult.accepted("the server answered " + name);
    }
    if (ALTERED.contains(name)) {
      return new SendResult(SendResult.Kind.ALTERED, "the server answered " + name);
    }
    if (ABOUT_THE_ROUTE.contains(name) && (declared == null || declared.contains(name))) {
      return SendResult.routeRejected(
          "the server refused method %s (%s). Check the node ids and this client's rights"
              .formatted(method, name));
    }
    StatusCode[] each = requireNonNullElse(result.getInputArgumentResults(), new StatusCode[0]);
    for (int i = 0; i < Math.min(each.length, arguments.size()); i++) {
      if (name.equals(INVALID_ARGUMENT)
          && each[i].isBad()
          && (declared == null || declared.contains(name))) {
        return SendResult.eventRejected(
            "The server rejected %s: %s.".formatted(arguments.get(i), name(each[i])));
      }
    }
    return declared != null && declared.contains(name)
        ? SendResult.eventRejected("The server rejected the event: " + name + ".")
        : SendResult.unknown("the server answered " + name);
  }

  static boolean isTimeout(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    return root instanceof TimeoutException
        || (root instanceof UaException ua
            && ua.getStatusCode().getValue() == StatusCodes.Bad_Timeout);
  }

  public static String cause(Throwable failure) {
    return Throwables.getRootCause(failure) instanceof UaException ua
            && !Failures.describe(ua).contains(name(ua.getStatusCode()))
        ? name(ua.getStatusCode()) + ": " + Failures.describe(ua)
        : Failures.describe(failure);
  }
}
