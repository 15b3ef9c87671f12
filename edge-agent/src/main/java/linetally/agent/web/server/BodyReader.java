package linetally.agent.web.server;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import linetally.agent.support.Clocks;
import linetally.agent.support.Memory;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Reads one request's body into memory as it arrives, and holds no thread in between. */
final class BodyReader implements Runnable {
  /** A body this small is not counted, so that nothing holds up one ordinary event. */
  private static final int SMALL = 4 * 1024;

  /** A body may take this long, and a second more for each 64 KiB that it has brought. */
  private static final long DEADLINE = 30_000;

  private static final int BYTES_A_MILLISECOND = 64;

  private final Request request;
  private final int limit;
  private final Memory.Account account;
  private final Consumer<ByteBuffer> onBody;
  private final Consumer<Problem> onProblem;
  private final long began = Clocks.SYSTEM.monotonic();

  /**
   * Null once there was no room for it. The rest is then read and dropped, so that the sender hears
   * why.
   */
  private byte @Nullable [] body = new byte[0];

  private int length;

  BodyReader(
      Request request,
      int limit,
      Memory.Account account,
      Consumer<ByteBuffer> onBody,
      Consumer<Problem> onProblem) {
    this.request = request;
    this.limit = limit;
    this.account = account;
    this.onBody = onBody;
    this.onProblem = onProblem;
  }

  @Override
  public void run() {
    try {
      refuseIfLarger(request.getLength());
      if (!readWhatHasCome()) {
        request.demand(this);
        return;
      }
      if (body == null) {
        throw new Problem(
            503,
            "The agent is busy with other large requests. Nothing was done. Send this one again.");
      }
    } catch (Problem e) {
      onProblem.accept(e);
      return;
    }
    onBody.accept(ByteBuffer.wrap(body, 0, length));
  }

  /** Returns whether the body has ended. */
  private boolean readWhatHasCome() {
    for (Content.Chunk chunk = request.read(); chunk != null; chunk = request.read()) {
      try {
        if (chunk.getFailure() instanceof TimeoutException
            || Clocks.SYSTEM.monotonic() - began > DEADLINE + length / BYTES_A_MILLISECOND) {
          throw new Problem(
              408, "The body did not arrive in time. Nothing was done. Send the request again.");
        }
        if (Content.Chunk.isFailure(chunk)) {
          throw new Problem(400, "The body did not arrive whole. Nothing was done.");
        }
        append(chunk.getByteBuffer());
        if (chunk.isLast()) {
          return true;
        }
      } finally {
        chunk.release();
      }
    }
    return false;
  }

  private void append(ByteBuffer bytes) {
    int start = length;
    length += bytes.remaining();
    refuseIfLarger(length);
    if (body != null && length > body.length) {
      body = larger(body);
    }
    if (body != null) {
      bytes.get(body, start, length - start);
    }
  }

  /** It grows with what has come, so a sender that stalls holds little. */
  private byte @Nullable [] larger(byte[] before) {
    int size = SMALL;
    while (size < length) {
      size *= 4;
    }
    size = (int) Math.min(size, request.getLength() < 0 ? limit : request.getLength());
    if (size <= SMALL) {
      return Arrays.copyOf(before, size);
    }
    byte[] after = account.tryAdd(size) ? Arrays.copyOf(before, size) : null;
    account.set(after == null ? 0 : size);
    return after;
  }

  private void refuseIfLarger(long bytes) {
    if (bytes > limit) {
      String most = limit < 1024 * 1024 ? limit / 1024 + " KiB" : limit / 1024 / 1024 + " MiB";
      throw new Problem(
          413,
          "The body is larger than the limit of %s. Nothing was done. Send less in one request."
              .formatted(most));
    }
  }
}
