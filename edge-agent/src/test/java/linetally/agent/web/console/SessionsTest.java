package linetally.agent.web.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import linetally.agent.Ledgers;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerUsers;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.operation.users.Users;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionsTest {
  @TempDir Path data;

  @Test
  void aReviewersSessionEndsAfterTwelveHoursAndAWallPanelsGoesOn() throws IOException {
    Ledgers.create(data);
    try (Ledger ledger = DerbyLedger.open(data, "ulm")) {
      List.of(LedgerUsers.Role.REVIEWER, LedgerUsers.Role.VIEWER)
          .forEach(
              role ->
                  ledger
                      .users()
                      .add(
                          new LedgerUsers.User(role.name(), role, role.name(), "", Instant.EPOCH)));
      AtomicLong now = new AtomicLong();
      Sessions sessions = new Sessions(new Users(ledger.users()), "pc1", now::get);
      ledger.users().all().forEach(user -> sessions.begin(user.name(), user));

      now.set(Duration.ofHours(12).toMillis() - 1);
      assertThat(sessions.find("REVIEWER").user).isNotNull();
      now.incrementAndGet();
      assertThat(sessions.find("REVIEWER").user).isNull();
      assertThat(sessions.find("VIEWER").user).isNotNull();
    }
  }
}
