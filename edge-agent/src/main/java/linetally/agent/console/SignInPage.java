package linetally.agent.console;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import linetally.agent.ledger.UserTable;
import linetally.agent.support.Clocks;
import linetally.agent.web.Throttle;
import linetally.agent.web.Users;

/** Signing in and out. */
final class SignInPage {
  /** A path of this console, and never another site. */
  private static final Pattern OWN = Pattern.compile("/(\\w[\\w./?=&%+*-]{0,1000})?");

  private final Sessions sessions;
  private final Users users;
  private final Throttle throttle =
      new Throttle(Duration.ofMinutes(5).toMillis(), Clocks.SYSTEM::monotonic);

  /** Hashing is slow on purpose, and must leave the processor to recording. */
  private final Semaphore hashing = new Semaphore(1);

  SignInPage(Sessions sessions, Users users) {
    this.sessions = sessions;
    this.users = users;
  }

  void show(Visit visit) {
    visit.render(200, "signIn", Map.of());
  }

  void submit(Visit visit) {
    String key =
        Users.hash(
            visit.context().ip()
                + " "
                + visit.field("name").strip().toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT));
    long wait = throttle.begin(key);
    if (wait > 0
        || hashing.getQueueLength() > 4
        || !Uninterruptibles.tryAcquireUninterruptibly(hashing, Duration.ofSeconds(3))) {
      long seconds = wait / 1_000 + 1;
      visit.context().header("Retry-After", Long.toString(seconds));
      visit
          .with(
              new Notice(
                  false,
                  "Too many tries. Wait " + Formats.count(seconds, "second") + ", and try again."))
          .render(429, "signIn", Map.of());
      return;
    }
    Optional<UserTable.User> user;
    try {
      user = users.byPassword(visit.field("name"), visit.field("password"));
    } finally {
      hashing.release();
    }
    if (user.isEmpty()) {
      visit
          .with(new Notice(false, "That name and password do not go together."))
          .render(403, "signIn", Map.of());
      return;
    }
    throttle.succeeded(key);
    sessions.end(visit.session());
    sessions.begin(visit.context(), user.get());
    visit.redirect(
        user.get().role() == UserTable.Role.PRODUCER
            ? "/search"
            : OWN.matcher(visit.parameter("next")).matches() ? visit.parameter("next") : "/");
  }

  void leave(Visit visit) {
    sessions.end(visit.session());
    visit.redirect("/sign-in");
  }
}
