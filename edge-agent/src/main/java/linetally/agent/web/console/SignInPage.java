package linetally.agent.web.console;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import linetally.agent.ledger.LedgerUsers;
import linetally.agent.operation.audit.Actor;
import linetally.agent.operation.audit.AuditEntry;
import linetally.agent.operation.users.Throttle;
import linetally.agent.operation.users.Users;
import linetally.agent.support.Clocks;
import linetally.agent.support.text.Phrase;

/** Signing in and out. */
final class SignInPage {
  /** A path of this console, and never another site. */
  private static final Pattern OWN = Pattern.compile("/(\\w[\\w./?=&%+*:-]{0,2000})?");

  private final Sessions sessions;
  private final Users users;
  private final Consumer<AuditEntry> audit;
  private final Throttle throttle =
      new Throttle(Duration.ofMinutes(5).toMillis(), Clocks.SYSTEM::monotonic);

  /** Hashing is slow on purpose, and must leave the processor to recording. */
  private final Semaphore hashing = new Semaphore(1);

  SignInPage(Sessions sessions, Users users, Consumer<AuditEntry> audit) {
    this.audit = audit;
    this.sessions = sessions;
    this.users = users;
  }

  void show(PageContext context) {
    if (context.parameter("ended").equals("form")) {
      context.with(Notice.bad(Phrase.of("sign-in.ended")));
    }
    context.render(200, "signIn");
  }

  void submit(PageContext context) {
    String key =
        Users.hash(
            context.http().ip()
                + " "
                + context.field("name").strip().toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT));
    long wait = throttle.begin(key);
    if (wait > 0
        || hashing.getQueueLength() > 4
        || !Uninterruptibles.tryAcquireUninterruptibly(hashing, Duration.ofSeconds(3))) {
      long seconds = wait / 1_000 + 1;
      context.http().header("Retry-After", Long.toString(seconds));

      context.with(Notice.bad(Phrase.of("sign-in.wait", seconds))).render(429, "signIn");
      return;
    }
    Optional<LedgerUsers.User> user;
    try {
      user = users.byPassword(context.field("name"), context.field("password"));
    } finally {
      hashing.release();
    }
    if (user.isEmpty()) {
      context.with(Notice.bad(Phrase.of("sign-in.wrong"))).render(403, "signIn");
      return;
    }
    throttle.succeeded(key);
    audit.accept(Actor.of(user.get().name()).did("sign-in").with("address", context.http().ip()));
    sessions.end(context.session());
    Sessions.Session next = sessions.begin(context.http(), user.get());
    sessions.takeOutcome(context.session()).ifPresent(unsent -> sessions.keep(next, unsent));
    context.redirect(
        user.get().role() == LedgerUsers.Role.PRODUCER
            ? "/search"
            : OWN.matcher(context.parameter("next")).matches() ? context.parameter("next") : "/");
  }

  void leave(PageContext context) {
    sessions.end(context.session());
    context.redirect("/sign-in");
  }
}
