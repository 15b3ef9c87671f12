package linetally.agent.web.console;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import linetally.agent.ledger.LedgerUsers;
import linetally.agent.ledger.LedgerUsers.User;
import linetally.agent.operation.users.Users;
import org.jspecify.annotations.Nullable;

/** Who is signed in. Sessions are in memory, so a restart ends them. */
final class Sessions {
  /** A reviewer's name must not stay on a shared panel for the next shift. */
  private static final long TO_DECIDE = Duration.ofHours(12).toMillis();

  private static final long TO_READ = Duration.ofDays(30).toMillis();

  /** A browser's cookie, and who has signed in with it, if anyone has. */
  static final class Session {
    final String secret;
    final @Nullable User user;
    final long until;

    Session(String secret, @Nullable User user, long until) {
      this.secret = secret;
      this.user = user;
      this.until = until;
    }
  }

  /** What a browser's next page shows of its last form, which is empty if that was taken. */
  record Outcome(Notice notice, String path, Map<String, List<String>> form) {}

  private final Users users;
  private final String cookie;
  private final LongSupplier monotonic;
  private final Cache<String, Session> bySecret =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  /** By the cookie, and also for a browser whose session has ended. A form has at most 64 KiB. */
  private final Cache<String, Outcome> outcomes =
      CacheBuilder.newBuilder().maximumSize(64).expireAfterWrite(Duration.ofHours(1)).build();

  Sessions(Users users, String agent, LongSupplier monotonic) {
    this.users = users;
    this.monotonic = monotonic;
    // Cookies do not tell ports apart, and a PC may run two agents.
    this.cookie = "linetally-" + Users.hash(agent).substring(0, 8);
  }

  /** The request's session. A browser that has no cookie gets one, for the sign-in form. */
  Session of(Context context) {
    String secret = context.cookie(cookie);
    return secret == null ? new Session(issue(context), null, 0) : find(secret);
  }

  Session find(String secret) {
    Session known = bySecret.getIfPresent(secret);
    return known != null
            && known.user != null
            && monotonic.getAsLong() < known.until
            && users.unchanged(known.user)
        ? known
        : new Session(secret, null, 0);
  }

  /** The cookie is a new one, so that none which was planted before is of use. */
  Session begin(Context context, User user) {
    String secret = issue(context);
    begin(secret, user);
    return find(secret);
  }

  void begin(String secret, User user) {
    long lasts = user.role() == LedgerUsers.Role.REVIEWER ? TO_DECIDE : TO_READ;
    bySecret.put(secret, new Session(secret, user, monotonic.getAsLong() + lasts));
  }

  void keep(Session session, Outcome outcome) {
    outcomes.put(session.secret, outcome);
  }

  Optional<Outcome> takeOutcome(Session session) {
    return Optional.ofNullable(outcomes.asMap().remove(session.secret));
  }

  void end(Session session) {
    bySecret.invalidate(session.secret);
  }

  private String issue(Context context) {
    String secret = Users.newToken();
    String secure = context.req().isSecure() ? "; Secure" : "";
    context.header(
        "Set-Cookie", cookie + "=" + secret + "; Path=/; HttpOnly; SameSite=Lax" + secure);
    return secret;
  }
}
