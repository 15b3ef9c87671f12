package linetally.simulator.plant;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * The network in front of a real database, in which each commit counts as a write that a fault can
 * hit. It must see the word, so PostgreSQL's driver needs {@code prepareThreshold=0}.
 */
final class CommitRelay implements TcpRelay.Relay {
  private static final Pattern COMMIT = Pattern.compile("COMMIT(?!TED)");

  private final Faults faults;
  private final AtomicLong commits;

  CommitRelay(Faults faults, AtomicLong commits) {
    this.faults = faults;
    this.commits = commits;
  }

  @Override
  public void toServer(TcpRelay.Pair pair) throws IOException {
    byte[] buffer = new byte[64 * 1024];
    boolean onlyZone = false;
    for (int count; (count = pair.client.getInputStream().read(buffer)) >= 0; ) {
      boolean fails = false;
      String text = new String(buffer, 0, count, StandardCharsets.ISO_8859_1);
      if (COMMIT.matcher(text).find()) {
        Write commit = new Write("commit " + commits.incrementAndGet(), Jsons.object(), "COMMIT");
        if (faults.hit(Fault.LOSE_REQUEST, commit) || faults.hit(Fault.BREAK_CONNECTION, commit)) {
          return;
        }
        faults.strike(Fault.ACT_LATE, commit).ifPresent(rule -> Background.pause(rule.delay()));
        fails = faults.hit(Fault.ACT_THEN_FAIL, commit);
        pair.muted = fails || pair.muted || (!onlyZone && faults.hit(Fault.LOSE_REPLY, commit));
      }
      // The commit that follows this books nothing, so its lost reply would show nothing.
      onlyZone = text.contains("SET TIME ZONE");
      pair.server.getOutputStream().write(buffer, 0, count);
      if (fails) {
        Background.pause(20);
        return;
      }
    }
  }

  @Override
  public void toClient(TcpRelay.Pair pair) throws IOException {
    new TcpRelay.Plain().toClient(pair);
  }
}
