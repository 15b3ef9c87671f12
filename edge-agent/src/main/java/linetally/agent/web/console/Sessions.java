package linetally.agent.web.console;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import linetally.agent.auth.Users;
import linetally.agent.ledger.derby.UserTable;
import linetally.agent.ledger.derby.UserTable.User;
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
    final AtomicReference<@Nullable Notice> notice = new AtomicReference<>();

    Session(String secret, @Nullable User user, long until) {
      this.secret = secret;
      this.user = user;
      this.until = until;
    }
  }

  private final Users users;
  private final String cookie;
  private final LongSupplier monotonic;
  private final Cache<String, Session> bySecret =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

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
  void begin(Context context, User user) {
    begin(issue(context), user);
  }

  void begin(String secret, User user) {
    long lasts = user.role() == UserTable.Role.REVIEWER ? TO_DECIDE : TO_READ;
    bySecret.put(secret, new Session(secret, user, monotonic.getAsLong() + lasts));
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
